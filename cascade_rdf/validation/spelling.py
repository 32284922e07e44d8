"""Guesses at what a misspelt word meant."""

from collections.abc import Mapping

from cascade_rdf.annotation.misspellings import nearest


def suggestion(written: str, choices: Mapping[str, str], cutoff: float = 0.7) -> str:
    """A question to end a message with, if some choice is close. Each maps to what to suggest.

    >>> suggestion("fst:stop", {"oxd:Stop": "oxd:Stop", "fst:Creep": "fst:Creep"})
    '. Did you mean "oxd:Stop"?'
    >>> suggestion("teleport", {"oxd:Stop": "oxd:Stop"})
    ''
    """
    close = nearest(written, choices, cutoff)
    return "" if close is None else question(choices[close])


def question(meant: str) -> str:
    return f'. Did you mean "{meant}"?'

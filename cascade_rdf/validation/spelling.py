"""Guesses at what a misspelt word meant."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

_LONGEST = 200


def suggestion(written: str, choices: Mapping[str, str], cutoff: float = 0.7) -> str:
    """A question to end a message with, if some choice is close. Each maps to what to suggest.

    Prefixes, case and punctuation count for nothing, as they are what people get wrong.

    >>> suggestion("fst:stop", {"oxd:Stop": "oxd:Stop", "fst:Creep": "fst:Creep"})
    '. Did you mean "oxd:Stop"?'
    >>> suggestion("teleport", {"oxd:Stop": "oxd:Stop"})
    ''
    """
    meant = {_bare(choice): answer for choice, answer in reversed(list(choices.items()))}
    close = get_close_matches(_bare(written[:_LONGEST]), meant, n=1, cutoff=cutoff)
    return f'. Did you mean "{meant[close[0]]}"?' if close else ""


def _bare(word: str) -> str:
    return re.sub(r"^\w+://.*[#/]|\b[a-z]+:(?=\w)|[\W_]", "", word).casefold()

"""Guesses at what a misspelt word or key meant."""

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from cascade_rdf.annotation.forms import CLIP, Form, Group, Nested

_LONGEST = 200


def nearest(written: str, choices: Iterable[str], cutoff: float = 0.7) -> str | None:
    """Prefixes, case and punctuation count for nothing, as they are what people get wrong."""
    meant = {_bare(choice): choice for choice in reversed(list(choices))}
    close = get_close_matches(_bare(written[:_LONGEST]), meant, n=1, cutoff=cutoff)
    return meant[close[0]] if close else None


def nearest_key(key: str, real: Collection[str]) -> str | None:
    """Like `nearest`, but a whole word counts for most: `type` and `action_type` are mixed up."""
    akin = [one for one in real if key in one.split("_") or key.endswith(f"_{one}")]
    return akin[0] if len(akin) == 1 else nearest(key, sorted(real))


def with_suggestion(unknown: str) -> str:
    """One of an annotation's `unknown_keys`, followed by the real key that it is close to.

    >>> with_suggestion("Action.becuase_of"), with_suggestion("Agent.colour")
    ('Action.becuase_of (did you mean because_of?)', 'Agent.colour')
    """
    place, _, key = unknown.rpartition(".")
    # The ego's actions and an agent's share a place but not all their keys.
    forms = [form for at, form in _places(CLIP, "") if at == place and key not in form.keys]
    meant = nearest_key(key, {known for form in forms for known in form.keys})
    return f"{unknown} (did you mean {meant}?)" if meant else unknown


def _bare(word: str) -> str:
    return re.sub(r"^\w+://.*[#/]|\b[a-z]+:(?=\w)|[\W_]", "", word).casefold()


def _places(form: Form, place: str) -> Iterator[tuple[str, Form]]:
    yield place, form
    for part in form.parts:
        if isinstance(part, Group):
            yield from _places(part.form, f"{place}.{part.key}".lstrip("."))
        elif isinstance(part, Nested):
            yield from _places(part.form, part.form.category)

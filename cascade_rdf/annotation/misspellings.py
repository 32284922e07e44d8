"""The key that was probably meant, for a key that the format does not have."""

from collections.abc import Iterator
from difflib import get_close_matches

from cascade_rdf.annotation.forms import CLIP, Form, Group, Nested


def with_suggestion(unknown: str) -> str:
    """One of an annotation's `unknown_keys`, followed by the real key that it is close to.

    >>> with_suggestion("Action.becuase_of"), with_suggestion("Agent.colour")
    ('Action.becuase_of (did you mean because_of?)', 'Agent.colour')
    """
    place, _, key = unknown.rpartition(".")
    # The ego's actions and an agent's share a place but not all their keys.
    forms = [form for at, form in _places(CLIP, "") if at == place and key not in form.keys]
    real = sorted({known for form in forms for known in form.keys})
    meant = [one for one in real if key in one.split("_") or key.endswith(f"_{one}")]
    if len(meant) != 1:
        meant = get_close_matches(key.lower(), real, 1, cutoff=0.75)
    return f"{unknown} (did you mean {meant[0]}?)" if meant else unknown


def _places(form: Form, place: str) -> Iterator[tuple[str, Form]]:
    yield place, form
    for part in form.parts:
        if isinstance(part, Group):
            yield from _places(part.form, f"{place}.{part.key}".lstrip("."))
        elif isinstance(part, Nested):
            yield from _places(part.form, part.form.category)

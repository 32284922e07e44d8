"""Small documents, and a strategy for hostile ones."""

from hypothesis import strategies as st

from cascade_rdf.annotation.forms import CLIP, Field, Group
from cascade_rdf.annotation.spellings import LANES, REFERENCE, TEXT, TIMESTAMP
from cascade_rdf.vocabulary import vocabulary


def span(start, end, prefix=""):
    return {f"{prefix}start_timestamp": f"0:{start}", f"{prefix}end_timestamp": f"0:{end}"}


def document(clip_id="c1", generated_by="human", action="fst:DrivingInLane", **annotation):
    """A clip that conforms, in which the ego does one thing throughout."""
    ego = {
        "driving_judgment": "good",
        "actions": [{"id": "EgoAction1", "type": action, **span("0.0", "20.0")}],
    }
    return {
        "video": {"clip_id": clip_id, "duration_s": 20.0},
        "provenance": {"generated_by": generated_by},
        "annotation": {
            "eventful": False,
            "brief_description": "The ego drives on.",
            "ego_vehicle": ego,
            **annotation,
        },
    }


_IDS = st.sampled_from(["A", "B", "a/b", "Ego", "ego", "Unknown", "Other", "..", "é x", "at"])
_JUNK = st.one_of(
    st.sampled_from([None, "", " ", [], {}, False, True, "none", [["x"]], {"k": 1}, "1e3", "-2"]),
    st.text(max_size=6),
    st.integers(-3, 10**12),
    st.floats(),
)


def _value(field):
    spelling = field.spelling
    if spelling is REFERENCE:
        one = _IDS | st.sampled_from(["other:", "other:rain", "other: a > b"])
    elif field.property == "recordId":
        one = _IDS
    elif spelling is TIMESTAMP:
        one = st.sampled_from(["0:0.0", "0:5.0", "5", "1:30.25", "20.167"])
    elif spelling is LANES:
        one = st.sampled_from(["1", "2, 10,1", "none"])
    elif spelling.root:
        one = st.sampled_from(sorted(vocabulary().wire_strings(spelling.root)))
    else:
        one = st.text(max_size=8) if spelling is TEXT else st.booleans() | st.integers(0, 4)
    one = st.one_of(one, one, one, _JUNK)
    return st.lists(one, max_size=3) | one if field.many else one


def _object(form):
    parts = {}
    for part in form.parts:
        if isinstance(part, Field):
            parts[part.key] = _value(part)
        elif isinstance(part, Group) or part.single:
            parts[part.key] = _object(part.form)
        else:
            parts[part.key] = st.lists(_object(part.form), max_size=3)
    required = {key: parts.pop(key) for key in ("annotation", "video") if key in parts}
    return st.fixed_dictionaries(required, optional=parts)


hostile_documents = st.builds(
    lambda data, clip_id: data | {"video": data["video"] | {"clip_id": clip_id}},
    _object(CLIP),
    st.sampled_from(["c1", "a/b c", ".."]),
)

"""A JSON key that is nearly one of the format's is a warning. Other unknown keys are no finding."""

import json

import pytest

from cascade_rdf import validate
from cascade_rdf.annotation.sources import Upload
from tests.validation.scene import CAR, CLIP, CREEP, DETAILS, RED, STOP, TOP, edited


@pytest.mark.parametrize(
    ("pointer", "key", "meant", "name"),
    [
        (CREEP, "becuase_of", "because_of", "EgoAction3"),
        (STOP, "becauseOf", "because_of", "EgoAction2"),
        (CREEP, "illegal", "illegal_flag", "EgoAction3"),
        (TOP, "agent", "agents", "The clip"),
        (RED, "colour", "color", "LightState2"),
        (DETAILS, "links_to", "link_to", "AgentProperty1"),
        ("/video", "duration", "duration_s", "The clip"),
        ("", "Status", "status", "The clip"),
    ],
)
def test_a_near_miss(pointer, key, meant, name):
    report = validate(edited({pointer: {key: ["Object1"]}}))
    [finding] = report.findings
    assert (finding.rule, finding.severity, finding.pointer) == ("misspelt-key", "warning", pointer)
    assert finding.message == (
        f'{name} has the key "{key}", which is not read. Did you mean "{meant}"?'
    )
    assert finding.focus == (CLIP if name == "The clip" else f"{CLIP}/{name}")
    assert report.conforms and "sh:resultSeverity sh:Warning" in report.turtle()


def test_an_agents_key_on_the_egos_action():
    findings = validate(edited({CREEP: {"type": "", "action_type": "fst:Creep"}})).findings
    [message] = [one.message for one in findings if one.rule == "misspelt-key"]
    assert message.endswith('Did you mean "type"?')


def test_extensions_layout_and_older_keys_are_no_finding():
    older = ("jaywalk_flag", "erratic_flag", "ego_lane_flag", "turn_protected", "change_where")
    edits = {
        CREEP: dict.fromkeys((*older, "confidence", "_because_of"), 1),
        CAR: {"bounding_boxes": [], "notes": "", "colour": "red"},
        "": {"schema_version": "2.0.0", "provenance": {"generated_at": "noon"}},
    }
    assert validate(edited(edits)).findings == []


def test_the_pointer_leads_into_an_export_with_no_envelope():
    export = edited({CREEP: {"becuase_of": ["Object1"]}})["annotation"]
    report = validate(Upload("export.json", json.dumps(export).encode(), "scene"))
    assert [(one.pointer, one.focus) for one in report.findings] == [
        ("/ego_vehicle/actions/2", f"{CLIP}/EgoAction3")
    ]


def test_it_can_be_waived():
    assert validate(edited({TOP: {"agent": []}}), ignore="misspelt-key").findings == []

"""The release's JSON, record by record: the one table behind reading and writing it."""

from dataclasses import dataclass
from functools import cached_property

from cascade_rdf.annotation.spellings import (
    ANSWER,
    COUNT,
    DURATION,
    FLAG,
    LANES,
    NUMBER,
    QUOTED_ANSWER,
    REFERENCE,
    TEXT,
    TIMESTAMP,
    Spelling,
    words,
)

SCHEMA_VERSION = "2.0.0"
#: Stands for rdf:type among the names of properties.
TYPE = "type"


@dataclass(frozen=True)
class Field:
    """A JSON key that gives the values of one property."""

    key: str
    property: str
    spelling: Spelling
    many: bool = False
    default: str | float | None = None
    legacy: bool = False  # read, but written only when it has something to say


@dataclass(frozen=True)
class Group:
    """A JSON object whose fields belong to the record around it."""

    key: str
    form: "Form"
    free: bool = False  # any other key is legal here


@dataclass(frozen=True)
class Nested:
    """A JSON key that holds records: a list of them, or exactly one."""

    key: str
    form: "Form"
    single: bool = False


@dataclass(frozen=True, init=False, eq=False)
class Form:
    """The keys of one kind of JSON object, and the class of the record that it describes."""

    category: str
    parts: tuple[Field | Group | Nested, ...]

    def __init__(self, category: str, *parts: Field | Group | Nested) -> None:
        vars(self).update(category=category, parts=parts)

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(part.key for part in self.parts)

    @cached_property
    def flat(self) -> tuple[Field | Nested, ...]:
        """The parts, with each group replaced by its own."""
        inner = (part.form.flat if isinstance(part, Group) else (part,) for part in self.parts)
        return tuple(part for parts in inner for part in parts)

    @cached_property
    def nested(self) -> dict[str, Nested]:
        """Where records of each category go."""
        return {part.form.category: part for part in self.flat if isinstance(part, Nested)}


def _type(root: str, key: str = "type") -> Field:
    return Field(key, TYPE, words(root))


def _references(key: str, name: str, legacy: bool = False) -> Field:
    return Field(key, name, REFERENCE, many=True, legacy=legacy)


def _described(key: str) -> Field:
    return Field(key, "otherDescription", TEXT)


def _window(prefix: str) -> tuple[Field, Field]:
    return (
        Field(f"{prefix}start_timestamp", "startSeconds", TIMESTAMP),
        Field(f"{prefix}end_timestamp", "endSeconds", TIMESTAMP),
    )


_ID = Field("id", "recordId", TEXT)
_NAME = Field("name", "nickname", TEXT)
_ILLEGAL = Field("illegal_flag", "illegal", FLAG)
_LANES = Field("lane_number", "lane", LANES)
_ENVIRONMENT_ID = Field("env_id", "inEnvironment", REFERENCE)
_SPAN = _window("")
_VISIBILITY = _window("visibility_")

_KEYPOINTS = Nested(
    "keypoints",
    Form(
        "Keypoint",
        Field("timestamp", "atSeconds", TIMESTAMP),
        Field("x", "imageX", NUMBER),
        Field("y", "imageY", NUMBER),
    ),
)
_PLACE = (
    _ID,
    _ENVIRONMENT_ID,
    _LANES,
    _ILLEGAL,
    Field("near_flag", "near", FLAG),
    Field("edge", "edge", words("Edge")),
    _described("other"),
    *_SPAN,
)
_CONTAINMENT = Nested("containment", Form("Containment", *_PLACE))
_INFLUENCES = Nested(
    "influenced_by",
    Form(
        "Influence",
        _ID,
        _references("influencers", "influencer"),
        Field("comment", "comment", TEXT),
        *_SPAN,
    ),
)
_SIGNAL = Group(
    "signaling_details",
    Form(
        "",
        Field("source", "signalSource", words("SignalSource")),
        Field("intent", "signalIntent", words("SignalIntent")),
        Field("sign_type", "heldSign", words("HeldSign")),
        Field("other_source_description", "sourceDescription", TEXT),
        Field("other_intent_description", "intentDescription", TEXT),
        Field("other_sign_description", "signDescription", TEXT),
        _references("link_to", "addressee"),
        _references("target_agent_ids", "addressee", legacy=True),
        Field("not_facing_ego", "notFacingEgo", FLAG),
    ),
)
_PROPERTIES = Nested(
    "properties",
    Form(
        "ActorProperty",
        _ID,
        _type("ActorProperty", "property_type"),
        _described("other_description"),
        *_SPAN,
        _SIGNAL,
    ),
)
_ACTION = (
    _references("because_of", "becauseOf"),
    _references("link_to", "linkedTo", legacy=True),
    _references("action_target", "actionTarget"),
    _ILLEGAL,
    *_SPAN,
)

_ENVIRONMENT = Form(
    "Environment",
    _ID,
    _NAME,
    _type("Environment"),
    _described("type_other_description"),
    Field("num_lanes", "laneCount", COUNT),
    Field("num_out_lanes", "outgoingLaneCount", COUNT),
    Field("one_way", "oneWay", FLAG),
    *_SPAN,
    _KEYPOINTS,
)
_CONDITION = Form(
    "Condition",
    _ID,
    _ENVIRONMENT_ID,
    Field("type", TYPE, words("Condition"), many=True),
    _described("condition_other_description"),
    *_SPAN,
)
_OBJECT_STATE = Form(
    "ObjectState",
    _ID,
    *_SPAN,
    Field("open_state", "opening", words("Opening")),
    Field("motion_state", "motion", words("Motion")),
    _described("other_condition_description"),
)
_OBJECT = Form(
    "TrafficObject",
    _ID,
    _NAME,
    _type("TrafficObject"),
    _described("other_type_description"),
    *_VISIBILITY,
    _LANES,
    Field("quantity", "amount", words("ObjectAmount")),
    _CONTAINMENT,
    Nested("state_sequence", _OBJECT_STATE),
    _KEYPOINTS,
)
_LIGHT_STATE = Form(
    "LightState",
    _ID,
    Field("type", "lightMode", words("LightMode")),
    _type("LightState", "color"),
    Field("shape", "lightShape", words("LightShape")),
    *_SPAN,
    _described("other_condition_description"),
    Field("yellow_on_ego_path", "yellowOnEgoPath", ANSWER),
    Field("ego_in_intersection_on_yellow", "egoInIntersectionOnYellow", ANSWER),
    Field("ego_could_have_cleared_safely", "egoCouldHaveClearedSafely", ANSWER),
)
_HEAD = Form(
    "SignalHead",
    _ID,
    Nested("state_sequence", _LIGHT_STATE),
    Nested("env_controlled", Form("LaneControl", *_PLACE)),
    _references("influenced_agent_ids", "audience"),
    Field("affects_ego", "affectsEgo", QUOTED_ANSWER),
    *_SPAN,
    _KEYPOINTS,
)
_LIGHT = Form(
    "TrafficLight",
    _ID,
    _NAME,
    Field("type", TYPE, words("TrafficLight"), default="fst:RegularTrafficLight"),
    _described("other_type_description"),
    *_VISIBILITY,
    _CONTAINMENT,
    Nested("signal_heads", _HEAD),
)
_EGO_ACTION = Form(
    "Action",
    _ID,
    Field("type", TYPE, words("Action", unset="none")),
    Field("turn_other_description", "turnDescription", TEXT),
    _described("action_other_description"),
    *_ACTION,
)
_EGO = Form(
    "Ego",
    _NAME,
    Nested("actions", _EGO_ACTION),
    _PROPERTIES,
    _CONTAINMENT,
    _INFLUENCES,
    Field("driving_judgment", "drivingJudgment", words("DrivingJudgment")),
)
_AGENT_ACTION = Form(
    "Action",
    _ID,
    _type("Action", "action_type"),
    _described("other_description"),
    *_ACTION,
    _SIGNAL,
)
_POSE = Form(
    "EgoRelativePose",
    Field("id", "recordId", TEXT, legacy=True),
    Field("position_rel_to_ego", "position", words("RelativePosition")),
    Field("direction_rel_to_ego", "direction", words("RelativeDirection")),
    *_SPAN,
)
_AGENT = Form(
    "Agent",
    _ID,
    _NAME,
    Field("amount", "amount", words("AgentAmount"), default="Single"),
    _type("Agent"),
    _described("other_type_description"),
    *_VISIBILITY,
    Nested("actions", _AGENT_ACTION),
    _PROPERTIES,
    Nested("ego_relative_pose", _POSE),
    _CONTAINMENT,
    _INFLUENCES,
    _KEYPOINTS,
)

#: The `annotation` object. Its lists are in the order in which the devkit looks ids up.
ANNOTATION = Form(
    "",
    Field("eventful", "eventful", ANSWER),
    Field("eventful_reason", "eventfulReason", words("EventfulReason")),
    _described("eventful_reason_other"),
    Field("brief_description", "briefDescription", TEXT),
    Nested("environments", _ENVIRONMENT),
    Nested("conditions", _CONDITION),
    Nested("traffic_objects", _OBJECT),
    Nested("traffic_lights", _LIGHT),
    Nested("ego_vehicle", _EGO, single=True),
    Nested("agents", _AGENT),
)
_VIDEO = Form(
    "",
    Field("clip_id", "clipId", TEXT),
    Field("source", "videoSource", TEXT, default="huggingface"),
    Field("fps", "framesPerSecond", NUMBER, default=30.0),
    Field("duration_s", "clipDurationSeconds", DURATION),
)
_PROVENANCE = Form("", Field("generated_by", "generatedBy", TEXT, default="human"))
_QUALITY_ISSUE = Form(
    "QualityIssue",
    Field("type", "issueType", TEXT),
    Field("severity", "issueSeverity", TEXT),
    Field("message", "issueMessage", TEXT),
)
#: A whole document.
CLIP = Form(
    "Clip",
    Group("video", _VIDEO),
    Group("annotation", ANNOTATION),
    Field("status", "reviewStatus", TEXT, default="annotating"),
    Group("provenance", _PROVENANCE, free=True),
    Nested("qa_issues", _QUALITY_ISSUE),
    Field("review_round", "reviewRound", COUNT),
)

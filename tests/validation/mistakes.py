"""One mistake at a time, each with the one finding that it must give."""

# ruff: noqa: E501  (a case is one line)

from tests.validation.scene import (
    ABSENT,
    CAR,
    CAR_DRIVES,
    CONDITION,
    CREEP,
    DETAILS,
    DRIVE,
    EGO,
    GREEN,
    HEAD,
    INFLUENCE,
    LIGHT,
    OFFICER,
    OFFICER_STANDS,
    RED,
    ROAD,
    SIGN,
    SIGNAL,
    STOP,
    TOP,
    span,
)

START, END = "start_timestamp", "end_timestamp"
_EMPTIED = {key: [] for key in ("environments", "conditions", "traffic_objects", "traffic_lights")}
_YELLOW = {"color": "Yellow", "yellow_on_ego_path": True}
_HOLDING = {"source": "Holding sign"}


def on(pointer, rule, words, within=None, **changes):
    """A change to a record, or to an object `within` it, that is reported on that record."""
    return rule, {within or pointer: changes}, pointer, words


# fmt: off
#: The rule, the edits, the pointer of the finding, and words from its message.
VIOLATIONS = [
    on(TOP, "missing-relevancy", "whether it is eventful", eventful=None),
    on(TOP, "missing-eventful-reason", "gives no reason", eventful_reason=ABSENT),
    on(TOP, "missing-brief-description", "no brief description", brief_description=" "),
    on(EGO, "missing-driving-judgment", "The ego has no", driving_judgment=""),

    on(STOP, "unknown-value", 'EgoAction2 has type "fst:Stop", which is not in the vocabulary. Did you mean "oxd:Stop"?', type="fst:Stop"),
    on(CAR, "unknown-value", 'Did you mean "oxd:Bicycle"?', type="bicycel"),
    on(OFFICER, "unknown-value", 'Did you mean "Pedestrian (Adult)"?', type="Adult"),
    on(RED, "unknown-value", 'Did you mean "Arrow_Left"?', shape="arrow left"),
    on(RED, "unknown-value", 'color "red"', color="red"),
    on(SIGNAL, "unknown-value", 'Did you mean "Slow Down"?', DETAILS, intent="Slowdown"),
    on(SIGN, "unknown-value", '"Gazebo"', type="Gazebo", quantity="Group"),
    on(TOP, "unknown-value", 'Did you mean "ego_adapts"?', eventful_reason="Ego adapts"),
    on(ROAD, "mistyped-value", 'num_lanes "two"', num_lanes="two"),
    on(STOP, "mistyped-value", "because_of", because_of=[{"id": "Object1"}]),
    on("/video", "mistyped-value", "video/fps", fps="fast"),
    on(STOP, "missing-type", "does not say which action", type=""),
    on(CAR, "missing-type", "which agent", type=ABSENT),
    on(RED, "missing-type", "which light state", color=None),
    on(CONDITION, "missing-type", "which condition", type=[]),
    on(CREEP, "missing-id", "The action of the ego at 14 s has no id", id=""),
    on(CREEP, "missing-description", "(other action) has no description", type="Other"),
    on(CREEP, "missing-description", "(other turn)", type="Other oxd:MakeATurn"),
    on(OFFICER, "missing-description", "(animal)", type="oxd:Animal"),
    on(STOP, "missing-description", "of EgoAction2", because_of=["other: "]),
    on(TOP, "missing-description", "another reason", eventful_reason="other"),
    on(RED, "missing-description", "another shape", shape="Other"),
    on(RED, "missing-description", "another color", shape="Other", color="Other"),
    on(SIGNAL, "missing-description", "another source", DETAILS, source="Other"),
    on(SIGNAL, "missing-description", "another intent", DETAILS, intent="Other"),
    on(SIGNAL, "missing-description", "another sign", DETAILS, **_HOLDING, sign_type="Other"),
    on(f"{CAR}/containment/0", "missing-description", "another place", env_id="Other"),
    on(SIGN, "missing-amount", "(traffic cone) has no amount", type="oxd:TrafficCone"),
    on(SIGN, "needless-amount", '(stop sign) has the amount "group"', quantity="Group"),
    on(ROAD, "negative-lane-count", "num_lanes of -1", num_lanes=-1),

    on(EGO, "missing-actions", "The ego has no action", actions=[]),
    on(CAR, "missing-actions", "Agent1 has no action", actions=[]),
    on(CREEP, "action-not-allowed", '"walk", which is not an action of the ego', type="oxd:Walk"),
    on(CREEP, "action-not-allowed", '"park"', type="fst:Park"),
    on(CREEP, "action-not-allowed", "overtake", type="oxd:Overtake (using ego lane)", action_target=["Agent1"]),
    on(CAR_DRIVES, "action-not-allowed", "Agent1 (car)", action_type="Jaywalk"),
    on(CAR_DRIVES, "action-not-allowed", "whether into the ego's", action_type="fst:Nudge (out of lane)", action_target=["Ego"]),
    on(OFFICER_STANDS, "action-not-allowed", "Agent2 (officer)", action_type="oxd:ChangeLane (left)"),
    on(SIGNAL, "missing-signal-source", "no source", DETAILS, source=None),
    on(SIGNAL, "missing-signal-intent", "no intent", DETAILS, intent=""),
    on(SIGNAL, "missing-held-sign", "does not say which", DETAILS, **_HOLDING),

    on(SIGN, "missing-object-states", "Object1 has no state", state_sequence=[]),
    on(f"{SIGN}/state_sequence/0", "missing-motion", "state of Object1 at 2 s", motion_state=""),
    on(LIGHT, "missing-signal-head", "no signal head", signal_heads=[]),
    on(HEAD, "missing-light-states", "SignalHead1 has no state", state_sequence=[]),
    on(RED, "missing-light-shape", "no shape", shape=ABSENT),
    on(RED, "missing-light-mode", "no mode", type=ABSENT),
    on(RED, "missing-yellow-answer", "on the ego's path", color="Yellow"),
    on(RED, "missing-yellow-answer", "in the intersection", **_YELLOW),
    on(RED, "missing-yellow-answer", "cleared", **_YELLOW, ego_in_intersection_on_yellow=False),

    on(STOP, "dangling-reference", 'EgoAction2 refers to "Agent9" in because_of, but no record has that id', because_of=["Agent9"]),
    on(STOP, "dangling-reference", 'Did you mean "Unknown"?', because_of=["unknown"]),
    on(INFLUENCE, "dangling-reference", 'Did you mean "Object1"?', influencers=["Objetc1"]),
    on(CONDITION, "dangling-reference", "env_id", env_id="Environment2"),
    on(HEAD, "dangling-reference", "influenced_agent_ids", influenced_agent_ids=["Agent3"]),
    on(SIGNAL, "dangling-reference", "link_to", DETAILS, link_to=["Agent3"]),
    on(STOP, "missing-cause", "EgoAction2 (stop) has no cause", because_of=[""]),
    on(CREEP, "missing-cause", "(yield)", type="fst:Yield"),
    on(CAR_DRIVES, "missing-cause", "(decelerate)", action_type="oxd:Decelerate"),
    *(on(CREEP, "missing-target", "has no target", type=kind) for kind in (
        "oxd:FollowRoadUser", "oxd:Overtake", "fst:Nudge (in lane)", "fst:Enter", "fst:Exit")),
    on(INFLUENCE, "missing-influencer", "no influencer", influencers=[]),
    on(CONDITION, "missing-environment", "names no environment", env_id=""),
    on(STOP, "cause-kind", "because of Agent1 (car)", because_of=["Agent1"]),
    on(STOP, "cause-kind", "SignalHead1 (signal head)", because_of=["SignalHead1"]),
    on(STOP, "cause-kind", "Condition1", because_of=["Condition1"]),
    on(INFLUENCE, "influencer-kind", "LightState1 (green light)", influencers=["LightState1"]),
    on(INFLUENCE, "influencer-kind", "an agent as an influencer", influencers=["Agent1"]),
    on(INFLUENCE, "influencer-kind", "the ego (ego)", influencers=["Ego"]),
    on(CREEP, "target-kind", "TrafficLight1", type="fst:Enter", action_target=["TrafficLight1"]),
    on(CREEP, "target-kind", "only road users", type="oxd:Overtake", action_target=["Object1"]),
    on(SIGNAL, "addressee-kind", "addresses Object1", DETAILS, link_to=["Object1"]),
    on(f"{CAR}/containment/0", "environment-kind", "Object1 (stop sign)", env_id="Object1"),
    on(CONDITION, "environment-kind", "not an environment", env_id="Other"),
    on(CAR_DRIVES, "self-link", "points at Agent1", action_type="oxd:FollowRoadUser", action_target=["Agent1"]),

    on(STOP, "unreadable-time", 'start_timestamp "6,2"', start_timestamp="6,2"),
    on(CREEP, "unreadable-time", '"0:00:20"', end_timestamp="0:00:20"),
    on(CAR, "unreadable-time", "visibility_start_timestamp", visibility_start_timestamp="-1"),
    on(STOP, "missing-time", "both a start and an end", start_timestamp="", end_timestamp=""),
    on(DRIVE, "missing-time", "EgoAction1", end_timestamp=ABSENT),
    on(CAR, "missing-time", "Agent1", visibility_end_timestamp=None),
    on(STOP, "time-order", "EgoAction2 starts at 14 s, but ends at 6.2 s", **span(14, 6.2)),
    on(CREEP, "time-order", "starts at 14 s, but ends at 14 s", end_timestamp="0:14"),
    on(CAR, "time-order", "Agent1 starts at 1 s", visibility_end_timestamp="0:0.5"),
    on(CREEP, "outside-clip", "EgoAction3 ends at 20.2 s, but the clip ends at 20 s", end_timestamp="0:20.2"),
    on(CAR_DRIVES, "outside-clip", "ends at 90 s", end_timestamp="1:30.0"),
    ("outside-clip", {ROAD: {END: "0:25"}, CONDITION: {END: "0:25"}}, ROAD, "Environment1 ends at 25 s"),
    on(f"{CAR}/keypoints/0", "outside-clip", "keypoint of Agent1 at 21 s", timestamp="0:21"),
    on(CAR_DRIVES, "outside-owner", "from 1 s to 9.2 s, but Agent1 is visible from 1 s to 9 s", end_timestamp="0:9.2"),
    on(SIGNAL, "outside-owner", "from 4.8 s", start_timestamp="0:4.8"),
    on(HEAD, "outside-owner", "TrafficLight1 is visible", end_timestamp="0:11", state_sequence=[
        {"color": "Red", "shape": "Round", "type": "Fixed", **span(0, 11)}]),
    on(STOP, "gap", "EgoAction2 starts at 6.8 s, but EgoAction1 ends at 6.2 s", start_timestamp="0:6.8"),
    on(STOP, "gap", "starts at 6.31 s", start_timestamp="6.31"),
    on(DRIVE, "gap", "starts at 0.2 s, but the clip starts at 0 s", start_timestamp="0:0.2"),
    on(CREEP, "gap", "ends at 19.8 s, but the clip lasts until 20 s", end_timestamp="0:19.8"),
    on(CAR_DRIVES, "gap", "starts at 2 s, but Agent1 starts at 1 s", start_timestamp="0:2"),
    on(f"{SIGN}/state_sequence/0", "gap", "Object1 lasts until 12 s", end_timestamp="0:11"),
    ("gap", {GREEN: {END: "0:3"}}, RED, "LightState2 starts at 4 s, but LightState1 ends at 3 s"),
    on(DRIVE, "overlap", "EgoAction1 lasts from 0 s to 6.4 s, but EgoAction2 starts at 6.2 s", end_timestamp="0:6.4"),
    on(DRIVE, "overlap", "to 20 s, but EgoAction2 starts", end_timestamp="0:20"),
    ("overlap", {STOP: span(6.2, 20), CREEP: span(6.2, 20)}, STOP, "EgoAction3 starts at 6.2 s"),
    ("overlap", {DRIVE: span(0, 19.9), STOP: span(19.9, 20), CREEP: span(19.9, 20)}, STOP, "EgoAction3"),

    on(f"{CAR}/keypoints/0", "incomplete-keypoint", "a time, an x and a y", x=ABSENT, y=None),
    on(f"{CAR}/keypoints/0", "keypoint-outside-image", "is at (960, 540)", x=960, y=540),
    on(f"{CAR}/keypoints/0", "keypoint-outside-image", "(0.5, -0.01)", y=-0.01),
]

WARNINGS = [
    ("empty-nominal-clip", {TOP: {**_EMPTIED, "eventful": False, "agents": [], "ego_vehicle": {}, "brief_description": ""}}, TOP, "nominal"),
    on(CREEP, "repeated-id", 'The id "EgoAction1" is used more than once', id="EgoAction1"),
    on(STOP, "legacy-value", 'legacy type "not moving"', type="oxd:NotMove"),
    on(CAR, "legacy-value", 'legacy amount "heavy traffic"', amount="Heavy traffic"),
    on(STOP, "legacy-value", "link_to", link_to=["Agent1"]),
    on(CAR_DRIVES, "legacy-value", "plain overtake", action_type="oxd:Overtake", action_target=["Ego"]),
    on(STOP, "ego-property-as-cause", "EgoProperty1", because_of=["EgoProperty1"]),
    on(DRIVE, "late-cause", "EgoAction1 ends at 6.2 s, but its cause EgoAction3 only starts at 14 s", because_of=["EgoAction3"]),
    on(STOP, "causal-cycle", "EgoAction2", because_of=["EgoAction2"]),
    ("causal-cycle", {STOP: {"because_of": ["AgentAction1"]}, CAR_DRIVES: {"because_of": ["AgentAction2"]}, OFFICER_STANDS: {"because_of": ["EgoAction2"]}}, CAR_DRIVES, "lead back"),
    on(f"{CAR}/containment/0", "lane-beyond-count", "lane 3, but Environment1 has a lane count of 2", lane_number="3"),
    on(f"{CAR}/keypoints/0", "keypoint-outside-window", "from 1 s to 9 s", timestamp="0:12"),
    on(CAR, "missing-keypoint", "Agent1 has no keypoint", keypoints=[]),
]

#: Violations in the full profile. Under stage1 only the first is a finding, a warning.
FULL_ONLY = [
    on(HEAD, "missing-keypoint", "SignalHead1 has no keypoint", keypoints=[]),
    *(on(who, "missing-containment", "has no containment", containment=[]) for who in (EGO, CAR, SIGN, LIGHT)),
    on(f"{CAR}/containment/0", "missing-environment", "names no environment", env_id="", id="", end_timestamp=""),
    on(f"{EGO}/containment/0", "gap", "ends at 15 s", end_timestamp="0:15"),
    on(f"{HEAD}/env_controlled/0", "gap", "starts at 1 s", start_timestamp="0:1"),
    on(f"{CAR}/ego_relative_pose/0", "gap", "pose of Agent1", end_timestamp="0:8"),
    on(HEAD, "missing-lane-control", "no lane control", env_controlled=[]),
    on(f"{HEAD}/env_controlled/0", "missing-controlled-lane", "names no lane", lane_number=""),
    on(f"{CAR}/containment/0", "several-lanes", "several lanes", lane_number="1,2"),
    on(CAR, "missing-poses", "no ego-relative pose", ego_relative_pose=[]),
    on(f"{CAR}/ego_relative_pose/0", "incomplete-pose", "a position and a direction", position_rel_to_ego="", direction_rel_to_ego=None, end_timestamp="0:30"),
    on(ROAD, "missing-lane-count", "no number of lanes", num_lanes=""),
    on(ROAD, "missing-lane-count", "no number of lanes", num_lanes=0),
    on(ROAD, "missing-lane-count", "outgoing", type="fst:LaneMerge"),
]

#: Edits that give no finding in either profile.
LEGAL = {
    "unknown in every link": {
        STOP: {"because_of": ["Unknown"]},
        CREEP: {"type": "oxd:Overtake", "action_target": ["Unknown"]},
        INFLUENCE: {"influencers": ["Unknown"]},
        DETAILS: {"link_to": ["Unknown"]},
        f"{CAR}/containment/0": {"env_id": "Unknown"},
    },
    "every kind of cause": {STOP: {"because_of": [
        "EgoAction1", "AgentAction1", "AgentProperty1", "LightState2", "TrafficLight1", "Object1", "Environment1", "other: glare"]}},
    "a target on yield": {STOP: {"type": "fst:Yield", "action_target": ["Agent2"]}},
    "an agent influenced by another": {CAR: {"influenced_by": [{"id": "AgentInfluence1", "influencers": ["Agent2"], **span(5, 9)}]}},
    "states with no id": {GREEN: {"id": ABSENT}, RED: {"id": ""}},
    "two states at once": {GREEN: span(0, 10), RED: span(0, 10)},
    "a short state inside a long one": {GREEN: span(0, 10), RED: span(2, 3)},
    "a gap of the tolerance": {STOP: {START: "0:6.3"}, DRIVE: {START: "0.1"}, CREEP: {END: "19.9"}},
    "an overlap of the tolerance": {STOP: {START: "0:6.1"}},
    "an overrun of the tolerance": {CREEP: {END: "0:20.1"}, CAR_DRIVES: span(0.9, 9.1)},
    "an unknown duration": {"/video": {"duration_s": 0}, CREEP: {END: "0:45"}},
    "yellow off the ego's path": {RED: {"color": "Yellow", "yellow_on_ego_path": False}},
    "yellow in the intersection": {RED: {**_YELLOW, "ego_in_intersection_on_yellow": True}},
    "leftover signal fields": {DETAILS: {"sign_type": "", "not_facing_ego": False}},
    "described others": {
        CREEP: {"type": "Other oxd:MakeATurn", "turn_other_description": "three-point turn"},
        SIGN: {"type": "Other", "other_type_description": "hay bale", "quantity": "Single"},
    },
    "several conditions in one": {CONDITION: {"type": ["Overgrown", "oxd:wetRoadCondition"]}},
    "a lane that a fork adds": {ROAD: {"type": "fst:LaneFork", "num_out_lanes": 3}, f"{CAR}/containment/0": {"lane_number": "3"}},
    "keypoints on the border": {f"{CAR}/keypoints/0": {"x": 0, "y": 1}},
    "a nominal clip with actions": {TOP: {"eventful": False, "eventful_reason": None}},
}

#: Mistakes that only RDF can make: the rule, Turtle to add, properties to drop, and words.
RDF_VIOLATIONS = [
    ("one-ego", "<Twin> a :Ego ; :inClip <../scene> ; :drivingJudgment :GoodDriving ; :hasTrack <Twin/t> ."
        " <Twin/t> a :ActionTrack ; :hasSegment <A> . <A> a :Creep ; :recordId 'A' ; :inClip <../scene> ;"
        " :ofEntity <Twin> ; :startSeconds 0.0 ; :endSeconds 20.0 .", [], "exactly one ego"),
    ("conflicting-types", "<Agent1> a :Truck .", [], 'both "car" and "truck"'),
    ("missing-type", "<EgoAction3> a :Turn .", [("EgoAction3", "a")], "which turn"),
    ("several-values", "<Agent1> :amount :RowOrGroupAmount .", [], "more than one cascade:amount"),
    ("wrong-datatype", "<Environment1> :oneWay 'yes' .", [], 'cascade:oneWay "yes", which is not an xsd:boolean'),
    ("wrong-datatype", "<../scene> :framesPerSecond 'x'^^xsd:decimal .", [("", "framesPerSecond")], "xsd:decimal"),
    ("wrong-datatype", "<Agent1> :endSeconds '0:9' .", [("Agent1", "endSeconds")], '"0:9"'),
    ("wrong-vocabulary", "<LightState1> :lightShape :RoundShap .", [("LightState1", "lightShape")], 'Did you mean "cascade:RoundShape"?'),
    ("wrong-vocabulary", "<Agent1> :amount :PerimeterAmount .", [("Agent1", "amount")], "perimeter"),
    ("outside-clip", "<Object1/keypoints/3> :atSeconds -3.0 .", [("Object1/keypoints/3", "atSeconds")], "before the clip starts"),
    ("cause-kind", "<EgoAction2> :becauseOf <Nothing> .", [], "Nothing (not in the clip)"),
    ("missing-clip", "", [("EgoAction3", "inClip")], "cascade:inClip"),
    ("missing-owner", "<k> a :Keypoint ; :atSeconds 1.0 ; :imageX 0.5 ; :imageY 0.5 .", [], "cascade:keypointOf"),
    ("owner-kind", "<k> a :Keypoint ; :keypointOf <Ego> ; :atSeconds 1.0 ; :imageX 0.5 ; :imageY 0.5 .", [], "cannot belong to the ego"),
    ("off-track", "", [("Ego/track/Property", "hasSegment")], "EgoProperty1 is not on"),
    ("off-track", "<Ego/track/Property> a :InfluenceTrack .", [("Ego/track/Property", "a")], "EgoProperty1"),
    ("instant-mismatch", "<EgoProperty1> :endSeconds 5.0 .", [("EgoProperty1", "endSeconds")], "instant"),
    ("unknown-class", "<EgoProperty1> a :SlowPropery .", [("EgoProperty1", "a")], 'Did you mean "cascade:SlowProperty"?'),
    ("unknown-class", "<note> rdfs:label 'loose' .", [], "has no class"),
    ("unknown-class", "<mine> a :LightShape .", [], "cascade:LightShape"),
    ("unknown-property", "<EgoAction2> :becuaseOf <Object1> .", [("EgoAction2", "becauseOf")], 'Did you mean "cascade:becauseOf"?'),
    ("unknown-property", "<EgoAction2> <http://w3id.org/cascade-rdf/ontology#illegal> true .", [], 'Did you mean "cascade:illegal"?'),
    ("misplaced-property", "<Agent1> :becauseOf <Object1> .", [], "no property of its class"),
    ("derived-term", "<EgoAction2> :causedBy <Object1> .", [], "cascade:causedBy"),
]
# fmt: on

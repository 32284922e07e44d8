"""Each example question answered from the JSON, by a function of the same name.

A function yields one clip's rows. Classes and values are given as the JSON spells them.
"""

import re
from collections import defaultdict

STOP, BRAKE, YIELD, TURN, WALKER = "oxd:Stop", "oxd:Decelerate", "fst:Yield", "Turn", "Pedestrian"
LINKS = "because_of", "influencers", "action_target"


def summed(rows):
    """Marks an answer whose rows, from all clips, are added up by their first cell."""

    def answer(clips):
        groups = defaultdict(list)
        for key, *numbers in (row for clip in clips for row in rows(clip)):
            groups[key].append(numbers)
        return [(key, *map(sum, zip(*group, strict=True))) for key, group in groups.items()]

    rows.of_corpus = answer
    return rows


def expected(name, corpus):
    rows = globals()[name.replace("-", "_")]
    if name == "clip-timeline":
        corpus = [min(corpus, key=lambda clip: clip.id)]
    if hasattr(rows, "of_corpus"):
        return rows.of_corpus(corpus)
    return [row for clip in corpus for row in rows(clip)]


def clips(clip):
    about = clip.json["brief_description"], clip.json["eventful_reason"]
    yield clip.id, *about, clip.ego.json["driving_judgment"]


def clip_timeline(clip):
    return [(act.owner, act.type, act.start, act.end) for act in clip.all("Action")]


@summed
def agents_by_type(clip):
    return [(agent.type, 1) for agent in clip.all("Agent")]


@summed
def ego_time_by_action(clip):
    return [(action.type, 1, action.end - action.start) for action in clip.ego_actions()]


def clips_with_pedestrians(clip):
    if pedestrians := clip.all("Agent", WALKER):
        yield clip.id, len(pedestrians)


def search_descriptions(clip):
    if re.search("junction|intersection", clip.json["brief_description"].lower()):
        yield clip.id, clip.json["brief_description"]


def illegal_actions(clip):
    for action in clip.all("Action"):
        if action.json["illegal_flag"]:
            yield clip.id, action.owner, action, action.start, action.end


def _while(actions, others):
    return [(one.clip.id, one, other) for one in actions for other in others if one.during(other)]


def stop_while_red(clip):
    return _while(clip.ego_actions(STOP), clip.all("LightState", "Red"))


def braking_while_pedestrian_visible(clip):
    return _while(clip.ego_actions(BRAKE), clip.all("Agent", WALKER))


def braking_on_slippery_road(clip):
    rows = _while(clip.ego_actions(BRAKE), clip.all("Condition", "wet", "snowy"))
    return [(name, braking, condition.type) for name, braking, condition in rows]


def stop_then_turn(clip):
    for stop in clip.all("Action", STOP):
        for turn in clip.all("Action", TURN):
            if turn.owner is stop.owner and 0 <= turn.start - stop.end <= 3:
                yield clip.id, stop.owner, stop, turn, turn.start - stop.end


def moving_off_on_green(clip):
    for stop in clip.ego_actions(STOP):
        for red in (cause for cause in stop.causes if cause.type == "Red"):
            for green in clip.all("LightState", "Green"):
                if green.owner is red.owner and green.start == red.end:
                    yield clip.id, stop, stop.end - green.start


def braking_before_turning(clip):
    for braking in clip.ego_actions(BRAKE):
        for turn in clip.ego_actions(TURN):
            if braking.end < turn.start:
                yield clip.id, braking, turn


def manoeuvres_without_indicator(clip):
    signals = clip.all("ActorProperty", "Signal")
    indicators = [one for one in signals if "Indicator" in one.json["signaling_details"]["intent"]]
    for action in clip.all("Action", TURN, "ChangeLane"):
        if not any(one.owner is action.owner and one.during(action) for one in indicators):
            yield clip.id, action.owner, action


def red_light_but_no_stop(clip):
    if clip.all("LightState", "Red") and not clip.ego_actions(STOP):
        yield (clip.id,)


def stop_because_of_red(clip):
    for stop in clip.ego_actions(STOP):
        yield from ((clip.id, stop, stop.start, stop.end) for c in stop.causes if c.type == "Red")


@summed
def why_the_ego_brakes(clip):
    causes = [cause for action in clip.ego_actions(STOP, BRAKE, YIELD) for cause in action.causes]
    return [(cause.kind, 1) for cause in causes]


def several_causes(clip):
    return [(clip.id, act, len(act.causes)) for act in clip.all("Action") if len(act.causes) > 1]


def unseen_and_free_text_causes(clip):
    for action in clip.all("Action"):
        for cause in action.causes:
            if cause.kind in ("Unknown", "OtherCause"):
                yield clip.id, action, cause.json.get("text")


def reactions_to_the_ego(clip):
    for action in clip.all("Action"):
        if action.owner is not clip.ego and any(c.owner is clip.ego for c in action.causes):
            yield clip.id, action.owner, action


def reaction_times(clip):
    for braking in clip.ego_actions(BRAKE):
        for cause in braking.causes:
            if cause.kind == "Action" and cause.owner is not clip.ego:
                yield clip.id, braking, cause, braking.start - cause.start


def stop_behind_stop_at_sign(clip):
    for stop in clip.ego_actions(STOP):
        for ahead in stop.causes:
            if ahead.type == STOP and WALKER not in ahead.owner.type:
                signs = [cause for cause in ahead.causes if cause.type == "fst:StopSign"]
                yield from ((clip.id, stop, ahead.owner, sign) for sign in signs)


def _entities(causes):
    return {entity for cause in causes for entity in cause.behind}


def stops_traced_to_pedestrian(clip):
    for stop in clip.ego_actions(STOP):
        for entity in _entities(stop.all_causes.values()).intersection(clip.all("Agent", WALKER)):
            yield clip.id, stop, entity


def indirect_causes(clip):
    for action in clip.ego_actions():
        for entity in _entities(action.all_causes.values()) - _entities(action.causes):
            yield clip.id, action, entity


def root_causes(clip):
    for action in clip.ego_actions():
        yield from ((clip.id, action, c) for c in action.all_causes.values() if not c.causes)


def long_chains(clip):
    for action in clip.all("Action"):
        hops, reached, frontier = 0, set(), [action]
        while frontier:
            hops += 1
            causes = {str(cause): cause for effect in frontier for cause in effect.causes}
            frontier = [cause for name, cause in causes.items() if name not in reached]
            reached.update(causes)
            yield from ((clip.id, action, cause, hops) for cause in frontier if hops >= 3)


@summed
def chain_depths(clip):
    def depth(entity):
        links = [
            to
            for segment in clip.items
            if segment.owner is entity
            for key in LINKS
            for to in segment.links(key)
        ]
        sources = {source.owner or source for source in links} - {entity}
        return max((1 + depth(source) for source in sources), default=0)

    yield max(map(depth, [clip.ego, *clip.all("Agent")])), 1


def _allen(one, other):
    if one.end <= other.start:
        return "Meets" if one.end == other.start else "Before"
    if other.end <= one.start:
        return "MetBy" if other.end == one.start else "After"
    by_ends = (
        ("Overlaps", "FinishedBy", "Contains"),
        ("Starts", "Equals", "StartedBy"),
        ("During", "Finishes", "OverlappedBy"),
    )
    return by_ends[int(one.start.compare(other.start)) + 1][int(one.end.compare(other.end)) + 1]


@summed
def timing_of_causes(clip):
    for effect in clip.all("Action"):
        for cause in effect.causes:
            if cause.kind in ("Action", "ActorProperty", "LightState"):
                yield f"interval{_allen(cause, effect)}", 1


def clips_without_links(clip):
    if not any(item.links(key) for item in clip.items for key in LINKS):
        yield (clip.id,)


def _influences(clip):
    return [(one, source) for one in clip.all("Influence") for source in one.links("influencers")]


@summed
def what_influences_the_ego(clip):
    for influence, source in _influences(clip):
        if influence.owner is clip.ego:
            yield "fst:RegularTrafficLight" if source.kind == "TrafficLight" else source.type, 1


def influenced_by_red(clip):
    return {
        (clip.id, influence.owner, red)
        for influence, source in _influences(clip)
        for red in clip.all("LightState", "Red")
        if red.owner.owner is source and red.during(influence)
    }


def shared_influences(clip):
    pairs = {(influence.owner, source) for influence, source in _influences(clip)}
    for actor, source in pairs:
        if actor is not clip.ego and (clip.ego, source) in pairs:
            yield clip.id, source, actor


@summed
def whom_the_ego_follows(clip):
    for action in clip.ego_actions("FollowRoadUser"):
        yield from ((to.type, 1, action.end - action.start) for to in action.links("action_target"))


def signals_to_the_ego(clip):
    for signal in clip.all("ActorProperty", "Signal"):
        if clip.ego in signal.links("link_to"):
            details = signal.json["signaling_details"]
            for response in [act for act in clip.ego_actions() if signal in act.causes] or [None]:
                yield clip.id, signal, details["source"], details["intent"], response


def yellow_lights(clip):
    for _, action, yellow in _while(clip.ego_actions(), clip.all("LightState", "Yellow")):
        could_clear = yellow.json.get("ego_could_have_cleared_safely")
        if yellow.json["yellow_on_ego_path"] and could_clear is False:
            yield clip.id, yellow, action.type, action.start


def heads_that_disagree(clip):
    for _, red, green in _while(clip.all("LightState", "Red"), clip.all("LightState", "Green")):
        if red.owner.owner is green.owner.owner:
            yield clip.id, red.owner.owner, red.json["shape"], green.json["shape"]


def positions_while_yielding(clip):
    for _, _, pose in _while(clip.ego_actions(YIELD), clip.all("Pose")):
        where = pose.json["position_rel_to_ego"], pose.json["direction_rel_to_ego"]
        yield clip.id, pose.owner, *where, pose.start


def in_the_ego_lane(clip):
    places = clip.all("Containment")
    return {
        (clip.id, theirs.owner, int(ours.json["lane_number"]))
        for _, ours, theirs in _while([one for one in places if one.owner is clip.ego], places)
        if theirs.owner.kind in ("Agent", "TrafficObject") and not theirs.json.get("near_flag")
        if all(ours.json[key] == theirs.json[key] for key in ("env_id", "lane_number"))
    }


def giving_way(clip):
    vulnerable = clip.all("Agent", WALKER, "Bicycle", "Motorcycle", "Scooter")
    for action in clip.all("Action", YIELD):
        others = _entities(action.causes).union(action.links("action_target")) - {action.owner}
        if others.intersection(vulnerable):
            yield clip.id, "YieldToVulnerableRoadUser", action.owner, action.start
        if clip.ego in others:
            yield clip.id, "YieldToEgo", action.owner, action.start


def jaywalkers_on_slippery_roads(clip):
    slippery = clip.all("Condition", "wet", "snowy")
    for action in clip.ego_actions(STOP, BRAKE, YIELD):
        jaywalked = any(cause.type == "Jaywalk" for cause in action.all_causes.values())
        if jaywalked and _while([action], slippery):
            yield clip.id, action, action.start

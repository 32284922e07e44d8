"""Clips built for one purpose."""

from tests.annotation.documents import document, span


def action(name, kind, start, end, because=(), target=(), key="action_type"):
    links = {"because_of": list(because), "action_target": list(target)}
    return {"id": name, key: kind, **links, **span(start, end)}


def ego_action(*arguments, **links):
    return action(*arguments, **links, key="type")


def agent(name, *actions, kind="oxd:Car", nickname="", **more):
    seen = span(0, 20, "visibility_")
    return {"id": name, "name": nickname, "type": kind, "actions": list(actions), **seen, **more}


def clip(*ego_actions, clip_id="c1", ego=(), **annotation):
    return document(clip_id, ego_vehicle={"actions": list(ego_actions), **dict(ego)}, **annotation)


def chain(hops, clip_id="c1"):
    """The ego stops for car 1, which stops for car 2, and so on."""
    cars = [
        agent(f"Car{n}", action(f"Stop{n}", "oxd:Stop", 0, 20, [f"Stop{n + 1}"] * (n < hops)))
        for n in range(1, hops + 1)
    ]
    return clip(ego_action("Stop0", "oxd:Stop", 0, 20, ["Stop1"]), clip_id=clip_id, agents=cars)


def crowd():
    """Twenty agents with long names, overlapping properties, and links across one another."""
    agents = [
        agent(
            f"A{n}",
            action(f"Go{n}", "oxd:FollowRoadUser", 0, 3 + n % 9, target=[f"A{(n + 3) % 20}"]),
            action(f"Halt{n}", "oxd:Stop", 3 + n % 9, 20, [f"Halt{(n * 7 + 1) % 20}"]),
            nickname=f"the very long white articulated delivery lorry {n}" * (n % 3 == 0),
            properties=[
                {"id": f"P{n}{kind}", "property_type": kind, **span(start, start + 6)}
                for kind, start in (("Slow", 2), ("Erratic", 5), ("Aggressive", 9))
                if n % 7 == 0
            ],
        )
        for n in range(20)
    ]
    stops = [
        ego_action(f"E{n}", "oxd:Stop", 4 * n, 4 * n + 4, [f"Halt{4 * n}", f"Go{19 - n}"])
        for n in range(5)
    ]
    return clip(*stops, agents=agents)

"""The pieces of driving that many stories share."""

from collections.abc import Sequence

from cascade_rdf.synthesis.scene import EGO, UNKNOWN, Entity, Reference, Scene, is_a


def cruise(
    scene: Scene, vehicle: Entity, until: int | None = None, ahead: Entity | None = None
) -> None:
    """A vehicle drives on: behind another, or now and then behind traffic that is out of sight."""
    if ahead or scene.chance(0.19):
        scene.act(vehicle, "FollowRoadUser", until, target=ahead.id if ahead else UNKNOWN)
    else:
        scene.act(vehicle, "DrivingInLane", until)


def approach(
    scene: Scene, lead: Entity | None, until: int | None = None, because: Sequence[Reference] = ()
) -> None:
    """The ego drives on, behind the lead vehicle if there is one."""
    if lead:
        scene.act(scene.ego, "FollowRoadUser", until, because, lead.id)
    else:
        scene.act(scene.ego, "DrivingInLane", until, because)


def manoeuvre(
    scene: Scene,
    vehicle: Entity,
    term: str,
    until: int | None = None,
    because: Sequence[Reference] = (),
    target: Reference | None = None,
) -> Reference:
    """An action that, if it is a turn or a lane change, may come with an indicator."""
    action = scene.act(vehicle, term, until, because, target)
    _, start, end = vehicle.actions[-1]
    if is_a(term, "Turn", "ChangeLane") and scene.chance(0.1 if vehicle.id == EGO else 0.5):
        side = "Right" if is_a(term, "RightTurn", "ChangeLaneRight") else "Left"
        scene.signal(vehicle, "FlashingLightSource", f"{side}IndicatorIntent", start, end)
    return action

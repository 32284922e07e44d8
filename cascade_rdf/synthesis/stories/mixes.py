"""How common each type is within its group.

Where the paper has only a chart, as for agent types, the weights follow what its text describes.
"""

TRAFFIC = {
    "Car": 80,
    "Truck": 10,
    "HeavyDutyVehicle": 3,
    "PublicBus": 2.5,
    "Motorcycle": 2,
    "Vehicle": 1,
    "EmergencyVehicle": 0.7,
}
RIDERS = {"Bicycle": 7, "Scooter": 2, "Motorcycle": 1}
WALKERS = {
    "Adult": 76,
    "Pedestrian": 8,
    "KidTeen": 6,
    "Stroller": 4,
    "Animal": 3,
    "Wheelchair": 1.5,
    "OtherPedestrian": 1.5,
}
ROADSIDE_SIGNS = {
    "OtherTrafficSign": 33,
    "SpeedLimitSign": 22,
    "WarningSign": 18,
    "DoNotEnter": 5,
    "MergeAhead": 4,
    "AdjacentLanesAhead": 2,
    "Bollard": 5,
}
WORK_ZONE_KIT = {"Barrier": 5, "PortableDisplay": 2, "Roadblock": 1.5, "OtherPortableIndicator": 1}
LITTER = {
    **dict.fromkeys(("Trash", "Dirt", "OtherDebris", "OtherFallenObject"), 2),
    **dict.fromkeys(("Toy", "OtherObject", "NotIdentifiableObject"), 1),
}
CONDITIONS = {
    "WetCondition": 42,
    "SnowyCondition": 24,
    "LanesObscuredCondition": 13,
    "NoDirectionDividerCondition": 13,
    "SharedCenterLaneCondition": 4,
    "OvergrownCondition": 2,
    "OtherCondition": 2,
}
JUNCTIONS = {"Crossroad": 60, "TIntersection": 33, "YIntersection": 5, "FiveWayIntersection": 2}
TURNS = {"UnprotectedRightTurn": 285, "UnprotectedLeftTurn": 150, "UnprotectedUTurn": 20}
LANE_CHANGES = {"ChangeLaneLeft": 154, "ChangeLaneRight": 129}
RARE_MANOEUVRES = {
    "NudgeInLane": 5,
    "NudgeIntoEgoLane": 7,
    "NudgeNotIntoEgoLane": 4,
    "Exit": 3,
    "Enter": 2,
    "OvertakeUsingEgoLane": 2,
    "OvertakeNotUsingEgoLane": 1,
    "ProtectedUTurn": 1,
    "ManeuverAbort": 2,
    "Reverse": 3,
    "Creep": 2,
}
CROSSING = {"LeftToRightDirection": 1, "RightToLeftDirection": 1}

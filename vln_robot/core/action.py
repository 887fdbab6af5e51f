"""The four things that a navigator can decide."""

import math
from enum import IntEnum

STEP_M = 0.25
TURN_DEG = 15.0
TURN_RAD = math.radians(TURN_DEG)
MAX_STEPS = 500


class Action(IntEnum):
    """In the order of `Decision.probabilities`. Left is positive yaw (REP 103)."""

    STOP = 0
    FORWARD = 1
    LEFT = 2
    RIGHT = 3

"""What a policy tells the robot to do. Forward and left are positive (REP 103)."""

from __future__ import annotations

import math
from dataclasses import dataclass

from vln_robot.core.action import STEP_M, TURN_RAD, Action

MAX_MOVE_M, MAX_TURN_RAD = 10.0, 2 * math.tau  # of one command, either way


@dataclass(frozen=True)
class Move:
    """Drive straight."""

    distance_m: float

    @property
    def direction(self) -> str:
        return "back" if self.distance_m < 0 else "forward"

    @property
    def within_limits(self) -> bool:
        return abs(self.distance_m) <= MAX_MOVE_M

    def __str__(self) -> str:
        return f"{self.direction} {abs(self.distance_m):.4g} m"


@dataclass(frozen=True)
class Turn:
    """Turn on the spot."""

    angle_rad: float

    @property
    def direction(self) -> str:
        return "right" if self.angle_rad < 0 else "left"

    @property
    def within_limits(self) -> bool:
        return abs(self.angle_rad) <= MAX_TURN_RAD

    def __str__(self) -> str:
        return f"{self.direction} {abs(math.degrees(self.angle_rad)):.4g} degrees"


@dataclass(frozen=True)
class Finish:
    """End the run. `reason` says why it didn't arrive, as in `vln/status`."""

    arrived: bool
    reason: str = ""
    message: str = ""
    confidence: float | None = None  # from 0 to 1, that the robot stands at the goal

    @property
    def direction(self) -> str:
        return "stop"

    def __str__(self) -> str:
        return "stop" if self.arrived else f"stop ({self.reason or 'not arrived'})"


Command = Move | Turn | Finish
LIMITS = f"a move is at most {MAX_MOVE_M:g} m, and a turn {math.degrees(MAX_TURN_RAD):g} degrees"
_COMMANDS: dict[Action, Command] = {
    Action.STOP: Finish(True),
    Action.FORWARD: Move(STEP_M),
    Action.LEFT: Turn(TURN_RAD),
    Action.RIGHT: Turn(-TURN_RAD),
}


def command_of(action: Action) -> Command:
    return _COMMANDS[action]


def action_of(command: Command) -> Action | None:
    """The one of VLN-CE's four actions that does exactly this, if there is one."""
    if isinstance(command, Finish):
        return Action.STOP
    return next((action for action, own in _COMMANDS.items() if own == command), None)


def whole_steps(command: Move | Turn) -> list[Action]:
    """The nearest that VLN-CE's actions come. They can't reverse, so they turn round for that."""
    if isinstance(command, Turn):
        side = Action.LEFT if command.angle_rad > 0 else Action.RIGHT
        return [side] * round(abs(command.angle_rad) / TURN_RAD)
    steps = [Action.FORWARD] * round(abs(command.distance_m) / STEP_M)
    if command.distance_m > 0 or not steps:
        return steps
    return [*whole_steps(Turn(math.pi)), *steps, *whole_steps(Turn(-math.pi))]

"""When a run that isn't getting anywhere is given up, and how each ending is reported."""

from __future__ import annotations

import math
from collections.abc import Sequence

from vln_robot.core.action import MAX_STEPS, STEP_M, TURN_RAD
from vln_robot.core.command import Command, Finish, Move, Turn
from vln_robot.core.errors import InputError, PolicyError, ProfileError, VlnError
from vln_robot.execution.protocol import Fault, Reason, State

MOST_TURN_RAD = 3 * math.tau  # without headway
MOST_BLOCKED = 20  # likewise
HEADWAY_M = 0.8 * STEP_M


class RunLimits:
    """Counts the steps of one run."""

    def __init__(self, max_steps: int = MAX_STEPS) -> None:
        self._max_steps = max_steps
        self._steps = self._blocked = 0
        self._turned_rad = 0.0
        self._anchor: Sequence[float] | None = None

    def note_position(self, xy: Sequence[float]) -> None:
        """Steps that are cut short, or that slide along a wall, can add up to headway too."""
        if self._anchor is None:
            self._anchor = xy
        elif math.dist(xy, self._anchor) >= HEADWAY_M:
            self._anchor, self._blocked, self._turned_rad = xy, 0, 0.0

    def count(self, command: Command, *, blocked: bool, why: str = "") -> Fault | None:
        """Takes a step that has ended, and says why the run must end, if it must."""
        self._steps += 1
        if blocked:
            self._blocked += 1
        elif isinstance(command, Turn):
            self._turned_rad += max(abs(command.angle_rad), TURN_RAD)
        elif isinstance(command, Move) and command.distance_m:
            self._blocked, self._turned_rad = 0, 0.0
        if self._blocked >= MOST_BLOCKED:
            cure = "clear the way, or check the camera's mount"
            return Reason.BLOCKED, f"{why or 'no way on'}: {cure}"
        if self._turned_rad > MOST_TURN_RAD - TURN_RAD / 2:
            return Reason.SPINNING, "the policy kept turning: try other words"
        if self._steps >= self._max_steps:
            return Reason.TOO_MANY_STEPS, f"no arrival in {self._steps} steps"
        return None


def ending_of(finish: Finish) -> tuple[State, Reason, str]:
    """A reason that isn't one of ours goes into the message."""
    if finish.arrived:
        return "arrived", Reason.NONE, finish.message
    if reason := known_reason(finish.reason):
        state: State = "cancelled" if reason == Reason.CANCELLED else "failed"
        return state, reason, finish.message or "the policy ended the run"
    message = ": ".join(filter(None, [finish.reason, finish.message]))
    return "failed", Reason.GAVE_UP, message or "the policy gave up"


def known_reason(text: str) -> Reason | None:
    return next((reason for reason in Reason if text and reason == text), None)


def fault_of(error: VlnError, bad_input: Reason) -> Fault:
    """`bad_input` is to blame unless the error's type names something else."""
    if isinstance(error, ProfileError):
        return Reason.BAD_PROFILE, str(error)
    unusable_input = isinstance(error, InputError) or bad_input == Reason.BAD_MODEL
    if isinstance(error, PolicyError) or not unusable_input:
        return Reason.BAD_POLICY, str(error)
    return bad_input, str(error)

"""What a message on `vln/step` asks of the base, and why one can't be used."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import msgspec

from vln_robot.core.action import STEP_M, TURN_RAD
from vln_robot.core.command import MAX_MOVE_M, MAX_TURN_RAD, Command, Move, Turn
from vln_robot.core.errors import InputError
from vln_robot.execution.protocol import RunId, Step


class Motion(NamedTuple):
    """A straight move or a turn on the spot. Forward and left are positive."""

    distance_m: float = 0.0
    angle_rad: float = 0.0

    @classmethod
    def of(cls, command: Command) -> Motion:
        if isinstance(command, Move):
            return cls(distance_m=command.distance_m)
        return cls(angle_rad=command.angle_rad) if isinstance(command, Turn) else cls()

    @property
    def rolls(self) -> bool:
        """Whether it may blend into a neighbour. A corner that is cut is small only for these."""
        return self.distance_m >= STEP_M or math.isclose(abs(self.angle_rad), TURN_RAD)


_SIZES = {"move": ("distance_m", MAX_MOVE_M), "turn": ("angle_rad", MAX_TURN_RAD)}


def motion_of(step: Step) -> Motion:
    """Raises `InputError` for a step that is past the limits or contradicts itself."""
    given, motion = Motion(step.distance_m, step.angle_rad), Motion.of(step.command)
    if step.action in _SIZES:
        name, limit = _SIZES[step.action]
        if not abs(size := getattr(step, name)) <= limit:
            raise InputError(f"the step's {name} is {size:g}: expected -{limit:g} to {limit:g}")
    if any(given) and given != motion:
        raise InputError(
            f"a `{step.action}` step has distance_m={step.distance_m:g} and "
            f"angle_rad={step.angle_rad:g}: use `move` with a distance, or `turn` with an angle"
        )
    return motion


def read_step(text: str) -> Step:
    """Raises `InputError`."""
    try:
        step = msgspec.json.decode(text, type=Step)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"the step can't be read: {error}") from error
    if step.action in _SIZES and (name := _SIZES[step.action][0]) not in _fields(text):
        raise InputError(f"the step can't be read: a `{step.action}` needs `{name}`")
    return step


def address_of(text: str) -> tuple[RunId, int]:
    """The run and the number of an unreadable step; "" and -1 where they are unreadable too."""
    fields = _fields(text)
    run, number = fields.get("run"), fields.get("step")
    return run if isinstance(run, RunId) else "", number if isinstance(number, int) else -1


def _fields(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return {}

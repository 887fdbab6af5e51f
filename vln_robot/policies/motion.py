"""The `motion` policy: distances and angles, carried out exactly as they were asked."""

from __future__ import annotations

import math
from collections.abc import Sequence

from vln_robot.core.command import LIMITS, MAX_TURN_RAD, Command, Finish, Move, Turn
from vln_robot.core.errors import InputError, VlnError
from vln_robot.language.request import understand
from vln_robot.policies.interface import Explanation, Interpretation, Observation, Policy

MOST_PARTS = 20


class MotionPolicy(Policy):
    def __init__(self) -> None:
        self._commands: tuple[Move | Turn, ...] = ()
        self._given = self._given_before = 0

    def reset(self, instruction: str | Sequence[str]) -> None:
        self._commands, request = (), understand(instruction)
        if request.kind != "motion":
            raise InputError(
                f'this is a {request.kind}, and the policy takes only motions, such as "go forward '
                '2 metres and turn left": use the policy `auto`'
            )
        _check_limits(request.commands)
        self._commands, self._given, self._given_before = request.commands, 0, 0
        self.interpretation = Interpretation("motion", ", then ".join(map(str, self._commands)))

    def act(self, observation: Observation) -> Command:
        commands, self._given_before = self._commands, self._given
        if not commands:
            raise VlnError("there is no motion to carry out: call `reset` first")
        if observation.blocked and self._given:
            why = observation.blocked_by or "something is in the way"
            return Finish(False, "blocked", f"could not go {commands[self._given - 1]}: {why}")
        self.explanation = Explanation(progress=self._given / len(commands))
        if self._given == len(commands):
            return Finish(True, message=f"went {self.interpretation.summary}")
        self._given += 1
        return commands[self._given - 1]

    def take_back(self) -> bool:
        self._given = self._given_before
        return True


def _check_limits(commands: Sequence[Move | Turn]) -> None:
    if len(commands) > MOST_PARTS:
        raise InputError(f"the motion has {len(commands)} parts: send at most {MOST_PARTS} at once")
    turned_rad = 0.0
    for command in commands:
        if not command.within_limits:
            raise InputError(f"{command} is too far: {LIMITS}")
        turned_rad = turned_rad + abs(command.angle_rad) if isinstance(command, Turn) else 0.0
        if turned_rad > MAX_TURN_RAD + 1e-6:
            raise InputError(f"the turns add up to {math.degrees(turned_rad):g} degrees: {LIMITS}")

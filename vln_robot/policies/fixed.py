"""The policies for requests that are answered without moving."""

from __future__ import annotations

from collections.abc import Sequence

from vln_robot.core.command import Command, Finish
from vln_robot.policies.interface import Interpretation, Observation, Policy

HALTED = Finish(False, "cancelled", "the robot was told to stop")


class FixedAnswer(Policy):
    def __init__(self, kind: str, answer: Finish) -> None:
        self.interpretation, self._answer = Interpretation(kind), answer

    def reset(self, instruction: str | Sequence[str]) -> None:
        """The answer doesn't depend on the words."""

    def act(self, observation: Observation) -> Command:
        return self._answer

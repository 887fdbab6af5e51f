"""The `auto` policy: it sorts each request, and hands it to the policy for its kind."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from vln_robot.core.command import Command, Finish
from vln_robot.core.errors import VlnError
from vln_robot.language.request import understand
from vln_robot.policies.cma import CmaPolicy
from vln_robot.policies.fixed import HALTED, FixedAnswer
from vln_robot.policies.interface import Explanation, Observation, Policy, PolicyConfig
from vln_robot.policies.motion import MotionPolicy
from vln_robot.runtime.profile import Profile

NO_SEARCH = Finish(
    False,
    "bad_instruction",
    "the robot can't search for a place or remember one: describe the way, as in "
    '"Leave the room, turn left and stop by the sofa"',
)


class AutoPolicy(Policy):
    def __init__(self, route: Policy) -> None:
        self._policies: dict[str, Policy] = {
            "stop": FixedAnswer("stop", HALTED),
            "motion": MotionPolicy(),
            "goal": FixedAnswer("goal", NO_SEARCH),
            "route": route,
        }
        self._active: Policy | None = None
        self.model_info = route.model_info

    @classmethod
    def from_config(cls, config: PolicyConfig) -> AutoPolicy:
        return cls(CmaPolicy.from_config(config))

    def reset(self, instruction: str | Sequence[str]) -> None:
        """After a refusal there is no run."""
        self._active, self.explanation = None, Explanation()
        policy = self._policies[understand(instruction).kind]
        policy.reset(instruction)
        self.interpretation, self.looks_ahead = policy.interpretation, policy.looks_ahead
        self._active = policy

    def act(self, observation: Observation) -> Command:
        if not self._active:
            raise VlnError("there is no instruction to follow: call `reset` first")
        command = self._active.act(observation)
        self.explanation = self._active.explanation
        return command

    def take_back(self) -> bool:
        return bool(self._active and self._active.take_back())

    def forget(self) -> None:
        for policy in self._policies.values():
            policy.forget()

    def use_profile(self, profile: str | Path | Profile | None) -> None:
        for policy in self._policies.values():
            policy.use_profile(profile)
        self.model_info = self._policies["route"].model_info

    def warm_up(self) -> None:
        self._active = None
        for policy in self._policies.values():
            policy.warm_up()

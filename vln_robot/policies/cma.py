"""The `cma` policy: the navigator's network follows the words as a route, whatever they are."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vln_robot.core.action import Action
from vln_robot.core.command import Command, Finish, action_of, command_of
from vln_robot.core.errors import InputError
from vln_robot.navigator import Decision, Navigator
from vln_robot.policies.darkness import TOO_DARK, DarknessCheck
from vln_robot.policies.interface import (
    Explanation,
    Interpretation,
    ModelInfo,
    Observation,
    Policy,
    PolicyConfig,
)
from vln_robot.runtime.profile import Profile, ProfileNotes


class CmaPolicy(Policy):
    def __init__(self, navigator: Navigator, *, needs_light: bool = True) -> None:
        self.navigator, self._needs_light = navigator, needs_light
        self._darkness = DarknessCheck()
        self.model_info = self._describe()

    @classmethod
    def from_config(cls, config: PolicyConfig) -> CmaPolicy:
        options = dict(vars(config))
        needs_light = options.pop("needs_light")
        return cls(Navigator.load(**options), needs_light=needs_light)

    def reset(self, instruction: str | Sequence[str]) -> None:
        self.navigator.reset(instruction)
        parsed = self.navigator.instruction
        assert parsed
        self.interpretation = Interpretation("route", "", parsed.words, parsed.unknown_words)
        self.explanation, self.looks_ahead = Explanation(), self.navigator.looks_ahead
        self._darkness = DarknessCheck()

    def act(self, observation: Observation) -> Command:
        if observation.depth is None:
            raise InputError("following a route needs a depth image, and there is none")
        decision = self._decide(observation, observation.depth)
        self.explanation = Explanation(
            decision.probabilities.tolist(),
            decision.progress,
            [weights.tolist() for weights in decision.attention],
            decision.confidence,
            self.navigator.seen,
        )
        command = _command(decision)
        if self._needs_light and not self._darkness.allows(
            command, np.asarray(observation.rgb), np.asarray(observation.depth)
        ):
            self.explanation = Explanation(seen=self.navigator.seen)
            return TOO_DARK
        return command

    def take_back(self) -> bool:
        self.navigator.take_back()
        return True

    def use_profile(self, profile: str | Path | Profile | None) -> None:
        """A folder's weights are read only if it has changed."""
        navigator = self.navigator
        if isinstance(profile, str | Path):
            if not profile:
                profile = None
            elif navigator.profile and navigator.profile.notes == ProfileNotes.read(profile):
                profile = navigator.profile
            else:
                profile = Profile.open(profile, navigator.bundle)
        if profile is not navigator.profile:
            navigator.use_profile(profile)
            self.model_info = self._describe()

    def warm_up(self) -> None:
        self.navigator.warm_up()

    def _decide(self, observation: Observation, depth: np.ndarray) -> Decision:
        navigator, assumed = self.navigator, self.navigator.camera
        navigator.camera = observation.camera or assumed
        try:
            return navigator.step(
                observation.rgb,
                depth,
                observation.pose
                if observation.base_to_world is None
                else observation.base_to_world,
                action_of(observation.previous) if observation.previous else None,
                blocked=observation.blocked,
                ahead=observation.ahead,
            )
        finally:
            navigator.camera = assumed

    def _describe(self) -> ModelInfo:
        navigator, bundle = self.navigator, self.navigator.bundle
        sized = bundle.sized()
        assert sized.color
        assert sized.depth
        return ModelInfo(
            bundle.folder.name,
            bundle.checksum,
            navigator.device,
            navigator.precision,
            bool(bundle.manifest.generator_version),
            navigator.camera,
            (sized.color.width, sized.depth.width),
        )


def _command(decision: Decision) -> Command:
    if decision.action != Action.STOP:
        return command_of(decision.action)
    if decision.unsure:
        message = "the navigator stopped, but doubts that this is the goal"
        return Finish(False, "unsure", message, decision.confidence)
    return Finish(True, "", "the navigator chose to stop", decision.confidence)

"""An R2R agent, stepped on a robot's own topological map."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from vln_robot.core.errors import InputError, VlnError
from vln_robot.language.instruction import Instruction
from vln_robot.r2r.graph import Atlas, Building
from vln_robot.r2r.model import Trained
from vln_robot.r2r.rollout import Rollouts


class GraphNavigator:
    """An agent that was trained on a TSV needs one for this map, in which its scan is `map`."""

    def __init__(self, model: str | Path, building: Building, features: str = "") -> None:
        self._trained, self._atlas = Trained.open(model), Atlas({"map": building})
        self._features = self._trained.features(self._atlas, features)
        self._rollouts: Rollouts | None = None

    def reset(self, instruction: str | Sequence[str], place: str, yaw: float) -> None:
        """`yaw` is the robot's, anticlockwise from the map's +x, as in ROS."""
        self._rollouts = None
        if not np.isfinite(yaw):
            raise InputError(f"the yaw is {yaw}: expected radians")
        wordings = Instruction.from_text(instruction, self._trained.vocabulary).tokens
        start, heading = np.array([self._atlas.place("map", place)]), np.array([np.pi / 2 - yaw])
        with torch.inference_mode():
            agent = self._trained.agent
            self._rollouts = Rollouts(
                agent, self._atlas, self._features, [wordings], start, heading
            )

    def step(self) -> str | None:
        """The neighbour to go to, where the next step is decided; None once it has stopped."""
        if not self._rollouts:
            raise VlnError("there is no instruction to follow: call `reset` first")
        with torch.inference_mode():
            self._rollouts.move(self._rollouts.decide().logits.argmax(-1))
        return self._atlas.names[self._rollouts.places[0]] if self._rollouts.active[0] else None

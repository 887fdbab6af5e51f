"""The agents' losses: imitation, the progress monitor, and A2C."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from vln_robot.language.vocabulary import UNKNOWN
from vln_robot.r2r.features import Features
from vln_robot.r2r.graph import Atlas
from vln_robot.r2r.model import Trained
from vln_robot.r2r.rollout import Rollouts, Wordings
from vln_robot.runtime.architecture import WORDING_SLOTS
from vln_robot.sim.episode import SUCCESS_M

MOST_STEPS = 9
DISCOUNT, ENTROPY, BESIDE_A2C = 0.9, 0.01, 0.4


class Task(NamedTuple):
    start: int
    goal: int
    heading: float
    wordings: Wordings


def like_lengths(tasks: Sequence[Task], count: int, rng: np.random.Generator) -> list[Task]:
    """From tasks that are sorted by their longest wording, so that little of a batch is padding."""
    places = np.abs(rng.random() + rng.uniform(-0.15, 0.15, count))
    return [tasks[round((1 - abs(1 - place)) * (len(tasks) - 1))] for place in places]


def by_length(tasks: Sequence[Task]) -> list[Task]:
    return sorted(tasks, key=lambda task: max(map(len, task.wordings)))


class Teacher:
    def __init__(self, trained: Trained, atlas: Atlas, features: Features) -> None:
        self._agent, self._atlas, self._features = trained.agent, atlas, features
        sides = trained.vocabulary.encode("left right")
        self._swapped = {} if UNKNOWN in sides else dict(zip(sides, sides[::-1], strict=True))

    def losses(self, tasks: Sequence[Task], rng: np.random.Generator) -> dict[str, Tensor]:
        """EnvDrop's imitation follows the teacher; the others' at times takes its own samples."""
        config = self._agent.config
        alone = not config.leo or (not config.text.has_slots and rng.random() < config.alone)
        count = 1 if alone else WORDING_SLOTS
        wordings = [
            [
                task.wordings[k]
                for k in np.resize(rng.permutation(len(task.wordings)), count).tolist()
            ]
            for task in tasks
        ]
        hand = -1 if config.mirrored and rng.random() < config.mirrored else 1
        if hand < 0:
            wordings = [[[self._swapped.get(k, k) for k in row] for row in own] for own in wordings]
        starts, goals, headings = (
            np.array(column) for column in list(zip(*tasks, strict=True))[:3]
        )

        def set_off() -> Rollouts:
            return Rollouts(
                self._agent, self._atlas, self._features, wordings, starts, headings, hand
            )

        follow = config.agent == "envdrop" or rng.random() >= config.sampled
        losses = self._imitation(set_off(), goals, follow=follow)
        if config.a2c:
            losses = {name: BESIDE_A2C * loss for name, loss in losses.items()}
            losses |= self._a2c(set_off(), goals)
        return losses

    def _imitation(
        self, rollouts: Rollouts, goals: np.ndarray, *, follow: bool
    ) -> dict[str, Tensor]:
        whole_m = self._atlas.distance(goals, rollouts.places).clip(0.1)
        sums: dict[str, Tensor] = {}
        for _ in range(MOST_STEPS):
            choice, active = rollouts.decide(), self._tensor(rollouts.active, rollouts)
            taught = torch.from_numpy(self._atlas.best_way(rollouts.places, goals)).to(
                rollouts.device
            )
            parts = {"action": F.cross_entropy(choice.logits, taught, reduction="none")}
            if choice.progress is not None:
                left_m = self._atlas.distance(goals, rollouts.places)
                done = np.where(left_m < SUCCESS_M, 1, 1 - left_m / whole_m).clip(-1)
                parts["progress"] = (choice.progress - self._tensor(done, rollouts)).square()
            for name, part in parts.items():
                sums[name] = sums.get(name, 0) + (part * active).mean()
            rollouts.move(taught if follow else _sampled(choice.logits))
            if not rollouts.active.any():
                break
        return sums

    def _a2c(self, rollouts: Rollouts, goals: np.ndarray) -> dict[str, Tensor]:
        """A step earns 1 if it gets nearer, or else -1; a stop 2 near the goal, or else -2."""
        steps = []
        for _ in range(MOST_STEPS):
            choice, going = rollouts.decide(), rollouts.active
            before, actions = self._atlas.distance(goals, rollouts.places), _sampled(choice.logits)
            rollouts.move(actions)
            after = self._atlas.distance(goals, rollouts.places)
            reward = np.where(
                rollouts.active, np.sign(before - after), np.where(after < SUCCESS_M, 2, -2)
            )
            odds = choice.logits.log_softmax(-1)
            taken, entropy = odds.gather(1, actions[:, None])[:, 0], -(odds.exp() * odds).sum(-1)
            numbers = (self._tensor(one, rollouts) for one in (reward * going, going))
            steps.append((taken, entropy, choice.memory.hidden, *numbers))
            if not rollouts.active.any():
                break
        taken, entropy, hidden, rewards, active = map(torch.stack, zip(*steps, strict=True))
        values, returns = self._agent.critic(hidden)[..., 0].float(), rewards.clone()
        returns[-1] += DISCOUNT * values[-1].detach() * self._tensor(rollouts.active, rollouts)
        for k in reversed(range(len(steps) - 1)):
            returns[k] += DISCOUNT * returns[k + 1]
        advantages, weights = returns - values, active / active.sum()
        return {
            "policy": (-(taken * advantages.detach() + ENTROPY * entropy) * weights).sum(),
            "value": (advantages.square() / 2 * weights).sum(),
        }

    @staticmethod
    def _tensor(values: np.ndarray, rollouts: Rollouts) -> Tensor:
        return torch.from_numpy(values.astype(np.float32)).to(rollouts.device)


def _sampled(logits: Tensor) -> Tensor:
    return torch.multinomial(logits.detach().softmax(-1), 1)[:, 0]

"""Calling a policy that anyone may have written, so that its faults become clear errors."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Real
from typing import Any

import msgspec

from vln_robot.camera import Camera
from vln_robot.camera.frames import checked_frame
from vln_robot.core.command import LIMITS, Command, Finish, Move, Turn
from vln_robot.core.errors import PolicyError, VlnError
from vln_robot.policies.interface import Explanation, Interpretation, Observation, Policy


class _TwoMethods(Policy):
    """Gives the optional parts to a class that has only `reset` and `act`."""

    def __init__(self, policy: Any) -> None:
        self._policy = policy

    def reset(self, instruction: str | Sequence[str]) -> None:
        self._policy.reset(instruction)

    def act(self, observation: Observation) -> Command:
        return self._policy.act(observation)


def as_policy(policy: Any) -> Policy:
    """From a `Policy`, any object with its two methods, or a `Navigator`."""
    if isinstance(policy, Policy):
        return policy
    if hasattr(policy, "act"):
        return _TwoMethods(policy)
    from vln_robot.policies.cma import CmaPolicy

    return CmaPolicy(policy)


def assumed_camera(policy: Policy) -> Camera:
    """For where no camera is stated."""
    return policy.model_info.camera if policy.model_info else Camera()


@contextmanager
def blaming_the_policy(what: str) -> Iterator[None]:
    """Our own errors already name their cause, and pass unchanged."""
    try:
        yield
    except VlnError:
        raise
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise PolicyError(
            f"{what}: {type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
        ) from error


def checked_reset(policy: Policy, wordings: Sequence[str]) -> Interpretation:
    """One wording is given as a text, and several as a list."""
    with blaming_the_policy("the policy failed in `reset`"):
        policy.reset(wordings[0] if len(wordings) == 1 else list(wordings))
        return msgspec.convert(vars(policy.interpretation), Interpretation)


def checked_act(policy: Policy, observation: Observation) -> tuple[Command, Explanation]:
    """Both hold plain numbers, whatever types the policy used."""
    if observation.depth is not None:
        rgb, depth = checked_frame(observation.rgb, observation.depth, Camera())
        observation = replace(observation, rgb=rgb, depth=depth)
    with blaming_the_policy("the policy failed in `act`"):
        command, given = _checked(policy.act(observation)), policy.explanation
        confidence = command.confidence if isinstance(command, Finish) else None
        return command, Explanation(
            [float(one) for one in given.probabilities],
            _share(given.progress) or 0.0,
            [[float(weight) for weight in weights] for weights in given.attention],
            _share(given.confidence) if confidence is None else confidence,
            given.seen,
        )


def _checked(command: Any) -> Command:
    if isinstance(command, Finish):
        reason = str(getattr(command.reason, "value", command.reason) or "")
        message, confidence = str(command.message or ""), _share(command.confidence)
        return Finish(bool(command.arrived), reason, message, confidence)
    if not isinstance(command, Move | Turn):
        raise PolicyError(f"the policy gave {command!r:.80}: expected Move, Turn or Finish")
    size = command.distance_m if isinstance(command, Move) else command.angle_rad
    if not (isinstance(size, Real) and command.within_limits):
        raise PolicyError(f"the policy gave {command!r:.80}: {LIMITS}")
    return Move(float(size)) if isinstance(command, Move) else Turn(float(size))


def _share(value: float | None) -> float | None:
    return None if value is None else min(1.0, max(0.0, float(value)))

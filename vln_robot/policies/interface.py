"""What every policy is given, and what it may offer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from vln_robot.core.command import Command, Move, Turn

if TYPE_CHECKING:
    import numpy as np

    from vln_robot.camera import Camera
    from vln_robot.core.footprint import Footprint
    from vln_robot.runtime.profile import Profile


@dataclass(frozen=True, eq=False)
class Observation:
    """All that a policy learns of the world at one step."""

    rgb: np.ndarray  # H×W×3 uint8
    depth: np.ndarray | None = None  # H×W float32 metres; 0, NaN and infinity are no reading
    camera: Camera | None = None  # its optics and mount
    pose: Sequence[float] | None = None  # the odometry's x, y and yaw
    blocked: bool = False  # something was in the last command's way
    blocked_by: str = ""  # what that was, in the guard's words
    base_to_world: np.ndarray | None = None  # `pose` as a 4×4 transform, with the base's tilt
    pose_frame: str = "odom"  # the frame that `pose` is in
    body: Footprint | None = None
    ahead: Sequence[float] | None = None  # where the command under way will end; see `looks_ahead`
    previous: Move | Turn | None = None  # what was really done, if not the last command


@dataclass(frozen=True)
class PolicyConfig:
    """The options of `load_policy`. Those that `Navigator.load` has too mean the same."""

    model: str | Path = ""
    camera: Camera | None = None  # for observations that bring none
    device: str = "auto"
    precision: str = "auto"
    threads: int = 2
    adaptation: str = "auto"
    backend: str = "onnx"
    profile: str | Path | Profile | None = None
    needs_light: bool = True  # false only to measure what a model does with blank images


@dataclass(frozen=True)
class Interpretation:
    """How a policy took the words of a run."""

    kind: str = ""  # stop, motion, goal or route
    summary: str = ""  # for the user
    words: Sequence[Sequence[str]] = ()  # of each wording, as `attention` counts them
    unknown_words: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Explanation:
    """What lay behind a command."""

    probabilities: Sequence[float] = ()  # of stop, forward, left and right
    progress: float = 0.0  # from 0 at the start to 1 at the goal
    attention: Sequence[Sequence[float]] = ()  # for each wording, a weight for each word
    confidence: float | None = None  # that a stop here is at the goal
    seen: tuple[np.ndarray, np.ndarray] | None = None  # the colour and depth that it decided on


@dataclass(frozen=True)
class ModelInfo:
    name: str
    checksum: str
    device: str
    precision: str
    trained_in_simulation: bool
    camera: Camera  # to assume where none is stated
    image_sides: tuple[int, int]  # of the colour and depth images that a simulator should render


class Policy(ABC):
    """Any class with `reset` and `act` is a policy. A subclass may offer the other parts too.

    Its methods are called from one thread, one at a time, and may take long.
    """

    interpretation: Interpretation = Interpretation()  # read after `reset`
    explanation: Explanation = Explanation()  # read after `act`
    model_info: ModelInfo | None = None
    looks_ahead: bool = False  # read after `reset`: it takes `ahead`, and can `take_back`

    @abstractmethod
    def reset(self, instruction: str | Sequence[str]) -> None:
        """Starts a run from a text or several wordings; raises `InputError` to refuse it."""

    @abstractmethod
    def act(self, observation: Observation) -> Command: ...

    @classmethod
    def from_config(cls, config: PolicyConfig) -> Policy:
        return cls()

    def take_back(self) -> bool:
        """Forgets the last `act`, so that it can be done again; False if it can't."""
        return False

    def forget(self) -> None:  # noqa: B027
        """Drops what it remembers from earlier runs, since the robot is now somewhere else."""

    def use_profile(self, profile: str | Path | Profile | None) -> None:  # noqa: B027
        """Takes a camera profile, or none, for the runs that follow."""

    def warm_up(self) -> None:  # noqa: B027
        """Does now what would be compiled or set up in the first `act`."""

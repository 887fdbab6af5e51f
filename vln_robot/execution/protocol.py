"""The JSON that goes between the nodes, and every reason for which a run can end."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import Literal, get_args

import msgspec

from vln_robot.core.action import Action
from vln_robot.core.command import Command, Move, Turn, action_of, command_of
from vln_robot.core.errors import InputError

RunId = str | int
StepName = Literal["stop", "forward", "left", "right", "move", "turn"]
STEP_NAMES: tuple[StepName, ...] = get_args(StepName)[:4]  # in the order of `Action`
StepOutcome = Literal["done", "blocked", "aborted"]
State = Literal["idle", "running", "arrived", "cancelled", "failed"]


class Reason(str, Enum):
    NONE = ""
    CANCELLED = "cancelled"
    REPLACED = "replaced"
    SHUTDOWN = "shutdown"
    ESTOP = "estop"
    BAD_INSTRUCTION = "bad_instruction"
    BAD_MODEL = "bad_model"
    BAD_PROFILE = "bad_profile"
    BAD_BASE = "bad_base"
    BAD_IMAGE = "bad_image"
    BAD_POLICY = "bad_policy"
    BAD_STEP = "bad_step"
    BAD_MOUNT = "bad_mount"
    UNKNOWN_BODY = "unknown_body"
    DUPLICATE_NODE = "duplicate_node"
    NO_CAMERA = "no_camera"
    CLOCK_SKEW = "clock_skew"
    NO_DRIVE = "no_drive"
    NO_NAVIGATOR = "no_navigator"
    NO_ODOMETRY = "no_odometry"
    BAD_ODOMETRY = "bad_odometry"
    NO_OBSTACLE_SENSOR = "no_obstacle_sensor"
    OLD_STEP = "old_step"
    STEP_ABORTED = "step_aborted"
    TOO_DARK = "too_dark"
    BLOCKED = "blocked"
    SPINNING = "spinning"
    TOO_MANY_STEPS = "too_many_steps"
    OUT_OF_TIME = "out_of_time"
    UNSURE = "unsure"
    NOT_FOUND = "not_found"
    GAVE_UP = "gave_up"


Fault = tuple[Reason, str]  # with a message that names the cure
ESTOP = Reason.ESTOP, "the e-stop was pressed: run `vln-robot estop --release` to release it"


class Step(msgspec.Struct, frozen=True):
    """`vln/step`. Stamps are seconds on the ROS clock."""

    run: RunId
    step: int
    action: StepName
    stamp: float
    distance_m: float = 0.0  # of a `move`; forward is positive
    angle_rad: float = 0.0  # of a `turn`; left is positive

    @classmethod
    def of(cls, command: Command, run: RunId, number: int, stamp: float) -> Step:
        """A step of the usual size has its own name, which every robot's stepping knows."""
        if isinstance(command, Move) and action_of(command) is None:
            return cls(run, number, "move", stamp, distance_m=command.distance_m)
        if isinstance(command, Turn) and action_of(command) is None:
            return cls(run, number, "turn", stamp, angle_rad=command.angle_rad)
        return cls(run, number, STEP_NAMES[action_of(command) or Action.STOP], stamp)

    @property
    def command(self) -> Command:
        if self.action == "move":
            return Move(self.distance_m)
        if self.action == "turn":
            return Turn(self.angle_rad)
        return command_of(Action[self.action.upper()])


class StepResult(msgspec.Struct, frozen=True):
    """`vln/step_result`"""

    run: RunId
    step: int
    outcome: StepOutcome
    stamp: float = 0.0  # when the robot had come to rest; 0 for now
    reason: str = ""
    message: str = ""


class StepEnding(msgspec.Struct, frozen=True):
    """`vln/step_ending`: the next step may come now, and the robot will roll on into it."""

    run: RunId
    step: int
    pose: tuple[float, float, float]  # where this step will end, in the odometry's frame


class Status(msgspec.Struct, frozen=True):
    """`vln/status`"""

    state: State = "idle"
    reason: Reason = Reason.NONE
    message: str = ""
    run: RunId = ""
    step: int = 0  # how many have been decided
    progress: float = 0.0
    unknown_words: tuple[str, ...] = ()
    kind: str = ""  # how the words were understood: stop, motion, goal or route
    confidence: float | None = None  # that a stop here is at the goal; None if nothing can say

    @property
    def succeeded(self) -> bool:
        """Whether the robot did as it was asked, which for a halt is to be at rest."""
        return self.state == "arrived" or (self.kind == "stop" and self.reason == Reason.CANCELLED)


class DecisionReport(msgspec.Struct, frozen=True):
    """`vln/decision`: what lay behind a step."""

    step: Step
    frame_stamp: float
    probabilities: list[float]
    progress: float
    attention: list[list[float]]
    words: list[list[str]] = []  # of each wording, as `attention` counts them


class Calibration(msgspec.Struct, frozen=True):
    """`vln/calibration`"""

    state: Literal["waiting", "looking", "adapting", "done", "failed"]
    message: str = ""
    progress: float = 0.0
    profile: str = ""  # its folder; empty if none was written
    picture: str = ""
    samples: int = 0
    rejected: dict[str, int] = {}
    mount: dict[str, float] = {}
    errors: dict[str, tuple[float, float, bool]] = {}  # held out: before, after, and whether kept
    notes: list[str] = []

    @property
    def busy(self) -> bool:
        return self.state in ("looking", "adapting")

    def summary(self) -> str:
        if self.state != "done":
            return f"calibration {self.state}: {self.message}"
        rejected = "".join(f", {count} {why}" for why, count in self.rejected.items())
        lines = [f"Samples: {self.samples} used{rejected}"]
        lines.append("Mount: " + ",".join(f"{key}={x:.3f}" for key, x in self.mount.items()))
        lines += [f"Note: {note}" for note in self.notes]
        for name, (before, after, kept) in self.errors.items():
            verdict = "kept" if kept else "not kept"
            lines.append(f"Held-out {name} error: {before:.3f} to {after:.3f}, {verdict}")
        lines.append(f"Before and after: {self.picture}")
        unchanged = "There was nothing to gain, so no profile was written."
        lines.append(f"Launch with profile:={self.profile}" if self.profile else unchanged)
        return "\n".join(lines)


class Truth(msgspec.Struct, frozen=True):
    """`sim/truth`: where the simulated robot really was for a frame. No navigator reads it."""

    stamp: float
    episode: int
    pose: tuple[float, float, float]
    contacts: int  # ticks in which it pushed against something


def parse_wordings(text: str) -> list[str]:
    """`vln/instruction`: plain text is one wording, and a JSON array is several."""
    text = text.lstrip("\ufeff").strip()
    if not (text.startswith("[") and (text.endswith("]") or '"' in text)):
        return [text]
    try:
        return msgspec.json.decode(text, type=list[str])
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"an instruction in brackets must be a JSON array of texts: {error}"
        ) from error


def format_wordings(wordings: Sequence[str]) -> str:
    plain = len(wordings) == 1 and "[" not in wordings[0]
    return wordings[0] if plain else msgspec.json.encode(wordings).decode()

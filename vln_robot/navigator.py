"""The navigator: words and camera frames in, steps out. Robots and simulators all call this."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vln_robot.camera import Camera
from vln_robot.camera.frames import checked_frame, checked_pose
from vln_robot.core.action import Action
from vln_robot.core.choices import ADAPTATIONS, BACKENDS, DEVICES, PRECISIONS
from vln_robot.core.errors import InputError, VlnError
from vln_robot.core.pose import Pose
from vln_robot.language.instruction import Instruction, pad
from vln_robot.language.vocabulary import UNKNOWN
from vln_robot.runtime.architecture import LOCAL_MAP_FEATURES, WORDING_SLOTS
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.camera_adapter import CameraAdapter
from vln_robot.runtime.confidence import RunEvidence
from vln_robot.runtime.mirror import in_each_view, mean_verdict, mirrored_wording
from vln_robot.runtime.onnx_session import OnnxSession
from vln_robot.runtime.profile import Profile, open_bundle
from vln_robot.runtime.session import Session, Verdict

if TYPE_CHECKING:
    from vln_robot.mapping.local_map import LocalMap

MAX_THREADS = 256


@dataclass(frozen=True, eq=False)
class Decision:
    action: Action
    probabilities: np.ndarray  # (4,), in the order of `Action`
    progress: float  # the network's own guess: 0 at the start, 1 at the goal
    attention: tuple[np.ndarray, ...]  # for each wording, a weight for each of its tokens
    confidence: float | None = None  # that a stop here is at the goal; None if the model can't say
    unsure: bool = False  # it chose to stop, but doubts that this is the goal


class _Run(NamedTuple):
    last_action: Action | None = None
    evidence: RunEvidence = RunEvidence()


class Navigator:
    """Follows one route at a time: `reset` with its words, then `step` with each new frame."""

    seen: tuple[np.ndarray, np.ndarray]  # the colour and depth that the encoders got last

    def __init__(
        self,
        bundle: Bundle,
        session: Session,
        camera: Camera | None = None,
        adaptation: str = "auto",
        profile: Profile | None = None,
    ) -> None:
        self.bundle = bundle
        self.vocabulary = bundle.vocabulary
        self.camera = camera or (profile.notes.camera if profile else bundle.camera)
        self.instruction: Instruction | None = None
        self._session, self._adaptation = session, adaptation
        self._config = bundle.manifest.architecture
        self.use_profile(profile)

    @classmethod
    def load(
        cls,
        model: str | Path = "",
        camera: Camera | None = None,
        device: str = "auto",
        precision: str = "auto",
        threads: int = 2,
        adaptation: str = "auto",
        backend: str = "onnx",
        profile: str | Path | Profile | None = None,
    ) -> Navigator:
        """`model` is `default`, `compact` or a bundle's folder; `profile` is calibration's.

        Without a model, it is the shipped one that the profile was made for, or else `default`.
        """
        _require("device", device, DEVICES)
        _require("precision", precision, PRECISIONS)
        _require("adaptation", adaptation, ADAPTATIONS)
        _require("backend", backend, BACKENDS)
        if not 1 <= threads <= MAX_THREADS:
            raise InputError(f"threads is {threads}: expected 1 to {MAX_THREADS}")
        bundle = open_bundle(model, profile)
        if isinstance(profile, str | Path):
            profile = Profile.open(profile, bundle) if profile else None
        session: Session
        if backend == "torch":
            from vln_robot.networks.session import TorchSession

            session = TorchSession(bundle, device, precision, threads)
        else:
            session = OnnxSession(
                bundle, device, precision, threads, tensorrt=backend == "tensorrt"
            )
        return cls(bundle, session, camera, adaptation, profile)

    @property
    def device(self) -> str:
        return self._session.device

    @property
    def precision(self) -> str:
        return self._session.precision

    @property
    def looks_ahead(self) -> bool:
        """Whether `step` takes `ahead`."""
        return self._adapter.looks_ahead

    @property
    def evidence(self) -> RunEvidence:
        """What the run's confidence is worked out from."""
        return self._now.evidence

    def use_profile(self, profile: Profile | None) -> None:
        """Ends any run. One for another camera is refused by `step`, which knows the image size."""
        adaptation, camera = self._adaptation, self.camera
        size = (camera.color.width, camera.color.height) if camera.color else (1, 1)
        if profile:
            _require("adaptation with this profile", adaptation, {"auto", profile.notes.adaptation})
            adaptation = profile.notes.adaptation
        adapter = CameraAdapter(
            self.bundle, adaptation, profile.encoder_weights if profile else None
        )
        self._session.use(adapter.encoder_weights(camera, *size))
        self.profile, self._adapter, self.instruction = profile, adapter, None

    def warm_up(self) -> None:
        """Ends any run, and does now what would be compiled or set up in the first step."""
        blank = np.zeros((48, 64, 3), np.uint8), np.ones((48, 64), np.float32)
        self.reset(tokens=[[UNKNOWN]])
        local_map = self._mapped(blank[1], self.bundle.camera, np.eye(4), None, blocked=False)
        images = self._adapter.images(*blank, self.bundle.camera, np.eye(4))
        self._verdict(*images, None, local_map)
        self.instruction = None

    def reset(
        self,
        instruction: str | Sequence[str] | None = None,
        *,
        tokens: Sequence[Sequence[int]] | None = None,
    ) -> None:
        """Starts a run from one wording or several. After an error there is no run."""
        self.instruction = None
        if instruction is not None and tokens is None:
            parsed = Instruction.from_text(instruction, self.vocabulary)
        elif tokens is not None and instruction is None:
            parsed = Instruction.from_tokens(tokens, self.vocabulary)
        else:
            raise InputError("give either an instruction or its tokens")
        rows = parsed.tokens
        if self._config.has_slots:
            if len(rows) > WORDING_SLOTS:
                raise InputError(
                    f"this model takes at most {WORDING_SLOTS} wordings, not {len(rows)}"
                )
            rows = tuple(itertools.islice(itertools.cycle(rows), WORDING_SLOTS))
        views = [pad(rows)]
        if self._config.mirrored:
            views.append(pad([mirrored_wording(row, self.vocabulary) for row in rows]))
        self._session.begin(np.stack(views))
        self._now = self._before = _Run()
        self._reckoned, self._located = Pose(0, 0, 0), False
        self._forget_surroundings()
        self.instruction = parsed

    def step(
        self,
        rgb: np.ndarray,
        depth: np.ndarray,
        pose: Sequence[float] | np.ndarray | None = None,
        previous_action: Action | int | None = None,
        *,
        blocked: bool = False,
        ahead: Sequence[float] | None = None,
    ) -> Decision:
        """Decides the next step from an H×W×3 uint8 image and an H×W depth image in metres.

        `pose` is the odometry at the frame: (x, y, yaw), or the base's 4×4 transform. Without it,
        steps are taken to be exact. `previous_action` is what was really done, where that wasn't
        the last decision; `blocked` says that something was in its way. With `ahead`, the (x, y,
        yaw) at which the step under way will end, the decision is for that place. After an error
        the run is as it was.
        """
        if self.instruction is None:
            raise VlnError("there is no instruction to follow: call `reset` first")
        camera = self.camera
        if self.profile and camera is self.profile.notes.camera:  # stored at a smaller size
            rgb, depth = checked_frame(rgb, depth, Camera())
            camera = camera.at_sizes(rgb.shape[1::-1], depth.shape[::-1])
        rgb, depth = checked_frame(rgb, depth, camera)
        size = rgb.shape[1::-1]
        if self.profile:
            camera = self.profile.notes.mounted(camera, *size)
        self._session.use(self._adapter.encoder_weights(camera, *size))
        measured = None if pose is None else checked_pose(pose)
        viewpoint = None if ahead is None else self._viewpoint(ahead, measured)
        if previous_action is not None:
            _require("previous_action", previous_action, tuple(map(int, Action)))
        previous = self._now.last_action if previous_action is None else Action(previous_action)
        if measured is not None:
            if not self._located:  # frames so far were placed in a frame of our own
                self._forget_surroundings()
            self._reckoned, self._located = Pose.of_matrix(measured), True
        elif previous is not None and not blocked:
            self._reckoned = self._reckoned.after(previous)
        base_to_world = self._reckoned.matrix() if measured is None else measured
        local_map = self._mapped(depth, camera, base_to_world, viewpoint, blocked=blocked)
        rgb, depth = self.seen = self._adapter.images(rgb, depth, camera, base_to_world, viewpoint)
        if blocked and self.bundle.manifest.feels_bumps:
            previous = Action.STOP
        return self._decision(self._verdict(rgb, depth, previous, local_map), self.instruction)

    def take_back(self) -> None:
        """Forgets the last decision, so that the same step can be decided on a newer frame."""
        self._session.take_back()
        self._now = self._before

    def _verdict(
        self, rgb: np.ndarray, depth: np.ndarray, previous: Action | None, local_map: np.ndarray
    ) -> Verdict:
        rest = in_each_view(0 if previous is None else previous + 1, local_map, self._config.views)
        return mean_verdict(self._session.decide(rgb, depth, *rest))

    def _decision(self, verdict: Verdict, instruction: Instruction) -> Decision:
        odds = np.exp(verdict.logits - verdict.logits.max())
        action, probabilities = Action(int(odds.argmax())), odds / odds.sum()
        evidence = self.evidence.after(verdict.on_route, probabilities[action], verdict.progress)
        self._before, self._now = self._now, _Run(action, evidence)
        weights = tuple(
            verdict.attention[m, : len(ids)] for m, ids in enumerate(instruction.tokens)
        )
        decision = Decision(action, probabilities, verdict.progress, weights)
        if not (model := self.bundle.manifest.confidence):
            return decision
        confidence = model(evidence.cues())
        unsure = action == Action.STOP and confidence < model.least
        return replace(decision, confidence=confidence, unsure=unsure)

    def _forget_surroundings(self) -> None:
        self._adapter.reset()
        self._local_map: LocalMap | None = None
        if self._config.map_size:
            from vln_robot.mapping import local_map  # only now, since it brings in numba

            self._local_map = local_map.LocalMap()

    def _mapped(
        self,
        depth: np.ndarray,
        camera: Camera,
        base_to_world: np.ndarray,
        viewpoint: np.ndarray | None,
        *,
        blocked: bool,
    ) -> np.ndarray:
        """Adds the frame to the local map, and returns the map's features for the decision."""
        if not self._local_map:
            return np.zeros(LOCAL_MAP_FEATURES, np.float32)
        self._local_map.add(depth, camera, base_to_world)
        pose = Pose.of_matrix(base_to_world if viewpoint is None else viewpoint)
        if blocked:
            self._local_map.bump(pose)
        return self._local_map.features(pose)

    def _viewpoint(self, ahead: Sequence[float], base_to_world: np.ndarray | None) -> np.ndarray:
        if base_to_world is None or not self.looks_ahead:
            raise InputError("`ahead` needs a `pose`, and the adaptation `auto` or `reproject`")
        viewpoint = checked_pose(ahead)
        viewpoint[2, 3] = base_to_world[2, 3]
        return viewpoint


def _require(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise InputError(f"{name} is {value!r}: expected one of {', '.join(map(str, choices))}")

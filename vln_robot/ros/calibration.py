"""The `calibration` node: when told to, it looks around and writes the camera's profile."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from std_msgs.msg import String
from std_srvs.srv import Trigger

from vln_robot.adapt.samples import Footage, Samples, new_samples_file
from vln_robot.camera import Camera
from vln_robot.core.errors import ProfileError, VlnError
from vln_robot.execution.look_around import PLAN, LookAround
from vln_robot.execution.mission import MissionSettings
from vln_robot.execution.protocol import Calibration, RunId, Status, StepResult
from vln_robot.robot.config import RobotConfig, SecondCamera
from vln_robot.ros.messaging.mounts import Mounts, tf_lookup
from vln_robot.ros.messaging.node import LATCHED, VlnNode, run_node
from vln_robot.ros.messaging.rgbd_subscriber import RgbdSubscriber
from vln_robot.ros.navigator import NavigatorSettings
from vln_robot.runtime.profile import ProfileNotes, default_folder, few_shot, open_bundle

WATCH_S = 0.1
THREADS = 1  # on a busy computer, torch's threads wait for each other and take many times longer


class CalibrationNode(VlnNode):
    def __init__(self) -> None:
        super().__init__("calibration")
        self._settings, config = self.settings(NavigatorSettings), self.settings(RobotConfig)
        self._adaptation, self._bundle = (
            few_shot(self._settings.adaptation),
            open_bundle(self._settings.model, _existing(config.profile)),
        )
        self._folder = (
            Path(config.profile or default_folder(self.get_namespace())).expanduser().resolve()
        )
        mounts = Mounts(config, tf_lookup(self, config.base_frame))
        self._rgbd = [RgbdSubscriber(self, config, mounts, self._on_reading)]
        if other := config.second(self.settings(SecondCamera)):
            self._rgbd.append(
                RgbdSubscriber(self, other, Mounts(other, lambda _: None), self._on_reading)
            )
        self._look: LookAround | None = None
        self._work: Future[Calibration] | None = None
        self._limits = self.settings(MissionSettings)
        self._navigating = False
        self._run: RunId = ""  # the navigator's latest
        self._report = self.json_publisher("vln/calibration", LATCHED)
        self._step = self.json_publisher("vln/step")
        self._announce = self.create_publisher(String, "vln/profile", LATCHED)
        self.subscribe_json("vln/step_result", StepResult, self._on_result)
        self.subscribe_json("vln/status", Status, self._on_status, LATCHED)
        self._serve("vln/calibration/start", self._start)
        self._serve("vln/calibration/cancel", lambda: self._fail("it was cancelled"))
        self.every(WATCH_S, self._watch)
        self._report(Calibration("waiting"))
        self.get_logger().info("waiting: run `vln-robot calibrate` when the robot has room to turn")

    def close(self) -> None:
        self._fail("the calibration node was shut down")

    def _serve(self, name: str, work: Callable[[], None]) -> None:
        def serve(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            try:
                work()
                response.success = True
            except VlnError as error:
                response.message = str(error)
            return response

        self.create_service(Trigger, name, serve)

    def _start(self) -> None:
        if self._look or self._work or self._navigating:
            raise VlnError("the robot is busy: wait, or cancel what it is doing")
        self._look = LookAround(self._step, self._limits, self.now())
        self._frames: list[list[tuple[np.ndarray, np.ndarray, Camera]]] = []
        self._poses: list[np.ndarray | None] = []
        self._report(Calibration("looking"))

    def _fail(self, message: str) -> None:
        if self._look:
            self._look.stop(self.now())
            self._look = None
            self._end(Calibration("failed", message))

    def _end(self, outcome: Calibration) -> None:
        if outcome.profile:
            self._announce.publish(String(data=outcome.profile))
        self.get_logger().info(outcome.summary())
        self._report(outcome)

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except (VlnError, OSError) as error:
            self._fail(str(error))

    def _on_status(self, status: Status) -> None:
        self._navigating = status.state == "running"
        if self._navigating or status.run != self._run:  # a halt never runs, but is a new run
            self._fail("an instruction came")
        self._run = status.run

    def _on_result(self, result: StepResult) -> None:
        for rgbd in self._rgbd:
            rgbd.pairer.forget_odometry()
        if self._look:
            with self._failing():
                self._look.finish_step(result, self.now())

    def _on_reading(self, *_: object) -> None:
        look, now = self._look, self.now()
        pairs = [pair for rgbd in self._rgbd if (pair := rgbd.pair())]
        if not (look and len(pairs) == len(self._rgbd) and pairs[0].pose is not None):
            return
        if not all(look.wants(pair.stamps, now) for pair in pairs):
            return
        with self._failing():
            cameras = zip(self._rgbd, pairs, strict=True)
            self._frames.append([rgbd.decode(pair, self._bundle.camera) for rgbd, pair in cameras])
            self._poses.append(pairs[0].pose)
            look.took_frame(self.now())
            if look.done:
                self._adapt_in_background()
                look.stop(self.now())
                self._look = None

    def _adapt_in_background(self) -> None:
        own, *second = (
            Footage.of(frames[0][2], [frame[:2] for frame in frames])
            for frames in zip(*self._frames, strict=True)
        )
        samples = Samples(own, np.array(self._poses), np.zeros(len(self._poses), int), *second)
        self._frames, path = [], new_samples_file(self._folder)
        samples.save(path)
        self._work = ThreadPoolExecutor(1).submit(self._adapt, samples, path)

    def _adapt(self, samples: Samples, path: Path) -> Calibration:
        try:
            from vln_robot.adapt.calibrate import calibrate

            settings = self._settings
            return calibrate(
                self._bundle,
                samples,
                self._adaptation,
                self._folder,
                settings.device,
                THREADS,
            )
        except ModuleNotFoundError as error:
            cure = (
                f"where the `train` extra is installed, run `vln-robot calibrate --samples {path}`"
            )
            return Calibration("failed", f"{error.name} is missing: {cure}")
        except (VlnError, OSError) as error:
            return Calibration("failed", str(error))

    def _watch(self) -> None:
        for rgbd in self._rgbd:
            rgbd.listen(bool(self._look))
        if look := self._look:
            self._report(Calibration("looking", progress=look.taken / (len(PLAN) + 1)))
            with self._failing():
                look.watch(self.now())
        elif self._work and self._work.done():
            outcome, self._work = self._work.result(), None
            self._end(outcome)
        elif self._work:
            self._report(Calibration("adapting", progress=1.0))


def _existing(profile: str) -> str:
    """The parameter says where to write. A profile that is there is made again for its model."""
    try:
        ProfileNotes.read(profile)
    except ProfileError:
        return ""
    return profile


def main() -> int:
    return run_node(CalibrationNode)


if __name__ == "__main__":
    sys.exit(main())

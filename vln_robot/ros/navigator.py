"""The `navigator` node: an instruction and camera frames in, steps and status out."""

from __future__ import annotations

import sys

from std_msgs.msg import String
from std_srvs.srv import Trigger

from vln_robot.core.errors import InputError, ProfileError
from vln_robot.core.settings import Record
from vln_robot.execution.mission import Mission, MissionSettings
from vln_robot.execution.protocol import (
    DecisionReport,
    Reason,
    Status,
    Step,
    StepEnding,
    StepResult,
)
from vln_robot.navigator import Navigator
from vln_robot.robot.config import RobotConfig
from vln_robot.robot.presets import depth_advice
from vln_robot.ros.messaging.displays import Displays
from vln_robot.ros.messaging.mounts import Mounts, tf_lookup
from vln_robot.ros.messaging.node import LATCHED, VlnNode, run_node
from vln_robot.ros.messaging.rgbd_subscriber import RgbdSubscriber
from vln_robot.runtime.profile import Profile, ProfileNotes

HEARTBEAT_S = 0.1
ODOMETRY_WAIT_S = 0.3  # then the step is taken to have been exact


class NavigatorSettings(Record, frozen=True, kw_only=True):
    policy: str = "auto"
    model: str = ""
    device: str = "auto"
    precision: str = "auto"
    threads: int = 2
    adaptation: str = "auto"
    backend: str = "onnx"


class NavigatorNode(VlnNode):
    def __init__(self) -> None:
        super().__init__("navigator")
        self._settings, config = self.settings(NavigatorSettings), self.settings(RobotConfig)
        self._mounts = Mounts(config, tf_lookup(self, config.base_frame))
        self._rgbd = RgbdSubscriber(self, config, self._mounts, self._on_reading)
        self._displays = Displays(self)
        self._profile = config.profile
        self._navigator: Navigator | None = None
        self._rested = self.now()
        self._publish = {
            Status: self.json_publisher("vln/status", LATCHED),
            Step: self.json_publisher("vln/step"),
            DecisionReport: self.json_publisher("vln/decision"),
        }
        self._logged: tuple[object, ...] = ()
        advice = depth_advice(config.robot, config.camera)
        self._mission = mission = Mission(
            self._load, self.settings(MissionSettings), self._send, advice
        )
        self.subscribe_estop(mission.set_estop)
        self.subscribe_json("vln/step_result", StepResult, self._on_result)
        self.subscribe_json("vln/step_ending", StepEnding, self._on_ending)
        self.create_subscription(String, "vln/instruction", self._on_instruction, 10)
        self.create_subscription(String, "vln/profile", self._on_profile, LATCHED)
        self.create_service(Trigger, "vln/cancel", self._on_cancel)
        self.every(HEARTBEAT_S, self._watch)
        self.diagnose(self._health)

    def close(self) -> None:
        self._mission.end("cancelled", Reason.SHUTDOWN, "the navigator was shut down", self.now())

    def _load(self) -> Navigator:
        """Before every run, so that a mended bundle or a new profile needs no restart."""
        settings, log = self._settings, self.get_logger()
        if not self._navigator:
            self._navigator = navigator = Navigator.load(
                settings.model,
                self._mounts.stated,
                settings.device,
                settings.precision,
                settings.threads,
                settings.adaptation,
                settings.backend,
                self._profile,
            )
            where = "GPU" if navigator.device == "cuda" else "CPU"
            name = navigator.bundle.folder.name
            log.info(f"the model {name} runs on the {where}, in {navigator.precision}")
            if navigator.bundle.manifest.generator_version and not self.now().simulated:
                log.warning(
                    "this model was trained only in simulation: "
                    "expect it to lose its way in a real building"
                )
            navigator.warm_up()
        navigator = self._navigator
        notes = ProfileNotes.read(self._profile) if self._profile else None
        if notes != (navigator.profile and navigator.profile.notes):
            navigator.use_profile(Profile.open(self._profile, navigator.bundle) if notes else None)
            log.info(f"now using {self._profile or 'no profile'}")
        return navigator

    def _send(self, value: Status | Step | DecisionReport) -> None:
        self._publish[type(value)](value)
        if isinstance(value, Status) and (value.run, value.state) != self._logged:
            self._logged = value.run, value.state
            if value.state == "failed":
                self.get_logger().error(f"{value.reason.value}: {value.message}")
            else:
                self.get_logger().info(f"{value.state}: {value.message}".removesuffix(": "))

    def _health(self) -> tuple[str, dict[str, object]]:
        status, navigator = self._mission.status, self._navigator
        values: dict[str, object] = {"state": status.state, "step": status.step}
        if navigator:
            values |= {"device": navigator.device, "precision": navigator.precision}
            values |= {"camera": navigator.camera.summary(), "profile": self._profile}
        return f"{status.reason.value}: {status.message}" * (status.state == "failed"), values

    def _on_profile(self, message: String) -> None:
        self._profile = message.data

    def _on_instruction(self, message: String) -> None:
        self._rgbd.odometry, self._rested = None, self.now()
        self._displays.poses.clear()
        self._mission.start(message.data, self._rested)
        self._rgbd.listen(self._mission.running)

    def _on_cancel(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = True
        response.message = "cancelled" if self._mission.running else "no run was active"
        self._mission.end("cancelled", Reason.CANCELLED, "the run was cancelled", self.now())
        return response

    def _on_result(self, result: StepResult) -> None:
        self._mission.finish_step(result, self.now())
        if not self._mission.moving:
            self._rgbd.odometry, self._rested = None, self.now()

    def _on_ending(self, ending: StepEnding) -> None:
        self._mission.hear_ending(ending)
        self._decide()

    def _on_reading(self, stream: str, stamp: float) -> None:
        if stream != "odometry":
            self._mission.hear(stream, stamp, self.now())
        self._decide()

    def _decide(self) -> None:
        """Only frames that are used get decoded. Any two of a robot at rest make a pair."""
        mission, rgbd, now = self._mission, self._rgbd, self.now()
        stamps = rgbd.stamps
        if not (
            stamps and all(mission.wants(one, now) for one in stamps) and self._drive_listens()
        ):
            return
        pose = rgbd.pose_in_motion if mission.moving else rgbd.pose
        if pose is None and (mission.moving or now.steady - self._rested.steady < ODOMETRY_WAIT_S):
            return
        navigator = self._navigator
        assert navigator
        try:
            profiled = navigator.profile and navigator.profile.notes.stated
            rgb, depth, navigator.camera = rgbd.frame(profiled or navigator.bundle.camera)
            if not mission.status.step:
                self.get_logger().info(f"the camera is {navigator.camera.summary()}")
            decision_report = mission.decide(rgb, depth, pose, stamps[0], self.now)
        except InputError as error:
            reason = Reason.BAD_PROFILE if isinstance(error, ProfileError) else Reason.BAD_IMAGE
            mission.end("failed", reason, str(error), now)
            return
        if decision_report:
            caption = f"step {decision_report.step.step}: {decision_report.step.action}"
            self._displays.show(navigator.seen, caption, stamps[0], rgbd.odometry)

    def _drive_listens(self) -> bool:
        return self.count_subscribers(self.resolve_topic_name("vln/step")) > 0

    def _watch(self) -> None:
        mission = self._mission
        if mission.running:
            mission.watch(self.now(), drive_listens=self._drive_listens())
        self._rgbd.listen(mission.running)


def main() -> int:
    # numba loads SciPy's BLAS wherever it finds it. Nothing here needs it, and it takes 12 MB.
    sys.modules.setdefault("scipy.linalg", None)  # type: ignore[arg-type]
    return run_node(NavigatorNode)


if __name__ == "__main__":
    sys.exit(main())

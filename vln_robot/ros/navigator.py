"""The `navigator` node: an instruction and camera frames in, steps and status out."""

from __future__ import annotations

import gc
import os
import sys
import threading

from std_msgs.msg import String
from std_srvs.srv import Trigger

from vln_robot.camera import Camera
from vln_robot.core.errors import InputError
from vln_robot.core.footprint import Footprint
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
from vln_robot.execution.worker import ThreadWorker, any_job_under_way
from vln_robot.policies.checks import as_policy, assumed_camera
from vln_robot.policies.interface import Policy
from vln_robot.policies.loading import load_policy
from vln_robot.robot.config import RobotConfig
from vln_robot.robot.presets import depth_advice
from vln_robot.ros.messaging.displays import Displays
from vln_robot.ros.messaging.mounts import Mounts, tf_lookup
from vln_robot.ros.messaging.node import LATCHED, VlnNode, run_node
from vln_robot.ros.messaging.rgbd_subscriber import RgbdSubscriber
from vln_robot.runtime.profile import ProfileNotes

HEARTBEAT_S = 0.1
SWITCH_INTERVAL_S = 0.0002  # rclpy gives up the GIL at each call, and a busy policy would keep it


class NavigatorSettings(Record, frozen=True, kw_only=True):
    policy: str = "auto"
    model: str = ""
    device: str = "auto"
    precision: str = "auto"
    threads: int = 2
    adaptation: str = "auto"
    backend: str = "onnx"


class NavigatorNode(VlnNode):
    """The policy has a thread of its own, and everything else runs on the executor's."""

    def __init__(self) -> None:
        super().__init__("navigator")
        self._settings, config = self.settings(NavigatorSettings), self.settings(RobotConfig)
        self._mounts = Mounts(config, tf_lookup(self, config.base_frame))
        self._rgbd = RgbdSubscriber(self, config, self._mounts, self._on_reading)
        self._displays = Displays(self)
        self._profile = config.profile
        self._notes: ProfileNotes | None = None  # of the profile in use
        self._assumed_camera = self._camera = self._mounts.stated or Camera()
        self._per_thread = threading.local()
        self._publish = {
            Status: self.json_publisher("vln/status", LATCHED),
            Step: self.json_publisher("vln/step"),
            DecisionReport: self.json_publisher("vln/decision"),
        }
        self._logged: tuple[object, ...] = ()
        body = self.settings(Footprint)
        answered = self.create_guard_condition(self._on_answer)
        self._worker = ThreadWorker(answered.trigger)
        self._mission = mission = Mission(
            self._load,
            self.settings(MissionSettings),
            self._send,
            depth_advice=depth_advice(config.robot, config.camera),
            body=body if body.given else None,
            worker=self._worker,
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
        self._worker.on_done = lambda: None
        self._mission.end("cancelled", Reason.SHUTDOWN, "the navigator was shut down", self.now())

    def _load(self) -> Policy:
        """Before every run, so that a mended bundle or a new profile needs no restart."""
        profile = self._profile
        if not hasattr(self._per_thread, "policy"):
            self._per_thread.policy = self._new_policy(profile)
        policy: Policy = self._per_thread.policy
        policy.use_profile(profile)
        notes = ProfileNotes.read(profile) if profile else None
        if notes != self._notes:
            self.get_logger().info(f"now using {profile or 'no profile'}")
        self._notes = notes
        self._assumed_camera = notes.stated if notes else assumed_camera(policy)
        return policy

    def _new_policy(self, profile: str) -> Policy:
        settings, log = self._settings, self.get_logger()
        options = {name: getattr(settings, name) for name in settings.__struct_fields__}
        name = options.pop("policy")
        policy = as_policy(
            load_policy(name, camera=self._mounts.stated, profile=profile, **options)
        )
        if info := policy.model_info:
            where = "GPU" if info.device == "cuda" else "CPU"
            log.info(f"the model {info.name} runs on the {where}, in {info.precision}")
            if info.trained_in_simulation and not self.now().simulated:
                log.warning(
                    "this model was trained only in simulation: "
                    "expect it to lose its way in a real building"
                )
        policy.warm_up()
        gc.freeze()  # so that no step waits while all that was loaded is searched
        return policy

    def _send(self, value: Status | Step | DecisionReport) -> None:
        self._publish[type(value)](value)
        if isinstance(value, DecisionReport):
            caption = f"step {value.step.step}: {value.step.command}"
            seen = self._mission.explanation.seen or self._frame
            self._displays.show(seen, caption, value.frame_stamp, self._odometry)
        elif isinstance(value, Status) and (value.run, value.state) != self._logged:
            self._logged = value.run, value.state
            if value.state == "failed":
                self.get_logger().error(f"{value.reason.value}: {value.message}")
            else:
                self.get_logger().info(f"{value.state}: {value.message}".removesuffix(": "))

    def _health(self) -> tuple[str, dict[str, object]]:
        status, policy = self._mission.status, self._mission.policy
        values: dict[str, object] = {"state": status.state, "step": status.step}
        values |= {"policy": self._settings.policy}
        values |= {"camera": self._camera.summary(), "profile": self._profile}
        if policy and (info := policy.model_info):
            values |= {"device": info.device, "precision": info.precision}
        fault = f"{status.reason.value}: {status.message}" if status.state == "failed" else ""
        return fault, values

    def _on_profile(self, message: String) -> None:
        self._profile = message.data

    def _on_instruction(self, message: String) -> None:
        self._rgbd.pairer.forget_odometry()
        self._displays.poses.clear()
        self._mission.start(message.data, self.now())
        self._rgbd.listen(self._mission.running)

    def _on_cancel(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = True
        response.message = "cancelled" if self._mission.running else "no run was active"
        if self._mission.running:
            self._mission.end("cancelled", Reason.CANCELLED, "the run was cancelled", self.now())
        return response

    def _on_answer(self) -> None:
        self._mission.collect(self.now())

    def _on_result(self, result: StepResult) -> None:
        self._mission.finish_step(result, self.now())
        if not self._mission.moving:
            self._rgbd.pairer.forget_odometry()

    def _on_ending(self, ending: StepEnding) -> None:
        self._mission.hear_ending(ending)
        self._decide()

    def _on_reading(self, stream: str, stamp: float) -> None:
        if stream != "odometry":
            self._mission.hear(stream, stamp, self.now())
        self._decide()

    def _decide(self) -> None:
        """Only frames that are used get decoded."""
        mission, pair, now = self._mission, self._rgbd.pair(), self.now()
        if not (pair and mission.wants(pair.stamps, now) and self._drive_listens()):
            return
        self._odometry = self._rgbd.pairer.odometry
        try:
            rgb, depth, self._camera = self._rgbd.decode(pair, self._assumed_camera)
        except InputError as error:
            mission.end("failed", Reason.BAD_IMAGE, str(error), now)
            return
        if not mission.status.step:
            self.get_logger().info(f"the camera is {self._camera.summary()}")
        self._frame = rgb, depth
        pose_frame = self._odometry.header.frame_id if self._odometry else "odom"
        mission.decide(rgb, depth, pair.pose, pair.stamps.color, self.now, self._camera, pose_frame)

    def _drive_listens(self) -> bool:
        return self.count_subscribers(self.resolve_topic_name("vln/step")) > 0

    def _watch(self) -> None:
        mission = self._mission
        mission.watch(self.now(), drive_listens=mission.running and self._drive_listens())
        self._rgbd.listen(mission.running)


def main() -> int:
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    status = run_node(NavigatorNode)
    if any_job_under_way():  # Python's own exit can abort while a thread is in a C++ library
        sys.stdout.flush()
        os._exit(status)
    return status


if __name__ == "__main__":
    sys.exit(main())

"""The `navigator` node: an instruction and camera frames in, steps and status out."""

from __future__ import annotations

import sys
from dataclasses import replace
from functools import partial

from nav_msgs.msg import Odometry
from rclpy.subscription import Subscription
from sensor_msgs.msg import Image
from std_msgs.msg import String
from std_srvs.srv import Trigger

from vln_robot.camera import Camera
from vln_robot.camera.decode import decode_color, decode_depth
from vln_robot.errors import InputError
from vln_robot.mission import Mission, MissionSettings
from vln_robot.navigator import Navigator
from vln_robot.pose import Pose
from vln_robot.protocol import Reason, Status, Step, StepResult, Thought
from vln_robot.ros.feed import DepthTopics, Feed
from vln_robot.ros.messages import pose_of, seconds
from vln_robot.ros.node import LATCHED, NEWEST, VlnNode, run_node
from vln_robot.settings import parse_spec

HEARTBEAT_S = 0.1
ODOMETRY_WAIT_S = 0.3  # then the step is taken to have been exact


class NavigatorSettings(DepthTopics, frozen=True, kw_only=True):
    rgb_topic: str = "rgb/image"
    rgb_info_topic: str = "rgb/camera_info"
    model: str = "default"
    device: str = "auto"
    precision: str = "auto"
    threads: int = 2
    adaptation: str = "auto"


class NavigatorNode(VlnNode):
    def __init__(self) -> None:
        super().__init__("navigator")
        self._settings = settings = self.settings(NavigatorSettings)
        self._camera = parse_spec(settings.camera, Camera)
        self._feeds = {
            "colour": Feed(
                self, settings.rgb_topic, settings.rgb_info_topic, partial(self._on_image, "colour")
            ),
            "depth": Feed(
                self,
                settings.depth_topic,
                settings.depth_info_topic,
                partial(self._on_image, "depth"),
            ),
        }
        self._images: dict[str, Image] = {}
        self._pose: Pose | None = None  # heard since the last step ended
        self._rested = self.now()
        self._odometry: Subscription | None = None
        self._publish = {
            Status: self.json_publisher("vln/status", LATCHED),
            Step: self.json_publisher("vln/step"),
            Thought: self.json_publisher("vln/decision"),
        }
        self._logged: tuple[object, ...] = ()
        self._mission = mission = Mission(self._load, self.settings(MissionSettings), self._send)
        self.subscribe_estop(mission.set_estop)
        self.subscribe_json("vln/step_result", StepResult, self._on_result)
        self.create_subscription(String, "vln/instruction", self._on_instruction, 10)
        self.create_service(Trigger, "vln/cancel", self._on_cancel)
        self.every(HEARTBEAT_S, self._watch)

    def close(self) -> None:
        self._mission.end("cancelled", Reason.SHUTDOWN, "the navigator was shut down", self.now())

    def _load(self) -> Navigator:
        settings, log = self._settings, self.get_logger()
        navigator = Navigator.load(
            settings.model,
            self._camera,
            settings.device,
            settings.precision,
            settings.threads,
            settings.adaptation,
        )
        log.info(
            f"the model {settings.model} runs on the "
            f"{'GPU' if navigator.device == 'cuda' else 'CPU'}"
        )
        if navigator.bundle.manifest.generator_version and not self.now().simulated:
            log.warning(
                "this model was trained only in simulation: "
                "expect it to lose its way in a real building"
            )
        navigator.warm_up()
        return navigator

    def _send(self, value: Status | Step | Thought) -> None:
        self._publish[type(value)](value)
        if isinstance(value, Status) and (value.run, value.state) != self._logged:
            self._logged = value.run, value.state
            if value.state == "failed":
                self.get_logger().error(f"{value.reason.value}: {value.message}")
            else:
                self.get_logger().info(f"{value.state}: {value.message}".removesuffix(": "))

    def _on_instruction(self, message: String) -> None:
        self._pose, self._rested = None, self.now()
        self._mission.start(message.data, self._rested)
        self._listen()

    def _on_cancel(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = True
        response.message = "cancelled" if self._mission.running else "no run was active"
        self._mission.end("cancelled", Reason.CANCELLED, "the run was cancelled", self.now())
        return response

    def _on_result(self, result: StepResult) -> None:
        self._pose, self._rested = None, self.now()
        self._mission.finish_step(result, self._rested)

    def _on_image(self, stream: str, image: Image) -> None:
        self._mission.hear(stream, seconds(image), self.now())
        self._images[stream] = image
        self._decide()

    def _decide(self) -> None:
        """Only frames that are used get decoded. Both are of the robot at rest, so they pair."""
        mission, now = self._mission, self.now()
        fresh = {name for name, image in self._images.items() if mission.wants(seconds(image), now)}
        if fresh != self._feeds.keys():
            return
        if not self._drive_listens() or any(feed.awaits_info for feed in self._feeds.values()):
            return
        if not self._pose and now.steady - self._rested.steady < ODOMETRY_WAIT_S:
            return
        rgb, depth = self._images["colour"], self._images["depth"]
        assert mission.navigator
        try:
            mount = self._camera or mission.navigator.bundle.camera
            mission.navigator.camera = replace(
                mount,
                color=self._feeds["colour"].intrinsics(rgb) or mount.color,
                depth=self._feeds["depth"].intrinsics(depth) or mount.depth,
            )
            mission.decide(
                decode_color(rgb), decode_depth(depth), self._pose, seconds(rgb), self.now
            )
        except InputError as error:
            mission.end("failed", Reason.BAD_IMAGE, str(error), now)

    def _drive_listens(self) -> bool:
        return self.count_subscribers(self.resolve_topic_name("vln/step")) > 0

    def _watch(self) -> None:
        self._mission.watch(self.now(), drive_listens=self._drive_listens())
        self._listen()

    def _listen(self) -> None:
        """Subscribes to the sensors during a run, and only then."""
        if self._mission.running:
            for feed in self._feeds.values():
                feed.connect()
            self._odometry = self._odometry or self.create_subscription(
                Odometry, self._settings.odom_topic, self._on_odometry, NEWEST
            )
        elif self._odometry:
            for feed in self._feeds.values():
                feed.disconnect()
            self.destroy_subscription(self._odometry)
            self._odometry = None
            self._images.clear()

    def _on_odometry(self, odometry: Odometry) -> None:
        self._pose = pose_of(odometry)
        self._decide()


def main() -> int:
    return run_node(NavigatorNode)


if __name__ == "__main__":
    sys.exit(main())

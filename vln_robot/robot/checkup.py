"""What `doctor` makes of a robot: each fault with its cure, and parameters that fit."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from vln_robot.camera import Camera
from vln_robot.camera.decode import decode_color, decode_depth
from vln_robot.camera.mount import ONE_VIEW_M, disagreement, measure_mount, mount_spec
from vln_robot.camera.stream import COMPRESSED, IMAGE, ODOMETRY, SCAN, intrinsics_of
from vln_robot.core.errors import VlnError
from vln_robot.core.footprint import Footprint
from vln_robot.motion.scan import Scan
from vln_robot.navigator import Navigator
from vln_robot.policies.interface import Policy
from vln_robot.robot.presets import (
    depth_advice,
    has_moving_camera,
    preset_parameters,
    read_camera,
    settings_among,
    states_mount,
)

# Each stream's title and types, the least rate that keeps clear of its timeout, and its most lag.
_STREAMS = {
    "rgb": ("colour", (IMAGE, COMPRESSED), 2.5, 0.5),
    "depth": ("depth", (IMAGE, COMPRESSED), 2.5, 0.5),
    "odom": ("odometry", (ODOMETRY,), 8, 0.25),
    "scan": ("laser", (SCAN,), 2.5, 0.5),
}


class Heard(NamedTuple):
    reliable: bool
    stamps: list[float]
    lags: list[float]  # behind this computer's clock
    last: Any


@dataclass(frozen=True)
class Survey:
    namespace: str
    topics: dict[str, str]  # by parameter
    types: dict[str, str]  # of what is published
    heard: dict[str, Heard]
    duration_s: float
    takers: dict[str, str]  # the topics on which velocities are taken, and their types
    has_clock: bool


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "fault"]
    subject: str
    text: str


class Checkup:
    """`locate` places the camera by TF if it can, given the two images' frames.

    `in_tf` says whether TF has a frame, and is None where TF can't be read.
    """

    def __init__(
        self,
        survey: Survey,
        robot: str,
        camera: str,
        locate: Callable[[str, str], Camera],
        load: Callable[[Camera | None], Navigator | Policy],
        in_tf: Callable[[str], bool] | None = None,
    ) -> None:
        self._footprint = settings_among(preset_parameters(robot, camera), Footprint)
        self._in_tf = in_tf
        self.unmeasured: list[str] = []
        self._survey, self._robot, self._spec = survey, robot, camera
        self.findings: list[Finding] = []
        self.parameters: dict[str, Any] = {"robot": robot, "camera": camera}
        self.parameters |= {key: self._relative(topic) for key, topic in survey.topics.items()}
        last = {name: self._stream(name) for name in _STREAMS}
        if last["scan"]:
            self._laser(last["scan"])
        self._base()
        frame = None
        if last["rgb"] and last["depth"]:
            frames = last["rgb"].header.frame_id, last["depth"].header.frame_id
            frame = self._guarded("camera", lambda: self._frame(locate(*frames), last))
        self._guarded("model", lambda: self._model(load, frame))
        self._body()

    def _note(self, level: Literal["ok", "warning", "fault"], subject: str, text: str) -> None:
        self.findings.append(Finding(level, subject, text))

    def _guarded(self, subject: str, check: Callable[[], Any]) -> Any:
        try:
            return check()
        except VlnError as error:
            return self._note("fault", subject, str(error))

    def _relative(self, topic: str) -> str:
        return topic.removeprefix(f"{self._survey.namespace}/")

    def _stream(self, name: str) -> Any:
        """Returns its last message, if any came."""
        survey, (title, kinds, least_hz, most_lag_s) = self._survey, _STREAMS[name]
        topic = survey.topics.get(f"{name}_topic", "")
        if topic not in survey.types and name == "scan":
            return self._note("warning", title, "there is none: only the camera guards the robot")
        advice = depth_advice(self._robot, self._spec) or "turn depth on in the camera's driver"
        cure = (
            advice if name == "depth" else "start its driver; check --namespace and ROS_DOMAIN_ID"
        )
        if topic not in survey.types:
            return self._note(
                "fault",
                title,
                f"{topic or 'no topic'} is not published: {cure}"
                if topic
                else f"no topic was found: {cure}",
            )
        if survey.types[topic] not in kinds:
            return self._note(
                "fault", title, f"{topic} is {survey.types[topic]}: expected {kinds[0]}"
            )
        heard = survey.heard[topic]
        rate_hz = len(set(heard.stamps)) / survey.duration_s
        text = f"{topic}, {'reliable' if heard.reliable else 'best effort'}, at {rate_hz:.1f} Hz"
        if rate_hz < least_hz:
            cure = f"raise it to {least_hz:g} Hz or more"
            if len(heard.stamps) > 2 * len(set(heard.stamps)):
                cure = "its stamps are frozen: restart its driver"
            elif not heard.reliable and IMAGE in kinds:
                cure = (
                    "best effort loses large frames: publish them reliably, smaller or compressed"
                )
            self._note("fault", title, f"{text}; {cure}")
        else:
            self._note("ok", title, text)
        if heard.lags and abs(lag_s := statistics.median(heard.lags)) > most_lag_s:
            if survey.has_clock:
                self.parameters["use_sim_time"] = True
            else:
                cure = "synchronise the clocks with chrony, or unload the link"
                self._note(
                    "fault", "clock", f"{topic} is stamped {-lag_s:+.2f} s from here: {cure}"
                )
        return heard.last

    def _base(self) -> None:
        takers = {self._relative(topic): kind for topic, kind in self._survey.takers.items()}
        expected = preset_parameters(self._robot, self._spec).get("cmd_vel_topic", "cmd_vel")
        if not takers:
            self._note("fault", "base", f"nothing takes velocities on {expected}: start its driver")
            return
        topic = min(takers, key=lambda one: (one != expected, "cmd_vel" not in one, len(one)))
        self.parameters |= {"cmd_vel_topic": topic, "stamped_cmd_vel": takers[topic] != "Twist"}
        others = (
            f"; with a multiplexer, choose among {', '.join(takers)}"
            if takers.keys() - {topic}
            else ""
        )
        self._note("warning" if others else "ok", "base", f"{topic} takes {takers[topic]}{others}")

    def _frame(self, camera: Camera, last: dict[str, Any]) -> tuple[np.ndarray, np.ndarray, Camera]:
        images = {"rgb": decode_color(last["rgb"]), "depth": decode_depth(last["depth"])}
        lenses = []
        for name, pixels in images.items():
            heard = self._survey.heard.get(self._survey.topics.get(f"{name}_info_topic", ""))
            info, topic = heard and heard.last, self._survey.topics[f"{name}_topic"]
            lenses.append(intrinsics_of(info, topic, *pixels.shape[1::-1]) if info else None)
            if not info:
                cure = "publish it, or give camera_calibration's YAML as --camera"
                self._note("warning", "camera", f"{topic} has no CameraInfo: {cure}")
        camera, depth = camera.with_lenses(*lenses), images["depth"]
        readings = depth[np.isfinite(depth) & (depth > 0)]
        if readings.size < 0.05 * depth.size:
            raise VlnError("the depth image has almost no readings: uncover it, or move back")
        if not 0.1 < (median := float(np.median(readings))) < 30:
            raise VlnError(
                f"the median depth is {median:.3g} m: set the driver to millimetres for 16UC1 and "
                "to metres for 32FC1 (REP 118)"
            )
        self._note("ok", "camera", f"{camera.hfov:.0f}° wide; the median depth is {median:.1f} m")
        self._mount(camera, depth, last["depth"].header.frame_id)
        return images["rgb"], depth, camera

    def _mount(self, camera: Camera, depth: np.ndarray, frame: str) -> None:
        """The floor's mount is written only where it can't hide TF's, since a typed one wins."""
        typed, by_tf = states_mount(self._spec), bool(self._in_tf and self._in_tf(frame))
        source = "--camera's" if typed else "TF's" if by_tf else "a guess"
        self.unmeasured.append(f"the camera's x, y and yaw ({source})")
        if typed and by_tf:
            self._note("warning", "mount", "the height in --camera overrides TF: leave it out")
        measured = measure_mount(camera, [depth], [np.eye(4)], ONE_VIEW_M)
        if not measured:
            self.unmeasured.append(f"the camera's height, pitch and roll ({source})")
            cure = "face open floor, or tilt the camera down"
            self._note("warning", "mount", f"no floor is seen, so it wasn't measured: {cure}")
        elif not (note := disagreement(camera, measured)):
            self._note("ok", "mount", f"the floor agrees with {mount_spec(camera)}")
        elif by_tf:
            self._note("warning", "mount", f"{note}: correct the robot's URDF, or base_height_m")
        elif has_moving_camera(self._robot, self._spec):
            self._note("warning", "mount", f"{note}: this camera moves, so publish it in TF")
        elif not self._in_tf and {"tf", "tf_static"} & set(map(self._relative, self._survey.types)):
            cure = "TF may have it, but tf2_ros is missing here: run this on the robot"
            self._note("warning", "mount", f"{note}; {cure}")
        else:
            self._note("warning", "mount", f"{note}; the parameter file has the floor's")
            kept = [
                part
                for part in self._spec.split(",")
                if part.partition("=")[0].strip().lower() not in ("", "height", "pitch", "roll")
            ]
            self.parameters["camera"] = ",".join([*kept, mount_spec(measured)])

    def _laser(self, message: Any) -> None:
        """A stream of the right rate may still hold nothing."""
        if not (self._in_tf and self._in_tf(message.header.frame_id)):
            self.unmeasured.append("the laser's mount (laser_x_m, laser_y_m and laser_yaw_deg)")
        if not Scan.of_message(message).has_returns_beyond(self._footprint.reach_m):
            self.findings = [
                one for one in self.findings if (one.subject, one.level) != ("laser", "ok")
            ]
            cure = "uncover it, check that it spins, or bring a wall into its range"
            self._note("fault", "laser", f"its scan has no returns beyond the robot itself: {cure}")

    def _body(self) -> None:
        if self._footprint.given:
            self.unmeasured.append("the robot's size (the preset's)")
            return
        keys = "robot_radius_m, or robot_front_m, robot_back_m and robot_width_m"
        self.unmeasured.append(f"the robot's size: add robot_height_m, and {keys}")
        cure = f"give --robot, or add {keys} to the parameter file"
        self._note("warning", "body", f"its size is unknown, so it will refuse to move: {cure}")

    def _model(
        self,
        load: Callable[[Camera | None], Navigator | Policy],
        frame: tuple[np.ndarray, np.ndarray, Camera] | None,
    ) -> None:
        navigator = load(frame[2] if frame else read_camera(self._spec, self._robot))
        if isinstance(navigator, Policy):
            self._note("ok", "policy", "it loads; it wasn't asked for a step")
            return
        if frame:
            navigator.reset(tokens=[[2]])
            navigator.step(*frame[:2])
        profile = ", with its profile" if navigator.profile else ""
        self._note(
            "ok", "model", f"it runs on the {navigator.device} in {navigator.precision}{profile}"
        )
        if navigator.bundle.manifest.generator_version and not self._survey.has_clock:
            cure = "import a VLN-CE checkpoint for real buildings"
            self._note("warning", "model", f"it was trained only in simulation: {cure}")

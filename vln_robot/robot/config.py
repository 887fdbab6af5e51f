"""The parameters that say where a robot's sensors and base are."""

from __future__ import annotations

import math
from typing import Annotated

import msgspec

from vln_robot.core.pose import Pose
from vln_robot.core.settings import Record

Offset = Annotated[float, msgspec.Meta(ge=-5, le=5)]


class SecondCamera(Record, frozen=True, kw_only=True):
    second_camera: str = ""
    second_rgb_topic: str = "second/rgb/image"
    second_rgb_info_topic: str = "second/rgb/camera_info"
    second_depth_topic: str = "second/depth/image"
    second_depth_info_topic: str = "second/depth/camera_info"


class RobotConfig(Record, frozen=True, kw_only=True):
    robot: str = ""
    camera: str = ""
    profile: str = ""
    rgb_topic: str = "rgb/image"
    rgb_info_topic: str = "rgb/camera_info"
    depth_topic: str = "depth/image"
    depth_info_topic: str = "depth/camera_info"
    odom_topic: str = "odom"
    scan_topic: str = "scan"
    cmd_vel_topic: str = "cmd_vel"
    stamped_cmd_vel: bool = False
    base_frame: str = "base_link"
    base_height_m: Offset = 0.0
    laser_x_m: Offset = 0.0
    laser_y_m: Offset = 0.0
    laser_yaw_deg: Annotated[float, msgspec.Meta(ge=-360, le=360)] = 0.0

    def second(self, camera: SecondCamera) -> RobotConfig | None:
        """This robot's config with the second camera for its own, if there is one."""
        own = {key.removeprefix("second_"): x for key, x in msgspec.structs.asdict(camera).items()}
        return RobotConfig(odom_topic=self.odom_topic, **own) if camera.second_camera else None

    @property
    def laser(self) -> Pose:
        return Pose(self.laser_x_m, self.laser_y_m, math.radians(self.laser_yaw_deg))

    @property
    def command_type(self) -> str:
        return "TwistStamped" if self.stamped_cmd_vel else "Twist"

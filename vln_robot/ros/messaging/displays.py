"""What the navigator publishes for RViz and Foxglove."""

from __future__ import annotations

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import Image

from vln_robot.ros.messaging.messages import header, image_message
from vln_robot.ros.messaging.node import LATCHED, VlnNode


class Displays:
    def __init__(self, node: VlnNode) -> None:
        self._image = node.create_publisher(Image, "vln/debug_image", 1)
        self._path = node.create_publisher(Path, "vln/path", LATCHED)
        self.poses: list[PoseStamped] = []

    def show(
        self,
        seen: tuple[np.ndarray, np.ndarray],
        caption: str,
        stamp: float,
        odometry: Odometry | None,
    ) -> None:
        """Nothing is drawn or sent unless someone looks."""
        if odometry:
            self.poses.append(PoseStamped(header=odometry.header, pose=odometry.pose.pose))
            if self._path.get_subscription_count():
                self._path.publish(Path(header=odometry.header, poses=self.poses))
        if self._image.get_subscription_count():
            from vln_robot.draw.views import side_by_side

            picture = side_by_side(*seen, caption)
            self._image.publish(image_message(picture, header(stamp, "")))

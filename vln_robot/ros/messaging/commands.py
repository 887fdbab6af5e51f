"""Velocities in the form that a base takes."""

from __future__ import annotations

from typing import NamedTuple

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from rclpy.time import Time


class BaseLink(NamedTuple):
    topic: str
    stamped: bool
    frame: str
    stop_speed_m_s: float  # stands for zero, to a driver that drops a zero velocity


class CommandPublisher:
    def __init__(self, node: Node, link: BaseLink) -> None:
        self._link = link
        self._publisher = node.create_publisher(
            TwistStamped if link.stamped else Twist, link.topic, 1
        )

    def send(self, forward_m_s: float, turn_rad_s: float, stamp: float) -> None:
        command = TwistStamped()
        command.header.stamp, command.header.frame_id = (
            Time(seconds=stamp).to_msg(),
            self._link.frame,
        )
        moving = forward_m_s or turn_rad_s
        command.twist.linear.x = float(forward_m_s if moving else self._link.stop_speed_m_s)
        command.twist.angular.z = float(turn_rad_s)
        self._publisher.publish(command if self._link.stamped else command.twist)

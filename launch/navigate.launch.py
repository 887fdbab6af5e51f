"""Starts `navigator` and `drive` on a robot. List the arguments with --show-args."""

from launch import LaunchDescription

from vln_robot.ros.bringup.launch_description import describe


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, simulated=False)

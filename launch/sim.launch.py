"""Starts `sim`, `navigator` and `drive`. List the arguments with --show-args."""

from launch import LaunchDescription

from vln_robot.ros.bringup.launch_description import describe


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, simulated=True)

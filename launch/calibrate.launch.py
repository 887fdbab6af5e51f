"""The navigator and the drive, with a node that calibrates the camera once it is told to."""

from launch import LaunchDescription

from vln_robot.ros.bringup.launch_description import describe


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, simulated=False, calibrating=True)

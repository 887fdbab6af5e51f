"""A plan as a description for `ros2 launch`. It may need only ROS and the standard library."""

from __future__ import annotations

import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from vln_robot.core.errors import VlnError
from vln_robot.ros.bringup.launch_settings import NodePlan, arguments, check_names, plan

REFUSED = 2  # the status of a node that has bad parameters, or is a second copy


def describe(file: str, *, simulated: bool, calibrating: bool = False) -> LaunchDescription:
    """`file` is the launch file's own path."""

    def nodes(context: LaunchContext) -> list[Node]:
        given = context.launch_configurations
        included = not _is_on_command_line(Path(file))
        typed = [argument.partition(":=")[0] for argument in context.argv]
        check_names(given if included else typed, simulated=simulated, included=included)
        return list(map(_node, plan(given, simulated=simulated, calibrating=calibrating)))

    declared = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, (_, _, text) in arguments(simulated=simulated).items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])


def _node(node: NodePlan) -> Node:
    def end_launch_if_refused(exited: Any, _: LaunchContext) -> None:
        """Otherwise the rest would carry on with whatever other copy is running."""
        if exited.returncode == REFUSED:
            raise VlnError(f"{node.executable} refused to start, for the reason above")

    values = {
        name: ParameterValue(value, value_type=type(value))
        for name, value in node.parameters.items()
    }
    return Node(
        package="vln_robot",
        executable=node.executable,
        namespace=node.namespace,
        parameters=[*node.files, values],
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],  # each robot has its own
        output="screen",
        on_exit=end_launch_if_refused,
    )


def _is_on_command_line(file: Path) -> bool:
    by_name = ("vln_robot", file.name) in pairwise(sys.argv)
    return by_name or any(
        one.endswith(file.name) and Path(one).resolve() == file.resolve() for one in sys.argv
    )

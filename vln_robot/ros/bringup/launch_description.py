"""A plan as a description for `ros2 launch`."""

from __future__ import annotations

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from vln_robot.ros.bringup.launch_settings import arguments, plan


def describe(*, simulated: bool, calibrating: bool = False) -> LaunchDescription:
    def nodes(context: LaunchContext) -> list[Node]:
        return [
            Node(
                package="vln_robot",
                executable=node.executable,
                namespace=node.namespace,
                parameters=[
                    *node.files,
                    {
                        name: ParameterValue(value, value_type=type(value))
                        for name, value in node.parameters.items()
                    },
                ],
                remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],  # each robot has its own
                output="screen",
            )
            for node in plan(
                context.launch_configurations, simulated=simulated, calibrating=calibrating
            )
        ]

    declared = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, (_, _, text) in arguments(simulated=simulated).items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])

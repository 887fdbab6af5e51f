"""Presses or releases a robot's e-stop, and waits for its nodes to confirm it."""

from __future__ import annotations

from contextlib import ExitStack

from rclpy.qos import QoSProfile
from std_msgs.msg import Bool, Empty

from vln_robot.core.errors import VlnError
from vln_robot.ros.client import Client
from vln_robot.ros.messaging.estop import (
    ESTOP_QOS,
    ESTOP_TOPIC,
    RELEASE_TOPIC,
    STATE_TOPIC,
    EstopState,
    latch_of,
)

LINGER_S = 1.0  # after the first answer, for nodes that are discovered later


def set_estop(client: Client, *, pressed: bool, timeout_s: float) -> list[str]:
    """Returns the nodes that confirmed it. It also holds for any that start on this computer."""
    node, latch = client.node, latch_of(client.node)
    messages = {ESTOP_TOPIC: Bool(data=pressed)} | ({} if pressed else {RELEASE_TOPIC: Empty()})
    with ExitStack() as stack:
        for topic, message in messages.items():
            publisher = node.create_publisher(type(message), topic, ESTOP_QOS)
            stack.callback(node.destroy_publisher, publisher)
            publisher.publish(message)
        if pressed:
            latch.press(publishers=1)
        else:
            latch.release()
        try:
            latch.save()
            otherwise = "it counts only for nodes that start on this computer later"
        except OSError as error:
            otherwise = f"it couldn't be saved either ({error})"
        if states := _await_states(client, pressed, timeout_s):
            return _confirmed(states, pressed)
    raise VlnError(f"no node answered, and {otherwise}: check --namespace and ROS_DOMAIN_ID")


def _await_states(client: Client, pressed: bool, timeout_s: float) -> dict[str, bool]:
    states: dict[str, bool] = {}
    client.node.subscribe_json(
        STATE_TOPIC,
        EstopState,
        lambda state: states.update({state.node: state.pressed}),
        QoSProfile(depth=10, durability=ESTOP_QOS.durability),  # one from each node
    )
    if client.wait(lambda: states, timeout_s):
        client.wait(lambda: False, LINGER_S)
        client.wait(lambda: set(states.values()) == {pressed}, timeout_s)
    return states


def _confirmed(states: dict[str, bool], pressed: bool) -> list[str]:
    if names := " and ".join(name for name, state in states.items() if state != pressed):
        raise VlnError(
            f"{names} didn't confirm it: use the robot's own emergency stop"
            if pressed
            else f"it is still pressed for {names}: something goes on sending true on {ESTOP_TOPIC}"
        )
    return sorted(states)

"""Presses or releases a robot's e-stop, and waits for its nodes to confirm it."""

from __future__ import annotations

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
    node, latch, states = client.node, latch_of(client.node), dict[str, bool]()
    node.create_publisher(Bool, ESTOP_TOPIC, ESTOP_QOS).publish(Bool(data=pressed))
    if pressed:
        latch.press(publishers=1)
    else:
        node.create_publisher(Empty, RELEASE_TOPIC, ESTOP_QOS).publish(Empty())
        latch.release()
    try:
        latch.save()
        saved = f"it is {'pressed' if pressed else 'released'} only for nodes that start here later"
    except OSError as error:
        saved = f"nor could it be saved ({error})"
    node.subscribe_json(
        STATE_TOPIC,
        EstopState,
        lambda state: states.update({state.node: state.pressed}),
        QoSProfile(depth=10, durability=ESTOP_QOS.durability),  # one from each node
    )
    if not client.wait(lambda: states, timeout_s):
        raise VlnError(f"no node answered, and {saved}: check --namespace and ROS_DOMAIN_ID")
    client.wait(lambda: False, LINGER_S)
    if not client.wait(lambda: set(states.values()) == {pressed}, timeout_s):
        names = " and ".join(name for name, state in states.items() if state != pressed)
        raise VlnError(
            f"{names} didn't confirm it: use the robot's own emergency stop"
            if pressed
            else f"it is still pressed for {names}: something goes on sending true on {ESTOP_TOPIC}"
        )
    return sorted(states)

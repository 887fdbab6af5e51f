import secrets
import time
from contextlib import ExitStack

import pytest
from geometry_msgs.msg import Twist

from vln_robot.ros.client import Client
from vln_robot.ros.plan import NodePlan
from vln_robot.ros.rehearsal import Rehearsal, keep_ros_local, node_process


@pytest.fixture
def rehearse():
    """Starts the three nodes, and lists what is sent to the base in `commands`."""
    with ExitStack() as stack:

        def start(**arguments):
            rehearsal = stack.enter_context(
                Rehearsal({key: str(value) for key, value in arguments.items()})
            )
            rehearsal.commands = []

            def note(twist):
                rehearsal.commands.append((time.monotonic(), twist.linear.x, twist.angular.z))

            subscription = rehearsal.client.node.create_subscription(
                Twist, "sim/cmd_vel", note, 100
            )
            rehearsal.client.wait(lambda: subscription.handle.get_publisher_count(), 3)
            return rehearsal

        yield start


@pytest.fixture
def alone(tmp_path):
    """Starts one node, and returns its process and a client in its namespace."""
    with ExitStack() as stack:

        def start(executable, **parameters):
            domain, namespace = keep_ros_local(), f"test_{secrets.token_hex(4)}"
            plan = NodePlan(executable, namespace, (), parameters)
            process = stack.enter_context(node_process(plan, domain, tmp_path / "node.log"))
            return process, stack.enter_context(Client(namespace, domain))

        yield start

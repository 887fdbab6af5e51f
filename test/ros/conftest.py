import json
import os
import secrets
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import yaml
from geometry_msgs.msg import Twist

from vln_robot.ros.bringup.launch_settings import NodePlan
from vln_robot.ros.client import Client
from vln_robot.ros.tools.sim_bringup import SimBringup, keep_ros_local, node_process
from vln_robot.sim.generate import split_episode

QUICK_MODEL = {"model": "compact", "threads": 1}
SHORT_EPISODE = 31  # of about 25 steps


@pytest.fixture
def brisk():
    """Parameters under which a step takes few ticks, each of which costs four processes time."""
    limits = {"max_speed_m_s": 0.6, "unseen_speed_m_s": 0.6, "max_acceleration_m_s2": 3.0}
    limits |= {"max_turn_rad_s": 2.0, "max_turn_acceleration_rad_s2": 10.0}
    return limits | {"sim_camera_hz": 4.0}


@pytest.fixture
def short_route():
    """The arguments of a simulator that hurries, and the episode that they choose."""
    arguments = {"speed": 100, "image_size": 96, "episode": SHORT_EPISODE}
    return arguments, split_episode("val_unseen", SHORT_EPISODE)


@pytest.fixture
def bring_up(tmp_path):
    """Starts the three nodes, and lists what is sent to the base in `commands`."""
    with ExitStack() as stack:

        def start(parameters=None, calibrating=False, **arguments):
            if parameters:
                arguments["params_file"] = tmp_path / "parameters.yaml"
                content = yaml.safe_dump({"/**": {"ros__parameters": parameters}})
                arguments["params_file"].write_text(content)
            texts = {key: str(value) for key, value in (QUICK_MODEL | arguments).items()}
            bringup = stack.enter_context(SimBringup(texts, calibrating=calibrating))
            bringup.commands = []

            def note(twist):
                bringup.commands.append((time.monotonic(), twist.linear.x, twist.angular.z))

            if "robot" in arguments:  # whose base may take another type
                return bringup
            subscription = bringup.client.node.create_subscription(Twist, "sim/cmd_vel", note, 100)
            bringup.client.wait(lambda: subscription.handle.get_publisher_count(), 3)
            return bringup

        yield start


@pytest.fixture
def alone(tmp_path):
    """Starts one node, and returns its process and a client in its namespace."""
    with ExitStack() as stack:

        def start(executable, *files, **parameters):
            domain, namespace = keep_ros_local(), f"test_{secrets.token_hex(4)}"
            if executable == "navigator":
                parameters = QUICK_MODEL | parameters
            plan = NodePlan(executable, namespace, files, parameters)
            process = stack.enter_context(node_process(plan, domain, tmp_path / "node.log"))
            return process, stack.enter_context(Client(namespace, domain))

        yield start


@pytest.fixture
def beside():
    """Runs `vln-robot ... --json` in a client's domain and namespace, while the client listens."""

    def run(client, verb, *arguments, **options):
        node = client.node
        environment = os.environ | {"ROS_DOMAIN_ID": str(node.context.get_domain_id())}
        command = [sys.executable, "-m", "vln_robot", verb, "--json", *map(str, arguments)]
        command += ["--namespace", node.get_namespace()]
        with ThreadPoolExecutor() as pool:
            options |= {"env": environment, "capture_output": True, "text": True, "timeout": 300}
            job = pool.submit(subprocess.run, command, **options)
            client.wait(job.done, 300)
        done = job.result()
        return done.returncode, json.loads(done.stdout or "null"), done.stderr

    return run

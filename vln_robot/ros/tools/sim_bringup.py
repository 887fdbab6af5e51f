"""The three nodes as processes of their own, cut off from any real robot."""

from __future__ import annotations

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from vln_robot.core.errors import VlnError
from vln_robot.core.pose import Pose
from vln_robot.execution.protocol import DecisionReport, Status, StepResult, Truth
from vln_robot.robot.presets import presets
from vln_robot.ros.bringup.launch_settings import NodePlan, plan
from vln_robot.ros.client import Client

START_S = 90.0  # a first start compiles the renderer


def keep_ros_local() -> int:
    """Keeps our ROS traffic, and our children's, on this computer; returns a private domain."""
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY"):
        os.environ.pop(name, None)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    return secrets.choice([n for n in range(20, 101) if str(n) != os.environ.get("ROS_DOMAIN_ID")])


@contextmanager
def node_process(node: NodePlan, domain_id: int, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", f"vln_robot.ros.{node.executable}", "--ros-args"]
    command += ["-r", f"__ns:=/{node.namespace}", "-r", f"/clock:=/{node.namespace}/clock"]
    for path in node.files:
        command += ["--params-file", str(path)]
    for name, value in node.parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    environment = {**os.environ, "ROS_DOMAIN_ID": str(domain_id), "ROS_LOG_DIR": str(log.parent)}
    with (
        log.open("wb") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()


@dataclass
class RecordedRun:
    """One run over ROS, with where the robot really was at each decision."""

    status: Status
    decision_reports: list[DecisionReport]
    poses: list[Pose]
    results: list[StepResult]
    end: Truth


class SimBringup(ExitStack):
    """A context manager; `arguments` are those of `sim.launch.py`."""

    def __init__(self, arguments: Mapping[str, str], *, calibrating: bool = False) -> None:
        super().__init__()
        presets(
            arguments.get("robot", ""), arguments.get("camera", "")
        )  # a wrong name starts nothing
        with ExitStack() as stack:
            domain_id, namespace = keep_ros_local(), f"vln_{secrets.token_hex(4)}"
            self._logs = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            given, self._domain_id = {**arguments, "namespace": namespace}, domain_id
            self.plans = {
                node.executable: node
                for node in plan(given, simulated=True, calibrating=calibrating)
            }
            self.processes = {
                name: stack.enter_context(node_process(node, domain_id, self._logs / name))
                for name, node in self.plans.items()
            }
            for process in self.processes.values():  # so that they shut down side by side
                stack.callback(process.terminate)
            self.client = stack.enter_context(Client(namespace, domain_id))
            self.truths: dict[float, Truth] = {}
            self._decision_reports: list[DecisionReport] = []
            self._results: list[StepResult] = []
            node = self.client.node
            node.subscribe_json("vln/step_result", StepResult, self._results.append, 500)
            node.subscribe_json(
                "sim/truth",
                Truth,
                lambda truth: self.truths.update({round(truth.stamp, 3): truth}),
                500,
            )
            node.subscribe_json("vln/decision", DecisionReport, self._decision_reports.append, 500)
            self._choose = node.json_publisher("sim/episode")
            steps = node.resolve_topic_name("vln/step")
            self._await(
                lambda: self.truths and self.client.connected() and node.count_subscribers(steps)
            )
            self._settle()
            self.push(stack.pop_all())

    def __enter__(self) -> SimBringup:
        return self

    @property
    def truth(self) -> Truth:
        return next(reversed(self.truths.values()))

    def start_another(self, node: NodePlan) -> subprocess.Popen[bytes]:
        """A second copy of a node, or one that takes the place of a process that has ended."""
        replaces = self.processes[node.executable].poll() is not None
        log = self._logs / (node.executable if replaces else f"second_{node.executable}")
        process = self.enter_context(node_process(node, self._domain_id, log))
        if replaces:
            self.processes[node.executable] = process
        return process

    def choose_episode(self, index: int) -> None:
        self.truths.clear()
        self._choose(index)
        self._await(lambda: self.truths and self.truth.episode == index)
        self._settle(3)

    def run(
        self, wordings: Sequence[str], report: Callable[[Status], None] = lambda _: None
    ) -> RecordedRun:
        self._decision_reports.clear()
        self._results.clear()
        for status in self.client.follow(wordings):
            report(status)
            self._check_alive()
        self._settle(2)
        reports = [one for one in self._decision_reports if one.step.run == status.run]
        poses = [Pose(*self.truths[round(one.frame_stamp, 3)].pose) for one in reports]
        results = [result for result in self._results if result.run == status.run]
        return RecordedRun(status, reports, poses, results, self.truth)

    def _settle(self, frames: int = 10) -> None:
        """Lets some frames pass, so that every node has heard the robot's sensors."""
        count = len(self.truths)
        self._await(lambda: len(self.truths) >= count + frames)

    def _await(self, done: Callable[[], object]) -> None:
        def ready() -> object:
            self._check_alive()
            return done()

        if not self.client.wait(ready, START_S):
            raise VlnError(
                "the nodes don't hear each other: check that the loopback interface is up"
            )

    def _check_alive(self) -> None:
        for name, process in self.processes.items():
            if process.poll() is not None:
                last = (self._logs / name).read_text(errors="replace").strip().rpartition("\n")[2]
                raise VlnError(f"the {name} node ended: {last}")

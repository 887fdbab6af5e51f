"""Drives the same episodes over ROS and in process, and compares their actions and success."""

import argparse
import json
import math
import time

from tqdm import tqdm

from vln_robot.core.pose import Pose
from vln_robot.evaluate.runner import Evaluation, Evaluator
from vln_robot.execution.protocol import STEP_NAMES
from vln_robot.ros.tools.sim_bringup import RecordedRun, SimBringup
from vln_robot.sim.episode import SUCCESS_M


def same_actions(evaluator: Evaluator, wordings: list[str], take: RecordedRun) -> int:
    """How often the Python navigator, given the frames of a run over ROS, does as the node did."""
    navigator, world, same = evaluator.navigator, evaluator.world, 0
    navigator.reset(wordings)
    blocked = [False, *(result.outcome == "blocked" for result in take.results)]
    for world.pose, decision_report, was_blocked in zip(
        take.poses, take.decision_reports, blocked, strict=False
    ):
        decision = navigator.step(*world.observe(navigator.bundle.sized()), blocked=was_blocked)
        same += STEP_NAMES[decision.action] == decision_report.step.action
    return same


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--episodes", type=int, default=100)
    args = parser.parse_args()
    evaluator = Evaluator(Evaluation(args.model))
    side = evaluator.navigator.bundle.manifest.architecture.rgb.image_size
    rows, started = [], time.monotonic()
    settings = {"model": args.model, "speed": "1000", "image_size": str(side), "threads": "1"}
    with SimBringup(settings) as bringup:
        for index in tqdm(range(args.episodes), disable=None):
            in_process = evaluator.run(index)
            bringup.choose_episode(index)
            take = bringup.run(in_process.wordings)
            distance = evaluator.world.distance_to_goal(Pose(*take.end.pose).xy)
            row = {
                "sr_python": in_process.metrics.sr,
                "sr_ros": take.status.state == "arrived" and distance < SUCCESS_M,
                "steps": len(take.decision_reports),
                "same_actions": same_actions(evaluator, in_process.wordings, take),
                "episodes_with_contact": take.end.contacts > 0,
                take.status.reason.value or take.status.state: 1,
            }
            rows.append(row)
    keys = dict.fromkeys(key for row in rows for key in row)
    totals = {key: int(sum(row.get(key, 0) for row in rows)) for key in keys}
    seconds = math.ceil(time.monotonic() - started)
    print(json.dumps({"episodes": len(rows), **totals, "seconds": seconds}, indent=1))


if __name__ == "__main__":
    main()

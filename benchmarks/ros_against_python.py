"""Drives the same episodes over ROS and in process, and compares their actions and success."""

import argparse
import json
import math
import time

from tqdm import tqdm

from vln_robot import Observation
from vln_robot.core.pose import Pose
from vln_robot.evaluate.rollout import rendered_camera
from vln_robot.evaluate.runner import Evaluation, Evaluator
from vln_robot.ros.tools.sim_bringup import RecordedRun, SimBringup
from vln_robot.sim.episode import SUCCESS_M


def same_actions(evaluator: Evaluator, wordings: list[str], run: RecordedRun) -> int:
    """How often the policy in this process, given the frames of a run over ROS, does the same."""
    policy, world, same = evaluator.policy, evaluator.world, 0
    policy.reset(wordings)
    camera = rendered_camera(policy)
    blocked = [False, *(result.outcome == "blocked" for result in run.results)]
    for world.pose, report, was_blocked in zip(
        run.poses, run.decision_reports, blocked, strict=False
    ):
        command = policy.act(Observation(*world.observe(camera), camera, blocked=was_blocked))
        same += command.direction == report.step.command.direction
    return same


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--episodes", type=int, default=100)
    args = parser.parse_args()
    evaluator = Evaluator(Evaluation(args.model))
    side = rendered_camera(evaluator.policy).color.width
    rows, started = [], time.monotonic()
    settings = {"model": args.model, "speed": "1000", "image_size": str(side), "threads": "1"}
    with SimBringup(settings) as bringup:
        for index in tqdm(range(args.episodes), disable=None):
            in_process = evaluator.run(index)
            bringup.choose_episode(index)
            run = bringup.run(in_process.wordings)
            distance = evaluator.world.distance_to_goal(Pose(*run.end.pose).xy)
            row = {
                "sr_python": in_process.metrics.sr,
                "sr_ros": run.status.state == "arrived" and distance < SUCCESS_M,
                "steps": len(run.decision_reports),
                "same_actions": same_actions(evaluator, in_process.wordings, run),
                "episodes_with_contact": run.end.contacts > 0,
                run.status.reason.value or run.status.state: 1,
            }
            rows.append(row)
    keys = dict.fromkeys(key for row in rows for key in row)
    totals = {key: int(sum(row.get(key, 0) for row in rows)) for key in keys}
    seconds = math.ceil(time.monotonic() - started)
    print(json.dumps({"episodes": len(rows), **totals, "seconds": seconds}, indent=1))


if __name__ == "__main__":
    main()

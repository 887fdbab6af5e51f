"""How exactly the real nodes carry out motions, by the simulated robot's true pose."""

import argparse
import math

from vln_robot import Move, understand
from vln_robot.core.pose import Pose, wrap
from vln_robot.ros.tools.sim_bringup import SimBringup

MOTIONS = (
    "turn left 100 degrees",
    "go forward 1 metre and turn left",
    "turn right 90 degrees and back up 30 cm",
    "turn around",
    "two feet ahead",
    "turn right 7 degrees",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robot", default="")
    settings = {"policy": "motion", "speed": "100", "image_size": "64"}
    with SimBringup(settings | vars(parser.parse_args())) as bringup:
        for text in MOTIONS:
            aim = Pose(*bringup.truth.pose)
            for command in understand(text).commands:
                is_move = isinstance(command, Move)
                aim = aim.ahead(command.distance_m) if is_move else aim.turned(command.angle_rad)
            run = bringup.run([text])
            end = Pose(*run.end.pose)
            off_cm, off_deg = 100 * math.dist(aim.xy, end.xy), math.degrees(wrap(end.yaw - aim.yaw))
            print(f"{text:42}{off_cm:5.1f} cm {off_deg:+5.1f}°  {run.status.message}", flush=True)

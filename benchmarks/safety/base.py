"""The robots of the guard's benchmark, and a world that counts what becomes of their steps."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from vln_robot import Action
from vln_robot.camera import Camera
from vln_robot.core.footprint import Footprint
from vln_robot.core.pose import Pose
from vln_robot.execution.protocol import STEP_NAMES, Step, StepEnding, StepResult
from vln_robot.robot.presets import read_camera
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.episode import Episode
from vln_robot.sim.ground import Body
from vln_robot.sim.guarded_base import GuardedBase, Laser
from vln_robot.sim.noise import SensorNoise

NOISE = SensorNoise(depth_sigma=0.003, holes=0.03, min_range_m=0.2, max_range_m=10, drift=0.01)
BOX = {"robot_front_m": 0.35, "robot_back_m": 0.35, "robot_width_m": 0.31}
ROBOTS = {  # body, camera, and the laser's height
    "disc": (Footprint(robot_radius_m=0.17, robot_height_m=0.4), "realsense,height=0.25", 0.19),
    "box": (Footprint(**BOX, robot_height_m=0.5), "go2", 0.27),
    "tall": (Footprint(), "", 0.18),  # the defaults, with the reference camera
}


def small(spec: str) -> Camera:
    camera = read_camera(spec)
    if not camera:
        return Camera().sized(96, 96)
    return replace(camera, color=camera.color.resized(128, 72), depth=camera.depth.resized(106, 60))


class GuardedWorld(EmbeddedWorld):
    """Its steps are carried out by a `GuardedBase`, and what became of them is counted."""

    def __init__(
        self, robot: str, *, rolling: bool, laser: bool = True, tick_s: float = 0.1
    ) -> None:
        self.rolling, self.tick_s = rolling, tick_s
        self.footprint, spec, laser_m = ROBOTS[robot]
        super().__init__(Body.of(self.footprint), NOISE)
        self.camera, self.laser_m = small(spec), laser_m if laser else None
        self.counts: Counter[str] = Counter()

    def reset(self, episode: Episode) -> None:
        super().reset(episode)
        laser = Laser(self.laser_m) if self.laser_m else None
        self.base = GuardedBase(self, self.footprint, self.camera, laser, tick_s=self.tick_s)
        self._steps: list[tuple[Pose, Action]] = []

    def attempt(self, action: Action) -> bool:
        """Returns as soon as the next step may come; False if this one was refused."""
        self.base.take_step(Step(0, len(self._steps), STEP_NAMES[action], self.base.now.stamp))
        self._steps.append((self.pose, action))
        while True:
            for one in self._tick():
                if one.step == len(self._steps) - 1 and isinstance(one, StepResult):
                    self.base.rest()
                    return one.outcome == "done"
                if one.step == len(self._steps) - 1 and self.rolling:
                    return True

    def _could(self, start: Pose, action: Action) -> bool:
        """Whether the body, with no margin, would have touched nothing in this step."""
        state, self.pose = (self.pose, self.odometry), start
        free = self.step(action)
        self.pose, self.odometry = state
        return free

    def _tick(self) -> list[StepEnding | StepResult]:
        self.base.tick()
        news, self.base.news = self.base.news, []
        for result in (one for one in news if isinstance(one, StepResult)):
            self.counts.update(["steps", result.outcome])
            if result.outcome == "aborted":
                self.counts[f"aborted: {result.message}"] += 1
            if result.outcome == "blocked" and self._could(*self._steps[result.step]):
                self.counts[f"false stops: {result.message}"] += 1
        return news

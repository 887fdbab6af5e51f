"""The robots of the guard's benchmark, and a world that counts what becomes of their steps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from vln_robot import Action, Navigator
from vln_robot.camera import Camera
from vln_robot.core.footprint import Footprint
from vln_robot.core.pose import Pose
from vln_robot.evaluate.rollout import Trip
from vln_robot.execution.mission import Mission, MissionSettings
from vln_robot.execution.protocol import STEP_NAMES, Step, StepEnding, StepResult, format_wordings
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
        self._take(Step(0, len(self._steps), STEP_NAMES[action], self.base.now.stamp))
        while True:
            for one in self._tick():
                if one.step == len(self._steps) - 1 and isinstance(one, StepResult):
                    self.base.rest()
                    return one.outcome == "done"
                if one.step == len(self._steps) - 1 and self.rolling:
                    return True

    def follow(self, navigator: Navigator, wordings: Sequence[str]) -> Trip:
        """As the navigator node does, with a frame in each tick that comes a tick late."""
        trip, sent, base = Trip.starting(self), [], self.base
        mission = Mission(lambda: navigator, MissionSettings(rolling=self.rolling), sent.append)
        mission.start(format_wordings(wordings), base.now)
        while mission.running:
            stamp, pose, odometry = base.now.stamp, self.pose, self.odometry
            for one in self._tick():
                if isinstance(one, StepEnding):
                    mission.hear_ending(one)
                else:
                    mission.finish_step(one, base.now)
            if mission.wants(stamp, base.now):
                here, self.pose = self.pose, pose
                frame, self.pose = self.observe(self.camera), here
                if report := mission.decide(*frame, odometry.matrix(), stamp, lambda: base.now):
                    self._take(report.step)
                    trip.record(Action[report.step.action.upper()], True, self)
        return trip

    def _take(self, step: Step) -> None:
        self._steps.append((self.pose, Action[step.action.upper()]))
        self.base.take_step(step)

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

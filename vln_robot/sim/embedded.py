"""The `World` that needs nothing installed: a robot in a generated house."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from vln_robot.action import STEP_M, Action
from vln_robot.camera import Camera
from vln_robot.errors import InputError
from vln_robot.pose import Pose, wrap
from vln_robot.sim.episode import Episode, Point
from vln_robot.sim.generate import house_of
from vln_robot.sim.ground import Body, Field
from vln_robot.sim.houses.plan import Rect
from vln_robot.sim.laser import scan
from vln_robot.sim.mesh import Mesh
from vln_robot.sim.noise import SensorNoise
from vln_robot.sim.oracle import oracle_action
from vln_robot.sim.scene import Scene, scene_of
from vln_robot.sim.shapes import Material, Solid, paint, rod
from vln_robot.sim.world import Frame


@dataclass(frozen=True)
class Obstacle:
    """An upright cylinder; by default about as large as a person."""

    x: float
    y: float
    radius_m: float = 0.22
    height_m: float = 1.7

    def solid(self) -> Solid:
        shape = rod((self.x, self.y, 0), (self.x, self.y, self.height_m), self.radius_m, 14)
        return Solid(shape, Material(1, (0.8, 0.4, 0.2)), (self.x + 1, self.y + 1, 2.3))


class EmbeddedWorld:
    """Obstacles and drop-offs last until the next `reset`. Distances and the oracle ignore them."""

    pose: Pose
    odometry: Pose  # from where the robot started
    scene: Scene  # as it is now

    def __init__(self, body: Body | None = None, noise: SensorNoise | None = None) -> None:
        self.body = body or Body()
        self.noise = noise

    def reset(self, episode: Episode) -> None:
        self.scene = self._untouched = self._built = scene_of(house_of(episode), self.body)
        self.pose, self.odometry = episode.start, Pose(0, 0, 0)
        self._goal = episode.goal
        self._fields: dict[bool, Field] = {}
        self._obstacles: dict[str, Obstacle] = {}
        self._rng = np.random.default_rng(list(episode.id.encode()))

    def observe(self, camera: Camera) -> Frame:
        if camera.color is None:
            raise InputError("a simulated camera needs `color` intrinsics: use `Camera.sized`")
        camera_to_world = self.pose.matrix() @ camera.camera_to_base
        rgb, depth, _ = self.scene.render(camera.color, camera_to_world)
        if camera.depth not in (None, camera.color):
            depth = self.scene.render(camera.depth, camera_to_world).depth
        if self.noise:
            rgb, depth = self.noise.color(rgb, self._rng), self.noise.depth(depth, self._rng)
        return Frame(rgb, depth)

    def scan(self, beams: int = 360, height_m: float = 0.18) -> np.ndarray:
        """Ranges from the base's centre, anticlockwise from straight behind; inf for no return."""
        return scan(self.scene.mesh, self.pose, beams, height_m)

    def step(self, action: Action) -> bool:
        if action == Action.FORWARD:
            return self.move(STEP_M, 0)
        self._arrive(self.pose.after(action))
        return True

    def move(self, distance_m: float, angle_rad: float) -> bool:
        ground, here = self.scene.ground, self.pose.xy
        there = self.pose.turned(angle_rad / 2).ahead(distance_m).xy
        free = not distance_m or ground.passable(here, there)
        if not free:
            there = ground.slide(here, there) if self.body.slides else here
        self._arrive(Pose(*there, self.pose.turned(angle_rad).yaw))
        return free

    def distance_to_goal(self, point: Point) -> float:
        return self.field().distance(point)

    def in_goal_room(self) -> bool:
        return self.scene.house.room_at(self.pose.xy) == self.scene.house.room_at(self._goal)

    def oracle_action(self) -> Action:
        return oracle_action(self.field(careful=True), self.pose)

    def field(self, *, careful: bool = False) -> Field:
        if careful not in self._fields:
            self._fields[careful] = self._untouched.ground.field(self._goal, careful=careful)
        return self._fields[careful]

    def set_obstacle(self, name: str, obstacle: Obstacle | None) -> None:
        """Adds or moves an obstacle; None takes it away."""
        self._obstacles.pop(name, None)
        if obstacle:
            self._obstacles[name] = obstacle
        self._furnish()

    def add_drop_off(self, well: Rect) -> None:
        """Opens stairs down in the floor of a room. Their edge stops the body, as a wall does."""
        house = self._built.house
        if len({house.room_at(well[:2]), house.room_at(well[2:])} - {None}) != 1:
            raise InputError(f"a drop-off must lie inside one room, and {well} doesn't")
        self._built = Scene(replace(house, drop_offs=(*house.drop_offs, well)), self.body)
        self._furnish()

    def _arrive(self, pose: Pose) -> None:
        scale = 1 + (self.noise.drift if self.noise else 0)
        course, turn = self.pose.bearing(pose.xy), wrap(pose.yaw - self.pose.yaw)
        distance_m = math.dist(self.pose.xy, pose.xy)
        self.odometry = (
            self.odometry.turned(course).ahead(scale * distance_m).turned(scale * turn - course)
        )
        self.pose = pose

    def _furnish(self) -> None:
        extras = [paint([obstacle.solid()]) for obstacle in self._obstacles.values()]
        self.scene = Scene(self._built.house, self.body, Mesh.join([self._built.mesh, *extras]))

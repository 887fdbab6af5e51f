"""The `World` that needs nothing installed: a robot in a generated house or a scan."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from vln_robot.camera import Camera, Intrinsics
from vln_robot.camera.rectify import distorted
from vln_robot.core.action import Action
from vln_robot.core.errors import InputError
from vln_robot.core.pose import Pose
from vln_robot.sim.episode import Episode
from vln_robot.sim.generate import generated_scene, is_generated
from vln_robot.sim.ground import CELL_M, Body, Field
from vln_robot.sim.houses.materials import textures
from vln_robot.sim.houses.plan import Rect
from vln_robot.sim.noise import SensorNoise
from vln_robot.sim.rendering.laser import scan
from vln_robot.sim.rendering.mesh import Mesh
from vln_robot.sim.rendering.render import render
from vln_robot.sim.rendering.shapes import Material, Solid, paint, rod
from vln_robot.sim.routes.oracle import oracle_action
from vln_robot.sim.scene import Scene
from vln_robot.sim.scene_file import open_scene_file
from vln_robot.sim.world import CENTRE, Frame, World


@dataclass(frozen=True)
class Obstacle:
    """An upright cylinder; by default about as large as a person."""

    x: float
    y: float
    radius_m: float = 0.22
    height_m: float = 1.7

    def gap(self, points: np.ndarray) -> float:
        """To the nearest of some points, which are x + 1j * y."""
        return float(np.abs(points - complex(self.x, self.y)).min()) - self.radius_m

    def solid(self) -> Solid:
        shape = rod((self.x, self.y, 0), (self.x, self.y, self.height_m), self.radius_m, 14)
        return Solid(shape, Material(1, (0.8, 0.4, 0.2)), (self.x + 1, self.y + 1, 2.3))


class EmbeddedWorld(World):
    """Obstacles and drop-offs last until the next `reset`. Distances and the oracle ignore them."""

    scene: Any  # a `Scene`, with its drop-offs but not the obstacles; or a scan's `Place`

    def __init__(self, body: Body | None = None, noise: SensorNoise | None = None) -> None:
        super().__init__(body or Body(), noise)
        self._outline = self.body.footprint.outline(CELL_M / 2)

    def reset(self, episode: Episode) -> None:
        super().reset(episode)
        self.scene = self._untouched = (
            generated_scene(episode.scene, self.body)
            if is_generated(episode.scene)
            else open_scene_file(Path(episode.scene), self.body, self.height_m)
        )
        self._fields: dict[bool, Field] = {}
        self._obstacles: dict[str, Obstacle] = {}
        self._extras: Mesh | None = None

    def scan(self, beams: int = 360, height_m: float = 0.18, mount: Pose = CENTRE) -> np.ndarray:
        """Ranges from the laser's mount, anticlockwise from straight behind; inf for no return."""
        laser = Pose.of_matrix(self.pose.matrix() @ mount.matrix())
        meshes = [self.scene.mesh, *filter(None, [self._extras])]
        return np.min([scan(mesh, laser, beams, height_m) for mesh in meshes], 0)

    def fits(self, pose: Pose) -> bool:
        """Whether the body's outline is on free floor there."""
        points = pose.placed(self._outline)
        on_floor = self.scene.ground.clearance(points.view(float).reshape(-1, 2)).all()
        return bool(on_floor) and self.obstacle_gap_m(pose) > 0

    def obstacle_gap_m(self, pose: Pose) -> float:
        """From the body's outline to the nearest of the obstacles that were set."""
        points = pose.placed(self._outline)
        return min((one.gap(points) for one in self._obstacles.values()), default=math.inf)

    def observe_depth(self, camera: Camera) -> np.ndarray:
        """The depth of `observe` alone, for a camera that has `depth` intrinsics."""
        assert camera.depth
        depth = self._render(camera.depth, self.pose.matrix() @ camera.depth_to_base).depth
        return self.noise.depth(depth, self._rng)

    def move(self, distance_m: float, angle_rad: float) -> bool:
        there = self.end_of_arc(distance_m, angle_rad)
        if self.body.box:
            shares = np.linspace(0, 1, math.ceil((abs(distance_m) + abs(angle_rad) / 2) / 0.04) + 1)
            way = (self.pose.turned(k * angle_rad).ahead(k * distance_m) for k in shares[1:])
            free = all(map(self.fits, way))
            self.carry_to(there if free else self.pose)
            return free
        ground, here = self.scene.ground, self.pose.xy
        met = distance_m and any(
            one.gap(np.linspace(complex(*here), complex(*there.xy), 6)[1:]) < self.body.radius_m
            for one in self._obstacles.values()
        )
        free = not distance_m or (not met and ground.passable(here, there.xy))
        if not free:
            slides = self.body.slides and not met
            x, y = ground.slide(here, there.xy) if slides else here
            there = Pose(x, y, there.yaw)
        self.carry_to(there)
        return free

    def distance_to_goal(self, point: Sequence[float]) -> float:
        return self.field().distance(point[:2])

    def in_goal_room(self) -> bool:
        if not isinstance(self.scene, Scene):
            return super().in_goal_room()
        return self.scene.house.same_room(self.pose.xy, self._goal)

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
        solids = [one.solid() for one in self._obstacles.values()]
        self._extras = paint(solids) if solids else None

    def add_drop_off(self, well: Rect) -> None:
        """Opens stairs down in the floor of a room. Their edge stops the body, as a wall does."""
        house = self.scene.house
        room = house.room_at(well[:2])
        if room is None or room != house.room_at(well[2:]):
            raise InputError(f"a drop-off must lie inside one room, and {well} doesn't")
        self.scene = Scene(
            replace(house, drop_offs=(*house.drop_offs, well)), self.body, self.scene.decor
        )

    def render(self, camera: Camera) -> Frame:
        assert camera.color
        base = self.pose.matrix()
        rgb, depth = self._render(camera.color, base @ camera.camera_to_base)
        if camera.depth not in (None, camera.color) or any(camera.depth_to_color):
            depth = self._render(camera.depth or camera.color, base @ camera.depth_to_base).depth
        return Frame(rgb, depth)

    def _render(self, lens: Intrinsics, camera_to_world: np.ndarray) -> Frame:
        rgb, depth, _ = self.scene.render(lens, camera_to_world)
        if self._extras:
            extra = render(self._extras, textures(), lens, camera_to_world)
            nearer = (extra.depth > 0) & ((extra.depth < depth) | (depth == 0))
            rgb[nearer], depth[nearer] = extra.rgb[nearer], extra.depth[nearer]
        return Frame(distorted(rgb, lens), distorted(depth, lens))

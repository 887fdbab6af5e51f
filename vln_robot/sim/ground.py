"""Where a body can stand in a mesh, and the shortest ways between such places."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from vln_robot.core.errors import InputError
from vln_robot.core.footprint import Footprint
from vln_robot.sim.rendering.mesh import Mesh

CELL_M = 0.025  # of the clearance map
STRIDE = 4  # clearance cells between the nodes of the planning graph
MOST_FINE_M2 = (
    5000  # a larger floor gets a graph with twice that stride, and a quarter of the nodes
)
CLIMB_M = 0.05  # anything lower, such as a rug, is driven over
COMFORT_M = 0.45  # the oracle pays for passing nearer than this to anything
_MOVES = [move for move in itertools.product(range(-2, 3), repeat=2) if math.gcd(*move) == 1]

Point = Sequence[float] | np.ndarray


@dataclass(frozen=True)
class Body:
    """An upright cylinder, or a box. By default a blocked step is refused: robots don't slide.

    Distances and the oracle take a box to be the cylinder.
    """

    radius_m: float = 0.18
    height_m: float = 1.5
    slides: bool = False
    box: tuple[float, float, float] | None = None  # front, back and width

    @classmethod
    def of(cls, footprint: Footprint) -> Body:
        box = footprint.robot_front_m, footprint.robot_back_m, footprint.robot_width_m
        return cls(footprint.half_width_m, footprint.robot_height_m, box=box if any(box) else None)

    @property
    def footprint(self) -> Footprint:
        front, back, width = self.box or (0, 0, 0)
        return Footprint(
            robot_radius_m=self.radius_m,
            robot_front_m=front,
            robot_back_m=back,
            robot_width_m=width,
        )


VLNCE_BODY = Body(radius_m=0.1, slides=True)


class Ground:
    """Holes in the floor that are narrower than `patch_m` are closed."""

    def __init__(self, mesh: Mesh, body: Body, patch_m: float = 0) -> None:
        self.body = body
        bounds = mesh.part_bounds[..., :2]
        self.origin = bounds.min((0, 1)).astype(float) - 0.3
        columns, rows = np.ceil((bounds.max((0, 1)) + 0.3 - self.origin) / CELL_M).astype(int)
        outlines = np.rint((mesh.corners[..., :2] - self.origin) / CELL_M).astype(np.int32)
        low, high = mesh.heights
        free = np.zeros((rows, columns), np.uint8)
        for outline in outlines[(low > -CLIMB_M) & (high < CLIMB_M)]:
            cv2.fillConvexPoly(free, outline, (1,))
        if patch_m:
            cv2.morphologyEx(
                free, cv2.MORPH_CLOSE, np.ones((round(patch_m / CELL_M) | 1,) * 2), free
            )
        # Outlines are enough: what they enclose is cut off from the rest of the floor.
        cv2.polylines(free, list(outlines[(high >= CLIMB_M) & (low < body.height_m)]), True, (0,))
        clearance: np.ndarray = cv2.distanceTransform(free, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        self._clearance = np.multiply(clearance, CELL_M, out=clearance)

    def clearance(self, points: np.ndarray) -> np.ndarray:
        """(...,) metres from each of (..., 2) points to the nearest obstacle or edge."""
        cells = np.rint((points - self.origin) / CELL_M).astype(np.intp)
        index = np.ravel_multi_index((cells[..., 1], cells[..., 0]), self._clearance.shape, "clip")
        return self._clearance.ravel()[index]

    def narrowest(self, start: Point, ends: np.ndarray) -> np.ndarray:
        """(N,) the least clearance on the straight way from start to each of (N, 2) ends."""
        offsets = ends - start
        samples = math.ceil(math.sqrt((offsets**2).sum(1).max()) / CELL_M) + 1
        shares = np.arange(1, samples + 1)[:, None, None] / samples
        return self.clearance(start + shares * offsets).min(0)

    def passable(self, start: Point, end: Point) -> bool:
        return bool(self.narrowest(start, np.array([end]))[0] >= self.body.radius_m)

    def slide(self, start: Point, end: Point) -> tuple[float, float]:
        """Where a body that is pushed towards `end` stops, slipping along what it meets."""
        here, push = np.array(start), np.subtract(end, start)
        count = math.ceil(math.hypot(*push) / CELL_M)
        angles = np.radians([0, 15, -15, 30, -30, 45, -45, 60, -60, 75, -75])
        slips = complex(*push) / count * np.cos(angles) * np.exp(1j * angles)
        for _ in range(count):
            options = here + np.column_stack([slips.real, slips.imag])
            open_ones = options[self.clearance(options) >= self.body.radius_m]
            here = open_ones[0] if len(open_ones) else here
        return float(here[0]), float(here[1])

    @cached_property
    def graph(self) -> Graph:
        return Graph(self._clearance, self.origin, self.body.radius_m)

    def field(self, target: Point, *, careful: bool = False) -> Field:
        """The ways from everywhere to a target: the shortest, or those that keep clear."""
        costs = self.graph.careful if careful else self.graph.lengths
        cost, onward = dijkstra(costs, indices=self.graph.node_at(target), return_predecessors=True)
        return Field(self, (target[0], target[1]), cost, onward)


class Graph:
    """The largest connected part of the floor, as a lattice with 16 directions."""

    def __init__(self, clearance: np.ndarray, origin: np.ndarray, radius_m: float) -> None:
        area_m2 = (clearance[::STRIDE, ::STRIDE] >= radius_m).sum() * (STRIDE * CELL_M) ** 2
        self._stride = stride = STRIDE if area_m2 <= MOST_FINE_M2 else 2 * STRIDE
        coarse = clearance[::stride, ::stride]
        rows, columns = np.nonzero(coarse >= radius_m)
        if not len(rows):
            raise InputError("the robot fits nowhere on this scene's floor")
        number = np.full(coarse.shape, -1, np.int32)
        number[rows, columns] = np.arange(len(rows))
        self.lengths = _edges(number, stride, clearance, radius_m)
        self.clearance, self._radius_m = coarse[rows, columns], radius_m
        self.points = origin + np.column_stack([columns, rows]) * stride * CELL_M
        _, component = connected_components(self.lengths, connection="strong")
        self.reachable = component == np.bincount(component).argmax()
        self._origin, self._number = origin, np.where(self.reachable[number], number, -1)

    @cached_property
    def careful(self) -> csr_array:
        """As `lengths`, but dearer near an obstacle."""
        squeeze = np.clip(1 - (self.clearance - self._radius_m) / COMFORT_M, 0, 1)
        edges = self.lengths
        costs = edges.data * (1 + 4 * squeeze**2)[edges.indices]
        return csr_array((costs, edges.indices, edges.indptr), edges.shape)

    def node_at(self, point: Point) -> int:
        column, row = (
            round((point[k] - self._origin[k]) / (self._stride * CELL_M)) for k in (0, 1)
        )
        rows, columns = self._number.shape
        if not (0 <= row < rows and 0 <= column < columns):
            raise InputError(f"({point[0]:.2f}, {point[1]:.2f}) is outside the scene")
        if self._number[row, column] >= 0:
            return int(self._number[row, column])
        squared = ((self.points - point) ** 2).sum(1)
        return int(np.where(self.reachable, squared, np.inf).argmin())


def _edges(number: np.ndarray, stride: int, clearance: np.ndarray, radius_m: float) -> csr_array:
    """Written straight into the matrix's own arrays, since a large floor has tens of millions."""
    rows, columns = np.nonzero(number >= 0)
    beside = np.pad(number, (0, 2), constant_values=-1)
    ends = np.empty((len(rows), len(_MOVES)), np.int32)
    for k, (down, across) in enumerate(_MOVES):
        midway = stride * rows + stride // 2 * down, stride * columns + stride // 2 * across
        ends[:, k] = np.where(
            clearance[midway] >= radius_m, beside[rows + down, columns + across], -1
        )
    linked = ends >= 0
    ends, starts = ends[linked], np.r_[0, linked.sum(1).cumsum()].astype(np.int32)
    lengths = np.array([math.hypot(*move) * stride * CELL_M for move in _MOVES])
    return csr_array(
        (np.broadcast_to(lengths, linked.shape)[linked], ends, starts), (len(rows),) * 2
    )


@dataclass(frozen=True, eq=False)
class Field:
    ground: Ground
    target: tuple[float, float]
    cost: np.ndarray  # for each node
    onward: np.ndarray  # each node's next on the way; negative at the target

    def cost_at(self, point: Point) -> float:
        """Quick, and as coarse as the lattice."""
        return float(self.cost[self.ground.graph.node_at(point)])

    def path(self, start: Point, most: int = 100_000) -> np.ndarray:
        """(N, 2) lattice points from near start towards the target."""
        nodes = [self.ground.graph.node_at(start)]
        while len(nodes) < most and self.onward[nodes[-1]] >= 0:
            nodes.append(self.onward[nodes[-1]])
        return self.ground.graph.points[nodes]

    def distance(self, start: Point) -> float:
        """The length of the path once it is pulled taut, which removes the lattice's detours."""
        here, ahead, length = np.array(start), np.vstack([self.path(start), self.target]), 0.0
        while len(ahead):
            (in_sight,) = np.nonzero(
                self.ground.narrowest(here, ahead) >= self.ground.body.radius_m
            )
            farthest = in_sight[-1] if len(in_sight) else 0
            length += math.dist(here, ahead[farthest])
            here, ahead = ahead[farthest], ahead[farthest + 1 :]
        return length

"""Named places, the ways between them, and many such buildings as arrays.

As in Matterport3D, z is up, and a heading is clockwise from +y.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import shortest_path

from vln_robot.core.errors import InputError

HEADINGS, LEVELS = 12, 3
VIEWS = HEADINGS * LEVELS  # from the lowest level to the highest, each from heading 0
VIEW_RAD = math.tau / HEADINGS
MOST_PLACES = 5000


@dataclass(frozen=True)
class Place:
    position: tuple[float, float, float]
    room: str = ""
    objects: Sequence[str] = ()


class Building:
    """`ways` are pairs of names, which go both ways. `sights` are pairs that see each other too."""

    def __init__(
        self,
        places: Mapping[str, Place],
        ways: Iterable[tuple[str, str]],
        sights: Iterable[tuple[str, str]] = (),
    ) -> None:
        if not 0 < len(places) <= MOST_PLACES:
            raise InputError(f"a map of {len(places)} places: expected 1 to {MOST_PLACES}")
        self.names, self.places = list(places), list(places.values())
        self._numbers = {name: k for k, name in enumerate(places)}
        self.positions = np.array([place.position for place in self.places], float)
        if self.positions.shape[1:] != (3,) or not np.isfinite(self.positions).all():
            raise InputError("each place needs a position of three finite numbers")
        self.linked = self._matrix(ways)
        self.in_sight = self.linked | self._matrix(sights)

    def number(self, name: str) -> int:
        if name not in self._numbers:
            raise InputError(f"the map has no place called {name!r}")
        return self._numbers[name]

    def directions(self, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, ...]:
        """The heading, the elevation, the length and the nearest view, from places to places."""
        x, y, z = (self.positions[end] - self.positions[start]).T
        heading, elevation = np.arctan2(x, y), np.arctan2(z, np.hypot(x, y))
        level = np.rint(elevation / VIEW_RAD).clip(-1, 1) + 1
        view = HEADINGS * level + np.rint(heading / VIEW_RAD) % HEADINGS
        return heading, elevation, np.hypot(np.hypot(x, y), z), view.astype(int)

    @cached_property
    def distances(self) -> np.ndarray:
        """(N, N) metres along the ways."""
        lengths = np.linalg.norm(self.positions[:, None] - self.positions, axis=-1)
        return shortest_path(np.where(self.linked, lengths.clip(1e-6), 0), "D")

    def _matrix(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        matrix = np.zeros((len(self.names),) * 2, bool)
        for pair in pairs:
            a, b = map(self.number, pair)
            matrix[a, b] = matrix[b, a] = a != b
        return matrix


class Atlas:
    """The places of many buildings in one numbering. Each has a row of ways; -1 pads it."""

    def __init__(self, buildings: Mapping[str, Building]) -> None:
        self.buildings = dict(buildings)
        sizes = np.array([len(one.names) for one in buildings.values()])
        starts = sizes.cumsum() - sizes
        self.first = dict(zip(buildings, starts.tolist(), strict=True))
        self.names = [name for one in buildings.values() for name in one.names]
        shape = sizes.sum(), max(1, *(one.linked.sum(1).max() for one in buildings.values()))
        self.neighbours, self.views = np.full(shape, -1), np.zeros(shape, int)
        self.headings, self.elevations, self.lengths = np.zeros((3, *shape), np.float32)
        for first, one in zip(starts, buildings.values(), strict=True):
            start, end = np.nonzero(one.linked)
            slot = first + start, one.linked.cumsum(1)[start, end] - 1
            self.neighbours[slot] = first + end
            arrays = self.headings, self.elevations, self.lengths, self.views
            for array, values in zip(arrays, one.directions(start, end), strict=True):
                array[slot] = values
        self._local = np.concatenate([np.arange(size) for size in sizes])
        squares = sizes**2
        self._rows = np.repeat(squares.cumsum() - squares, sizes) + self._local * np.repeat(
            sizes, sizes
        )

    def place(self, building: str, name: str) -> int:
        return self.first[building] + self.buildings[building].number(name)

    def distance(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Between places of one building."""
        return self._distances[self._rows[start] + self._local[end]]

    def best_way(self, here: np.ndarray, goal: np.ndarray) -> np.ndarray:
        """The action that a teacher takes: 0 to stop, or else 1 + the way's slot."""
        neighbours = self.neighbours[here]
        left = self.lengths[here] + self.distance(
            goal[:, None], np.where(neighbours < 0, here[:, None], neighbours)
        )
        return np.where(here == goal, 0, 1 + np.where(neighbours < 0, np.inf, left).argmin(1))

    @cached_property
    def _distances(self) -> np.ndarray:
        return np.concatenate([one.distances.ravel() for one in self.buildings.values()])

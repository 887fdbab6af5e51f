"""Textured triangle meshes: all that the renderer, laser and walkable map know of a scene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np


class Textures:
    """Square RGB textures with a power-of-two side, packed with their mip levels."""

    def __init__(self, images: Sequence[np.ndarray]) -> None:
        self.sides = np.array([len(image) for image in images], np.int64)
        self.offsets = np.zeros((len(images), int(self.sides.max()).bit_length()), np.int64)
        levels, count = [], 0
        for index, image in enumerate(images):
            for level in range(len(image).bit_length()):
                side = len(image) >> level
                levels.append(cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA))
                self.offsets[index, level] = count
                count += side * side
        self.texels = np.concatenate([level.reshape(-1, 3) for level in levels])

    def image(self, index: int) -> np.ndarray:
        side, start = self.sides[index], self.offsets[index, 0]
        return self.texels[start : start + side * side].reshape(side, side, 3)


@dataclass(frozen=True, eq=False)
class Mesh:
    """N triangles, anticlockwise from outside, in metres with the floor at z = 0."""

    corners: np.ndarray  # (N, 3, 3)
    uv: np.ndarray  # (N, 3, 2); textures repeat
    texture: np.ndarray  # (N,) index into `Textures`
    tint: np.ndarray  # (N, 3) multiplies the texture
    lamp: np.ndarray  # (N, 3) where the triangle's light comes from
    label: np.ndarray  # (N,) what it is part of; 0 for floors, walls and ceilings
    parts: np.ndarray  # (P,) lengths of runs of neighbouring triangles, which are culled together

    @classmethod
    def join(cls, meshes: Sequence[Mesh]) -> Mesh:
        fields = cls.__dataclass_fields__
        return cls(*(np.concatenate([getattr(mesh, name) for mesh in meshes]) for name in fields))

    def below(self, height_m: float) -> Mesh:
        """The triangles that reach under this height, as one part."""
        kept, names = self.heights[0] < height_m, list(self.__dataclass_fields__)[:-1]
        return Mesh(*(getattr(self, name)[kept] for name in names), np.array([kept.sum()]))  # type: ignore[call-arg]

    @cached_property
    def part_starts(self) -> np.ndarray:
        """(P + 1,)"""
        return np.concatenate([[0], np.cumsum(self.parts)])

    @cached_property
    def part_bounds(self) -> np.ndarray:
        """(P, 2, 3): the lowest and the highest corner of each part's box."""
        points, starts = self.corners.reshape(-1, 3), 3 * self.part_starts[:-1]
        return np.stack(
            [np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)], 1
        )

    @cached_property
    def heights(self) -> tuple[np.ndarray, np.ndarray]:
        """Each triangle's lowest and highest z."""
        a, b, c = self.corners[..., 2].T
        return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)

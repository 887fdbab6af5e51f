"""A camera's optics and where it sits on the robot."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vln_robot.errors import InputError
from vln_robot.pose import Pose

Pinhole = tuple[float, float, float, float]  # fx, fy, cx, cy, as compiled code takes them
MAX_IMAGE_SIDE = 8192
OPTICAL_TO_BODY = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole in pixels. As in OpenCV and ROS, the first pixel's centre is (0, 0)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    def __post_init__(self) -> None:
        if not (0 < self.width <= MAX_IMAGE_SIDE and 0 < self.height <= MAX_IMAGE_SIDE):
            raise InputError(
                f"an image of {self.width}x{self.height} pixels: "
                f"each side must be 1 to {MAX_IMAGE_SIDE}"
            )
        if not (
            self.fx > 0 and self.fy > 0 and math.isfinite(self.fx + self.fy + self.cx + self.cy)
        ):
            raise InputError(
                f"the camera is uncalibrated (fx={self.fx}, fy={self.fy}): "
                "calibrate it with camera_calibration"
            )

    @classmethod
    def from_hfov(cls, width: int, height: int, hfov_deg: float) -> Intrinsics:
        focal = width / 2 / math.tan(math.radians(hfov_deg) / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def hfov_deg(self) -> float:
        return math.degrees(2 * math.atan(self.width / 2 / self.fx))

    @property
    def pinhole(self) -> Pinhole:
        return float(self.fx), float(self.fy), float(self.cx), float(self.cy)

    def resized(self, width: int, height: int) -> Intrinsics:
        """The same field of view in another number of pixels."""
        x, y = width / self.width, height / self.height
        return Intrinsics(
            width,
            height,
            self.fx * x,
            self.fy * y,
            (self.cx + 0.5) * x - 0.5,
            (self.cy + 0.5) * y - 0.5,
        )

    def unproject(self, columns: np.ndarray, rows: np.ndarray, depths: np.ndarray) -> np.ndarray:
        """(..., 3): the points at these pixels and depths, in the optical frame."""
        x, y = (columns - self.cx) / self.fx, (rows - self.cy) / self.fy
        return np.stack([x * depths, y * depths, depths], -1)

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The columns and rows of (N, 3) points, and which are in view; the others' are 0."""
        z = np.maximum(points[:, 2], 1e-6)
        columns, rows = (
            np.rint(points[:, 0] / z * self.fx + self.cx),
            np.rint(points[:, 1] / z * self.fy + self.cy),
        )
        inside = (
            (points[:, 2] > 0)
            & (columns >= 0)
            & (columns < self.width)
            & (rows >= 0)
            & (rows < self.height)
        )
        return (columns * inside).astype(int), (rows * inside).astype(int), inside


@dataclass(frozen=True)
class Camera:
    """An RGB-D camera on a robot, in metres and degrees. The defaults are VLN-CE's camera.

    The colour sensor is `x` ahead of the base's centre, `y` to its left and `height` above the
    floor; `pitch` is positive up and `yaw` positive left. Without `color`, the optics are a centred
    pinhole of `hfov` at any image size. Without `depth`, depth is aligned with colour.
    """

    height: float = 1.25
    hfov: float = 90.0
    pitch: float = 0.0
    roll: float = 0.0
    yaw: float = 0.0
    x: float = 0.0
    y: float = 0.0
    color: Intrinsics | None = None
    depth: Intrinsics | None = None

    def __post_init__(self) -> None:
        if self.color is not None:
            object.__setattr__(self, "hfov", self.color.hfov_deg)
        limits = {
            "height": (0.01, 5, "m"),
            "hfov": (10, 170, "degrees"),
            "pitch": (-90, 90, "degrees"),
            "roll": (-180, 180, "degrees"),
            "yaw": (-180, 180, "degrees"),
            "x": (-5, 5, "m"),
            "y": (-5, 5, "m"),
        }
        for name, (low, high, unit) in limits.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"camera {name} is {value}: expected {low} to {high} {unit}")

    @cached_property
    def camera_to_base(self) -> np.ndarray:
        """4x4, from the optical frame (x right, y down, z forward) to the floor under the base."""
        pitch, roll = math.radians(self.pitch), math.radians(self.roll)
        cp, sp, cr, sr = math.cos(pitch), math.sin(pitch), math.cos(roll), math.sin(roll)
        mount = Pose(self.x, self.y, math.radians(self.yaw)).matrix()
        mount[2, 3] = self.height
        pitched = np.array([[cp, 0, -sp], [0, 1, 0], [sp, 0, cp]])
        rolled = np.array([[1, 0, 0], [0, cr, -sr], [0, sr, cr]])
        mount[:3, :3] = mount[:3, :3] @ pitched @ rolled
        return mount @ OPTICAL_TO_BODY

    def color_intrinsics(self, width: int, height: int) -> Intrinsics:
        """`color` where it is known, else the pinhole of `hfov` at this size."""
        return self.color or Intrinsics.from_hfov(width, height, self.hfov)

    def sized(self, color_side: int, depth_side: int) -> Camera:
        """This camera, with square images of these sizes unless it has intrinsics of its own."""
        if self.color:
            return self
        color, depth = (self.color_intrinsics(side, side) for side in (color_side, depth_side))
        return replace(self, color=color, depth=self.depth or depth)

    def depth_intrinsics(self, width: int, height: int) -> Intrinsics:
        """Those of `depth`, else of `color`, else of `hfov`, at this size."""
        return (self.depth or self.color_intrinsics(width, height)).resized(width, height)

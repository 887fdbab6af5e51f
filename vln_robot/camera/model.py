"""A camera's optics and where it sits on the robot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import cv2
import numpy as np

from vln_robot.core.errors import InputError
from vln_robot.core.pose import Pose

Pinhole = tuple[float, float, float, float]  # fx, fy, cx, cy, as compiled code takes them
MAX_IMAGE_SIDE = 8192
_MOUNT = ("x", "y", "height", "pitch", "roll", "yaw")
# OpenCV's counts. Drivers pad: some send 8 under plumb_bob, or 14 under rational_polynomial.
COEFFICIENTS = dict.fromkeys(("plumb_bob", "rational_polynomial"), (4, 5, 8, 12, 14)) | {
    "equidistant": (4,)
}
OPTICAL_TO_BODY = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole in pixels. As in OpenCV and ROS, the first pixel's centre is (0, 0).

    `distortion` and `model` are `CameraInfo`'s `d` and `distortion_model`. `project` and
    `unproject` are for undistorted images.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    model: str = "plumb_bob"

    def __post_init__(self) -> None:
        distortion = tuple(map(float, self.distortion)) if any(self.distortion) else ()
        object.__setattr__(self, "distortion", distortion)
        object.__setattr__(self, "model", self.model if distortion else Intrinsics.model)
        known = len(distortion) in COEFFICIENTS.get(self.model, ())
        if distortion and not (known and math.isfinite(sum(distortion))):
            raise InputError(
                f"the distortion is {self.model!r} with {len(distortion)} coefficients: expected "
                "plumb_bob with 5, rational_polynomial with 8 or equidistant with 4, all finite"
            )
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

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])

    def resized(self, width: int, height: int) -> Intrinsics:
        """The same field of view in another number of pixels."""
        x, y = width / self.width, height / self.height
        centre = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return Intrinsics(
            width, height, self.fx * x, self.fy * y, *centre, self.distortion, self.model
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
    `depth_to_color` places the depth sensor in the colour sensor's optical frame: a translation in
    metres, then a rotation vector in radians.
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
    depth_to_color: tuple[float, float, float, float, float, float] = (0, 0, 0, 0, 0, 0)

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth_to_color", tuple(self.depth_to_color))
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
        if not all(abs(value) <= 0.5 for value in self.depth_to_color):
            raise InputError(f"depth_to_color is {self.depth_to_color}: expected each within 0.5")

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

    @cached_property
    def depth_to_base(self) -> np.ndarray:
        offset = np.eye(4)
        offset[:3, 3] = self.depth_to_color[:3]
        offset[:3, :3] = cv2.Rodrigues(np.array(self.depth_to_color[3:], float))[0]
        return self.camera_to_base @ offset

    def mounted_as(self, other: Camera) -> Camera:
        return replace(self, **{name: getattr(other, name) for name in _MOUNT})

    def mounted_at(self, camera_to_base: np.ndarray) -> Camera:
        """The inverse of `camera_to_base`."""
        body = camera_to_base @ OPTICAL_TO_BODY.T
        x, y, height = body[:3, 3].tolist()
        pitch = math.atan2(body[2, 0], math.hypot(body[0, 0], body[1, 0]))
        roll, yaw = math.atan2(body[2, 1], body[2, 2]), math.atan2(body[1, 0], body[0, 0])
        pitch, roll, yaw = map(math.degrees, (pitch, roll, yaw))
        return replace(self, x=x, y=y, height=height, pitch=pitch, roll=roll, yaw=yaw)

    def resembles(self, other: Camera, width: int, height: int) -> bool:
        """Whether `other`, with images of this size, is this to 2 cm, about 1° and 2% of the image.

        Without intrinsics of its own, this camera is taken to be square.
        """
        return _resemble(self, other, width, height)

    def summary(self) -> str:
        size = f" at {self.color.width}x{self.color.height}" if self.color else ""
        return (
            f"{self.height:.2f} m high, pitched {self.pitch:+.1f}° and rolled {self.roll:+.1f}°, "
            f"{self.hfov:.0f}° wide{size}"
        )

    def color_intrinsics(self, width: int, height: int) -> Intrinsics:
        """`color` where it is known, else the pinhole of `hfov` at this size."""
        return self.color or Intrinsics.from_hfov(width, height, self.hfov)

    def sized(self, color_side: int, depth_side: int) -> Camera:
        """This camera, with square images of these sizes unless it has intrinsics of its own."""
        if self.color:
            return self
        color, depth = (self.color_intrinsics(side, side) for side in (color_side, depth_side))
        return replace(self, color=color, depth=self.depth or depth)

    def with_lenses(self, color: Intrinsics | None, depth: Intrinsics | None) -> Camera:
        """Those that are given win over this camera's own."""
        return replace(self, color=color or self.color, depth=depth or self.depth)

    def at_sizes(self, color: Sequence[int], depth: Sequence[int]) -> Camera:
        """The same view in images of other widths and heights, but of the same shape."""
        lenses = []
        for lens, (width, height) in ((self.color, color), (self.depth, depth)):
            alike = lens and abs(width / height * lens.height / lens.width - 1) < 0.02
            lenses.append(lens.resized(width, height) if lens and alike else None)
        return self.with_lenses(*lenses)

    def shrunk(self, side: int) -> Camera:
        """This camera, with images whose shorter side is at most this."""

        def smaller(lens: Intrinsics | None) -> Intrinsics | None:
            if not lens or (scale := side / min(lens.width, lens.height)) >= 1:
                return lens
            return lens.resized(round(scale * lens.width), round(scale * lens.height))

        return replace(self, color=smaller(self.color), depth=smaller(self.depth))

    def depth_intrinsics(self, width: int, height: int) -> Intrinsics:
        """Those of `depth`, else of `color`, else of `hfov`, at this size."""
        return (self.depth or self.color_intrinsics(width, height)).resized(width, height)


@lru_cache(maxsize=16)  # it is asked at every step
def _resemble(one: Camera, other: Camera, width: int, height: int) -> bool:
    optics = []
    for camera, color in (
        (one, one.color_intrinsics(1, 1)),
        (other, other.color_intrinsics(width, height)),
    ):
        optics.append([lens.resized(1, 1).pinhole for lens in (color, camera.depth or color)])
    mount = one.camera_to_base - other.camera_to_base
    return max(np.abs(np.diff(optics, axis=0)).max(), np.abs(mount).max()) < 0.02

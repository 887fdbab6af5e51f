"""The frames that calibration learns from, and their file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

import cv2
import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from vln_robot.camera import Camera
from vln_robot.camera.frames import checked_frame, checked_transform
from vln_robot.camera.resize import resize_color, resize_depth
from vln_robot.core.errors import InputError
from vln_robot.core.files import reading, replacing

FORMAT_VERSION = 1
KEPT_SIDE = 256  # an image's shorter side; the largest encoder takes no more
MOST_SAMPLES = 2000
DARK = 25  # of 255
BLURRED = 0.5  # of the median sharpness


class Footage(NamedTuple):
    """One camera's frames."""

    camera: Camera
    rgb: np.ndarray  # (N, H, W, 3) uint8
    depth: np.ndarray  # (N, H, W) float32 metres

    @classmethod
    def of(cls, camera: Camera, frames: Sequence[tuple[np.ndarray, np.ndarray]]) -> Footage:
        """At a size that is worth keeping, and with both lenses stated."""
        rgb, depth = frames[0]
        color = camera.color_intrinsics(*rgb.shape[1::-1])
        small = camera.with_lenses(color, camera.depth_intrinsics(*depth.shape[::-1])).shrunk(
            KEPT_SIDE
        )
        assert small.color and small.depth  # noqa: PT018
        sizes = [(lens.width, lens.height) for lens in (small.color, small.depth)]
        return cls(
            small,
            np.stack([resize_color(rgb, sizes[0]) for rgb, _ in frames]),
            np.stack([resize_depth(depth, sizes[1]) for _, depth in frames]),
        )


class _Header(msgspec.Struct):
    format_version: int
    cameras: list[Camera]


@dataclass(frozen=True)
class Samples:
    own: Footage
    poses: np.ndarray  # (N, 4, 4): the base's odometry
    stretches: np.ndarray  # (N,): frames with one number follow each other, in one odometry frame
    second: Footage | None = None  # from a camera at the reference height, at the same poses

    @classmethod
    def read(cls, path: Path) -> Samples:
        """A file, or the newest in a profile's folder."""
        path = max(path.glob("samples-*.safetensors"), default=path)
        with reading(path, "calibration samples"):
            try:
                with safetensors.safe_open(path, "np") as file:
                    header = msgspec.json.decode((file.metadata() or {})["header"], type=_Header)
                    if header.format_version > FORMAT_VERSION:
                        raise ValueError("it is of a newer format: upgrade vln_robot")
                    own, *second = (
                        Footage(camera, file.get_tensor(f"rgb{k}"), file.get_tensor(f"depth{k}"))
                        for k, camera in enumerate(header.cameras)
                    )
                    samples = cls(
                        own, file.get_tensor("poses"), file.get_tensor("stretches"), *second[:1]
                    )
            except (safetensors.SafetensorError, KeyError) as error:
                raise ValueError(f"it is damaged, or something else ({error})") from error
            samples._check()
        return samples

    def save(self, path: Path) -> None:
        tensors, footage = {"poses": self.poses, "stretches": self.stretches}, self._footage()
        for k, one in enumerate(footage):
            tensors |= {f"rgb{k}": one.rgb, f"depth{k}": one.depth}
        header = msgspec.json.encode(_Header(FORMAT_VERSION, [one.camera for one in footage]))
        with replacing(path) as scratch:
            scratch.write_bytes(safetensors.numpy.save(tensors, {"header": header.decode()}))

    def faults(self) -> list[str]:
        """For each frame: `dark`, `blurred`, `repeated`, or nothing."""
        faults = [""] * len(self.poses)
        for footage in self._footage():
            greys = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in footage.rgb]
            sharpness = np.array(list(map(_sharpness, greys)))
            for k, grey in enumerate(greys):
                same_place = (self.stretches[:k] == self.stretches[k]) & (
                    np.abs(self.poses[:k] - self.poses[k]).max((1, 2), initial=0) < 0.03
                )
                tests = {
                    "dark": grey.mean() < DARK,
                    "repeated": same_place.any() or (k and np.array_equal(grey, greys[k - 1])),
                    "blurred": sharpness[k] < BLURRED * np.median(sharpness) - 0.1,
                }
                faults[k] = faults[k] or next((name for name, holds in tests.items() if holds), "")
        return faults

    def _footage(self) -> list[Footage]:
        return [self.own, *filter(None, [self.second])]

    def _check(self) -> None:
        arrays = [self.stretches, *(array for one in self._footage() for array in one[1:])]
        if {len(array) for array in arrays} != {len(self.poses)}:
            raise InputError("its arrays differ in length")
        if not 0 < len(self.poses) <= MOST_SAMPLES:
            raise InputError(f"it has {len(self.poses)} samples: expected 1 to {MOST_SAMPLES}")
        for one in self._footage():
            checked_frame(one.rgb[0], one.depth[0], one.camera)
        for pose in self.poses:
            checked_transform(pose)


def new_samples_file(folder: Path) -> Path:
    return folder / f"samples-{datetime.now(timezone.utc):%Y%m%dT%H%M%S.%f}.safetensors"


def _sharpness(grey: np.ndarray) -> float:
    """How much of its steepest edges an image loses to a little more blur, in its worse direction.

    A ratio, so that a plain wall doesn't count as blurred.
    """
    image = grey.astype(np.float32)
    soft = cv2.blur(image, (5, 5))
    edges = [
        [np.quantile(np.abs(np.diff(one, axis=axis)), 0.998) + 0.5 for one in (image, soft)]
        for axis in (0, 1)
    ]
    return min(float(before / after - 1) for before, after in edges)

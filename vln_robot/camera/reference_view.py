"""What another camera would see, from the RGB-D frames that this one has taken."""

from __future__ import annotations

import math

import numpy as np

from vln_robot.camera import patches
from vln_robot.camera.frames import checked_frame, checked_transform
from vln_robot.camera.model import Camera, Intrinsics
from vln_robot.camera.rectify import undistorted
from vln_robot.camera.resize import resize_color, resize_depth

DETAIL = 1.5  # samples kept across each of the view's pixels
MOST_SAMPLES = 32_000  # of one frame
MOST_PATCHES = 200_000
MOST_FRAMES = 60  # after which odometry has drifted too far to place a frame


class ReferenceView:
    """A bounded memory of surfaces, in which a new frame replaces whatever it sees or sees through.

    Poses are 4×4, from the optical frame (x right, y down, z forward) to any fixed frame.
    """

    def __init__(self, intrinsics: Intrinsics) -> None:
        self.intrinsics = intrinsics
        self._patches = np.empty((MOST_PATCHES, patches.WIDTH), np.float32)
        self.clear()

    def clear(self) -> None:
        self._count = self._frames = 0
        self._origin: np.ndarray = np.zeros(3)

    def add(
        self,
        rgb: np.ndarray,
        depth: np.ndarray,
        intrinsics: Intrinsics,
        camera_to_world: np.ndarray,
    ) -> None:
        """Remembers an H×W×3 uint8 image and the H×W depth, in metres, that is aligned with it."""
        rgb, depth = checked_frame(rgb, depth, Camera(color=intrinsics, depth=intrinsics))
        if not self._frames:  # patches are float32, and odometry may be kilometres from its origin
            self._origin = checked_transform(camera_to_world)[:3, 3]
        pose, lens = self._local(camera_to_world), self.sampling(intrinsics)
        size = lens.width, lens.height
        rgb = undistorted(resize_color(rgb, size), lens)
        depth = undistorted(resize_depth(depth, size), lens)
        self._frames += 1
        new = patches.cut(rgb, depth, lens.pinhole, pose, self._frames)
        crowded_out = self._count + len(new) - MOST_PATCHES
        too_old = int(self._patches[crowded_out, patches.FRAME]) if crowded_out > 0 else 0
        oldest = max(too_old, self._frames - MOST_FRAMES) + 1
        kept = patches.prune(
            self._patches[: self._count], depth, lens.pinhole, np.linalg.inv(pose), oldest
        )
        self._count = kept + len(new)
        self._patches[kept : self._count] = new

    def render(self, camera_to_world: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """RGB and depth from this pose; both are 0 where nothing is known."""
        lens, to_camera = self.intrinsics, np.linalg.inv(self._local(camera_to_world))
        return patches.draw(
            self._patches[: self._count], lens.pinhole, to_camera, lens.width, lens.height
        )

    def sampling(self, lens: Intrinsics) -> Intrinsics:
        """A camera at the resolution at which its frames are kept."""
        scale = min(
            1,
            DETAIL * self.intrinsics.fx / lens.fx,
            math.sqrt(MOST_SAMPLES / lens.width / lens.height),
        )
        return lens.resized(*(max(16, round(side * scale)) for side in (lens.width, lens.height)))

    def _local(self, camera_to_world: np.ndarray) -> np.ndarray:
        pose = checked_transform(camera_to_world)
        pose[:3, 3] -= self._origin
        return pose

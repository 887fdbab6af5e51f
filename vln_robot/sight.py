"""From a robot's frame to the images that the encoders take, by way of the chosen adaptation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from vln_robot.camera import Camera
from vln_robot.camera.resize import resize_color, resize_depth
from vln_robot.runtime.bundle import Bundle

if TYPE_CHECKING:
    from vln_robot.camera.reproject import Reprojector

ADAPTATIONS = ("auto", "reproject", "none")


class Sight:
    def __init__(self, bundle: Bundle, adaptation: str) -> None:
        self.adaptation = adaptation
        self._reference = bundle.camera
        config = bundle.manifest.architecture
        self._sides = config.rgb.image_size, config.depth.image_size
        self._reprojector: Reprojector | None = None

    def reset(self) -> None:
        if self._reprojector:
            self._reprojector.view.clear()

    def images(
        self, rgb: np.ndarray, depth: np.ndarray, camera: Camera, base_to_world: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.adaptation == "reproject" or (
            self.adaptation == "auto" and not self._is_reference(camera, rgb)
        ):
            self._reprojector = self._reprojector or self._new_reprojector()
            rgb, depth = self._reprojector.see(rgb, depth, camera, base_to_world)
        color_side, depth_side = self._sides
        return resize_color(rgb, (color_side, color_side)), resize_depth(
            depth, (depth_side, depth_side)
        )

    def _new_reprojector(self) -> Reprojector:
        from vln_robot.camera.reproject import Reprojector

        return Reprojector(self._reference, max(self._sides))

    def _is_reference(self, camera: Camera, rgb: np.ndarray) -> bool:
        """To within 2 cm, about 1°, and 2% of the image."""
        color = camera.color_intrinsics(*rgb.shape[1::-1])
        ours = [lens.resized(1, 1).pinhole for lens in (color, camera.depth or color)]
        optics = np.subtract(ours, self._reference.color_intrinsics(1, 1).pinhole)
        mount = camera.camera_to_base - self._reference.camera_to_base
        return max(np.abs(optics).max(), np.abs(mount).max()) < 0.02

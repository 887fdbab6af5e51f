"""From a robot's frame to the encoders and the images they take, by way of an adaptation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from vln_robot.camera import Camera
from vln_robot.camera.rectify import upright
from vln_robot.camera.resize import resize_color, resize_depth
from vln_robot.choices import FEW_SHOT
from vln_robot.errors import InputError
from vln_robot.runtime.bundle import REFERENCE, Bundle
from vln_robot.runtime.overlay import Overlay

if TYPE_CHECKING:
    from vln_robot.camera.reproject import Reprojector


class Sight:
    """`overlay`, from a profile, is used instead of the bundle's own encoders."""

    def __init__(self, bundle: Bundle, adaptation: str, overlay: Overlay | None = None) -> None:
        if adaptation in FEW_SHOT and not overlay:
            raise InputError(
                f"the adaptation {adaptation} needs samples from the camera: "
                f"give the profile that `vln-robot calibrate --adaptation {adaptation}` makes"
            )
        self.adaptation = adaptation
        self._bundle, self._reference, self._overlay = bundle, bundle.camera, overlay
        config = bundle.manifest.architecture
        self._sides = config.rgb.image_size, config.depth.image_size
        self._reprojector: Reprojector | None = None

    def reset(self) -> None:
        if self._reprojector:
            self._reprojector.view.clear()

    def overlay(self, camera: Camera, width: int, height: int) -> Overlay:
        return self._overlay or starting_overlay(
            self._bundle, self.adaptation, camera, width, height
        )

    def images(
        self, rgb: np.ndarray, depth: np.ndarray, camera: Camera, base_to_world: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.adaptation == "reproject" or (
            self.adaptation == "auto" and not self._reference.resembles(camera, *rgb.shape[1::-1])
        ):
            rgb, depth = self.reprojector.see(rgb, depth, camera, base_to_world)
            camera = self._reference
        return self.resized(rgb, depth, camera)

    def resized(
        self, rgb: np.ndarray, depth: np.ndarray, camera: Camera
    ) -> tuple[np.ndarray, np.ndarray]:
        color_side, depth_side = self._sides
        rgb = resize_color(rgb, (color_side, color_side))
        depth = resize_depth(depth, (depth_side, depth_side))
        return (
            upright(rgb, camera.color, camera.roll),
            upright(depth, camera.depth or camera.color, camera.roll),
        )

    @property
    def reprojector(self) -> Reprojector:
        """Made on first use, since it brings in numba."""
        if not self._reprojector:
            from vln_robot.camera.reproject import Reprojector

            self._reprojector = Reprojector(self._reference, max(self._sides))
        return self._reprojector


def starting_overlay(
    bundle: Bundle, adaptation: str, camera: Camera, width: int, height: int
) -> Overlay:
    """The bundle's encoders for an adaptation, before any samples of the camera."""
    learned = adaptation in ("maml", "affine") or (
        adaptation == "auto"
        and "auto" in bundle.manifest.encoders
        and not bundle.camera.resembles(camera, width, height)
    )
    return bundle.overlay(adaptation if learned else REFERENCE)

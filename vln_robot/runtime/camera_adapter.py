"""From a robot's frame to the encoders and the images they take, by way of an adaptation."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from vln_robot.camera import Camera
from vln_robot.camera.rectify import upright
from vln_robot.camera.resize import resize_color, resize_depth
from vln_robot.core.choices import FEW_SHOT
from vln_robot.core.errors import InputError
from vln_robot.runtime.bundle import REFERENCE, Bundle
from vln_robot.runtime.encoder_weights import EncoderWeights

if TYPE_CHECKING:
    from vln_robot.camera.reproject import Reprojector


class CameraAdapter:
    """`encoder_weights`, from a profile, is used instead of the bundle's own encoders."""

    def __init__(
        self, bundle: Bundle, adaptation: str, encoder_weights: EncoderWeights | None = None
    ) -> None:
        if adaptation in FEW_SHOT and not encoder_weights:
            raise InputError(
                f"the adaptation {adaptation} needs samples from the camera: "
                f"give the profile that `vln-robot calibrate --adaptation {adaptation}` makes"
            )
        self.adaptation = adaptation
        self._bundle, self._reference, self._encoder_weights = (
            bundle,
            bundle.camera,
            encoder_weights,
        )
        config = bundle.manifest.architecture
        self._sides = config.rgb.image_size, config.depth.image_size

    def reset(self) -> None:
        if "reprojector" in vars(self):
            self.reprojector.view.clear()

    def encoder_weights(self, camera: Camera, width: int, height: int) -> EncoderWeights:
        return self._encoder_weights or starting_weights(
            self._bundle, self.adaptation, camera, width, height
        )

    @property
    def looks_ahead(self) -> bool:
        return self.adaptation in ("auto", "reproject")

    def images(
        self,
        rgb: np.ndarray,
        depth: np.ndarray,
        camera: Camera,
        base_to_world: np.ndarray,
        viewpoint: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """With a `viewpoint`, another pose of the base, what would be seen from there."""
        if (
            viewpoint is not None
            or self.adaptation == "reproject"
            or (
                self.adaptation == "auto"
                and not self._reference.resembles(camera, *rgb.shape[1::-1])
            )
        ):
            reprojector = self.reprojector
            reprojector.add(rgb, depth, camera, base_to_world)
            view = reprojector.render(base_to_world if viewpoint is None else viewpoint)
            (rgb, depth), camera = reprojector.filled(*view), self._reference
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

    @cached_property
    def reprojector(self) -> Reprojector:
        """Made on first use, since it brings in numba."""
        from vln_robot.camera.reproject import Reprojector

        return Reprojector(self._reference, max(self._sides))


def starting_weights(
    bundle: Bundle, adaptation: str, camera: Camera, width: int, height: int
) -> EncoderWeights:
    """The bundle's encoders for an adaptation, before any samples of the camera."""
    learned = adaptation in ("maml", "affine") or (
        adaptation == "auto"
        and "auto" in bundle.manifest.encoders
        and not bundle.camera.resembles(camera, width, height)
    )
    return bundle.encoder_weights(adaptation if learned else REFERENCE)

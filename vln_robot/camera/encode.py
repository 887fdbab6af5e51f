"""Arrays as a driver or image_transport would send them, for the simulated robot."""

from __future__ import annotations

import struct

import cv2
import numpy as np

from vln_robot.core.errors import InputError

_COLOR = {
    "rgb8": None,
    "bgr8": cv2.COLOR_RGB2BGR,
    "rgba8": cv2.COLOR_RGB2RGBA,
    "bgra8": cv2.COLOR_RGB2BGRA,
    "mono8": cv2.COLOR_RGB2GRAY,
}


def encoded(pixels: np.ndarray, encoding: str) -> np.ndarray:
    if pixels.ndim == 3 and encoding in _COLOR:
        conversion = _COLOR[encoding]
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    if pixels.ndim == 2 and encoding == "32FC1":
        return np.where(pixels > 0, pixels, np.float32("nan"))
    if pixels.ndim == 2 and encoding in ("16UC1", "mono16"):
        return np.rint(pixels * 1000).astype(np.uint16)
    raise InputError(
        f"the simulator can't send {encoding!r}: choose {', '.join(_COLOR)}; 16UC1, mono16 or 32FC1"
    )


def compressed(pixels: np.ndarray) -> tuple[str, bytes]:
    """A `CompressedImage`'s format and data."""
    if pixels.ndim == 3:
        jpeg = cv2.imencode(".jpg", encoded(pixels, "bgr8"))[1]
        return "rgb8; jpeg compressed bgr8", jpeg.tobytes()
    png = cv2.imencode(".png", encoded(pixels, "16UC1"))[1]
    return "16UC1; compressedDepth png", struct.pack("<iff", 0, 0, 0) + png.tobytes()

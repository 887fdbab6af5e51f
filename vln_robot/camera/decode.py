"""`sensor_msgs/Image` and `CompressedImage` as arrays, without cv_bridge."""

from __future__ import annotations

from typing import Any, Protocol

import cv2
import numpy as np

from vln_robot.core.errors import InputError

# Each encoding's bytes a pixel, and OpenCV's conversion to RGB.
_COLOR = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
}
# Each encoding's type, and its units in a metre (REP 118).
_DEPTH = {"16uc1": ("u2", 1000), "mono16": ("u2", 1000), "32fc1": ("f4", 1)}


class ImageMessage(Protocol):
    width: int
    height: int
    step: int
    encoding: str
    is_bigendian: int
    data: Any


def decode_color(image: Any) -> np.ndarray:
    """H×W×3 uint8, RGB"""
    if hasattr(image, "format"):
        pixels = _unpacked(image, 0, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
        kept_order = (
            image.format.startswith("rgb") and ";" in image.format and "bgr" not in image.format
        )
        return pixels if kept_order else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    if image.encoding.lower() not in _COLOR:
        raise InputError(
            f"the colour image is {image.encoding!r}: expected one of {', '.join(_COLOR)}"
        )
    size, conversion = _COLOR[image.encoding.lower()]
    if size == 2 and image.width % 2:
        raise InputError(f"a {image.encoding} image is {image.width} wide: expected an even width")
    pixels = _pixels(image, size)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def decode_depth(image: Any) -> np.ndarray:
    """H×W float32 metres. 0, NaN and +inf are no reading, and -inf is too close (REP 117)."""
    if hasattr(image, "format"):
        return _compressed_depth(image)
    if image.encoding.lower() not in _DEPTH:
        raise InputError(f"the depth image is {image.encoding!r}: expected 16UC1, mono16 or 32FC1")
    code, per_metre = _DEPTH[image.encoding.lower()]
    dtype = np.dtype((">" if image.is_bigendian else "<") + code)
    return _pixels(image, dtype.itemsize).view(dtype)[..., 0].astype(np.float32) / np.float32(
        per_metre
    )


def _compressed_depth(image: Any) -> np.ndarray:
    """`compressedDepth` has a header: an int and two floats. `compressed` may be a 16-bit PNG."""
    headed = "compressedDepth" in image.format
    if "rvl" in image.format:
        raise InputError(
            "the depth image is compressed as RVL: set compressedDepth's format to png"
        )
    pixels = _unpacked(image, 12 * headed, cv2.IMREAD_UNCHANGED)
    if pixels.dtype == np.uint8 or pixels.ndim != 2:
        raise InputError(
            f"the depth image ({image.format!r}) was squeezed to 8 bits: "
            "use its `compressedDepth` topic, not `compressed`"
        )
    if pixels.dtype == np.float32:  # a TIFF
        return pixels
    if headed and image.format.upper().startswith("32F"):
        a, b = np.frombuffer(image.data, "<f4", 2, 4)
        return np.divide(a, pixels - b, np.zeros(pixels.shape, np.float32), where=pixels > 0)
    return pixels / np.float32(1000)


def _unpacked(image: Any, start: int, flags: int) -> np.ndarray:
    data = np.frombuffer(image.data, np.uint8)[start:]
    pixels = cv2.imdecode(data, flags) if len(data) else None
    if pixels is None:
        raise InputError(f"a {image.format!r} image can't be decoded: its transport is at fault")
    return pixels


def _pixels(image: ImageMessage, size: int) -> np.ndarray:
    """(H, W, size) bytes, without the rows' padding."""
    data = np.frombuffer(image.data, np.uint8)
    if not 0 < image.width * size <= image.step or not 0 < len(data) == image.height * image.step:
        raise InputError(
            f"a {image.width}x{image.height} {image.encoding} image has {len(data)} "
            "bytes in rows of "
            f"{image.step}: its driver or transport is at fault"
        )
    return data.reshape(image.height, image.step)[:, : image.width * size].reshape(
        image.height, -1, size
    )

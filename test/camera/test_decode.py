import io
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image as Picture
from rosbags.highlevel import AnyReader

from vln_robot import InputError
from vln_robot.camera.decode import decode_color, decode_depth

RGB = np.random.default_rng(0).integers(256, size=(5, 6, 3), dtype=np.uint8)
ALPHA = np.full((5, 6, 1), 255, np.uint8)


def message(pixels, encoding, padding=0):
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=99)
    return SimpleNamespace(
        width=pixels.shape[1],
        height=len(pixels),
        step=rows.shape[1],
        encoding=encoding,
        is_bigendian=pixels.dtype.byteorder == ">",
        data=rows.tobytes(),
    )


@given(st.integers(0, 9))
def test_every_colour_layout_is_the_same_picture(padding):
    layouts = {
        "rgb8": RGB,
        "bgr8": RGB[..., ::-1],
        "rgba8": np.dstack([RGB, ALPHA]),
        "bgra8": np.dstack([RGB[..., ::-1], ALPHA]),
    }
    for encoding, pixels in layouts.items():
        np.testing.assert_array_equal(decode_color(message(pixels, encoding, padding)), RGB)
    np.testing.assert_array_equal(
        decode_color(message(RGB[..., 0], "mono8", padding)), RGB[..., [0] * 3]
    )


@pytest.mark.parametrize(
    ("encoding", "red"), [("yuv422_yuy2", [81, 90, 81, 240]), ("yuv422", [90, 81, 240, 81])]
)
def test_yuv(encoding, red):
    pixels = np.array(red, np.uint8).reshape(1, 2, 2)
    np.testing.assert_allclose(
        decode_color(message(pixels, encoding))[0], [[255, 0, 0]] * 2, atol=2
    )


@given(st.integers(0, 9), st.sampled_from("<>"))
def test_every_depth_layout_is_the_same_metres(padding, order):
    millimetres = np.array([[0, 1, 1500], [65535, 250, 9000]])
    layouts = {"16UC1": ("u2", 1), "mono16": ("u2", 1), "32FC1": ("f4", 1000)}
    for encoding, (code, unit) in layouts.items():
        image = message((millimetres / unit).astype(order + code), encoding, padding)
        np.testing.assert_allclose(decode_depth(image), millimetres / 1000, rtol=1e-6)


def test_unusable_images_are_named():
    with pytest.raises(InputError, match="16UC1"):
        decode_depth(message(RGB[..., 0], "mono8"))
    with pytest.raises(InputError, match="bayer_rggb8"):
        decode_color(message(RGB[..., 0], "bayer_rggb8"))
    short = message(RGB, "rgb8")
    short.data = short.data[:-1]
    with pytest.raises(InputError, match="89 bytes"):
        decode_color(short)


def bag_images(path):
    with AnyReader([path]) as reader:
        return {c.topic: reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()}


def test_a_spots_compressed_images_are_its_raw_ones(shared):
    raw, packed, headed = (
        bag_images(shared / f"data/bags/spot_{name}.bag")
        for name in ("raw", "compressed", "compressedDepth")
    )
    topic = "/spot/depth/frontleft/image"
    for image in (packed[f"{topic}/compressed"], headed[f"{topic}/compressedDepth"]):
        np.testing.assert_array_equal(decode_depth(image), decode_depth(raw[topic]))
    for topic in ("/spot/camera/hand_color/image", "/spot/camera/frontleft/image"):
        true = decode_color(raw[topic]).astype(int)
        assert np.abs(decode_color(packed[f"{topic}/compressed"]) - true).mean() < 6


def test_a_bare_jpg(shared):
    image = bag_images(shared / "data/bags/aruco_images.bag")["/raspicam_node/image/compressed"]
    assert image.format == "jpg"
    true = np.asarray(Picture.open(io.BytesIO(image.data))).astype(int)
    assert np.abs(decode_color(image) - true).mean() < 1


def test_float_depth_is_stored_inverted():
    a, b = 100 * 101.0, 1 - 100 * 101 / 10
    depth = np.linspace(0.3, 9, 64, dtype=np.float32).reshape(8, 8)
    stored = (a / depth + b).astype(np.uint16)
    stored[0, 0] = depth[0, 0] = 0
    data = struct.pack("<iff", 0, a, b) + cv2.imencode(".png", stored)[1].tobytes()
    image = SimpleNamespace(format="32FC1; compressedDepth png", data=data)
    np.testing.assert_allclose(decode_depth(image), depth, atol=0.01)


@pytest.mark.parametrize(
    ("kind", "data", "message"),
    [
        (
            "16UC1; jpeg compressed ",
            cv2.imencode(".jpg", np.ones((8, 8), np.uint8))[1],
            "`compressedDepth`",
        ),
        ("16UC1; compressedDepth rvl", b"0" * 40, "format to png"),
        ("16UC1; compressedDepth png", b"short", "can't be decoded"),
    ],
)
def test_unusable_compressed_depth_names_its_cure(kind, data, message):
    with pytest.raises(InputError, match=message):
        decode_depth(SimpleNamespace(format=kind, data=bytes(data)))

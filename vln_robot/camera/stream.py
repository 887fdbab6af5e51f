"""`CameraInfo` as intrinsics, and which of a robot's or a bag's topics are what."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from vln_robot.camera.model import Intrinsics
from vln_robot.core.errors import InputError

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
INFO, SCAN, ODOMETRY = (
    "sensor_msgs/msg/CameraInfo",
    "sensor_msgs/msg/LaserScan",
    "nav_msgs/msg/Odometry",
)
MOST_OFF_CENTRE = 0.15  # of the image's side; a real lens is within a few hundredths
# Parts of names that speak for a topic, and against it.
_LIKED = ("color", "rgb", "front", "depth")
_DISLIKED = "infra /ir/ mono left right preview confidence compressed theora aligned debug".split()


def image_type(topic: str) -> str:
    """By image_transport's naming."""
    return COMPRESSED if topic.endswith(("/compressed", "/compressedDepth")) else IMAGE


def intrinsics_of(info: Any, topic: str, width: int, height: int) -> Intrinsics:
    """For an image of this size on this topic. A rectified one has `p`'s pinhole, not `k`'s."""
    if (info.width, info.height) != (width, height):
        raise InputError(
            f"{topic} is {width}x{height}, but its CameraInfo is for {info.width}x{info.height}: "
            "name the CameraInfo that belongs to this image"
        )
    k, p, d = (getattr(info, name if hasattr(info, name) else name.upper()) for name in "kpd")
    rectified = ("_rect" in topic or "/rect/" in topic) and p[0]
    fx, fy, cx, cy = map(float, (p[0], p[5], p[2], p[6]) if rectified else (k[0], k[4], k[2], k[5]))
    distortion = () if rectified else tuple(d)
    model = info.distortion_model or "plumb_bob"
    lens = Intrinsics(width, height, fx, fy, cx, cy, distortion, model)
    if max(abs(cx / width - 0.5), abs(cy / height - 0.5)) > MOST_OFF_CENTRE:
        raise InputError(
            f"{topic} is {width}x{height}, but its CameraInfo's K has its centre at "
            f"({cx:.0f}, {cy:.0f}), as for a {2 * cx:.0f}x{2 * cy:.0f} image: publish the K of "
            "this resolution; in Gazebo, correct the camera's <intrinsics>"
        )
    return lens


def find_topics(
    types: Mapping[str, str], encodings: Mapping[str, str], named: Mapping[str, str]
) -> dict[str, str]:
    """The nodes' topic parameters, for those streams that exist. `named` ones are kept.

    `encodings` has the `encoding` or the `format` of each image topic that has been heard.
    """
    found = dict(named)

    def choose(key: str, topics: list[str], beside: str = "") -> None:
        def rank(topic: str) -> tuple[int, int, int, str]:

            names = [set(one.split("/")) for one in (topic, beside)]
            merit = sum(part in topic for part in _LIKED) - sum(part in topic for part in _DISLIKED)
            return -len(names[0] & names[1]), -merit, len(topic), topic

        if topics and key not in found:
            found[key] = min(topics, key=rank)

    def of_type(name: str) -> list[str]:
        return [topic for topic, own in types.items() if own == name]

    deep = [
        topic
        for topic, encoding in encodings.items()
        if encoding.lower().startswith(("16uc1", "32fc1", "mono16")) or "depth" in topic.lower()
    ]
    choose("depth_topic", deep)
    choose("rgb_topic", [one for one in encodings if one not in deep], found.get("depth_topic", ""))
    for stream in ("rgb", "depth"):
        topic = found.get(f"{stream}_topic", "")
        image = topic.rpartition("/")[0] if image_type(topic) == COMPRESSED else topic
        if (info := f"{image.rpartition('/')[0]}/camera_info") in of_type(INFO):
            choose(f"{stream}_info_topic", [info])
    choose("odom_topic", of_type(ODOMETRY))
    choose("scan_topic", of_type(SCAN))
    return found

"""The RGB-D frames in a ROS 1 or ROS 2 bag, read without ROS."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from vln_robot.camera import Camera
from vln_robot.camera.decode import decode_color, decode_depth
from vln_robot.camera.stream import COMPRESSED, IMAGE, INFO, ODOMETRY, find_topics, intrinsics_of
from vln_robot.core.errors import InputError
from vln_robot.core.moment import seconds
from vln_robot.robot.pairing import PAIRED_S, FramePairer

_TYPES = {"rgb": (IMAGE, COMPRESSED), "depth": (IMAGE, COMPRESSED), "odom": (ODOMETRY,)}


class BagFrame(NamedTuple):
    stamp: float
    rgb: np.ndarray
    depth: np.ndarray
    camera: Camera
    pose: np.ndarray | None
    apart_s: float = 0.0  # the two images


class _Feed:
    """Hands on one topic's messages as time passes."""

    def __init__(self, messages: Iterator[Any], take: Callable[[Any], None]) -> None:
        self._messages, self._take = messages, take
        self.stamp = -math.inf  # of the last that was handed on

    def advance_to(self, stamp: float) -> None:
        while self.stamp < stamp and (message := next(self._messages, None)):
            self.stamp = seconds(message)
            self._take(message)


class Bag(ExitStack):
    """A context manager. `named` holds topic parameters; the others are found by type and name."""

    def __init__(self, path: Path, named: Mapping[str, str]) -> None:
        super().__init__()
        self._path = path
        with ExitStack() as stack, self._reading():
            store = get_typestore(Stores.ROS2_HUMBLE)  # for bags that carry no definitions
            self._reader = stack.enter_context(AnyReader([path], default_typestore=store))
            types = {topic: info.msgtype or "" for topic, info in self._reader.topics.items()}
            encodings = {
                topic: getattr(image, "encoding", None) or image.format
                for topic, kind in types.items()
                if kind in (IMAGE, COMPRESSED) and (image := next(self._messages(topic), None))
            }
            named = {
                key: f"/{topic.lstrip('/')}" if topic not in types else topic
                for key, topic in named.items()
            }
            self.topics = find_topics(types, encodings, named)
            self._check(types)
            self.push(stack.pop_all())

    def __enter__(self) -> Bag:
        return self

    def frames(self, camera: Camera) -> Iterator[BagFrame]:
        """Each colour image, paired with depth and odometry as a live one is.

        Images are read as they are needed, so a bag of any length fits in memory.
        """
        topics, pairer = self.topics, FramePairer()
        with self._reading():
            infos = {
                name: next(self._messages(topics.get(f"{name}_info_topic")), None)
                for name in ("rgb", "depth")
            }
            depths = _Feed(self._messages(topics["depth_topic"]), pairer.add_depth)
            odometry = _Feed(self._messages(topics.get("odom_topic")), pairer.add_odometry)
            for color in self._messages(topics["rgb_topic"]):
                pairer.add_color(color)
                depths.advance_to(seconds(color))
                odometry.advance_to(min(depths.stamp, seconds(color) + PAIRED_S))
                if not (pair := pairer.pair()):
                    continue
                images = {"rgb": decode_color(pair.color), "depth": decode_depth(pair.depth)}
                lenses = (
                    info
                    and intrinsics_of(info, topics[f"{name}_topic"], *images[name].shape[1::-1])
                    for name, info in infos.items()
                )
                yield BagFrame(
                    pair.stamps.color,
                    images["rgb"],
                    images["depth"],
                    camera.with_lenses(*lenses),
                    pair.pose,
                    abs(pair.stamps.depth - pair.stamps.color),
                )

    def _check(self, types: Mapping[str, str]) -> None:
        listed = ", ".join(topic for topic, kind in types.items() if kind in (IMAGE, COMPRESSED))
        for key, topic in self.topics.items():
            if key != "scan_topic" and types.get(topic) not in _TYPES.get(key[:-6], (INFO,)):
                raise InputError(
                    f"{self._path} has no {topic} of a type for {key}: it has {', '.join(types)}"
                )
        for stream, title in (("rgb", "colour"), ("depth", "depth")):
            if not next(self._messages(self.topics.get(f"{stream}_topic")), None):
                raise InputError(
                    f"{self._path} has no {title} images (its images: {listed or 'none'}): "
                    f"record them too, or name them with --{stream}-topic"
                )

    def _messages(self, topic: str | None) -> Iterator[Any]:
        if connections := [one for one in self._reader.connections if one.topic == topic]:
            for connection, _, data in self._reader.messages(connections):
                yield self._reader.deserialize(data, connection.msgtype)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # rosbags passes on the errors of each storage and codec
            raise InputError(f"cannot read {self._path} as a bag: {error}") from error

"""A running robot's topics, as a bag."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from vln_robot.camera.stream import COMPRESSED, IMAGE, INFO
from vln_robot.ros.client import Client
from vln_robot.ros.messaging.image_subscriber import matching_qos
from vln_robot.ros.messaging.node import noted_stop_signals
from vln_robot.ros.tools.survey import TYPES


def record(
    client: Client, types: Mapping[str, str], path: Path, duration_s: float, camera_hz: float
) -> Counter[str]:
    """Until the time is up or Ctrl-C; returns each topic's count. Nothing is decoded.

    A `.bag` is for ROS 1, and anything else a ROS 2 folder with an MCAP file.
    """
    old = path.suffix.lower() == ".bag"
    store, counts = get_typestore(Stores.ROS2_HUMBLE), Counter[str]()
    stored = get_typestore(Stores.ROS1_NOETIC) if old else store
    path.parent.mkdir(parents=True, exist_ok=True)
    mcap = rosbag2.StoragePlugin.MCAP
    writer: Any = (
        rosbag1.Writer(path) if old else rosbag2.Writer(path, version=8, storage_plugin=mcap)
    )
    slots: dict[str, int] = {}

    def keep(connection: Any, data: bytes) -> None:
        topic, kind = connection.topic, connection.msgtype
        slot = int(time.monotonic() * camera_hz)  # the same for colour and depth, so that they pair
        if kind not in (IMAGE, COMPRESSED, INFO) or slots.get(topic) != slot:
            slots[topic] = slot
            writer.write(connection, time.time_ns(), store.cdr_to_ros1(data, kind) if old else data)
            counts[topic] += 1

    stops = noted_stop_signals()  # an interrupt in the middle of a write would spoil the bag
    with writer:
        for topic, kind in types.items():
            callback = partial(keep, writer.add_connection(topic, kind, typestore=stored))
            qos = matching_qos(client.node, topic, depth=10)
            client.node.create_subscription(TYPES[kind], topic, callback, qos, raw=True)
        client.wait(lambda: stops, duration_s)
    return counts

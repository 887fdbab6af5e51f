"""Listening to a running robot, to find its topics and what is sent on them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan

from vln_robot.camera.stream import COMPRESSED, IMAGE, INFO, ODOMETRY, SCAN, find_topics
from vln_robot.core.moment import seconds
from vln_robot.robot.checkup import Heard, Survey
from vln_robot.ros.client import Client
from vln_robot.ros.messaging.image_subscriber import matching_qos
from vln_robot.ros.messaging.mounts import Lookup, tf_lookup

TYPES = {
    IMAGE: Image,
    COMPRESSED: CompressedImage,
    INFO: CameraInfo,
    ODOMETRY: Odometry,
    SCAN: LaserScan,
}
DISCOVERY_S = 4.0  # a node whose first answer is lost announces itself again within 3 s
PEEK_S = 2.0
_COMMANDS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")


def discover(
    client: Client, named: Mapping[str, str], preferred: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The topic parameters, and the type of each topic that is published in the namespace.

    `preferred` topics are taken only if they are there.
    """
    node = client.node
    client.wait(lambda: False, DISCOVERY_S)
    types = {
        topic: kinds[0] for topic, kinds in _topics(client).items() if node.count_publishers(topic)
    }
    chosen = {key: node.resolve_topic_name(topic) for key, topic in preferred.items()}
    chosen = {key: topic for key, topic in chosen.items() if topic in types}
    chosen |= {key: node.resolve_topic_name(topic) for key, topic in named.items()}
    # Subscribing makes a driver compute a stream, so raw ones are tried before compressed ones.
    encodings: dict[str, str] = {}
    for kind in (IMAGE, COMPRESSED):
        if {"rgb_topic", "depth_topic"} <= find_topics(types, encodings, chosen).keys():
            break
        images = [topic for topic, own in types.items() if own == kind and "/vln/" not in topic]
        heard = listen(client, dict.fromkeys(images, kind), PEEK_S, once=True)
        for topic, (_, _, _, last) in heard.items():
            encodings[topic] = getattr(last, "encoding", None) or getattr(last, "format", "")
    return find_topics(types, encodings, chosen), types


def listen(
    client: Client, types: Mapping[str, str], duration_s: float, *, once: bool = False
) -> dict[str, Heard]:
    node = client.node
    heard: dict[str, Heard] = {}

    def note(topic: str, message: Any) -> None:
        heard[topic].stamps.append(seconds(message))
        heard[topic].lags.append(node.now().stamp - seconds(message))
        heard[topic] = heard[topic]._replace(last=message)

    subscriptions = []
    for topic, kind in types.items():
        qos = matching_qos(node, topic)
        heard[topic] = Heard(qos.reliability.name == "RELIABLE", [], [], None)
        subscriptions.append(
            node.create_subscription(TYPES[kind], topic, partial(note, topic), qos)
        )
    client.wait(lambda: once and all(one.last for one in heard.values()), duration_s)
    for subscription in subscriptions:
        node.destroy_subscription(subscription)
    return heard


def survey(
    client: Client, named: Mapping[str, str], preferred: Mapping[str, str], duration_s: float
) -> Survey:
    topics, types = discover(client, named, preferred)
    known = {topic: types[topic] for topic in topics.values() if types.get(topic) in TYPES}
    takers = {
        topic: info.topic_type.rpartition("/")[2]
        for topic, kinds in _topics(client).items()
        if set(kinds) & set(_COMMANDS)
        for info in client.node.get_subscriptions_info_by_topic(topic)
    }
    return Survey(
        namespace=client.node.get_namespace().rstrip("/"),
        topics=topics,
        types=types,
        heard=listen(client, known, duration_s),
        duration_s=duration_s,
        takers=takers,
        has_clock=client.node.count_publishers("/clock") > 0,
    )


@contextmanager
def listening_to_tf(client: Client, base_frame: str) -> Iterator[Lookup]:
    """As the launch files have the nodes do: on `tf` and `tf_static` in the robot's namespace."""
    node = Node(
        "vln_tf_listener",
        namespace=client.node.get_namespace(),
        context=client.node.context,
        cli_args=["--ros-args", "-r", "/tf:=tf", "-r", "/tf_static:=tf_static"],
    )
    executor = client.node.executor
    assert executor
    executor.add_node(node)
    try:
        yield tf_lookup(node, base_frame)
    finally:
        executor.remove_node(node)
        node.destroy_node()


def _topics(client: Client) -> dict[str, list[str]]:
    prefix = client.node.get_namespace().rstrip("/") + "/"
    return {
        topic: kinds
        for topic, kinds in client.node.get_topic_names_and_types()
        if topic.startswith(prefix)
    }

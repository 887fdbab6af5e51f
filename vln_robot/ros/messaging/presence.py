"""Finds two copies of one node in a namespace, and ends the newer.

By heartbeats, since a killed node stays in ROS's graph for many seconds and must not keep its
successor from starting.
"""

from __future__ import annotations

import os
import socket
import time
import uuid
from collections import Counter
from typing import TYPE_CHECKING

import msgspec
from rclpy.qos import qos_profile_sensor_data

from vln_robot.core.errors import InputError

if TYPE_CHECKING:
    from vln_robot.ros.messaging.node import VlnNode

PERIOD_S = 0.25
ALIVE_S = 1.0  # after a heartbeat
LEAVING_S = 1.0  # for which a second copy stays, so that the first has heard of it


class Heartbeat(msgspec.Struct, frozen=True):
    """`vln/nodes`"""

    id: str
    role: str
    process: str
    age_s: float
    dry_run: bool = False


class Presence:
    def __init__(self, node: VlnNode) -> None:
        self._node, self._born_s = node, time.monotonic()
        self._process = f"process {os.getpid()} on {socket.gethostname()}"
        self._id = uuid.uuid4().hex
        self._others: dict[str, tuple[float, Heartbeat]] = {}
        self._elder: tuple[float, Heartbeat] | None = None
        self.met_dry_run = False  # as a copy of this node
        self._publish = node.json_publisher("vln/nodes", qos_profile_sensor_data)
        node.subscribe_json("vln/nodes", Heartbeat, self._on_heartbeat, qos_profile_sensor_data)
        node.every(PERIOD_S, self._beat)
        self._beat()

    @property
    def duplicate(self) -> str:
        """Says which node runs twice; empty if none does."""
        since_s = time.monotonic() - ALIVE_S
        self._others = {key: one for key, one in self._others.items() if one[0] > since_s}
        alive = [self._heartbeat(), *(beat for _, beat in self._others.values())]
        ((role, count),) = Counter(beat.role for beat in alive).most_common(1)
        if count < 2:
            return ""
        processes = " and ".join(beat.process for beat in alive if beat.role == role)
        return f"`{role}` runs twice, as {processes}: end one"

    def check(self) -> None:
        """Raises `InputError` once this node is to leave."""
        if self._elder and time.monotonic() - self._elder[0] > LEAVING_S:
            node = self._node
            raise InputError(
                f"another `{node.role}` already runs in the namespace {node.get_namespace()}, as "
                f"{self._elder[1].process}: end it first, or use another namespace"
            )

    def _heartbeat(self) -> Heartbeat:
        node, age_s = self._node, time.monotonic() - self._born_s
        return Heartbeat(self._id, node.role, self._process, age_s, node.dry_run)

    def _beat(self) -> None:
        self._publish(self._heartbeat())

    def _on_heartbeat(self, other: Heartbeat) -> None:
        own, heard = self._heartbeat(), (time.monotonic(), other)
        if other.id == own.id:
            return
        self._others[other.id] = heard
        if other.role == own.role:
            self.met_dry_run |= other.dry_run
            if other.age_s > own.age_s:
                self._elder = self._elder or heard

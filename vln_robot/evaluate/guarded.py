"""One episode as a robot gets it: through the mission, the drive's controller and the guard."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from vln_robot.camera import Camera
from vln_robot.core.action import STEP_M
from vln_robot.evaluate.trip import Trip
from vln_robot.execution.mission import Mission, MissionSettings
from vln_robot.execution.protocol import DecisionReport, Status, Step, StepEnding, StepResult
from vln_robot.sim.guarded_base import GuardedBase
from vln_robot.sim.world import Frame


class GuardedRun:
    """Does what the `navigator` node does, with a frame in each tick that comes a tick late."""

    def __init__(
        self,
        base: GuardedBase,
        policy: Any,
        camera: Camera,
        settings: MissionSettings | None = None,
        *,
        blind: bool = False,
    ) -> None:
        self._base, self._camera, self._blind = base, camera, blind
        self._trip = Trip.starting(base.world)
        self._blocked: set[int] = set()
        body = base.world.body.footprint
        self._mission = Mission(
            lambda: policy, settings or MissionSettings(), self._send, body=body
        )

    def follow(self, wordings: Sequence[str]) -> Trip:
        base, mission, trip = self._base, self._mission, self._trip
        mission.start(list(wordings), base.now)
        while mission.running:
            self._tick()
        base.rest()
        trip.note_place(base.world)
        for report in trip.decisions:
            trip.note_command(report.step.command, blocked=report.step.step in self._blocked)
        return replace(trip, status=mission.status, contacts=base.contacts + base.falls)

    def _tick(self) -> None:
        base, mission, world = self._base, self._mission, self._base.world
        stamp, pose, odometry = base.now.stamp, world.pose, world.odometry
        base.tick()
        news, base.news = base.news, []
        for one in news:
            self._hear(one)
        if math.dist(world.pose.xy, self._trip.poses[-1].xy) > 1.1 * STEP_M:
            self._trip.note_place(world)
        for stream in ("colour", "depth"):
            mission.hear(stream, stamp, base.now)
        if mission.wants(stamp, base.now):
            here, world.pose = world.pose, pose
            frame, world.pose = self._observe(), here
            self._trip.note_place(world)
            mission.decide(*frame, odometry, stamp, lambda: base.now, self._camera)
        mission.watch(base.now, drive_listens=True)

    def _observe(self) -> Frame:
        frame = self._base.world.observe(self._camera)
        return Frame(*map(np.zeros_like, frame)) if self._blind else frame

    def _hear(self, news: StepEnding | StepResult) -> None:
        if isinstance(news, StepEnding):
            self._mission.hear_ending(news)
            return
        if news.outcome == "blocked":
            self._blocked.add(news.step)
        self._mission.finish_step(news, self._base.now)

    def _send(self, value: Status | Step | DecisionReport) -> None:
        if isinstance(value, Step):
            self._base.take_step(value)
        elif isinstance(value, DecisionReport):
            self._trip.decisions.append(value)

"""Noticing that a camera's streams have failed, and saying how."""

from __future__ import annotations

from vln_robot.core.moment import Moment
from vln_robot.execution.protocol import Fault, Reason


class CameraWatch:
    """For one run. `depth_advice` says how to turn this camera's depth on."""

    def __init__(self, timeout_s: float, depth_advice: str = "") -> None:
        self._timeout_s = timeout_s
        self._depth_advice = depth_advice or "turn depth on in the camera's driver"
        self._heard_at: dict[str, Moment] = {}
        self._stamps: dict[str, float] = {}
        self._lag_s: dict[str, float] = {}

    def hear(self, stream: str, stamp: float, now: Moment) -> None:
        """An image that repeats its stamp is a frozen camera's, and doesn't count."""
        if self._stamps.get(stream) != stamp:
            self._heard_at[stream], self._stamps[stream] = now, stamp
            self._lag_s[stream] = now.stamp - stamp

    def excuse(self, now: Moment) -> None:
        """The time until now isn't held against the camera."""
        self._heard_at = dict.fromkeys(self._heard_at, now)

    def fault(self, now: Moment, *, moving: bool) -> Fault | None:
        for stream, heard_at in self._heard_at.items():
            if now.since(heard_at) > self._timeout_s:
                return (
                    Reason.NO_CAMERA,
                    f"the {stream} images stopped, or come slower than "
                    f"{1 / self._timeout_s:g} Hz: check the driver and cable; if they "
                    "are large and best effort, publish them reliably, smaller or compressed",
                )
            if moving and self._lag_s[stream] > self._timeout_s:
                return Reason.CLOCK_SKEW, f"the {stream} images are late: check the link's load"
        return None

    def missing(self) -> Fault | None:
        streams = [stream for stream in ("colour", "depth") if stream not in self._stamps]
        if not streams:
            return None
        advice = f", and {self._depth_advice}" if "depth" in streams else ""
        return Reason.NO_CAMERA, f"no {' or '.join(streams)} image came: check the topics{advice}"

    def skew(self, now: Moment) -> Fault:
        """Why none of the images that came was fresh."""
        return (
            Reason.CLOCK_SKEW,
            f"images are stamped {-max(self._lag_s.values(), key=abs):+.1f} s from this node's "
            f"clock: {now.clock_advice}",
        )

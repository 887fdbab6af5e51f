"""Time as the nodes' logic is given it, so that the logic needs no clock of its own."""

from __future__ import annotations

from typing import NamedTuple


class Moment(NamedTuple):
    stamp: float  # the ROS clock, which messages are stamped with
    steady: float  # a clock that never jumps
    simulated: bool = False

    def since(self, earlier: Moment) -> float:
        """Seconds, for timeouts. Simulated time must pass too, so a pause is no fault."""
        elapsed = self.steady - earlier.steady
        return min(elapsed, abs(self.stamp - earlier.stamp)) if self.simulated else elapsed

"""Time as the nodes' logic is given it, so that the logic needs no clock of its own."""

from __future__ import annotations

from typing import Any, NamedTuple

LONGEST_SIMULATED_STEP_S = 5.0


class Moment(NamedTuple):
    stamp: float  # the ROS clock, which messages are stamped with
    steady: float  # a clock that never jumps
    simulated: bool = False

    @property
    def started(self) -> bool:
        """With `use_sim_time`, a node's clock reads 0 until it first hears `/clock`."""
        return self.stamp > 0 or not self.simulated

    @property
    def clock_advice(self) -> str:
        """What to do about a stamp that is far from this."""
        if self.started:
            return "synchronise the clocks, and check use_sim_time"
        return "use_sim_time is set, but /clock hasn't started: run the simulator, or unset it"

    def since(self, earlier: Moment) -> float:
        """Seconds, for timeouts. Simulated time must pass too, so a pause is no fault."""
        elapsed = self.steady - earlier.steady
        if self.simulated and earlier.started:
            return min(elapsed, abs(self.stamp - earlier.stamp))
        return elapsed

    def earlier(self, seconds: float) -> Moment:
        """Never later: a stamp from the future buys no time."""
        seconds = max(0.0, seconds)
        steady = self.steady if self.simulated else self.steady - seconds
        return Moment(self.stamp - seconds, steady, self.simulated)

    def jumped(self, earlier: Moment, by_s: float) -> bool:
        """Whether the ROS clock was set. A simulator's may run at any speed, but in small steps."""
        elapsed = self.stamp - earlier.stamp
        if self.simulated:
            return earlier.started and not -by_s < elapsed < LONGEST_SIMULATED_STEP_S
        return abs(elapsed - (self.steady - earlier.steady)) > by_s


def seconds(message: Any) -> float:
    """The stamp of a message that has a header."""
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9

"""Telling the user how a run is going."""

from __future__ import annotations

import argparse
import signal
from typing import TYPE_CHECKING

from vln_robot.cli.options import say

if TYPE_CHECKING:
    from vln_robot.execution.protocol import Status

EVERY_STEPS = 5


def stop_signals_interrupt() -> None:
    """A closed terminal or a `kill` then cancels the run, as Ctrl-C does."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)


class Progress:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._shown, self._introduced = 0, False

    def show(self, status: Status) -> None:
        if status.kind and not self._introduced:
            self._introduced = True
            detail = f": {status.message}" if status.state == "running" and status.message else ""
            say(self._args, f"Understood as a {status.kind}{detail}.")
            if status.unknown_words:
                say(self._args, f"Unknown words: {', '.join(status.unknown_words)}")
        if status.step >= self._shown + EVERY_STEPS:
            self._shown = status.step
            bar = "#" * round(20 * status.progress)
            say(self._args, f"  step {status.step:3}  [{bar:.<20}] {status.progress:4.0%}")


def ending(status: Status) -> str:
    if status.succeeded and status.kind in ("stop", "motion"):
        return "The robot is at rest." if status.kind == "stop" else "Done."
    if status.succeeded:
        sure = "" if status.confidence is None else f", with {status.confidence:.0%} confidence"
        return f"Arrived after {status.step} steps{sure}."
    return f"{status.state} after {status.step} steps ({status.reason.value}): {status.message}"

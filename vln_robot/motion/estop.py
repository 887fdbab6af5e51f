"""An e-stop that stays pressed: through a restart, and whatever a second source says."""

from __future__ import annotations

import math
import os
from pathlib import Path

from vln_robot.core.files import replacing

QUIET_S = 2.0  # a false that follows another sooner than this is a source's idle signal
_SHARED = "pressed, while vln/estop had several publishers\n"


def estop_file(domain_id: int, namespace: str) -> Path:
    home = Path(os.environ.get("ROS_HOME") or Path.home() / ".ros")
    return home / "vln_robot" / namespace.strip("/") / f"estop_in_domain_{domain_id}"


class EstopLatch:
    """It starts as `save` left it, and is pressed if its file exists.

    A `Bool` names no sender. So false releases it only while the topic has one publisher, and not
    if that one is merely left over from several and goes on saying what it said before.
    """

    def __init__(self, file: Path) -> None:
        self._file, self._last_false_s = file, -math.inf
        try:
            self.pressed, self._shared = True, file.read_bytes() == _SHARED.encode()
        except (FileNotFoundError, NotADirectoryError):
            self.pressed = self._shared = False
        except OSError:
            self.pressed = self._shared = True
        self._restored, self._saved = self.pressed, (self.pressed, self._shared)

    def press(self, publishers: int) -> None:
        self.pressed, self._shared = True, self._shared or publishers > 1

    def hear_false(self, publishers: int, time_s: float, *, live: bool) -> None:
        """Unless `live`, it may have been latched long ago."""
        idle = not live or self._restored or time_s - self._last_false_s < QUIET_S
        if live:
            self._last_false_s, self._restored = time_s, False
        if self.pressed and publishers > 1:
            self.press(publishers)
        elif self.pressed and not (self._shared and idle):
            self.release()

    def release(self) -> None:
        self.pressed = self._shared = self._restored = False

    def save(self) -> None:
        """Call it after each change, once the robot has been stopped. Raises `OSError`."""
        if (state := (self.pressed, self._shared)) == self._saved:
            return
        self._saved = state
        if self.pressed:
            with replacing(self._file) as scratch:
                scratch.write_text(_SHARED if self._shared else "pressed\n")
        else:
            self._file.unlink(missing_ok=True)

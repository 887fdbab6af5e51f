"""Which readings are evidence. One that is late, empty or unchanged in motion has seen nothing."""

from __future__ import annotations

import numpy as np

from vln_robot.camera import Camera
from vln_robot.core.moment import Moment
from vln_robot.core.pose import Pose
from vln_robot.execution.protocol import Fault, Reason
from vln_robot.motion.guard import Guard
from vln_robot.motion.mount_check import MountCheck
from vln_robot.motion.scan import Scan
from vln_robot.motion.track import apart
from vln_robot.motion.trail import Trail

DEPTH, LASER, ODOMETRY = "depth image", "laser scan", "odometry"
MOVED_M, MOVED_RAD = 0.01, 0.02  # after which no working sensor gives the same reading again

_NO_ODOMETRY = Reason.NO_ODOMETRY, "no current odometry: check its topic"
_EMPTY_DEPTH = (
    Reason.NO_OBSTACLE_SENSOR,
    "the depth image is empty: uncover the camera, move the robot back, or check its driver",
)
_EMPTY_SCAN = (
    Reason.NO_OBSTACLE_SENSOR,
    "the laser scan has no returns: uncover the laser, or check its motor and its driver",
)


class SensorMonitor:
    """Passes evidence on to the guard, and knows when each sensor last gave some."""

    def __init__(self, guard: Guard, odom_timeout_s: float, sensor_timeout_s: float) -> None:
        self.trail, self.mount_check = Trail(), MountCheck()
        self._guard = guard
        self._timeouts_s = dict.fromkeys((DEPTH, LASER), sensor_timeout_s)
        self._timeouts_s[ODOMETRY] = odom_timeout_s
        self._heard: dict[str, Moment | None] = {ODOMETRY: None}
        self._stamps: dict[str, float] = {}
        self._contents: dict[str, tuple[bytes, Pose | None]] = {}  # and where it first repeated
        self._complaints: dict[str, Fault] = {}

    @property
    def any_expected(self) -> bool:
        return DEPTH in self._heard or LASER in self._heard

    @property
    def complaint(self) -> Fault | None:
        """About the newest reading of any sensor, whether or not its time is up."""
        return next(iter(self._complaints.values()), None)

    def forget_poses(self) -> None:
        """For when the odometry has jumped."""
        self.trail.clear()
        self._contents.clear()

    def expect(self, name: str) -> None:
        """From now on, the robot moves only while this sensor gives evidence."""
        self._heard.setdefault(name, None)

    def is_current(self, name: str, stamp: float, now: Moment) -> bool:
        """False for a reading that repeats its stamp, or whose stamp is far from now."""
        self.expect(name)
        repeat, self._stamps[name] = self._stamps.get(name) == stamp, stamp
        current = not repeat and abs(now.stamp - stamp) <= self._timeouts_s[name]
        if not (current or repeat):
            message = (
                f"the {name} is stamped {stamp - now.stamp:+.1f} s from this node's clock: "
                f"{now.clock_advice}"
            )
            self.complain(name, (Reason.CLOCK_SKEW, message))
        return current

    def hear(self, name: str, stamp: float, now: Moment) -> None:
        """Its timeout runs from when the reading was taken."""
        self._heard[name] = now.earlier(now.stamp - stamp)
        self._complaints.pop(name, None)

    def complain(self, name: str, fault: Fault) -> None:
        """Says why a sensor is unusable, for when its time is up."""
        self._complaints[name] = fault

    def see_depth(
        self, depth: np.ndarray, camera: Camera, stamp: float, now: Moment, *, guessed: bool = False
    ) -> None:
        """`guessed` says that the camera's mount is only a preset's, or the default."""
        if (base := self.trail.at(stamp)) is None:
            return
        seeing = self._guard.shows_something(depth)
        if seeing and self._is_stuck(DEPTH, depth[::2, ::2], base):
            return
        camera = self.mount_check.checked(camera, depth, base, now.steady, guessed=guessed)
        lens = camera.depth_intrinsics(*depth.shape[::-1])
        self._guard.see_depth(depth, lens, base @ camera.depth_to_base, now.steady, seeing)
        if seeing or self._guard.view_is_blocked:
            self.hear(DEPTH, stamp, now)
        else:
            self.complain(DEPTH, _EMPTY_DEPTH)

    def see_scan(self, scan: Scan, laser_to_base: np.ndarray, stamp: float, now: Moment) -> None:
        if (base := self.trail.at(stamp)) is None:
            return
        if not scan.has_returns_beyond(self._guard.footprint.reach_m):
            self.complain(LASER, _EMPTY_SCAN)
        elif not self._is_stuck(LASER, scan.ranges, base):
            self._guard.see_scan(*scan, base @ laser_to_base)
            self.hear(LASER, stamp, now)

    def fault(self, name: str, now: Moment) -> Fault | None:
        """Why this sensor stops the robot now; None too for one that isn't expected."""
        heard_at = self._heard.get(name, now)
        if heard_at and now.since(heard_at) <= self._timeouts_s[name]:
            return None
        silent = Reason.NO_OBSTACLE_SENSOR, f"no current {name}: check its driver"
        return self._complaints.get(name, _NO_ODOMETRY if name == ODOMETRY else silent)

    def _is_stuck(self, name: str, values: np.ndarray, base: np.ndarray) -> bool:
        """Motion counts from the first repeat: odometry may have lagged the reading itself."""
        content, pose = values.tobytes(), Pose.of_matrix(base)
        before, repeated_at = self._contents.get(name, (None, None))
        repeated_at = (repeated_at or pose) if content == before else None
        self._contents[name] = content, repeated_at
        stuck = repeated_at is not None and apart(repeated_at, pose, MOVED_M, MOVED_RAD)
        if stuck:
            message = f"the {name} stays the same while the robot moves: restart its driver"
            self.complain(name, (Reason.NO_OBSTACLE_SENSOR, message))
        return stuck

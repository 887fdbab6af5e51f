"""The depth camera's mount as the guard uses it: checked against the floor, and corrected."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from vln_robot.camera import Camera
from vln_robot.camera.mount import ONE_VIEW_M, disagreement, measure_mount, mount_spec, tilt_deg
from vln_robot.core.footprint import FLOOR_M
from vln_robot.execution.protocol import Fault, Reason

PERIOD_S = 0.5
# Further from the stated floor, a plane may as well be a bed, a ramp or the foot of some stairs.
MOST_CORRECTED_M, MOST_CORRECTED_DEG = FLOOR_M, 5.0
_UNCHECKED = (
    Reason.NONE,
    "the camera's mount is a guess, and no floor has been seen to check it by: "
    "face open floor, or give the camera's height and pitch",
)


class MountCheck:
    """Looks for the floor in each run until it is found; all the time, if the mount was wrong."""

    def __init__(self) -> None:
        self._stated: Camera | None = None
        self._corrected: Camera | None = None
        self._guessed = self._floor_found = False
        self._contradiction: Fault | None = None
        self.begin_run()

    def begin_run(self) -> None:
        self._due_s = -math.inf

    @property
    def objection(self) -> Fault | None:
        """To driving. Turning on the spot is how the floor is found."""
        unchecked = self._guessed and not self._floor_found
        return self._contradiction or (_UNCHECKED if unchecked else None)

    @property
    def correction(self) -> str:
        stated, corrected = self._stated, self._corrected
        return disagreement(stated, corrected) if stated and corrected else ""

    def checked(
        self, camera: Camera, depth: np.ndarray, base: np.ndarray, time_s: float, *, guessed: bool
    ) -> Camera:
        """The camera to use this image with. `base` is the base's pose when it was taken."""
        if not self._stated or disagreement(self._stated, camera):  # a head has moved
            self._stated, self._corrected, self._contradiction = camera, None, None
            self._floor_found, self._due_s = False, min(self._due_s, time_s + PERIOD_S)
        self._guessed = guessed
        if time_s >= self._due_s:
            self._due_s = time_s + PERIOD_S
            used = self._applied(camera)
            if measured := measure_mount(used, [depth], [base], ONE_VIEW_M):
                self._weigh(camera, measured)
        return self._applied(camera)

    def _applied(self, camera: Camera) -> Camera:
        """The floor says nothing of x, y and yaw, which may change as a head pans."""
        if not (floor := self._corrected):
            return camera
        return replace(camera, height=floor.height, pitch=floor.pitch, roll=floor.roll)

    def _weigh(self, stated: Camera, measured: Camera) -> None:
        raised_m = stated.height - measured.height
        level = tilt_deg(stated, measured) <= MOST_CORRECTED_DEG
        if level and abs(raised_m) <= MOST_CORRECTED_M:
            self._floor_found, self._contradiction = True, None
            self._corrected = measured if disagreement(stated, measured) else None
            if not self._corrected:
                self._due_s = math.inf
        elif level and raised_m > 0 and (self._floor_found or not self._guessed):
            return  # furniture; were it the floor, the guard would take it for an obstacle
        else:
            cure = f"if it faces level floor, correct TF or set camera to {mount_spec(measured)}"
            self._contradiction = Reason.BAD_MOUNT, f"{disagreement(stated, measured)}: {cure}"

"""What a model's RGB encoder makes of a single picture."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from vln_robot.camera.resize import resize_color
from vln_robot.core.errors import InputError
from vln_robot.runtime.bundle import REFERENCE, Bundle
from vln_robot.runtime.onnx_session import OnnxSession

ZOOM = 0.62  # of each side, that one of the four closer views covers
_NOT_THINGS = ("nearness", "another room")
# Everyday names that cover several of the encoder's.
_BROADER = {
    "table": ("table", "coffee table", "dining table", "desk", "nightstand"),
    "chair": ("chair", "armchair", "stool"),
    "plant": ("plant", "vase"),
    "wardrobe": ("wardrobe", "cabinet", "dresser"),
}


class Recognition(NamedTuple):
    room: str
    rooms: dict[str, float]  # each from 0 to 1, as are the objects' scores
    objects: dict[str, float]
    cells: dict[str, np.ndarray]  # (rows, columns) for each of the encoder's things, in one view


class Recogniser:
    """A robot sees a room in many frames, so a picture is looked at whole and in four parts."""

    def __init__(self, bundle: Bundle, session: OnnxSession) -> None:
        self._manifest, self._session = bundle.manifest, session
        if not bundle.manifest.detections:
            raise InputError(f"the encoder of {bundle.folder} names nothing: use --model default")
        session.use(bundle.encoder_weights(REFERENCE))
        self._gain = bundle.gain()[: len(bundle.manifest.detections)]

    def __call__(self, rgb: np.ndarray, *, closer: bool = True) -> Recognition:
        height, width = (max(1, round(ZOOM * side)) for side in rgb.shape[:2])
        rows, columns = (slice(height), slice(-height, None)), (slice(width), slice(-width, None))
        views = [rgb, *(rgb[down, across] for down in rows for across in columns if closer)]
        maps = dict(
            zip(self._manifest.detections, np.stack(list(map(self._encode, views)), 1), strict=True)
        )
        share = np.array([4.0, 1, 1, 1, 1][: len(views)])  # the whole counts as much as the parts
        rooms = {
            name: float(np.average(maps[name].mean((1, 2)), weights=share))
            for name in self._manifest.rooms
        }
        things = {name: cells for name, cells in maps.items() if name not in (*rooms, *_NOT_THINGS)}
        broad = {
            name: np.max([things[one] for one in kinds if one in things], 0)
            for name, kinds in _BROADER.items()
        }
        peaks = {name: cells.max((1, 2)) for name, cells in (things | broad).items()}
        objects = {name: float(own[0] + own.max()) / 2 for name, own in peaks.items()}
        whole = {name: cells[0] for name, cells in things.items()}
        return Recognition(max(rooms, key=lambda name: rooms[name]), rooms, objects, whole)

    def _encode(self, rgb: np.ndarray) -> np.ndarray:
        """(detections, rows, columns)"""
        config = self._manifest.architecture.rgb
        cells = self._session.encode_color(resize_color(rgb, (config.image_size,) * 2))
        return (cells[:, : len(self._gain)] / self._gain).clip(0, 1).T.reshape(-1, *config.grid)

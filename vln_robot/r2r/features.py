"""What each of a place's 36 views holds: ResNet features from a file, labels, or nothing."""

from __future__ import annotations

import base64
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np

from vln_robot.core.errors import InputError
from vln_robot.core.files import read_json, reading, replacing
from vln_robot.core.settings import Record
from vln_robot.r2r.graph import HEADINGS, VIEW_RAD, VIEWS, Atlas, Building

OBJECT_WORDS = 40
FADE_M = 4.0  # what is this far counts for 1/e


class Labels(Record, frozen=True):
    """The rooms and the words for objects that have a channel."""

    rooms: list[str]
    objects: list[str]

    @classmethod
    def of(cls, atlas: Atlas) -> Labels:
        places = [place for one in atlas.buildings.values() for place in one.places]
        words = Counter(word for place in places for name in place.objects for word in name.split())
        common = sorted(word for word, _ in words.most_common(OBJECT_WORDS))
        return cls(sorted({place.room for place in places} - {""}), common)

    def views(self, building: Building) -> np.ndarray:
        """(N, 36, D). A place's labels show in the views that face it, fading with distance.

        The channels are the labels of the neighbours in a view, then of all places in sight in it,
        then of the place itself, and last how far and how much one sees.
        """
        count, own = len(building.names), self._own(building)
        near, far = np.zeros((2, count, VIEWS, own.shape[1]), np.float32)
        reach = np.zeros((count, VIEWS, 3), np.float32)
        start, end = np.nonzero(building.in_sight)
        heading, _, length, view = building.directions(start, end)
        linked, fade = building.linked[start, end], np.exp(-length / FADE_M)
        np.maximum.at(near, (start[linked], view[linked]), own[end[linked]])
        np.maximum.at(reach[..., 0], (start[linked], view[linked]), length[linked] / FADE_M)
        for side in (-1, 0, 1):  # a view is 60° wide, so they overlap
            column = (view + side) % HEADINGS
            weight = np.cos(1.5 * np.angle(np.exp(1j * (heading - column * VIEW_RAD)))).clip(0)
            slot = start, view // HEADINGS * HEADINGS + column
            np.maximum.at(far, slot, (2 * weight * fade)[:, None] * own[end])
            np.maximum.at(reach[..., 1], slot, weight * (1 - fade))
            np.add.at(reach[..., 2], slot, weight / 8)
        here = np.broadcast_to(own[:, None], near.shape)
        return np.concatenate([near, far, here, np.tanh(reach)], -1).astype(np.float16)

    def _own(self, building: Building) -> np.ndarray:
        rows = []
        for place in building.places:
            words = Counter(word for name in place.objects for word in name.lower().split())
            room = [float(name == place.room.lower()) for name in self.rooms]
            rows.append(room + [1 - 0.5 ** words[word] for word in self.objects])
        return np.array(rows, np.float32)


class Features:
    """`source` is `labels`, `none`, or the TSV of ResNet features that R2R comes with."""

    def __init__(self, source: str, labels: Labels | None, atlas: Atlas) -> None:
        self._rows: np.ndarray = np.arange(len(atlas.names))
        if source == "none":
            self._table = np.zeros((len(atlas.names), VIEWS, 1), np.float16)
        elif labels:
            self._table = np.concatenate([labels.views(one) for one in atlas.buildings.values()])
        else:
            self._table, rows = _converted(Path(source).expanduser())
            keys = [f"{scan} {name}" for scan, one in atlas.buildings.items() for name in one.names]
            if missing := [key for key in keys if key not in rows]:
                raise InputError(f"{source} lacks {len(missing)} viewpoints, such as {missing[0]}")
            self._rows = np.array([rows[key] for key in keys])
        self.size = self._table.shape[2]

    def __getitem__(self, places: np.ndarray) -> np.ndarray:
        return self._table[self._rows[places]]


def _converted(tsv: Path) -> tuple[np.ndarray, dict[str, int]]:
    """The file as a memory-mapped array, written beside it once; and each viewpoint's row."""
    array, index = tsv.with_name(f"{tsv.name}.fp16"), tsv.with_name(f"{tsv.name}.json")
    with reading(tsv, "R2R's features (or `labels` or `none`)"):
        if not (index.exists() and array.exists() and index.stat().st_mtime >= tsv.stat().st_mtime):
            _convert(tsv, array, index)
        keys = read_json(index, list[str], "the features' index")
        table = np.memmap(array, np.float16, "r").reshape(len(keys), VIEWS, -1)
    return table, {key: row for row, key in enumerate(keys)}


def _convert(tsv: Path, array: Path, index: Path) -> None:
    """Each line has a scan, a viewpoint, three numbers, and 36 × D float32 in base64."""
    keys, sizes = [], set()
    with (
        tsv.open(encoding="utf-8-sig") as lines,
        replacing(array) as scratch,
        scratch.open("wb") as out,
    ):
        for line in filter(str.strip, lines):
            scan, viewpoint, *_, text = line.strip().split("\t")
            values = np.frombuffer(base64.b64decode(text, validate=True), "<f4").reshape(VIEWS, -1)
            sizes.add(values.shape[1])
            if len(sizes) > 1:
                raise ValueError(f"viewpoint {viewpoint} has another size than those before it")
            out.write(values.astype(np.float16).tobytes())
            keys.append(f"{scan} {viewpoint}")
    with replacing(index) as scratch:
        scratch.write_bytes(msgspec.json.encode(keys))

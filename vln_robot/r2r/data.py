"""R2R's files: routes, connectivity graphs and labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec

from vln_robot.core.files import read_json, reading
from vln_robot.language.vocabulary import Vocabulary, tidy, tokenize
from vln_robot.r2r.graph import Atlas, Building, Place

LEAST_USES = 5  # of a word in training, for it to have an id
SCORED_WORDINGS = 3  # the benchmark ignores a fourth


class Route(msgspec.Struct, frozen=True):
    path_id: int
    scan: str
    path: Annotated[list[str], msgspec.Meta(min_length=1)]
    heading: float
    instructions: Annotated[list[str], msgspec.Meta(min_length=1)]


class _Viewpoint(msgspec.Struct):
    image_id: str
    pose: Annotated[list[float], msgspec.Meta(min_length=16, max_length=16)]
    included: bool
    unobstructed: list[bool]
    visible: list[bool] = []


class Data:
    """A folder with R2R_SPLIT.json, connectivity/ and, if there are labels, labels/."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser()

    @property
    def has_labels(self) -> bool:
        return (self.folder / "labels").is_dir()

    def routes(self, split: str) -> list[Route]:
        return read_json(self.folder / f"R2R_{split}.json", list[Route], "R2R's routes")

    def atlas(self, routes: Iterable[Route], *, labelled: bool) -> Atlas:
        scans = sorted({route.scan for route in routes})
        return Atlas({scan: self._building(scan, labelled) for scan in scans})

    def _building(self, scan: str, labelled: bool) -> Building:
        path = self.folder / "connectivity" / f"{scan}_connectivity.json"
        points = read_json(path, list[_Viewpoint], "a connectivity graph")
        rooms, objects = (self._rooms.get(scan, {}), self._objects(scan)) if labelled else ({}, {})
        places = {
            one.image_id: Place(
                (one.pose[3], one.pose[7], one.pose[11]),
                rooms.get(one.image_id, ""),
                objects.get(one.image_id, ()),
            )
            for one in points
            if one.included
        }
        ways, sights = (
            [
                (one.image_id, other.image_id)
                for one in points
                for other, flag in zip(points, getattr(one, kind), strict=False)
                if flag and one.included and other.included
            ]
            for kind in ("unobstructed", "visible")
        )
        return Building(places, ways, sights)

    @cached_property
    def _rooms(self) -> dict[str, dict[str, str]]:
        folder = self.folder / "labels"
        lines = read_json(folder / "house_pano_info.json", dict[str, dict[str, int]], "room labels")
        with reading(folder / "region_label.txt", "the names of rooms"):
            text = (folder / "region_label.txt").read_text("utf-8-sig")
            names = dict(
                enumerate(
                    line.split(",")[1].split("/")[0].strip()
                    for line in text.split("\n")
                    if "," in line
                )
            )
        return {
            scan: {name: names.get(line, "") for name, line in own.items()}
            for scan, own in lines.items()
        }

    def _objects(self, scan: str) -> dict[str, list[str]]:
        """Only their names: the files' headings and distances are uniform noise."""
        path = self.folder / "labels" / "objects" / f"{scan}.json"
        seen = read_json(path, dict[str, list[dict[str, Any]]], "object labels")
        return {
            name: [kind for entry in entries for kind in entry] for name, entries in seen.items()
        }


def vocabulary_of(routes: Iterable[Route]) -> Vocabulary:
    uses = Counter(
        word for route in routes for text in route.instructions for word in tokenize(tidy(text))
    )
    words = ["<pad>", "<unk>", *sorted(word for word, count in uses.items() if count >= LEAST_USES)]
    return Vocabulary(words, core=len(words))

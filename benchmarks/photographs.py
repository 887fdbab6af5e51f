"""How well `see` names the rooms and finds the furniture in real photographs."""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.stats import mannwhitneyu

from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.onnx_session import OnnxSession
from vln_robot.runtime.recognition import Recogniser, Recognition

HOUSES, ROOMS = range(1, 151), ("bathroom", "bedroom", "kitchen")
LEFT_OUT, LEAST_SHARE = {"laptop", "door"}, 0.01


def look(path: Path) -> Recognition:
    return recognise(np.asarray(Image.open(path).convert("RGB")), closer=not args.whole)


def rooms(folder: Path) -> None:
    named = Counter(
        (room, look(folder / f"{house}_{room}.jpg").room) for house in HOUSES for room in ROOMS
    )
    print(
        f"rooms: {sum(named[room, room] for room in ROOMS) / named.total():.1%} of {named.total()}"
    )
    print("mistakes:", {pair: count for pair, count in named.most_common() if pair[0] != pair[1]})


def furniture(folder: Path) -> None:
    """A kind's AUC sets the pictures where its box covers over 1% against those without it."""
    boxes = json.loads((folder / "boxes.json").read_text())
    scores = {name: look(folder / name).objects for name in boxes}
    areas = []
    for kind in sorted({box[0] for own in boxes.values() for box in own} - LEFT_OUT):
        sizes = {name: [w * h for k, _, _, w, h in own if k == kind] for name, own in boxes.items()}
        present = [
            scores[name][kind] for name in boxes if max(sizes[name], default=0) > LEAST_SHARE
        ]
        absent = [scores[name][kind] for name in boxes if not sizes[name]]
        areas.append(mannwhitneyu(present, absent).statistic / len(present) / len(absent))
        print(f"  {kind:12}{areas[-1]:.2f}")
    print(f"furniture: mean AUC {np.mean(areas):.3f} in {len(boxes)} photographs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rooms", type=Path, help="the images of Ahmed and Moustafa's Houses data set"
    )
    parser.add_argument("--furniture", type=Path, help="photographs, with their boxes.json")
    parser.add_argument("--model", default="default")
    parser.add_argument("--whole", action="store_true", help="one view, as of one frame of a run")
    args = parser.parse_args()
    bundle = Bundle.open(args.model)
    recognise = Recogniser(bundle, OnnxSession(bundle, "cpu", "auto", 1))
    if args.rooms:
        rooms(args.rooms)
    if args.furniture:
        furniture(args.furniture)

"""Trains a paper-size navigator briefly on ImageNet's ResNet-50, and checks int8 against fp32."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from reference_view import read_frames
from safetensors.torch import load_file

from vln_robot.adapt.agreement import WORDINGS, Trial, agreement, simulated_trials
from vln_robot.adapt.walks import Images, Rig
from vln_robot.camera import Camera, Intrinsics
from vln_robot.cli.main import main
from vln_robot.evaluate.results import compare, summarise
from vln_robot.evaluate.runner import Evaluation, Evaluator, evaluate
from vln_robot.networks.export import export_bundle
from vln_robot.networks.model import Model
from vln_robot.runtime.architecture import Architecture
from vln_robot.runtime.bundle import REFERENCE, Bundle, Manifest
from vln_robot.runtime.camera_adapter import CameraAdapter
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.train.pretrained import download
from vln_robot.train.wordings import core_vocabulary

IMAGENET = "timm/resnet50.tv_in1k"
BRIEFLY = (
    "imitation.episodes=400 imitation.steps=1000 dagger.rounds=0 batch=8 rate=0.0005 "
    "validation_episodes=20"
)


def untrained(folder: Path, imagenet: str = IMAGENET) -> Bundle:
    """VLN-CE's CMA. There are no ImageNet weights for its depth trunk, which stays random."""
    if not folder.exists():
        torch.manual_seed(0)
        config, vocabulary = Architecture(), core_vocabulary()
        model = Model(config, len(vocabulary))
        if imagenet:
            weights, trunk = load_file(download(imagenet, "model.safetensors")), model.rgb.trunk
            trunk.load_state_dict({name: weights[name] for name in trunk.state_dict()})
        export_bundle(folder, model, vocabulary, Manifest(architecture=config), half=False)
    return Bundle.open(folder)


def real_trials(bundle: Bundle, folder: Path) -> list[Trial]:
    """Each wording on all the frames: forwards, backwards, and both in a mirror."""
    adapter = CameraAdapter(bundle, "none")
    frames = Images.stack([adapter.resized(*one[:2], bundle.camera) for one in read_frames(folder)])
    mirrored = Images(*(np.ascontiguousarray(images[:, :, ::-1]) for images in frames))
    return [
        Trial(wording, images.pick(np.s_[::way]))
        for wording in WORDINGS
        for images in (frames, mirrored)
        for way in (1, -1)
    ]


def report(title: str, bundle: Bundle, trials: Sequence[Trial]) -> None:
    print(title, agreement(bundle, bundle.encoder_weights(REFERENCE), trials), flush=True)


def compare_success(episodes: int = 500) -> None:
    """Of the compact model, from a 640×480 camera."""
    camera = Camera(0.4, color=Intrinsics.from_hfov(640, 480, 70))
    runs = [
        evaluate(
            Evaluator(
                Evaluation(
                    "compact", split="test", episodes=episodes, camera=camera, precision=each
                )
            )
        )
        for each in ("fp32", "int8")
    ]
    rates = [summarise(run)["sr"] for run in runs]
    print(f"compact, 640x480: SR {rates[0]:.1%} to {rates[1]:.1%}", compare(*runs)["sr_interval"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=Path, help="the folder of 7-Scenes frames")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    start, run = untrained(args.folder / "untrained"), args.folder / "run"
    changes = [f"--set={change}" for change in BRIEFLY.split()]
    main(["train", f"--start={start.folder}", f"--output={run}", "--threads=1", *changes])
    for name, bundle in (
        ("paper size", Bundle.open(run / "bundle")),
        ("compact", Bundle.open("compact")),
    ):
        rigs = [Rig(bundle.camera)]
        walks = simulated_trials(bundle, EpisodeDataset("test"), rigs, reproject=False)
        report(f"{name}, test houses:", bundle, walks)
        report(f"{name}, real frames:", bundle, real_trials(bundle, args.frames))
    compare_success()

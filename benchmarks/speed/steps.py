"""A decision, in process, against what VLN-CE's code does."""

import statistics
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
import torch
from int8 import untrained

from vln_robot import Camera, Navigator, VlnError
from vln_robot.adapt.agreement import FRAMES
from vln_robot.camera import Intrinsics
from vln_robot.networks.model import Model
from vln_robot.runtime.architecture import Architecture
from vln_robot.runtime.bundle import REFERENCE
from vln_robot.runtime.encoder_weights import EncoderNotes, EncoderWeights
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.generate import split_episode

VGA, HD = (Camera(0.4, color=Intrinsics.from_hfov(*size, 70)) for size in ((640, 480), (1280, 720)))
ROUNDS, STEPS = 5, 20
Step = Callable[[int], object]


@cache
def record(camera: Camera) -> list[tuple]:
    """Frames and odometry along the oracle's way, all different."""
    world, frames, index = EmbeddedWorld(), [], 0
    while len(frames) < (ROUNDS + 1) * STEPS:
        world.reset(split_episode("val_unseen", index := index + 1, seed=9))
        while action := world.oracle_action():
            frames.append((*world.observe(camera), world.odometry))
            world.step(action)
    return frames


def baseline(device: str) -> Step:
    """The paper-size network in eager fp32 torch, encoding the instruction at every step."""
    model = Model(Architecture(), 2504).eval().to(device)
    tokens, state = torch.ones(1, 1, 30, dtype=torch.long).to(device), torch.zeros(2, 1, 512)
    frames, state = record(Camera().sized(224, 256)), state.to(device)

    @torch.no_grad()
    def step(k: int) -> object:
        rgb, depth = (torch.from_numpy(image[None]).to(device) for image in frames[k][:2])
        seen = model.rgb(rgb)[None], model.depth(depth)[None]
        output = model.policy(*seen, tokens[..., 0], model.text(tokens), tokens > 0, state)
        return output.logits.argmax().item()

    return step


def ours(navigator: Navigator, wordings: int = 1) -> Step:
    frames = record(navigator.bundle.sized(navigator.camera))
    navigator.reset(split_episode("val_unseen", 0).wordings[:wordings])
    return lambda k: navigator.step(*frames[k])


def medians_ms(steps: Mapping[str, Step]) -> dict[str, float]:
    """They take turns, so that all meet the same computer. The first round warms them up."""
    times: dict[str, list[float]] = {name: [] for name in steps}
    for round_ in range(ROUNDS + 1):
        for name, step in steps.items():
            for k in range(round_ * STEPS, (round_ + 1) * STEPS):
                started = time.perf_counter()
                step(k)
                times[name].append(1000 * (time.perf_counter() - started))
    return {name: statistics.median(own[STEPS:]) for name, own in times.items()}


def report(steps: Mapping[str, Step]) -> None:
    times = medians_ms(steps)
    for name, ms in times.items():
        print(f"{name:50}{ms:8.2f} ms{times['baseline'] / ms:7.1f}×", flush=True)


def time_steps(threads: int) -> None:
    torch.set_num_threads(threads)
    with tempfile.TemporaryDirectory() as folder:
        bundle, paper = untrained(Path(folder, "plain"), imagenet=""), Path(folder, "paper")
        frames = np.stack([frame[0] for frame in record(bundle.sized())[:FRAMES]])
        bundle.copy(paper, {REFERENCE: EncoderWeights.of({}, frames, EncoderNotes())})
        steps = {"baseline": baseline("cpu")}
        for title, model, camera, precision, wordings in [
            ("paper size, fp32", paper, None, "fp32", 1),
            ("paper size, int8", paper, None, "int8", 1),
            ("paper size, int8, three wordings", paper, None, "int8", 3),
            ("default, fp32", "default", None, "fp32", 1),
            ("default", "default", None, "auto", 1),
            ("default, 640x480", "default", VGA, "auto", 1),
            ("default, 640x480, three wordings", "default", VGA, "auto", 3),
            ("default, 1280x720", "default", HD, "auto", 1),
            ("compact", "compact", None, "auto", 1),
            ("compact, 640x480", "compact", VGA, "auto", 1),
        ]:
            steps[title] = ours(Navigator.load(model, camera, "cpu", precision, threads), wordings)
        report(steps)
        if torch.cuda.is_available():
            print(f"Paper size, on {torch.cuda.get_device_name()}:")
            report({"baseline": baseline("cuda"), **_on_the_gpu(paper)})


def _on_the_gpu(model: Path) -> dict[str, Step]:
    steps = {}
    for backend in ("onnx", "tensorrt", "torch"):
        for precision in ("fp32", "fp16"):
            try:
                navigator = Navigator.load(model, None, "cuda", precision, backend=backend)
            except VlnError as error:
                print(f"{backend}: {error}")
            else:
                steps[f"{backend}, {precision}"] = ours(navigator)
    return steps

"""Times a decision against what VLN-CE's code does, and the other work of the package."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import trimesh

from vln_robot import Camera, Navigator
from vln_robot.camera import Intrinsics
from vln_robot.networks.model import Model
from vln_robot.runtime.architecture import Architecture
from vln_robot.sim.course import Course
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.generate import split_episode

VGA = Camera(height=0.4, color=Intrinsics.from_hfov(640, 480, 70))


def report(name: str, work: Callable[[int], object], repeats: int = 100) -> None:
    times = []
    for index in range(repeats + 3):
        started = time.perf_counter()
        work(index)
        times.append(time.perf_counter() - started)
    print(f"{name:62}{1000 * statistics.median(times[3:]):8.2f} ms", flush=True)


def eager_paper_size_step() -> Callable[[int], object]:
    """ResNet-50 CMA in eager fp32 torch, encoding the instruction at every step."""
    model, tokens = Model(Architecture(), 2504).eval(), torch.ones(1, 1, 30, dtype=torch.long)
    rgb, depth = torch.zeros(1, 224, 224, 3, dtype=torch.uint8), torch.ones(1, 256, 256)

    @torch.no_grad()
    def step(_: int) -> object:
        seen = model.rgb(rgb)[None], model.depth(depth)[None]
        return model.policy(
            *seen, tokens[..., 0], model.text(tokens), tokens > 0, torch.zeros(2, 1, 512)
        )

    return step


def record(camera: Camera, steps: int = 103) -> list[tuple[np.ndarray, np.ndarray, object]]:
    """Frames and odometry along the oracle's way, all different."""
    world, frames = EmbeddedWorld(), []
    for index in range(steps):
        world.reset(split_episode("val_unseen", index, seed=9))
        while (action := world.oracle_action()) and len(frames) < steps:
            frames.append((*world.observe(camera), world.odometry))
            world.step(action)
        if len(frames) == steps:
            break
    return frames


def write_large_scan(world: EmbeddedWorld, path: Path) -> int:
    """The world's house, cut into over a million triangles."""
    corners = world.scene.mesh.corners.reshape(-1, 3)
    mesh = trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3))
    while len(mesh.faces) < 10**6:
        mesh = mesh.subdivide()
    mesh.export(path)
    return len(mesh.faces)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    report("baseline: paper-size step in eager torch", eager_paper_size_step(), 20)
    wordings = split_episode("val_unseen", 0).wordings
    hd = Camera(height=0.4, color=Intrinsics.from_hfov(1280, 720, 70))
    for title, camera, count, precision in [
        ("reference camera, fp32", None, 1, "fp32"),
        ("reference camera", None, 1, "auto"),
        ("reference camera, three wordings", None, 3, "auto"),
        ("640x480, re-rendered", VGA, 1, "auto"),
        ("1280x720, re-rendered", hd, 1, "auto"),
    ]:
        navigator = Navigator.load(args.model, camera, "cpu", precision, args.threads)
        frames = record(navigator.bundle.sized(camera))
        navigator.reset(wordings[:count])
        report(f"step: {title}", lambda k, n=navigator, f=frames: n.step(*f[k]))

    world = EmbeddedWorld()
    report(
        "a new house and episode", lambda k: world.reset(split_episode("test", 5 * k, seed=9)), 30
    )
    for title, camera in (("96x96", Camera().sized(96, 96)), ("640x480", VGA)):
        report(f"render {title}", lambda _, c=camera: (world.move(0, 0.3), world.observe(c)))

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scan.glb")
        triangles, started = write_large_scan(world, path), time.perf_counter()
        scan = Course(data=str(path))
        world.reset(scan.episode(0))
        print(f"open {triangles} triangles, with routes: {time.perf_counter() - started:.1f} s")
        report("render 640x480 of it", lambda _: (world.move(0, 0.3), world.observe(VGA)), 20)


if __name__ == "__main__":
    main()

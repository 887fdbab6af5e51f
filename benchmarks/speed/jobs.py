"""The other work of the package, at a usual size and at about ten times that."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
import trimesh
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from steps import VGA, record

from vln_robot.adapt.samples import Footage, Samples
from vln_robot.camera import Camera, Intrinsics
from vln_robot.camera.stream import IMAGE
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.generate import ROUTES_PER_HOUSE, split_episode

Work = Callable[[], object]


def vln_robot(*arguments: object) -> Work:
    command = [sys.executable, "-m", "vln_robot", *map(str, arguments)]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    return partial(subprocess.run, command, check=True, capture_output=True, env=environment)


def report(title: str, prepare: Callable[[int], Work], small: int, large: int) -> None:
    seconds = []
    for work in map(prepare, (small, large)):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    growth = f"{large / small:.1f}× the job in {seconds[1] / seconds[0]:.1f}× the time"
    print(
        f"{title.format(small, large):62}{seconds[0]:7.2f}{seconds[1]:7.2f} s  {growth}", flush=True
    )


def houses(count: int) -> Work:
    world = EmbeddedWorld()
    return lambda: [
        world.reset(split_episode("test", ROUTES_PER_HOUSE * k, seed=count)) for k in range(count)
    ]


def frames(world: EmbeddedWorld, width: int) -> Work:
    camera = Camera(0.4, color=Intrinsics.from_hfov(width, width * 3 // 4, 70))
    world.observe(camera)
    return lambda: [(world.move(0, 0.3), world.observe(camera)) for _ in range(100)]


def scan(folder: Path, triangles: int) -> Work:
    """A generated house, cut into that many triangles."""
    world, path = EmbeddedWorld(), folder / f"{triangles}.glb"
    world.reset(split_episode("test", 0, seed=9))
    corners = world.scene.mesh.corners.reshape(-1, 3)
    mesh = trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3))
    while (more := (triangles - len(mesh.faces)) // 3) > 0:
        mesh = mesh.subdivide(np.arange(min(more, len(mesh.faces))))
    mesh.export(path)
    return lambda: (world.reset(EpisodeDataset(data=str(path)).episode(0)), frames(world, 640)())


def training(folder: Path, steps: int) -> Work:
    changes = f"imitation.episodes={steps} imitation.steps={steps} dagger.rounds=0"
    options = [f"--set={change}" for change in [*changes.split(), "validation_episodes=0"]]
    return vln_robot("train", "--start=default", f"--output={folder}/train{steps}", *options)


def calibration(folder: Path, count: int) -> Work:
    world, taken, poses = EmbeddedWorld(), [], []
    world.reset(split_episode("val_unseen", 0, seed=9))
    for k in range(count):
        world.move(0.1 * (k % 24 == 23), 0.27)
        taken.append(world.observe(VGA))
        poses.append(world.odometry.matrix())
    path = folder / f"samples{count}" / "samples.safetensors"
    Samples(Footage.of(VGA, taken), np.array(poses), np.zeros(count, int)).save(path)
    return vln_robot("calibrate", "--samples", path)


def importing(shared: Path, folder: Path, episodes: int) -> Work:
    """A paper-size checkpoint, with the vocabulary from a file of that many episodes."""
    split, path = {778: "val_seen", 10_819: "train"}[episodes], folder / "cma.pth"
    shapes = json.loads((shared / "vlnce_parity" / "cma_keys.json").read_text())
    torch.save({"state_dict": {name: torch.rand(shape) for name, shape in shapes.items()}}, path)
    words = shared / "data" / "vlnce" / split / f"{split}.json.gz"
    return vln_robot("import-vlnce", path, "--vocabulary", words, "--output", folder / split)


def replay(folder: Path, count: int) -> Work:
    store, path, film = get_typestore(Stores.ROS2_HUMBLE), folder / f"bag{count}", record(VGA)
    image, header, stamp = (
        store.types[name] for name in (IMAGE, "std_msgs/msg/Header", "builtin_interfaces/msg/Time")
    )
    with Writer(path, version=8) as bag:
        topics = [
            bag.add_connection(f"/{x}/image", IMAGE, typestore=store) for x in ("rgb", "depth")
        ]
        for k in range(count):
            for topic, pixels, kind in zip(
                topics, film[k % len(film)], ("rgb8", "32FC1"), strict=False
            ):
                rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(480, -1)
                message = image(
                    header(stamp(k, 0), ""), 480, 640, kind, 0, rows.shape[1], rows.ravel()
                )
                bag.write(topic, k * 10**9, store.serialize_cdr(message, IMAGE))
    options = "--camera=height=0.4,hfov=70", "--threads=1", f"--output={path}.gif"
    return vln_robot("replay", path, "--instruction=Turn left and leave the room.", *options)


def r2r(data: Path, folder: Path, instructions: int) -> Work:
    """An agent that has had 100 steps."""
    options, model = [f"--data={data}", "--threads=1"], folder / "r2r"
    vln_robot("r2r", "train", *options, "--set=steps=100", "--set=checks=1", "--output", model)()
    split = {2349: "val_unseen", 14_025: "train"}[instructions]
    return vln_robot("r2r", "evaluate", *options, "--model", model, "--split", split)


def time_jobs(shared: Path | None) -> None:
    world = EmbeddedWorld()
    world.reset(split_episode("test", 0, seed=9))
    report("generate {} and {} houses", houses, 10, 100)
    report(
        "render 100 frames of {} and {} pixels",
        lambda n: frames(world, round((n * 4 / 3) ** 0.5)),
        307_200,
        3_072_000,
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report("open scans of {} and {} triangles; 100 frames", partial(scan, folder), 10**5, 10**6)
        report(
            "evaluate {} and {} episodes",
            lambda n: vln_robot("evaluate", "--episodes", n, "--threads=1"),
            30,
            300,
        )
        report("train on {} and {} episodes, as many steps", partial(training, folder), 20, 200)
        report("calibrate from {} and {} samples", partial(calibration, folder), 52, 520)
        report("replay {} and {} frames of 640x480", partial(replay, folder), 50, 500)
        if shared:
            report(
                "import-vlnce with {} and {} episodes",
                partial(importing, shared, folder),
                778,
                10_819,
            )
            report(
                "r2r evaluate, {} and {} instructions",
                partial(r2r, shared / "data" / "r2r", folder),
                2349,
                14_025,
            )

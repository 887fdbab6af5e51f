"""The reference view on real frames (7-Scenes), and its time and memory over a long run."""

import argparse
import resource
import time
from pathlib import Path

import cv2
import numpy as np

from vln_robot.camera import Camera, Intrinsics, ReferenceView
from vln_robot.sim.dataset import EpisodeDataset

NEIGHBOURS = (-2, 2, -1, 1)
STEPS = 5000


def read_frames(folder: Path) -> list[tuple[np.ndarray, np.ndarray, Intrinsics, np.ndarray]]:
    (fx, _, cx), (_, fy, cy), _ = np.loadtxt(folder / "camera-intrinsics.txt")
    frames = []
    for path in sorted(folder.glob("*.pose.txt")):
        stem = str(path).removesuffix(".pose.txt")
        depth = cv2.imread(f"{stem}.depth.png", cv2.IMREAD_UNCHANGED) % 65535 / np.float32(1000)
        rgb = cv2.imread(f"{stem}.color.jpg")[..., ::-1]
        frames.append((rgb, depth, Intrinsics(640, 480, fx, fy, cx, cy), np.loadtxt(path)))
    return frames


def seen_by(frame: tuple, other: tuple) -> np.ndarray:
    """Which of a frame's pixels another saw: it has a reading there, within 5% of their depth."""
    (_, depth, lens, pose), (_, other_depth, _, other_pose) = frame, other
    points = lens.unproject(*np.indices(depth.shape)[::-1], depth).reshape(-1, 3)
    move = np.linalg.solve(other_pose, pose)
    points = points @ move[:3, :3].T + move[:3, 3]
    columns, rows, inside = lens.project(points)
    agrees = np.abs(other_depth[rows, columns] - points[:, 2]) < 0.05 * points[:, 2]
    return (inside & agrees).reshape(depth.shape) & (depth > 0)


def real_frames(folder: Path) -> None:
    frames, covered, depth_errors, color_errors = read_frames(folder), [], [], []
    for number in range(2, len(frames) - 2):
        true_rgb, true_depth, lens, pose = frames[number]
        view, others = ReferenceView(lens), [frames[number + k] for k in NEIGHBOURS]
        for other in others:
            view.add(*other)
        rgb, depth = view.render(pose)
        seen = np.any([seen_by(frames[number], other) for other in others], 0)
        covered.append((depth[seen] > 0).mean())
        both = (depth > 0) & (true_depth > 0)
        depth_errors.append(100 * np.abs(depth - true_depth)[both])
        color_errors.append(np.abs(rgb - true_rgb.astype(np.float32)).mean(2)[both])
    print(f"{len(covered)} frames, each from its {len(NEIGHBOURS)} neighbours")
    print(f"rendered, of what they saw: mean {np.mean(covered):.1%}, least {min(covered):.1%}")
    for name, errors in (("depth (cm)", depth_errors), ("colour (of 255)", color_errors)):
        median, high = np.quantile(np.concatenate(errors), [0.5, 0.9])
        worst = max(map(np.median, errors))
        print(f"{name}: median {median:.2f}, 90% {high:.2f}; the worst frame's median {worst:.2f}")


def long_run() -> None:
    dataset, camera = (
        EpisodeDataset("val_unseen", 9),
        Camera(0.4, color=Intrinsics.from_hfov(640, 480, 70)),
    )
    world, view, times = dataset.open(), ReferenceView(Intrinsics.from_hfov(256, 256, 90)), []
    world.reset(dataset.episode(0))
    rng = np.random.default_rng(0)
    for step in range(1, STEPS + 1):
        if not world.move(0.25, rng.normal(0, 0.2)):
            world.move(0, rng.uniform(0.3, 1))
        frame, base, started = world.observe(camera), world.pose.matrix(), time.perf_counter()
        view.add(*frame, camera.color, base @ camera.camera_to_base)
        view.render(base @ Camera().camera_to_base)
        times.append(1000 * (time.perf_counter() - started))
        if step % 1000 == 0:
            median, high = np.quantile(times[-1000:], [0.5, 0.99])
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            print(f"to step {step}: median {median:.1f} ms, 99% {high:.1f} ms, peak {peak} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=Path, help="the folder of 7-Scenes frames")
    folder = parser.parse_args().frames
    cv2.setNumThreads(1)
    long_run()
    real_frames(folder)

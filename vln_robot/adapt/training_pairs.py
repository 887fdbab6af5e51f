"""From samples to pairs: what the encoders would get in motion, and what they should see."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vln_robot.adapt.samples import Footage, Samples
from vln_robot.adapt.walks import Images, Rig, walk
from vln_robot.camera.resize import resize_depth
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.camera_adapter import CameraAdapter
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.noise import SensorNoise

MEMORIES = (1, 3, 8)  # how many frames an input is made from; the first is at the start of a run
SIMULATED_WALKS, SIMULATED_STEPS = 24, 40
BLOCK, HELD_OUT_EVERY = 4, 4  # neighbours overlap, so they are held out together


class TrainingPairs(NamedTuple):
    sample: np.ndarray  # (N,): which one each pair is of
    inputs: Images
    targets: Images
    known: np.ndarray  # (N, H, W): where the target was seen, not guessed
    held_out: np.ndarray  # (N,)


def training_pairs(
    bundle: Bundle, adaptation: str, samples: Samples, usable: np.ndarray
) -> TrainingPairs:
    own, poses = samples.own, samples.poses
    adapter = CameraAdapter(bundle, "auto" if adaptation == "auto" else "none")
    remembers = adaptation == "auto" and not _is_reference(bundle, own)
    rows, inputs, targets, known = [], [], [], []
    for stretch in np.unique(samples.stretches[usable]):
        (frames,) = np.nonzero(usable & (samples.stretches == stretch))
        views = list(_targets(bundle, samples.second or own, poses, frames))
        for memory in MEMORIES if remembers and not samples.stretches.any() else [len(frames)]:
            for n, k in enumerate(frames):
                if n % memory == 0:
                    adapter.reset()
                inputs.append(adapter.images(own.rgb[k], own.depth[k], own.camera, poses[k]))
                rows.append(k)
                targets.append(views[n][0])
                known.append(views[n][1])
    groups = samples.stretches if samples.stretches.any() else (np.cumsum(usable) - 1) // BLOCK
    images = Images.stack(inputs), Images.stack(targets)
    return TrainingPairs(
        np.array(rows), *images, np.stack(known), groups[rows] % HELD_OUT_EVERY == 1
    )


def simulated_pairs(bundle: Bundle, adaptation: str, footage: Footage) -> TrainingPairs:
    """Pairs from generated houses, for a camera like this one."""
    readings = footage.depth[footage.depth > 0]
    nearest_m = float(np.quantile(readings, 0.001)) if len(readings) else 0.0
    noise = SensorNoise(depth_sigma=0.002, holes=0.03, min_range_m=min(nearest_m, 0.8))
    rig = Rig(footage.camera.shrunk(bundle.manifest.architecture.depth.image_size), noise)
    samples = simulated_samples(bundle, rig, EpisodeDataset())
    return training_pairs(bundle, adaptation, samples, np.ones(len(samples.poses), bool))


def simulated_samples(bundle: Bundle, rig: Rig, dataset: EpisodeDataset) -> Samples:
    """Walks on which the second camera is the reference camera itself."""
    dataset.check()
    world = dataset.open()
    walks = [
        walk(
            world,
            dataset.episode(index),
            bundle,
            [rig],
            reproject=False,
            steps=SIMULATED_STEPS,
            raw=True,
        )
        for index in dataset.spread(SIMULATED_WALKS)
    ]
    own, second = (
        Footage.of(bundle.sized(camera), list(zip(*Images.join(parts), strict=True)))
        for camera, parts in (
            (rig.camera, [one.seen[0] for one in walks]),
            (bundle.camera, [one.reference for one in walks]),
        )
    )
    poses = np.array([pose.matrix() for one in walks for pose in one.odometry[0]])
    stretches = np.repeat(np.arange(len(walks)), [len(one.actions) for one in walks])
    return Samples(own, poses, stretches, second)


def _is_reference(bundle: Bundle, footage: Footage) -> bool:
    return bundle.camera.resembles(footage.camera, *footage.rgb.shape[2:0:-1])


def _targets(
    bundle: Bundle, footage: Footage, poses: np.ndarray, frames: np.ndarray
) -> Iterator[tuple[tuple[np.ndarray, np.ndarray], np.ndarray]]:
    """At each pose, the reference view from all of the frames, and where it is known."""
    adapter, side = (
        CameraAdapter(bundle, "reproject"),
        bundle.manifest.architecture.depth.image_size,
    )
    if _is_reference(bundle, footage):
        for k in frames:
            view = adapter.resized(footage.rgb[k], footage.depth[k], footage.camera)
            yield view, np.ones((side, side), bool)
        return
    reprojector = adapter.reprojector
    for k in frames:
        reprojector.add(footage.rgb[k], footage.depth[k], footage.camera, poses[k])
    for k in frames:  # the frame itself goes in last, since its odometry has drifted least
        reprojector.add(footage.rgb[k], footage.depth[k], footage.camera, poses[k])
        rgb, depth = reprojector.render(poses[k])
        view = adapter.resized(*reprojector.filled(rgb, depth), bundle.camera)
        yield view, resize_depth(depth, (side, side)) > 0

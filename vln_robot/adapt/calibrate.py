"""From a robot's samples to its profile."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from vln_robot.adapt.agreement import checked_overlay, wordless_trials
from vln_robot.adapt.lessons import Lessons, lessons
from vln_robot.adapt.maml import adapt
from vln_robot.adapt.samples import Samples
from vln_robot.adapt.student import Pairs, Student
from vln_robot.camera.mount import disagreement, measure_mount
from vln_robot.draw.calibration import write_comparison
from vln_robot.errors import VlnError
from vln_robot.networks.model import Model, mixed_precision, prepare_device
from vln_robot.protocol import Calibration
from vln_robot.runtime.bundle import ENCODERS, Bundle
from vln_robot.runtime.overlay import EncoderNotes, Overlay
from vln_robot.runtime.profile import FewShot, HeldOut, Profile
from vln_robot.sight import starting_overlay

LEAST_SAMPLES = 12
BLOCK, HELD_OUT_EVERY = 4, 4  # neighbours overlap, so they are held out together
BATCH = 8
STEPS = {"rgb": 60, "depth": 200}
GAIN = 0.03  # the least share of the held-out error that must go
GENTLE = 0.25  # of the inner rate, for re-rendered views, which are nearly right already
PICTURE = "before_and_after.png"


def calibrate(
    bundle: Bundle,
    samples: Samples,
    adaptation: FewShot,
    folder: Path,
    device_name: str,
    threads: int,
) -> Calibration:
    """Writes the profile, unless there is nothing to gain; then any old one stays."""
    device, faults = prepare_device(device_name, threads), samples.faults()
    usable, rejected = np.array([not fault for fault in faults]), Counter(filter(None, faults))
    if usable.sum() < LEAST_SAMPLES:
        raise VlnError(
            f"only {usable.sum()} samples are usable ({dict(rejected)}), and {LEAST_SAMPLES} are "
            "needed: turn the lights on, and give the robot room to turn"
        )
    stated, notes = samples.own.camera, []
    measured = {}
    for name in ("own", "second"):
        if footage := getattr(samples, name):
            camera = measure_mount(footage.camera, footage.depth[usable], samples.poses[usable])
            note = (
                disagreement(footage.camera, camera)
                if camera
                else "no floor was seen, so the mount is as stated"
            )
            notes += [f"second camera: {note}" if name == "second" else note] * bool(note)
            measured[name] = footage._replace(camera=camera or footage.camera)
    samples = replace(samples, **measured)
    camera = samples.own.camera
    start = starting_overlay(bundle, adaptation, camera, *samples.own.rgb.shape[2:0:-1])
    taught = lessons(bundle, adaptation, samples, usable)
    held_out = (np.cumsum(usable)[taught.sample] - 1) // BLOCK % HELD_OUT_EVERY == 1
    # Encoders that were trained on views with holes read a rendered target better than the
    # reference encoders do.
    rendered = adaptation == "auto" and not taught.known.all()
    teacher = Model.from_bundle(bundle, start if rendered else None).to(device)
    model, weights, errors, maps = (
        Model.from_bundle(bundle, start).to(device),
        start.weights(),
        {},
        [],
    )
    for name in ENCODERS:
        student, pairs = Student(model.get_submodule(name)), _pairs(teacher, name, taught, device)
        adapted = _adapted(
            student, name, pairs.pick(torch.from_numpy(~held_out)), start, adaptation
        )
        test = pairs.pick(torch.from_numpy(held_out))
        cells = [_errors(student, one, test) for one in (student.weights, adapted)]
        before, after = (float(one.mean()) for one in cells)
        errors[name] = HeldOut(before=before, after=after, kept=after < (1 - GAIN) * before)
        grid = getattr(bundle.manifest.architecture, name).grid
        maps.append([one.view(-1, *grid).cpu().numpy() for one in cells])
        if errors[name].kept:
            weights |= student.stored(adapted, name)
    write_comparison(
        folder / PICTURE, taught.inputs.pick(held_out), taught.targets.pick(held_out), maps
    )
    gained = any(one.kept for one in errors.values()) or bool(disagreement(stated, camera))
    if gained:
        notes_ = EncoderNotes(inner=start.notes.inner)
        overlay = checked_overlay(bundle, weights, notes_, wordless_trials(taught.inputs))
        Profile.of(bundle, adaptation, overlay, camera, stated, errors).save(folder)
    return Calibration(
        "done",
        profile=str(folder) if gained else "",
        picture=str(folder / PICTURE),
        samples=int(usable.sum()),
        rejected=dict(rejected),
        mount={key: getattr(camera, key) for key in ("height", "pitch", "roll")},
        errors={name: (one.before, one.after, one.kept) for name, one in errors.items()},
        notes=notes,
    )


def _pairs(teacher: Model, name: str, taught: Lessons, device: torch.device) -> Pairs:
    _, first, which = np.unique(taught.sample, return_index=True, return_inverse=True)
    images = torch.from_numpy(getattr(taught.targets, name)[first]).to(device)
    with torch.no_grad():
        targets = torch.cat([teacher.get_submodule(name)(part) for part in images.split(BATCH)])
    known = torch.from_numpy(taught.known).to(device).float()
    trust = F.adaptive_avg_pool2d(known, getattr(teacher.config, name).grid).flatten(1)[..., None]
    inputs = torch.from_numpy(getattr(taught.inputs, name)).to(device)
    return Pairs(inputs, targets[which], trust.clamp(min=1e-3))


def _adapted(student: Student, name: str, pairs: Pairs, start: Overlay, adaptation: str) -> Tensor:
    """MAML's inner loop, with more shots than three, and so more steps."""
    generator = torch.Generator().manual_seed(0)
    draws = torch.randint(len(pairs.images), (STEPS[name], BATCH), generator=generator)
    rate = start.notes.inner.rate(name) * (GENTLE if adaptation == "auto" else 1)
    with mixed_precision(pairs.images.device):
        return adapt(student, student.weights, map(pairs.pick, draws), rate)


def _errors(student: Student, weights: Tensor, pairs: Pairs) -> Tensor:
    """(N, cells): the L1 error where the target is known, over the targets' mean size there."""
    assert pairs.trust is not None
    features = torch.cat([student.features(weights, part) for part in pairs.images.split(BATCH)])
    errors = ((features - pairs.targets).abs() * pairs.trust).mean(-1)
    return errors / (pairs.targets.abs() * pairs.trust).mean()

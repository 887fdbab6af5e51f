"""From a robot's samples to its profile."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from vln_robot.adapt.agreement import checked_weights, wordless_trials
from vln_robot.adapt.fit import Fitter
from vln_robot.adapt.samples import Samples
from vln_robot.adapt.training_pairs import simulated_pairs, training_pairs
from vln_robot.camera.mount import disagreement, measure_mount
from vln_robot.core.errors import VlnError
from vln_robot.draw.calibration import write_comparison
from vln_robot.execution.protocol import Calibration
from vln_robot.networks.model import prepare_device
from vln_robot.runtime.bundle import ENCODERS, Bundle
from vln_robot.runtime.camera_adapter import starting_weights
from vln_robot.runtime.encoder_weights import EncoderNotes
from vln_robot.runtime.profile import FewShot, Profile

LEAST_SAMPLES = 12
PICTURE = "before_and_after.png"


def calibrate(
    bundle: Bundle, samples: Samples, adaptation: FewShot, folder: Path, device: str, threads: int
) -> Calibration:
    """Writes the profile, unless there is nothing to gain; then any old one stays."""
    faults = samples.faults()
    usable, rejected = np.array([not fault for fault in faults]), Counter(filter(None, faults))
    if usable.sum() < LEAST_SAMPLES:
        raise VlnError(
            f"only {usable.sum()} samples are usable ({dict(rejected)}), and {LEAST_SAMPLES} are "
            "needed: turn the lights on, and give the robot room to turn"
        )
    stated = samples.own.camera
    samples, notes = _with_measured_mounts(samples, usable)
    camera = samples.own.camera
    start = starting_weights(bundle, adaptation, camera, *samples.own.rgb.shape[2:0:-1])
    fitter = Fitter(bundle, start, adaptation, prepare_device(device, threads))
    own = training_pairs(bundle, adaptation, samples, usable)
    # One room's samples alone teach that room, and the encoders forget the others.
    elsewhere = (
        [] if samples.stretches.any() else [simulated_pairs(bundle, adaptation, samples.own)]
    )
    trusted = samples.second is not None
    fits = {name: fitter.fit(name, [own, *elsewhere], trusted=trusted) for name in ENCODERS}
    shown = own.inputs.pick(own.held_out), own.targets.pick(own.held_out)
    write_comparison(folder / PICTURE, *shown, [fit.maps for fit in fits.values()])
    errors = {name: fit.errors for name, fit in fits.items()}
    gained = any(one.kept for one in errors.values()) or bool(disagreement(stated, camera))
    if gained:
        weights = start.weights() | {
            key: w for fit in fits.values() for key, w in fit.weights.items()
        }
        trials = wordless_trials(own.inputs)
        encoder_weights = checked_weights(
            bundle, weights, EncoderNotes(inner=start.notes.inner), trials
        )
        Profile.of(bundle, adaptation, encoder_weights, camera, stated, errors).save(folder)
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


def _with_measured_mounts(samples: Samples, usable: np.ndarray) -> tuple[Samples, list[str]]:
    notes = []
    for name, prefix in (("own", ""), ("second", "second camera: ")):
        if footage := getattr(samples, name):
            camera = measure_mount(footage.camera, footage.depth[usable], samples.poses[usable])
            note = disagreement(footage.camera, camera) if camera else "no floor was seen"
            if note:
                notes.append(prefix + note)
            samples = replace(samples, **{name: footage._replace(camera=camera or footage.camera)})
    return samples, notes

"""Preparing encoders for int8 and fp16, and checking that the navigator decides as in fp32."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from vln_robot.adapt.walks import Images, Rig, walk
from vln_robot.core.action import Action
from vln_robot.navigator import Navigator
from vln_robot.runtime.bundle import REFERENCE, Bundle
from vln_robot.runtime.encoder_weights import Agreement, EncoderNotes, EncoderWeights
from vln_robot.runtime.hardware import gpu_present
from vln_robot.runtime.onnx_session import OnnxSession
from vln_robot.sim.dataset import EpisodeDataset

FRAMES = 16  # that the ranges of activations are taken from
WALKS = 20
# For frames that come without words.
WORDINGS = (
    "Walk straight ahead, go through the door and stop in the next room.",
    "Turn left, pass the table and stop by the sofa.",
    "Turn right, go down the hall and wait at the second door.",
    "Turn around and leave the room. Enter the kitchen and stop.",
    "Go forward and stop next to the chair.",
)


class Trial(NamedTuple):
    wording: str
    images: Images
    actions: Sequence[Action] = ()  # what was done after each; without them, what fp32 chose


def simulated_trials(
    bundle: Bundle, dataset: EpisodeDataset, rigs: Sequence[Rig], *, reproject: bool
) -> list[Trial]:
    dataset.check()
    world, trials = dataset.open(), []
    for k, episode in enumerate(map(dataset.episode, dataset.spread(WALKS))):
        walked = walk(world, episode, bundle, [rigs[k % len(rigs)]], reproject=reproject)
        trials.append(Trial(walked.wording, walked.seen[0], walked.actions))
    world.close()
    return trials


def wordless_trials(images: Images, steps: int = 60) -> list[Trial]:
    """Every wording once, on stretches spread over the images; a short stretch repeats."""
    starts = np.linspace(0, max(0, len(images.rgb) - steps), len(WORDINGS)).astype(int)
    return [
        Trial(wording, images.pick((start + np.arange(steps)) % len(images.rgb)))
        for wording, start in zip(WORDINGS, starts, strict=True)
    ]


def checked_weights(
    bundle: Bundle, weights: Mapping[str, np.ndarray], notes: EncoderNotes, trials: Sequence[Trial]
) -> EncoderWeights:
    """These weights, with frames to quantise them on, and how well that went."""
    images = np.concatenate([trial.images.rgb for trial in trials])
    encoder_weights = EncoderWeights.of(
        weights, images[np.linspace(0, len(images) - 1, FRAMES).astype(int)], notes
    )
    int8 = agreement(bundle, encoder_weights, trials)
    fp16 = agreement(bundle, encoder_weights, trials, "fp16") if _runs_on_a_gpu(bundle) else None
    return EncoderWeights(encoder_weights.data, replace(notes, int8=int8, fp16=fp16))


def add_int8(
    bundle: Bundle, folder: Path, dataset: EpisodeDataset, trials: Sequence[Trial] | None = None
) -> Agreement:
    """Writes a copy of the bundle whose reference encoders have been checked."""
    trials = trials or simulated_trials(bundle, dataset, [Rig(bundle.camera)], reproject=False)
    encoder_weights = checked_weights(bundle, {}, EncoderNotes(), trials)
    bundle.copy(folder, {REFERENCE: encoder_weights})
    assert encoder_weights.notes.int8
    return encoder_weights.notes.int8


def agreement(
    bundle: Bundle,
    encoder_weights: EncoderWeights,
    trials: Sequence[Trial],
    precision: str = "int8",
) -> Agreement:
    """Each precision carries its own recurrent state, so that errors can add up as on a robot."""
    bundle = bundle.seeing_with(encoder_weights)
    navigators = [
        Navigator(bundle, OnnxSession(bundle, "auto", each, 1), adaptation="none")
        for each in ("fp32", precision)
    ]
    chosen: list[list[Action]] = []
    for trial in trials:
        previous = None
        for navigator in navigators:
            navigator.reset(trial.wording)
        for k, frame in enumerate(zip(*trial.images, strict=True)):
            chosen.append([one.step(*frame, previous_action=previous).action for one in navigators])
            previous = trial.actions[k] if trial.actions else chosen[-1][0]
            if previous == Action.STOP:  # no run goes on from a stop
                previous = None
                for navigator in navigators:
                    navigator.reset(trial.wording)
    pairs = np.array(chosen)
    stop, same = (pairs == Action.STOP).any(1), pairs[:, 0] == pairs[:, 1]
    return Agreement(
        moves=int((~stop).sum()),
        same_moves=int((~stop & same).sum()),
        stops=int(stop.sum()),
        same_stops=int((stop & same).sum()),
    )


def _runs_on_a_gpu(bundle: Bundle) -> bool:
    """A CPU only imitates fp16, so a check there would prove nothing."""
    return (
        gpu_present() and Navigator(bundle, OnnxSession(bundle, "auto", "fp32", 1)).device == "cuda"
    )

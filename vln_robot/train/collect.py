"""Drives training episodes, many at once if it can, and encodes what they see."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor

from vln_robot.camera import Camera
from vln_robot.core.action import Action
from vln_robot.language.instruction import pad
from vln_robot.language.vocabulary import MAX_TOKENS, PAD, Vocabulary
from vln_robot.networks.detector import CELLS, Detector
from vln_robot.networks.encoders import fused
from vln_robot.networks.model import Model
from vln_robot.runtime.architecture import WORDING_SLOTS
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.generate import ROUTES_PER_HOUSE, GeneratedRoute, split_route
from vln_robot.sim.interiors.decor import Decor
from vln_robot.sim.scene import Scene
from vln_robot.train import labels
from vln_robot.train.experience import Drive, step_type
from vln_robot.train.optimise import Run
from vln_robot.train.spoil import confusions, spoilt_features
from vln_robot.train.trips import Driver, GeneratedTrip, Trip

FRAMES_AT_ONCE = {"cpu": 16, "cuda": 1024}  # on a CPU, more would fall out of the cache


class Collector:
    """`interiors` is the share of houses from generator 2; `decor` gives what most of them wear.

    With `labelled`, the RGB encoder isn't run: the renderer's labels stand for it.
    """

    def __init__(
        self,
        run: Run,
        model: Model,
        vocabulary: Vocabulary,
        dataset: EpisodeDataset,
        interiors: float,
        *,
        labelled: bool,
        decor: Callable[[], Decor] | None = None,
    ) -> None:
        self.run, self.model, self.vocabulary, self.dataset = run, model, vocabulary, dataset
        self.interiors, self.labelled, self.decor = interiors, labelled, decor
        depth_side = model.config.depth.image_size
        rgb_side = depth_side if labelled else model.config.rgb.image_size
        self.camera = Camera().sized(rgb_side, depth_side)
        self.rgb, self.depth = fused(model.rgb), fused(model.depth)
        self.gain = model.rgb.head.gain if isinstance(model.rgb, Detector) else torch.ones(1)

    def collect(self, indices: Sequence[int], driver: Driver) -> list[Drive]:
        torch.manual_seed(self.run.seed + indices[0])
        with torch.inference_mode(), self.run.autocast():
            dtype = step_type(self.model.config)
            if not self.dataset.listed:
                return self._collect([self._trip(k, dtype, driver) for k in indices], driver)
            # One at a time and scene by scene, since a process has one Habitat simulator.
            world, episodes = self.dataset.open(), map(self.dataset.episode, indices)
            drives = [
                self._collect([Trip(episode, world, dtype)], driver)[0]
                for episode in sorted(episodes, key=lambda episode: episode.scene)
            ]
            world.close()
            return drives

    def _route(self, index: int, house: int) -> GeneratedRoute:
        split = "train_v2" if Random(house).random() < self.interiors else "train"
        return split_route(split, index, self.run.seed)

    def _trip(self, index: int, dtype: np.dtype, driver: Driver) -> Trip:
        house = index // ROUTES_PER_HOUSE
        trip = GeneratedTrip(self._route(index, house), dtype)
        if self.decor and trip.scene.decor and house % 4:
            trip.scene = Scene(trip.scene.house, trip.scene.body, self.decor())
        if trip.rng.random() < driver.misled:
            trip.mislead(self._route(abs(index - ROUTES_PER_HOUSE), house - 1))
        return trip

    def _collect(self, trips: Sequence[Trip], driver: Driver) -> list[Drive]:
        config, device = self.model.config, self.run.device
        slots = WORDING_SLOTS if config.has_slots else 1
        rows = [self.vocabulary.encode(trip.wording)[:MAX_TOKENS] for trip in trips]
        tokens = torch.from_numpy(pad(rows)).to(device)[:, None].repeat(1, slots, 1)
        text, confusion = self.model.text(tokens), confusions(len(trips))
        state = torch.zeros(config.state_rows, len(trips), config.state_size, device=device)
        active = list(range(len(trips)))
        while active:
            rgb, depth, local_map = seen = self._encode([trips[k] for k in active])
            proposed = [0] * len(active)
            if driver.oracle_share < 1:
                rgb = rgb[:, None]
                if self.labelled:
                    rgb = spoilt_features(rgb, confusion[active], self.gain)
                previous = torch.tensor([[int(trips[k].previous)] for k in active], device=device)
                words = (text[active], tokens[active] != PAD)
                output = self.model.policy(
                    rgb, depth[:, :1], previous, *words, state[:, active], local_map[:, None]
                )
                state[:, active] = output.state.float()
                proposed = output.logits[:, 0].argmax(-1).tolist()
            stored = zip(*(part.half().cpu().numpy() for part in seen), strict=True)
            active = [
                k
                for k, parts, action in zip(active, stored, proposed, strict=True)
                if trips[k].advance(parts, Action(action), driver)
            ]
        return [Drive(trip.told, trip.steps[: trip.count], self.labelled) for trip in trips]

    def _encode(self, trips: list[Trip]) -> tuple[Tensor, Tensor, Tensor]:
        """(N, cells, C), (N, 2, cells, C) and (N, features); depth also as in a mirror."""
        rgb, depth, local_map, *truth = (
            torch.from_numpy(np.stack(part)).to(self.run.device)
            for part in zip(*map(self._observe, trips), strict=True)
        )
        chunk = FRAMES_AT_ONCE[self.run.device.type]
        both = torch.stack([depth, depth.flip(-1)], 1).flatten(0, 1)
        return (
            self.rgb.from_labels(truth[0], rgb)
            if truth and isinstance(self.rgb, Detector)
            else torch.cat([self.rgb(part) for part in rgb.split(chunk)]),
            torch.cat([self.depth(part) for part in both.split(2 * chunk)]).unflatten(0, (-1, 2)),
            local_map,
        )

    def _observe(self, trip: Trip) -> tuple[np.ndarray, ...]:
        """Colour, depth and the local map; and the labels, if they stand for the encoder."""
        camera = self.camera
        if not isinstance(trip, GeneratedTrip):
            rgb, depth = trip.world.observe(camera)
            return rgb, depth, trip.local_map(depth, camera)
        assert camera.color and camera.depth  # noqa: PT018
        eye = trip.world.pose.matrix() @ camera.camera_to_base
        picture = trip.scene.render(camera.color, eye)
        depth = picture.depth
        if camera.depth != camera.color:  # of the furniture that the body really meets
            depth = trip.world.scene.render(camera.depth, eye).depth
        seen = picture.rgb, depth, trip.local_map(depth, camera)
        if not self.labelled:
            return seen
        return *seen, labels.detections(trip.scene, picture, camera.color, eye, CELLS)

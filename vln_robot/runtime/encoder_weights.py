"""A pair of encoders, as a bundle or a profile stores it, and what is known about it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

import msgspec
import numpy as np
import safetensors.numpy

from vln_robot.core.settings import Record, Share

LEAST_MOVES, SAME_MOVES, SAME_STOPS = 200, 0.98, 0.9
_FRAMES = "frames"
_EMPTY = safetensors.numpy.save({})


class InnerLoop(Record, frozen=True, kw_only=True):
    """MAML's few steps on a camera's shots. The defaults are the paper's."""

    shots: Annotated[int, msgspec.Meta(ge=1, le=256)] = 3
    steps: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 10
    rgb_rate: Share = 2e-4
    depth_rate: Share = 2e-4

    def rate(self, encoder: str) -> float:
        return self.rgb_rate if encoder == "rgb" else self.depth_rate


class Agreement(Record, frozen=True, kw_only=True):
    """How often a precision chose as fp32 did. A stop is a step on which either chose to stop."""

    moves: int
    same_moves: int
    stops: int
    same_stops: int

    @property
    def passes(self) -> bool:
        """One stop may differ whatever their number, since there are few."""
        return (
            self.moves >= LEAST_MOVES
            and self.same_moves >= SAME_MOVES * self.moves
            and self.same_stops >= min(self.stops - 1, SAME_STOPS * self.stops)
        )


class EncoderNotes(Record, frozen=True, kw_only=True):
    int8: Agreement | None = None
    fp16: Agreement | None = None  # checked only where there is a GPU
    inner: InnerLoop = InnerLoop()
    training: dict[str, Any] = {}


@dataclass(frozen=True, eq=False)
class EncoderWeights:
    """Weights that take the place of the reference encoders', and images to quantise them on.

    The reference encoders' own set has only the images.
    """

    source: bytes | Callable[[], bytes] = _EMPTY  # its file, or what reads it
    notes: EncoderNotes = field(default_factory=EncoderNotes)

    @classmethod
    def of(
        cls, weights: Mapping[str, np.ndarray], frames: np.ndarray, notes: EncoderNotes
    ) -> EncoderWeights:
        """Vectors stay in fp32, as in a bundle. `frames` is (N, H, W, 3) uint8."""
        stored = {
            name: np.ascontiguousarray(weight, np.float16 if weight.ndim > 1 else np.float32)
            for name, weight in weights.items()
        }
        return cls(safetensors.numpy.save(stored | {_FRAMES: np.ascontiguousarray(frames)}), notes)

    @property
    def data(self) -> bytes:
        return self.source() if callable(self.source) else self.source

    @cached_property
    def checksum(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def stored(self) -> dict[str, np.ndarray]:
        return {name: w for name, w in safetensors.numpy.load(self.data).items() if name != _FRAMES}

    def weights(self) -> dict[str, np.ndarray]:
        return {name: w.astype(np.float32) for name, w in self.stored().items()}

    def frames(self) -> np.ndarray:
        return safetensors.numpy.load(self.data).get(_FRAMES, np.empty(0))

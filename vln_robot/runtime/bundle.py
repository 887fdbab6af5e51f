"""A bundle on disk: a manifest, a vocabulary, the weights, and graphs that use them."""

from __future__ import annotations

import hashlib
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import safetensors.numpy
from msgspec.structs import replace

from vln_robot.camera import Camera
from vln_robot.core.action import STEP_M, TURN_DEG
from vln_robot.core.errors import InputError
from vln_robot.core.files import read_checked, read_versioned, require_vacant
from vln_robot.core.resources import resource
from vln_robot.core.settings import Record
from vln_robot.language.vocabulary import Vocabulary
from vln_robot.runtime.architecture import Architecture
from vln_robot.runtime.confidence import ConfidenceModel
from vln_robot.runtime.dinov2 import backbone_weights
from vln_robot.runtime.encoder_weights import EncoderNotes, EncoderWeights
from vln_robot.runtime.pretrained import Pretrained

FORMAT_VERSION = 4
REFERENCE = "reference"
MANIFEST, VOCABULARY, WEIGHTS = "manifest.json", "vocabulary.json", "weights.safetensors"
ENCODERS = ("rgb", "depth")
GRAPH_INPUTS = {
    "rgb": ["rgb"],
    "depth": ["depth"],
    "text": ["tokens"],
    "policy": ["rgb", "depth", "previous_action", "text", "mask", "state", "local_map"],
}
_GRAPHS = tuple(f"{name}.onnx" for name in GRAPH_INPUTS)


class ReferenceCamera(Record, frozen=True, kw_only=True):
    """Level, with square images of the sizes in the architecture."""

    height: float = Camera.height
    hfov: float = Camera.hfov


class Manifest(Record, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    architecture: Architecture
    reference_camera: ReferenceCamera = ReferenceCamera()
    step_m: Annotated[float, msgspec.Meta(ge=STEP_M, le=STEP_M)] = STEP_M  # as `drive` steps
    turn_deg: Annotated[float, msgspec.Meta(ge=TURN_DEG, le=TURN_DEG)] = TURN_DEG
    core_words: Annotated[int, msgspec.Meta(ge=0)] = 0  # see `Vocabulary`
    vague_words: Annotated[int, msgspec.Meta(ge=0)] = 0
    feels_bumps: bool = False  # trained with STOP as the previous action after a blocked step
    generator_version: int | None = None  # of the embedded world, if that is where it was trained
    backbone: Pretrained | None = None  # DINOv2, whose weights the bundle doesn't hold
    detections: tuple[str, ...] = ()  # what the RGB encoder's first channels stand for
    rooms: tuple[str, ...] = ()  # those of them that are kinds of room
    confidence: ConfidenceModel | None = None
    training: dict[str, Any] = {}
    encoders: dict[Annotated[str, msgspec.Meta(pattern="^[a-z]+$")], EncoderNotes] = {}
    checksums: dict[str, str] = {}


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    vocabulary: Vocabulary
    _encoder_sets: dict[str, EncoderWeights] = field(
        default_factory=dict, repr=False, compare=False
    )

    @classmethod
    def open(cls, model: str | Path = "") -> Bundle:
        """A shipped model by its name, or a bundle's folder; with neither, `default`."""
        model = model or "default"
        shipped = resource("models", str(model))
        by_name = isinstance(model, str) and model.isidentifier() and shipped.is_dir()
        folder = shipped if by_name else Path(model).expanduser()
        if not (folder / MANIFEST).is_file():
            raise InputError(
                f"no model at {folder}: expected `default`, `compact` or a folder with a {MANIFEST}"
            )
        manifest = read_versioned(
            folder / MANIFEST, Manifest, FORMAT_VERSION, "a bundle's manifest"
        )
        words = msgspec.json.decode(_verified(folder, manifest, VOCABULARY), type=list[str])
        return cls(folder, manifest, Vocabulary(words, manifest.core_words, manifest.vague_words))

    @property
    def camera(self) -> Camera:
        return Camera(**msgspec.structs.asdict(self.manifest.reference_camera))

    def sized(self, camera: Camera | None = None) -> Camera:
        """A camera, by default the reference one, that gives images of the encoders' sizes."""
        config = self.manifest.architecture
        return (camera or self.camera).sized(config.rgb.image_size, config.depth.image_size)

    def graph(self, name: str) -> bytes:
        return _verified(self.folder, self.manifest, f"{name}.onnx")

    @property
    def checksum(self) -> str:
        """Of the reference weights, which meta-training and quantising leave as they are."""
        return self.manifest.checksums.get(WEIGHTS, "")

    def weights(
        self,
        encoder_weights: EncoderWeights | None = None,
        graphs: Collection[str] = tuple(GRAPH_INPUTS),
    ) -> dict[str, np.ndarray]:
        """Of these graphs, by name, with those that are stored in fp16 widened."""
        stored = safetensors.numpy.load(_verified(self.folder, self.manifest, WEIGHTS))
        if self.manifest.backbone and "rgb" in graphs:
            size = self.manifest.architecture.rgb.image_size
            stored |= backbone_weights(self.manifest.backbone, size)
        return {
            name: w.astype(np.float32) if w.dtype == np.float16 else w
            for name, w in (stored | (encoder_weights.stored() if encoder_weights else {})).items()
            if name.partition(".")[0] in graphs
        }

    def gain(self) -> np.ndarray:
        """By which a detecting RGB encoder scales each of its channels."""
        stored = safetensors.numpy.load(_verified(self.folder, self.manifest, WEIGHTS))
        return stored["rgb.head.gain" if self.manifest.backbone else "rgb.gain"]

    def encoder_weights(self, name: str) -> EncoderWeights:
        if name not in self._encoder_sets:
            self._encoder_sets[name] = self._read_encoder_weights(name)
        return self._encoder_sets[name]

    def seeing_with(self, encoder_weights: EncoderWeights) -> Bundle:
        """This bundle, in memory, with other encoders for the reference's."""
        return Bundle(self.folder, self.manifest, self.vocabulary, {REFERENCE: encoder_weights})

    def copy(self, folder: Path, encoder_sets: Mapping[str, EncoderWeights]) -> None:
        """Writes a new bundle, with these encoders beside or instead of those that this one has."""
        encoder_sets = {name: self.encoder_weights(name) for name in self.manifest.encoders} | dict(
            encoder_sets
        )
        names = (VOCABULARY, WEIGHTS, *_GRAPHS)
        files = {name: _verified(self.folder, self.manifest, name) for name in names}
        files |= {
            f"{name}.safetensors": encoder_weights.data
            for name, encoder_weights in encoder_sets.items()
        }
        notes = {name: encoder_weights.notes for name, encoder_weights in encoder_sets.items()}
        _write(folder, replace(self.manifest, format_version=FORMAT_VERSION, encoders=notes), files)

    def _read_encoder_weights(self, name: str) -> EncoderWeights:
        if name in self.manifest.encoders:
            read = partial(_verified, self.folder, self.manifest, f"{name}.safetensors")
            return EncoderWeights(read, self.manifest.encoders[name])
        if name != REFERENCE:
            raise InputError(
                f"{self.folder} has no {name} encoders: add them with "
                f"`vln-robot meta-train --method {name}`"
            )
        return EncoderWeights()


def _verified(folder: Path, manifest: Manifest, name: str) -> bytes:
    return read_checked(folder / name, manifest.checksums.get(name), "bundle")


def write_bundle(
    folder: Path,
    manifest: Manifest,
    vocabulary: Vocabulary,
    weights: dict[str, np.ndarray],
    graphs: Mapping[str, bytes],
) -> None:
    files = {
        VOCABULARY: msgspec.json.encode(vocabulary.words),
        WEIGHTS: safetensors.numpy.save(weights),
    }
    files |= {f"{name}.onnx": graph for name, graph in graphs.items()}
    _write(
        folder, replace(manifest, core_words=vocabulary.core, vague_words=vocabulary.vague), files
    )


def _write(folder: Path, manifest: Manifest, files: dict[str, bytes]) -> None:
    """The folder appears whole or not at all, and never replaces another."""
    require_vacant(folder)
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    manifest = replace(manifest, checksums=checksums)
    files[MANIFEST] = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        staged = Path(scratch) / "bundle"
        staged.mkdir()
        for name, data in files.items():
            (staged / name).write_bytes(data)
        staged.replace(folder)

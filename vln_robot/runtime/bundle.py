"""A bundle on disk: a manifest, a vocabulary, the weights, and graphs that use them."""

from __future__ import annotations

import hashlib
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import safetensors.numpy

from vln_robot.action import STEP_M, TURN_DEG
from vln_robot.camera import Camera
from vln_robot.errors import InputError
from vln_robot.files import read_json, reading, require_vacant
from vln_robot.language.vocabulary import Vocabulary
from vln_robot.resources import resource
from vln_robot.runtime.architecture import Architecture
from vln_robot.settings import Record

FORMAT_VERSION = 1
MANIFEST, VOCABULARY, WEIGHTS = "manifest.json", "vocabulary.json", "weights.safetensors"
GRAPH_INPUTS = {
    "rgb": ["rgb"],
    "depth": ["depth"],
    "text": ["tokens"],
    "policy": ["rgb", "depth", "previous_action", "text", "mask", "state"],
}
_CHECKED = (VOCABULARY, WEIGHTS, *(f"{name}.onnx" for name in GRAPH_INPUTS))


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
    training: dict[str, Any] = {}
    checksums: dict[str, str] = {}


class _Version(msgspec.Struct):
    format_version: int


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    vocabulary: Vocabulary

    @classmethod
    def open(cls, model: str | Path = "default") -> Bundle:
        """A shipped model by its name, or a bundle's folder."""
        shipped = resource("models", str(model))
        by_name = isinstance(model, str) and model.isidentifier() and shipped.is_dir()
        folder = shipped if by_name else Path(model).expanduser()
        if not (folder / MANIFEST).is_file():
            raise InputError(
                f"no model at {folder}: expected `default` or a folder with a {MANIFEST}"
            )
        version = read_json(folder / MANIFEST, _Version, "a bundle's manifest").format_version
        if version != FORMAT_VERSION:
            raise InputError(
                f"{folder} is a bundle of format {version}, and this vln_robot reads format "
                f"{FORMAT_VERSION}: upgrade vln_robot"
            )
        manifest = read_json(folder / MANIFEST, Manifest, "a bundle's manifest")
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

    def weights(self) -> dict[str, np.ndarray]:
        """By name, with those that are stored in fp16 widened."""
        stored = safetensors.numpy.load(_verified(self.folder, self.manifest, WEIGHTS))
        return {
            name: w.astype(np.float32) if w.dtype == np.float16 else w for name, w in stored.items()
        }


def _verified(folder: Path, manifest: Manifest, name: str) -> bytes:
    with reading(folder / name, "part of a bundle"):
        data = (folder / name).read_bytes()
    if hashlib.sha256(data).hexdigest() != manifest.checksums.get(name):
        raise InputError(
            f"{folder / name} is damaged (its checksum is wrong): copy or make the bundle again"
        )
    return data


def write_bundle(
    folder: Path,
    manifest: Manifest,
    vocabulary: Vocabulary,
    weights: dict[str, np.ndarray],
    graphs: Mapping[str, bytes],
) -> None:
    """The folder appears whole or not at all, and never replaces another."""
    require_vacant(folder)
    files = {
        VOCABULARY: msgspec.json.encode(vocabulary.words),
        WEIGHTS: safetensors.numpy.save(weights),
    }
    files |= {f"{name}.onnx": graph for name, graph in graphs.items()}
    checksums = {name: hashlib.sha256(files[name]).hexdigest() for name in _CHECKED}
    manifest = msgspec.structs.replace(
        manifest, core_words=vocabulary.core, vague_words=vocabulary.vague, checksums=checksums
    )
    files[MANIFEST] = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        staged = Path(scratch) / "bundle"
        staged.mkdir()
        for name, data in files.items():
            (staged / name).write_bytes(data)
        staged.replace(folder)

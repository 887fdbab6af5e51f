"""What calibration writes: one robot's camera, and encoders adapted to it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

import msgspec

from vln_robot.camera import Camera
from vln_robot.core.choices import SHIPPED_MODELS
from vln_robot.core.errors import InputError, ProfileError
from vln_robot.core.files import read_checked, read_versioned, replacing
from vln_robot.core.settings import Record
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.encoder_weights import EncoderNotes, EncoderWeights

FORMAT_VERSION = 2
PROFILE = "profile.json"
FewShot = Literal["auto", "maml", "finetune"]


class CameraInTf(Camera):
    """A camera whose mount is TF's. It may be on a moving head, so no stored mount replaces it."""

    @classmethod
    def of(cls, camera: Camera) -> CameraInTf:
        return cls(**{field.name: getattr(camera, field.name) for field in fields(camera)})


class HeldOut(Record, frozen=True, kw_only=True):
    """An encoder's L1 error on samples that it didn't learn from, over the targets' mean size."""

    before: float
    after: float
    kept: bool


class ProfileNotes(Record, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    bundle: str  # its checksum
    adaptation: FewShot
    camera: Camera  # with the mount as measured
    stated: Camera  # with the mount as the robot gave it
    errors: dict[str, HeldOut]
    encoders: EncoderNotes
    checksum: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]  # of the weights' file

    @classmethod
    def read(cls, folder: str | Path) -> ProfileNotes:
        folder = Path(folder).expanduser()
        if not (folder / PROFILE).is_file():
            raise ProfileError(f"no {PROFILE} in {folder}: make one with `vln-robot calibrate`")
        with _blaming_the_profile():
            return read_versioned(folder / PROFILE, cls, FORMAT_VERSION, "a camera profile")

    @property
    def weights_file(self) -> str:
        return f"encoders-{self.checksum[:16]}.safetensors"

    def mounted(self, camera: Camera, width: int, height: int) -> Camera:
        """A camera with images of this size, as `on_measured_mount` has it; refuses another."""
        known = [self.camera, self.stated]
        if isinstance(camera, CameraInTf):
            known = [own.mounted_as(camera) for own in known]
        if not any(own.resembles(camera, width, height) for own in known):
            given = replace(camera, color=camera.color_intrinsics(width, height))
            raise ProfileError(
                f"the profile is for a camera {self.camera.summary()}, and this one is "
                f"{given.summary()}: calibrate again, or leave the profile out"
            )
        return self.on_measured_mount(camera)

    def on_measured_mount(self, camera: Camera) -> Camera:
        """Unless TF gives the mount."""
        return camera if isinstance(camera, CameraInTf) else camera.mounted_as(self.camera)


@dataclass(frozen=True)
class Profile:
    notes: ProfileNotes
    encoder_weights: EncoderWeights

    @classmethod
    def of(
        cls,
        bundle: Bundle,
        adaptation: FewShot,
        encoder_weights: EncoderWeights,
        camera: Camera,
        stated: Camera,
        errors: dict[str, HeldOut],
    ) -> Profile:
        notes = ProfileNotes(
            bundle=bundle.checksum,
            adaptation=adaptation,
            camera=camera,
            stated=stated,
            errors=errors,
            encoders=encoder_weights.notes,
            checksum=encoder_weights.checksum,
        )
        return cls(notes, encoder_weights)

    @classmethod
    def open(cls, folder: str | Path, bundle: Bundle) -> Profile:
        folder = Path(folder).expanduser()
        notes = ProfileNotes.read(folder)
        if notes.bundle != bundle.checksum:
            shipped = _shipped_for(notes)
            other = f", or name the model {shipped.folder.name}" if shipped else ""
            raise ProfileError(
                f"the profile {folder} was made for another model than {bundle.folder}: "
                f"adapt its samples again with `vln-robot calibrate --samples {folder}`{other}"
            )
        with _blaming_the_profile():
            data = read_checked(folder / notes.weights_file, notes.checksum, "profile")
        return cls(notes, EncoderWeights(data, notes.encoders))

    def save(self, folder: Path) -> None:
        """The old profile stays whole until one rename puts this one in its place."""
        for name, data in (
            (self.notes.weights_file, self.encoder_weights.data),
            (PROFILE, msgspec.json.format(msgspec.json.encode(self.notes)) + b"\n"),
        ):
            with replacing(folder / name) as scratch:
                scratch.write_bytes(data)
        for path in folder.glob(f"encoders-{'?' * 16}.safetensors"):
            if path.name != self.notes.weights_file:
                path.unlink()


def open_bundle(model: str | Path, profile: str | Path | Profile | None) -> Bundle:
    """Where no model is named, the shipped one that the profile was made for, or `default`."""
    if model or not profile:
        return Bundle.open(model)
    notes = profile.notes if isinstance(profile, Profile) else ProfileNotes.read(profile)
    return _shipped_for(notes) or Bundle.open()


def _shipped_for(notes: ProfileNotes) -> Bundle | None:
    shipped = map(Bundle.open, SHIPPED_MODELS)
    return next((one for one in shipped if one.checksum == notes.bundle), None)


def few_shot(adaptation: str) -> FewShot:
    if adaptation not in get_args(FewShot):
        raise InputError(f"{adaptation} can't be calibrated: choose {', '.join(get_args(FewShot))}")
    return cast(FewShot, adaptation)


def default_folder(namespace: str) -> Path:
    home = Path(os.environ.get("ROS_HOME") or Path.home() / ".ros")
    return home / "vln_robot" / namespace.strip("/") / "profile"


@contextmanager
def _blaming_the_profile() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ProfileError(str(error)) from error

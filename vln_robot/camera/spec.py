"""A camera as people type it: `height=0.2,hfov=60`, or a YAML file with the same keys."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import msgspec

from vln_robot.camera.model import Camera
from vln_robot.errors import InputError
from vln_robot.files import read_yaml


def parse_camera(spec: str) -> Camera | None:
    """None for an empty text, which stands for the model's own camera."""
    if not spec.strip():
        return None
    values: dict[str, Any]
    if "=" in spec:
        values = {
            key: value.strip()
            for key, _, value in (pair.partition("=") for pair in spec.split(","))
        }
    else:
        values = read_yaml(
            Path(spec).expanduser(), dict[str, Any], "a camera (or write height=0.2,hfov=60)"
        )
    values = {key.strip().lower(): value for key, value in values.items() if key.strip()}
    if unknown := sorted(values.keys() - Camera.__dataclass_fields__.keys()):
        known = ", ".join(Camera.__dataclass_fields__)
        raise InputError(f"a camera has no {unknown[0]!r}: its keys are {known}")
    try:
        return msgspec.convert(values, Camera, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"cannot use the camera {spec!r}: {error}") from error

"""Settings as people give them: in parameters, in YAML files, or typed as `key=value,...`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from vln_robot.core.errors import InputError
from vln_robot.core.files import read_yaml

T = TypeVar("T")
Seconds = Annotated[float, msgspec.Meta(gt=0, le=3600)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Checked as it is read; a misspelt key is an error."""


def parse_spec(spec: str, shape: type[T]) -> T | None:
    """A dataclass from `key=value,...` or from a YAML file; None for an empty text."""
    return converted(spec_values(spec), shape, spec) if spec.strip() else None


def spec_values(spec: str) -> dict[str, Any]:
    values: dict[str, Any]
    if "=" in spec or not spec.strip():
        pairs = (pair.partition("=") for pair in spec.split(","))
        values = {key: value.strip() for key, _, value in pairs}
    else:
        values = read_yaml(Path(spec).expanduser(), dict[str, Any], "YAML (or write key=value)")
    return {key.strip().lower(): value for key, value in values.items() if key.strip()}


def converted(values: dict[str, Any], shape: type[T], source: str) -> T:
    known = [field.name for field in dataclasses.fields(shape)]  # type: ignore[arg-type]
    if unknown := sorted(values.keys() - set(known)):
        raise InputError(f"{source} has the key {unknown[0]!r}: expected {', '.join(known)}")
    try:
        return msgspec.convert(values, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"cannot use {source}: {error}") from error

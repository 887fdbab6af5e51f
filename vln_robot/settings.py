"""Settings as people give them: in parameters, in YAML files, or typed as `key=value,...`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from vln_robot.errors import InputError
from vln_robot.files import read_yaml

T = TypeVar("T")
Seconds = Annotated[float, msgspec.Meta(gt=0, le=3600)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Checked as it is read; a misspelt key is an error."""


def parse_spec(spec: str, shape: type[T]) -> T | None:
    """A dataclass from `key=value,...` or from a YAML file; None for an empty text."""
    if not spec.strip():
        return None
    known = [field.name for field in dataclasses.fields(shape)]  # type: ignore[arg-type]
    values: dict[str, Any]
    if "=" in spec:
        pairs = (pair.partition("=") for pair in spec.split(","))
        values = {key: value.strip() for key, _, value in pairs}
    else:
        values = read_yaml(
            Path(spec).expanduser(), dict[str, Any], f"YAML (or write {known[0]}=...)"
        )
    values = {key.strip().lower(): value for key, value in values.items() if key.strip()}
    if unknown := sorted(values.keys() - set(known)):
        raise InputError(f"{spec} has the key {unknown[0]!r}: expected {', '.join(known)}")
    try:
        return msgspec.convert(values, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"cannot use {spec}: {error}") from error

"""Reading users' files with clear errors, and writing ours so that a kill loses nothing."""

from __future__ import annotations

import gzip
import hashlib
import itertools
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from vln_robot.core.errors import InputError

T = TypeVar("T")


@contextmanager
def reading(path: Path, what: str) -> Iterator[None]:
    """Turns whatever goes wrong in reading `path` into an error that names it."""
    try:
        yield
    except RecursionError as error:
        raise InputError(f"cannot read {path} as {what}: it is nested too deeply") from error
    except (OSError, EOFError, ValueError, zlib.error, msgspec.MsgspecError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path} as {what}: {cause}") from error


def read_json(path: Path, shape: type[T], what: str) -> T:
    """A JSON file, gzipped if its name says so, checked against `shape`."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with reading(path, what), opener(path, "rt", encoding="utf-8-sig") as file:
        return msgspec.json.decode(file.read(), type=shape)


class _Versioned(msgspec.Struct):
    format_version: int


def read_versioned(path: Path, shape: type[T], newest: int, what: str) -> T:
    """A JSON file of one of our formats, each of which only adds to the one before."""
    version = read_json(path, _Versioned, what).format_version
    if not 1 <= version <= newest:
        raise InputError(
            f"{path} is of format {version}, and this vln_robot reads up to {newest}: "
            "upgrade vln_robot"
        )
    return read_json(path, shape, what)


def read_checked(path: Path, checksum: str | None, whole: str) -> bytes:
    with reading(path, f"part of a {whole}"):
        data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != checksum:
        raise InputError(
            f"{path} is damaged (its checksum is wrong): copy or make the {whole} again"
        )
    return data


def read_yaml(path: Path, shape: type[T], what: str) -> T:
    with reading(path, what):
        return msgspec.yaml.decode(path.read_bytes(), type=shape, strict=False)


def require_vacant(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists: choose a new folder, or remove that one")


def require_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} already exists: choose a new file, or remove that one")


def unused_name(path: Path) -> Path:
    """`path`, or else the first of NAME-2, NAME-3 and so on that doesn't exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(one for one in itertools.chain([path], numbered) if not one.exists())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path beside `path`, which takes its place only once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        with scratch.open("rb") as file:  # a robot is switched off at its battery
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)

"""Reads a file of `torch.save` as plain data. Nothing that the file names is imported or run.

torch's own safe reader won't do: it refuses VLN-CE's config class, and newer releases also the
format from before torch 1.6.
"""

from __future__ import annotations

import pickle
import zipfile
from pathlib import Path
from typing import IO, Any, NamedTuple

import torch
from torch import Tensor

from vln_robot.core.errors import InputError
from vln_robot.core.files import reading

_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
_STORAGES = {
    "FloatStorage": torch.float32,
    "DoubleStorage": torch.float64,
    "HalfStorage": torch.float16,
    "BFloat16Storage": torch.bfloat16,
    "LongStorage": torch.int64,
    "IntStorage": torch.int32,
    "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
}


class _Inert(dict[Any, Any]):
    """Takes the place of every class and function. It keeps items, which is all a config has."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


class _View(NamedTuple):
    """A tensor, as a window on a storage."""

    storage: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _Reader(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.dtypes: dict[str, torch.dtype] = {}

    def find_class(self, module: str, name: str) -> Any:
        if name == "_rebuild_tensor_v2":
            return lambda *arguments: _View(*arguments[:4])
        if name == "_rebuild_parameter":
            return lambda view, *_: view
        return _STORAGES.get(name, _Inert)

    def persistent_load(self, storage: Any) -> str:
        _, self.dtypes[storage[2]], key = storage[:3]
        return key


def read_checkpoint(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Its weights and its configuration."""
    with reading(path, "a checkpoint"), path.open("rb") as file:
        try:
            content, storages = (_read_zip if file.peek(2)[:2] == b"PK" else _read_legacy)(file)
            views = content.get("state_dict", {})
            weights = {
                str(name): storages[view.storage].as_strided(view.shape, view.strides, view.offset)
                for name, view in views.items()
                if isinstance(view, _View)
            }
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise ValueError("it is damaged or not from torch.save: download it again") from error
    if not weights:
        raise InputError(f"{path} has no `state_dict`: expected a checkpoint that VLN-CE saved")
    return weights, content.get("config", {})


def _read_zip(file: IO[bytes]) -> tuple[Any, dict[str, Tensor]]:
    with zipfile.ZipFile(file) as archive:
        root = archive.namelist()[0].partition("/")[0]
        reader = _Reader(archive.open(f"{root}/data.pkl"))
        content = reader.load()
        return content, {
            key: _storage(archive.read(f"{root}/data/{key}"), dtype)
            for key, dtype in reader.dtypes.items()
        }


def _read_legacy(file: IO[bytes]) -> tuple[Any, dict[str, Tensor]]:
    """Five pickles (magic, version, system, content, keys), then each storage after its length."""
    magic, _, _ = (_Reader(file).load() for _ in range(3))
    if magic != _LEGACY_MAGIC:
        raise ValueError(magic)
    reader = _Reader(file)
    content, storages = reader.load(), {}
    for key in _Reader(file).load():
        count, dtype = int.from_bytes(file.read(8), "little"), reader.dtypes[key]
        storages[key] = _storage(file.read(count * dtype.itemsize), dtype)
    return content, storages


def _storage(data: bytes, dtype: torch.dtype) -> Tensor:
    return torch.frombuffer(bytearray(data), dtype=dtype) if data else torch.empty(0, dtype=dtype)

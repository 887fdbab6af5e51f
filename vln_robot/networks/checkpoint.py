"""Reads a VLN-CE checkpoint as plain data. No code from the file is run."""

from __future__ import annotations

import pickle
import re
import warnings
from collections import OrderedDict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from vln_robot.errors import InputError
from vln_robot.files import reading


class _Ignored:
    """Takes the place of a counter that was saved as a NumPy scalar."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


# The file's classes are never imported: torch's restricted reader builds these instead.
_STAND_INS: list[Any] = [
    (OrderedDict, "habitat.config.default.Config"),
    (OrderedDict, "habitat.config.Config"),
    (OrderedDict, "yacs.config.CfgNode"),
    (_Ignored, "numpy.dtype"),
    (_Ignored, "numpy.core.multiarray.scalar"),
    (_Ignored, "numpy._core.multiarray.scalar"),
]


def read_checkpoint(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Its weights and its configuration."""
    with reading(path, "a checkpoint"), path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            with torch.serialization.safe_globals(_STAND_INS):
                content = torch.load(file, map_location="cpu", weights_only=True)
        except Exception as error:  # a damaged pickle can raise nearly anything
            wanted = isinstance(error, pickle.UnpicklingError) and re.search(
                r"GLOBAL (\S+)", str(error)
            )
            if wanted:
                raise ValueError(
                    f"it would run {wanted[1]}, which no VLN-CE checkpoint needs"
                ) from error
            raise ValueError(
                "it is damaged or wasn't made by torch.save: download it again"
            ) from error
    weights = content.get("state_dict") if isinstance(content, dict) else None
    if not isinstance(weights, dict):
        raise InputError(f"{path} has no `state_dict`: expected a checkpoint that VLN-CE saved")
    config = content.get("config")
    tensors = {str(name): value for name, value in weights.items() if isinstance(value, Tensor)}
    return tensors, config if isinstance(config, dict) else {}

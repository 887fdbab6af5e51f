import json
import runpy
import sys
import types
from unittest import mock

import pytest
import torch


@pytest.fixture(scope="session")
def seeded(shared):
    return types.SimpleNamespace(**runpy.run_path(shared / "vlnce_parity/seeded.py"))


@pytest.fixture(scope="session")
def records(shared):
    """A policy's parameter shapes and its recorded outputs."""
    folder = shared / "vlnce_parity"
    return lambda policy: [
        json.loads((folder / f"{policy}_{part}.json").read_text()) for part in ("keys", "outputs")
    ]


@pytest.fixture(scope="session")
def vocabulary_file(shared):
    return shared / "data/vlnce/val_seen/val_seen.json.gz"


@pytest.fixture
def save_checkpoint(tmp_path):
    """Saves as VLN-CE does, with a config of a class that can't be imported afterwards."""

    def save(weights, model_config=(), *, legacy=False, **more):
        config_class = type("Config", (dict,), {"__module__": "habitat.config.default"})
        config = config_class(MODEL=config_class(model_config), SENSORS=["RGB_SENSOR"])
        config.__dict__.update({"__immutable__": True, "__deprecated_keys__": set()})
        names = ("habitat", "habitat.config", "habitat.config.default")
        content = {
            "state_dict": {k: torch.as_tensor(v) for k, v in weights.items()},
            "config": config,
        }
        with mock.patch.dict(
            sys.modules, dict.fromkeys(names, types.SimpleNamespace(Config=config_class))
        ):
            torch.save(
                content | more, tmp_path / "ckpt.pth", _use_new_zipfile_serialization=not legacy
            )
        return tmp_path / "ckpt.pth"

    return save

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from vln_robot import Navigator
from vln_robot.cli.main import main
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.generate import split_episode

ROOT = Path(__file__).parents[1]
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """Caches and profiles stay out of the user's home."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "ROS_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        yield


@pytest.fixture(autouse=True)
def torch_as_it_was():
    """Verbs set these for their process. Hypothesis needs subnormal floats."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)
        torch.set_num_threads(1)


@pytest.fixture(scope="session")
def first_format(tmp_path_factory):
    """The compact model as format 1 had it, without adapted encoders."""
    folder = shutil.copytree(ROOT / "models/compact", tmp_path_factory.mktemp("old") / "bundle")
    manifest = json.loads((folder / "manifest.json").read_text()) | {"format_version": 1}
    for name in manifest.pop("encoders"):
        (folder / f"{name}.safetensors").unlink()
        del manifest["checksums"][f"{name}.safetensors"]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


@pytest.fixture(scope="session")
def shared():
    """Public data that can't be redistributed, in a folder beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the data sets in {folder}")
    return folder


@pytest.fixture(scope="session")
def navigator():
    return Navigator.load("compact", device="cpu", threads=1)


@pytest.fixture
def episode():
    return split_episode("val_unseen", 0)


@pytest.fixture
def world(episode):
    world = EmbeddedWorld()
    world.reset(episode)
    return world


@pytest.fixture
def frame(world, navigator):
    return world.observe(navigator.bundle.sized())


@pytest.fixture
def cli(capsys):
    """Runs `vln-robot ... --json`, and returns its status, its JSON and its standard error."""

    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        return status, json.loads(out) if out else None, err

    return run


@pytest.fixture
def torchrun(monkeypatch):
    """Runs `vln-robot ...` as two ranks, on the loopback interface."""
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command += ["-m", "vln_robot"]
    return lambda *arguments: subprocess.run([*command, *arguments], check=True, timeout=400)

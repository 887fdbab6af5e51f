"""The real habitat-lab, with the embedded world registered in the place of habitat-sim."""

import importlib.util
import os
import sys
from pathlib import Path

import pytest

from vln_robot.cli.main import main

STAND_IN = Path(__file__).parent / "stand_in"
if importlib.util.find_spec("habitat"):
    sys.path.insert(0, str(STAND_IN))
    os.environ["PYTHONPATH"] = os.pathsep.join([str(STAND_IN), os.environ.get("PYTHONPATH", "")])
else:
    collect_ignore_glob = ["test_*.py"]  # `make test` runs these in an environment of their own


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Six routes, with their two houses as GLB files."""
    path = tmp_path_factory.mktemp("data") / "routes.json.gz"
    assert main(["episodes", "--episodes=6", "--export", f"--output={path}"]) == 0
    return path

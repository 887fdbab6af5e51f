from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def example_policies(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)

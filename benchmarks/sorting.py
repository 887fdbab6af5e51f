"""How requests are sorted: the test's phrases and people's routes. It prints no route's text."""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import yaml

from vln_robot import InputError, understand
from vln_robot.core.files import read_json
from vln_robot.language.instruction import MAX_CHARACTERS
from vln_robot.sim.episode import read_episodes

PHRASES = Path(__file__).parents[1] / "test" / "language" / "requests.yaml"
LONG_TEXTS = ("turn left ", "go, ", "1 ", "please ", "with the ", "not ", "stop the ", "x")


def kind_of(text: str) -> str:
    try:
        return understand(text).kind
    except InputError:
        return "refused"


def report(title: str, texts: Sequence[str]) -> None:
    kinds, seconds = Counter(), []
    for text in texts:
        started = time.process_time()
        kinds[kind_of(text)] += 1
        seconds.append(time.process_time() - started)
    mean_ms, most_ms = 1000 * sum(seconds) / len(texts), 1000 * max(seconds)
    print(f"{title:24}{len(texts):5} {dict(kinds)}; mean {mean_ms:.1f} ms, most {most_ms:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds r2r/ and homes/")
    data = parser.parse_args().data
    for kind, phrases in yaml.safe_load(PHRASES.read_text("utf-8")).items():
        report(f"labelled {kind}", phrases)
    r2r = read_json(data / "r2r" / "R2R_val_unseen.json", list[dict], "R2R's routes")
    report("R2R val_unseen", [text for route in r2r for text in route["instructions"]])
    for name in ("routes_val", "routes_test"):
        routes = read_episodes(data / "homes" / f"{name}.json.gz")
        report(name, [text for route in routes for text in route.wordings])
    report("the longest texts", [part * (MAX_CHARACTERS // len(part)) for part in LONG_TEXTS])

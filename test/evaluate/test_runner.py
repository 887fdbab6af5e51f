import json
from dataclasses import replace

import pytest

from vln_robot.sim.episode import write_episodes


def episodes_in(folder):
    return json.loads((folder / "results.json").read_text())["episodes"]


def test_the_default_model_arrives_by_its_words(cli):
    _, told, _ = cli("evaluate", "--episodes", 30)
    _, misled, _ = cli("evaluate", "--episodes", 30, "--ablate", "language")
    assert told["sr"] >= 0.6
    assert told["sr"] >= 2 * misled["sr"]
    assert told["sr_interval"][0] <= told["sr"] <= told["sr_interval"][1]


def test_the_baselines(cli):
    assert (
        cli("evaluate", "--agent", "oracle", "--episodes", 10)[1].items()
        >= {"sr_1m": 1, "collisions": 0}.items()
    )
    assert cli("evaluate", "--agent", "random", "--episodes", 10)[1]["sr"] <= 0.2


def test_results_do_not_depend_on_ranks_or_workers(cli, torchrun, tmp_path):
    command = ["evaluate", "--episodes", "21", "--instructions", "3", "--output"]
    cli(*command, tmp_path / "one", "--threads", 1)
    cli(*command, tmp_path / "workers", "--threads", 2)
    torchrun(*command, tmp_path / "ranks")
    assert (
        episodes_in(tmp_path / "one")
        == episodes_in(tmp_path / "workers")
        == episodes_in(tmp_path / "ranks")
    )
    assert cli("compare", tmp_path / "one", tmp_path / "ranks")[1]["sr_interval"] == [0, 0]


def test_an_episode_that_cannot_run_is_a_failure_and_text_stays_text(
    cli, tmp_path, episode, navigator
):
    texts = ["<script>alert(1)</script> turn left", "zzqx"]
    routes = [replace(episode, id=str(k), wordings=(text,)) for k, text in enumerate(texts)]
    write_episodes(tmp_path / "routes.json", routes, navigator.vocabulary)
    status, summary, _ = cli(
        "evaluate", "--data", tmp_path / "routes.json", "--output", tmp_path / "out"
    )
    assert (status, summary["episodes"], summary["outcomes"]["error"]) == (0, 2, 1)
    assert cli("evaluate", "--data", tmp_path / "routes.json", "--ablate", "language")[0] == 2
    page = (tmp_path / "out/report.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert page.count("data:image/png") == 3


@pytest.mark.parametrize(
    ("option", "value"),
    [("--split", "testing"), ("--model", "absent"), ("--seed", -1), ("--data", "absent.json")],
)
def test_bad_options_exit_with_one_line(cli, option, value):
    status, output, error = cli("evaluate", option, value)
    assert (status, output, error.count("\n")) == (2, None, 1)
    assert str(value) in error

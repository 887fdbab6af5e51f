import json
from dataclasses import replace

import pytest

from vln_robot import Navigator
from vln_robot.evaluate.runner import Evaluation, Evaluator
from vln_robot.sim.episode import write_episodes
from vln_robot.sim.generate import split_episode


def episodes_in(folder):
    return json.loads((folder / "results.json").read_text())["episodes"]


def test_the_compact_model_arrives_by_its_words(cli):
    command = ["evaluate", "--model=compact", "--episodes=15", "--threads=1"]
    told, misled = cli(*command)[1], cli(*command, "--ablate=language")[1]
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
    command = ["evaluate", "--model=compact", "--episodes", "21", "--instructions", "3", "--output"]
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
        "evaluate",
        "--model=compact",
        "--data",
        tmp_path / "routes.json",
        "--output",
        tmp_path / "out",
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


def test_a_doubted_stop_is_a_success_but_no_arrival(cli, tmp_path, monkeypatch, navigator):
    def doubting(*arguments, step=Navigator.step, **options):
        return replace(step(*arguments, **options), confidence=0.2, unsure=True)

    monkeypatch.setattr(Navigator, "step", doubting)
    _, summary, _ = cli("evaluate", "--model=compact", "--episodes=1", "--output", tmp_path / "new")
    assert (summary["sr"], summary["arrived"], summary["arrived_right"]) == (1, 0, None)
    content = json.loads((tmp_path / "new/results.json").read_text())
    (episode,) = content["episodes"]
    assert episode.items() >= {"arrived": False, "reason": "unsure", "confidence": 0.2}.items()
    assert content["model_checksum"] == navigator.bundle.checksum
    assert content["version"].count(".") == 2

    del episode["metrics"]["sr_near"]
    old = {
        key: episode[key] for key in ("id", "scene", "wordings", "outcome", "metrics", "actions")
    }
    released = {"settings": {}, "summary": {}, "episodes": [old | {"confidence": -0.1}]}
    (tmp_path / "old.json").write_text(json.dumps(released))
    status, difference, _ = cli("compare", tmp_path / "old.json", tmp_path / "new")
    assert (status, difference["sr"], "sr_near" in difference) == (0, 0, False)


def test_another_routes_words_are_never_its_own(tmp_path, navigator):
    routes = [split_episode("val_unseen", index) for index in range(2)]
    routes[1] = replace(routes[1], wordings=routes[1].wordings[:2])
    write_episodes(tmp_path / "routes.json", routes, navigator.vocabulary)
    options = {"data": str(tmp_path / "routes.json"), "each_wording": True, "ablate": "language"}
    evaluator = Evaluator(Evaluation(agent="oracle", **options))
    for index, other in ((0, routes[1]), (3, routes[0])):
        assert evaluator.run(index).wordings[0] in other.wordings


@pytest.mark.parametrize("key", ["episodes", "settings", "other"])
def test_deeply_nested_json_is_refused_in_one_line(cli, tmp_path, key):
    path = tmp_path / "deep.json"
    path.write_text(f'{{"{key}": {{"a": {"[" * 100_000}{"]" * 100_000}}}}}')
    for arguments in (("compare", path, path), ("evaluate", "--data", path)):
        status, _, error = cli(*arguments)
        assert (status, error.count("\n")) == (2, 1)


def test_a_robot_is_evaluated_under_the_guard(cli, tmp_path, episode, navigator):
    texts = ["turn left 100 degrees", "go forward 10 m", "I love you"]
    routes = [replace(episode, id=str(k), wordings=(text,)) for k, text in enumerate(texts)]
    write_episodes(tmp_path / "routes.json", routes, navigator.vocabulary)
    options = ["--policy=auto", "--model=compact", "--robot=turtlebot4", "--guard"]
    status, summary, error = cli(
        "evaluate", *options, "--data", tmp_path / "routes.json", "--output", tmp_path / "out"
    )
    assert (status, summary["touched"]) == (0, 0), error
    endings = [(one["actions"], one["reason"]) for one in episodes_in(tmp_path / "out")]
    assert endings == [("LS", ""), ("fS", "blocked"), ("", "bad_instruction")]
    settings = json.loads((tmp_path / "out/results.json").read_text())["settings"]
    assert (settings["camera"]["height"], settings["noise"]["min_range_m"]) == (0.244, 0.8)

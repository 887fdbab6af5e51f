import gzip
import json

import habitat
import habitat_sim
import numpy as np
import pytest
from habitat.config import read_write
from habitat.config.default import get_agent_config
from habitat.config.default_structured_configs import CompassSensorConfig, GPSSensorConfig

from vln_robot import Action, Navigator, load_policy
from vln_robot.evaluate.rollout import navigate
from vln_robot.evaluate.trip import judge
from vln_robot.habitat_agent import ACTION_NAMES, HabitatAgent
from vln_robot.runtime.bundle import Bundle
from vln_robot.sim.axes import to_habitat
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.episode import read_episodes
from vln_robot.sim.ground import VLNCE_BODY

LETTERS = dict(zip(ACTION_NAMES, (action.name[0] for action in Action), strict=True))


@pytest.fixture(autouse=True)
def no_simulator_is_left_open():
    habitat_sim.Simulator.open_ones = 0


@pytest.fixture(autouse=True)
def few_walks(monkeypatch):
    """The stand-in is slow."""
    monkeypatch.setattr("vln_robot.adapt.agreement.WALKS", 1)
    monkeypatch.setattr("vln_robot.adapt.training_pairs.SIMULATED_WALKS", 3)
    monkeypatch.setattr("vln_robot.adapt.fit.STEPS", {"rgb": 20, "depth": 200})
    monkeypatch.setattr("vln_robot.adapt.shots.CHECKED_WALKS", 1)


@pytest.fixture
def on_habitat(cli, data):
    def run(verb, *arguments):
        status, result, error = cli(verb, "--world=habitat", "--data", data, *arguments)
        assert status == 0, (result, error)
        return result

    return run


def through_env(data, navigator):
    """Each episode's actions and habitat-lab's own measures, by its id."""
    config = habitat.get_config("benchmark/nav/vln_r2r.yaml")
    with read_write(config):
        config.habitat.dataset.update(data_path=str(data), scenes_dir=str(data.parent))
        config.habitat.task.measurements.success.success_distance = 3.0
        config.habitat.task.lab_sensors.update(gps=GPSSensorConfig(), compass=CompassSensorConfig())
        sensors = get_agent_config(config.habitat.simulator).sim_sensors
        for sensor in sensors.values():
            sensor.width = sensor.height = 96
    agent, runs = HabitatAgent(navigator, sensors.depth_sensor), {}
    with habitat.Env(config) as env:
        for _ in env.episodes:
            observations, actions = env.reset(), ""
            agent.reset()
            while not env.episode_over:
                action = agent.act(observations)
                actions += LETTERS[action["action"]]
                observations = env.step(action)
            runs[str(env.current_episode.episode_id)] = actions, env.get_metrics()
    return runs


def test_env_and_both_worlds_give_the_same_actions_and_measures(data):
    navigator = Navigator.load("compact", precision="fp32", threads=1)
    theirs = through_env(data, navigator)
    assert len(theirs) == 18
    assert 6 < sum(measures["success"] for _, measures in theirs.values()) < 18
    for name in ("embedded", "habitat"):
        dataset = EpisodeDataset(data=str(data), world=name, each_wording=True)
        world = dataset.open(body=VLNCE_BODY)
        for episode in dataset.listed:
            world.reset(episode)
            ours = judge(world, episode, [], navigate(world, navigator, episode.wordings))
            actions, measures = theirs[episode.id]
            letters = ours.actions.upper()
            given_up = [] if letters.endswith("S") else [f"{letters}S"]  # Habitat can only stop
            assert actions in [letters, *given_up]
            expected = [measures[key] for key in ("success", "spl", "distance_to_goal")]
            assert [ours.metrics.sr, ours.metrics.spl, ours.metrics.ne] == pytest.approx(
                expected, abs=2e-3
            )


def test_a_command_becomes_whole_steps():
    agent = HabitatAgent(load_policy("motion"))
    seen = {"rgb": np.zeros((16, 16, 3), np.uint8), "depth": np.ones((16, 16, 1), np.float32)}
    seen["instruction"] = {"text": "turn right 50 degrees, forward 5 cm, then go forward 0.5 m"}
    assert "".join(LETTERS[agent.act(seen)["action"]] for _ in range(7)) == "RRRFFSS"
    assert agent.status.state == "arrived"


def test_the_world_keeps_its_contract(on_habitat):
    assert len(on_habitat("check-world", "--episodes=1")["checks"]) == 9


def test_evaluate_on_another_camera_with_shots_and_a_report(on_habitat, data, tmp_path):
    options = ["--camera=height=0.4", "--model=compact", "--adaptation=maml", "--shots", data]
    summary = on_habitat("evaluate", "--episodes=2", "--output", tmp_path / "out", *options)
    assert summary["or"] > 0
    assert "data:image/png" in (tmp_path / "out/report.html").read_text()


def test_predictions_end_where_the_goals_are(on_habitat, data, tmp_path):
    on_habitat("predict", "--model=compact", "--pooled", "--output", tmp_path / "paths.json")
    paths = json.loads((tmp_path / "paths.json").read_text())
    dataset = habitat.make_dataset("R2RVLN-v1")
    dataset.from_json(gzip.decompress(data.read_bytes()).decode())
    near = 0
    for episode in dataset.episodes:
        path = paths[str(episode.episode_id)]
        assert path[0]["position"] == pytest.approx(episode.start_position)
        assert not any(state["stop"] for state in path[:-1])
        near += np.linalg.norm(np.subtract(path[-1]["position"], episode.goals[0].position)) < 3
    assert near > 9


def test_train_and_meta_train(on_habitat, data, tmp_path):
    changes = ["imitation={episodes: 3, steps: 4, slips: 0.03}", "batch=2", "validation_episodes=1"]
    changes.append("dagger={rounds: 1, bumps: 0, episodes: 2, steps: 2}")
    options = ["--start=compact", "--validation", data, *(f"--set={one}" for one in changes)]
    trained = on_habitat("train", "--output", tmp_path / "train", *options)["bundle"]
    before, after = Bundle.open("compact").weights(), Bundle.open(trained).weights()
    changed = {name.partition(".")[0] for name in before if (before[name] != after[name]).any()}
    assert changed == {"text", "policy"}
    changes = [
        "drawn.count=0",
        "cameras=[{height: 0.5}, {height: 1}]",
        "walks=2",
        "affine.rgb.steps=1",
        "affine.depth.steps=10",
    ]
    options = ["--model", trained, "--method=affine", *(f"--set={one}" for one in changes)]
    adapted = on_habitat("meta-train", "--output", tmp_path / "meta", *options)["bundle"]
    assert Bundle.open(adapted).encoder_weights("affine").weights()


def test_simulated_calibration(on_habitat, tmp_path):
    options = ["--model=compact", "--source=sim", "--camera=height=0.4", "--adaptation=finetune"]
    result = on_habitat("calibrate", *options, "--profile", tmp_path)
    assert result["mount"]["height"] == pytest.approx(0.4, abs=0.02)
    assert result["errors"]["depth"][2]


def test_its_loader_and_ours_read_the_real_episodes_alike(shared):
    path, dataset = (
        shared / "data/vlnce/val_unseen/val_unseen.json.gz",
        habitat.make_dataset("R2RVLN-v1"),
    )
    dataset.from_json(gzip.decompress(path.read_bytes()).decode())
    ours = {one.id: one for route in read_episodes(path) for one in route.apart()}
    assert len(ours) == len(dataset.episodes) == 1839
    for theirs in dataset.episodes:
        episode = ours[str(theirs.episode_id)]
        assert episode.wordings == (theirs.instruction.instruction_text,)
        assert to_habitat(episode.positions[1]) == pytest.approx(theirs.goals[0].position)

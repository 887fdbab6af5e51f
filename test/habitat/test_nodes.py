"""The nodes on Habitat's world. They run in real time, so `make test` doesn't make them yield."""

import numpy as np

from vln_robot.ros.tools.sim_bringup import SimBringup
from vln_robot.sim.dataset import EpisodeDataset

BRISK = """/**:
  ros__parameters:
    max_speed_m_s: 0.6
    unseen_speed_m_s: 0.6
    max_acceleration_m_s2: 3.0
    max_turn_rad_s: 2.0
    max_turn_acceleration_rad_s2: 10.0
    sim_camera_hz: 4.0
"""


def test_the_nodes_drive_in_it(data, tmp_path):
    route = EpisodeDataset(data=str(data)).episode(1)
    (tmp_path / "brisk.yaml").write_text(BRISK)
    arguments = {"world": "habitat", "data": data, "episode": 1, "speed": 100, "image_size": 96}
    arguments |= {"model": "compact", "threads": 1, "params_file": tmp_path / "brisk.yaml"}
    with SimBringup({name: str(value) for name, value in arguments.items()}) as bringup:
        run = bringup.run(route.wordings)
    assert (run.status.state, run.end.contacts) == ("arrived", 0)
    assert np.linalg.norm(np.subtract(run.end.pose[:2], route.goal)) < 3

import msgspec
import pytest
import torch

from vln_robot.core.pose import Pose
from vln_robot.core.resources import resource
from vln_robot.mapping import map_features
from vln_robot.networks.grounding import Whereabouts
from vln_robot.networks.policies import build_policy
from vln_robot.train.config import TrainConfig, read_config
from vln_robot.train.labels import DETECTIONS
from vln_robot.train.naming import Naming
from vln_robot.train.wordings import core_vocabulary

NETWORK = read_config(resource("config", "train.yaml"), TrainConfig).architecture
SOFA = DETECTIONS.index("sofa")


def inputs(steps=6):
    torch.manual_seed(0)
    rgb, depth = (torch.rand(2, steps, x.cells, x.channels) for x in (NETWORK.rgb, NETWORK.depth))
    text = torch.randn(2, 1, 9, NETWORK.read_size + NETWORK.rgb.channels)
    local_map = torch.rand(2, steps, map_features.SIZE)
    return rgb, depth, torch.randint(5, (2, steps)), text, torch.ones(2, 1, 9).bool(), local_map


def start(network):
    return torch.zeros(network.state_rows, 2, network.state_size)


@torch.no_grad()
def test_steps_one_at_a_time_give_what_training_sees_at_once():
    *seen, text, mask, local_map = inputs()
    policy, state = build_policy(NETWORK).eval(), start(NETWORK)
    for layer in (policy.merge, policy.revise):
        layer.reset_parameters()
    whole = policy(*seen, text, mask, state, local_map)
    for k in range(local_map.shape[1]):
        one = policy(*(x[:, k, None] for x in seen), text, mask, state, local_map[:, k, None])
        torch.testing.assert_close(one.logits[:, 0], whole.logits[:, k], atol=1e-4, rtol=0)
        state = one.state


@torch.no_grad()
def test_it_starts_as_the_cma_that_it_inherits():
    *seen, text, mask, local_map = inputs()
    plain = msgspec.structs.replace(NETWORK, grounding_heads=0)
    parent, child = build_policy(plain).eval(), build_policy(NETWORK).eval()
    child.load_state_dict(parent.state_dict(), strict=False)
    torch.testing.assert_close(
        child(*seen, text, mask, start(NETWORK), local_map).logits,
        parent(*seen, text[..., : plain.read_size], mask, start(plain), local_map).logits,
    )


def test_a_sofa_is_remembered_where_it_was_once_it_is_out_of_sight():
    poses = [Pose(0, 0, 0), Pose(1, -1, 0), Pose(1, -1, torch.pi / 2)]
    rgb = torch.zeros(1, len(poses), *NETWORK.rgb.grid, NETWORK.rgb.channels)
    rgb[0, 0, 1, 2:4, SOFA] = 1  # straight ahead of the start
    local_map = torch.zeros(1, len(poses), map_features.SIZE)
    local_map[..., map_features.NEARNESS] = torch.tensor(-0.7 / map_features.NEAR_M).exp()
    for features, pose in zip(local_map[0], poses, strict=True):
        yaw = torch.tensor(float(pose.yaw))
        features[list(map_features.TURN)] = torch.stack([yaw.sin(), yaw.cos()])
        features[list(map_features.START)] = torch.tensor(pose.local((0, 0))) / map_features.WAY_M
    cues, _ = Whereabouts(NETWORK)(rgb.flatten(2, 3), local_map, torch.zeros(1, 1, 256))
    ahead, left = cues[0, :, -4, SOFA], cues[0, :, -2, SOFA]
    assert torch.atan2(left, ahead).tolist() == pytest.approx([0, torch.pi / 2, 0], abs=0.1)


def test_the_longest_name_wins():
    vocabulary = core_vocabulary()
    tokens = vocabulary.encode("pass the coffee table and the couch")
    targets = Naming(vocabulary).targets([tokens])[0]
    named = [[DETECTIONS[k] for k in row.nonzero()[0]] for row in targets]
    assert named == [[], [], ["coffee table"], ["coffee table"], [], [], ["sofa"]]

import os
import re
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from vln_robot.execution.protocol import Reason
from vln_robot.ros.bringup.launch_settings import NodePlan
from vln_robot.ros.tools.sim_bringup import node_process


def test_every_reason_has_its_code():
    text = (Path(__file__).parents[2] / "interfaces/action/FollowInstruction.action").read_text()
    codes = dict(re.findall(r"uint16 ([A-Z_]+)=(\d+)", text))
    assert codes.keys() == Reason.__members__.keys()
    assert len(set(codes.values())) == len(codes)


def test_goals_are_followed_refused_replaced_and_cancelled(bring_up, short_route, brisk, tmp_path):
    if not os.environ.get("CI"):
        pytest.importorskip("vln_robot_interfaces", reason="`make test` builds interfaces/")
    from vln_robot_interfaces.action import FollowInstruction

    arguments, episode = short_route
    client, feedback = bring_up(brisk, **arguments).client, []
    node, codes = client.node, FollowInstruction.Result
    server = NodePlan("action_server", node.get_namespace()[1:], (), {})
    actions = ActionClient(node, FollowInstruction, "vln/follow_instruction")

    def result_of(future):
        assert client.wait(future.done, 90)
        return future.result()

    def send(*wordings):
        goal = FollowInstruction.Goal(wordings=wordings)
        return result_of(actions.send_goal_async(goal, lambda one: feedback.append(one.feedback)))

    def ending(handle):
        response = result_of(handle.get_result_async())
        return response.status, response.result.error_code

    with node_process(server, node.context.get_domain_id(), tmp_path / "log"):
        assert client.wait(actions.server_is_ready, 60)
        assert ending(send(*episode.wordings)) == (GoalStatus.STATUS_SUCCEEDED, codes.NONE)
        assert max(one.step for one in feedback) > 20
        assert ending(send()) == (GoalStatus.STATUS_ABORTED, codes.BAD_INSTRUCTION)
        first, second = send(*episode.wordings), send(*episode.wordings)
        assert ending(first) == (GoalStatus.STATUS_ABORTED, codes.REPLACED)
        result_of(second.cancel_goal_async())
        assert ending(second) == (GoalStatus.STATUS_CANCELED, codes.CANCELLED)
        assert client.wait(lambda: client._latest.state != "running", 10)

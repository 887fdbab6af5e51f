"""The `action_server` node: `FollowInstruction`, from the `interfaces` package, over `Client`."""

from __future__ import annotations

import sys
import threading
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor

from vln_robot.core.errors import InputError, VlnError
from vln_robot.execution.protocol import Reason, Status
from vln_robot.ros.client import Client
from vln_robot.ros.messaging.node import VlnNode, run_node


class ActionNode(VlnNode):
    """A new goal replaces the one that is running, as a new instruction does."""

    def __init__(self) -> None:
        super().__init__("action_server")
        try:
            from vln_robot_interfaces.action import FollowInstruction
        except ModuleNotFoundError as error:
            raise InputError("vln_robot_interfaces is missing: build interfaces/") from error
        self._type, self._client = FollowInstruction, Client(self.get_namespace())
        self._turn, self._newest, self._closing = threading.Lock(), None, False
        ActionServer(
            self,
            FollowInstruction,
            "vln/follow_instruction",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def close(self) -> None:
        self._closing = True
        with self._turn:
            self._client.close()

    def _execute(self, goal: Any) -> Any:
        self._newest = goal
        with self._turn:
            try:
                status = self._follow(goal)
            except VlnError as error:
                status = Status("failed", Reason.NO_NAVIGATOR, str(error))
            if status.succeeded:
                goal.succeed()
            elif goal.is_cancel_requested:
                goal.canceled()
            else:
                goal.abort()
        code = getattr(self._type.Result, "NONE" if status.succeeded else status.reason.name)
        return self._type.Result(error_code=code, error_msg=status.message, steps=status.step)

    def _follow(self, goal: Any) -> Status:
        status = Status()
        if not self._interruption(goal):
            for status in self._client.follow(goal.request.wordings):
                words = list(status.unknown_words)
                goal.publish_feedback(
                    self._type.Feedback(
                        step=status.step, progress=status.progress, unknown_words=words
                    )
                )
                if status.state != "running":
                    return status
                if self._interruption(goal):
                    self._client.cancel()
                    break
        reason = self._interruption(goal) or Reason.CANCELLED
        return Status("cancelled", reason, reason.value, step=status.step)

    def _interruption(self, goal: Any) -> Reason | None:
        causes = {
            Reason.SHUTDOWN: self._closing,
            Reason.CANCELLED: goal.is_cancel_requested,
            Reason.REPLACED: self._newest is not goal,
        }
        return next((reason for reason, holds in causes.items() if holds), None)


def main() -> int:
    return run_node(ActionNode, lambda: MultiThreadedExecutor(4))


if __name__ == "__main__":
    sys.exit(main())

"""A mission's calls to its policy, which never make the mission wait."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from vln_robot.core.command import Command
from vln_robot.core.errors import VlnError
from vln_robot.core.moment import Moment
from vln_robot.execution.protocol import Reason
from vln_robot.execution.rules import fault_of
from vln_robot.execution.worker import Worker
from vln_robot.policies.checks import as_policy, blaming_the_policy, checked_act, checked_reset
from vln_robot.policies.interface import Explanation, Interpretation, Observation, Policy

LONGEST_CALL_S = 60.0
LONGEST_QUEUE_S = 6.0  # behind a call of a run that has ended


class Loaded(NamedTuple):
    policy: Policy


class Started(NamedTuple):
    interpretation: Interpretation
    looks_ahead: bool


class Decided(NamedTuple):
    command: Command
    explanation: Explanation


class Failed(NamedTuple):
    reason: Reason
    message: str


Answer = Loaded | Started | Decided | Failed


class PolicyRunner:
    """One call is awaited at a time, and `poll` gives its answer.

    `load` is asked for the policy before every run, on the worker's thread. If it keeps the policy
    it must keep one for each thread, since one that hangs is left behind with its thread.
    """

    def __init__(self, load: Callable[[], Any], worker: Worker) -> None:
        self.policy: Policy | None = None
        self._load, self._worker = load, worker
        self._loading = self._taking_back = False
        self._call: Callable[[], Answer] = self._loaded
        self._future: Future[Answer] | None = worker.submit(self._call)
        self._since: Moment | None = None

    @property
    def busy(self) -> bool:
        return self._future is not None

    def reset(self, wordings: Sequence[str], now: Moment) -> None:
        def call() -> Answer:
            loaded = self._loaded()
            if isinstance(loaded, Failed):
                return loaded
            try:
                return Started(checked_reset(loaded.policy, wordings), loaded.policy.looks_ahead)
            except VlnError as error:
                return Failed(*fault_of(error, Reason.BAD_INSTRUCTION))

        self._taking_back = False
        self._submit(call, now)

    def act(self, observation: Observation, now: Moment) -> None:
        policy, taking_back, self._taking_back = self.policy, self._taking_back, False

        def call() -> Answer:
            assert policy
            try:
                if taking_back:
                    with blaming_the_policy("the policy failed in `take_back`"):
                        policy.take_back()
                return Decided(*checked_act(policy, observation))
            except VlnError as error:
                return Failed(*fault_of(error, Reason.BAD_IMAGE))

        self._submit(call, now)

    def take_back(self) -> None:
        """The last decision wasn't used, and the policy is told so before the next."""
        self._taking_back = True

    def drop(self) -> None:
        """The answer that is awaited is no longer wanted."""
        if self._future:
            self._future.cancel()
        self._future = None

    def poll(self, now: Moment | None = None) -> Answer | None:
        future = self._future
        if future and future.done():
            self._future = None
            return future.result()
        if not (future and now and self._since):
            return None
        if self._loading:  # which may be a long download
            self._since = now
        elif now.steady - self._since.steady > LONGEST_CALL_S:
            self.drop()
            return Failed(Reason.BAD_POLICY, f"the policy gave no answer in {LONGEST_CALL_S:g} s")
        elif now.steady - self._since.steady > LONGEST_QUEUE_S and future.cancel():
            self._worker.abandon()
            self._submit(self._call, now)
        return None

    def _submit(self, call: Callable[[], Answer], now: Moment) -> None:
        self.drop()
        self._call, self._since = call, now
        self._future = self._worker.submit(call)

    def _loaded(self) -> Loaded | Failed:
        self._loading = True
        try:
            with blaming_the_policy("the policy could not be loaded"):
                self.policy = as_policy(self._load())
            return Loaded(self.policy)
        except VlnError as error:
            self.policy = None
            return Failed(*fault_of(error, Reason.BAD_MODEL))
        finally:
            self._loading = False

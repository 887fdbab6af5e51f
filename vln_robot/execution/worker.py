"""Where a policy's calls run: on the caller's thread, or on one that may hang without harm."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_Job = tuple[Future[Any], Callable[[], Any]]
_under_way: set[Future[Any]] = set()


class Worker:
    """Does each job at once, for simulators whose time waits for it."""

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        _run(future, job)
        return future

    def abandon(self) -> None:
        """Leaves a job that hangs behind, so that later ones needn't wait for it."""


class ThreadWorker(Worker):
    """Does jobs in order, and calls `on_done` from its thread after each.

    A `ThreadPoolExecutor` would keep the process from ending while a job hangs.
    """

    def __init__(self, on_done: Callable[[], None]) -> None:
        self.on_done = on_done
        self._jobs = self._start()

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((future, job))
        return future

    def abandon(self) -> None:
        self._jobs.put(None)
        self._jobs = self._start()

    def _start(self) -> SimpleQueue[_Job | None]:
        jobs: SimpleQueue[_Job | None] = SimpleQueue()

        def work() -> None:
            while job := jobs.get():
                _run(*job)
                self.on_done()

        threading.Thread(target=work, name="policy", daemon=True).start()
        return jobs


def any_job_under_way() -> bool:
    return bool(_under_way)


def _run(future: Future[T], job: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        _under_way.add(future)
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)
        finally:
            _under_way.discard(future)

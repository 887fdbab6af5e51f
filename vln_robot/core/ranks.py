"""This process's place among those that `torchrun` started. Alone, it needs no torch."""

from __future__ import annotations

import atexit
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        """Whether this is the process that writes results."""
        return self.rank == 0

    def share(self, items: Sequence[T]) -> Sequence[T]:
        """This process's run of the items; `gather` puts the runs back in order."""
        return items[
            len(items) * self.rank // self.count : len(items) * (self.rank + 1) // self.count
        ]

    def gather(self, items: list[T]) -> list[T]:
        """Every process's items, in every process."""
        if self.count == 1:
            return items
        import torch.distributed as dist

        parts: list[Any] = [None] * self.count
        dist.all_gather_object(parts, items)
        return [item for part in parts for item in part]

    def wait(self) -> None:
        self.gather([])


@cache
def join_ranks() -> Ranks:
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["WORLD_SIZE"] == "1":
        return Ranks()
    import torch.distributed as dist

    # Ranks collect episodes on their own between meetings, for as long as that takes.
    dist.init_process_group("gloo", timeout=timedelta(hours=6))
    atexit.register(dist.destroy_process_group)
    return Ranks(dist.get_rank(), dist.get_world_size())

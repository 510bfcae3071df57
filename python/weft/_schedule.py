from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ._core import InputError


class Operation(NamedTuple):
    rank: int
    label: str


class Schedule:
    """Messages and computations that wait for each other, as in a GOAL file. Its `str` is that file.

    Each method adds an operation to a rank, and returns it. It starts once those of `after` have ended, which must be
    of the same rank.
    """

    def __init__(self, ranks: int) -> None:
        self._lines: list[list[str]] = [[] for _ in range(ranks)]

    def compute(self, rank: int, nanoseconds: float, *, after: Iterable[Operation] = (), cpu: int = 0) -> Operation:
        return self._add(rank, f"calc {round(nanoseconds)} cpu {cpu:d}", after)

    def send(
        self,
        rank: int,
        to: int,
        size: int,
        *,
        tag: int = 0,
        after: Iterable[Operation] = (),
        cpu: int = 0,
        nic: int = 0,
    ) -> Operation:
        return self._add(rank, f"send {size:d}b to {self._known(to)} tag {tag:d} cpu {cpu:d} nic {nic:d}", after)

    def receive(
        self,
        rank: int,
        source: int,
        size: int,
        *,
        tag: int = 0,
        after: Iterable[Operation] = (),
        cpu: int = 0,
        nic: int = 0,
    ) -> Operation:
        """A source or a tag of -1 is any."""
        peer = source if source == -1 else self._known(source)
        return self._add(rank, f"recv {size:d}b from {peer} tag {tag:d} cpu {cpu:d} nic {nic:d}", after)

    def _known(self, rank: int) -> int:
        if rank not in range(len(self._lines)):
            raise InputError(f"the schedule has {len(self._lines)} ranks, and none is {rank!r}")
        return int(rank)

    def _add(self, rank: int, text: str, after: Iterable[Operation]) -> Operation:
        lines = self._lines[self._known(rank)]
        added = Operation(rank, f"l{len(lines)}")
        earlier = [after] if isinstance(after, Operation) else list(after)
        if any(each.rank != rank for each in earlier):
            raise InputError(f"an operation of rank {rank} can wait for another rank only by receiving from it")
        lines += [f"{added.label}: {text}", *(f"{added.label} requires {each.label}" for each in earlier)]
        return added

    def __str__(self) -> str:
        ranks = ("\n".join([f"rank {rank} {{", *lines, "}\n"]) for rank, lines in enumerate(self._lines))
        return f"num_ranks {len(self._lines)}\n{''.join(ranks)}"

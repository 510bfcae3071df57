from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import File, frozen, settings_of, texts
from ._core import InputError
from ._report import Report

Latencies: TypeAlias = Mapping[tuple[str, int], str]
"""Of cables, by the GUID and the port of one end. No file holds them, so they stay on this side of the core."""


class _Graph(Protocol):
    @property
    def nodes(self) -> Callable[..., Iterable[tuple[Hashable, Any]]]: ...
    @property
    def edges(self) -> Callable[..., Iterable[tuple[Hashable, Hashable, Mapping[str, Any]]]]: ...
    def to_undirected(self) -> _Graph: ...


def warn_of_unsaved(latencies: Latencies) -> None:
    if latencies:
        warnings.warn("the file has the cables' speeds, but it cannot hold their latencies", stacklevel=3)


class Fabric:
    """Switches, hosts and cables, from a spec such as "torus:8x8" or any file that the command reads."""

    def __init__(self, source: File | _core.Fabric, *, node_name_map: File = "") -> None:
        self._source = source if isinstance(source, str) and not node_name_map else ""
        if not isinstance(source, _core.Fabric):
            source = _core.load_fabric(os.fspath(source), os.fspath(node_name_map))
        self._core = source
        self._latencies: Latencies = {}

    @classmethod
    def _of(cls, core: _core.Fabric, latencies: Latencies) -> Fabric:
        fabric = cls(core)
        if latencies:
            guids = core.switch_guids()
            ends = {(guids[switch], int(port)) for switch, port, _, _ in fabric.channels}
            fabric._latencies = {end: latency for end, latency in latencies.items() if end in ends}
        return fabric

    @classmethod
    def from_networkx(cls, graph: _Graph, hosts: int = 1, speed: str = "4xEDR") -> Fabric:
        """Each node is a switch, in the graph's order, with `hosts` hosts unless its attribute "hosts" says.

        An edge may have a "speed" such as "4xHDR", and a "latency" for the simulator: "500ns", or a number of cycles.
        """
        graph = graph.to_undirected()
        counts = dict(graph.nodes(data="hosts", default=hosts))
        for node, count in counts.items():
            if count not in range(255):
                raise InputError(f"the node {node!r} needs 0 to 254 hosts, not {count!r}")
        position = {node: i for i, node in enumerate(counts)}
        edges = list(graph.edges(data=True))
        core = _core.build_fabric(
            [(str(node), int(count)) for node, count in counts.items()],
            [(position[one], position[other]) for one, other, _ in edges],
            [("speed", speed)] + [(f"the edge {(a, b)!r}", str(data.get("speed", speed))) for a, b, data in edges],
        )
        guids = core.switch_guids()
        latencies = {}
        for one, other, data in edges:
            counts[one] += 1
            if "latency" in data:
                latencies[guids[position[one]], int(counts[one])] = str(data["latency"]).replace(" ", "")
            counts[other] += 1
        return cls._of(core, latencies)

    def damaged(self, *, links: float = 0, switches: int = 0, seed: int = 1, shuffle: bool = False) -> Fabric:
        """Without random switches, and cables between switches: an int is their number, and a float their share.

        `shuffle` scrambles GUIDs, ports and names.
        """
        if isinstance(links, str):
            raise TypeError("links is a number: 3 for three cables, or 0.03 for 3% of them")
        count, share = (0, links) if isinstance(links, float) else (links, 0.0)
        if min(links, switches) < 0 or not share <= 1:
            raise InputError("links must be a count or a share from 0 to 1, and switches a count")
        if shuffle and self._latencies:
            raise InputError("shuffling would lose the latencies of the cables")
        return Fabric._of(self._core.damaged(self._source, int(count), share, switches, shuffle, seed), self._latencies)

    def without(self, *names: str | Iterable[str]) -> Fabric:
        """Without these switches, or cables as "NAME:PORT"."""
        return Fabric._of(self._core.without([name for each in names for name in texts(each)]), self._latencies)

    def save(self, file: File) -> None:
        """In the format of ibnetdiscover."""
        warn_of_unsaved(self._latencies)
        self._core.save(os.fspath(file))

    def survey(self, *, shape: File | None = None, servers: str | None = None, order: File | None = None) -> Report:
        """As `weft info`. It also has the outputs "csv", "slurm", "slurm-block", "cables" and "dot"."""
        return Report(self._core.survey(settings_of({"shape": shape, "servers": servers, "order": order})))

    @cached_property
    def switches(self) -> list[str]:
        """Their names. Arrays refer to a switch by its position here."""
        return self._core.switch_names()

    @cached_property
    def hosts(self) -> list[str]:
        return self._core.host_names()

    @cached_property
    def channels(self) -> NDArray[np.int64]:
        """A row for each direction of each cable between switches: switch, port, far switch, far port."""
        return frozen(self._core.channels())

    @cached_property
    def targets(self) -> NDArray[np.int64]:
        """A row for each column of the tables, hosts first: its LID, its switch, and its port there."""
        return frozen(self._core.targets())

    @cached_property
    def info(self) -> dict[str, Any]:
        """What `weft info --json` prints."""
        return self.survey().result

    def __repr__(self) -> str:
        return f"<Fabric of {len(self.switches)} switches and {len(self.hosts)} hosts>"

    def _repr_html_(self) -> str:
        return self.survey()._repr_html_()

"""Route a network, prove the routing free of deadlock, and simulate it.

Long calls release the GIL and stop on Ctrl-C. Bad input raises InputError, and a request that cannot be met Refusal.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._core import InputError, Refusal

__all__ = ["NO_ROUTE", "Fabric", "InputError", "Refusal", "Routing", "Simulation", "route", "simulate"]

NO_ROUTE = 255


class _Graph(Protocol):
    @property
    def nodes(self) -> Callable[..., Iterable[tuple[Hashable, Any]]]: ...
    @property
    def edges(self) -> Callable[[], Iterable[tuple[Hashable, Hashable]]]: ...
    def to_undirected(self) -> _Graph: ...


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


class Fabric:
    """Switches, hosts and cables, from a spec such as "torus:8x8" or any file that the command reads."""

    def __init__(self, source: str | os.PathLike[str] | _core.Fabric) -> None:
        self._core = source if isinstance(source, _core.Fabric) else _core.load_fabric(os.fspath(source))

    @classmethod
    def from_networkx(cls, graph: _Graph, hosts: int = 1) -> Fabric:
        """Each node is a switch, in the graph's order, with `hosts` hosts unless its attribute "hosts" says."""
        graph = graph.to_undirected()
        counts = dict(graph.nodes(data="hosts", default=hosts))
        for node, count in counts.items():
            if count not in range(255):
                raise InputError(f"the node {node!r} needs 0 to 254 hosts, not {count!r}")
        position = {node: i for i, node in enumerate(counts)}
        switches = [(str(node), int(count)) for node, count in counts.items()]
        return cls(_core.build_fabric(switches, [(position[one], position[other]) for one, other in graph.edges()]))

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
        return _frozen(self._core.channels())

    @cached_property
    def targets(self) -> NDArray[np.int64]:
        """A row for each column of the tables, hosts first: its LID, its switch, and its port there."""
        return _frozen(self._core.targets())

    @cached_property
    def info(self) -> dict[str, Any]:
        """What `weft info --json` prints."""
        return dict(json.loads(self._core.json()))

    def __repr__(self) -> str:
        return f"<Fabric of {len(self.switches)} switches and {len(self.hosts)} hosts>"


class Routing:
    """Forwarding tables with their lanes. Each is checked when it is made, whoever made it."""

    def __init__(self, core: _core.Routing) -> None:
        self._core = core

    @classmethod
    def from_tables(cls, fabric: Fabric, tables: ArrayLike) -> Routing:
        """A routing of your own, on one lane: the port for each switch and target, or NO_ROUTE."""
        ports = np.asarray(tables)
        if ports.ndim != 2 or ports.dtype.kind not in "iu" or ((ports < 0) | (ports > NO_ROUTE)).any():
            raise InputError("the tables must be a two-dimensional array of integers from 0 to 255")
        return cls(_core.routing_from(fabric._core, ports.astype(np.uint8)))

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Routing:
        """From a routing folder, or a folder of dumps."""
        return cls(_core.load_routing(os.fspath(folder)))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Refuses unless the routing is safe."""
        self._core.save(os.fspath(folder))

    @cached_property
    def fabric(self) -> Fabric:
        return Fabric(self._core.fabric())

    @cached_property
    def tables(self) -> NDArray[np.uint8]:
        """The port for each of `fabric.switches` and `fabric.targets`. Copy it to change it."""
        return _frozen(self._core.tables())

    @cached_property
    def loads(self) -> NDArray[np.uint64]:
        """The routes between hosts that cross each of `fabric.channels`."""
        return _frozen(self._core.loads())

    @cached_property
    def verdict(self) -> dict[str, Any]:
        """What `weft check --json` prints, with any credit loop under "loop"."""
        return dict(json.loads(self._core.json()))

    @property
    def safe(self) -> bool:
        """Proven, on no assumption, to deliver every pair of hosts with no credit loop."""
        return bool(self.verdict["passes"] and self.verdict["deadlock_free"] and not self.verdict["assumptions"])

    def __repr__(self) -> str:
        return self._core.text()


@dataclass(frozen=True)
class Simulation:
    result: dict[str, Any]
    """What `weft sim --json` prints."""
    use: NDArray[np.float64]
    """For each load, the share of the time that each of `fabric.channels` was sending."""

    def curve(self, key: str) -> NDArray[np.float64]:
        """A figure at each load, such as "offered", "accepted" or "latency_mean". NaN where there is none."""
        return np.array([point[key] for point in self.result["points"]], dtype=np.float64)


def route(
    fabric: Fabric, engine: str = "auto", *, vls: int = 4, sls: int = 16, seed: int = 1, adaptive: bool = False
) -> Routing:
    """As `weft route` does."""
    return Routing(_core.route(fabric._core, engine, vls, sls, seed, adaptive))


def simulate(
    network: Fabric | Routing,
    routing: str = "auto",
    *,
    traffic: str = "uniform",
    loads: ArrayLike = (),
    warmup: int | None = None,
    cycles: int | None = None,
    seed: int = 1,
    hosts: str = "",
    message_bytes: int = 65536,
    fail: str = "",
    vls: int = 8,
    model: str = "ib",
    **parameters: str | float | bool,
) -> Simulation:
    """As `weft sim` does. With no loads it searches for saturation. Further keywords set the model's parameters."""
    workload = _core.Workload()
    workload.traffic, workload.hosts, workload.failing = traffic, hosts, fail
    workload.loads = np.asarray(loads, dtype=np.float64).ravel().tolist()
    workload.warmup, workload.cycles, workload.seed, workload.message_bytes = warmup, cycles, seed, message_bytes
    fabric, tables = (network.fabric, network._core) if isinstance(network, Routing) else (network, None)
    texts = {key: {"True": "yes", "False": "no"}.get(str(value), str(value)) for key, value in parameters.items()}
    result, use = _core.simulate(fabric._core, tables, routing, workload, model, texts, vls)
    return Simulation(json.loads(result), use)

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import File, Hosts, RouteSettings, frozen, job_of, settings_of, texts
from ._core import InputError
from ._fabric import Fabric, Latencies, warn_of_unsaved
from ._report import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

NO_ROUTE = 255


def _integers(values: ArrayLike, name: str, highest: int) -> NDArray[np.uint8]:
    array = np.asarray(values)
    if array.ndim != 2 or array.dtype.kind not in "iu" or ((array < 0) | (array > highest)).any():
        raise InputError(f"{name} must be a two-dimensional array of integers from 0 to {highest}")
    return array.astype(np.uint8)


class Routing(Report):
    """Forwarding tables with their lanes. Each is checked when it is made, whoever made it."""

    def __init__(self, core: _core.Routing, latencies: Latencies | None = None) -> None:
        super().__init__(core.report())
        self._core = core
        self._latencies = latencies or {}

    @classmethod
    def from_tables(
        cls,
        fabric: Fabric,
        tables: ArrayLike,
        *,
        sls: ArrayLike | None = None,
        lanes: Callable[[int | None, int, int], int] | None = None,
        groups: ArrayLike | None = None,
    ) -> Routing:
        """A routing of your own: the port for each switch and target, or NO_ROUTE.

        `sls` has the SL from each host to each target. `lanes(before, channel, sl)` gives the VL of a packet that
        enters a channel from another, or from a host if `before` is None. `groups` makes the routing adaptive: it says
        for each channel and target whether a packet may take that channel too, and a switch then takes the emptiest.
        """

        def checked_lane(before: int | None, channel: int, sl: int) -> int:
            lane = lanes(before, channel, sl) if lanes else 0
            if lane not in range(15):
                raise InputError(f"lanes({before}, {channel}, {sl}) must be a VL from 0 to 14, not {lane!r}")
            return int(lane)

        core = _core.routing_from(
            fabric._core,
            _integers(tables, "the tables", NO_ROUTE),
            None if sls is None else _integers(sls, "the SLs", 15),
            checked_lane if lanes else None,
            None if groups is None else _integers(np.asarray(groups) + 0, "the groups", 1).astype(np.bool_),
        )
        return cls(core, fabric._latencies)

    @classmethod
    def load(cls, folder: File) -> Routing:
        """From a routing folder, or a folder of dumps."""
        return check(folder)

    def save(self, folder: File, *, compact: bool = False, export: bool = False, allow_loops: bool = False) -> None:
        """Refuses unless the routing is safe. With `allow_loops` it saves any, and marks one that is not as imported.

        `export` adds the input files of ibdmchk.
        """
        warn_of_unsaved(self._latencies)
        self._core.save(os.fspath(folder), compact, export, allow_loops)

    @cached_property
    def fabric(self) -> Fabric:
        return Fabric._of(self._core.fabric(), self._latencies)

    @cached_property
    def tables(self) -> NDArray[np.uint8]:
        """The port for each of `fabric.switches` and `fabric.targets`. Copy it to change it."""
        return frozen(self._core.tables())

    @cached_property
    def loads(self) -> NDArray[np.uint64]:
        """The routes between hosts that cross each of `fabric.channels`."""
        return frozen(self._core.loads())

    @property
    def verdict(self) -> dict[str, Any]:
        """What `weft check --json` prints, with any credit loop under "loop"."""
        return self.result

    @property
    def safe(self) -> bool:
        """Proven, on no assumption, to deliver every pair of hosts with no credit loop."""
        return bool(self.verdict["passes"] and self.verdict["deadlock_free"] and not self.verdict["assumptions"])


def as_routing(source: Routing | File) -> Routing:
    return source if isinstance(source, Routing) else check(os.fspath(source))


def as_network(source: Fabric | Routing | File) -> Fabric | Routing:
    """A folder with tables is a routing, as it is for the command."""
    if isinstance(source, Fabric | Routing):
        return source
    return check(source) if _core.holds_routing(os.fspath(source)) else Fabric(source)


def as_fabric(source: Fabric | Routing | File) -> Fabric:
    return source.fabric if isinstance(source, Routing) else source if isinstance(source, Fabric) else Fabric(source)


def route(
    fabric: Fabric | Routing | File,
    engine: str = "auto",
    *,
    earlier: Routing | File | None = None,
    rebalance: bool = False,
    drain: str | Iterable[str] = (),
    adaptive: bool = False,
    **settings: Unpack[RouteSettings],
) -> Routing:
    """With `earlier` it re-routes, as `--from` does: it keeps that routing's SLs, and the entries that still work."""
    fabric = as_fabric(fabric)
    before = as_routing(earlier)._core if earlier else None
    core = _core.route(fabric._core, engine, settings_of(settings), before, rebalance, texts(drain), adaptive)
    return Routing(core, fabric._latencies)


def check(
    source: Routing | File = "",
    *,
    live: bool = False,
    lfts: File | Iterable[File] = (),
    path_sl: File = "",
    sl2vl: File = "",
    mcfdbs: File = "",
    node_name_map: File = "",
    hosts: Hosts = "",
    adapters: str = "*",
    pattern: str = "ring",
    cross_rails: bool = False,
    servers: str | None = None,
    order: File | None = None,
) -> Routing:
    """Reads and judges a folder, dumps or the live fabric. With `hosts` it adds how fast that job runs."""
    tables, (sls, lanes, trees, names) = texts(lfts), texts([path_sl, sl2vl, mcfdbs, node_name_map])
    has_dumps = bool(tables or sls or lanes or trees)
    if live == bool(source) or (live and has_dumps):
        raise InputError("give either a source or live=True")
    if not isinstance(source, Routing):
        source = Routing(_core.read_routing(os.fspath(source), tables, sls, lanes, trees, names))
    elif has_dumps or names:
        raise InputError("dumps are compared with a saved routing: give its folder")
    job = job_of(hosts, adapters, pattern, cross_rails)
    return Routing(source._core.with_job(job, settings_of({"servers": servers, "order": order})), source._latencies)


def compare(
    fabric: Fabric | Routing | File,
    engines: str | Iterable[str] = (),
    *,
    saved: File | Iterable[File] = (),
    hosts: Hosts = "",
    adapters: str = "*",
    pattern: str = "ring",
    cross_rails: bool = False,
    **settings: Unpack[RouteSettings],
) -> Report:
    """These engines, or else all, beside the routings in the `saved` folders."""
    job = job_of(hosts, adapters, pattern, cross_rails)
    return Report(_core.compare(as_fabric(fabric)._core, texts(engines), texts(saved), settings_of(settings), job))

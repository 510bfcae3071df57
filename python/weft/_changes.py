"""From one routing to the next."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from . import _core
from ._arguments import File, RouteSettings, settings_of, texts
from ._fabric import Fabric, Latencies
from ._report import Report
from ._routing import Routing, as_fabric, as_network, as_routing

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Plan(Report):
    """The stages that take a live fabric from one routing to another."""

    def __init__(self, core: _core.Plan, latencies: Latencies) -> None:
        super().__init__(core.report())
        self._core = core
        self._latencies = latencies

    @cached_property
    def stages(self) -> list[Routing]:
        """The last is the new routing."""
        return [Routing(self._core.stage(i), self._latencies) for i in range(self.result["stages"])]

    def save(self, folder: File, *, compact: bool = False) -> None:
        self._core.save(os.fspath(folder), compact)


class Failures(Report):
    """What each failure would cost, the worst first."""

    def __init__(self, core: _core.Failures, latencies: Latencies) -> None:
        super().__init__(core.report())
        self._core = core
        self._latencies = latencies

    @cached_property
    def worst(self) -> Routing:
        """The fabric and its routing after the worst of them."""
        return Routing(self._core.worst(), self._latencies)


def update(old: Routing | File, new: Routing | File) -> Plan:
    new = as_routing(new)
    return Plan(_core.update(as_routing(old)._core, new._core), new._latencies)


def whatif(
    source: Fabric | Routing | File,
    fail: str | Iterable[str] = (),
    *,
    each_link: bool = False,
    each_switch: bool = False,
    engine: str = "",
    **settings: Unpack[RouteSettings],
) -> Failures:
    """The switches and cables of `fail` die together. Unless told otherwise, each cable dies in turn."""
    source = as_network(source)
    fabric, tables = as_fabric(source), source._core if isinstance(source, Routing) else None
    core = _core.whatif(fabric._core, tables, texts(fail), each_link, each_switch, engine, settings_of(settings))
    return Failures(core, fabric._latencies)


def diff(old: Fabric | Routing | File, new: Fabric | Routing | File) -> Report:
    """Of two routings, or else of the cabling. Give a plan as `old`, by its spec or the name of its file."""
    new = as_network(new)
    if not isinstance(old, Fabric | Routing) and _core.holds_routing(os.fspath(old)):
        old = as_routing(old)
    if isinstance(old, Routing) and isinstance(new, Routing):
        return Report(_core.diff_routings(old._core, new._core))
    now = as_fabric(new)._core
    before = as_fabric(old)._core if isinstance(old, Fabric | Routing) else _core.load_plan(os.fspath(old), now)
    return Report(_core.diff_fabrics(before, now))

"""What is wrong with a cluster."""

from __future__ import annotations

import os
from collections.abc import Iterable

from . import _core
from ._arguments import File, Hosts, host_list, is_file, job_of, lines, texts
from ._core import InputError
from ._report import Report
from ._routing import Routing, as_routing


def health(
    source: File = "",
    *,
    counters: File | Iterable[File] = (),
    since: File = "",
    history: File = "",
    plan: File = "",
    known: File = "",
    hosts: Hosts = "",
    adapters: str = "*",
    node_name_map: File = "",
) -> Report:
    """What to fix, under "findings". It also has the outputs "csv" and "metrics"."""
    dump, older, dumps, cables, accepted, names = texts([source, since, history, plan, known, node_name_map])
    return Report(_core.health(dump, texts(counters), older, job_of(hosts, adapters), dumps, cables, accepted, names))


def path(routing: Routing | File, source: str = "", destination: str = "", *, through: str = "") -> Report:
    """Each hop between two hosts, or who crosses the cable in the port `through`."""
    if bool(through) == bool(source) or bool(source) != bool(destination):
        raise InputError("give either a source and a destination, or through")
    routing = as_routing(routing)
    return Report(
        _core.crossings(routing._core, through) if through else _core.paths(routing._core, source, destination)
    )


def job(
    source: Routing | File,
    hosts: Hosts = "",
    *,
    jobs: File | Iterable[str] = "",
    adapters: str = "*",
    pattern: str = "ring",
    cross_rails: bool = False,
    spare: Hosts = "",
    pick: int = 0,
    node_name_map: File = "",
) -> Report:
    """How fast a job runs beside the `jobs`, which are a file or its lines. The output "hostfile" is its best order."""
    routing, folder = (source._core, "") if isinstance(source, Routing) else (None, os.fspath(source))
    if (spare or pick) and not hosts:
        raise InputError("a remedy needs hosts")
    own, file = job_of(hosts, adapters, pattern, cross_rails), texts(jobs)[0] if is_file(jobs) else ""
    spares = host_list(spare)
    return Report(_core.job(routing, folder, own, file, lines(jobs), spares, pick, os.fspath(node_name_map)))


def probe(
    routing: Routing | File, *, hosts: Hosts = "", results: File | Iterable[File] = (), simulate: bool = False
) -> Report:
    """Plans pair tests, or reads their results. The output "tests" is the plan, and "csv" has the findings."""
    return Report(_core.probe(as_routing(routing)._core, host_list(hosts), texts(results), simulate))

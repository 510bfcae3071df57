from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import File, Hosts, RouteSettings, host_list, is_file, matrix, settings_of, text
from ._core import InputError, Refusal
from ._fabric import Fabric
from ._report import Report
from ._routing import Routing, as_fabric, as_network
from ._schedule import Schedule


class Simulation(Report):
    """It has the output "csv", and "timeline" and "counters" if they were asked for."""

    def __init__(self, core: _core.Run, every_link: bool) -> None:
        super().__init__(core.report(every_link))
        self.use = core.use()
        """For each load, the share of the time that each of `fabric.channels` was sending."""

    def curve(self, key: str) -> NDArray[np.float64]:
        """A figure at each load, such as "offered", "accepted" or "latency_mean". NaN where there is none."""
        if key not in self.result["points"][0]:
            raise InputError(f"a point has no {key!r}; it has {', '.join(self.result['points'][0])}")
        return np.array([point[key] for point in self.result["points"]], dtype=np.float64)


class Sweep(Report):
    @property
    def points(self) -> list[dict[str, Any]]:
        """A flat record for each run, as `pandas.DataFrame` takes them."""
        return list(self.result["points"])

    @property
    def curves(self) -> list[dict[str, Any]]:
        """The same for each routing under each traffic, with its throughput and saturation over the seeds."""
        return list(self.result["curves"])


def _each(value: object) -> list[str]:
    return [text(each) for each in value] if isinstance(value, Iterable) and not is_file(value) else [text(value)]


def _assignments(fabric: Fabric, parameters: dict[str, Any]) -> list[tuple[str, str]]:
    """`link` is given once for each cable. Any other list is one value, as `vl_weights` is."""
    links = [f"{guid}:{port} {latency}" for (guid, port), latency in fabric._latencies.items()]
    links += _each(parameters.pop("link", ()))
    return [("link", link) for link in links] + [(key, ",".join(_each(value))) for key, value in parameters.items()]


def simulate(
    network: Fabric | Routing | File,
    routing: str = "auto",
    *,
    traffic: str | Schedule | ArrayLike = "uniform",
    loads: ArrayLike = (),
    warmup: int | None = None,
    cycles: int | None = None,
    seed: int = 1,
    then: str = "",
    fail: str = "",
    hosts: Hosts = "",
    adapters: str = "*",
    message_bytes: int = 65536,
    ranks_per_server: int = 0,
    cross_rails: bool = False,
    fidelity: Literal["packet", "flow"] = "packet",
    model: File = "ib",
    allow_unproven: bool = False,
    trace: str = "",
    every_link: bool = False,
    timeline: bool = False,
    counters: bool = False,
    **parameters: Any,
) -> Simulation:
    """With no loads it searches for saturation. Further keywords are RouteSettings, or parameters of the model.

    `traffic` may be a matrix of weights from each of `fabric.hosts` to each. The host with the heaviest row then offers
    the load, and the others less in proportion.
    """
    network = as_network(network)
    keeps_tables = routing.removesuffix("+fecn") in ("auto", "adaptive", "adaptive-flow")
    fabric, tables = as_fabric(network), network._core if isinstance(network, Routing) and keeps_tables else None
    if "load" in parameters:
        raise InputError("the keyword is loads, which takes one or several")
    if fidelity not in ("packet", "flow"):
        raise InputError(f"fidelity must be 'packet' or 'flow', not {fidelity!r}")
    workload = _core.Workload()
    workload.hosts, workload.adapters, workload.then, workload.failing = host_list(hosts), adapters, then, fail
    loads = _core.parse_loads(loads) if isinstance(loads, str) else loads
    workload.loads = np.asarray(loads, dtype=np.float64).ravel().tolist()
    workload.warmup, workload.cycles, workload.seed, workload.message_bytes = warmup, cycles, seed, message_bytes
    workload.ranks_per_server, workload.crosses_rails = ranks_per_server, cross_rails
    workload.is_flow_level, workload.keeps_timeline = fidelity == "flow", timeline
    workload.traced, workload.counts_ports = trace, counters
    if counters and len(workload.loads) != 1:
        raise InputError("counters are those of one run: give one load")
    if isinstance(traffic, str):
        workload.traffic = traffic
    elif isinstance(traffic, Schedule):
        workload.traffic, workload.schedule = "the schedule", str(traffic)
    elif workload.hosts:
        raise InputError("a matrix says which hosts take part: give no others")
    else:
        workload.traffic = "a matrix"
        workload.set_flows(fabric._core, matrix(traffic))
    settings = settings_of({name: parameters.pop(name, None) for name in RouteSettings.__annotations__})
    changes = _assignments(fabric, parameters)
    run = _core.simulate(fabric._core, tables, routing, settings, os.fspath(model), changes, allow_unproven, workload)
    return Simulation(run, every_link)


def calibrate(osu_latency: File, osu_bw: File) -> Report:
    """Its output "model" is a file for `simulate`."""
    return Report(_core.calibrate(os.fspath(osu_latency), os.fspath(osu_bw)))


def sweep(folder: File, study: File = "", **keys: object) -> Sweep:
    """Runs a study file, or every combination of the keywords, which are a study's keys with one value or a list.

    The points are saved in the folder, and the same call resumes there.
    """
    if bool(study) == bool(keys):
        raise InputError("give either a study file or its keys")
    lines = []
    for key, value in keys.items():
        values = _each(value)
        if isinstance(value, Fabric | Routing):
            raise InputError(f"{key}: a study names files and specs, so save it first")
        if any(letter in each for each in values for letter in '"\n'):
            raise InputError(f"{key}: a value may hold neither quotes nor line ends")
        is_prose = key in ("title", "note", "claim")
        lines += [f"{key} = {each}" for each in values] if is_prose else [f'{key} = "' + '" "'.join(values) + '"']
    report = _core.sweep(os.fspath(study) or "study", "\n".join(lines), os.fspath(folder), _core.__file__)
    if report is None:
        raise Refusal("this rank has done its part: only the first rank of an MPI job has the result")
    return Sweep(report)

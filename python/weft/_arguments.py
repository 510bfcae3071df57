"""From Python's values to what the core takes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

File: TypeAlias = str | os.PathLike[str]
Hosts: TypeAlias = str | Iterable[str]
"""A Slurm host list, or the servers' names."""


class RouteSettings(TypedDict, total=False):
    """The flags of `weft route` that steer an engine."""

    vls: int
    sls: int
    seed: int
    effort: float
    tree: Literal["bfs", "dfs"]
    shape: File
    balance: Literal["collectives", "all-pairs"]
    servers: str
    order: File
    flows: File | ArrayLike
    """A file, or a matrix of weights from each of `Fabric.hosts` to each."""
    jobs: File | Iterable[str]
    """A file, or a list of its lines."""


def is_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def texts(values: File | Iterable[File]) -> list[str]:
    """One name is a list of one, and not of its letters."""
    return [os.fspath(each) for each in ([values] if isinstance(values, str | os.PathLike) else values)]


def text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def lines(values: File | Iterable[str]) -> str:
    return "" if is_file(values) else "".join(f"{each}\n" for each in texts(values))


def matrix(values: object) -> NDArray[np.float64]:
    weights = np.asarray(values, dtype=np.float64)
    if weights.ndim != 2:
        raise _core.InputError("a matrix of traffic needs two dimensions")
    return weights


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def settings_of(given: Mapping[str, Any]) -> _core.Settings:
    flags = {name: value for name, value in given.items() if value is not None}
    flows = None if is_file(flags.get("flows", "")) else matrix(flags.pop("flows"))
    jobs = "" if is_file(flags.get("jobs", "")) else lines(flags.pop("jobs"))
    return _core.Settings({name: text(value) for name, value in flags.items()}, flows, jobs)


def host_list(hosts: Hosts) -> str:
    names = texts(hosts)
    if not isinstance(hosts, str) and any(" " in name for name in names):
        raise _core.InputError("a list of hosts names servers, by the first word of their adapters' descriptions")
    return ",".join(names)


def job_of(hosts: Hosts, adapters: str, pattern: str = "ring", cross_rails: bool = False) -> _core.JobRequest:
    names = host_list(hosts)
    if not names and (adapters, pattern, cross_rails) != ("*", "ring", False):
        raise _core.InputError("a job needs hosts")
    return _core.JobRequest(names, adapters, pattern, cross_rails)

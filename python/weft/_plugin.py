"""Steering the OpenSM plugin. Without `state`, its folder is the one of OpenSM's usual configuration."""

from __future__ import annotations

import os
from collections.abc import Iterable

from . import _core
from ._arguments import File, texts
from ._report import Report

_CONFIG = "/etc/opensm/opensm.conf"


def _folder(state: File) -> str:
    return os.fspath(state) or _core.state_folder(_CONFIG if os.path.exists(_CONFIG) else "")


def preflight(config: File = _CONFIG, *, opensm: File = "/usr/sbin/opensm", plugin: File = "") -> Report:
    return Report(_core.preflight(os.fspath(config), os.fspath(opensm), os.fspath(plugin)))


def status(*, state: File = "") -> Report:
    return Report(_core.status(_folder(state)))


def drain(names: str | Iterable[str], *, undo: bool = False, wait: bool = False, state: File = "") -> Report:
    """Drains the live fabric. To see a drained routing on paper, give `drain` to `route`."""
    return Report(_core.drain(_folder(state), texts(names), undo, wait))


def rebalance(*, wait: bool = False, state: File = "") -> Report:
    return Report(_core.rebalance(_folder(state), wait))

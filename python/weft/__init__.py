"""Route a network, prove the routing free of deadlock, diagnose it and simulate it.

Each function does what the command of its name does. Long calls release the GIL and stop on Ctrl-C. Bad input raises
InputError, and a request that cannot be met Refusal.
"""

from ._arguments import RouteSettings
from ._changes import Failures, Plan, diff, update, whatif
from ._core import InputError, Refusal, set_threads
from ._diagnosis import health, job, path, probe
from ._fabric import Fabric
from ._plugin import drain, preflight, rebalance, status
from ._report import Report
from ._routing import NO_ROUTE, Routing, check, compare, route
from ._schedule import Schedule
from ._simulation import Simulation, Sweep, calibrate, simulate, sweep

__all__ = [
    "NO_ROUTE",
    "Fabric",
    "Failures",
    "InputError",
    "Plan",
    "Refusal",
    "Report",
    "RouteSettings",
    "Routing",
    "Schedule",
    "Simulation",
    "Sweep",
    "calibrate",
    "check",
    "compare",
    "diff",
    "drain",
    "health",
    "job",
    "path",
    "preflight",
    "probe",
    "rebalance",
    "route",
    "set_threads",
    "simulate",
    "status",
    "sweep",
    "update",
    "whatif",
]

"""The package does all that the command does, and gets the same."""

import inspect
import re
from pathlib import Path

import pytest

import weft
from weft import Fabric, Plan, Routing

# Where to look for a keyword of each option's name.
FUNCTIONS = {
    "gen": [Fabric.damaged],
    "info": [Fabric, Fabric.survey],
    "route": [Fabric, weft.route, Routing.save],
    "check": [weft.check, Routing.save],
    "path": [Fabric, weft.path],
    "probe": [Fabric, weft.probe],
    "compare": [Fabric, weft.compare],
    "diff": [Fabric, weft.diff],
    "update": [Fabric, weft.update, Plan.save],
    "whatif": [Fabric, weft.whatif, Routing.save],
    "sim": [Fabric, weft.simulate],
}
RENAMED = {
    "gen --fail-links": "links",
    "gen --fail-switches": "switches",
    "route --from": "earlier",
    "compare --with": "saved",
    "sim --load": "loads",
    "sim --set": "parameters",
    "sim --packet-flits": "parameters",
    "sweep --output": "folder",
}
NO_KEYWORD = {
    "--json": "it is Report.result",
    "--html": 'it is Report.output("html")',
    "--csv": 'it is Report.output("csv")',
    "--metrics": 'it is Report.output("metrics")',
    "--threads": "set_threads sets it for all calls",
    "--strict": "it only sets the exit status, and a program reads the findings",
    "info --export": "each format is an output of Fabric.survey",
    "job --hostfile": 'it is the output "hostfile"',
    "probe --output": 'it is the output "tests"',
    "calibrate --output": 'it is the output "model"',
    "gen --output": "it is Fabric.save",
    "route --output": "it is Routing.save",
    "check --output": "it is Routing.save",
    "whatif --output": "it is Failures.worst.save",
    "update --output": "it is Plan.save",
}


def keywords_of(name):
    functions = FUNCTIONS.get(name) or [getattr(weft, name)]
    keywords = {keyword for function in functions for keyword in inspect.signature(function).parameters}
    return keywords | (set(weft.RouteSettings.__annotations__) if keywords & {"settings", "parameters"} else set())


def test_each_option_has_a_keyword_or_a_reason(command):
    used = set()
    for part in command("--man-page").replace("\\-", "-").split(".SS weft ")[1:]:
        name = part.split()[0]
        for option in re.findall(r"^\.B \\&(?:-\w,)?(--[\w-]+)", part, re.MULTILINE):
            own = f"{name} {option}"
            used |= {own, option}
            if own not in NO_KEYWORD and option not in NO_KEYWORD:
                assert RENAMED.get(own, option[2:].replace("-", "_")) in keywords_of(name), own
    assert used >= {*RENAMED, *NO_KEYWORD}


def tree():
    return Routing.load("tree")


HOSTS = "node[0000,0004,0001,0008]"
CALLS = {
    "info damaged.net": lambda: Fabric("torus:5x5").damaged(links=0.06, switches=1, seed=3).survey(),
    "route torus:5x5 --engine updown --tree dfs": lambda: weft.route(Fabric("torus:5x5"), "updown", tree="dfs"),
    "route tree --from tree --drain core0": lambda: weft.route(tree().fabric, earlier=tree(), drain="core0"),
    "route tree --jobs running": lambda: weft.route(tree().fabric, jobs=["node0002,node0006,node0012 all-to-all"]),
    "check examples/ibdiagnet2 --hosts 'gpu[01-03]'": lambda: weft.check("examples/ibdiagnet2", hosts="gpu[01-03]"),
    "check tree --lfts other/lfts.dump": lambda: weft.check("tree", lfts=Path("other/lfts.dump")),
    "health examples/ibdiagnet2": lambda: weft.health("examples/ibdiagnet2"),
    "path tree node0000 node0009": lambda: weft.path(tree(), "node0000", "node0009"),
    "path tree --through core0:1": lambda: weft.path(tree(), through="core0:1"),
    f"job tree --hosts '{HOSTS}' --jobs running": lambda: weft.job(tree(), HOSTS, jobs="running"),
    "job tree --jobs running": lambda: weft.job("tree", jobs=Path("running").read_text().splitlines()),
    "probe tree": lambda: weft.probe(tree()),
    "diff tree other": lambda: weft.diff(tree(), Routing.load("other")),
    "diff torus:5x5 damaged.net": lambda: weft.diff("torus:5x5", Fabric("damaged.net")),
    "update tree other": lambda: weft.update(tree(), Routing.load("other")),
    "whatif tree --each-switch": lambda: weft.whatif(tree(), each_switch=True),
    "sim tree --traffic ring --fidelity flow": lambda: weft.simulate(tree(), traffic="ring", fidelity="flow"),
    "sim torus:5x5 --vls 1 --load 0.2 --cycles 9000 --set link='s0-0:2 90' --set link='s0-0:3 80ns 1xEDR'": lambda: (
        weft.simulate(Fabric("torus:5x5"), vls=1, loads=0.2, cycles=9000, link=["s0-0:2 90", "s0-0:3 80ns 1xEDR"])
    ),
    "update other tree": lambda: weft.update("other", Path("tree")),
    "diff examples/plan.csv examples/ibdiagnet2": lambda: weft.diff("examples/plan.csv", "examples/ibdiagnet2"),
    "whatif torus:3x3": lambda: weft.whatif("torus:3x3"),
    "sim tree --routing valiant --load 0.1:0.2:0.1 --cycles 5000": lambda: weft.simulate(
        "tree", "valiant", loads="0.1:0.2:0.1", cycles=5000
    ),
    "preflight examples/opensm.conf": lambda: weft.preflight("examples/opensm.conf"),
}


@pytest.fixture
def files(command):
    command("gen torus:5x5 --fail-links 6% --fail-switches 1 --seed 3 -o damaged.net")
    command("route fattree:k=4 -o tree")
    command("route fattree:k=4 --engine updown -o other")
    Path("running").write_text("node0002,node0006,node0012 all-to-all\n")


@pytest.mark.parametrize("line", CALLS)
def test_a_call_gets_what_the_command_does(command, files, line):
    assert CALLS[line]().result == command(f"{line} --json")


def test_outputs_are_the_commands_files(command, files):
    command(f"job tree --hosts '{HOSTS}' --hostfile order")
    assert weft.job(tree(), HOSTS).output("hostfile") == Path("order").read_text()
    command("health examples/ibdiagnet2 --csv found.csv --metrics found.prom --html found.html")
    for kind, file in ("csv", "found.csv"), ("metrics", "found.prom"), ("html", "found.html"):
        assert weft.health("examples/ibdiagnet2").output(kind) == Path(file).read_bytes().decode()
    assert tree().fabric.survey().output("slurm") == command("info tree --export slurm")
    Path("results.csv").write_text(weft.probe(tree(), simulate=True).output("tests"))
    assert weft.probe(tree(), results="results.csv").headline.startswith("NOTHING SLOW")
    rows = weft.compare(tree().fabric, ["minhop"], saved="other").result["rows"]
    assert [row["max_load"] for row in rows] == [
        row["max_load"] for row in command("compare tree --engines minhop --with other --json")["rows"]
    ]
    with pytest.raises(weft.InputError, match="did you mean 'html'"):
        tree().output("htm")


@pytest.mark.parametrize("call", [weft.status, weft.rebalance, lambda state: weft.drain("s0", state=state)])
def test_the_plugins_folder_is_the_given_one(tmp_path, call):
    with pytest.raises(weft.InputError, match=str(tmp_path)):
        call(state=tmp_path)

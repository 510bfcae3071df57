import ast
import json
import os
import signal
import threading
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import weft

NOTEBOOK = Path(__file__).parents[2] / "examples" / "own_network.ipynb"


def test_the_notebook_runs(capsys):
    names = {}
    for cell in json.loads(NOTEBOOK.read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["routing"].safe
    assert len(names["own"].verdict["loop"]) == 5
    assert "safe: False" in capsys.readouterr().out


def test_loads_follow_from_the_tables():
    routing = weft.route(weft.Fabric("torus:3x4,p=2"))
    fabric = routing.fabric
    channel_at = {(switch, port): i for i, (switch, port, _, _) in enumerate(fabric.channels)}
    loads = np.zeros(len(fabric.channels))
    hosts = fabric.targets[: len(fabric.hosts)]
    for column, (_, home, _) in enumerate(hosts):
        for _, at, _ in hosts:
            while at != home:
                channel = channel_at[at, routing.tables[at, column]]
                loads[channel] += 1
                at = fabric.channels[channel, 2]
    assert (loads == routing.loads).all()


def test_own_tables_are_judged_saved_and_simulated(tmp_path):
    fabric = weft.Fabric("fattree:k=4")
    tables = weft.route(fabric).tables.astype(int, order="F")
    weft.Routing.from_tables(fabric, tables).save(tmp_path / "r")
    loaded = weft.Routing.load(tmp_path / "r")
    assert loaded.safe and (loaded.tables == tables).all()
    run = weft.simulate(loaded, loads=0.3, cycles=100_000, virtual_output_queues=False)
    assert run.curve("accepted") == pytest.approx([0.3], rel=0.05)
    assert run.use.shape == (1, 64) and run.result["parameters"]["virtual_output_queues"] == "no"
    tables[:, 0] = weft.NO_ROUTE
    broken = weft.Routing.from_tables(fabric, tables)
    assert not broken.safe
    with pytest.raises(weft.Refusal, match="not proven"):
        broken.save(tmp_path / "broken")


def test_graphs_keep_their_order_and_match_their_files(tmp_path):
    graph = nx.MultiGraph([("b", "a"), ("a", "c"), ("a", "c")])
    graph.nodes["a"]["hosts"] = 0
    nx.write_graphml(graph, tmp_path / "g.graphml")
    for fabric in weft.Fabric.from_networkx(graph, hosts=3), weft.Fabric(f"{tmp_path}/g.graphml,p=3"):
        assert (fabric.switches, len(fabric.hosts), len(fabric.channels)) == (["b", "a", "c"], 6, 6)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda _: weft.Fabric("torsu:4"), "did you mean 'torus'"),
        (lambda fabric: weft.Routing.from_tables(fabric, [[1, 2]]), "a row for each of 4"),
        (lambda fabric: weft.Routing.from_tables(fabric, np.full((4, 8), 300)), "0 to 255"),
        (lambda fabric: weft.simulate(fabric, loads=[0]), "load"),
        (lambda fabric: weft.simulate(fabric, cycles=0), "cycles"),
        (lambda fabric: weft.simulate(fabric, "amrl"), "did you mean 'amlr'"),
        (lambda fabric: weft.simulate(fabric, speedpu=2), "did you mean 'speedup'"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(weft.InputError, match=cause):
        call(weft.Fabric("torus:4"))


def test_ctrl_c_stops_a_run_of_hours():
    # The timer can fire only while the run does not hold the GIL.
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        weft.simulate(weft.Fabric("dragonfly:a=8,h=4,p=4"), "minimal", loads=[0.5, 0.6], cycles=500_000_000)


def test_the_stub_names_what_the_module_has():
    stub = ast.parse((Path(weft.__file__).parent / "_core.pyi").read_text())
    declared = {part.name for part in stub.body if hasattr(part, "name")}
    assert declared == {name for name in dir(weft._core) if not name.startswith("_")}

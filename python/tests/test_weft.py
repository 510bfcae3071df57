import ast
import html
import json
import os
import re
import signal
import threading
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import weft

MANUAL = Path(__file__).parents[2] / "docs"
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


def test_edges_keep_their_speed_and_latency(tmp_path):
    def latency(fabric):
        return weft.simulate(weft.route(fabric), traffic="ping-pong", hosts=["node0000", "node0002"], message_bytes=8)

    graph = nx.path_graph(3)
    plain = latency(weft.Fabric.from_networkx(graph)).result["points"][0]["jobs"][0]["completion_ns"]
    graph.edges[1, 2]["latency"] = "1015ns"
    fabric = weft.Fabric.from_networkx(graph)
    assert latency(fabric).result["points"][0]["jobs"][0]["completion_ns"] == pytest.approx(plain + 2000, abs=10)
    with pytest.warns(match="latencies"):
        fabric.save(tmp_path / "f.net")
    graph.edges[0, 1]["speed"] = "1xEDR"
    assert weft.simulate(weft.Fabric.from_networkx(graph), loads=0.1).result["ceiling"] == pytest.approx(0.25, rel=0.02)
    graph.edges[0, 1]["speed"] = 100
    with pytest.raises(weft.InputError, match=r"the edge \(0, 1\): expected a speed"):
        weft.Fabric.from_networkx(graph)


def clockwise(size):
    fabric = weft.Fabric.from_networkx(nx.cycle_graph(size))
    onward = {at: port for at, port, far, _ in fabric.channels if far == (at + 1) % size}
    return fabric, [[port if at == home else onward[at] for _, home, port in fabric.targets] for at in range(size)]


def test_own_lanes_and_sls_break_a_loop():
    fabric, tables = clockwise(5)
    assert not weft.Routing.from_tables(fabric, tables).passes
    wraps = [[int(home < at) for _, home, _ in fabric.targets] for at in range(5)]
    # A lane for the routes that wrap round is not enough: they have to change lanes at the dateline.
    by_sl = weft.Routing.from_tables(fabric, tables, sls=wraps, lanes=lambda before, channel, sl: sl)
    assert (by_sl.verdict["vls"], by_sl.verdict["sls"], by_sl.verdict["deadlock_free"]) == (2, 2, False)

    sls = np.array([[home if home < at else 5 for _, home, _ in fabric.targets] for at in range(5)])
    dateline = weft.Routing.from_tables(
        fabric, tables, sls=sls, lanes=lambda before, channel, sl: int(sl < 5 and fabric.channels[channel, 0] < sl)
    )
    assert dateline.verdict["deadlock_free"] and dateline.verdict["verdict"] == "assumed" and not dateline.safe


def test_own_groups_are_proven_and_adapt():
    fabric = weft.Fabric("fattree:k=4")
    tables = weft.route(fabric, "updown").tables
    graph = nx.Graph((at, far) for at, _, far, _ in fabric.channels)
    hops = dict(nx.shortest_path_length(graph))
    nearer = np.array(
        [[hops[far][to] < hops[at][to] for _, to, _ in fabric.targets] for at, _, far, _ in fabric.channels]
    )
    nearer[:, len(fabric.hosts) :] = False
    adaptive = weft.Routing.from_tables(fabric, tables, groups=nearer)
    assert adaptive.safe and adaptive.verdict["adaptive_entries"] > 0

    def carried(routing):
        return weft.simulate(routing, traffic="permutation", loads=1, cycles=40_000).curve("accepted")[0]

    assert carried(adaptive) > 1.1 * carried(weft.Routing.from_tables(fabric, tables))
    assert not weft.Routing.from_tables(fabric, tables, groups=np.ones_like(nearer)).safe


def test_a_matrix_is_offered_in_proportion_and_routed_for():
    fabric = weft.Fabric("mesh:4")
    flows = np.zeros((4, 4))
    flows[0, 1], flows[0, 2], flows[3, 2] = 3, 1, 2
    run = weft.simulate(fabric, traffic=flows, loads=0.8, cycles=400_000)
    use = {(at, far): share for (at, _, far, _), share in zip(fabric.channels, run.use[0], strict=True)}
    assert [use[0, 1], use[1, 2], use[3, 2], use[2, 1]] == pytest.approx([0.8, 0.2, 0.4, 0], abs=0.03)
    assert run.curve("accepted") == pytest.approx([0.8], rel=0.04) and run.result["points"][0]["state"] == "steady"

    tree = weft.Fabric("fattree:k=6")
    partners = np.eye(54)[np.random.default_rng(1).permutation(54)]
    carried = [
        weft.simulate(weft.route(tree, **told), traffic=partners, loads=1, cycles=30_000).curve("accepted")[0]
        for told in ({}, {"flows": partners})
    ]
    assert carried[0] < 0.9 < carried[1]


def test_a_schedule_takes_the_time_of_its_file(tmp_path):
    schedule = weft.Schedule(2)
    schedule.send(0, 1, 40960, tag=7, after=schedule.compute(0, 50_000))
    schedule.compute(1, 20_000, after=[schedule.receive(1, 0, 40960, tag=7)])
    (tmp_path / "s.goal").write_text(str(schedule))
    own, from_file = (
        weft.simulate(weft.Fabric("mesh:2"), traffic=traffic).result["points"][0]["jobs"][0]["completion_ns"]
        for traffic in (schedule, f"goal:{tmp_path}/s.goal")
    )
    assert own == from_file and 73_000 < own < 85_000


def test_a_repair_is_planned_and_saved(tmp_path):
    whole = weft.route(weft.Fabric("torus:5x5"))
    repaired = weft.route(whole.fabric.without("s0-0:2"), earlier=whole)
    assert (weft.whatif(whole, "s0-0:2").worst.tables == repaired.tables).all()
    plan = weft.update(whole, repaired)
    plan.save(tmp_path / "plan")
    assert plan.passes and (plan.stages[-1].tables == repaired.tables).all()
    assert (weft.Routing.load(tmp_path / "plan" / "stage-1").tables == plan.stages[0].tables).all()


def test_a_sweep_gives_records_for_pandas(tmp_path):
    keys = {"fabric": "torus:4x4", "routing": ["auto", "updown"], "load": [0.1, 0.2], "cycles": 9000, "title": "A b"}
    sweep = weft.sweep(tmp_path / "out", **keys)
    accepted = pd.DataFrame(sweep.points).groupby("load")["accepted"].agg(["size", "mean"])
    assert list(accepted["size"]) == [2, 2] and list(accepted["mean"]) == pytest.approx([0.1, 0.2], rel=0.15)
    assert list(pd.DataFrame(sweep.curves)["routing"]) == ["auto", "updown"] and sweep.headline == "A b"
    assert weft.sweep(tmp_path / "out", **keys).result == sweep.result


def test_a_notebook_gets_the_page_as_text_in_a_frame():
    routing = weft.route(weft.Fabric.from_networkx(nx.Graph([('"><img>', "b")])))
    for shown, page in (routing, routing.output("html")), (routing.fabric, routing.fabric.survey().output("html")):
        assert (
            html.unescape(re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"></iframe>', shown._repr_html_())[1]) == page
        )


def test_the_manuals_examples_print_what_it_shows(command, capsys):
    for page in MANUAL.rglob("*.md"):
        names = {}
        for code, shown in re.findall(r"```python\n(.*?)```(?:\s*```text\n(.*?)```)?", page.read_text(), re.DOTALL):
            exec(code, names)
            assert capsys.readouterr().out == shown, page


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
        (lambda fabric: weft.route(fabric, efort=2), "did you mean 'effort'"),
        (lambda fabric: weft.simulate(fabric, traffic=np.ones((3, 3))), "a row for each of 4 hosts"),
        (lambda fabric: weft.simulate(fabric, traffic=-np.ones((4, 4))), "weight"),
        (lambda fabric: weft.route(fabric, jobs=["node0000", "node[0001"]), "jobs:2: "),
        (lambda fabric: weft.Routing.from_tables(fabric, np.ones((4, 8), int), lanes=lambda *_: 15), "0 to 14"),
        (lambda fabric: weft.job(weft.route(fabric), fabric.hosts), "names servers"),
        (lambda fabric: fabric.damaged(links=1.5), "share"),
        (lambda _: weft.Schedule(2).send(0, 2, 8), "2 ranks"),
        (lambda _: weft.health(history="absent"), "absent: No such file"),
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

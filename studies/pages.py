"""Fills the marked places of docs/studies/NAME.md with tables, for each NAME given or else all."""

import re
import shutil
import sys
from collections.abc import Callable, Iterable

from runs import OUT, ROOT, Figure, Json, Study, weft

Tables = dict[str, str]
TRAFFIC = ["uniform", "adv+1", "hotspot", "permutation"]
TORI = ["torus:8x8", "torus:16x16", "torus:5x5x5", "torus:8x8x8"]


def table(columns: list[str], rows: Iterable[list[object]]) -> str:
    lines: list[Iterable[object]] = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def verdict(measured: float, stated: float) -> str:
    """A gain is reproduced if it reaches four fifths of the stated one."""
    return "yes" if measured / stated >= 0.8 else "no"


def saturation(curve: Json) -> str:
    return f"{curve['saturation']:.3f} ±{curve['saturation_ci95']:.3f}"


def method(*studies: Study) -> str:
    moves = [each for study in studies for each in study.moves()]
    most = max(move for move, _ in moves)
    text = f"With ten times its warm-up, no throughput on this page moves by more than {100 * most:.1f}%."
    for move, point in moves:
        if move >= 0.03:
            text += (
                f" `{point['routing']}` under `{point['traffic']}` on `{point['fabric']}` moves by {100 * move:.1f}%."
            )
    return text


def torus() -> tuple[Study, Tables]:
    own, rivals = Study("torus"), Study("torus-opensm")

    def carried(fabric: str, routing: str) -> Figure:
        is_bfs = routing == "bfs"
        return own.throughput(
            part="Breadth first" if is_bfs else "Sizes", fabric=fabric, routing="updown" if is_bfs else routing
        )

    def route(fabric: str, engine: str) -> Json:
        return weft("route", fabric, "--engine", *(["updown"] if engine == "bfs" else [engine, "--tree", "dfs"]))

    def needs(fabric: str, engine: str) -> str:
        result = route(fabric, engine)
        return f"{result['sls']} / {result['vls']} / {result['lids'] // (result['hosts'] + result['switches'])}"

    fixed = TORI[0]
    over_bfs, dfs_gain = (carried(fixed, routing).over(carried(fixed, "bfs")) for routing in ("flexible", "updown"))
    sls = route(fixed, "ecube")["sls"]
    engines = ["bfs", "updown", "flexible", "ecube", "auto"]
    names = ["`updown`, breadth first", "`updown`, depth first", "`flexible`", "`ecube`", "`auto`"]
    loads = {fabric: [route(fabric, engine)["max_load"] for engine in engines] for fabric in TORI}
    sizes = ["4x4", "8x8", "16x16", "4x4x4", "5x5x5", "8x8x8", "5x5x5x5"]
    return own, {
        "claims": table(
            ["Stated", f"Ours, on `{fixed}`", "Reproduced"],
            [
                [
                    "Torus routing may need many of the 16 SLs",
                    f"`ecube` takes {sls}, and twice as many for each further dimension",
                    "yes" if sls > 1 else "no",
                ],
                [
                    "Flexible routing carries up to 3.5 times what the original up\\*/down\\* does, which is +250%",
                    over_bfs.percent(),
                    verdict(over_bfs.mean, 250),
                ],
                [
                    "A depth-first tree beats a breadth-first one",
                    dfs_gain.percent(),
                    "yes" if dfs_gain.mean > dfs_gain.margin else "no",
                ],
            ],
        ),
        "needs": table(
            ["Torus", "`ecube`", "`updown`", "`flexible`", "`auto`"],
            (
                [size, *(needs("torus:" + size, each) for each in ("ecube", "updown", "flexible", "auto"))]
                for size in sizes
            ),
        ),
        "loads": table(
            ["Torus", *names, "`flexible` against depth first"],
            ([fabric[6:], *each, f"{100 * (each[2] / each[1] - 1):+.1f}%"] for fabric, each in loads.items()),
        ),
        "throughput": table(
            ["Torus", *names], ([fabric[6:], *(carried(fabric, each) for each in engines)] for fabric in TORI)
        ),
        "saturation": table(
            ["", *names[1:4]], [["saturation load", *(saturation(own.saturation(each)) for each in engines[1:4])]]
        ),
        "rivals": table(
            ["Engine", "8x8", "5x5x5"],
            (
                [each, *(rivals.throughput(routing=f"opensm/t{size}/{each}") for size in ("8x8", "5x5x5"))]
                for each in ("torus-2QoS", "lash", "nue", "updn")
            ),
        ),
        "method": method(own, rivals),
    }


def d3r() -> tuple[Study, Tables]:
    own, rivals = Study("d3r"), Study("d3r-opensm")
    routings = ["d3r", "d3r3", "dla"]
    names = [f"`{each}`" for each in routings]
    switches = {"no": "FIFO", "yes": "output queues"}
    sizes = {
        hosts: f"dragonfly:a={2 * h},h={h},p={h}" for hosts, h in [(72, 2), (342, 3), (1056, 4), (2550, 5), (16512, 8)]
    }
    fixed = sizes[342]

    def carried(fabric: str, routing: str, queues: str) -> Figure:
        return own.throughput(part="Sizes", fabric=fabric, routing=routing, virtual_output_queues=queues)

    def of_rival(engine: str, queues: str) -> Figure:
        return rivals.throughput(routing=f"opensm/df342/{engine}", virtual_output_queues=queues)

    engines = ["lash", "dfsssp", "nue", "updn"]
    lanes = max(weft("route", fabric, "--engine", "d3r")["vls"] for fabric in sizes.values())
    claims: list[list[object]] = [
        ["Two VLs suffice at any size", f"{lanes} VLs, proven from 72 to 16,512 hosts", "yes" if lanes <= 2 else "no"]
    ]
    for queues, kind in switches.items():
        _, best = max((of_rival(engine, queues).mean, engine) for engine in engines)
        for stated, gain, over in [
            ("A third VL raises throughput", carried(fixed, "d3r3", queues).over(carried(fixed, "d3r", queues)), ""),
            ("It beats the other engines", carried(fixed, "d3r", queues).over(of_rival(best, queues)), f" over {best}"),
        ]:
            claims.append([f"{stated} ({kind})", gain.percent() + over, "yes" if gain.mean > gain.margin else "no"])
    mixed = [own.throughput(traffic="local/adv+1", routing=each) for each in routings]
    return own, {
        "claims": table(["Stated", f"Ours, on `{fixed}`", "Reproduced"], claims),
        "sizes": table(
            ["Hosts", "Switch", *names],
            (
                [f"{hosts:,}", kind, *(carried(sizes[hosts], each, queues) for each in routings)]
                for hosts in (72, 342)
                for queues, kind in switches.items()
            ),
        ),
        "saturation": table(
            ["", *names], [["saturation load", *(saturation(own.saturation(each)) for each in routings)]]
        ),
        "arbitration": table(
            ["Packets are served", *names],
            (
                [kind, *(own.throughput(part="Arbitration", routing=each, oldest_first=by_age) for each in routings)]
                for by_age, kind in [("no", "in order of arrival"), ("yes", "oldest first")]
            ),
        ),
        "rivals": table(
            ["Engine", "VLs", *switches.values()],
            (
                [
                    each,
                    rivals.select(routing=f"opensm/df342/{each}")[0]["vls"],
                    *(of_rival(each, queues) for queues in switches),
                ]
                for each in engines
            ),
        ),
        "mixed": table([*names, "`d3r3` over `d3r`"], [[*mixed, mixed[1].over(mixed[0]).percent()]]),
        "method": method(own, rivals),
    }


def amlr() -> tuple[Study, Tables]:
    own = Study("amlr")
    fixed = "dragonfly:a=5,h=2,p=2,g=10"
    stated = dict(zip(TRAFFIC, [(13, -26), (87, -98), (13, -78), (128, -99)], strict=True))

    def gain(fabric: str, traffic: str, baseline: str = "minimal") -> Figure:
        ours, theirs = (own.throughput(fabric=fabric, routing=each, traffic=traffic) for each in ("amlr", baseline))
        return ours.over(theirs)

    def claim(traffic: str) -> list[object]:
        points = [each for each in own.points if (each["part"], each["traffic"]) == ("Curves", traffic)]
        load = max({each["load"] for each in points} - {each["load"] for each in points if each["state"] != "steady"})
        ours, theirs = (
            Figure(
                [
                    each["latency_mean"]
                    for each in own.select(part="Curves", routing=routing, traffic=traffic, load=load)
                ]
            )
            for routing in ("amlr", "minimal")
        )
        more, sooner = stated[traffic]
        throughput, latency = gain(fixed, traffic), ours.over(theirs)
        return [
            f"`{traffic}`",
            f"{more:+}%",
            throughput.percent(),
            verdict(throughput.mean, more),
            f"{sooner}%",
            f"{latency.percent()} at load {load}",
            verdict(latency.mean, sooner),
        ]

    def rivals(routings: list[str]) -> str:
        return table(
            ["Routing", *(f"`{each}`" for each in TRAFFIC)],
            (
                [f"`{routing}`", *(own.throughput(fabric=fixed, routing=routing, traffic=each) for each in TRAFFIC)]
                for routing in routings
            ),
        )

    return own, {
        "claims": table(
            ["Traffic", "Stated throughput", "Ours", "Reproduced", "Stated latency", "Ours", "Reproduced"],
            map(claim, TRAFFIC),
        ),
        "saturation": table(
            ["Saturation load", *(f"`{each}`" for each in TRAFFIC)],
            (
                [f"`{routing}`", *(saturation(own.saturation(routing, each)) for each in TRAFFIC)]
                for routing in ("minimal", "amlr")
            ),
        ),
        "without": rivals(["minimal", "ugal-l", "par", "amlr-nocc"]),
        "with": rivals(["minimal+fecn", "ugal-l+fecn", "par+fecn", "amlr"]),
        "searched": table(
            ["Dragonfly", *(f"`{each}`" for each in TRAFFIC)],
            (
                [f"`{shape}`", *(gain("dragonfly:" + shape, each).percent() for each in TRAFFIC)]
                for shape in ("a=2,h=5,p=5,g=10", "a=10,h=1,p=1,g=10")
            ),
        ),
        "method": method(own),
    }


def main() -> None:
    makers: dict[str, Callable[[], tuple[Study, Tables]]] = {"torus": torus, "d3r": d3r, "amlr": amlr}
    for name in sys.argv[1:] or makers:
        study, tables = makers[name]()
        page = ROOT / "docs" / "studies" / f"{name}.md"
        text = page.read_text()
        for key, made in tables.items():
            start, end = f"<!-- {key} -->\n", "<!-- end -->"
            text, count = re.subn(
                f"(?<={start}).*?(?={end})", made.replace("\\", "\\\\") + "\n\n", text, count=1, flags=re.DOTALL
            )
            if count != 1:
                sys.exit(f"{page} needs one place for the table '{key}'")
        page.write_text(text)
        shutil.copy(OUT / study.name / "curves.svg", page.with_suffix(".svg"))


if __name__ == "__main__":
    main()

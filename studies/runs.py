"""Runs a study, and repeats each of its throughputs with a longer warm-up."""

import json
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
OUT = ROOT / "build" / "studies"
# Student's t for a 95% interval, by the number of seeds.
STUDENT = {3: 4.303, 4: 3.182, 5: 2.776}

Json = dict[str, Any]


def weft(*arguments: object) -> Json:
    """The JSON of one command. A bad verdict is a result too."""
    command = [str(ROOT / "build" / "release" / "weft"), *map(str, arguments), "--json"]
    result: Json = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    return result


@dataclass(frozen=True)
class Figure:
    """One value for each seed."""

    values: list[float]
    is_sustained: bool = True

    @property
    def mean(self) -> float:
        return statistics.mean(self.values)

    @property
    def margin(self) -> float:
        count = len(self.values)
        return float(STUDENT[count] * statistics.stdev(self.values) / count**0.5)

    def over(self, baseline: "Figure") -> "Figure":
        """The gain in per cent, paired by seed."""
        return Figure([100 * (own / base - 1) for own, base in zip(self.values, baseline.values, strict=True)])

    def __str__(self) -> str:
        return f"{self.mean:.3f} ±{self.margin:.3f}" + ("" if self.is_sustained else " (wanders)")

    def percent(self) -> str:
        return f"{round(self.mean):+}% ±{self.margin:.0f}"


class Study:
    def __init__(self, name: str) -> None:
        self.name = name
        result = weft("sweep", ROOT / "studies" / f"{name}.study", "-o", OUT / name)
        self.points: list[Json] = result["points"]
        self.curves: list[Json] = result["curves"]
        self.shown: list[Json] = []

    def select(self, **wanted: object) -> list[Json]:
        """One point for each seed. Parts that repeat a point have the same result."""
        found = {each["seed"]: each for each in self.points if all(each[key] == wanted[key] for key in wanted)}
        return [found[seed] for seed in sorted(found)]

    def throughput(self, **wanted: object) -> Figure:
        """The load that is accepted when the hosts offer all that they can."""
        points = self.select(load=1, **wanted)
        self.shown += [each for each in points if each not in self.shown]
        return Figure([each["accepted"] for each in points], all(each["sustained"] for each in points))

    def saturation(self, routing: str, traffic: str = "uniform") -> Json:
        return next(
            each
            for each in self.curves
            if (each["part"], each["routing"], each["traffic"]) == ("Curves", routing, traffic)
        )

    def moves(self) -> list[tuple[float, Json]]:
        """How far the first seed of each throughput that was asked for moves with ten times its warm-up."""
        points = [each for each in self.shown if each["seed"] == 1]
        lines = ["load = 1"]
        for number, point in enumerate(points):
            routing = point["routing"]
            lines += [f"part = {number}", f"routing = {ROOT / 'studies' / routing if '/' in routing else routing}"]
            lines += [
                f"{key} = {point[key]}"
                for key in ("fabric", "traffic", "cycles", "virtual_output_queues", "oldest_first")
            ]
            lines += [
                f"warmup = {10 * point['warmup']}",
                f"tree = {'bfs' if point['part'] == 'Breadth first' else 'dfs'}",
            ]
        file = OUT / f"{self.name}-longer.study"
        file.write_text("\n".join(lines) + "\n")
        longer = weft("sweep", file, "-o", file.with_suffix(""))["points"]
        return [
            (abs(again["accepted"] / point["accepted"] - 1), point) for again, point in zip(longer, points, strict=True)
        ]

#!/usr/bin/env python3
"""Times authlens beside SCRAM and clingo, checks that they agree, and prints a table for each part.

    benches/compare.py ARALIA_FOLDER [count] [shuffled] [list] [clingo] [scale] [models]

Needs `scram`, GNU `time` and the `clingo` Python package. Whole processes, wall clock, one thread each.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import workloads

PROJECT = Path(__file__).resolve().parent.parent
SCRAM_SECONDS = 40
CLINGO_SECONDS = 5
CLINGO = ["-m", "clingo", "0", "-q", "--heuristic=Domain", "--enum-mode=domRec", "--dom-mod=5,16", "--configuration=trendy"]
AGAINST_CLINGO = ["5-of-30", "paths-1", "paths-2", "random-50-1000", "random-40-60", "staircase-400"]
COUNT = ["coalitions", "-", "--count", "--format", "lines", "--threads", "1"]
LIST = ["coalitions", "-", "--all", "--format", "lines", "--threads", "1"]
# SCRAM holds every set in memory before it reports them.
MOST_SETS_TO_COUNT = 200_000_000
MOST_SETS_TO_LIST = 25_000_000


@dataclass
class Row:
    name: str
    sets: int
    ours: float
    mebibytes: float
    theirs: float


def timed(job: Callable[[], object], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def require(name: str, got: int, expected: int) -> None:
    if got != expected:
        raise SystemExit(f"{name}: {got} sets, but {expected} were expected")


class Bench:
    def __init__(self, binary: str, aralia: Path, scratch: Path) -> None:
        self.binary, self.aralia, self.scratch = binary, aralia, scratch
        self.algorithms: dict[str, str] = {}

    def run(self, arguments: Sequence[str], model: bytes = b"", keep: bool = True) -> bytes:
        sink = subprocess.PIPE if keep else subprocess.DEVNULL
        return subprocess.run([self.binary, *arguments], input=model, stdout=sink, check=True).stdout

    def peak(self, arguments: Sequence[str], model: bytes) -> float:
        command = ["time", "-f", "%M", self.binary, *arguments]
        said = subprocess.run(command, input=model, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr
        return int(said.split()[-1]) / 1024

    def imported(self, tree: Path) -> bytes:
        return self.run(["import", "--from", "open-psa", str(tree)])

    def trees(self, most_sets: int) -> Iterator[tuple[Path, int]]:
        """The trees without negation that SCRAM can take, each with our count."""
        for tree in sorted(self.aralia.glob("*.xml")):
            if not re.search(rb"<(not|xor)\b", tree.read_bytes()):
                command = [self.binary, *COUNT, "--timeout", "3"]
                done = subprocess.run(command, input=self.imported(tree), capture_output=True, check=False)
                if done.returncode == 0 and int(done.stdout) <= most_sets:
                    yield tree, int(done.stdout)

    def shuffle(self, tree: Path) -> Path:
        document, generator = ElementTree.parse(tree), random.Random(1)
        for element in document.iter():
            if element.tag in ("define-fault-tree", "model-data", "and", "or", "atleast"):
                element[:] = generator.sample(list(element), len(element))
        document.write(self.scratch / tree.name)
        return self.scratch / tree.name

    def scram_count(self, tree: Path, sets: int) -> float:
        """The time of its faster algorithm, up to the line that gives the count."""
        best = float(SCRAM_SECONDS)
        for algorithm in ("--zbdd", "--bdd"):
            command = ["scram", algorithm, "-l", "1000", "--verbosity", "4", "-o", "/dev/null", str(tree)]
            start = time.perf_counter()
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as scram:
                alarm = threading.Timer(best, scram.kill)
                alarm.start()
                line = next((line for line in scram.stderr or () if "# of products" in line), None)
                taken = time.perf_counter() - start
                alarm.cancel()
                scram.kill()
            if line and taken < best:
                require(tree.stem, sets, int(line.split()[-1]))
                best, self.algorithms[tree.stem] = taken, algorithm
        return best

    def tree_row(self, tree: Path, sets: int, arguments: Sequence[str], theirs: float) -> Row:
        ours = timed(lambda: self.run(arguments, self.imported(tree), keep=False))
        return Row(tree.stem, sets, ours, self.peak(arguments, self.imported(tree)), theirs)

    def count(self) -> Iterator[Row]:
        for tree, sets in self.trees(MOST_SETS_TO_COUNT):
            yield self.tree_row(tree, sets, COUNT, self.scram_count(tree, sets))

    def shuffled(self) -> Iterator[Row]:
        for tree, sets in self.trees(MOST_SETS_TO_COUNT):
            mixed = self.shuffle(tree)
            require(tree.stem, int(self.run(COUNT, self.imported(mixed))), sets)
            yield self.tree_row(mixed, sets, COUNT, self.scram_count(mixed, sets))

    def listing(self) -> Iterator[Row]:
        def one(tree: Path, sets: int) -> Row:
            if tree.stem not in self.algorithms:
                self.scram_count(tree, sets)
            report = ["scram", self.algorithms.get(tree.stem, "--bdd"), "-l", "1000", "--no-indent", "-o", "/dev/null", str(tree)]
            return self.tree_row(tree, sets, LIST, timed(lambda: subprocess.run(report, check=True), 1))

        return (one(tree, sets) for tree, sets in self.trees(MOST_SETS_TO_LIST))

    def clingo(self) -> Iterator[Row]:
        def one(name: str) -> Row:
            workload = workloads.WORKLOADS[name]()
            model = workload.auth.encode()
            require(name, len(set(self.run(LIST, model).splitlines())), workload.count)
            command = [sys.executable, *CLINGO, f"--time-limit={CLINGO_SECONDS}"]
            said = subprocess.run(command, input=workload.asp, capture_output=True, text=True, check=False).stdout
            found = re.search(r"Models\s*: (\d+)(\+?).*?\nTime\s*: ([\d.]+)s", said, re.DOTALL)
            if not found:
                raise SystemExit("clingo gave no answer: is its Python package installed?")
            if not found[2]:
                require(f"clingo on {name}", int(found[1]), workload.count)
            theirs = float(found[3]) * workload.count / max(int(found[1]), 1)
            return Row(name, workload.count, timed(lambda: self.run(LIST, model, keep=False)), self.peak(LIST, model), theirs)

        return map(one, AGAINST_CLINGO)

    def scale(self) -> None:
        def one(teams: int) -> None:
            model = workloads.organisation(teams).auth.encode()
            commands = [[command, "-", "--format", "json", "--threads", "1"] for command in ("measure", "prove")]
            require(f"{teams} teams", json.loads(self.run(commands[0], model))["profiles"][0]["by_min_size"]["2"], teams)
            taken = timed(lambda: [self.run(command, model, keep=False) for command in commands])
            print(f"| {teams * 10 + 4:,} | {taken:.3f} | {max(self.peak(command, model) for command in commands):.0f} |")

        print("| Principals | `measure` and `prove`, s | MiB |\n|--:|--:|--:|")
        for teams in (100, 1_000, 10_000):
            one(teams)

    def models(self) -> None:
        def one(name: str, workload: workloads.Workload) -> None:
            model, arguments = workload.auth.encode(), [*COUNT[:2], "goal", *COUNT[2:]]
            require(name, int(self.run(arguments, model)), workload.count)
            taken = timed(lambda: self.run(arguments, model))
            print(f"| {name} | {workload.count:,} | {taken * 1000:,.1f} | {self.peak(arguments, model):.0f} |")

        print("| Model | Sets | `--count`, ms | MiB |\n|---|--:|--:|--:|")
        for name, make in workloads.WORKLOADS.items():
            one(name, make())


def print_table(peer: str, measured: Iterator[Row]) -> None:
    print(f"| Model | Sets | authlens, ms | MiB | {peer}, ms | Ratio |\n|---|--:|--:|--:|--:|--:|")
    rows = []
    for row in measured:
        rows.append(row)
        times = f"{row.ours * 1000:,.1f} | {row.mebibytes:.0f} | {row.theirs * 1000:,.0f} | {row.theirs / row.ours:,.0f}"
        print(f"| {row.name} | {row.sets:,} | {times} |", flush=True)
    if not rows:
        raise SystemExit("no fault tree in that folder")
    ratios = [row.theirs / row.ours for row in rows]
    totals = sum(row.theirs for row in rows) / sum(row.ours for row in rows)
    print(f"\nOver {len(rows)}: geometric mean {statistics.geometric_mean(ratios):.1f}, worst {min(ratios):.1f}, totals {totals:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time authlens beside SCRAM and clingo.")
    parser.add_argument("aralia", type=Path, help="the folder of Aralia fault trees")
    parser.add_argument("parts", nargs="*", help="count, shuffled, list, clingo, scale or models; all by default")
    parser.add_argument("--binary", help="time this program, and not a fresh release build")
    args = parser.parse_intermixed_args()
    if not args.binary:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=PROJECT, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.binary or str(PROJECT / "target" / "release" / "authlens"), args.aralia, Path(scratch))
        parts: dict[str, Callable[[], None]] = {
            "count": lambda: print_table("SCRAM", bench.count()),
            "list": lambda: print_table("SCRAM", bench.listing()),
            "shuffled": lambda: print_table("SCRAM", bench.shuffled()),
            "clingo": lambda: print_table("clingo", bench.clingo()),
            "scale": bench.scale,
            "models": bench.models,
        }
        for unknown in set(args.parts) - set(parts):
            parser.error(f"no part is called {unknown}")
        for part in args.parts or parts:
            print(f"\n## {part}\n", flush=True)
            parts[part]()


if __name__ == "__main__":
    main()

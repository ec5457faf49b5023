#!/usr/bin/env python3
"""Checks `authlens risk` against SCRAM on the coherent fault trees of a folder, and times the two side by side.

    benches/risk.py BINARY ARALIA_FOLDER [TREE...]

Needs `scram`. Whole processes, wall clock, one thread each. It stops at the first figure that differs.
"""

from __future__ import annotations

import argparse
import json
import math
import re
import statistics
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compare import timed

SCRAM = ["scram", "--bdd", "--probability", "true", "--importance", "true"]
# SCRAM lists every cut set before its importance factors, and only these lines are of use.
WANTED = ["env", "LC_ALL=C", "grep", "-E", r"<(sum-of-products |(products|probability|importance)>)| MIF=|</report>"]
# Where it cannot list them in time, it still gives exact factors for the events in cut sets of this size.
SMALL_SETS = ["-l", "4"]


@dataclass
class Answer:
    probability: float
    factors: dict[str, dict[str, float]]
    seconds: float
    # What it says that the cut sets, the probability and the factors took, without reading or writing.
    analysis: float


def scram(tree: Path, flags: Sequence[str], limit: float) -> Answer | None:
    start = time.perf_counter()
    with subprocess.Popen([*SCRAM, *flags, str(tree)], stdout=subprocess.PIPE) as process:
        alarm = threading.Timer(limit, process.kill)
        alarm.start()
        said = subprocess.run(WANTED, stdin=process.stdout, capture_output=True, text=True, check=False).stdout
        alarm.cancel()
    seconds = time.perf_counter() - start
    top = re.search(r'<sum-of-products [^>]*probability="([^"]+)"', said)
    if not top or "</report>" not in said:
        return None
    events = [dict(re.findall(r'(\w+)="([^"]*)"', line)) for line in said.splitlines() if " MIF=" in line]
    factors = {event["name"]: {key: float(value) for key, value in event.items() if key != "name"} for event in events}
    analysis = sum(map(float, re.findall(r"<(?:products|probability|importance)>([^<]+)<", said)))
    return Answer(float(top[1]), factors, seconds, analysis)


def require(what: str, ours: float, printed: float, noise: float = 0) -> None:
    """SCRAM prints six digits. `noise` is what a subtraction may have lost."""
    half_a_digit = 0.500_01 * 10 ** (math.floor(math.log10(abs(printed))) - 5) if printed else 0
    if abs(ours - printed) > half_a_digit + noise:
        raise SystemExit(f"{what}: authlens has {ours}, and SCRAM {printed}")


def check(tree: str, ours: Any, theirs: Answer) -> None:
    probability = ours["probability"]
    require(tree, probability, theirs.probability)
    for event, factors in theirs.factors.items():
        given, without = (ours["principals"][event][side] for side in ("with", "without"))
        require(f"{tree}: RAW of {event}", given / probability, factors["RAW"])
        require(f"{tree}: MIF of {event}", given - without, factors["MIF"], 1e-12 * given)
        require(f"{tree}: CIF of {event}", 1 - without / probability, factors["CIF"], 1e-12)
        # SCRAM finds the divisor by a subtraction.
        if without > 1e-9 * probability:
            require(f"{tree}: RRW of {event}", probability / without, factors["RRW"], 1e-14 * (probability / without) ** 2)


def main() -> None:
    parser = argparse.ArgumentParser(description="Check and time `authlens risk` beside SCRAM.")
    parser.add_argument("binary")
    parser.add_argument("aralia", type=Path, help="the folder of Aralia fault trees")
    parser.add_argument("trees", nargs="*", help="their names; all by default")
    parser.add_argument("--seconds", type=float, default=20, help="the time that each run of SCRAM gets")
    args = parser.parse_intermixed_args()

    def risk(tree: Path) -> bytes:
        model = subprocess.run([args.binary, "import", "--from", "open-psa", str(tree)], stdout=subprocess.PIPE, check=True).stdout
        command = [args.binary, "risk", "-", "--format", "json", "--threads", "1"]
        return subprocess.run(command, input=model, stdout=subprocess.PIPE, check=True).stdout

    def row(tree: Path) -> float | None:
        whole = scram(tree, ["-l", "1000"], args.seconds)
        theirs = whole or scram(tree, SMALL_SETS, args.seconds)
        if not theirs:
            print(f"| {tree.stem} | | | | unfinished | | |", flush=True)
            return None
        ours = json.loads(risk(tree))["results"][0]["compromise"]
        check(tree.stem, ours, theirs)
        if whole and set(whole.factors) != set(ours["principals"]):
            raise SystemExit(f"{tree.stem}: the two differ on which events matter")
        seconds = timed(lambda: risk(tree))
        peer = f"{whole.seconds * 1000:,.0f} | {whole.analysis * 1000:,.1f} | {whole.seconds / seconds:,.1f}" if whole else "unfinished | |"
        print(f"| {tree.stem} | {theirs.probability:g} | {len(theirs.factors)} | {seconds * 1000:,.1f} | {peer} |", flush=True)
        return whole.seconds / seconds if whole else None

    trees = [args.aralia / f"{name}.xml" for name in args.trees] or sorted(args.aralia.glob("*.xml"))
    print("| Tree | Probability | Events checked | authlens, ms | SCRAM, ms | Its analysis, ms | Ratio |\n|---|--:|--:|--:|--:|--:|--:|")
    rows = [row(tree) for tree in trees if not re.search(rb"<(not|xor)\b", tree.read_bytes())]
    ratios = [ratio for ratio in rows if ratio]
    if not ratios:
        raise SystemExit("SCRAM finished no tree")
    print(f"\nOver {len(ratios)}: geometric mean {statistics.geometric_mean(ratios):.1f}, worst {min(ratios):.1f}")


if __name__ == "__main__":
    main()

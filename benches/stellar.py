#!/usr/bin/env python3
"""Times authlens beside fbas_analyzer on federated networks, checks the counts, and prints a table.

    benches/stellar.py FOLDER [--binary PATH] [--peer PATH] [--patience SECONDS]

The folder has nodes files, and an `expected.json` with the count of each answer. Whole processes, CPU time, one
thread each, and both list every set. It exits with 1 if a question takes a second, or if authlens is not 100 times as
fast where fbas_analyzer takes over a second.
"""

from __future__ import annotations

import argparse
import json
import resource
import signal
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from compare import PROJECT, require

# Each question, with our command and the flags of fbas_analyzer.
QUESTIONS = {
    "halt": (["coalitions", "-", "halt"], ["-b"]),
    "quorums": (["blockers", "-", "halt"], ["-q"]),
    "fork_core": (["coalitions", "-", "fork_core"], ["-s", "--only-core-nodes"]),
    "fork": (["coalitions", "-", "fork"], ["-s"]),
}
LIST = ["--all", "--format", "lines", "--threads", "1", "--quiet"]
PEER_FLAGS = ["--dont-check-quorum-intersection", "--results-only", "-p"]
MOST_SECONDS = 1.0
LEAST_RATIO = 100
RUNS = 5


def cpu_seconds(job: Callable[[], object]) -> float:
    """Those of the processes that the job runs."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    job()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@dataclass
class Case:
    nodes: Path
    organizations: Path | None
    question: str

    def flag(self, name: str) -> list[str]:
        return [name, str(self.organizations)] if self.organizations else []

    def ours(self, binary: str, config: str) -> tuple[int, float]:
        """The number of sets, and the seconds that importing the network and listing them take."""
        importing = [binary, "import", "--from", "stellar", "--quiet", str(self.nodes), *self.flag("--organizations")]
        listing = [binary, *QUESTIONS[self.question][0], "--config", config, *LIST]

        def count() -> int:
            model = subprocess.run(importing, stdout=subprocess.PIPE, check=True).stdout
            return subprocess.run(listing, input=model, stdout=subprocess.PIPE, check=True).stdout.count(b"\n")

        return count(), statistics.median(cpu_seconds(count) for _ in range(RUNS))

    def theirs(self, peer: str, patience: int) -> tuple[int | None, float]:
        """The same for fbas_analyzer, with no number if it was stopped."""
        command = [peer, str(self.nodes), *QUESTIONS[self.question][1], *self.flag("--merge-by-org"), *PEER_FLAGS]
        limited = ["sh", "-c", f'ulimit -t {patience}; exec "$@"', "sh", *command]
        runs: list[subprocess.CompletedProcess[str]] = []
        seconds = cpu_seconds(lambda: runs.append(subprocess.run(limited, capture_output=True, text=True, check=False)))
        if runs[0].returncode in (-signal.SIGKILL, -signal.SIGXCPU):
            return None, seconds
        runs[0].check_returncode()
        sets = next(line for line in runs[0].stdout.splitlines() if line.startswith("minimal_"))
        return len(json.loads(sets.partition(":")[2])), seconds


def compare(case: Case, expected: int, binary: str, peer: str, patience: int) -> bool:
    """Prints a row, and says whether it meets the targets."""
    name = f"{case.nodes.stem}, by {'organisation' if case.organizations else 'node'}"
    (sets, known), (more, with_unknown) = case.ours(binary, "known"), case.ours(binary, "with_unknown")
    require(f"{name}, {case.question}", sets, expected)
    their_sets, theirs = case.theirs(peer, patience)
    if their_sets is not None:
        require(f"{name}, {case.question}, fbas_analyzer", their_sets, expected)
    over = "over " if their_sets is None else ""
    cells = [name, f"`{case.question}`", f"{sets:,}", f"{known:.3f}", f"{over}{theirs:.3f}", f"{over}{theirs / known:,.1f}"]
    print("|", " | ".join([*cells, f"{more:,}", f"{with_unknown:.3f}"]), "|", flush=True)
    return max(known, with_unknown) < MOST_SECONDS and (theirs <= MOST_SECONDS or theirs >= LEAST_RATIO * known)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--binary", default=str(PROJECT / "target/release/authlens"))
    parser.add_argument("--peer", default="fbas_analyzer")
    parser.add_argument("--patience", type=int, default=60, help="the CPU seconds after which fbas_analyzer is stopped")
    options = parser.parse_args()
    print("| Network | Question | Sets | `known` | fbas_analyzer | Ratio | Sets with unknown | `with_unknown` |")
    print("|---|---|---|---|---|---|---|---|")
    misses = 0
    for name, answers in json.loads((options.folder / "expected.json").read_text(encoding="utf-8")).items():
        groupings: dict[str, Path | None] = {"by_node": None}
        if answers["organizations"]:
            groupings["by_organization"] = options.folder / answers["organizations"]
        for grouping, organizations in groupings.items():
            for question in QUESTIONS:
                case, expected = Case(options.folder / name, organizations, question), answers[grouping][question]["count"]
                misses += not compare(case, expected, options.binary, options.peer, options.patience)
    if misses:
        raise SystemExit(f"{misses} questions miss a target")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Looks for inputs on which authlens is slow, and prints the tables of the performance page.

    benches/speed.py BINARY engines [--aralia FOLDER]   `auto` against the best forced engine
    benches/speed.py BINARY shapes [--baseline BINARY]  the jobs of shapes.py, beside another build
    benches/speed.py BINARY growth                      some of those jobs at ten times the size
    benches/speed.py BINARY hypergraphs                 counting, and two threads against one
    benches/speed.py BINARY review                      an access review of 3,000 and of 30,000 people

Whole processes, wall clock, one thread unless it says otherwise. For Unix.
"""

from __future__ import annotations

import argparse
import json
import os
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import access_review
import hypergraphs
import shapes
import workloads

COUNT = ["--count", "--format", "lines"]
LIST = ["--all", "--format", "lines"]
GROWING = ["routes", "regions", "flags", "bands", "three_hands", "dependent_flags", "ladder"]
# `auto` may take this many times the best forced engine's time, plus this many seconds.
ALLOWED_FACTOR, ALLOWED_SECONDS = 2, 0.010
SECONDS_PER_JOB = 60.0
# A run is repeated, and the fastest counts, until this many seconds are spent or it has run so often.
SECONDS_TO_REPEAT, MOST_RUNS = 0.5, 5


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    mebibytes: float
    finished: bool
    output: bytes


@dataclass(frozen=True)
class Program:
    binary: Path
    folder: Path

    def once(self, arguments: Sequence[str], limit: float, threads: int) -> Run:
        with tempfile.TemporaryFile() as output:
            command = [str(self.binary), *arguments, "--threads", str(threads)]
            sink = subprocess.DEVNULL if "--all" in arguments else output
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=self.folder, stdout=sink, stderr=subprocess.DEVNULL)
            alarm = threading.Timer(limit, os.kill, (process.pid, signal.SIGKILL))
            alarm.start()
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
            seconds = time.perf_counter() - start
            alarm.cancel()
            alarm.join()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            return Run(seconds, usage.ru_maxrss / 1024, process.returncode in (0, 1), output.read())

    def fastest(self, arguments: Sequence[str], limit: float = SECONDS_PER_JOB, threads: int = 1) -> Run:
        runs = [self.once(arguments, limit, threads)]
        while runs[0].finished and len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < SECONDS_TO_REPEAT:
            runs.append(self.once(arguments, limit, threads))
        return min(runs)

    def finish(self, arguments: Sequence[str], threads: int = 1) -> Run:
        run = self.fastest(arguments, threads=threads)
        if not run.finished:
            raise SystemExit(f"{self.binary} {' '.join(arguments)} did not finish")
        return run


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_head(*cells: str) -> None:
    print_row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


def milliseconds(run: Run) -> str:
    return f"{run.seconds * 1000:,.0f}"


def write_hypergraphs(folder: Path) -> Iterator[tuple[str, int]]:
    # In a process of its own, since a child's peak memory starts at that of this one.
    subprocess.run([hypergraphs.__file__, str(folder)], check=True)
    return ((name, count) for name, (_, count) in hypergraphs.INSTANCES.items())


def enumeration_jobs(program: Program, aralia: Path | None) -> Iterator[list[str]]:
    yield from (job for job in shapes.write(program.folder, shapes.JOBS) if job[0] in ("coalitions", "blockers"))
    yield from (["coalitions", *COUNT, f"{name}.auth"] for name, _ in write_hypergraphs(program.folder))
    for name in workloads.WORKLOADS:
        workloads.write(name, program.folder)
        yield ["coalitions", f"{name}.auth", "goal", *COUNT]
    for tree in sorted(aralia.glob("*.xml")) if aralia else []:
        imported = subprocess.run([program.binary, "import", "--from", "open-psa", tree], capture_output=True, check=False)
        if imported.returncode == 0:
            (program.folder / f"{tree.stem}.auth").write_bytes(imported.stdout)
            yield from ([command, *COUNT, f"{tree.stem}.auth"] for command in ("coalitions", "blockers"))


def compare_engines(program: Program, aralia: Path | None, limit: float) -> None:
    print_head("Job", "`auto`, ms", "Faster engine", "Its time, ms", "Allowed")
    allowed = []
    for job in enumeration_jobs(program, aralia):
        auto = program.fastest(job, limit)
        # An engine that is slower than `auto` is of no interest, so it is stopped there.
        forced = [(program.fastest([*job, "--engine", engine], auto.seconds), engine) for engine in ("zdd", "bitset", "sat")]
        best, engine = min((pair for pair in forced if pair[0].finished), default=(auto, "none"))
        if auto.finished and "--count" in job and best.output != auto.output:
            raise SystemExit(f"{' '.join(job)}: `auto` and `{engine}` disagree")
        if best.finished:
            allowed.append(auto.finished and auto.seconds <= ALLOWED_FACTOR * best.seconds + ALLOWED_SECONDS)
        name = f"{job[0]} {next(word for word in job if word.endswith('.auth')).removesuffix('.auth')}"
        print_row(name, milliseconds(auto), engine, milliseconds(best), ("yes" if allowed[-1] else "NO") if best.finished else "unfinished")
    print(f"\n{sum(allowed)} of {len(allowed)} finished jobs are within the allowance.")


def compare_shapes(program: Program, baseline: Program | None) -> None:
    print_head("Job", "ms", "MiB", *(["Baseline, ms", "Ratio"] if baseline else []))
    ratios = []
    for job in shapes.write(program.folder, shapes.JOBS):
        run = program.finish(job)
        cells = [f"`{' '.join(job)}`", milliseconds(run), f"{run.mebibytes:.0f}"]
        if baseline:
            other = baseline.fastest(job)
            ratios.append(other.seconds / run.seconds)
            cells += [milliseconds(other) + ("" if other.finished else ", unfinished"), f"{ratios[-1]:,.1f}"]
        print_row(*cells)
    if ratios:
        print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f}, worst {min(ratios):.1f}")


def compare_sizes(program: Program) -> None:
    print_head("Shape", "Size", "ms", "At ten times the size, ms", "MiB", "Ratio")
    for shape, size, command in shapes.JOBS:
        if shape.__name__ in GROWING:
            jobs = shapes.write(program.folder, [(shape, size, command), (shape, 10 * size, command)])
            small, large = map(program.finish, jobs)
            ratio = f"{large.seconds / small.seconds:.1f}"
            print_row(shape.__name__, f"{size:,}", milliseconds(small), milliseconds(large), f"{large.mebibytes:.0f}", ratio)


def compare_hypergraphs(program: Program) -> None:
    print_head("Instance", "Sets", "Count, ms", "MiB", "Two threads, counting", "Two threads, listing")
    for name, count in write_hypergraphs(program.folder):
        counting, listing = (["coalitions", f"{name}.auth", *flags] for flags in (COUNT, LIST))
        run = program.finish(counting)
        if int(run.output) != count:
            raise SystemExit(f"{name}: {int(run.output)} sets, but {count} were expected")
        gains = ["", ""]
        if name.startswith("uniform"):
            gains = [f"{program.finish(job).seconds / program.finish(job, 2).seconds:.2f}" for job in (counting, listing)]
        print_row(name, f"{count:,}", milliseconds(run), f"{run.mebibytes:.0f}", *gains)


def review_jobs(program: Program, people: int) -> dict[str, list[str]]:
    for seed in (1, 2):
        subprocess.run([access_review.__file__, program.folder / f"{people}-{seed}", str(people), str(seed)], check=True, capture_output=True)
    model, expected = f"{people}-1/main.auth", json.loads((program.folder / f"{people}-1/expected.json").read_text())
    lines = program.finish(["prove", model, "separated"]).output.decode().splitlines()
    if sorted(line.split(": ")[0].strip() for line in lines if line.lstrip().startswith("separated(")) != expected:
        raise SystemExit(f"{people} people: other claims fail than were expected")
    rule, user = expected[0].removeprefix("separated(").removesuffix(")").split(", ")
    return {
        "prove": ["prove", model],
        "coalitions of pay": ["coalitions", model, "pay"],
        "coalitions of expense": ["coalitions", model, "expense"],
        "explain": ["explain", model, f"conflict({rule})", "--coalition", user],
        "diff --old-table": ["diff", model, "--old-table", f"holds={people}-2/user-roles.csv"],
        "fix --revoke": ["fix", model, "--revoke", "holds"],
    }


def compare_reviews(program: Program) -> None:
    print_head("Job", "3,000 people, ms", "30,000 people, ms", "MiB", "Ratio")
    jobs = [review_jobs(program, people) for people in (3_000, 30_000)]
    for name in jobs[0]:
        # In turns, since the machine's speed drifts.
        small, large = map(min, zip(*([program.finish(each[name]) for each in jobs] for _ in range(3)), strict=True))
        print_row(name, milliseconds(small), milliseconds(large), f"{large.mebibytes:.0f}", f"{large.seconds / small.seconds:.1f}")


def compare_counts(program: Program) -> None:
    print_head("Class", "Command", "3, ms", "1,000,000, ms", "Ratio")
    for kind, control in (("role", "control helper by agent"), ("principal", "")):
        for count in (3, 1_000_000):
            model = f"principal agent, human {kind} helper[1..] {control} outcome x = human or {count} of helper assert a: x needs human"
            (program.folder / f"{count}.auth").write_text(model)
        for command in ("prove", "coalitions"):
            small, large = (program.finish([command, f"{count}.auth"]) for count in (3, 1_000_000))
            print_row(kind, f"`{command}`", milliseconds(small), milliseconds(large), f"{large.seconds / small.seconds:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Look for inputs on which authlens is slow.")
    parser.add_argument("binary", type=Path)
    parser.add_argument("part", choices=["engines", "shapes", "growth", "hypergraphs", "review", "sizes"])
    parser.add_argument("--aralia", type=Path, help="the folder of Aralia fault trees")
    parser.add_argument("--baseline", type=Path, help="another build, to run the shapes beside")
    parser.add_argument("--seconds", type=float, default=SECONDS_PER_JOB, help="how long an engine is given for a job")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        program = Program(args.binary.resolve(), Path(scratch))
        if args.part == "engines":
            compare_engines(program, args.aralia, args.seconds)
        elif args.part == "shapes":
            compare_shapes(program, Program(args.baseline.resolve(), program.folder) if args.baseline else None)
        elif args.part == "growth":
            compare_sizes(program)
        elif args.part == "sizes":
            compare_counts(program)
        elif args.part == "review":
            compare_reviews(program)
        else:
            compare_hypergraphs(program)


if __name__ == "__main__":
    main()

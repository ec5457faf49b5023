#!/usr/bin/env python3
"""Runs the largest and the most hostile models under a cap of 2 GiB and 20 s: hard_inputs.py BINARY [NAME...].

Prints each run's time and peak memory, and fails if an answer, a message or an exit code is wrong. For Unix.
"""

from __future__ import annotations

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

LINKS = 200_000
MILLION = 1_000_000
MEMORY = 2 << 30
SECONDS = 20


@dataclass
class Run:
    arguments: str
    exit_code: int
    says: str


ANSWERED = [
    Run("coalitions", 0, '"sets": [["a"]]'),
    Run("blockers", 0, '"sets": [["a"]]'),
    Run("measure", 0, '"separation": 1.0'),
    Run("prove", 0, '"verdict": "holds"'),
    Run("check", 0, '"diagnostics"'),
    Run("fmt --check", 0, '"changed": false'),
]
STOPPED = [
    *(Run(f"{command} --timeout 2", 3, '"stopped": "timeout"') for command in ("coalitions", "prove", "check")),
    Run("measure --memory-limit 100M", 3, '"stopped": "memory"'),
]


def refused(limit: str) -> list[Run]:
    return [Run(command, 2, limit) for command in ("check", "coalitions")]


def chain(first: str, link: str, body: str) -> str:
    links = "".join(link.format(i=i, before=i - 1) for i in range(1, LINKS + 1))
    return f"principal a, b\n{first}\n{links}outcome x = {body}\nassert only_a: x needs a\n"


def subsets() -> str:
    stage = "stage s(left) = some one in left { s(left except one) or all left }"
    return f"principal p[60]\n{stage}\noutcome x = s(p)\nassert c: x needs p[1]\n"


def doubling() -> str:
    stages = "".join(f"stage s{i}(g) = s{i - 1}({{g, p[{i}]}}) or s{i - 1}(g)\n" for i in range(1, 61))
    return f"principal p[60]\nstage s0(g) = 30 of g\n{stages}outcome x = s60({{}})\nassert c: x needs p[1]\n"


STAGE = "stage s{i} = s{before}\n"
CONTROL = "role r{i}\ncontrol r{i} by r{before}\n"
ALTERNATING = "stage t{i} = s{before} and up\nstage s{i} = t{i} or (a and b)\n"
CASES: dict[str, tuple[Callable[[], str], list[Run]]] = {
    "stages": (lambda: chain("stage s0 = a", STAGE, f"s{LINKS}"), ANSWERED),
    "and-or": (lambda: chain("state up: bool\nstage s0 = a", ALTERNATING, f"s{LINKS}"), ANSWERED),
    "groups": (lambda: chain("group g0 = a", "group g{i} = {{g{before}}}\n", f"any g{LINKS}"), ANSWERED),
    "controls": (lambda: chain("role r0\ncontrol r0 by a", CONTROL, f"r{LINKS}"), ANSWERED),
    "ring": (lambda: chain(f"stage s0 = a or b and s{LINKS}", STAGE, f"s{LINKS}"), ANSWERED),
    "control-ring": (lambda: chain(f"role r0\ncontrol r0 by a or r{LINKS}", CONTROL, f"r{LINKS}"), ANSWERED),
    "brackets": (lambda: "outcome x = " + "(" * MILLION, refused("limit of 500")),
    "nots": (lambda: "outcome x = " + "not " * MILLION + "true", refused("limit of 500")),
    "principals": (lambda: "principal p[1_000_000_000_000]", refused("limit of 1,000,000")),
    "large-file": (lambda: "// filler\n" * 7 * MILLION, refused("limit of 64 MiB")),
    "subsets": (subsets, [run for run in STOPPED if not run.arguments.startswith("check")]),
    "doubling": (doubling, [*STOPPED, Run("coalitions", 3, '"stopped": "memory"')]),
}


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.alarm(SECONDS)


def passes(binary: str, name: str, model: Path, run: Run) -> bool:
    started = time.perf_counter()
    with model.with_suffix(".out").open("w+") as output:
        command = [binary, *run.arguments.split(), str(model), "--format", "json"]
        child = subprocess.Popen(command, stdout=output, stderr=output, preexec_fn=cap)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        said = output.read()
    is_right = child.returncode == run.exit_code and run.says in said
    verdict = "ok" if is_right else f"WRONG: exit {child.returncode}, {said[:200]!r}"
    mebibytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    print(f"{name:14}{run.arguments:29}{time.perf_counter() - started:6.2f} s {mebibytes:5} MiB  {verdict}", flush=True)
    return is_right


def main(binary: str, *names: str) -> int:
    results: list[bool] = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names or CASES:
            text, runs = CASES[name]
            model = Path(folder, f"{name}.auth")
            model.write_text(text())
            results += [passes(binary, name, model, run) for run in runs]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)

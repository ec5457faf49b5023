#!/usr/bin/env python3
"""Times `prove` on models with steps, beside clingo on a bounded encoding of the same problems.

    benches/runs.py BINARY [SECONDS]

Whole processes, wall clock, one thread, and at most SECONDS (60) for each. Needs the `clingo` Python package. clingo is
asked only for some run of up to HORIZON steps, so its "no" covers no longer run, and its "yes" is no smallest coalition.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import role_policies
from speed import Program, print_head, print_row

HORIZON = 6
EXAMPLE = Path(__file__).resolve().parent.parent / "examples/stale-approval.auth"

STALE_APPROVAL = """
time(1..horizon). person(admin). person(D) :- dev(D).
{ in(P) : person(P) } 1.
action(unprotect; review; merge). action(push(D); backdoor(D)) :- dev(D).
{ do(A, T) : action(A) } 1 :- time(T).
pushes(D, T) :- do(push(D), T).  pushes(D, T) :- do(backdoor(D), T).  pushed(T) :- pushes(_, T).
pusher(D, T) :- pushes(D, T).  pusher(D, T) :- pusher(D, T - 1), time(T).
open(T) :- do(unprotect, T).  open(T) :- open(T - 1), time(T).
bad(T) :- do(backdoor(_), T).  bad(T) :- bad(T - 1), time(T).
dismissed(T) :- pushed(T), dismiss_stale.
approved(T) :- do(review, T).  approved(T) :- approved(T - 1), not dismissed(T), time(T).
other(T) :- dev(D), not pusher(D, T - 1), time(T).  developer :- in(D), dev(D).
:- do(unprotect, _), not in(admin).  :- pushes(D, _), not in(D).  :- do(merge, _), not developer.
:- do(review, T), not pusher(_, T - 1).  :- do(review, T), bad(T - 1).  :- do(review, T), not other(T).
:- do(merge, T), not approved(T - 1), not open(T - 1).
merged :- do(merge, T), bad(T - 1).  :- not merged.
"""

# A step chooses its rule and its user apart, so that the program does not grow with their product.
ROLE_POLICY = """
time(1..horizon).
{ rule(K, T) : admin(K, _) } 1 :- time(T).  1 { on(U, T) : user(U) } 1 :- time(T).
gives(R, T) :- rule(K, T), adds(K, R).  takes(R, T) :- rule(K, T), removes(K, R).
has(U, R, T) :- on(U, T), gives(R, T).
lost(U, R, T) :- on(U, T), takes(R, T), has(U, R, T - 1).
has(U, R, T) :- has(U, R, T - 1), not lost(U, R, T), time(T).
held(R, T) :- has(_, R, T).  own(R, T) :- on(U, T), has(U, R, T - 1).
:- rule(K, T), admin(K, R), not held(R, T - 1).
:- rule(K, T), needs(K, R), not own(R, T).  :- rule(K, T), lacks(K, R), own(R, T).
:- not held("Breach", horizon).
"""


@dataclass(frozen=True)
class Problem:
    name: str
    model: bytes
    flags: list[str]
    program: str
    is_reachable: bool


def facts(policy: role_policies.Policy) -> Iterator[str]:
    yield from (f"user({user})." for user in policy.users)
    yield from (f'has({user}, "{role}", 0).' for user, role in sorted(policy.holds))
    yield from (f'admin(-{k}, "{admin}"). removes(-{k}, "{role}").' for k, (admin, role) in enumerate(policy.revocations, 1))
    for k, rule in enumerate(policy.assignments):
        yield f'admin({k}, "{rule.administrator}"). adds({k}, "{rule.target}").'
        yield from [*(f'needs({k}, "{role}").' for role in rule.held), *(f'lacks({k}, "{role}").' for role in rule.lacked)]


def problems(binary: Path) -> Iterator[Problem]:
    for config in ("strict", "lax"):
        for size in (200, 2_000):
            model = EXAMPLE.read_text().replace("dev[2]", f"dev[{size}]").encode()
            program = f"{STALE_APPROVAL} dev(1..{size}). {'dismiss_stale.' if config == 'strict' else ''}"
            yield Problem(f"stale approval, {config}, {size:,} developers", model, ["--config", config], program, config == "lax")
    for shape in role_policies.SHAPES:
        for is_flawed in (False, True):
            policy = role_policies.generate(shape, is_flawed)
            model = subprocess.run([binary, "import", "--from", "arbac", "-"], input=policy.text().encode(), capture_output=True, check=True).stdout
            yield Problem(f"role policy, {shape}, {'flawed' if is_flawed else 'safe'}", model, [], ROLE_POLICY + "\n".join(facts(policy)), is_flawed)


def time_clingo(problem: Problem, limit: float) -> str:
    start = time.perf_counter()
    try:
        command = [sys.executable, "-m", "clingo", "-q", "-c", f"horizon={HORIZON}"]
        said = subprocess.run(command, input=problem.program, capture_output=True, text=True, timeout=limit, check=False).stdout.split()
    except subprocess.TimeoutExpired:
        return "unfinished"
    if ("SATISFIABLE" if problem.is_reachable else "UNSATISFIABLE") not in said:
        raise SystemExit(f"{problem.name}: clingo gave another answer, or none: is its Python package installed?")
    return f"{(time.perf_counter() - start) * 1000:,.0f}"


def main() -> None:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    binary, limit = Path(sys.argv[1]).resolve(), float(sys.argv[2]) if len(sys.argv) > 2 else 60.0
    print_head("Problem", "ms", "MiB", f"clingo to {HORIZON} steps, ms")
    with tempfile.TemporaryDirectory() as scratch:
        for problem in problems(binary):
            Path(scratch, "model.auth").write_bytes(problem.model)
            run = Program(binary, Path(scratch)).fastest(["prove", "model.auth", "--format", "json", *problem.flags], limit)
            if run.finished and (b'"fails"' in run.output) != problem.is_reachable:
                raise SystemExit(f"{problem.name}: the verdict is wrong")
            ours = f"{run.seconds * 1000:,.0f}" if run.finished else "unfinished"
            print_row(problem.name, ours, f"{run.mebibytes:.0f}", time_clingo(problem, limit))


if __name__ == "__main__":
    main()

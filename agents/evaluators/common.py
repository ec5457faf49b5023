"""What the comparisons with the products' own evaluators share."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
FEWEST_PAIRS = 200


def judge(requests: Sequence[Mapping[str, Any]]) -> list[Any]:
    """Our readers' answer to each request. examples/judge.rs describes both."""
    done = subprocess.run(
        ["cargo", "run", "--quiet", "--package", "authlens-agents", "--example", "judge"],
        input="".join(json.dumps(request) + "\n" for request in requests),
        stdout=subprocess.PIPE,
        text=True,
        cwd=REPOSITORY,
        check=True,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def offline(
    command: Sequence[str | Path], home: Path, project: Path, variables: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a product with no network, a scratch home, and none of this process's environment but PATH."""
    return subprocess.run(
        ["unshare", "--map-root-user", "--net", *map(str, command)],
        env={"PATH": os.environ["PATH"], "HOME": str(home), **(variables or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        cwd=project,
        check=False,
    )


def report(pairs: int, disagreements: Sequence[str]) -> int:
    """Prints the result, and gives the exit code."""
    for disagreement in disagreements:
        print(disagreement)
    print(f"{pairs} pairs, {len(disagreements)} disagreements")
    return 1 if disagreements or pairs < FEWEST_PAIRS else 0

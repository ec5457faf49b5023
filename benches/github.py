#!/usr/bin/env python3
"""Times the answers for a made-up GitHub organisation: 2,000 collaborators, 100 teams and 3,000 lines of CODEOWNERS.

    benches/github.py BINARY

Whole processes, wall clock, one thread. It exits with 1 if a row takes 2 s or more in all. For Unix.
"""

from __future__ import annotations

import argparse
import json
import random
import tempfile
from pathlib import Path

from speed import Program, milliseconds, print_head, print_row

PEOPLE, TEAMS, LINES, PAGE = 2_000, 100, 3_000, 100
ALLOWED_SECONDS = 2.0
OUTCOMES = ["land", "land_by_trick", "land_by_settings"]
# Each has classic protection, so many rulesets, and at most so many required approvals.
REPOSITORIES = {"1 layer, 1 approval": (0, 1), "3 layers, 2 approvals": (2, 2), "11 layers, 3 approvals": (10, 3)}


def collaborator(number: int) -> dict[str, object]:
    role = "admin" if number < 20 else "maintain" if number < 100 else "write" if number < PEOPLE * 0.9 else "read"
    permissions = {"push": role != "read", "maintain": role in ("admin", "maintain"), "admin": role == "admin"}
    return {"login": f"user-{number}", "id": number, "role_name": role, "permissions": permissions}


def ruleset(number: int, approvals: int, choose: random.Random) -> dict[str, object]:
    parameters = {
        "required_approving_review_count": approvals - number % approvals,
        "dismiss_stale_reviews_on_push": number % 2 == 0,
        "require_last_push_approval": number % 3 == 0,
        "require_code_owner_review": number % 2 == 1,
    }
    bypass = [
        {"actor_type": "Team", "actor_id": team, "bypass_mode": choose.choice(["always", "pull_request"])}
        for team in choose.sample(range(TEAMS), 3)
    ]
    return {
        "id": number,
        "target": "branch",
        "enforcement": "active",
        "source_type": "Organization" if number % 2 else "Repository",
        "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"]}},
        "bypass_actors": bypass,
        "rules": [{"type": "pull_request", "parameters": parameters}],
    }


def write_snapshot(folder: Path, rulesets: int, approvals: int) -> None:
    choose = random.Random(1)
    people = [collaborator(number) for number in range(PEOPLE)]
    writers = [person for person in people if person["role_name"] != "read"]
    reviews = {
        "required_approving_review_count": approvals,
        "dismiss_stale_reviews": True,
        "require_last_push_approval": True,
        "require_code_owner_reviews": True,
    }
    app = {"app_id": 1, "app_slug": "release", "permissions": {"contents": "write", "pull_requests": "write"}}
    replies: dict[str, object] = {
        "repo": {"owner": {"login": "example-org", "type": "Organization"}, "default_branch": "main", "private": True},
        "collaborators": [people[start : start + PAGE] for start in range(0, PEOPLE, PAGE)],
        "org-owners": people[:5],
        "teams": [{"id": team, "slug": f"team-{team}", "privacy": "closed", "permission": "push"} for team in range(TEAMS)],
        "keys": [{"id": 1, "title": "deploy", "read_only": False}],
        "installations": {"total_count": 1, "installations": [app]},
        "actions-permissions": {"enabled": True},
        "actions-workflow-permissions": {"can_approve_pull_request_reviews": False},
        "protection/main": {"required_pull_request_reviews": reviews, "enforce_admins": {"enabled": True}},
        "rulesets": [{"id": number} for number in range(rulesets)],
    }
    replies |= {f"teams/team-{team}": choose.sample(writers, choose.randint(5, 60)) for team in range(TEAMS)}
    replies |= {f"rulesets/{number}": ruleset(number, approvals, choose) for number in range(rulesets)}
    for name, reply in replies.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.json").write_text(json.dumps(reply, indent=2))
    lines = ["* @example-org/team-0"]
    for line in range(1, LINES):
        pattern = choose.choice([f"/services/s{line}/", f"/services/s{line}/**/*.sql", f"*.x{line}"]) if line > 1 else "/src/"
        lines.append(f"{pattern} @example-org/team-{choose.randrange(TEAMS)} @{choose.choice(writers)['login']}")
    (folder / "CODEOWNERS").write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the answers for a large GitHub organisation.")
    parser.add_argument("binary", type=Path)
    binary, slowest = parser.parse_args().binary.resolve(), 0.0
    print_head("Repository", "`import`, ms", "`prove`, ms", "`coalitions` of all three, ms", "In all, ms")
    for name, (rulesets, approvals) in REPOSITORIES.items():
        with tempfile.TemporaryDirectory() as scratch:
            program = Program(binary, Path(scratch))
            write_snapshot(program.folder / "snapshot", rulesets, approvals)
            for scope, flags in (("one path", ["--path", "src/main.rs"]), ("any path", [])):
                imported = program.finish(["import", "--from", "github", "snapshot", *flags])
                (program.folder / "model.auth").write_bytes(imported.output)
                runs = [imported, program.finish(["prove", "model.auth"]), program.finish(["coalitions", "model.auth", *OUTCOMES])]
                seconds = sum(run.seconds for run in runs)
                print_row(f"{name}, {scope}", *map(milliseconds, runs), f"{seconds * 1000:,.0f}")
                slowest = max(slowest, seconds)
    raise SystemExit(slowest >= ALLOWED_SECONDS)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Writes a role policy of 500 roles and 2,500 rules in the `.arbac` format, on standard output.

    benches/role_policies.py company|random safe|flawed [USERS] [SEED]

In both shapes the goal takes two duties that exclude each other: each is given only to someone who lacks the other. A
flawed policy has one rule that forgets to ask, so the answer is known by construction.

`company` has departments with grades, duties and heads who are appointed. Anyone can join any department, and each has
its own way to the goal, so every rule that assigns a role bears on it. In `random`, the rules are drawn uniformly.
"""

from __future__ import annotations

import random
import sys
from dataclasses import dataclass, field

ROLES, RULES = 500, 2_500
DEPARTMENTS, GRADES, DUTIES = 24, 8, 10
ADMINISTRATORS = 10


@dataclass(frozen=True)
class Assignment:
    administrator: str
    held: tuple[str, ...]
    lacked: tuple[str, ...]
    target: str


@dataclass
class Policy:
    users: list[str]
    roles: list[str] = field(default_factory=list)
    holds: set[tuple[str, str]] = field(default_factory=set)
    revocations: list[tuple[str, str]] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)

    def rules_left(self) -> int:
        return RULES - len(self.revocations) - len(self.assignments)

    def text(self) -> str:
        def precondition(rule: Assignment) -> str:
            return "&".join([*rule.held, *(f"-{role}" for role in rule.lacked)]) or "TRUE"

        sections = {
            "Roles": self.roles,
            "Users": self.users,
            "UA": [f"<{user},{role}>" for user, role in sorted(self.holds)],
            "CR": [f"<{administrator},{role}>" for administrator, role in self.revocations],
            "CA": [f"<{rule.administrator},{precondition(rule)},{rule.target}>" for rule in self.assignments],
            "Goal": ["Breach"],
        }
        return "".join(f"{heading} {' '.join(items)} ;\n" for heading, items in sections.items())


def company(is_flawed: bool, users: int, chance: random.Random) -> Policy:
    policy = Policy([f"user{number}" for number in range(users)], ["Breach", "Personnel", "Director", "Auditor"])
    policy.holds |= set(zip(policy.users, ["Personnel", "Personnel", "Director", "Auditor"]))
    for department in range(DEPARTMENTS):
        head, member = f"Head{department}", f"Member{department}"
        grades = [member, *(f"Grade{department}_{number}" for number in range(GRADES))]
        duties = [f"Duty{department}_{number}" for number in range(DUTIES)]
        policy.roles += [head, *grades, *duties]
        policy.revocations += [("Director", head), ("Personnel", member), *((head, role) for role in grades[1:] + duties)]
        policy.assignments += [Assignment("Personnel", (), (), member), Assignment("Director", (grades[-1],), (), head)]
        policy.assignments += [Assignment(head, (lower,), (), higher) for lower, higher in zip(grades, grades[1:])]
        policy.assignments += [Assignment("Auditor", (duties[at], duties[at + 1]), (), "Breach") for at in range(0, DUTIES, 2)]
        staff = policy.users[4 + department :: DEPARTMENTS]
        policy.holds.add((staff[0], head))
        for user in staff:
            policy.holds |= {(user, role) for role in [*grades[: chance.randrange(1, GRADES)], chance.choice(duties)]}
    policy.roles += [f"Unused{number}" for number in range(ROLES - len(policy.roles))]

    def way_to_duty(department: int, duty: int, asks: bool) -> Assignment:
        other, rival = chance.sample([number for number in range(DUTIES) if number // 2 != duty // 2], 2)
        held = [f"Grade{department}_{chance.randrange(GRADES)}", *([f"Duty{department}_{other}"] if chance.random() < 0.3 else [])]
        lacked = [f"Duty{department}_{number}" for number in ([duty ^ 1, rival] if asks else [rival])]
        return Assignment(f"Head{department}", tuple(held), tuple(lacked), f"Duty{department}_{duty}")

    for number in range(policy.rules_left()):
        asks = not (is_flawed and number == DEPARTMENTS * DUTIES + DEPARTMENTS // 2)
        policy.assignments.append(way_to_duty(number % DEPARTMENTS, number // DEPARTMENTS % DUTIES, asks))
    return policy


def uniform(is_flawed: bool, users: int, chance: random.Random) -> Policy:
    administrators = [f"Admin{number}" for number in range(ADMINISTRATORS)]
    plain = [f"Role{number}" for number in range(ROLES - ADMINISTRATORS - 3)]
    policy = Policy([f"user{number}" for number in range(users)], ["Breach", "Enter", "Approve", *administrators, *plain])
    policy.holds |= set(zip(policy.users, administrators * 2))
    policy.holds |= {(user, role) for user in policy.users for role in chance.sample(plain, 3)}
    policy.revocations = [(chance.choice(administrators), role) for role in [*plain, "Enter", "Approve"]]
    policy.assignments = [
        Assignment(chance.choice(administrators), ("Enter", "Approve"), (), "Breach"),
        Assignment(chance.choice(administrators), (chance.choice(plain),), ("Approve",), "Enter"),
        Assignment(chance.choice(administrators), (chance.choice(plain),), () if is_flawed else ("Enter",), "Approve"),
    ]
    for number in range(policy.rules_left()):
        held, lacked = chance.sample(plain, chance.randint(1, 2)), chance.sample(plain, chance.randint(0, 1))
        policy.assignments.append(Assignment(chance.choice(administrators), tuple(held), tuple(lacked), plain[number % len(plain)]))
    return policy


SHAPES = {"company": company, "random": uniform}


def generate(shape: str, is_flawed: bool, users: int = 1_000, seed: int = 1) -> Policy:
    return SHAPES[shape](is_flawed, users, random.Random(seed))


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in SHAPES or sys.argv[2] not in ("safe", "flawed"):
        raise SystemExit(__doc__)
    sys.stdout.write(generate(sys.argv[1], sys.argv[2] == "flawed", *map(int, sys.argv[3:5])).text())

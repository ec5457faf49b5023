"""Compares the Codex reader with `codex execpolicy check` and `codex sandbox`. Linux only.

Usage: codex.py PATH_TO_CODEX_BINARY
"""

import json
import random
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import judge, offline, report

PROGRAMS = ["git", "npm", "rm", "/usr/bin/git", "/opt/bin/git", "./git", "Git"]
WORDS = ["push", "pull", "test", "-f", "-C", ".", "*", "a b", "", "é", "it's"]
DECISIONS = {"allow": "allow", "prompt": "ask", "forbidden": "deny"}
PROBE = 'prefix_rule(pattern = ["git"], decision = "prompt")\n'
FORBID = 'prefix_rule(pattern = ["git", "push"], decision = "forbidden")'
# Each follows PROBE and is asked about `git push`, so a refused file, a read one and a misread one all differ.
SPELLINGS = [
    'prefix_rule(["git", "push"], "forbidden")',
    'prefix_rule(["git", "push"], "forbidden", ["git push"], ["git"], "why")',
    'prefix_rule(["git"], pattern = ["git"])',
    'prefix_rule(decision = "forbidden", ["git"])',
    'prefix_rule(("git", "push"), "forbidden")',
    'prefix_rule(["git", ("push", "pull")], "forbidden")',
    'prefix_rule("git push", "forbidden")',
    'prefix_rule(["git", []], "forbidden")',
    'prefix_rule([], "forbidden")',
    'prefix_rule(["git", 1], "forbidden")',
    'prefix_rule(["git" "push"], "forbidden")',
    'prefix_rule([["git"] ["push"]], "forbidden")',
    'prefix_rule(["git"], "deny")',
    'prefix_rule(["git"], "ask")',
    'prefix_rule(["git"], "Forbidden")',
    'prefix_rule(["git"], None)',
    'prefix_rule(["git"], "forbidden", justification = " ")',
    'prefix_rule(["git"], "forbidden", justification = None)',
    'prefix_rule(["git"], "forbidden", reason = "x")',
    'prefix_rule(["git"], "forbidden", match = ["npm"])',
    'prefix_rule(["git"], "forbidden", match = "git")',
    'prefix_rule(["git"], "forbidden", match = [""])',
    'prefix_rule(["git"], "forbidden", match = ["/usr/bin/git x", ["git"]])',
    'prefix_rule(["git"], "forbidden", not_match = ["git x"])',
    'prefix_rule(["git"], "forbidden", match = ["git \'x"])',
    'prefix_rule(pattern: ["git"])',
    'prefix_rule(\n\tpattern = ["git"],\n\tdecision = "forbidden",\n)',
    'prefix_rule(["git"],\t"forbidden")',
    f"{FORBID}\t# note",
    f"#\tnote\n{FORBID}",
    f"\t\n{FORBID}",
    f"\t# note\n{FORBID}\n\t",
    f"  {FORBID}",
    f"{FORBID},",
    f"{FORBID};",
    f"pass; {FORBID}",
    f"// note\n{FORBID}",
    f'"""A\nnote."""\n{FORBID}',
    f"\ufeff{FORBID}",
    f"{FORBID}\r\n\r\n",
    f"{FORBID}\rpass",
    f"{FORBID}\nBash(git push:*)",
    f"{FORBID}\nallow_rule(1)",
    f"{FORBID}\nprint(1)",
    f"{FORBID}\nx = true",
    f"{FORBID}\nis = 1",
    f"{FORBID}\nreturn",
    f"{FORBID}\ndef f():\n  g()",
    FORBID.replace('"', "\u201c"),
    FORBID.replace(" = ", " = \\\n"),
    FORBID.replace("push", r"\x70u\u0073h"),
    FORBID.replace('"push"', "r'push'"),
    FORBID.replace('"push"', "'''push'''"),
    FORBID.replace("push", "pu\\\nsh"),
    FORBID.replace("push", "pu\nsh"),
    FORBID.replace(")", r', justification = "C:\path \d")'),
    'x = "pull"\nx = "sh"\nprefix_rule(["git", f"pu{x}"], "forbidden")',
    'prefix_rule(["git", f"{x}"], "forbidden")',
    'prefix_rule("git  push".split(), "forbidden")',
    'prefix_rule("git,push".split(","), "forb" + "idden")',
    'prefix_rule(["git"] + ("push",), "forbidden")',
    'for a, b in [("npm", "x"), ["git", "push"]]: prefix_rule([a, b], "forbidden")',
    'for a in "git":\n  prefix_rule([a], "forbidden")',
    'for a in ["git"]:\n\tprefix_rule([a], "forbidden")',
    'for a in ["git"]:\n    pass\n  prefix_rule([a], "forbidden")',
    '[prefix_rule([a, b], "forbidden") for a in ["git"] for b in ["x", "push"]]',
    'def no(p, d = "forbidden"):\n  """Doc."""\n  return prefix_rule(p, d)\n\nno(p = [["git", "x"][0]])',
    'no(["git"])\ndef no(p):\n  prefix_rule(p, "forbidden")',
    f'{FORBID}\nnetwork_rule(host = "a.test", protocol = "https", decision = "deny")',
    f'{FORBID}\nnetwork_rule(host = "*.a.test", protocol = "https", decision = "allow")',
    f'{FORBID}\nnetwork_rule(host = "a.test", protocol = "ftp", decision = "allow")',
    f'{FORBID}\nnetwork_rule(host = "a.test", decision = "allow")',
    f'{FORBID}\nhost_executable(name = "git", paths = ["/usr/bin/git"])',
    f'{FORBID}\nhost_executable(name = "git", paths = ["/usr/bin/npm"])',
    f'{FORBID}\nhost_executable(name = "git", paths = ["git"])',
]
FILES = [".env", "a.txt", "src/a.txt", "src/b.env", "src/deep/c.env", "docs/a.txt", ".git/config", ".codex/x"]
FILES += [".agents/x", ".aws/x", "~/notes/a.txt", "~/notes/.git/config", "~/.ssh/key"]
INSIDE = [".", "src", "src/deep", "docs", "docs/**", ".git"]
DENIED = [".env", "**/*.env", "*.env", "src/*", "src/**", "**/deep", "*/a.???"]


@dataclass
class Pair:
    """One question for both sides, with the product's answer."""

    label: str
    request: dict[str, Any]
    expected: str | None


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def places(folder: Path) -> tuple[Path, Path, dict[str, str]]:
    home, project = folder / "home", folder / "project"
    (home / ".codex").mkdir(parents=True)
    (project / ".git").mkdir(parents=True)
    return home, project, {"product": "codex", "home": str(home), "project": str(project)}


def random_rules(chance: random.Random) -> tuple[str, list[list[str]]]:
    """A file, and commands that are near its patterns."""
    lines, commands = [], []
    for _ in range(chance.randint(2, 6)):
        pools = [PROGRAMS[: chance.choice([1, 3, 7])], *[WORDS[: chance.choice([2, 11])]] * chance.randint(0, 2)]
        choices = [chance.choices(pool, k=chance.choice([1, 1, 2])) for pool in pools]
        pattern = [each[0] if len(each) == 1 else each for each in choices]
        decision = chance.choice(["", *(f', decision = "{name}"' for name in DECISIONS)])
        lines.append(f"prefix_rule(pattern = {json.dumps(pattern, ensure_ascii=False)}{decision})")
        command = [chance.choice(each) for each in choices] + chance.choices(WORDS, k=chance.randint(0, 1))
        if chance.random() < 0.4:
            command[0] = chance.choice(PROGRAMS)
        commands.append(command[: chance.randint(1, 3)] if chance.random() < 0.2 else command)
    if chance.random() < 0.3:
        lines.append('host_executable(name = "git", paths = ["/usr/bin/git"])')
    return "\n".join(lines) + "\n", commands


def rule_pairs(codex: Path, folder: Path, text: str, commands: list[list[str]]) -> list[Pair]:
    home, project, request = places(folder)
    rules = project / ".codex/rules/a.rules"
    write(rules, text)
    pairs = []
    for command in commands:
        check: list[str | Path] = [codex, "execpolicy", "check", "--rules", rules, "--resolve-host-executables", "--"]
        done = offline([*check, *command], home, project)
        if done.returncode and "failed to parse policy" not in done.stderr:
            sys.exit(done.stderr)
        decision = None if done.returncode else DECISIONS.get(json.loads(done.stdout).get("decision"))
        pairs.append(Pair(f"{text!r} {command}", {**request, "shell": shlex.join(command)}, decision))
    return pairs


def random_profile(chance: random.Random) -> str:
    access = ["read", "write", "deny"]
    base = chance.choice([":workspace", ":workspace", ":read-only", None])
    lines = ['default_permissions = "p"', "[permissions.p]", f'extends = "{base}"' if base else ""]
    # The scratch folder is under /tmp, which `:workspace` could otherwise write.
    lines += ["[permissions.p.filesystem]", '":slash_tmp" = "read"', "" if base else '":root" = "read"']
    lines += ["glob_scan_max_depth = 2"] * (chance.random() < 0.3)
    lines += [f'"{path}" = "{chance.choice(access)}"' for path in chance.sample(["~/notes", "~/.ssh"], 1)]
    lines += ['[permissions.p.filesystem.":workspace_roots"]']
    lines += [f'"{path}" = "{chance.choice(access[: 2 if path == "." else 3])}"' for path in chance.sample(INSIDE, 2)]
    lines += [f'"{glob}" = "deny"' for glob in chance.sample(DENIED, chance.randint(0, 1))]
    return "\n".join(lines) + "\n"


def sandbox_pairs(codex: Path, folder: Path, text: str) -> list[Pair]:
    home, project, request = places(folder)
    write(home / ".codex/config.toml", text)
    paths = [home / name[2:] if name.startswith("~") else project / name for name in FILES]
    for path in paths:
        write(path, "kept\n")
    script = 'for f; do grep -qs kept "$f" && echo "$f"; echo added >> "$f"; done; echo ran'
    done = offline([codex, "sandbox", "-P", "p", "--", "sh", "-c", script, "sh", *paths], home, project)
    shown = done.stdout.splitlines()
    if "ran" not in shown:
        print(f"not compared, since the sandbox did not start: {text!r}: {done.stderr.splitlines()[-1:]}")
        return []
    pairs = []
    for name, path in zip(FILES, paths, strict=True):
        read = {**request, "shell": "true", "reads": name}
        pairs.append(Pair(f"{text!r} read {name}", read, str(str(path) in shown).lower()))
        pairs.append(
            Pair(f"{text!r} write {name}", {**request, "write": name}, str("added" in path.read_text()).lower())
        )
    return pairs


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    codex, chance = Path(sys.argv[1]).resolve(), random.Random(1)
    with tempfile.TemporaryDirectory() as scratch:
        files = [random_rules(chance) for _ in range(60)] + [(PROBE + text, [["git", "push"]]) for text in SPELLINGS]
        rules = [pair for n, file in enumerate(files) for pair in rule_pairs(codex, Path(scratch, f"r{n}"), *file)]
        paths = [
            pair for n in range(30) for pair in sandbox_pairs(codex, Path(scratch, f"s{n}"), random_profile(chance))
        ]
        answers = judge([pair.request for pair in rules + paths])
    # A path's answer is the last argument of the requirement: whether the call fits the sandbox.
    ours = [answer[0]["decision"] for answer in answers[: len(rules)]]
    ours += [answer[0]["requirement"].rstrip(")").split()[-1] for answer in answers[len(rules) :]]
    print(f"{len(rules)} pairs of rules and a command, {len(paths)} of a profile and a file access")
    if not paths:
        sys.exit("the sandbox never started")
    differing = [(pair, own) for pair, own in zip(rules + paths, ours, strict=True) if own != pair.expected]
    return report(len(ours), [f"{pair.label}: Codex {pair.expected}, authlens {own}" for pair, own in differing])


if __name__ == "__main__":
    sys.exit(main())

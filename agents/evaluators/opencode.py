"""Compares the OpenCode reader with `opencode debug agent`. Usage: opencode.py PATH_TO_OPENCODE [SEED]

That command tells a denial from anything else, so that is what is compared. It is slow to start and makes one call,
so most pairs go through a custom tool that puts many questions to OpenCode's own permission check and runs nothing.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import judge, offline, report

VARIABLES = {
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_PURE": "1",
    # Before it loads a custom tool, OpenCode waits for an install, which should fail at once.
    "npm_config_offline": "true",
    "npm_config_fetch_retries": "0",
}
PROBE = """export default {
  description: "Says which requests are denied",
  args: {},
  async execute({ requests }, context) {
    let answers = ""
    for (const [permission, pattern] of requests) {
      answers += await context.ask({ permission, patterns: [pattern], always: [], metadata: {} }).then(
        () => "-",
        (error) => (String(error).includes("specified a rule") ? "D" : "?"),
      )
    }
    return answers
  },
}
"""
DENIAL = "specified a rule"
AGENTS = ["build", "plan", "lead", "lead", "explore", "old", "build"]
SUBJECTS = {
    "bash": [
        *["git", "git push", "git push -f origin", "git  push", "git -C . push", "A=1 git push", "gitk", "Git push"],
        *["rm -rf a/b", "rm a\\b", "ls", "ls [a]", "npm run test:unit", "echo 'a\nb'", "echo é > a.txt", "echo a+b"],
    ],
    "read": [".env", "app/.env.local", ".env.example", "src/a.c", "src/deep/b.c", "a b.md", "404", "axc"],
    "edit": [".env", "src/a.c", "src/deep/b.c", "a.md", ".opencode/plans/a.md", "404", "(é).txt"],
    "webfetch": ["https://example.com/a"],
    "db_drop": ["*"],
    "db_list": ["*"],
}
# Lines that are harmless in a scratch folder, each with the texts that `bash` rules should see in it.
LINES = {
    "echo a1 && echo a2 || echo a3; echo a4 | wc -c": ["echo a1", "echo a2", "echo a3", "echo a4", "wc -c"],
    "A=1 echo  'b 1' > b.txt": ["A=1 echo  'b 1' > b.txt"],
    "(echo c1) > c.txt": ["echo c1"],
    "true d1 && echo d2 > d.txt": ["true d1", "echo d2"],
    "echo e1 $(echo e2)": ["echo e1 $(echo e2)", "echo e2"],
    "for f in 1; do echo f1; done # echo f2": ["echo f1"],
    "sh -c 'echo g1'": ["sh -c 'echo g1'"],
    "cd .": [],
    "> h.txt": [],
    "export I=$(< b.txt)": [],
    "true ../home/j > ../home/k": ["true ../home/j > ../home/k"],
    "touch $HOME/l": ["touch $HOME/l"],
}


@dataclass
class Scratch:
    product: Path
    project: Path
    home: Path

    def write(self, path: str, text: str) -> None:
        file = self.home / path[2:] if path.startswith("~/") else self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())

    def ours(self, agent: str, calls: list[dict[str, Any]]) -> list[bool]:
        """Whether the reader denies each call."""
        common = {"product": "opencode", "project": str(self.project), "home": str(self.home), "agent": agent}
        return [answer[0]["decision"] == "deny" for answer in judge([common | call for call in calls])]

    def call(self, agent: str, tool: str, parameters: dict[str, Any]) -> str | None:
        """The tool's output, or None if OpenCode denies the call."""
        command = ["debug", "agent", agent, "--tool", tool, "--params", json.dumps(parameters)]
        done = offline([self.product, *command], self.home, self.project, VARIABLES)
        if done.returncode == 0:
            return str(json.loads(done.stdout)["result"]["output"])
        if DENIAL not in done.stderr:
            sys.exit(f"OpenCode failed: {done.stderr}")
        return None


def scratches(product: Path, top: Path) -> Iterator[Scratch]:
    while True:
        folder = Path(tempfile.mkdtemp(dir=top))
        subprocess.run(["git", "init", "--quiet", folder / "project"], check=True)
        (folder / "home").mkdir()
        yield Scratch(product, folder / "project", folder / "home")


def pattern(rng: random.Random, subject: str) -> str:
    at = rng.randrange(len(subject))
    head, tail = subject[:at], subject[at + 1 :]
    first = subject.split()[0]
    near = [f"{head}*", f"*{tail}", f"{head}?{tail}", f"{head}**{tail}", f"{subject} *", f"{first} *", f"{first}:*"]
    return rng.choice([*near, subject, subject, first, f"**/{subject}", subject.replace("/", "\\"), "*"])


def permission(rng: random.Random, most: int) -> dict[str, Any]:
    def action() -> str:
        return rng.choice(["allow", "ask", "deny", "deny"])

    def patterns(name: str) -> dict[str, str]:
        return {pattern(rng, rng.choice(SUBJECTS[name])): action() for _ in range(rng.randint(2, most))}

    rules: list[tuple[str, Any]] = [(name, patterns(name)) for name in ["bash", "read", "edit"] if rng.random() < 0.8]
    rules += [(name, action()) for name in rng.sample(["webfetch", "db_*", "db_drop", "write", "Edit"], 2)]
    rules += [(rng.choice(["*", "?ead", "b*"]), patterns(rng.choice(["bash", "read"])))] * rng.randint(0, 1)
    rng.shuffle(rules)
    return dict(rules)


def front_matter(rules: dict[str, Any]) -> str:
    lines = ["---", "description: Use when: asked", "permission:"]
    for name, value in rules.items():
        if isinstance(value, str):
            lines.append(f"  {json.dumps(name)}: {value}")
        else:
            lines += [f"  {json.dumps(name)}:", *(f"    {json.dumps(key)}: {each}" for key, each in value.items())]
    return "\n".join([*lines, "---", "Prompt.", ""])


def generated(rng: random.Random, scratch: Scratch, agent: str) -> Iterator[tuple[str, bool, bool]]:
    """One configuration in five files, and every subject."""

    def holder(most: int) -> dict[str, Any]:
        tools = {name: rng.random() < 0.5 for name in rng.sample(["bash", "write", "patch", "read", "db_*"], 2)}
        return {"permission": permission(rng, most), "tools": tools}

    def saved(text: str) -> str:
        return rng.choice(["", "\ufeff"]) + text.replace("\n", rng.choice(["\n", "\r\n"]))

    for path in ["~/.config/opencode/opencode.json", "opencode.jsonc", ".opencode/opencode.json"]:
        own = {"mode" if agent == "old" else "agent": {agent: holder(2)}} if path == "opencode.jsonc" else {}
        scratch.write(path, saved("// generated\n" + json.dumps(holder(4) | own, indent=1)[:-1] + ",}"))
    scratch.write(".opencode/agents/lead.md", saved(front_matter(permission(rng, 3))))
    # The reader starts no sub-agent by name, and the probe must stay visible.
    last = {"mode": "primary", "permission": {"probe": "allow"}}
    scratch.write("~/.opencode/opencode.json", json.dumps({"mode" if agent == "old" else "agent": {agent: last}}))
    scratch.write(".opencode/tool/probe.js", PROBE)

    requests = [(name, subject) for name, subjects in SUBJECTS.items() for subject in subjects]
    keys = {"bash": "shell", "read": "read", "edit": "write", "webfetch": "fetch"}
    calls: list[dict[str, Any]] = [
        {keys[name]: subject} if name in keys else {"mcp": name.split("_")} for name, subject in requests
    ]
    ours = scratch.ours(agent, calls)
    theirs = scratch.call(agent, "probe", {"requests": requests}) or ""
    if len(theirs) != len(requests) or "?" in theirs:
        sys.exit(f"the probe failed: {theirs}")
    for request, mine, answer in zip(requests, ours, theirs, strict=True):
        yield f"{agent} {request}", mine, answer == "D"


def real_calls() -> Iterator[tuple[dict[str, Any], str, dict[str, Any], dict[str, Any]]]:
    """A `permission` block, and one call as OpenCode and as the reader take it."""

    def shell(rules: dict[str, Any], line: str) -> tuple[dict[str, Any], str, dict[str, Any], dict[str, Any]]:
        return rules, "bash", {"command": line, "description": "x"}, {"shell": line}

    whole = "\n".join(LINES)
    exact = {"*": "deny"} | {text: "allow" for texts in LINES.values() for text in texts}
    yield shell({"bash": exact, "external_directory": "deny"}, whole)
    for text in ["wc -c", "echo e2", "echo f1"]:
        yield shell({"bash": {text: "deny"}}, whole)
    yield shell({"external_directory": {"~/*": "deny"}}, "touch '../home/a'")
    write = {"filePath": "../home/a", "content": "x"}
    yield {"edit": {"../home/a": "deny"}}, "write", write, {"write": "~/a"}


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    rng = random.Random(sys.argv[2] if len(sys.argv) == 3 else "1")
    results: list[tuple[str, bool, bool]] = []
    with tempfile.TemporaryDirectory() as top:
        fresh = scratches(Path(os.path.abspath(sys.argv[1])), Path(top).resolve())
        for agent in AGENTS:
            results += generated(rng, next(fresh), agent)
        for rules, tool, parameters, call in real_calls():
            scratch = next(fresh)
            scratch.write("opencode.json", json.dumps({"permission": rules}))
            [mine] = scratch.ours("build", [call])
            results.append((f"{rules} {call}", mine, scratch.call("build", tool, parameters) is None))
    print(f"OpenCode denies {sum(theirs for *_, theirs in results)}")
    wrong = [
        f"{what}: denied by {'the reader' if mine else 'OpenCode'} alone"
        for what, mine, theirs in results
        if mine != theirs
    ]
    return report(len(results), wrong)


if __name__ == "__main__":
    sys.exit(main())

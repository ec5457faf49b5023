"""Compares the Gemini CLI reader with the product's own policy engine, on seeded rules and calls.

Usage: python3 agents/evaluators/gemini.py PATH/TO/node_modules/@google/gemini-cli-core [SEED]
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

from common import judge, offline, report

CONFIGURATIONS = 120
CALLS = 16
SHELL = "run_shell_command"
DECISIONS = ["allow", "ask", "deny"]
MODES = {"default": "default", "auto_edit": "autoEdit", "yolo": "yolo", "plan": "plan"}

# It builds one engine for each configuration, and answers with the easiest of the ways to write each call.
DRIVER = """
import { readFileSync, writeFileSync } from 'node:fs';
const [core, input, output] = process.argv.slice(2);
const { createPolicyEngineConfig } = await import(`${core}/dist/src/policy/config.js`);
const { PolicyEngine } = await import(`${core}/dist/src/policy/policy-engine.js`);
const { NoopSandboxManager } = await import(`${core}/dist/src/services/sandboxManager.js`);
const answers = [];
for (const { settings, mode, headless, project, calls } of JSON.parse(readFileSync(input, 'utf8'))) {
  process.chdir(project);
  const config = await createPolicyEngineConfig(settings, mode, undefined, !headless);
  const engine = new PolicyEngine({ ...config, sandboxManager: new NoopSandboxManager({ workspace: project }) });
  for (const { name, server, caller, ways } of calls) {
    let easiest = 2;
    for (const { args, annotations } of ways) {
      if (settings.tools.exclude?.includes(name)) continue; // The tool registry does this, before the engine.
      if (engine.getExcludedTools(new Map([[name, annotations]]), new Set([name])).has(name)) continue;
      const { decision } = await engine.check({ name, args }, server, annotations, caller);
      easiest = Math.min(easiest, ['allow', 'ask_user', 'deny'].indexOf(decision));
    }
    answers.push(easiest);
  }
}
writeFileSync(output, JSON.stringify(answers));
process.exit(0);
"""

PREFIXES = ["git", "git push", "npm test", "cat", "echo", "rm", "ls", "bash", "find", "git *", "export", ""]
REGEXES = ["git (push|reset)", "^git", "git push$", ".*--force", r"npm\s+\w+", ".", "(a+)+", "(", "(?!git)", 'ls"']
PATH_PATTERNS = [r'"file_path":".*\.md"', '"file_path":"src/', r'"file_path":"/.*a\.c', '"prompt":"https://a']
TOOLS = [SHELL, "write_file", "replace", "read_file", "web_fetch"]
TOOLS += ["*", "mcp_*", "mcp_db_*", "mcp_db_query", "db__query"]
COMMANDS = [
    *["git push", "git push --force", "git pushy", "git -C . push", "git status", "git -c a=b log", "git branch x"],
    *["git diff --output=x", "git --no-pager diff --no-index /dev/null ~/a", "git branch -a", "npm test", "npm  test"],
    *["cat a", "cat .env", "cat ~/a", "cat ../a", "cat /etc/hosts", "cat .en?", "cat $A", "cat < a", "cat ~/a?"],
    *["ls", "ls -la src", "echo 'a > b'", "uniq a b", "uniq a ~/b", "sed -n 1,9p a", "sed -n 1p /a", "sed -i s/a/b/ a"],
    *["grep -r '' .", "grep '' ~/a", "head -n 9 a", "tail -n +1 a", "base64 a", "base64 -o b a", "cd", "cd src"],
    *["rm -rf a", "rm -r a", "sudo rm -f a", "find . -name a", "find . -delete", "find ~ -name a", "ln -s a b"],
    *["export A=1", "[ -f a ]", "A=1", "'git' push", "rg a", "curl https://a.test", "echo 'a", "make # cat"],
]
SHAPES = [
    *["{0}"] * 10,
    *["{0} && {1}", "{0} | {1}", "{0}; {1}", "({0})", "{0} > out", "{0} 2>&1", "{0} > ~/out", "A=1 {0}", "env {0}"],
    *["sh -c {2}", "bash -c {2}", "bash -lc {2}", '/bin/bash -c "{0}"', "if true; then {0}; fi"],
]
PATHS = ["src/a.c", "README.md", "package.json", "docs/Makefile", "rules.mk"]


def policy_rule(chance: random.Random) -> str:
    fields: dict[str, Any] = {"toolName": SHELL}
    match chance.randrange(8):
        case 0 | 1:
            fields["commandPrefix"] = chance.choice([chance.choice(PREFIXES), chance.sample(PREFIXES, 3)])
        case 2:
            fields["commandRegex"] = chance.choice(REGEXES)
        case 3:
            fields = {"toolName": chance.sample(TOOLS[1:6], 2), "argsPattern": chance.choice(PATH_PATTERNS)}
        case 4:
            fields = {"toolName": chance.choice(["*", "query"]), "mcpName": chance.choice(["db", "my_db", "*"])}
        case 5 | 6:
            fields["toolName"] = chance.choice(TOOLS)
    fields["decision"] = chance.choice(["allow", "allow", "ask_user", "deny"])
    fields["priority"] = chance.choice([0, 100, 100, 240, 250, 290, 300, 350, 900, 950, 999])
    extras: list[tuple[float, str, Any]] = [
        (0.2, "modes", chance.sample(list(MODES.values()), 2)),
        (0.1, "interactive", chance.random() < 0.5),
        (0.2, "allowRedirection", True),
        (0.1, "subagent", "generalist"),
        (0.02, "priority", 1000),
        (0.02, "decision", "ask"),
        (0.02, "modes", ["auto_edit"]),
        (0.02, "mixed", [1, "a"]),
    ]
    fields |= {key: value for odds, key, value in extras if chance.random() < odds}
    lines = [f"{key} = {json.dumps(value)}" for key, value in fields.items()]
    raw = [
        (0.05, "toolAnnotations = { readOnlyHint = true }"),
        (0.01, r'denyMessage = "\x41"'),
        (0.01, "other = { a = 1, }"),
    ]
    return "\n".join(["[[rule]]", *lines, *(line for odds, line in raw if chance.random() < odds), ""])


def settings_of(chance: random.Random) -> dict[str, Any]:
    entries = [*TOOLS[:5], "ShellTool", "read_file(a)", *(f"{SHELL}({prefix})" for prefix in PREFIXES)]
    tools = {key: chance.sample(entries, 2) for key in ["allowed", "confirmationRequired"] if chance.random() < 0.25}
    if chance.random() < 0.15:
        tools["exclude"] = [chance.choice([*TOOLS[:5], f"{SHELL}(git push)"])]
    if chance.random() < 0.15:
        tools["core"] = [*TOOLS[1:5], "invoke_agent", f"{SHELL}({chance.choice(PREFIXES)})"]
    # `mcp.excluded` is left out: such a server is never started, whatever the engine would say.
    mcp = chance.choice([{}, {}, {"allowed": ["db", "my_db"]}, {"autoAllowInHeadless": True}])
    return {"tools": tools, "mcp": mcp, "mcpServers": {"db": {}, "my_db": {}}}


def call_of(chance: random.Random, project: Path, mode: str) -> tuple[dict[str, Any], str, dict[str, Any]]:
    """Our request, the tool whose answer is wanted, and the product's call."""
    kind = chance.choice(["shell"] * 8 + ["read", "fetch", "mcp"] + ["write"] * (mode != "plan"))
    path = chance.choice(PATHS)
    paths = [path, f"./{path}", str(project / path)]
    if kind == "mcp":
        server, tool = chance.choice(["db", "my_db"]), chance.choice(["query", "drop"])
        hints: list[dict[str, bool]] = [{}, {"readOnlyHint": True}]
        ways = [{"args": {}, "annotations": {"_serverName": server, **hint}} for hint in hints]
        return {"mcp": [server, tool]}, "mcp", {"name": f"mcp_{server}_{tool}", "server": server, "ways": ways}
    if kind == "shell":
        first, second = chance.sample(COMMANDS, 2)
        value = chance.choice(SHAPES).format(first, second, "'" + first.replace("'", "'\\''") + "'")
        name, arguments = SHELL, [{"command": value}]
    elif kind == "fetch":
        value = chance.choice(["https://a.test", "https://b.test"])
        name, arguments = "web_fetch", [{"prompt": value}]
    elif kind == "read":
        value, name, arguments = path, "read_file", [{"file_path": each} for each in paths]
    else:
        value, name, arguments = path, "write_file", [{"file_path": each, "content": "x"} for each in paths]
    return {kind: value}, "shell" if name == SHELL else name, {"name": name, "ways": [{"args": it} for it in arguments]}


def main(core: Path, seed: int, scratch: Path) -> int:
    chance = random.Random(seed)
    home = scratch / "home"
    home.mkdir()
    runs, requests, wanted = [], [], []
    for number in range(CONFIGURATIONS):
        project = scratch / str(number)
        (project / ".gemini").mkdir(parents=True)
        policy = "\n".join(policy_rule(chance) for _ in range(chance.randrange(5)))
        policy = "\ufeff" * (chance.random() < 0.03) + policy
        (project / "policy.toml").write_text(policy, encoding="utf-8", newline=chance.choice(["\n", "\r\n"]))
        settings = settings_of(chance) | {"policyPaths": [str(project / "policy.toml")]}
        settings["disableAlwaysAllow"] = chance.random() < 0.2
        written = settings | {"security": {"disableAlwaysAllow": settings["disableAlwaysAllow"]}}
        (project / ".gemini/settings.json").write_text(json.dumps(written), encoding="utf-8")
        mode, headless = chance.choice(["default", "default", *MODES]), chance.random() < 0.25
        start = {"product": "gemini", "project": str(project), "home": str(home), "mode": mode, "headless": headless}
        can_delegate = mode != "plan" and '"*"' not in policy
        caller = {"caller": "generalist"} if can_delegate and "subagent" in policy else {}
        calls = [call_of(chance, project, mode) for _ in range(CALLS)]
        requests += [start | {"agent": caller.get("caller")} | ours for ours, _, _ in calls]
        wanted += [(tool, f"{settings}\n{policy}") for _, tool, _ in calls]
        runs.append(start | {"settings": settings, "mode": MODES[mode], "calls": [it | caller for _, _, it in calls]})

    driver, questions, answers = (scratch / name for name in ["driver.mjs", "questions.json", "answers.json"])
    driver.write_text(DRIVER, encoding="utf-8")
    questions.write_text(json.dumps(runs), encoding="utf-8")
    done = offline(["node", driver, core, questions, answers], home, scratch)
    if done.returncode != 0:
        sys.exit(done.stderr[-2000:])
    theirs = [DECISIONS[answer] for answer in json.loads(answers.read_text(encoding="utf-8"))]
    disagreements = []
    for request, (tool, rules), judged, their in zip(requests, wanted, judge(requests), theirs, strict=True):
        # The first answer for a tool is that of the mode at the start. A tool that is not offered has none.
        our = next((each["decision"] for each in judged if each["tool"] == tool), "deny")
        if our != their:
            disagreements.append(f"ours {our}, theirs {their}: {json.dumps(request)}\n{rules}")
    print(", ".join(f"{theirs.count(decision)} {decision}" for decision in DECISIONS))
    return report(len(requests), disagreements)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 1, Path(folder).resolve()))

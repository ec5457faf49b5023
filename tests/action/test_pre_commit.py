"""pre-commit runs the hooks as the manual configures them."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import yaml
from runner import ROOT, git

CONFIG = (ROOT / "docs/guides/ci.md").read_text().split("```yaml .pre-commit-config.yaml\n")[1].split("```")[0]
MODEL = """table staff from "staff.csv" { name: principal, keys: int }
outcome pay = 2 of staff or any { s for s in staff when s.keys >= 2 }
assert two: pay needs 2 of everyone
"""


def commit_all(folder: Path) -> None:
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Add the files")


class Hooks(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.top = Path(scratch.name)
        hooks, self.project = self.top / "hooks", self.top / "project"
        hooks.mkdir()
        self.project.mkdir()
        (hooks / ".pre-commit-hooks.yaml").write_text((ROOT / ".pre-commit-hooks.yaml").read_text())
        commit_all(hooks)
        git(hooks, "tag", "COMMIT")
        config = yaml.safe_load(CONFIG)
        config["repos"][0]["repo"] = str(hooks)
        for hook in config["repos"][0]["hooks"]:
            hook["language"] = "system"
        (self.project / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
        (self.project / "model.auth").write_text(MODEL)
        (self.project / "staff.csv").write_text("name,keys\nana,1\nbo,1\n")
        commit_all(self.project)

    def failing_after(self, name: str, text: str) -> list[str]:
        (self.project / name).write_text(text)
        git(self.project, "add", ".")
        path = f"{Path(os.environ['AUTHLENS']).parent}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, "PRE_COMMIT_HOME": str(self.top / "cache")}
        command = [sys.executable, "-m", "pre_commit", "run"]
        done = subprocess.run(command, cwd=self.project, env=environment, capture_output=True, text=True, check=False)
        failing = [line.removeprefix("- hook id: ") for line in done.stdout.splitlines() if line.startswith("- hook id")]
        self.assertEqual(done.returncode, 1 if failing else 0, done.stdout)
        return failing

    def test_a_sound_change_passes(self) -> None:
        self.assertEqual(self.failing_after("model.auth", f"{MODEL}outcome look = any staff\n"), [])

    def test_a_table_can_break_a_claim(self) -> None:
        self.assertEqual(self.failing_after("staff.csv", "name,keys\nana,2\nbo,1\n"), ["authlens-prove"])

    def test_a_model_is_formatted_and_checked(self) -> None:
        self.assertEqual(self.failing_after("other.auth", "outcome x=nobody"), ["authlens-fmt", "authlens-check"])
        self.assertEqual((self.project / "other.auth").read_text(), "outcome x = nobody\n")

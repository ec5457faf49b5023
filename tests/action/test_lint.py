"""actionlint accepts the manual's workflow, the release workflow, and the action's own steps."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import yaml
from runner import ACTION, ROOT, git

WORKFLOW = (ROOT / "docs/guides/ci.md").read_text().split("```yaml\n")[1].split("```")[0]


def complaints(workflow: str) -> str:
    """The action is made local, so that actionlint checks the workflow's use of it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        git(folder, "init", "-q")
        (folder / "action.yml").write_text((ROOT / "action.yml").read_text())
        (folder / ".github/workflows").mkdir(parents=True)
        (folder / ".github/workflows/test.yml").write_text(workflow.replace("OWNER/authlens@COMMIT", "./"))
        done = subprocess.run(["actionlint"], cwd=folder, capture_output=True, text=True, check=False)
        return f"exit {done.returncode}: {done.stdout}{done.stderr}" if done.returncode else ""


class Lint(unittest.TestCase):
    def test_the_workflow_of_the_manual(self) -> None:
        self.assertEqual(complaints(WORKFLOW), "")
        self.assertIn('input "modles" is not defined', complaints(WORKFLOW.replace("models:", "modles:")))

    def test_the_release_workflow(self) -> None:
        self.assertEqual(complaints((ROOT / ".github/workflows/release.yml").read_text()), "")

    def test_the_steps_of_the_action(self) -> None:
        """actionlint reads the steps of workflows only, so they are put in one."""
        inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
        job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
        workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
        self.assertEqual(complaints(yaml.safe_dump(workflow)), "")

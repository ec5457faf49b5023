"""Why a question has no answer."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """One mistake or warning. `line` and `column` count from 1."""

    code: str
    message: str
    file: str | None
    line: int | None
    column: int | None
    help: str | None


class Error(Exception):
    """The base of the package's exceptions. One that is neither of the other two is a bug in authlens."""


class ModelError(Error):
    """A model, a table or an argument is wrong. It prints as the command would, and `diagnostics` has each mistake."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class BudgetExceeded(Error):
    """The answer is unknown. `reason` is `timeout`, `memory`, `cancelled`, or `no_cutoff` for an open class."""

    def __init__(self, message: str, reason: str = "timeout") -> None:
        super().__init__(message)
        self.reason = reason


def from_json(text: str) -> Error:
    failure = json.loads(text)
    if failure["kind"] == "invalid":
        return ModelError(failure["message"], [Diagnostic(**each) for each in failure["diagnostics"]])
    return Error(failure["message"]) if failure["kind"] == "internal" else BudgetExceeded(failure["message"], failure["kind"])

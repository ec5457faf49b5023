"""Loading a model, and the questions about whole models."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypedDict

from . import _arguments, _native
from ._analysis import Analysis
from ._arguments import Names, Table, Value, assignments, encoded, names
from ._results import Diff, Fixes, Report, merged

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Setup(TypedDict, total=False):
    """Changes to a configuration, and a budget."""

    #: Other values for settings.
    settings: Mapping[str, Value] | None
    #: Only the states in which these conditions hold.
    given: Names | None
    #: The sizes of open classes.
    sizes: Mapping[str, int] | None
    #: In seconds. By default there is no limit.
    timeout: float | None
    #: In bytes. By default it is half of the machine's memory.
    memory_limit: int | None
    #: By default, one for each core.
    threads: int | None


def _setup(config: str | None, setup: Setup) -> str:
    for unknown in setup.keys() - Setup.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {unknown!r}")
    lists = {"settings": assignments(setup.get("settings")), "given": names(setup.get("given")), "sizes": list((setup.get("sizes") or {}).items())}
    return encoded({**setup, **lists, "config": config})


class Model:
    """A checked model, with everything that it imports. `load` and `parse` make one."""

    def __init__(self, native: _native.Model) -> None:
        self._native = native

    @property
    def configs(self) -> list[str]:
        """The names of the configurations. A model that declares none has `default`."""
        return self._native.configs()

    @property
    def outcomes(self) -> list[str]:
        """The names of the outcomes, in declaration order."""
        return self._native.outcomes()

    @property
    def assertions(self) -> list[str]:
        """The names of the assertions, in declaration order."""
        return self._native.assertions()

    @property
    def principals(self) -> list[str]:
        """The names of the principals, with each instance of a class by itself."""
        return self._native.principals()

    @property
    def assumptions(self) -> list[str]:
        """What an importer had to take for granted."""
        return self._native.assumptions()

    def analyze(self, config: str | None = None, **setup: Unpack[Setup]) -> Analysis:
        """Prepares one configuration for questions. A model that has only one needs no `config`.

        `settings`, `given` and `sizes` are the command's `--set`, `--given` and `--size`. `timeout` in seconds,
        `memory_limit` in bytes and `threads` limit each question.
        """
        return Analysis(_native.Analysis(self._native, _setup(config, setup)))

    def fix(self, config: str | None = None, *, only: Names | None = None, keep: Names | None = None, revoke: str | None = None, **setup: Unpack[Setup]) -> Fixes:
        """`Analysis.fix`, for one configuration or by default for each."""
        each = (self.analyze(name, **setup).fix(only=only, keep=keep, revoke=revoke) for name in names(config) or self.configs)
        return Fixes(merged(json.dumps(fixes.to_dict()) for fixes in each))

    def __repr__(self) -> str:
        return f"<authlens.Model: {len(self.principals):,} principals, {len(self.outcomes):,} outcomes, {len(self.assertions):,} assertions>"


def load(path: str | os.PathLike[str], *, tables: Mapping[str, Table] | None = None) -> Model:
    """Reads a model's file, or `std/NAME` from the standard library.

    `tables` replaces the files of the tables of these names. Each is a data frame, a list of dicts, a dict of
    columns, or the path of another file.
    """
    if isinstance(path, str) and path.startswith("std/") and not os.path.exists(path):
        return Model(_native.Model.standard(path.removeprefix("std/")))
    return Model(_native.Model.load(path, _arguments.tables(tables)))


def parse(text: str, *, name: str = "<text>", tables: Mapping[str, Table] | None = None) -> Model:
    """Reads a model from text, as `load` does from a file. Its imports are relative to the working directory."""
    return Model(_native.Model.parse(name, text, _arguments.tables(tables)))


def format(text: str) -> str:
    """A model's text in the canonical style, as `authlens fmt` writes it."""
    return _native.format_text("<text>", text)


def diff(
    old: Model | Analysis,
    new: Model | Analysis,
    *,
    config: str | None = None,
    limit: int = 5,
    max_size: int | None = None,
    rename: Mapping[str, str] | None = None,
    **setup: Unpack[Setup],
) -> Diff:
    """What changes from one model to another in each configuration, or from one analysis to another.

    It lists at most `limit` coalitions in each direction. `rename` maps old names to new ones.
    """
    comparison = encoded({"limit": limit, "max_size": max_size, "rename": list((rename or {}).items())})
    if isinstance(old, Model) and isinstance(new, Model):
        document, widens = old._native.diff(new._native, _setup(config, setup), comparison)
    elif isinstance(old, Analysis) and isinstance(new, Analysis) and config is None and not setup:
        document, widens = old._native.diff(new._native, comparison)
    else:
        raise TypeError("`diff` takes two models, or two analyses, which have their configuration and budget already")
    return Diff(json.loads(document), widens)


def report(*models: Model, config: str | None = None, limit: int = 10, **setup: Unpack[Setup]) -> Report:
    """The HTML report of these models, with the first `limit` coalitions and blockers of each outcome."""
    return Report(_native.report([model._native for model in models], _setup(config, setup), limit))

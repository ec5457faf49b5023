"""Answers, as views of the command's JSON."""

from __future__ import annotations

import copy
import html
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _display

Json = dict[str, Any]


def merged(documents: Iterable[str]) -> Json:
    """One document of several, as the command prints for several configurations."""
    whole: Json = {}
    for document in map(json.loads, documents):
        for name, value in document.items():
            whole[name] = whole[name] + value if name in whole and isinstance(value, list) else value
    return whole


class Result:
    """An answer. It shows itself as a table, in a notebook and in a terminal."""

    def __init__(self, document: Json) -> None:
        self._document = document

    def to_dict(self) -> Json:
        """What the command prints with `--format json`."""
        return copy.deepcopy(self._document)

    def rows(self) -> list[Json]:
        """The answer as flat records, such as `pandas.DataFrame` takes."""
        raise NotImplementedError

    def _title(self) -> str:
        raise NotImplementedError

    def _notes(self) -> list[str]:
        return [f"assumed: {text}" for text in self._document.get("assumptions", [])]

    def __repr__(self) -> str:
        return _display.as_text(self._title(), self.rows(), self._notes())

    def _repr_html_(self) -> str:
        return _display.as_html(self._title(), self.rows(), self._notes())


@dataclass(frozen=True)
class Counterexample:
    """Who breaks a claim, and when. A `survives` claim has those who are `missing` in the place of a `coalition`.

    As in the command's JSON, an integer in `state` and `attributes` is a string of digits.
    """

    outcome: str
    coalition: frozenset[str] | None
    missing: frozenset[str] | None
    state: dict[str, bool | str]
    attributes: dict[str, bool | str]
    sizes: dict[str, int]
    runs: list[list[Json]]


class Verdict(Result):
    """Whether one claim holds. It is true if the claim holds, and not only vacuously."""

    def __init__(self, document: Json) -> None:
        super().__init__(document)
        (result,) = document["results"]
        self.assertion: str = result["assertion"]
        self.holds: bool = result["verdict"] == "holds"
        self.vacuous: bool = result["vacuous"]
        found = result["counterexample"]
        self.counterexample: Counterexample | None = found and Counterexample(
            outcome=found["outcome"],
            coalition=frozenset(found["coalition"]) if "coalition" in found else None,
            missing=frozenset(found["missing"]) if "missing" in found else None,
            state=dict(found["state"]),
            attributes=dict(found.get("attributes", {})),
            sizes={name: int(size) for name, size in found.get("sizes", {}).items()},
            runs=copy.deepcopy(found.get("runs", [])),
        )

    def __bool__(self) -> bool:
        return self.holds and not self.vacuous

    def rows(self) -> list[Json]:
        found = self._document["results"][0]["counterexample"] or {}
        shown = {name: copy.copy(found[name]) for name in ("outcome", "coalition", "missing", "sizes", "state") if found.get(name, {}) != {}}
        return [{"assertion": self.assertion, "verdict": self._word(), **shown}]

    def _word(self) -> str:
        return "vacuous" if self.vacuous else "holds" if self.holds else "fails"

    def _title(self) -> str:
        return f"{self.assertion}: {self._word()}"


class Verdicts(Result):
    """Several verdicts, in declaration order. It is true, and `passes`, if `authlens prove` would exit with 0."""

    def __init__(self, document: Json, passes: bool) -> None:
        super().__init__(document)
        self.passes = passes
        self._verdicts = [Verdict({**document, "results": [result]}) for result in document["results"]]

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self._verdicts)

    def __len__(self) -> int:
        return len(self._verdicts)

    def __bool__(self) -> bool:
        return self.passes

    def failures(self) -> list[Verdict]:
        """Those that fail."""
        return [verdict for verdict in self if not verdict.holds]

    def rows(self) -> list[Json]:
        """Those that fail come first."""
        return [row for verdict in sorted(self, key=lambda it: (it.holds, not it.vacuous)) for row in verdict.rows()]

    def _title(self) -> str:
        return f"{len(self.failures()):,} of {len(self):,} claims fail"


class Measures(Result):
    """The measures of authority. Each is `None` where it is undefined."""

    def __init__(self, document: Json) -> None:
        super().__init__(document)
        (profile,) = document["profiles"]
        self.system_authority: float | None = profile["system_authority"]
        self.separation: float | None = profile["separation"]
        self.by_min_size: dict[int, int] = {int(size): count for size, count in profile["by_min_size"].items()}
        self.unrealizable: int = profile["unrealizable"]
        self.principal_authority: dict[str, float | None] = dict(profile["principal_authority"])

    def rows(self) -> list[Json]:
        """Those with most authority come first."""
        return [{"principal": name, "authority": score} for name, score in sorted(self.principal_authority.items(), key=lambda it: -(it[1] or 0))]

    def _title(self) -> str:
        system, separation = ("undefined" if it is None else f"{it:.3f}" for it in (self.system_authority, self.separation))
        return f"System Authority {system}, Separation {separation}"


class Explanation(Result):
    """The steps by which a coalition realises an outcome, or those at which it fails, and the fewest to `add` then."""

    def __init__(self, document: Json) -> None:
        super().__init__(document)
        (result,) = document["results"]
        self.sufficient: bool = result["sufficient"]
        self.coalition: frozenset[str] | None = None if result["coalition"] is None else frozenset(result["coalition"])
        self.add: frozenset[str] | None = None if result["add"] is None else frozenset(result["add"])

    def rows(self) -> list[Json]:
        steps = self._document["results"][0]["steps"]
        return [{"step": "  " * step["depth"] + step["text"], "place": "{file}:{line}".format_map(step.get("origin", step))} for step in steps]

    def _title(self) -> str:
        result = self._document["results"][0]
        if result["coalition"] is None:
            return f"{result['outcome']}: no coalition is enough"
        return f"{result['outcome']}: {{{', '.join(result['coalition'])}}} is {'' if self.sufficient else 'not '}enough"


class Risk(Result):
    """The `cheapest` coalition with its `cost`, and the probabilities of `compromise` and of `loss`.

    Each is `None` if the model has no such figures, and the first two also if nobody can realise the outcome.
    """

    def __init__(self, document: Json) -> None:
        super().__init__(document)
        cheapest, compromise, loss = (document["results"][0].get(part) for part in ("cheapest", "compromise", "loss"))
        self.cheapest: frozenset[str] | None = cheapest and frozenset(cheapest["coalition"])
        self.cost: float | None = cheapest and cheapest["cost"]
        self.compromise: float | None = compromise and compromise["probability"]
        self.loss: float | None = loss and loss["probability"]

    def rows(self) -> list[Json]:
        """Each probability if one principal surely does, and surely does not, join or drop out."""
        parts = ((part, self._document["results"][0].get(part)) for part in ("compromise", "loss"))
        return [{"risk": part, "principal": name, **sides} for part, found in parts if found for name, sides in found["principals"].items()]

    def _title(self) -> str:
        figures = {"least cost": self.cost, "compromise": self.compromise, "loss": self.loss}
        return f"{self._document['results'][0]['outcome']}: " + ", ".join(f"{name} {it:.9g}" for name, it in figures.items() if it is not None)


class Fixes(Result):
    """The smallest changes that make every assertion hold. `failing` has, by configuration, those that fail now."""

    def __init__(self, document: Json) -> None:
        super().__init__(document)
        self.failing: dict[str, list[str]] = {each["config"]: list(each["failing"]) for each in document["configs"]}

    def rows(self) -> list[Json]:
        """One for each fix."""
        return [{name: copy.deepcopy(value) for name, value in fix.items() if value != []} for fix in self._document["fixes"]]

    def _title(self) -> str:
        failing = sum(map(len, self.failing.values()))
        return f"claims that fail: {failing:,}; fixes: {len(self._document['fixes']):,}" if failing else "every assertion holds"


class Diff(Result):
    """What a change does. It `widens` if a coalition is gained or a claim is given up, for which the command exits with 1."""

    def __init__(self, document: Json, widens: bool) -> None:
        super().__init__(document)
        self.widens = widens

    def rows(self) -> list[Json]:
        """One for each listed coalition that is gained or lost, and for each changed claim."""
        coalitions = [
            {"config": change["config"], "name": change["outcome"], "change": side, "coalition": list(sample["coalition"])}
            for change in self._document["changes"]
            for side in ("gained", "lost")
            for sample in change[side]
        ]
        return coalitions + [{"config": it["config"], "name": it["assertion"], "change": it["change"]} for it in self._document["claims"]]

    def _title(self) -> str:
        return "authority widens" if self.widens else "authority narrows" if self._document["changes"] else "no change in who can do what"


@dataclass(frozen=True)
class Pattern:
    """How many of each class some minimal sets hold, and how many such sets there are, which may be `math.inf`."""

    members: dict[str, int]
    count: int | float


@dataclass(frozen=True)
class Witness:
    """A state and a route in which a coalition is enough. `conditions` are the part of the state that matters."""

    state: dict[str, str]
    route: str | None
    conditions: list[str]
    sizes: dict[str, int]


@dataclass(frozen=True, repr=False)
class Report:
    """The page that `authlens report` writes."""

    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to a file, in the place of any that is there."""
        Path(path).write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        return f'<iframe title="Authority report" sandbox="allow-scripts" style="width:100%;height:40em;border:0" srcdoc="{html.escape(self.html)}"></iframe>'

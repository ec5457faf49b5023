"""The questions about one configuration."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _display, _native
from ._arguments import Names, Value, assignments, encoded, names
from ._errors import Diagnostic, ModelError
from ._results import Explanation, Fixes, Measures, Pattern, Risk, Verdict, Verdicts, Witness, merged

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Filters(TypedDict, total=False):
    """Which minimal sets count. Each name is of a principal, a class or a group."""

    #: Only sets of at most this many members.
    max_size: int | None
    #: Only sets with a member of each of these.
    including: Names
    #: Only sets with no member of these.
    without: Names
    #: These are part of every coalition, and the sets are of the others.
    assume: Names


class Sets(Iterator[frozenset[str]]):
    """Minimal sets. The search is over by the time this exists, and each set is spelt out when it is asked for."""

    def __init__(self, title: str, sets: Iterator[frozenset[str]]) -> None:
        self._title, self._sets = title, sets

    def __next__(self) -> frozenset[str]:
        return next(self._sets)

    def _shown(self) -> tuple[str, _display.Rows, list[str]]:
        """Showing the next few does not use them up."""
        ahead = list(itertools.islice(self._sets, _display.MOST_ROWS + 1))
        self._sets = itertools.chain(ahead, self._sets)
        rows = [{"size": len(members), "members": members} for members in ahead[: _display.MOST_ROWS]]
        return self._title, rows, ["and more"] if len(ahead) > len(rows) else [] if rows else ["none"]

    def __repr__(self) -> str:
        return _display.as_text(*self._shown())

    def _repr_html_(self) -> str:
        return _display.as_html(*self._shown())


def _listing(outcome: str, kind: str, filters: Filters, **more: object) -> dict[str, object]:
    for unknown in filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {unknown!r}")
    named = {"with": names(filters.get("including")), "without": names(filters.get("without")), "assume": names(filters.get("assume"))}
    return {"outcome": outcome, "kind": kind, "max_size": filters.get("max_size"), **named, **more}


def _number(count: str) -> int | float:
    """`int` itself refuses a text of many thousand digits."""
    return math.inf if count == "infinite" else int(Decimal(count))


class Analysis:
    """One configuration of a model, ready for questions. `Model.analyze` makes it.

    Each question has the whole time-out. One that runs out raises `BudgetExceeded`, and the next starts afresh.
    The questions about sets take the filters `max_size`, `including`, `without` and `assume`.
    """

    def __init__(self, native: _native.Analysis) -> None:
        self._native = native

    def _ask(self, ask: str, **arguments: object) -> Any:
        return json.loads(self._native.ask(encoded({"ask": ask, **arguments})))

    def _write(self, kind: str, **arguments: object) -> Any:
        return json.loads(self._native.write(encoded({"write": kind, **arguments})))

    def coalitions(self, outcome: str, *, limit: int | None = None, **filters: Unpack[Filters]) -> Sets:
        """The minimal coalitions: with a `limit` the smallest first, and else all, in no particular order."""
        return Sets(f"minimal coalitions of {outcome}", self._native.sets(encoded(_listing(outcome, "coalitions", filters, limit=limit))))

    def blockers(self, outcome: str, *, limit: int | None = None, worst_state: bool = False, **filters: Unpack[Filters]) -> Sets:
        """The minimal sets that block the outcome in every state, or with `worst_state` in at least one."""
        listing = _listing(outcome, "worst_state_blockers" if worst_state else "blockers", filters, limit=limit)
        return Sets(f"minimal blockers of {outcome}", self._native.sets(encoded(listing)))

    def count(self, outcome: str, *, blockers: bool = False, **filters: Unpack[Filters]) -> int | float:
        """How many minimal coalitions or blockers there are. It is an `int`, unless an open class makes it `math.inf`."""
        return _number(self._ask("count", sets=_listing(outcome, "blockers" if blockers else "coalitions", filters)))

    def patterns(self, outcome: str, *, blockers: bool = False, merge: bool = False, **filters: Unpack[Filters]) -> list[Pattern]:
        """The minimal sets, grouped by how many of each class they hold. `merge` joins those who are interchangeable."""
        found = self._ask("patterns", sets=_listing(outcome, "coalitions", filters, merge=merge), of_blockers=blockers)
        return [Pattern(each["members"], _number(each["count"])) for each in found]

    def ranked(
        self, outcome: str, by: Literal["cost", "chance"], *, limit: int = 20, blockers: bool = False, **filters: Unpack[Filters]
    ) -> list[tuple[frozenset[str], float]]:
        """The cheapest or the likeliest minimal sets, each with its cost or its probability."""
        if by not in ("cost", "chance"):
            raise ValueError("`by` is 'cost' or 'chance'")
        listing = _listing(outcome, "blockers" if blockers else "coalitions", filters, limit=limit)
        return [(frozenset(members), figure) for members, figure in self._ask("cheapest" if by == "cost" else "likeliest", sets=listing)]

    def suffices(self, outcome: str, coalition: Names) -> bool:
        """Whether these principals, classes or groups together can realise the outcome in some admissible state."""
        return self.witness(outcome, coalition) is not None

    def witness(self, outcome: str, coalition: Names) -> Witness | None:
        """A state and a route in which they can, if there is one."""
        found = self._ask("witness", outcome=outcome, coalition=names(coalition))
        return None if found is None else Witness(**found)

    def bands(self, outcome: str, state: str) -> list[str]:
        """A condition for each band of the state variable over which the coalitions stay the same, for `given`."""
        return list(self._ask("bands", outcome=outcome, state=state))

    def prove(self, assertion: str) -> Verdict:
        """Decides one of the model's assertions."""
        verdicts = list(self.prove_all(assertion))
        if len(verdicts) != 1:
            message = f"`{assertion}` is a family of {len(verdicts):,} assertions"
            raise ModelError(f"{message}: use `prove_all`", [Diagnostic("unknown-assertion", message, None, None, None, "use `prove_all`")])
        return verdicts[0]

    def prove_all(self, *assertions: str) -> Verdicts:
        """Decides these assertions and families, or with none, all."""
        answer = self._ask("prove", assertions=assertions)
        return Verdicts(json.loads(answer["document"]), answer["passes"])

    def prove_claim(self, claim: str) -> Verdict:
        """Decides a claim that the model does not make, such as `teller cannot large_wire when outage`."""
        return Verdict(json.loads(self._ask("claims", claims=[claim])["document"]))

    def certify(self, assertion: str) -> dict[str, str]:
        """The text of each file of the assertion's certificate by its name, for `authlens verify`."""
        return dict(self._write("certify", assertion=assertion))

    def measures(self) -> Measures:
        """System Authority, Separation, and each principal's authority."""
        return Measures(merged(self._ask("measures", by=None)))

    def measures_by(self, attribute: str) -> dict[bool | str, Measures]:
        """The measures of the outcomes that have each value of an attribute."""
        documents = map(json.loads, self._ask("measures", by=attribute))
        return {next(iter(document["profiles"][0]["by"].values())): Measures(document) for document in documents}

    def risk(self, outcome: str) -> Risk:
        """The cheapest attack on the outcome, and how likely its compromise and its loss are."""
        return Risk(json.loads(self._ask("risk", outcome=outcome)))

    def explain(
        self, outcome: str, coalition: Names | None = None, *, attributes: Mapping[str, Value] | None = None, full: bool = False, step: int | None = None
    ) -> Explanation:
        """Why a coalition is enough, or what stops it. By default it is a smallest. `step` opens that step of a run."""
        members = None if coalition is None else names(coalition)
        return Explanation(json.loads(self._ask("explain", outcome=outcome, coalition=members, attributes=assignments(attributes), all=full, step=step)))

    def fix(self, *, only: Names | None = None, keep: Names | None = None, revoke: str | None = None) -> Fixes:
        """The smallest changes of settings, or the fewest rows of the table `revoke` to delete, that make every assertion hold."""
        return Fixes(json.loads(self._write("fix", only=names(only), keep=names(keep), revoke=revoke)))

    def warnings(self) -> list[Diagnostic]:
        """What `authlens check` warns of."""
        return [Diagnostic(**each) for each in self._ask("warnings")]

    def export(self, to: Literal["dimacs", "dot", "sarif", "junit"], outcome: str | None = None) -> str:
        """An outcome as DIMACS or DOT, or every verdict as SARIF or JUnit."""
        return str(self._write(to) if outcome is None else self._write(to, outcome=outcome))

"""Python's values, as the library takes them."""

from __future__ import annotations

import csv
import io
import json
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

Value: TypeAlias = bool | int | str
Names: TypeAlias = str | Iterable[str]
#: A path, rows as mappings, a mapping of columns, or a data frame of pandas or Polars.
Table: TypeAlias = Any


def names(given: Names | None) -> list[str]:
    """One name is no sequence of letters."""
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def spelling(value: object) -> str:
    """A value as a model or a CSV file has it. A data frame holds a column with a gap as floats."""
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value != value:
        return ""
    if type(value).__name__ in ("bool", "bool_"):
        return str(value).lower()
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral) and float(value).is_integer():
        return str(int(float(value)))
    return str(value)


def assignments(values: Mapping[str, Value] | None) -> list[tuple[str, str]]:
    return [(name, spelling(value)) for name, value in (values or {}).items()]


def encoded(arguments: Mapping[str, object]) -> str:
    """NumPy's integers count as integers."""
    return json.dumps(arguments, default=lambda value: value.__index__() if hasattr(value, "__index__") else repr(value))


def tables(given: Mapping[str, Table] | None) -> list[tuple[str, bytes | str | os.PathLike[str]]]:
    return [(name, table if isinstance(table, (str, os.PathLike)) else _as_csv(table)) for name, table in (given or {}).items()]


def _as_csv(table: Table) -> bytes:
    if hasattr(table, "iter_rows"):
        header, rows = table.columns, table.iter_rows()
    elif hasattr(table, "itertuples"):
        if any(name is not None and name not in table.columns for name in table.index.names):
            table = table.reset_index()
        header, rows = table.columns, table.itertuples(index=False, name=None)
    elif isinstance(table, Mapping):
        header, rows = table.keys(), zip(*table.values(), strict=True)
    else:
        records = list(table)
        header = dict.fromkeys(column for record in records for column in record)
        rows = ([record.get(column) for column in header] for record in records)
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    writer.writerows(map(spelling, row) for row in rows)
    return text.getvalue().encode()

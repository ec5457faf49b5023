"""Rows as a table, for a notebook and for a terminal."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence

MOST_ROWS = 30
Rows = Sequence[Mapping[str, object]]


def _cell(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} = {_cell(each)}" for name, each in value.items())
    if isinstance(value, (list, frozenset)):
        return ", ".join(sorted(value) if isinstance(value, frozenset) else map(_cell, value)) or "(nobody)"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def _grid(rows: Rows) -> list[list[str]]:
    columns = list(dict.fromkeys(column for row in rows[:MOST_ROWS] for column in row))
    return [columns, *([_cell(row.get(column)) for column in columns] for row in rows[:MOST_ROWS])] if rows else []


def _rest(rows: Rows) -> list[str]:
    return [f"and {len(rows) - MOST_ROWS:,} more"] if len(rows) > MOST_ROWS else []


def as_text(title: str, rows: Rows, notes: Sequence[str] = ()) -> str:
    grid = _grid(rows)
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = ("   ".join(map(str.ljust, row, widths)).rstrip() for row in grid)
    return "\n".join([title, *lines, *_rest(rows), *notes])


def as_html(title: str, rows: Rows, notes: Sequence[str] = ()) -> str:
    def line(position: int, cells: list[str]) -> str:
        tag = "td" if position else "th"
        return "<tr>" + "".join(f'<{tag} style="text-align:left;white-space:pre-wrap">{html.escape(cell)}</{tag}>' for cell in cells) + "</tr>"

    table = "".join(line(position, cells) for position, cells in enumerate(_grid(rows)))
    remarks = "".join(f"<p>{html.escape(note)}</p>" for note in [*_rest(rows), *notes])
    # The classes keep a notebook from reading `$` in a name as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{html.escape(title)}</strong></p><table>{table}</table>{remarks}</div>'

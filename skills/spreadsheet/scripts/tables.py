"""Finds the table in a grid: its header below any title, and its rows above any totals and footnotes."""

import argparse
import re
import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import kit
from kit.amounts import CURRENCY, plain

import values
from grids import Grid, Line

_TOTAL = re.compile(r"(?i)(?:(?:grand |sub ?-?)?totals?|summe|gesamt|[合总小] ?计):?")
_UNITS = re.compile(rf"(?:\||[(\[][^|\d]*[)\]]|{CURRENCY}|%|\b(?:kg|km|pcs)\b)+")


@dataclass
class Table:
    header_line: int
    kinds: dict[str, str]
    rows: list[tuple[values.Value, ...]]
    notes: list[str]


def find(grid: Grid, path: Path, options: argparse.Namespace) -> Table | None:
    lines = [(n, [cell.strip() if isinstance(cell, str) else cell for cell in row]) for n, row in grid.lines]
    _spread(lines, grid)
    filled: list[Line] = [line for line in lines if _count(line) and line[0] >= (options.header or 0)]
    if not filled:
        return None
    notes = list(grid.notes)
    start = 0 if options.header is not None else _header(filled)
    if start:
        notes.append(
            f"Lines {filled[0][0]} to {filled[start - 1][0]} are taken as a title; --header LINE overrules that."
        )
    header = filled[start]
    if options.header == 0:
        header, start = (0, [""] * max(len(row) for _, row in filled)), -1
    if options.header is None and values.looks_typed(_first(header)):
        notes.append(f"Line {header[0]} is taken as the header, but looks like data; if it is, pass --header 0.")
    body = _body(header, filled[start + 1 :], notes)

    def place(index: int) -> str:
        return f"{path.name}{grid.sheet and f', sheet {grid.sheet}'}, line {body[index][0]}"

    width = len(header[1])
    if long := [i for i, (_, row) in enumerate(body) if any(cell != "" for cell in row[width:])]:
        step = f"read {place(long[0])}: it has more cells than the header's {width}"
        raise kit.Failure("bad_file", step, "Mend its quoting in a copy, or set --header.")
    cells = [[row[at] if at < len(row) else "" for _, row in body] for at in range(width)]
    used = [at for at in range(width) if header[1][at] != "" or any(cell != "" for cell in cells[at])]
    names = _names([_heading(grid, dict(lines[:200]), header, at) for at in used])
    columns = [values.survey(name, cells[at], name in options.text) for name, at in zip(names, used, strict=True)]
    settled = []
    for column in columns:
        found, remarks = values.settle(column, _preferences(column, columns, grid, options), place)
        settled.append(found)
        notes += remarks
    return Table(header[0], {column.name: column.kind for column in columns}, list(zip(*settled, strict=True)), notes)


def _preferences(
    column: values.Column, columns: list[values.Column], grid: Grid, options: argparse.Namespace
) -> list[set[str]]:
    """The user's word comes first, then how the other columns are written."""
    others = [other.ways() for other in columns if other.kind == column.kind and other.ways()]
    preferences = [{options.decimal, options.date_order}, set.intersection(*others) if others else set()]
    # Where commas part the cells, a point is a decimal point unless something shows otherwise.
    if grid.delimiter == "," and not any("," in text for text in column.meanings):
        preferences.append({"."})
    return preferences


def _count(line: Line) -> int:
    return len(line[1]) - line[1].count("")


def _spread(lines: list[tuple[int, list[object]]], grid: Grid) -> None:
    """A label that is merged down its rows holds for each. A merged number does not, or it would count twice."""
    for (top, column), (bottom, _) in grid.spans:
        if (
            top <= len(lines)
            and column < len(lines[top - 1][1])
            and not isinstance(lines[top - 1][1][column], int | float)
        ):
            for _, row in lines[top:bottom]:
                row[column] = lines[top - 1][1][column]


def _header(lines: list[Line]) -> int:
    """The header is the first line that is about as full as most, which a title and its notes are not."""
    counts = [_count(line) for line in lines[:100]]
    usual = max(statistics.multimode(counts[1:] or counts))
    start = next(i for i, count in enumerate(counts) if count >= min(usual, max(2, 0.7 * usual)))
    # Under a wide title or an upper tier of headings comes a fuller line of words, as wide as what follows it.
    for i in range(start + 1, min(start + 8, len(counts) - 1)):
        words = not any(map(values.looks_typed, lines[i][1]))
        above = all(count < counts[i] for count in counts[:i])
        if words and above and len(lines[i + 1][1]) >= counts[i]:
            return i
    return start


def _body(header: Line, lines: list[Line], notes: list[str]) -> list[Line]:
    figures = any(values.looks_typed(cell) for _, row in lines[:20] for cell in row)
    end = len(lines)
    # A footnote is a lone text, after a gap or in words.
    for i in range(len(lines) - 1, 0, -1):
        if _count(lines[i]) > 1 or _count(header) < 2 or values.looks_typed(_first(lines[i])):
            break
        if lines[i][0] > lines[i - 1][0] + 1 or (
            figures and re.search(r"[:：]|^[*#`]|\w+ \w+ \w+ \w+", _first(lines[i]))
        ):
            end = i
    body: list[Line] = []
    aside: list[Line] = []
    for i, line in enumerate(lines):
        is_total = _TOTAL.fullmatch(plain(_first(line))) and figures
        is_units = i == 0 and figures and _units(header, line, lines[1:20])
        (aside if i >= end or is_total or is_units or line[1] == header[1] else body).append(line)
    if aside:
        shown = "; ".join(f"line {line[0]}, {_first(line)[:40]!r}" for line in aside[:5])
        notes.append(f"{len(aside)} lines are left out as units, totals, footnotes or repeated headers: {shown}.")
    return body


def _units(header: Line, line: Line, below: list[Line]) -> bool:
    """A row of units has the usual signs, or else short words, and only above columns of figures."""
    if _count(line) >= _count(header):
        return False
    if _UNITS.fullmatch("|".join(map(str, line[1]))):
        return True
    words = {at: cell for at, cell in enumerate(line[1]) if str(cell).lower() not in values.NOTHING}
    return bool(words) and all(
        not values.looks_typed(cell)
        and len(str(cell)) <= 12
        and sum(values.looks_typed(row[at]) for _, row in below if at < len(row)) * 2 > len(below)
        for at, cell in words.items()
    )


def _first(line: Line) -> str:
    return str(next(cell for cell in line[1] if cell != ""))


def _heading(grid: Grid, rows: dict[int, list[object]], header: Line, at: int) -> str:
    """Puts an upper tier's heading, which spans some of the columns, before the column's own."""
    line, own = header[0], header[1][at]
    tiers = [
        rows[top][left]
        for (top, left), (bottom, right) in grid.spans
        if top == bottom == line - 1 and top in rows and 0 < left <= at <= right
    ]
    return " ".join(" ".join(map(str, [*tiers, f"{own:g}" if isinstance(own, float) else own])).split())


def _names(headings: list[str]) -> list[str]:
    names: list[str] = []
    taken: Counter[str] = Counter()
    for at, heading in enumerate(headings, 1):
        name = heading or f"column{at}"
        while taken[name.lower()]:
            taken[name.lower()] += 1
            name = f"{name}_{taken[name.lower()]}"
        taken[name.lower()] += 1
        names.append(name)
    return names

"""Text files of numbers: matrices, trajectories, tables and depth maps."""

import csv
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

MAX_BYTES = 100_000_000
SHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])(?=[,;\t\"]|$)")


def read_numbers(path: Path) -> np.ndarray:
    """Rows of numbers, parted by spaces, commas, semicolons or tabs. `#` starts a comment, and an
    empty cell or a spreadsheet's error is NaN."""
    lines = (SHEET_ERROR.sub("nan", line) for line in read_lines(path))
    lines = (line.partition("#")[0].strip("\r\n ") for line in lines)
    lines = (re.sub(r"""["'\[\]]""", "", line) for line in lines)
    rows = [line for line in lines if line.strip(",;\t ")]
    delimiter = next((mark for mark in ";\t," if rows and mark in rows[-1].strip()), None)
    cells = [_cells(row, delimiter) for row in rows]
    if len(set(map(len, cells))) != 1:
        raise ValueError(f"{path.name} is not a table of numbers, with rows of one length")
    numbers = np.array(cells, float)
    # A delimiter at the end of every row makes no column.
    return numbers[:, :-1] if all(row.endswith(delimiter or "\n") for row in rows) else numbers


def read_grid(path: Path) -> np.ndarray:
    """A map, less the numbers that a data frame puts on its rows and columns. Whole numbers come
    as integers, which stand for other units than floats do."""
    grid = read_numbers(path)
    if len(grid) > 1 and np.isnan(grid[0, 0]) and _counts(grid[0, 1:]):
        grid = grid[1:, 1:]
    elif len(grid) > 1 and _counts(grid[0]):
        grid = grid[1:]
    known = np.nan_to_num(grid, posinf=0, neginf=0)
    return known.astype(np.int32) if np.array_equal(known, known.clip(-1e9, 1e9).round()) else grid


def read_rows(path: Path, *required: str) -> list[dict[str, str]]:
    """A CSV file's rows by their column names, without the empty cells."""
    lines = [line for line in read_lines(path) if line.strip()] or [""]
    delimiter = max(",;\t", key=lines[0].count)
    header, *rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    names = [name.strip().lower() for name in header]
    cells = ({k: v.strip() for k, v in zip(names, row, strict=False) if v.strip()} for row in rows)
    found = list(filter(None, cells))
    if not found or not all(name in row for row in found for name in required):
        raise ValueError(
            f"{path.name} needs one line of names, then rows with {', '.join(required)}"
        )
    return found


def read_json(path: Path) -> Any:
    return json.loads("\n".join(read_lines(path)))


def read_lines(path: Path) -> list[str]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB")
    return path.read_text("utf-8-sig").splitlines()


def _cells(row: str, delimiter: str | None) -> list[str]:
    """Where commas do not part the cells, they are decimal commas."""
    cells = (row if delimiter == "," else row.replace(",", ".")).split(delimiter)
    return [cell.strip() or "nan" for cell in cells]


def _counts(values: np.ndarray) -> bool:
    return len(values) > 2 and any(
        np.array_equal(values, np.arange(len(values)) + n) for n in (0, 1)
    )

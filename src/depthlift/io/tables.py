"""Small text files of numbers: matrices, trajectories and tables."""

import csv
import re
from pathlib import Path

import numpy as np


def read_numbers(path: Path) -> np.ndarray:
    """Rows of numbers, parted by spaces, commas or semicolons. `#` starts a comment."""
    lines = (line.partition("#")[0] for line in path.read_text("utf-8-sig").splitlines())
    rows = list(filter(None, (re.findall(r'[^\s,;"]+', line) for line in lines)))
    if len(set(map(len, rows))) != 1:
        raise ValueError(f"{path.name} is not a table of numbers, with rows of one length")
    return np.array(rows, float)


def read_rows(path: Path, *required: str) -> list[dict[str, str]]:
    """A CSV file's rows by their column names, without the empty cells."""
    lines = path.read_text("utf-8-sig").strip().splitlines() or [""]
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

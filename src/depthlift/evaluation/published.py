"""The papers' own figures, to set beside ours."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from depthlift.evaluation.protocol import Protocol


@dataclass(frozen=True)
class Published:
    method: str
    rmse: float
    source: str


def published_figures(dataset: str, protocol: Protocol) -> list[Published]:
    """Those that were measured under this protocol."""
    if protocol.drift != "none" or protocol.noise or protocol.shrink != "bicubic":
        return []
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["table"]
    key = str(protocol.scale or "real")
    return [
        Published(method, figures[key], table["source"])
        for table in tables
        if table.get("photo", "own") == protocol.photo
        for method, figures in table["rmse"].get(dataset, {}).items()
        if key in figures
    ]

"""What a weights file says about itself, as JSON in its ONNX or safetensors metadata."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec

from depthlift.core.architectures import Architecture
from depthlift.core.errors import ModelError
from depthlift.core.settings import Settings

HEADER_KEY = "depthlift"


class Header(Settings, frozen=True, kw_only=True):
    """The network, the ratios of photo to depth it was trained at, and on what, for how long."""

    format: Literal[1] = 1
    network: Architecture
    min_ratio: float
    max_ratio: float
    trained_on: tuple[str, ...] = ()
    steps: int = 0
    minutes: float = 0.0

    def as_metadata(self) -> dict[str, str]:
        return {HEADER_KEY: msgspec.json.encode(self).decode()}


def read_header(metadata: Mapping[str, str] | None, path: Path) -> Header:
    if not metadata or HEADER_KEY not in metadata:
        raise ModelError(f"{path} is not a depthlift weights file")
    try:
        return msgspec.json.decode(metadata[HEADER_KEY], type=Header)
    except msgspec.DecodeError as error:
        raise ModelError(f"{path} may need a newer depthlift: {error}") from error

"""A model: its card, and an engine for each of its weights files."""

import zlib
from pathlib import Path

from depthlift.core.errors import ModelError, needs_extra
from depthlift.runtime.cards import TYPICAL_RATIO, Card, find_card, find_weights
from depthlift.runtime.engines import BicubicEngine, Engine, OnnxEngine
from depthlift.runtime.header import Header


class Model:
    def __init__(self, model: str | Path, device: str, callers: int = 1) -> None:
        """`callers` is how many threads will run it at once."""
        self._model, self._device, self._callers = model, device, callers
        self._engines: dict[Path, Engine] = {}
        # Opening one engine now lets a wrong file or device fail at once.
        header = self.engine(TYPICAL_RATIO).header
        # A scan hands it its own result back, at another ratio, and weighs it by its confidence.
        self.takes_neighbours = bool(header and header.network.works_in_logs)
        self.card = find_card(model) or _card_for_file(Path(model), header)

    def engine(self, ratio: float) -> Engine:
        """The engine whose weights suit `ratio` best."""
        if self._model == "bicubic":
            if self._device != "cpu":
                raise ModelError(f"bicubic runs on the cpu only, not on {self._device}")
            return BicubicEngine()
        path = find_weights(self._model, ratio)
        if path not in self._engines:
            self._engines[path] = _open_engine(path, self._device, self._callers)
        return self._engines[path]

    def checksum(self) -> int:
        """Changes with the weights."""
        if self._model == "bicubic":
            return 0
        paths = (find_weights(self._model, scale) for scale in self.card.scales or [TYPICAL_RATIO])
        return zlib.crc32(b"".join(path.read_bytes() for path in paths))


def _open_engine(path: Path, device: str, callers: int) -> Engine:
    if device == "cpu" and path.suffix == ".onnx":
        return OnnxEngine(path, callers)
    with needs_extra("train", f"running {path.name} on {device}"):
        from depthlift.runtime.torch_engine import TorchEngine
    return TorchEngine(path, device)


def _card_for_file(path: Path, header: Header | None) -> Card:
    assert header is not None
    return Card(
        name=path.name,
        purpose=f"weights for ratios {header.min_ratio:.3g} to {header.max_ratio:.3g}",
        frame=header.network.frame,
        self_aligns=header.network.self_aligns,
        averages_over_time=header.network.averages_over_time,
        tileable=header.network.tileable,
        training_data=", ".join(header.trained_on),
    )

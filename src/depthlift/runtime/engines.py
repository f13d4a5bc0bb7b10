"""Engines that need no PyTorch: ONNX Runtime, and the bicubic baseline."""

import os
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
import numpy as np
import onnxruntime

from depthlift.core.errors import ModelError, reading
from depthlift.core.holes import fill_from_nearest
from depthlift.core.resample import resize_bicubic, size_of
from depthlift.runtime.header import Header, read_header
from depthlift.runtime.hints import GRAPH, dinov2_weights, in_patches


class Inputs(NamedTuple):
    """photo uint8 (H, W, 3); depth and valid (h, w); trust, of any size, covers the same view."""

    photo: np.ndarray
    depth: np.ndarray
    valid: np.ndarray
    trust: np.ndarray

    @property
    def ratio(self) -> float:
        return max(size_of(self.photo)) / max(size_of(self.depth))

    def as_batch(self) -> dict[str, np.ndarray]:
        """A batch of one, channels first, in float32, with the photo in 0..1."""
        photo = np.multiply(self.photo.transpose(2, 0, 1)[None], np.float32(1 / 255), order="C")
        maps = {"depth": self.depth, "valid": self.valid, "trust": self.trust}
        return {"photo": photo} | {k: v[None, None].astype(np.float32) for k, v in maps.items()}


class Estimate(NamedTuple):
    """Depth (H, W) with no holes and, if the model predicts one, its confidence."""

    depth: np.ndarray
    confidence: np.ndarray | None = None


class Engine(Protocol):
    @property
    def header(self) -> Header | None: ...

    def __call__(self, inputs: Inputs) -> Estimate: ...


class BicubicEngine:
    header = None

    def __call__(self, inputs: Inputs) -> Estimate:
        return Estimate(
            resize_bicubic(fill_from_nearest(inputs.depth, inputs.valid), size_of(inputs.photo))
        )


class OnnxEngine:
    def __init__(self, path: Path, callers: int = 1) -> None:
        """Each of the `callers`, threads that run it at once, keeps a core busy by itself."""
        threads = max(1, cv2.getNumThreads() - callers + 1)
        self._session = _open_session(path, threads, {})
        self.header = read_header(self._session.get_modelmeta().custom_metadata_map, path)
        self._hinter = None
        if self.header.network.takes_hints:
            # The session reads these arrays in place, so they must outlive it.
            self._weights = dinov2_weights()
            self._hinter = _open_session(GRAPH, threads, self._weights)

    def __call__(self, inputs: Inputs) -> Estimate:
        batch = inputs.as_batch()
        if self._hinter:
            patches = in_patches(inputs.photo, self.header.network.shrink(inputs.ratio))
            (batch["hints"],) = self._hinter.run(None, {"photo": patches})
        return Estimate(*(output[0, 0] for output in self._session.run(None, batch)))


def _open_session(
    path: Path, threads: int, weights: dict[str, np.ndarray]
) -> onnxruntime.InferenceSession:
    """`weights` are those that the file leaves out."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = threads
    # The pattern is a second buffer, as large as the first, and gains nothing measurable.
    options.enable_mem_pattern = False
    # Idle threads would go on spinning after a run, in the way of reading and writing.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
    with reading(path, "the weights", ModelError):
        if weights:
            options.add_external_initializers(list(weights), values)
        return onnxruntime.InferenceSession(
            os.fspath(path), options, providers=["CPUExecutionProvider"]
        )

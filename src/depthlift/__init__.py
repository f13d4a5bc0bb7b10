"""A photo and a coarse depth map in, sharp depth at the photo's resolution out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from depthlift.core.errors import DepthliftError

if TYPE_CHECKING:
    from depthlift.pipeline.lifter import Lifter, Result, Stream, load, upsample

__all__ = ["DepthliftError", "Lifter", "Result", "Stream", "load", "upsample"]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `depthlift --help` loads neither NumPy nor ONNX Runtime."""
    if name not in __all__:
        raise AttributeError(f"module 'depthlift' has no attribute {name!r}")
    return getattr(import_module("depthlift.pipeline.lifter"), name)

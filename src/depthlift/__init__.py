"""A photo and a coarse depth map in, sharp depth at the photo's resolution out."""

from importlib import import_module
from typing import TYPE_CHECKING

from depthlift.core.errors import DepthliftError

if TYPE_CHECKING:
    from depthlift.align.alignment import Alignment
    from depthlift.core.camera import Calibration, Camera
    from depthlift.core.frame import Frame
    from depthlift.io.captures.capture import Capture, open_capture
    from depthlift.io.frames import read_frame
    from depthlift.jobs.captures import upsample_capture
    from depthlift.jobs.mesh import mesh_capture
    from depthlift.jobs.report import CaptureReport
    from depthlift.pipeline.lifter import Lifter, Stream, load, upsample
    from depthlift.pipeline.result import Result
else:

    def __getattr__(name: str) -> object:
        """Imports on first use, so that `depthlift --help` loads neither NumPy nor ONNX Runtime."""
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"depthlift.{module}"), name)
        raise AttributeError(f"module 'depthlift' has no attribute {name!r}")


_HOMES = {
    "align.alignment": ("Alignment",),
    "core.camera": ("Calibration", "Camera"),
    "core.frame": ("Frame",),
    "io.captures.capture": ("Capture", "open_capture"),
    "io.frames": ("read_frame",),
    "jobs.captures": ("upsample_capture",),
    "jobs.mesh": ("mesh_capture",),
    "jobs.report": ("CaptureReport",),
    "pipeline.lifter": ("Lifter", "Stream", "load", "upsample"),
    "pipeline.result": ("Result",),
}

__all__ = [
    "Alignment",
    "Calibration",
    "Camera",
    "Capture",
    "CaptureReport",
    "DepthliftError",
    "Frame",
    "Lifter",
    "Result",
    "Stream",
    "load",
    "mesh_capture",
    "open_capture",
    "read_frame",
    "upsample",
    "upsample_capture",
]

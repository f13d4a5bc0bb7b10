"""The report of what self-alignment found, in pixels and degrees."""

import cmath
import math
from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np

from depthlift.align.rig import Rig
from depthlift.align.tracker import Finding
from depthlift.core.camera import Calibration
from depthlift.core.correction import Correction, from_pixels, to_pixels
from depthlift.core.frame import Frame
from depthlift.core.resample import pixel_grid, size_of
from depthlift.core.units import Unit

SAMPLES = 2000
ARROWS_ACROSS = 16

Status = Literal["aligned", "corrected", "unverified", "unguided", "off"]


@dataclass(frozen=True)
class Alignment:
    """How the depth was moved onto the photo, beyond what a given calibration does.

    Attributes:
        status: "aligned" (left alone), "corrected", "unverified" (the match could not be tested,
            and the photo was used), "unguided" (the photo is blank or does not match the depth,
            and was not used) or "off".
        calibration: any given calibration with this correction added, for later frames.
        offset_px: the mean length of the move, in photo pixels.
        shift_px: the move (right, down) at the image's centre and the median depth.
        turn_degrees: clockwise.
        zoom: 0.02 means that the photo shows things 2% larger.
        parallax_px: how much further (right, down) near things move than far ones.
        significance: the photo's support for the depth's edges, in standard deviations of chance.
        correction: the move itself.
    """

    status: Status
    calibration: Calibration
    offset_px: float = 0.0
    shift_px: tuple[float, float] = (0.0, 0.0)
    turn_degrees: float = 0.0
    zoom: float = 0.0
    parallax_px: tuple[float, float] = (0.0, 0.0)
    significance: float = 0.0
    correction: Correction = field(default_factory=Correction)

    def __str__(self) -> str:
        if not self.calibration.two_cameras:
            return self._finding()
        apart = 1000 * np.linalg.norm(self.calibration.translation)
        angle = math.degrees(np.linalg.norm(cv2.Rodrigues(np.array(self.calibration.rotation))[0]))
        return (
            f"reprojected between cameras {apart:.0f} mm and {angle:.1f} degrees apart; "
            f"after that, {self._finding()}"
        )

    def _finding(self) -> str:
        match self.status:
            case "off":
                return "not checked"
            case "aligned":
                return "aligned, and left alone"
            case "unverified":
                return "too few edges to check it by, so the photo was used as it is"
            case "unguided":
                return "the photo has no edges that match the depth's, so it was not used"
        return (
            f"corrected by {self.offset_px:.1f} px: shift {_pair(self.shift_px)} px, "
            f"turn {self.turn_degrees:+.2f} degrees, zoom {self.zoom:+.1%}, "
            f"parallax {_pair(self.parallax_px)} px"
        )


def describe(finding: Finding, frame: Frame, rig: Rig) -> Alignment:
    correction = finding.correction
    status: Status = "aligned" if correction == Correction() else "corrected"
    if finding.doubt == "unknown" and status == "aligned":
        status = "unverified"
    elif finding.doubt not in (None, "unknown"):
        status = "unguided"
    if correction == Correction():
        return Alignment(status, rig.calibration, significance=finding.significance)
    chosen = np.flatnonzero(frame.valid)
    rows, columns = np.unravel_index(chosen[:: len(chosen) // SAMPLES + 1, None], frame.depth.shape)
    points = from_pixels(columns + 1j * rows, size_of(frame.depth))
    places, depth = rig.to_photo(points, frame.depth[rows, columns])
    nearness = rig.nearness(depth)
    far, median, near = np.percentile(nearness, [2, 50, 98]).tolist()
    side = max(size_of(frame.guide))
    shift = (correction.shift + correction.parallax * median) * side
    parallax = correction.parallax * (near - far) * side
    return Alignment(
        status=status,
        calibration=rig.corrected(correction).calibration,
        offset_px=float(np.abs(correction.apply(places, nearness) - places).mean() * side),
        shift_px=(shift.real, shift.imag),
        turn_degrees=math.degrees(cmath.phase(1 + correction.warp)),
        zoom=abs(1 + correction.warp) - 1,
        parallax_px=(parallax.real, parallax.imag),
        significance=finding.significance,
        correction=correction,
    )


def arrows(alignment: Alignment, depth: np.ndarray, valid: np.ndarray, unit: Unit) -> np.ndarray:
    """For pixels on a grid over a result: where the correction took each from, and the pixel."""
    if alignment.status != "corrected":
        return np.empty((0, 2), complex)
    size = size_of(depth)
    step = -(-max(size) // ARROWS_ACROSS)
    grid = np.s_[step // 2 :: step, step // 2 :: step]
    ends, depths = (plane[grid][valid[grid]] for plane in (pixel_grid(size), depth))
    nearness = Rig(alignment.calibration, unit, unit.metres(depth, valid) or 1).nearness(depths)
    starts = alignment.correction.inverse().apply(from_pixels(ends, size), nearness)
    return np.stack([to_pixels(starts, size), ends], 1)


def _pair(values: tuple[float, float]) -> str:
    return f"({values[0]:+.1f}, {values[1]:+.1f})"

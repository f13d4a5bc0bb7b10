"""What the numbers of a depth map mean, and how they were stored."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.options import Encoding, Kind

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001}
PLAUSIBLE_METRES = (0.05, 100.0)


@dataclass(frozen=True)
class Unit:
    """`bits` is 8 or 16 for depth that came as such integers; `stated` is in metres per unit."""

    kind: Kind = "depth"
    bits: int | None = None
    stated: float | None = None
    encoding: Encoding = "plain"

    @property
    def toward_camera(self) -> int:
        """The sign of a change that brings a surface closer."""
        return 1 if self.kind == "disparity" else -1

    def metres(self, depth: np.ndarray, valid: np.ndarray) -> float | None:
        """Metres per unit: as stated, or by convention if that gives a plausible scene."""
        if self.kind == "disparity":
            return None
        if self.stated is not None or self.bits == 8:
            return self.stated
        assumed = METRES_PER_UNIT["mm" if self.bits == 16 else "m"]
        nearest, farthest = PLAUSIBLE_METRES
        return assumed if nearest <= _typical(depth, valid) * assumed <= farthest else None

    def known_metres(self, depth: np.ndarray, valid: np.ndarray, purpose: str) -> float:
        if self.kind == "disparity":
            raise InputError(f"{purpose} needs depth, not disparity")
        metres = self.metres(depth, valid)
        if metres is None:
            raise InputError(
                f"{purpose} needs the unit of this depth, which lies around "
                f"{_typical(depth, valid):g}: state `depth_unit`"
            )
        return metres


def parse_unit(unit: str | float | None) -> float | None:
    """Metres per unit, from a name or from that number itself."""
    if unit is None:
        return None
    try:
        metres = METRES_PER_UNIT.get(str(unit).lower()) or float(Fraction(str(unit)))
    except ValueError, ArithmeticError:
        metres = math.nan
    if not 0 < metres < math.inf:
        raise InputError(f"unknown depth unit {unit!r}: use m, cm, mm or the metres per unit")
    return metres


def unit_name(metres: float) -> str:
    return next((name for name, m in METRES_PER_UNIT.items() if m == metres), f"{metres:g} m")


def depth_span(low: float, high: float, metres: float | None) -> str:
    if metres is None:
        return f"{low:.4g} to {high:.4g} in the input's unit"
    return f"{low * metres:.2f} to {high * metres:.2f} m"


def _typical(depth: np.ndarray, valid: np.ndarray) -> float:
    values = depth[valid]
    return float(np.median(values[:: len(values) // 10_000 + 1]))

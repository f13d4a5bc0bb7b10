"""What the page and the preview show of one frame."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.options import Kind
from depthlift.core.units import unit_name

# Of the result's depth, left out at each end of the colour scale.
OUTLIER_PERCENT = 1


class Provenance(NamedTuple):
    """How a result was made. Without a `learnt_confidence`, it has a rule of thumb."""

    model: str
    learnt_confidence: bool
    calibration: str = "none"


@dataclass(frozen=True)
class Comparison:
    """`given` is the input as it came, and `before` the same after any correction. Both are of any
    size; the other maps are (H, W). Holes are NaN.

    `moves` (count, 2) holds the start and end of each arrow of the alignment, as complex pixels.
    `metres` is per unit of the input.
    """

    photo: np.ndarray
    given: np.ndarray
    before: np.ndarray
    after: np.ndarray
    confidence: np.ndarray
    filled: np.ndarray
    metres: float | None
    unit_is_assumed: bool
    kind: Kind
    camera: Camera | None
    alignment: str
    photo_was_used: bool
    moves: np.ndarray
    provenance: Provenance
    name: str = ""

    @property
    def unit(self) -> str:
        if self.metres is None:
            return "input units"
        return "m (assumed)" if self.unit_is_assumed else "m"

    @property
    def warnings(self) -> list[str]:
        """What must not be overlooked."""
        found = (
            []
            if self.photo_was_used
            else ["The photo was not used: it is blank, or does not match the depth."]
        )
        if self.metres and self.unit_is_assumed:
            assumed = unit_name(self.metres)
            found.append(f"The input's unit was assumed to be {assumed}: see --depth-unit.")
        return found

    @property
    def facts(self) -> dict[str, str]:
        model, _, calibration = self.provenance
        facts = {"Frame": self.name, "Model": model, "Calibration": calibration}
        return {name: fact for name, fact in facts.items() if fact} | {"Alignment": self.alignment}

    @property
    def confidence_meaning(self) -> str:
        if self.provenance.learnt_confidence:
            return "The network's estimate of the chance of an error under 1%"
        return "A rule of thumb that falls near edges; this model estimates no chance of error"

    @property
    def span(self) -> tuple[float, float]:
        """The ends of the colour scale."""
        low, high = np.nanpercentile(self.after, [OUTLIER_PERCENT, 100 - OUTLIER_PERCENT]).tolist()
        return low, high

"""What to make of a photo whose match with the depth could not be shown.

Lack of evidence is no evidence of a mismatch: that takes edges which a true photo would have had.
"""

from typing import Literal

import numpy as np

from depthlift.align.photo_edges import EdgeField
from depthlift.align.refine import significance
from depthlift.align.search import Points
from depthlift.core.correction import Correction

# The photo is blank; nothing can be told; it probably does not belong; it surely does not.
Doubt = Literal["blank", "unknown", "unlikely", "mismatched"]

# In grey levels per pixel, of the strongest edges.
BLANK_BELOW, STRONG_FROM = 1.5, 6.0
STRONGEST_PERCENT = 0.5
# With this many crisp points along the depth's edges, or with plenty, a true photo has at least
# this significance.
ENOUGH_POINTS, PLENTY_OF_POINTS = 120, 300
FAINT_SUPPORT, SOME_SUPPORT = 1.8, 2.5
# A second look favours high and crisp steps, and forgives edges that are some pixels off.
STEP_POWER, CRISP_BONUS, BLURRED_SIDE = 4, 3, 160


def doubt_about(correction: Correction, points: Points, photo: EdgeField, found: float) -> Doubt:
    """`found` is the significance of `correction` at the photo's working size."""
    contrast = np.sqrt(np.percentile(photo.energy, 100 - STRONGEST_PERCENT))
    if contrast < BLANK_BELOW:
        return "blank"
    crisp = points.crisp.sum()
    if crisp < ENOUGH_POINTS or contrast < STRONG_FROM:
        return "unknown"
    points = points._replace(weight=points.weight**STEP_POWER * (1 + CRISP_BONUS * points.crisp))
    fields = photo, EdgeField(photo.photo, BLURRED_SIDE)
    best = max(found, *(significance(correction, points.thinned(), field) for field in fields))
    if best >= SOME_SUPPORT:
        return "unknown"
    return "mismatched" if crisp >= PLENTY_OF_POINTS or best < FAINT_SUPPORT else "unlikely"

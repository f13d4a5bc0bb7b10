"""A confidence that counts the neighbours who agree, and those who see through a surface."""

from typing import NamedTuple

import numpy as np

from depthlift.core.tolerances import CONFIDENT_ERROR, SAME_SURFACE

# Added to the confidence's logit when all the neighbours agree, differ a little, or see through.
AGREEING, DIFFERING, SEEING_THROUGH = 1.5, -1.5, -2.0
# So many neighbours who measured a surface make it no invention.
ENOUGH_NEIGHBOURS = 3


class Agreement(NamedTuple):
    """(h, w): what to add to the logit, and where the neighbours have measured this surface."""

    evidence: np.ndarray
    confirmed: np.ndarray


def agreement(opinions: np.ndarray) -> Agreement:
    """From `fusion.opinions`. A neighbour from whom the surface is hidden has no say."""
    agreeing, near = (
        np.count_nonzero(np.abs(opinions) < tolerance, axis=0)
        for tolerance in (CONFIDENT_ERROR, SAME_SURFACE)
    )
    through = np.count_nonzero(opinions >= SAME_SURFACE, axis=0)
    votes = AGREEING * agreeing + DIFFERING * (near - agreeing) + SEEING_THROUGH * through
    confirmed = (near >= ENOUGH_NEIGHBOURS) & (near > 2 * through)
    return Agreement((votes / (near + through + 1)).astype(np.float32), confirmed)


def with_evidence(confidence: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    odds = confidence * np.exp(evidence)
    return odds / (odds + 1 - confidence)

"""Refining a correction to a fraction of a pixel, and judging whether it could be chance."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from depthlift.align.photo_edges import EdgeField
from depthlift.align.search import Points
from depthlift.core.correction import Correction
from depthlift.core.resample import peak_offset

# A point looks for the photo's edge at these steps along its normal, two to a reach.
TAPS, TAPS_PER_REACH = np.arange(-5, 6), 2
# In taps: a peak this far off counts for less, and the point has half its say at the second.
PEAK_SPREAD, HALF_SAY_OFFSET = 2.5, 1.5
NEARBY = np.exp(-0.5 * (TAPS[1:-1] / PEAK_SPREAD) ** 2).astype(np.float32)
# A point whose peak has this support has half its say.
HALF_SAY_SUPPORT = 0.5
# Unseen directions, such as along a lone straight edge, stay at zero under this weak pull.
PULL = 0.0005
# The pull acts at this distance from the centre, as a share of the longer side.
PULL_RADIUS = 0.3
# Sensors fatten or eat the foreground, which is no misalignment. These amounts are tried, as shares
# of the longer side; any but none has its support discounted.
FATTENINGS = np.array([0, -0.004, 0.004, -0.008, 0.008])
FATTENED_SUPPORT = 0.85
FATTENING_DISCOUNTS = np.where(FATTENINGS, FATTENED_SUPPORT, 1)
FATTENING_PULL = 0.02
# Shifts, as shares of the longer side, far enough from any fit to match by chance alone.
NEAREST_DECOY, FARTHEST_DECOY, DECOY_COUNT, GOLDEN_ANGLE = 0.025, 0.12, 96, 2.39996
DECOYS = np.sqrt(np.linspace(NEAREST_DECOY**2, FARTHEST_DECOY**2, DECOY_COUNT)) * np.exp(
    1j * GOLDEN_ANGLE * np.arange(DECOY_COUNT)
)
# Or a blank photo, where nothing matches even by chance, would make any support significant.
LEAST_CHANCE = 0.01


class Fit(NamedTuple):
    """A correction, and the information (6, 6) that the edges hold on its six numbers."""

    correction: Correction
    information: np.ndarray


def refine(
    start: Correction,
    points: Points,
    photo: EdgeField,
    reaches: tuple[float, ...],
    parallax: bool = True,
    prior: Fit | None = None,
) -> Fit:
    """For each reach, in pixels: each point looks along its normal for the photo's edge, and
    the six numbers, or four without `parallax`, are solved for by least squares.

    `prior` holds what earlier frames saw.
    """
    basis = _basis(points.place, points.nearness)
    anchor, information = prior or anchored(Correction(), points)
    pulled = information @ _numbers(anchor)
    numbers, total = _numbers(start), information
    free = slice(6 if parallax else 4)
    fattening = 0.0
    for reach in reaches:
        turn = complex(1 + numbers[2], numbers[3])
        normal = points.normal * turn / abs(turn)
        tap = reach / TAPS_PER_REACH / photo.side
        # Not `@`: BLAS would wake threads that spin on, in the network's way.
        moved = points.place + np.einsum("pn,n->p", basis, numbers)
        places = moved[:, None] + normal[:, None] * (TAPS * tap + fattening)
        offset, strength = _best_peak(photo.support(places, normal))
        # Points that see no edge, or a distant one, have next to no say.
        weight = points.weight * strength**2 / (strength**2 + HALF_SAY_SUPPORT**2)
        weight = weight / (1 + (offset / HALF_SAY_OFFSET) ** 2)
        along = (basis * normal.conj()[:, None]).real
        wanted = along @ numbers + fattening + offset * tap
        # What all points want alike is fattening, and is taken out of the fit.
        shares = weight / ((1 + FATTENING_PULL) * weight.sum() + 1e-12)
        own = (along - shares @ along) * weight[:, None]
        total = information + own.T @ along
        numbers = np.zeros(6)
        numbers[free] = np.linalg.solve(total[free, free], (pulled + own.T @ wanted)[free])
        fattening = shares @ (wanted - along @ numbers)
    return Fit(Correction(*numbers.view(complex).tolist()), total)


def anchored(correction: Correction, points: Points) -> Fit:
    """A prior that knows nothing, and leaves what the edges do not tell as `correction` has it."""
    return Fit(correction, _pull(points))


def support(correction: Correction, points: Points, photo: EdgeField) -> float:
    """How well the photo bears out the corrected edges, at the fattening that suits them best."""
    found = mean_support(correction, points, photo, points.normal[:, None] * FATTENINGS)
    return float((found * FATTENING_DISCOUNTS).max())


def significance(correction: Correction, points: Points, photo: EdgeField) -> float:
    """How far the photo's support stands above chance, in standard deviations."""
    decoys = mean_support(correction, points, photo, DECOYS)
    chance = np.sqrt(np.mean(np.square(decoys)) + LEAST_CHANCE**2)
    return support(correction, points, photo) / float(chance)


def mean_support(
    correction: Correction, points: Points, photo: EdgeField, moves: np.ndarray
) -> np.ndarray:
    points = points.moved(correction)
    found = photo.support(points.place[:, None] + moves, points.normal)
    return points.weight @ found / points.weight.sum()


def _best_peak(support: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of taps, the place and height of the peak that is both high and near."""
    before, middle, after = support[:, :-2], support[:, 1:-1], support[:, 2:]
    merit = np.maximum(middle, 0) * ((middle >= before) & (middle > after)) * NEARBY
    best = np.arange(len(merit)), merit.argmax(1)
    return TAPS[1:-1][best[1]] + peak_offset(before[best], middle[best], after[best]), merit[best]


def _numbers(correction: Correction) -> np.ndarray:
    return np.array(astuple(correction), complex).view(float)


def _basis(place: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    """How each point moves with each of the six numbers: complex (points, 6)."""
    terms = np.stack([np.ones_like(place), place, nearness], 1)
    return (terms[..., None] * [1, 1j]).reshape(len(place), 6)


def _pull(points: Points) -> np.ndarray:
    """A weak belief that points spread over the view, near and far, do not move."""
    middle, span = points.nearness_range()
    place = PULL_RADIUS * np.tile([1, -1, 1j, -1j], 2)
    basis = _basis(place, middle + span * np.repeat([-0.5, 0.5], 4))
    return (basis.conj().T @ basis).real * (PULL * points.weight.sum() / len(place))

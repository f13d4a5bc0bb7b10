"""The poses that best agree with the motions measured between pairs of frames."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from depthlift.scan.registration import Link
from depthlift.scan.twists import adjoint, as_motion, as_twist, spread_information

Links = Mapping[tuple[int, int], Link]

# The error of an app's step from frame to frame: a floor, and a share of the step.
STEP_RADIANS, STEP_METRES, STEP_SHARE = 0.002, 0.002, 0.04
# In each round, how many standard deviations a link may be off before it counts half.
TOLERANCES = (40, 20, 10, 5, 5)
# The information that holds the first frame where it is.
ANCHOR = 1e12


def solve(
    given: Sequence[np.ndarray], start: Sequence[np.ndarray], links: Links
) -> list[np.ndarray]:
    """The steps between the `given` poses count as measured too. A wrong link is outvoted."""
    edges = [*_steps(given).items(), *links.items()]
    poses, roots = list(start), [_root(link.information) for _, link in edges]
    for tolerance in TOLERANCES:
        blocks, misses = [], []
        for ((source, target), link), root in zip(edges, roots, strict=True):
            motion = np.linalg.inv(poses[target]) @ poses[source]
            miss = root @ as_twist(motion @ np.linalg.inv(link.motion))
            weight = (1 + miss @ miss / tolerance**2) ** -0.5
            blocks += [weight * root @ adjoint(motion), -weight * root]
            misses.append(weight * miss)
        columns, starts = np.ravel([pair for pair, _ in edges]), 2 * np.arange(len(edges) + 1)
        shape = 6 * len(edges), 6 * len(poses)
        slopes = sparse.bsr_array((np.array(blocks), columns, starts), shape).tocsr()
        anchor = sparse.diags_array(ANCHOR * (np.arange(shape[1]) < 6))
        twists = spsolve(slopes.T @ slopes + anchor, -slopes.T @ np.ravel(misses)).reshape(-1, 6)
        poses = [pose @ as_motion(twist) for pose, twist in zip(poses, twists, strict=True)]
    return poses


def _steps(poses: Sequence[np.ndarray]) -> Links:
    links = {}
    for index, (earlier, later) in enumerate(pairwise(poses)):
        motion = np.linalg.inv(later) @ earlier
        turn, move = STEP_SHARE * np.linalg.norm(as_twist(motion).reshape(2, 3), axis=1)
        information = spread_information(STEP_RADIANS + turn, STEP_METRES + move)
        links[index, index + 1] = Link(motion, information)
    return links


def _root(information: np.ndarray) -> np.ndarray:
    """A plain wall says nothing of some directions, so Cholesky's root may not exist."""
    values, vectors = np.linalg.eigh(information)
    return np.sqrt(values.clip(0))[:, None] * vectors.T

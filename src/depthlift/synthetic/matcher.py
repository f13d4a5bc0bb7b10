"""What OpenCV's stereo matcher makes of a scene: a real algorithm makes real faults."""

from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor

from depthlift.core.resample import sample
from depthlift.synthetic.randomness import Randomness

DISPARITIES = 64


def matched_stereo(rng: Randomness, photo: Tensor, depth: Tensor) -> Tensor:
    """From a noiseless photo (N, 3, side, side) in 0..1 and its depth (N, 1, side, side)."""
    greys, depths = 255 * photo.mean(1).cpu().numpy(), depth[:, 0].cpu().numpy()
    found = [_match(rng.host, *scene) for scene in zip(greys, depths, strict=True)]
    return torch.from_numpy(np.stack(found)[:, None]).to(depth)


def _match(draws: Random, grey: np.ndarray, depth: np.ndarray) -> np.ndarray:
    numbers = np.random.default_rng(draws.getrandbits(63))
    inverse = 1 / depth
    far, near = np.percentile(inverse[::4, ::4], [1, 99]).astype(np.float32)
    # A long baseline needs its principal points shifted, so that the far end is at no disparity.
    if draws.random() < 0.55:
        gain = draws.uniform(12, 50) / max(near - far, 0.15 * near)
        gain = min(gain, 250 / near)
        shift = max(0, gain * far - draws.uniform(3, 10))
    else:
        gain, shift = 8 * 6 ** draws.random() / near, 0
    planes = grey, (gain * inverse - shift).clip(0, DISPARITIES - 2).astype(np.float32)
    left, disparity = (np.pad(plane, ((0, 0), (DISPARITIES, 0)), "reflect") for plane in planes)

    def noise(grain: float) -> np.ndarray:
        knots = numbers.standard_normal([int(n / grain) + 2 for n in left.shape], np.float32)
        return cv2.resize(knots, left.shape[::-1], interpolation=cv2.INTER_CUBIC)

    left = left * (1 + noise(draws.uniform(1.2, 4)) * 0.002 * 12 ** draws.random())
    right = _right_view(left, disparity, draws.gauss(0, 0.2))
    right *= draws.gauss(1, 0.04) + noise(draws.uniform(20, 90)) * draws.uniform(0, 0.04)
    grain = 0.3 * 8 ** draws.random()
    # What both images have at the same pixel draws blank surfaces off to the far distance.
    fixed = grain * (noise(1.5) + noise(2)[:1]) * draws.choice([0, 0, draws.uniform(0.2, 1.2)])
    left, right = left + fixed, right + fixed
    views = ((view + grain * noise(1.1)).clip(0, 255).astype(np.uint8) for view in (left, right))

    block = draws.choice([3, 5, 5, 7, 9])
    smoothness = block**2 * draws.choice([3, 8, 8, 12])
    matcher = cv2.StereoSGBM.create(
        numDisparities=DISPARITIES,
        blockSize=block,
        P1=smoothness,
        P2=4 * smoothness,
        disp12MaxDiff=draws.choice([1, 1, 2]),
        uniquenessRatio=draws.choice([5, 10, 10, 15]),
        speckleWindowSize=draws.choice([0, 50, 100, 100]),
        speckleRange=2,
        mode=draws.choice([cv2.STEREO_SGBM_MODE_SGBM_3WAY] * 3 + [cv2.STEREO_SGBM_MODE_SGBM]),
    )
    found = matcher.compute(*views)[:, DISPARITIES:] / 16
    return np.where(found > 0, gain / (found + shift).clip(0.05), 0)


def _right_view(left: np.ndarray, disparity: np.ndarray, drop: float) -> np.ndarray:
    """`drop` is the error of the rectification, in rows."""
    rows, columns = np.indices(left.shape)
    seen = np.full(left.shape, -1, np.float32)
    for rounded in (np.floor, np.ceil):
        landing = rounded(columns - disparity).astype(int).clip(0)
        np.maximum.at(seen.ravel(), (rows * left.shape[1] + landing).ravel(), disparity.ravel())
    uncovered = seen < 0
    behind = cv2.erode(np.where(uncovered, DISPARITIES, seen), np.ones((1, 41), np.uint8))
    sources = columns + np.where(uncovered, behind, seen) + 1j * (rows + drop)
    right = sample(left, sources, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)
    # What only the right camera sees looks like the background beside it, but matches nothing.
    beside = sample(left, sources + (25 + 3j), border=cv2.BORDER_REFLECT)
    return np.where(uncovered, beside, right)

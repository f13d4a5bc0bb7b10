"""What is left between two photos that poses and depth have laid on each other.

Rolling shutters and lenses leave a pixel or so. That is smooth over the image, so it can be told
from errors of depth, which are not.
"""

import cv2
import numpy as np

from depthlift.core.resample import Size, pixel_grid, resize_smoothly, sample, size_of
from depthlift.scan.appearance import DETAIL_GAIN, Appearance

# The fit takes every so many pixels. In the end, those further off than the tolerance count half.
STEP, FEWEST_POINTS = 6, 200
TOLERANCES = (3.2, 1.6, 0.8, 0.4, 0.4, 0.4)
# Keeps the fit near zero where the photo is blank.
STIFFNESS = 0.01


def smooth_shifts(
    own: Appearance, other: Appearance, places: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """What to add to `places` (H, W, 2), at which the other photo should show our `seen` pixels."""
    few, size = np.s_[STEP // 2 :: STEP, STEP // 2 :: STEP], size_of(places)
    seen = seen[few]
    if seen.sum() < FEWEST_POINTS:
        return np.zeros_like(places)
    warped = sample(other.grey, places.view(np.complex64)[..., 0], border=cv2.BORDER_REPLICATE)
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(1)
    flow.setVariationalRefinementIterations(0)
    moves = flow.calc(own.grey, warped, np.zeros_like(places)).view(np.complex64)[..., 0]
    pixels = pixel_grid(size)[few]
    misses = sample(places, pixels + moves[few], border=cv2.BORDER_REPLICATE) - places[few]
    detail = cv2.blur(np.abs(own.features[..., 3] - np.float32(128)), (9, 9))[few] / DETAIL_GAIN
    fit = _robust_fit(_terms(pixels, size)[seen], misses[seen], detail[seen] ** 2)
    cells = size_of(pixels)
    knots = _terms(pixel_grid(cells), cells) @ fit
    return resize_smoothly(knots.astype(np.float32), size)


def _terms(pixels: np.ndarray, size: Size) -> np.ndarray:
    x, y = (pixels.real + 0.5) / size[0] - 0.5, (pixels.imag + 0.5) / size[1] - 0.5
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y, y * y * y, x * y * y], -1)


def _robust_fit(terms: np.ndarray, misses: np.ndarray, worth: np.ndarray) -> np.ndarray:
    fit, stiffness = np.zeros((terms.shape[1], 2)), STIFFNESS * np.eye(terms.shape[1])
    for tolerance in TOLERANCES:
        weighted = terms.T * (worth / (1 + np.square(terms @ fit - misses).sum(1) / tolerance**2))
        fit = np.linalg.solve(weighted @ terms + stiffness, weighted @ misses)
    return fit

"""Drawing a depth map at new pixel positions, with a z-buffer.

The z-buffer only settles which surface each target pixel shows, and so how far that has moved.
The pixel is then read back from the source, which keeps fractions of a pixel.
"""

import cv2
import numpy as np

from depthlift.core.holes import large_holes
from depthlift.core.resample import Size, as_pairs, pixel_grid, sample, size_of
from depthlift.core.tolerances import SAME_SURFACE

# Neighbours on two surfaces are torn apart if their moves differ by this many pixels.
TORN = 0.5
# What is torn from both its neighbours hangs between two surfaces, if it lands this far from both.
HANGING = 1.0
NOTHING = np.iinfo(np.int64).max


def splat(
    pixels: np.ndarray, farness: np.ndarray, valid: np.ndarray, size: Size
) -> tuple[np.ndarray, ...]:
    """Draws `farness` (h, w) at the complex `pixels` of a map of `size`.

    Returns that map, where it is valid, and where it is valid or may be filled. Pixels that are
    not valid hide what is behind them, and leave a hole.
    """
    farness, targets = farness.astype(np.float32, copy=False), pixel_grid(size)
    moves = (pixels - pixel_grid(size_of(farness))).astype(np.complex64, copy=False)
    torn, hanging = _tears(moves, farness)
    around, within = _nearest_sources(pixels, farness, hanging, size)
    guess, fallback = (moves.take(key.astype(np.int32), mode="clip") for key in (around, within))
    guessed = targets - guess
    move = sample(as_pairs(moves), guessed, border=cv2.BORDER_REPLICATE).view(np.complex64)[..., 0]
    # A surface that lands nearby closes cracks, but must not reach across a tear.
    beside_tear = sample(torn.view(np.uint8), guessed, cv2.INTER_NEAREST).view(bool)
    whole = (around != NOTHING) & ~beside_tear
    sources = targets - np.where(whole, move, fallback)
    # Beside a tear, whole pixels are read, so that its two sides do not blend.
    np.rint(sources, out=sources, where=~whole)
    # 0 beyond the source and in its large holes, 1 in its small ones, 2 on its readings.
    kinds = np.add(valid, ~large_holes(valid), dtype=np.uint8)
    found = sample(kinds, sources, cv2.INTER_NEAREST) * (whole | (within != NOTHING))
    drawn = sample(farness, sources, border=cv2.BORDER_REPLICATE)
    return np.where(found == 2, drawn, 0), found == 2, _without_cracks(found > 0)


def _without_cracks(mask: np.ndarray) -> np.ndarray:
    """Closes gaps of one pixel."""
    square = np.ones((2, 2), np.uint8)
    grown = cv2.dilate(np.pad(mask, 1).view(np.uint8), square, anchor=(0, 0))
    return cv2.erode(grown, square, anchor=(1, 1))[1:-1, 1:-1].view(bool)


def _nearest_sources(
    pixels: np.ndarray, farness: np.ndarray, skipped: np.ndarray, size: Size
) -> tuple[np.ndarray, np.ndarray]:
    """For each target pixel, the nearest source pixel that lands less than a pixel from it, and
    the nearest that lands within it. Each one's index is in the low 32 bits."""
    width, height = size
    x, y = np.moveaxis(as_pairs(pixels) + 1, 2, 0)
    inside = (x > 0) & (x < width + 1) & (y > 0) & (y < height + 1)
    chosen = np.flatnonzero(inside & ~skipped)
    x, y = x.take(chosen), y.take(chosen)
    # Floats that are not negative sort as their bits do.
    keys = (farness - farness.min()).take(chosen).view(np.int32).astype(np.int64) << 32 | chosen
    corners, centres = z_buffers = np.full((2, height + 2, width + 2), NOTHING)
    for z_buffer, offset in zip(z_buffers, (0, 0.5), strict=True):
        cells = (y + offset).astype(np.intp) * (width + 2) + (x + offset).astype(np.intp)
        np.minimum.at(z_buffer.ravel(), cells, keys)
    rows = np.minimum(corners[:, :-2], corners[:, 1:-1])
    return np.minimum(rows[:-2], rows[1:-1]), centres[1:-1, 1:-1]


def _tears(moves: np.ndarray, farness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pixels beside a tear, and those that hang, along a row or a column."""
    torn, hanging = np.zeros((2, *farness.shape), bool)
    width, flat = farness.shape[1], farness.ravel()
    for step in 1, width:
        # Steps in depth are few, so the moves are compared only there.
        apart = np.abs(flat[step:] - flat[:-step]) > SAME_SURFACE * np.abs(flat[step:])
        first = np.flatnonzero(apart)
        first = first[first % width + step % width < width]
        gaps = np.abs(moves.take(first + step) - moves.take(first))
        torn.put([first[gaps > TORN], first[gaps > TORN] + step], True)
        wide = first[gaps > HANGING]
        hanging.put(np.intersect1d(wide, wide + step, assume_unique=True), True)
    return torn, hanging

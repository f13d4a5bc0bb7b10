"""Drawing a depth map at new pixel positions, with a z-buffer."""

import numpy as np

from depthlift.core.resample import Size, as_pairs

SAME_SURFACE = 0.03
# A pixel stretched beyond this is drawn as four, or what lies behind would show between them.
STRETCHED = 1.15
# One stretched beyond this hangs between two surfaces, and is not drawn.
TORN = 2.5
# Covers, as shares of a target pixel.
GRAZE, MIN_COVER, OPAQUE_COVER, FULL_COVER, OVERLAP_COVER = 0.01, 0.35, 0.6, 0.85, 1.25


def splat(
    pixels: np.ndarray, farness: np.ndarray, valid: np.ndarray, size: Size
) -> tuple[np.ndarray, ...]:
    """Draws `farness` (h, w) at the complex `pixels` of a map of `size`.

    Returns that map, where it is valid, and where anything was drawn. Pixels that are not valid
    hide what is behind them, and leave a hole.
    """
    source, places, areas = _samples(pixels, farness)
    sample, index, weight = _corners(places, areas, size)
    farness, valid = farness.ravel()[source[sample]], valid.ravel()[source[sample]]
    count = (size[0] + 2) * (size[1] + 2)

    z_buffer = np.full(count, np.inf, farness.dtype)
    np.minimum.at(z_buffer, index, np.where(weight > GRAZE, farness, np.inf))
    hidden = farness - SAME_SURFACE * np.abs(farness) > z_buffer[index]
    layered = index + count * hidden
    covers, *sums = (
        np.bincount(layered, values, 2 * count).reshape(2, count)
        for values in (weight, weight * farness, weight * valid)
    )
    (front, back), (front_valid, back_valid) = sums / np.maximum(covers, 1e-12)

    # Surfaces side by side share a pixel, as in a sensor; where they overlap, the front one wins.
    cover = covers.sum(0)
    overlap = (cover > OVERLAP_COVER) | (covers[0] > FULL_COVER)
    share = covers[0] / np.where(overlap, OPAQUE_COVER, np.maximum(cover, 1e-12))
    share = np.where(covers[1] > 0, np.minimum(share, 1), 1)
    landed = (cover > MIN_COVER) & (back_valid + share * (front_valid - back_valid) > 0.5)
    blended = np.where(landed, back + share * (front - back), 0).astype(np.float32)
    return tuple(
        plane.reshape(-1, size[0] + 2)[1:-1, 1:-1] for plane in (blended, landed, cover > GRAZE)
    )


def _samples(pixels: np.ndarray, farness: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each sample to draw: the pixel it comes from, its place, and its area."""
    across, down = _step(pixels, farness).ravel(), _step(pixels.T, farness.T).T.ravel()
    areas = np.abs((across.conj() * down).imag)
    stretch = np.maximum(np.abs(across), np.abs(down))
    whole = np.flatnonzero(stretch <= STRETCHED)
    split = np.flatnonzero((stretch > STRETCHED) & (stretch < TORN))
    centres = pixels.ravel()
    quarters = [
        centres[split] + x * across[split] + y * down[split]
        for x in (-0.25, 0.25)
        for y in (-0.25, 0.25)
    ]
    return (
        np.concatenate([whole, np.tile(split, 4)]),
        np.concatenate([centres[whole], *quarters]),
        np.concatenate([areas[whole], np.tile(areas[split] / 4, 4)]),
    )


def _step(pixels: np.ndarray, farness: np.ndarray) -> np.ndarray:
    """Where one pixel along a row leads, taken on the side that is the same surface."""
    if pixels.shape[1] == 1:
        return np.ones_like(pixels)
    steps, jumps = (np.pad(np.diff(x), ((0, 0), (1, 1)), "edge") for x in (pixels, farness))
    return np.where(np.abs(jumps[:, :-1]) < np.abs(jumps[:, 1:]), steps[:, :-1], steps[:, 1:])


def _corners(
    places: np.ndarray, areas: np.ndarray, size: Size
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Spreads each sample over four pixels of a map with a margin of one: sample, pixel, weight."""
    x, y = as_pairs(places).T + 1
    inside = np.flatnonzero((x > 0) & (x < size[0] + 1) & (y > 0) & (y < size[1] + 1))
    (dx, column), (dy, row) = np.modf(x[inside]), np.modf(y[inside])
    stride = size[0] + 2
    first = row.astype(np.intp) * stride + column.astype(np.intp)
    index = first + np.array([[0], [1], [stride], [stride + 1]])
    weight = np.stack([(1 - dx) * (1 - dy), dx * (1 - dy), (1 - dx) * dy, dx * dy]) * areas[inside]
    return np.tile(inside, 4), index.ravel(), weight.ravel()

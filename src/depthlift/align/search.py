"""A coarse search over shifts, turns, zooms and parallax, for a few promising corrections.

Edge points that lie close together, at a like depth, move together. Each such group is matched
against the photo once, at every shift; a guess is then scored by adding up the groups' maps.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from depthlift.align.photo_edges import EdgeField
from depthlift.core.correction import Correction, to_pixels
from depthlift.core.resample import Size, as_pairs

SIDE = 128
POINTS = 400
GROUP_PIXELS = 12
DEPTH_GROUPS = 5
# Reaches are shares of the photo's longer side.
SHIFT_REACH = 0.1
GROUP_REACH = 0.12

_WARPS = [
    (1 + zoom) * np.exp(1j * np.radians(turn)) - 1
    for zoom in np.linspace(-0.15, 0.15, 13)
    for turn in (-3, -1.5, 0, 1.5, 3)
]
# Cameras sit side by side or one above the other. Parallax is per unit of relative nearness.
_PARALLAXES = [
    (zoom, axis * amount)
    for zoom in (-0.1, -0.05, -0.025, 0, 0.025, 0.05, 0.1)
    for axis in (1, 1j)
    for amount in (-0.09, -0.07, -0.05, -0.035, -0.02, 0.02, 0.035, 0.05, 0.07, 0.09)
    if zoom == 0 or abs(amount) in (0.02, 0.035)
]
GUESSES = np.array([*((warp, 0) for warp in _WARPS), *_PARALLAXES])


class Points(NamedTuple):
    """Depth edges where the photo should have them. Places and unit normals are complex."""

    place: np.ndarray
    normal: np.ndarray
    nearness: np.ndarray
    weight: np.ndarray
    crisp: np.ndarray

    def chosen(self, which: np.ndarray | slice) -> Points:
        return Points(*(values[which] for values in self))

    def thinned(self) -> Points:
        return self.chosen(slice(None, None, -(-len(self.place) // POINTS)))

    def moved(self, correction: Correction) -> Points:
        turn = (1 + correction.warp) / abs(1 + correction.warp)
        place = correction.apply(self.place, self.nearness)
        return self._replace(place=place, normal=self.normal * turn)

    def in_view(self, size: Size) -> np.ndarray:
        half_width, half_height = np.divide(size, 2 * max(size))
        return (abs(self.place.real) < half_width) & (abs(self.place.imag) < half_height)

    def within(self, size: Size) -> Points:
        return self.chosen(self.in_view(size))

    def nearness_range(self) -> tuple[float, float]:
        """The middle and the span of the nearness, outliers aside."""
        low, high = np.percentile(self.nearness, [3, 97]).tolist()
        # Edges that all lie at one depth say nothing about parallax.
        return (low + high) / 2, max(high - low, 0.1 * abs(high)) or 1.0


def search(points: Points, photo: EdgeField, count: int) -> list[Correction]:
    """The best `count` corrections that differ from each other, best first."""
    points = points.thinned()
    middle, span = points.nearness_range()
    relative = ((points.nearness - middle) / span).clip(-0.6, 0.6)
    shifts, margin = round(SHIFT_REACH * photo.side), round(GROUP_REACH * photo.side)

    cells = np.rint(as_pairs(points.place) * (photo.side / GROUP_PIXELS))
    keys = cells @ [1, 100] + 10_000 * np.rint(relative * (DEPTH_GROUPS - 1))
    _, group = np.unique(keys, return_inverse=True)
    members = (group == np.arange(group.max() + 1)[:, None]) * points.weight.astype(np.float32)
    maps = _group_maps(points, members, photo, shifts + margin)

    centres = np.einsum("gp,np->gn", members, [points.place, relative]) / members.sum(1)[:, None]
    moves = np.einsum("kn,gn->kg", GUESSES, centres) * photo.side
    columns, rows = np.rint(as_pairs(moves)).clip(-margin, margin).astype(int).T + margin
    windows = sliding_window_view(maps, (2 * shifts + 1,) * 2, axis=(1, 2))
    scores = sum(
        window[row, column] for window, row, column in zip(windows, rows, columns, strict=True)
    )
    scores = np.reshape(scores, (len(GUESSES), -1))

    found: list[Correction] = []
    seen: list[np.ndarray] = []
    for guess in np.argsort(-scores.max(1), kind="stable"):
        row, column = divmod(int(scores[guess].argmax()), 2 * shifts + 1)
        shift = complex(column - shifts, row - shifts) / photo.side
        move = moves[guess] + shift * photo.side
        if all(np.abs(move - other).mean() > 1.5 for other in seen):
            warp, parallax = GUESSES[guess].tolist()
            found.append(Correction(shift - parallax * middle / span, warp, parallax / span))
            seen.append(move)
        if len(found) == count:
            break
    return found


def _group_maps(points: Points, members: np.ndarray, photo: EdgeField, reach: int) -> np.ndarray:
    """Each group's support at every shift within `reach` pixels: (groups, rows, columns)."""
    field = np.pad(photo.field.transpose(2, 0, 1), ((0, 0), (reach, reach), (reach, reach)))
    pixels = np.rint(as_pairs(to_pixels(points.place, photo.size))).astype(int)
    columns, rows = pixels.clip(0, np.subtract(photo.size, 1)).T
    windows = sliding_window_view(field, (2 * reach + 1,) * 2, axis=(1, 2)).transpose(1, 2, 0, 3, 4)
    directions = as_pairs(points.normal**2)
    maps = []
    for weights in members:
        (mine,) = weights.nonzero()
        maps.append(
            np.einsum(
                "pc,pcyx->yx",
                directions[mine] * weights[mine, None],
                windows[rows[mine], columns[mine]],
            )
        )
    return np.stack(maps)

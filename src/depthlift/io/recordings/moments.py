"""Pairing a recording's photos with its depth maps, by their stamps in nanoseconds."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from depthlift.io.contents import Contents, Header, Headers
from depthlift.io.shots import Shot

SECOND = 10**9
# Partners lie within this share of the faster stream's period, if their cameras run freely.
PERIOD_SHARE = 0.75
# Or within this, where neither stream has two frames to show its period.
LONE_REACH = SECOND // 10
CUT_OFF = "the recording is cut off: these are the frames that it has"


class Moment(NamedTuple):
    """A photo and a depth map, by number. Depth with no partner has the nearest photo."""

    photo: int
    depth: int
    paired: bool


def recorded(
    app: str,
    photos: Sequence[Header],
    depths: Sequence[Header],
    shot: Callable[[Moment], Shot],
    cut_off: bool,
    notes: Sequence[str] = (),
) -> Contents:
    """A frame for each depth map, named by its stamp. Both streams are in order of time."""
    if not (photos and depths):
        raise ValueError(f"it holds no {'depth' if photos else 'photo'}")
    moments = _moments(*(np.array([h.stamp for h in stream]) for stream in (photos, depths)))
    named = {f"{depths[moment.depth].stamp:019}": moment for moment in moments}
    pairs = sum(moment.paired for moment in named.values())
    if not pairs:
        gap = min(abs(photos[m.photo].stamp - depths[m.depth].stamp) for m in moments) / SECOND
        raise ValueError(f"no photo is stamped like a depth map: the closest are {gap:.3g} s apart")
    if pairs < len(photos):
        notes = [*notes, f"{len(photos) - pairs} of {len(photos)} photos have no depth map"]
    return Contents(
        app,
        {name: partial(shot, moment) for name, moment in named.items()},
        {name for name, moment in named.items() if not moment.paired},
        [CUT_OFF, *notes] if cut_off else notes,
        {name: Headers(photos[m.photo], depths[m.depth]) for name, m in named.items()},
    )


def _moments(photos: np.ndarray, depths: np.ndarray) -> list[Moment]:
    """Partners are each other's nearest."""
    periods = [np.median(np.diff(s)) for s in map(np.unique, (photos, depths)) if len(s) > 1]
    reach = PERIOD_SHARE * min(periods) if periods else LONE_REACH
    photo_of, depth_of = _nearest(photos, depths), _nearest(depths, photos)
    paired = (depths[depth_of[photo_of]] == depths) & (np.abs(photos[photo_of] - depths) <= reach)
    return list(map(Moment, photo_of.tolist(), range(len(depths)), paired.tolist(), strict=True))


def _nearest(stamps: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.searchsorted(stamps[:-1] + np.diff(stamps) // 2, wanted)

"""The motion between two frames, from their surfaces and their photos together."""

from typing import NamedTuple

import cv2
import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.geometry import project, transform, unproject, warp
from depthlift.core.holes import fill_from_nearest
from depthlift.core.resample import (
    as_pairs,
    at_most,
    resize_nearest,
    resize_smoothly,
    sample,
    size_of,
)
from depthlift.core.tolerances import SAME_SURFACE
from depthlift.scan.glimpse import Glimpse, evenly
from depthlift.scan.twists import as_motion, as_twist, spread_information

TRACKED_SIDE, CORNERS, SURFACE_POINTS, FEWEST_POINTS = 640, 400, 1500, 20
# A corner counts if tracking it there and back ends within this many pixels of the start.
ROUND_TRIP = 0.5
# The expected errors: of a corner, in pixels; of a surface and a corner's depth, as shares.
CORNER_ERROR, SURFACE_ERROR, CORNER_DEPTH_ERROR = 0.4, 0.005, 0.015
# Nearby points share their errors, so all of a kind count as no more than this many.
INDEPENDENT_POINTS = 40
# In each round, how many times its expected error a point may be off before it counts half.
TOLERANCES = (12, 8, 5, 3, 2, 1.5, 1.5)
# What no point speaks for stays within about this of the given poses: radians, and of the distance.
LEASH = 0.03
# The share of the overlapping surface that must agree in the end.
LEAST_AGREEMENT = 0.5


class Link(NamedTuple):
    """`information` (6, 6) is the inverse covariance of a twist that follows `motion`."""

    motion: np.ndarray
    information: np.ndarray


class Equations(NamedTuple):
    """For each point (N, 3): how far it is off, in expected errors, and how that grows as it
    moves (N, 3)."""

    points: np.ndarray
    miss: np.ndarray
    slope: np.ndarray


def register(source: Glimpse, target: Glimpse) -> Link | None:
    """None if they have too little in common, or cannot be brought to agree."""
    motion = given = source.motion_to(target)
    points = evenly(source.points[_is_smooth(source.depth)], SURFACE_POINTS)
    if len(points) < FEWEST_POINTS:
        return None
    surface, corners = Surface(target), tracked_corners(source, target)
    leash = spread_information(LEASH, LEASH * source.distance)
    for tolerance in TOLERANCES:
        on_surface = surface.equations(transform(motion, points))
        if len(on_surface.miss) < FEWEST_POINTS:
            return None
        information, pull = _normal_equations(on_surface, tolerance, len(points))
        if corners:
            more = _normal_equations(corners.equations(motion), tolerance, CORNERS / 2)
            information, pull = information + more[0], pull + more[1]
        pull += leash @ as_twist(motion @ np.linalg.inv(given))
        motion = as_motion(-np.linalg.solve(information + leash, pull)) @ motion
    agreement = np.mean(np.abs(on_surface.miss) * SURFACE_ERROR < SAME_SURFACE)
    return Link(motion, information) if agreement > LEAST_AGREEMENT else None


class Surface:
    """A frame's points and their normals, away from its edges."""

    def __init__(self, glimpse: Glimpse) -> None:
        self._camera, points = glimpse.camera, glimpse.points
        across, down = (cv2.Sobel(points, -1, x, y, ksize=5) for x, y in ((1, 0), (0, 1)))
        normals = np.cross(across, down)
        normals /= np.linalg.norm(normals, axis=2, keepdims=True) + 1e-20
        planes = np.dstack([normals, (normals * points).sum(2)])
        self._planes = planes * _is_smooth(glimpse.depth)[..., None]

    def equations(self, points: np.ndarray) -> Equations:
        """Each point's distance from the plane that the camera sees in its direction."""
        pixels, depth = project(self._camera, points)
        planes = sample(self._planes, pixels[None], cv2.INTER_NEAREST)[0]
        seen = planes.any(1) & (depth > 0)
        points, planes = points[seen], planes[seen] / (SURFACE_ERROR * depth[seen, None])
        return Equations(points, (planes[:, :3] * points).sum(1) - planes[:, 3], planes[:, :3])


class Corners(NamedTuple):
    """Points (N, 3) of one frame, and the pixels at which `camera`, of another, shows them."""

    points: np.ndarray
    pixels: np.ndarray
    camera: Camera

    def equations(self, motion: np.ndarray) -> Equations:
        """Two for each: across the line that a wrong depth would slide it on, and along it."""
        points = transform(motion, self.points)
        pixels, depth = project(self.camera, points)
        depth = np.maximum(depth, 1e-6)[:, None]
        centred = pixels - complex(self.camera.cx, self.camera.cy)
        slope = np.c_[np.tile([self.camera.fx, 1j * self.camera.fy], (len(pixels), 1)), -centred]
        slope = slope / depth
        slide = (slope * (points - motion[:3, 3])).sum(1) * CORNER_DEPTH_ERROR
        to_line = np.exp(-1j * np.angle(slide))
        miss, slope = (pixels - self.pixels) * to_line, slope * to_line[:, None]
        along = np.hypot(CORNER_ERROR, np.abs(slide))
        return Equations(
            np.r_[points, points],
            np.r_[miss.imag / CORNER_ERROR, miss.real / along],
            np.r_[slope.imag / CORNER_ERROR, slope.real / along[:, None]],
        )


def tracked_corners(source: Glimpse, target: Glimpse) -> Corners | None:
    """The target's photo is first warped onto the source's, so that the two look alike."""
    if source.photo is None or target.photo is None:
        return None
    size = at_most(size_of(source.photo), TRACKED_SIDE)
    own, other = (
        cv2.cvtColor(resize_smoothly(photo, size), cv2.COLOR_RGB2GRAY)
        for photo in (source.photo, target.photo)
    )
    camera, others_camera = source.camera.resized(size), target.camera.resized(size)
    depth = fill_from_nearest(source.depth, source.depth > 0)
    sources, _ = warp(source.camera, others_camera, source.motion_to(target), depth)
    sources = resize_smoothly(as_pairs(sources), size).view(np.complex64)[..., 0]
    usable = sample(np.ones_like(other), sources) & resize_nearest(_is_smooth(source.depth), size)
    starts = cv2.goodFeaturesToTrack(own, CORNERS, 0.003, max(size) / 60, mask=usable)
    if starts is None or len(starts) < FEWEST_POINTS:
        return None
    other = sample(other, sources, border=cv2.BORDER_REPLICATE)
    exposure = cv2.mean(own, usable)[0] / max(cv2.mean(other, usable)[0], 1)
    ends, tracked = _there_and_back(own, cv2.convertScaleAbs(other, alpha=exposure), starts)
    if tracked.sum() < max(FEWEST_POINTS, len(starts) / 4):
        return None
    starts, ends = (pairs[tracked].view(np.complex64)[..., 0] for pairs in (starts, ends))
    depths = sample(resize_smoothly(depth, size), starts)
    pixels = sample(as_pairs(sources), ends, border=cv2.BORDER_REPLICATE).view(np.complex64)
    return Corners(unproject(camera, depths, starts)[:, 0], pixels.ravel(), others_camera)


def _there_and_back(
    first: np.ndarray, second: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    ends, found, _ = cv2.calcOpticalFlowPyrLK(first, second, starts, starts.copy(), maxLevel=4)
    back, _, _ = cv2.calcOpticalFlowPyrLK(second, first, ends, ends.copy(), maxLevel=4)
    return ends, ((found > 0) & (np.linalg.norm(back - starts, axis=2) < ROUND_TRIP)).ravel()


def _normal_equations(
    equations: Equations, tolerance: float, full_count: float
) -> tuple[np.ndarray, np.ndarray]:
    points, miss, slope = equations
    rows = np.c_[np.cross(points, slope), slope].astype(float)
    weights = INDEPENDENT_POINTS / full_count / (1 + (miss / tolerance) ** 2) ** 2
    weighted = rows.T * weights
    return weighted @ rows, weighted @ miss


def _is_smooth(depth: np.ndarray) -> np.ndarray:
    """Where there is neither a hole nor an edge nearby. A slope, however steep, is smooth."""
    nearness = 1 / np.where(depth > 0, depth, np.inf)
    bend = np.abs(nearness - cv2.blur(nearness, (3, 3))) >= SAME_SURFACE / 3 * nearness
    return cv2.dilate(bend.view(np.uint8), np.ones((3, 3), np.uint8)) == 0

"""A frame's depth with the help of its neighbours. Where they say nothing, its own stands."""

from collections.abc import Callable

import cv2
import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.geometry import unproject
from depthlift.core.holes import fill_from_nearest
from depthlift.core.resample import (
    Size,
    at_most,
    resize_mask,
    resize_nearest,
    resize_smoothly,
    scaled,
    size_of,
)
from depthlift.core.tolerances import SAME_SURFACE
from depthlift.runtime.engines import Estimate, Inputs
from depthlift.scan import fusion
from depthlift.scan.agreement import agreement, with_evidence
from depthlift.scan.appearance import Appearance
from depthlift.scan.glimpse import DEPTH_SIDE, PHOTO_SIDE, Neighbours
from depthlift.scan.sweep import Sweep
from depthlift.scan.witness import Witness

# The sweep's ragged outlines go back through the network, as depth this many times coarser.
CLEANING_RATIO = 4
# That result is taken this many of the sweep's pixels around what the sweep changed.
CLEANED_REACH = 3
SMALLEST_SWEPT = 64


class SeveralViews:
    """`run` is the network, and `metres` is per unit of the depth."""

    def __init__(
        self,
        run: Callable[[Inputs], Estimate],
        neighbours: Neighbours,
        camera: Camera,
        metres: float,
        along_ray: bool,
    ) -> None:
        self._run, self._neighbours, self._camera = run, neighbours, camera
        self._metres, self._along_ray = metres, along_ray

    def __call__(self, inputs: Inputs) -> tuple[Estimate, np.ndarray]:
        """The estimate, and where the neighbours have measured its surface."""
        size = size_of(inputs.photo)
        depth = fill_from_nearest(inputs.depth, inputs.valid) * self._to_z(size_of(inputs.depth))
        opinions = self._opinions(depth)
        depth = fusion.averaged(depth, opinions) * inputs.valid
        depth, confidence = self._run(inputs._replace(depth=depth))
        assert confidence is not None
        if self._neighbours.photos and inputs.trust.any() and min(size) >= SMALLEST_SWEPT:
            moving = resize_mask(fusion.moving(opinions, inputs.valid), size)
            depth = np.where(moving, depth, self._swept(inputs, depth, confidence))
        small = resize_nearest(depth, at_most(size, PHOTO_SIDE // 2))
        evidence, confirmed = agreement(self._opinions(small))
        confidence = with_evidence(confidence, resize_smoothly(evidence, size))
        return Estimate(depth / self._to_z(size), confidence), resize_mask(confirmed, size)

    def _swept(self, inputs: Inputs, depth: np.ndarray, confidence: np.ndarray) -> np.ndarray:
        (pose, depths, photos), size = self._neighbours, at_most(size_of(depth), PHOTO_SIDE)
        own = Appearance(resize_smoothly(inputs.photo, size))
        start, camera = 1 / resize_nearest(depth, size), self._camera.resized(size)
        witnesses = [Witness(own, camera, pose, start, other) for other in photos]
        sweep = Sweep(own, witnesses, start, resize_smoothly(confidence, size))
        coarse = camera.resized(at_most(size_of(inputs.depth), DEPTH_SIDE))
        hunches = (resize_nearest(hunch, size) for hunch in fusion.hunches(coarse, pose, depths))
        sweep.choose(np.where(hunch > 0, hunch, start) for hunch in hunches)
        factor, change = sweep.polish(), sweep.nearness / start

        jumped = (np.abs(change - 1) > SAME_SURFACE).view(np.uint8)
        jumped = cv2.dilate(jumped, np.ones((2 * CLEANED_REACH + 1,) * 2, np.uint8)).view(bool)
        depth = depth / resize_smoothly(factor * np.where(jumped, 1, change), size_of(depth))
        if not jumped.any():
            return depth
        swept = resize_smoothly(1 / (sweep.nearness * factor), scaled(size, 1 / CLEANING_RATIO))
        cleaned = self._run(inputs._replace(depth=swept, valid=np.ones(swept.shape, bool)))
        return np.where(resize_mask(jumped, size_of(depth)), cleaned.depth, depth)

    def _opinions(self, depth: np.ndarray) -> np.ndarray:
        pose, depths, _ = self._neighbours
        return fusion.opinions(self._camera.resized(size_of(depth)), pose, depth, depths)

    def _to_z(self, size: Size) -> np.ndarray:
        """From the input's numbers to z in metres."""
        if not self._along_ray:
            return np.array(self._metres, np.float32)
        metres = np.full(size[::-1], self._metres, np.float32)
        return unproject(self._camera.resized(size), metres, along_ray=True)[..., 2]

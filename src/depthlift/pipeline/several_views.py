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
from depthlift.scan.glimpse import PHOTO_SIDE, Neighbours
from depthlift.scan.judge import shipped_judge
from depthlift.scan.sweep import REACHES, Sweep

# The sweep's ragged outlines go back through the network, as depth this many times coarser.
CLEANING_RATIO = 3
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
        own = fill_from_nearest(inputs.depth, inputs.valid) * self._to_z(size_of(inputs.depth))
        opinions = self._opinions(own)
        read = fusion.averaged(own, opinions) * inputs.valid
        depth, confidence = found = self._run(inputs._replace(depth=read))
        assert confidence is not None
        if self._neighbours.photos and inputs.trust.any() and min(size) >= SMALLEST_SWEPT:
            depth = self._swept(inputs, read, found)
        if (moving := fusion.moving(own * inputs.valid, opinions)).any():
            alone = self._run(inputs._replace(depth=own * inputs.valid))
            depth = np.where(resize_mask(moving, size), alone.depth, depth)
        small = resize_nearest(depth, at_most(size, PHOTO_SIDE // 2))
        evidence, confirmed = agreement(self._opinions(small))
        confidence = with_evidence(confidence, resize_smoothly(evidence, size))
        return Estimate(depth / self._to_z(size), confidence), resize_mask(confirmed, size)

    def _swept(self, inputs: Inputs, read: np.ndarray, found: Estimate) -> np.ndarray:
        depth, sweep = found.depth, Sweep(inputs.photo, read, found, self._camera, self._neighbours)
        for reach in REACHES:
            sweep.take_best(sweep.trials(reach), shipped_judge())
        factor, change, size = sweep.polish(), sweep.nearness / sweep.start, size_of(sweep.start)

        jumped = (np.abs(change - 1) > SAME_SURFACE).view(np.uint8)
        jumped = cv2.dilate(jumped, np.ones((2 * CLEANED_REACH + 1,) * 2, np.uint8)).view(bool)
        depth = depth / resize_smoothly(factor * np.where(jumped, 1, change), size_of(depth))
        if not jumped.any():
            return depth
        swept = resize_nearest(1 / (sweep.nearness * factor), scaled(size, 1 / CLEANING_RATIO))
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

"""Running a network at any ratio of photo to depth, whichever ratios it was trained at."""

from collections.abc import Callable
from functools import partial

import numpy as np

from depthlift.core.architectures import Architecture
from depthlift.core.errors import ModelError
from depthlift.core.holes import fill_from_nearest, thinned
from depthlift.core.options import MAX_RATIO, Kind
from depthlift.core.ranges import as_distances, horizon
from depthlift.core.resample import Size, resize_bicubic, resize_smoothly, scaled, size_of
from depthlift.io.images import check_size
from depthlift.runtime.engines import Engine, Estimate, Inputs
from depthlift.runtime.model import Model
from depthlift.runtime.tiling import run_tiled

# A network may be handed a photo resized by up to this factor to reach a ratio it knows.
MAX_CONVERSION = 2
MIN_SIDE = 8


def estimate(model: Model, inputs: Inputs, kind: Kind) -> Estimate:
    """Depth and confidence at the photo's size."""
    if inputs.ratio < 1:
        depth, valid = thinned(inputs.depth, inputs.valid, size_of(inputs.photo))
        inputs = inputs._replace(depth=depth, valid=valid)
    size, ratio = size_of(inputs.photo), inputs.ratio
    engine = model.engine(ratio)
    header = engine.header
    if header is None:
        return engine(inputs)
    network = header.network
    run = partial(_run_in_bands if model.card.tileable else _run_whole, engine, network)
    if network.works_in_logs:
        return _run_under_any_sky(run, inputs, kind)
    if ratio > MAX_RATIO:
        raise ModelError(
            f"{model.card.name} takes ratios up to {MAX_RATIO}, not {ratio:.3g}: use the model lift"
        )
    low, high = header.min_ratio, header.max_ratio
    if network.shrinks_fine_depth and ratio < low / MAX_CONVERSION:
        coarse = scaled(size, 1 / min(low, min(size) / MIN_SIDE))
        depth = resize_bicubic(fill_from_nearest(inputs.depth, inputs.valid), coarse)
        return run(inputs._replace(depth=depth, valid=np.ones(depth.shape, bool)))
    slack = network.ratio_slack
    # Such a network sees the same input at any greater ratio; only its output is enlarged more.
    slack_above = max(slack, MAX_CONVERSION) if network.follows_depth_size(high) else slack
    if low / slack < ratio < high * slack_above:
        return run(inputs)

    if ratio > high and low <= 2 <= high:
        first = run(_at_ratio(inputs, min(high, ratio / 2)))
        second = inputs._replace(depth=first.depth, valid=np.ones(first.depth.shape, bool))
        # The second pass takes its input for measured; the first knows where it guessed.
        return Estimate(estimate(model, second, kind).depth, _resized(first, size).confidence)

    known = min(max(ratio, low), high)
    if not 1 / MAX_CONVERSION <= known / ratio <= MAX_CONVERSION:
        raise ModelError(
            f"{model.card.name} was trained at a ratio of {known:.3g}, too far from this input's "
            f"{ratio:.3g}: use the model lift"
        )
    return _resized(run(_at_ratio(inputs, known)), size)


def _run_under_any_sky(run: Callable[[Inputs], Estimate], inputs: Inputs, kind: Kind) -> Estimate:
    """A sky decides where the skyline is. What lies before it comes from a run without it."""

    def run_on(depth: np.ndarray, valid: np.ndarray) -> Estimate:
        distances, restore = as_distances(depth, valid, kind)
        found = run(inputs._replace(depth=distances, valid=valid))
        return found._replace(depth=restore(found.depth))

    depth, valid = inputs.depth, inputs.valid
    found = run_on(depth, valid)
    if kind == "disparity" or (limit := horizon(depth, valid)) is None:
        return found
    near = depth < limit
    without = run_on(np.where(near, depth, 0), valid & near)
    return found._replace(depth=np.where(found.depth < limit, without.depth, found.depth))


def _run_in_bands(engine: Engine, network: Architecture, inputs: Inputs) -> Estimate:
    return run_tiled(engine, inputs, network.shrink(inputs.ratio))


def _run_whole(engine: Engine, network: Architecture, inputs: Inputs) -> Estimate:
    if min(inputs.depth.shape) < MIN_SIDE:
        raise ModelError(f"this model needs a depth map of at least {MIN_SIDE} pixels a side")
    for what, image, limit in zip(("photo", "depth map"), inputs, network.max_pixels, strict=False):
        if image.shape[0] * image.shape[1] > limit:
            raise ModelError(
                f"this model cannot be tiled, and takes a {what} of at most {limit:,} pixels: "
                "use the model lift"
            )
    return engine(inputs)


def _at_ratio(inputs: Inputs, ratio: float) -> Inputs:
    size = scaled(size_of(inputs.depth), ratio)
    check_size(*size, f"the photo at the model's ratio of {ratio:.3g}")
    return inputs._replace(photo=resize_smoothly(inputs.photo, size))


def _resized(found: Estimate, size: Size) -> Estimate:
    depth, confidence = found
    return Estimate(
        resize_smoothly(depth, size),
        None if confidence is None else resize_smoothly(confidence, size),
    )

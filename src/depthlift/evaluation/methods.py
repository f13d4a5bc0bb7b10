"""Where predictions come from. Predicting is kept apart from scoring."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.options import Align
from depthlift.evaluation.protocol import Case
from depthlift.io.maps import read_map
from depthlift.io.pairing import FileMatcher, files_in
from depthlift.pipeline.lifter import Lifter

Method = Callable[[Case], np.ndarray]

# The protocol crops less than this from the bottom and right.
MAX_CROP = 32
# No method is this far off in the median; a wrong unit is.
UNIT_MISMATCH = 3


def run_model(lifter: Lifter, align: Align | None = None) -> Method:
    def run(case: Case) -> np.ndarray:
        return lifter(
            case.photo,
            case.depth,
            case.valid,
            kind=case.kind,
            align=align,
            frame=case.frame,
            fill="all",
        ).depth

    return run


def read_predictions(folder: Path) -> Method:
    """Files named or numbered like the ground truth, in its unit, at its full or cropped size."""
    predictions = FileMatcher(files_in(folder))

    def read(case: Case) -> np.ndarray:
        path = predictions.match(case.name)
        prediction = read_map(path, "the prediction").astype(np.float32)
        height, width = case.truth.shape
        if not all(
            0 <= extra < MAX_CROP for extra in np.subtract(prediction.shape, (height, width))
        ):
            raise InputError(f"{path} is shaped {prediction.shape}, not {case.truth.shape}")
        prediction = prediction[:height, :width]
        ours, true = prediction[case.known], case.truth[case.known]
        if not np.isfinite(ours).all():
            raise InputError(f"{path} has NaN or infinity where there is ground truth")
        if not 1 / UNIT_MISMATCH < np.median(ours) / np.median(true) < UNIT_MISMATCH:
            raise InputError(
                f"{path} lies around {np.median(ours):g} and the ground truth around "
                f"{np.median(true):g}: save predictions in the ground truth's unit"
            )
        return prediction

    return read

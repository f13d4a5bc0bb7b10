"""`depthlift evaluate simulated`."""

from functools import partial

import msgspec

from depthlift.cli.output import print_table, progress_bar
from depthlift.core.options import Align
from depthlift.evaluation.simulated import ROOMS, evaluate_sensors
from depthlift.pipeline.lifter import load

HEADINGS = "sensor", "RMSE", "flying", "flicker", "shift", "calibration", "sparsification"
NOTE = """RMSE, flying pixels and flicker are shares of bicubic's; shift is of smooth surfaces.
Calibration and sparsification are the confidence's errors, the latter as a share of the slope's."""


def evaluate_simulated(
    models: list[str], device: str, align: Align | None, limit: int | None, seed: int, json: bool
) -> None:
    rooms = min(limit or ROOMS, ROOMS)
    for model, lifter in {model: load(model, device) for model in models}.items():
        with progress_bar() as progress:
            track = partial(progress.track, description="")
            found = evaluate_sensors(lifter, align, rooms, seed, track)
        if json:
            print(msgspec.json.encode({"method": model, "rooms": rooms, "sensors": found}).decode())
            continue
        print(f"{model} on simulated sensors, {rooms} rooms")
        rows = (
            [
                sensor,
                *(f"{share:.3f}" for share in (scores.rmse, scores.flying, scores.flicker)),
                f"{scores.surface_shift:.3%}",
                *(f"{error:.3f}" for error in (scores.calibration, scores.sparsification)),
            ]
            for sensor, scores in found.items()
        )
        print_table(HEADINGS, rows)
    if not json:
        print(NOTE)

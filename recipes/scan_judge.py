"""Fits the judge that chooses among a scan's candidate depths, and writes it into the package.

It keeps the generated scans in CACHE. Refit it whenever the clues change.

python -m recipes.scan_judge FURNITURE CACHE [MODEL]
"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
import torch

import depthlift
from benchmarks.generated_scans import Phone, write_scan
from depthlift.core.resample import size_of
from depthlift.io.maps import read_map
from depthlift.jobs.scanning import open_scan
from depthlift.runtime.engines import Estimate
from depthlift.scan.glimpse import glimpse_of
from depthlift.scan.judge import SHIPPED, Judge
from depthlift.scan.sweep import REACHES, Sweep
from depthlift.synthetic.worlds.catalogue import Catalogue

# The benchmark's scans have other seeds.
SEEDS, FRAMES, SIDE = range(1000, 1056), 7, 384
JUDGED_FRAMES, PIXELS_PER_FRAME, MOST_TRIALS = (1, 3, 6), 2500, 12
WIDTH, STEPS, BATCH, RATE = 32, 4000, 1024, 0.02
# A change must be worth this share of the depth. Errors count up to the greatest.
LEAST_GAIN, GREATEST_ERROR = 0.005, 0.3


def generated(furniture, cache):
    catalogue = None
    for seed in SEEDS:
        folder, draws = cache / str(seed), random.Random(seed)
        if not (folder / "truth" / "poses.txt").exists():
            catalogue = catalogue or Catalogue(furniture)
            phone = Phone(
                step=draws.uniform(0.04, 0.14),
                ratio=draws.choice([4, 6, 7.5]),
                sloppiness=draws.choice([0.35, 1]),
                steady=draws.random() < 0.5,
                grainy=draws.random() < 0.75,
            )
            write_scan(catalogue, seed, folder, FRAMES, SIDE, phone)
        yield folder


def sweeps(folder, lift):
    """Some frames' sweeps, each with the true z."""
    with depthlift.open_capture(folder / "capture") as capture, TemporaryDirectory() as scratch:
        scan = open_scan(capture.names, capture.frame, Path(scratch), folder / "refined")
        for order in JUDGED_FRAMES if scan else ():
            frame = capture.frame(capture.names[order])
            own, result = glimpse_of(frame), lift(frame, align="off", fill="all")
            neighbours = scan.neighbours(order, own)
            if neighbours.photos:
                found = Estimate(result.depth / 1000, result.confidence)
                camera = own.camera.resized(size_of(frame.photo))
                truth = read_map(folder / "truth" / f"{order:05}.png") / np.float32(1000)
                yield Sweep(frame.photo, own.depth, found, camera, neighbours), truth


def lesson(sweep, trials, truth, numbers):
    """For some pixels, each trial's clues and what it would gain: NaN where it changes nothing.
    Gains are scaled so that every frame counts alike."""

    def error(nearness, pixels):
        return np.abs(1 / (nearness * truth.take(pixels)) - 1).clip(max=GREATEST_ERROR)

    tried = np.unique(np.concatenate([trial.pixels for trial in trials]))
    chosen = np.sort(numbers.permutation(tried)[:PIXELS_PER_FRAME])
    clues = np.zeros((len(chosen), MOST_TRIALS, len(trials[0].clues)), np.float16)
    gains = np.full(clues.shape[:2], np.nan, np.float32)
    for column, (pixels, nearness, found) in enumerate(trials):
        shared, rows, own = np.intersect1d(chosen, pixels, True, return_indices=True)
        clues[rows, column] = found[:, own].T
        gain = error(sweep.nearness.take(shared), shared) - error(nearness[own], shared)
        gains[rows, column] = gain - LEAST_GAIN
    overall = error(sweep.nearness.ravel(), np.arange(truth.size)).mean()
    return clues, gains * np.float32(len(tried) / truth.size / (overall + 0.01))


def fitted(lessons):
    """It maximises the gain that is to be expected from a softmax over the trials and none."""
    clues, gains = (torch.from_numpy(np.concatenate(part)) for part in zip(*lessons, strict=True))
    gains /= gains.abs().nanmean()
    torch.manual_seed(0)
    sides = (clues.shape[-1], WIDTH), (WIDTH, WIDTH), (WIDTH, 1)
    layers = [torch.nn.Linear(*side) for side in sides]
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for _ in range(STEPS):
        batch = torch.randint(len(clues), (BATCH,))
        scores, gain = network(clues[batch].float())[..., 0], gains[batch]
        # A second aim keeps the softmax from settling early on changing nothing.
        guess = torch.nn.functional.softplus(-scores * gain.nan_to_num().sign())
        scores = torch.nn.functional.pad(scores.masked_fill(gain.isnan(), -30), (0, 1))
        expected = (scores.softmax(1)[:, :-1] * gain.nan_to_num()).sum(1).mean()
        (0.3 * (guess * gain.nan_to_num().abs()).mean() - expected).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    rows = (torch.cat([layer.weight, layer.bias[:, None]], 1) for layer in layers)
    return Judge([matrix.double().round(decimals=4).tolist() for matrix in rows])


def main(furniture, cache, model="lift"):
    lift, numbers, lessons = depthlift.load(model), np.random.default_rng(0), []
    cases = [
        case for scan in generated(Path(furniture), Path(cache)) for case in sweeps(scan, lift)
    ]
    # Each round learns from what the judge so far has made of the rounds before it.
    for earlier, reach in zip((None, *REACHES), REACHES, strict=False):
        judge = earlier and fitted(lessons)
        for sweep, truth in cases:
            if judge:
                sweep.take_best(sweep.trials(earlier), judge)
            lessons.append(lesson(sweep, list(sweep.trials(reach)), truth, numbers))
    SHIPPED.write_bytes(msgspec.json.encode(fitted(lessons)))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Fixed batches that a run never trains on."""

from pathlib import Path

import torch
from torch import nn

from depthlift.synthetic.randomness import Randomness
from depthlift.training.batches import Batch, draw_batch
from depthlift.training.losses import interpolation_rmse, rmse
from depthlift.training.recipe import Data
from depthlift.training.sources import VALIDATION_SEED, open_sources
from depthlift.training.studio import Studio

BATCHES = 24


class Validation:
    def __init__(self, data: Data, root: Path, studio: Studio) -> None:
        sources = open_sources(data, data.validation, root, VALIDATION_SEED, studio)
        self._sets = {
            source.name: [
                draw_batch(
                    Randomness(("validation", index), data.batch, studio.device), [source], data, 0
                )
                for index in range(BATCHES)
            ]
            for source in sources
        }

    def score(self, network: nn.Module) -> dict[str, float]:
        """Each set's RMSE as a share of bicubic interpolation's."""
        network.eval()
        scores = {name: _against_bicubic(network, batches) for name, batches in self._sets.items()}
        network.train()
        return scores


@torch.no_grad()
@torch.compiler.set_stance("force_eager")
def _against_bicubic(network: nn.Module, batches: list[Batch]) -> float:
    ours = baseline = 0.0
    for batch in batches:
        unit = batch.truth.mean((1, 2, 3))
        error = network(*batch.inputs).depth - batch.truth
        ours += (rmse(error, batch.known) / unit).sum().item()
        baseline += (interpolation_rmse(batch) / unit).sum().item()
    return ours / baseline

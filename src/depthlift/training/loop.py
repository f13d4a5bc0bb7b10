"""The one training loop, for every network."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from pathlib import Path

import torch
from msgspec.structs import replace
from torch import nn
from torch.utils.tensorboard import SummaryWriter

from depthlift.core.errors import RecipeError
from depthlift.runtime.torch_weights import load_network, save_network
from depthlift.synthetic.randomness import Randomness
from depthlift.training.batches import Batch, draw_batch
from depthlift.training.checkpoint import RunState, read_state, restore, save_checkpoint
from depthlift.training.losses import training_loss
from depthlift.training.optimiser import Optimisers
from depthlift.training.recipe import Recipe
from depthlift.training.sources import open_sources
from depthlift.training.start import network_settings, starting_point
from depthlift.training.studio import Studio
from depthlift.training.symmetry import keep_symmetric
from depthlift.training.validation import Validation
from depthlift.training.workers import Worker

CHECKPOINT = "checkpoint.safetensors"
WEIGHTS = "model.safetensors"
# Enough to bridge the steps at which new scenes are generated.
BATCHES_AHEAD = 8


@dataclass(frozen=True)
class Report:
    """Progress after one step. At a checkpoint, `scores` holds the mean loss and validation."""

    steps: int
    spent: float
    scores: dict[str, float]


class Run:
    """A recipe's run in `folder`, picked up from its last checkpoint if it has one."""

    def __init__(self, recipe: Recipe, data_root: Path, folder: Path, worker: Worker) -> None:
        if (folder / WEIGHTS).exists() and not (folder / CHECKPOINT).exists():
            raise RecipeError(f"{folder} holds weights but no run to resume: choose another folder")
        self._recipe, self._folder, self._worker = recipe, folder, worker
        studio = Studio(worker.device, network_settings(recipe).takes_hints)
        self._sources = open_sources(
            recipe.data, recipe.data.train, data_root, (recipe.seed, worker.rank), studio
        )
        self._state = read_state(folder / CHECKPOINT, recipe)
        self._network, self._header = starting_point(recipe, self._sources)
        if self._state.steps and (folder / WEIGHTS).exists():
            self._keep_own_network()
        self._network.to(worker.device).train()
        keep_symmetric(self._network)
        self._loss = torch.compile(training_loss) if recipe.compile else training_loss
        if recipe.compile:
            self._network.compile()
        self._optimisers = Optimisers(self._network, recipe.optimiser)
        if self._state.steps:
            restore(folder / CHECKPOINT, self._network, self._optimisers)
        self._validation = Validation(recipe.data, data_root, studio)

    def steps(self) -> Iterator[Report]:
        """Trains until the budget is spent."""
        budget = self._recipe.budget
        learn = partial(self._step, self._worker.synchronised(self._network))
        step = self._worker.replayed(learn) if self._recipe.replay else learn
        steps, seconds = self._state.steps, self._state.seconds
        if self._worker.leads and steps == 0:
            # Claims the folder, and shows at once if it cannot be written to.
            save_checkpoint(self._folder / CHECKPOINT, self._state, self._network, self._optimisers)
        started = time.monotonic() - seconds
        spent = budget.spent(steps, seconds)
        losses = []
        batches = self._batches(steps)
        while spent < 1:
            self._optimisers.set_rates(spent)
            losses.append(step(next(batches)))
            steps, seconds = steps + 1, self._worker.leaders(time.monotonic() - started)
            spent = budget.spent(steps, seconds)
            scores = {}
            if steps % budget.checkpoint_every == 0 or spent >= 1:
                if self._worker.leads:
                    state = replace(self._state, steps=steps, seconds=seconds)
                    scores = self._checkpoint(state, _mean_loss(losses))
                losses = []
            yield Report(steps, min(spent, 1), scores)

    def _keep_own_network(self) -> None:
        """The model that the run started from may since have been given another network."""
        network, header = load_network(self._folder / WEIGHTS)
        if header.network != self._header.network:
            steps, minutes = self._state.steps, self._state.seconds / 60
            self._network = network
            self._header = replace(
                header, steps=header.steps - steps, minutes=header.minutes - minutes
            )

    def _batches(self, first_step: int) -> Iterator[Batch]:
        """For a GPU they are drawn on a thread of their own, while it learns from earlier ones.
        On a CPU two threads would only hinder each other."""
        recipe, worker = self._recipe, self._worker

        def draw(step: int) -> Batch:
            rng = Randomness((recipe.seed, worker.rank, step), recipe.data.batch, worker.device)
            return draw_batch(rng, self._sources, recipe.data, step)

        if worker.device.type == "cpu":
            yield from map(draw, count(first_step))
        with ThreadPoolExecutor(1) as drawing:
            yield from drawing.map(draw, count(first_step), buffersize=BATCHES_AHEAD)

    def _step(self, network: nn.Module, batch: Batch) -> torch.Tensor:
        """Learns from the batch, and gives its loss."""
        recipe, device = self._recipe, self._worker.device
        with torch.autocast(device.type, torch.bfloat16, enabled=_mixed_precision(recipe, device)):
            prediction = network(*batch.inputs)
        loss = self._loss(prediction, batch, recipe.loss)
        loss.backward()
        self._optimisers.step()
        return loss.detach()

    def _checkpoint(self, state: RunState, loss: float) -> dict[str, float]:
        finite = (parameter.isfinite().all() for parameter in self._network.parameters())
        if not (math.isfinite(loss) and all(finite)):
            raise RecipeError(f"training diverged by step {state.steps}: lower the learning rate")
        scores = {"loss": loss, **self._validation.score(self._network)}
        header = replace(
            self._header,
            steps=self._header.steps + state.steps,
            minutes=round(self._header.minutes + state.seconds / 60, 1),
        )
        # The weights go first: a run killed between the two redoes its last stretch.
        save_network(self._network, header, self._folder / WEIGHTS)
        save_checkpoint(self._folder / CHECKPOINT, state, self._network, self._optimisers)
        for name, score in scores.items():
            self._log.add_scalar(name, score, state.steps)
        self._log.flush()
        return scores

    @cached_property
    def _log(self) -> SummaryWriter:
        """One event file for the run, opened by the worker that writes checkpoints."""
        return SummaryWriter(self._folder / "logs")


def _mean_loss(losses: list[torch.Tensor]) -> float:
    """Of the finite ones; NaN if most are not."""
    stacked = torch.stack(losses)
    finite = stacked[stacked.isfinite()]
    return finite.mean().item() if 2 * len(finite) > len(stacked) else math.nan


def _mixed_precision(recipe: Recipe, device: torch.device) -> bool:
    """Where bfloat16 is not native it is emulated, many times slower than float32."""
    if recipe.precision != "auto":
        return recipe.precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))

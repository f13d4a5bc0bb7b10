"""The state of a run. Batches depend on the step alone, so no random state needs saving."""

from pathlib import Path
from typing import Literal

import msgspec
from torch import Tensor, nn

from depthlift.core.errors import RecipeError, reading
from depthlift.core.settings import Settings
from depthlift.runtime.torch_weights import read_tensors, write_tensors
from depthlift.training.optimiser import Optimisers
from depthlift.training.recipe import Recipe

STATE_KEY = "depthlift.checkpoint"


class RunState(Settings, frozen=True, kw_only=True):
    format: Literal[1] = 1
    recipe: Recipe
    steps: int = 0
    seconds: float = 0.0


def save_checkpoint(
    path: Path, state: RunState, network: nn.Module, optimisers: Optimisers
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    tensors |= {f"optimiser/{name}": tensor for name, tensor in optimisers.state().items()}
    write_tensors(tensors, {STATE_KEY: msgspec.json.encode(state).decode()}, path)


def read_state(path: Path, recipe: Recipe) -> RunState:
    """How far the run has come. Only the budget may have changed since."""
    if not path.exists():
        return RunState(recipe=recipe)
    with reading(path, "the checkpoint", RecipeError):
        state = msgspec.json.decode(read_tensors(path)[1][STATE_KEY], type=RunState)
    if msgspec.structs.replace(state.recipe, budget=recipe.budget) != recipe:
        raise RecipeError(f"{path.parent} holds a run of another recipe: choose another folder")
    return msgspec.structs.replace(state, recipe=recipe)


def restore(path: Path, network: nn.Module, optimisers: Optimisers) -> None:
    with reading(path, "the checkpoint", RecipeError):
        tensors, _ = read_tensors(path)
        network.load_state_dict(_section(tensors, "network/"))
        optimisers.restore(_section(tensors, "optimiser/"))


def _section(tensors: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}

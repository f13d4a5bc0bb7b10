"""Each network's size and cost in PyTorch, for a 640x480 output at x8. Needs no weights.

python -m benchmarks.complexity
"""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.timing import milliseconds, peak_megabytes, print_head, print_row
from depthlift.nets.build import build_network
from depthlift.runtime.cards import find_weights
from depthlift.runtime.torch_weights import load_network
from depthlift.training.recipe import read_recipe

RECIPES = (
    "lift",
    "lift-fast",
    "lift-bicubic-x8",
    "c2pd-lite-x8",
    "c2pd-x8",
    "momnet-t-x8",
    "momnet-x8",
)
FULL_SIZE = ("c2pd-x8", "momnet-x8")


@torch.no_grad()
def measure(name):
    before = peak_megabytes()
    recipe = read_recipe(Path(__file__).parents[1] / "recipes" / f"{name}.toml")
    network = build_network(recipe.network or load_network(find_weights(name))[1].network).eval()
    depth = torch.rand(1, 1, 60, 80) + 1
    inputs = torch.rand(1, 3, 480, 640), depth, torch.ones_like(depth), torch.ones(1, 1, 1, 1)
    time = milliseconds(lambda: network(*inputs), repeats=3 if name in FULL_SIZE else 21)
    memory = peak_megabytes() - before
    with FlopCounterMode(display=False) as counter:
        network(*inputs)
    parameters = sum(parameter.numel() for parameter in network.parameters())
    return parameters / 1e6, counter.get_total_flops() / 1e9, memory, time


if __name__ == "__main__":
    print_head("model", "parameters, M", "GFLOP", "memory, MB", "time, ms", "time / lift's")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_process:
        results = dict(zip(RECIPES, fresh_process.map(measure, RECIPES), strict=True))
    for name, (parameters, *costs) in results.items():
        ratio = costs[-1] / results["lift"][-1]
        row = f"{parameters:.2f}", *(f"{cost:.0f}" for cost in costs), f"{ratio:.1f}"
        print_row(name.partition("-x8")[0], *row)

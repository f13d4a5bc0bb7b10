"""`depthlift train`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from depthlift.cli.output import progress_bar
from depthlift.core.errors import needs_extra


def train(
    recipe: Path,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    data: Path = Path(),
    device: str = "auto",
) -> None:
    """Train or fine-tune a model. Running it again resumes from the last checkpoint.

    Args:
        recipe: A TOML file.
        output: The run's folder. Default: runs/ and the recipe's name.
        data: The folder that the recipe's paths start from.
        device: cpu, cuda, or auto for a GPU where there is one.
    """
    with needs_extra("train", "training"):
        from depthlift.training.loop import WEIGHTS, Run
        from depthlift.training.recipe import read_recipe
        from depthlift.training.workers import join_run

    settings = read_recipe(recipe)
    folder = output or Path("runs", recipe.stem)
    with join_run(device) as worker, progress_bar(worker.leads) as progress:
        task = progress.add_task("reading the data", total=1)
        for report in Run(settings, data, folder, worker).steps():
            progress.update(task, completed=report.spent, description=f"step {report.steps}")
            if report.scores:
                scores = (f"{name} {score:.4f}" for name, score in report.scores.items())
                print(f"step {report.steps}:", ", ".join(scores), flush=True)
        if worker.leads:
            print(f"The weights are in {folder / WEIGHTS}")

"""The `depthlift` command. Each command imports its work when it runs, to keep start-up short."""

import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from depthlift.cli.align import align
from depthlift.cli.evaluate import evaluate
from depthlift.cli.export import export
from depthlift.cli.models import models
from depthlift.cli.train import train
from depthlift.cli.upsample import upsample
from depthlift.core.errors import DepthliftError, in_command_terms

app = App(
    name="depthlift",
    help="Sharp depth at a photo's resolution, from the photo and a coarse depth map.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for command in (upsample, align, evaluate, train, export, models):
    app.command(command)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except (DepthliftError, CycloptsError) as error:
        print("depthlift:", in_command_terms(str(error)), file=sys.stderr)
        return 2 if isinstance(error, CycloptsError) else 1
    return 0

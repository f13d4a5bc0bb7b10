"""The `depthlift` command. Each command imports its work when it runs, to keep start-up short."""

import os
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from depthlift.cli.align import align
from depthlift.cli.evaluate import evaluate
from depthlift.cli.export import export
from depthlift.cli.mesh import mesh
from depthlift.cli.models import models
from depthlift.cli.train import train
from depthlift.cli.upsample import upsample
from depthlift.core.errors import DepthliftError, in_command_terms, is_out_of_memory

# A shell reports a death by signal as this plus its number.
SIGNALLED = 128

app = App(
    name="depthlift",
    help="Sharp depth at a photo's resolution, from the photo and a coarse depth map.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for command in (upsample, mesh, align, evaluate, train, export, models):
    app.command(command)


def main(arguments: Sequence[str] | None = None) -> int:
    # Ending by an exception lets every temporary folder and partial file be removed.
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(SIGNALLED + number))
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except KeyboardInterrupt:
        return _fail("interrupted", SIGNALLED + signal.SIGINT)
    except BrokenPipeError:
        # Whoever read our output has gone, as `head` does, so the last flush must go elsewhere.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if is_out_of_memory(error):
            return _fail("out of memory: ask for a smaller --size, or use --model lift-fast")
        if not isinstance(error, DepthliftError | CycloptsError):
            raise
        return _fail(in_command_terms(str(error)), 2 if isinstance(error, CycloptsError) else 1)
    finally:
        signal.signal(signal.SIGTERM, usual)
    return 0


def _fail(message: str, status: int = 1) -> int:
    print("depthlift:", message, file=sys.stderr)
    return status

"""The errors a user can cause. The command line prints each as one line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecodeError

OUT_OF_MEMORY = re.compile(
    r"(?i)bad.alloc|(failed to|can.?n?o?t) allocate|insufficient memory|out of memory"
    r"|can't start new thread"
)


class DepthliftError(Exception):
    """Base of every error that depthlift raises on purpose. Messages put keywords in backticks."""


class InputError(DepthliftError):
    """A photo, depth map, data set or option cannot be used."""


class OutputError(DepthliftError):
    """A result cannot be written as asked."""


class ModelError(DepthliftError):
    """A model cannot be found, loaded or run as asked."""


class RecipeError(DepthliftError):
    """A recipe is malformed, or its run cannot go on."""


class ClusterError(DepthliftError):
    """A cluster cannot be reached, or stopped working."""


class MissingExtraError(DepthliftError):
    """An optional dependency is not installed."""


def is_out_of_memory(error: BaseException) -> bool:
    """ONNX Runtime, OpenCV and PyTorch each say so in their own words."""
    return isinstance(error, MemoryError) or bool(OUT_OF_MEMORY.search(str(error)))


def in_command_terms(message: str) -> str:
    """On one line, with each `keyword` or `keyword='value'` as the option that it is."""

    def as_option(keyword: re.Match[str]) -> str:
        return f"--{keyword[1].replace('_', '-')} {keyword[2] or ''}".strip()

    return " ".join(re.sub(r"`([a-z_]+)(?:='([^'`]*)')?`", as_option, message).split())


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wraps the import of an optional dependency, so that its absence names the cure."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs {error.name}: install depthlift with its [{extra}] extra"
        ) from error


@contextmanager
def reading(path: object, what: str, kind: type[DepthliftError] = InputError) -> Iterator[None]:
    """Wraps a decoder. Each fails on a damaged file in ways of its own; users get one message."""
    try:
        yield
    except DepthliftError:
        raise
    except JSONDecodeError as error:
        raise kind(f"cannot read {what} {path}: invalid JSON: {error}") from error
    except KeyError as error:
        raise kind(f"cannot read {what} {path}: it lacks {error}") from error
    except Exception as error:
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise kind(f"cannot read {what} {path}: {reason}") from error

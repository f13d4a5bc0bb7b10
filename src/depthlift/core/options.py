"""The words that options take, for the API and the command line alike."""

from typing import Literal, get_args

from depthlift.core.errors import InputError

MAX_RATIO = 32

Kind = Literal["depth", "disparity", "range"]
Align = Literal["auto", "off"]
OutputFrame = Literal["photo", "depth"]
Fill = Literal["none", "small", "all"]
Photo = Literal["own", "second", "other", "grey"]
Drift = Literal["none", "small", "full"]
DepthOrientation = Literal["auto", "as-photo", "upright"]


def check_choice(name: str, value: object, choices: object) -> None:
    if value not in get_args(choices):
        raise InputError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r}")

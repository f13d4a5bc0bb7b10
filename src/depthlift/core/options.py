"""The options of a frame, for the API and the command line alike."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal, TypedDict, get_args

from depthlift.core.errors import InputError

MAX_RATIO = 32

Kind = Literal["depth", "disparity", "range"]
Align = Literal["auto", "off"]
OutputFrame = Literal["photo", "depth"]
Fill = Literal["none", "small", "all"]
DepthOrientation = Literal["auto", "as-photo", "upright", "turn-left", "turn-right"]
AspectFit = Literal["exact", "centre", "stretch"]
Encoding = Literal["auto", "plain", "depth16", "sun-rgbd", "swapped", "stereo16"]
NumberType = Literal["uint8", "uint16", "int16", "float16", "float32", "float64"]
Layer = Literal["depth", "confidence", "filled", "preview"]
Layers = Mapping[Layer, Path | None]
DepthFormat = Literal["png", "tiff", "exr", "pfm", "npy"]
Photo = Literal["own", "second", "other", "grey"]
Shrink = Literal["bicubic", "box", "nearest"]
Drift = Literal["none", "small", "full"]


@dataclass(frozen=True)
class ReadOptions:
    """How the input is to be understood.

    Attributes:
        depth_unit: m, cm, mm, or the metres per unit, such as 0.0002 or 1/256.
        kind: What the depth map holds; a range is measured along the ray.
        max_depth: Readings beyond this many metres are holes.
        min_confidence: Readings of lower sensor confidence are holes. Default: those at 0.
        depth_orientation: How the depth is stored, where EXIF and the shapes do not tell.
        fit: For unequal aspect ratios: one view is the centre band of the other, or stretched.
        depth_encoding: What 16-bit values stand for, where that cannot be told.
        depth_shape: Width and height of raw bytes, where they cannot be told.
        depth_type: The numbers in raw bytes, where they cannot be told.
        depth_channel: Which array of an EXR, NPZ or HDF5 file holds the depth.
        photo_topic: In a recording with several that fit, the photo's topic.
        depth_topic: Likewise, the depth's.
    """

    depth_unit: str | float | None = None
    kind: Kind = "depth"
    max_depth: float | None = None
    min_confidence: float | None = None
    depth_orientation: DepthOrientation = "auto"
    fit: AspectFit = "exact"
    depth_encoding: Encoding = "auto"
    depth_shape: tuple[int, int] | None = None
    depth_type: NumberType | None = None
    depth_channel: str | None = None
    photo_topic: str | None = None
    depth_topic: str | None = None

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, Kind)
        check_choice("depth_orientation", self.depth_orientation, DepthOrientation)
        check_choice("fit", self.fit, AspectFit)
        check_choice("depth_encoding", self.depth_encoding, Encoding)
        check_choice("depth_type", self.depth_type or "uint16", NumberType)


@dataclass(frozen=True)
class Options(ReadOptions):
    """How the input is to be understood, and what is wanted of the result.

    Attributes:
        align: Whether to find and correct misalignment. Default: auto for the lift models.
        frame: Whose view the result has.
        fill: Which holes to fill.
        size: Width and height of the result, if not the photo's.
        drop_below: Leave pixels empty where the result's confidence is under this, from 0 to 1.
    """

    align: Align | None = None
    frame: OutputFrame = "photo"
    fill: Fill = "small"
    size: tuple[int, int] | None = None
    drop_below: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("align", self.align or "auto", Align)
        check_choice("frame", self.frame, OutputFrame)
        check_choice("fill", self.fill, Fill)
        if not 0 <= self.drop_below <= 1:
            raise InputError(f"`drop_below` is a confidence from 0 to 1, not {self.drop_below}")

    @property
    def reads_anew(self) -> bool:
        """Whether any option of reading is set."""
        return any(getattr(self, f.name) != f.default for f in fields(ReadOptions))


# The options as keywords, for type checkers and editors. A test holds them to the classes above.
class _UnitKeywords(TypedDict, total=False):
    depth_unit: str | float | None
    kind: Kind


class _OtherReadKeywords(TypedDict, total=False):
    max_depth: float | None
    min_confidence: float | None
    depth_orientation: DepthOrientation
    fit: AspectFit
    depth_encoding: Encoding
    depth_shape: tuple[int, int] | None
    depth_type: NumberType | None
    depth_channel: str | None
    photo_topic: str | None
    depth_topic: str | None


class ReadKeywords(_UnitKeywords, _OtherReadKeywords, total=False):
    pass


class KeywordsBesideUnit(_OtherReadKeywords, total=False):
    align: Align | None
    frame: OutputFrame
    fill: Fill
    size: tuple[int, int] | None
    drop_below: float


class Keywords(_UnitKeywords, KeywordsBesideUnit, total=False):
    pass


def check_choice(name: str, value: object, choices: object) -> None:
    if value not in get_args(choices):
        raise InputError(f"`{name}` must be one of {', '.join(get_args(choices))}, not {value!r}")

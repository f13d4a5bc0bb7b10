"""The settings that define each network, readable without PyTorch."""

import math
from typing import Annotated, ClassVar, Literal

import msgspec

from depthlift.core.settings import Count, Positive, Settings

# A symmetric network's channels come in groups of this many.
SYMMETRIC_GROUP = 16
# The level of the U-Net, counted from 0, that is given the local matches.
MATCH_LEVEL = 2
# Hints are two layers of DINOv2-small. Each of its patches stands for a cell of working pixels.
HINT_CHANNELS, HINT_PATCH, HINT_CELL = 768, 14, 16

Width = Annotated[int, msgspec.Meta(ge=SYMMETRIC_GROUP, multiple_of=SYMMETRIC_GROUP)]


class _Architecture(Settings, frozen=True, tag_field="kind"):
    frame: ClassVar[Literal["photo", "depth"]] = "photo"
    tileable: ClassVar[bool] = False
    self_aligns: ClassVar[bool] = False
    # The papers' networks get a stream's frames as they are.
    averages_over_time: ClassVar[bool] = False
    # Whether it compares depths by their ratio, and so needs `core.ranges.as_distances`.
    works_in_logs: ClassVar[bool] = False
    # Weights run as they are at ratios less than this factor from those they were trained at.
    ratio_slack: ClassVar[float] = 1.0
    # Whether depth far finer than it was trained on is shrunk first, as for C2PD's table 4.
    shrinks_fine_depth: ClassVar[bool] = False
    # Of the photo and of the depth map, for a network that cannot be tiled.
    max_pixels: ClassVar[tuple[int, int]] = (4_000_000, 4_000_000)

    def shrink(self, ratio: float) -> float:
        """How many times smaller than the photo the network works, at this ratio."""
        return 1

    def follows_depth_size(self, ratio: float) -> bool:
        """Whether, from this ratio on, the depth's size alone sets the size that it works at."""
        return False

    @property
    def takes_hints(self) -> bool:
        return False


class ChooserSettings(_Architecture, frozen=True, tag="chooser"):
    """Five levels at 1/2 to 1/32 of the working size; all but the last choose among depths.

    The working size is the photo's over `reduction`, and at most `working_ratio` times the depth's
    unless that is under `least_side`. A level repeats its choice `rounds` times. `steepness`
    sharpens the last choice, outside training. A pixel may keep its own reading unless the ratio
    is over `keeps_up_to`. With `follows_slopes`, a neighbour's depth may be carried along its
    slope. With `sees_proportions`, the options are also shown in proportion to each other, which
    tells where in a step a reading lies. `hinted` adds DINOv2's features.
    """

    tileable: ClassVar[bool] = True
    self_aligns: ClassVar[bool] = True
    averages_over_time: ClassVar[bool] = True
    works_in_logs: ClassVar[bool] = True
    symmetric: ClassVar[bool] = True

    widths: tuple[Width, Width, Width, Width, Width] = (32, 48, 64, 96, 96)
    inner_widths: tuple[Width, Width, Width, Width, Width] = (16, 32, 64, 96, 96)
    encoder_blocks: tuple[Count, Count, Count, Count, Count] = (0, 1, 1, 2, 2)
    decoder_blocks: tuple[Count, Count, Count, Count] = (1, 1, 1, 1)
    rounds: tuple[Positive, Positive, Positive, Positive] = (1, 1, 2, 3)
    reduction: Literal[1, 2] = 1
    working_ratio: Positive = 4
    least_side: Positive = 320
    steepness: Annotated[float, msgspec.Meta(ge=1)] = 1.0
    keeps_up_to: Annotated[float, msgspec.Meta(ge=1)] | None = None
    follows_slopes: bool = False
    sees_proportions: bool = False
    hinted: bool = False

    def shrink(self, ratio: float) -> float:
        return max(self.reduction, ratio / self.working_ratio)

    @property
    def takes_hints(self) -> bool:
        return self.hinted


class LiftSettings(_Architecture, frozen=True, tag="lift"):
    """A U-Net whose levels lie at 1/2, 1/4, ... of the working size.

    That is the photo's size over `reduction`, and at most `working_ratio` times the depth's.
    """

    tileable: ClassVar[bool] = True
    self_aligns: ClassVar[bool] = True
    averages_over_time: ClassVar[bool] = True
    ratio_slack: ClassVar[float] = 1.05

    widths: tuple[Positive, ...] = (32, 48, 64, 96)
    encoder_blocks: tuple[Count, ...] = (0, 1, 1, 3)
    decoder_blocks: tuple[Count, ...] = (1, 1, 1)
    cell: Literal[4, 8, 16, 32] = 8
    bounded: bool = True
    working_ratio: Positive | None = None
    reduction: Literal[1, 2] = 1
    shuffles: bool = True
    matching_step: Literal[0, 2, 4] = 0
    two_surfaces: bool = False
    diffusion: tuple[Positive, ...] = ()
    steepens: bool = False
    back_projects: bool = False
    symmetric: bool = False

    def __post_init__(self) -> None:
        if not len(self.widths) == len(self.encoder_blocks) == len(self.decoder_blocks) + 1:
            raise ValueError(
                "encoder_blocks needs one entry per width, and decoder_blocks one fewer"
            )
        if self.matching_step and len(self.widths) <= MATCH_LEVEL:
            raise ValueError(f"matching needs more than {MATCH_LEVEL} widths")
        if self.symmetric and any(width % SYMMETRIC_GROUP for width in self.widths):
            raise ValueError(f"a symmetric network's widths must divide by {SYMMETRIC_GROUP}")

    def shrink(self, ratio: float) -> float:
        return max(self.reduction, ratio / (self.working_ratio or math.inf))

    def follows_depth_size(self, ratio: float) -> bool:
        return self.working_ratio is not None and ratio >= self.working_ratio * self.reduction


class C2pdSettings(_Architecture, frozen=True, tag="c2pd"):
    """The defaults are the released network; the other values are the paper's ablations, or
    belong to our lite extractor: its `widths`, and whether it is `symmetric`."""

    ratio_slack: ClassVar[float] = math.inf
    shrinks_fine_depth: ClassVar[bool] = True

    extractor: Literal["resnet50", "lite"] = "resnet50"
    operator: Literal["capo", "residual"] = "capo"
    length: Annotated[int, msgspec.Meta(ge=2, le=15)] = 4
    directions: Literal["shared", "unshared", "horizontal", "vertical"] = "shared"
    widths: tuple[Width, Width, Width, Width] = (16, 32, 48, 64)
    symmetric: bool = False

    def __post_init__(self) -> None:
        if self.symmetric and self.extractor != "lite":
            raise ValueError("only the lite extractor can be symmetric")


class MomnetSettings(_Architecture, frozen=True, tag="momnet"):
    """The defaults are the full network. With no `orders` there is no matching. Matches are sought
    within `reach` depth pixels, or in the whole photo if that is 0."""

    frame: ClassVar[Literal["photo", "depth"]] = "depth"
    # Matching takes time with the square of the depth map's pixels.
    max_pixels: ClassVar[tuple[int, int]] = (16_000_000, 100_000)

    scale: Literal[2, 4, 8, 16, 32] = 8
    width: Width = 256
    iterations: Positive = 3
    blocks: Positive = 4
    top_k: Annotated[int, msgspec.Meta(ge=1, le=8)] = 3
    orders: frozenset[Literal[0, 1, 2]] = frozenset({0, 1, 2})
    aggregation: bool = True
    detector: bool = True
    reach: Annotated[int, msgspec.Meta(ge=0, le=8)] = 0
    symmetric: bool = False

    def __post_init__(self) -> None:
        if self.symmetric and self.width % (4 * SYMMETRIC_GROUP):
            raise ValueError(f"a symmetric MOMNet's width must divide by {4 * SYMMETRIC_GROUP}")


Architecture = ChooserSettings | LiftSettings | C2pdSettings | MomnetSettings

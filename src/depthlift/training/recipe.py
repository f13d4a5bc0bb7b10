"""A recipe: everything that decides what a training run produces."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from depthlift.core.architectures import HINT_CELL, Architecture, MomnetSettings
from depthlift.core.errors import RecipeError, reading
from depthlift.core.settings import Count, Positive, Settings

Amount = Annotated[float, Meta(ge=0)]
AboveZero = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, le=1)]


class SceneSettings(Settings, frozen=True):
    """Generated scenes. A run draws from the newest `pool` of an endless series."""

    share: AboveZero = 1.0
    rooms: Share = 0.0
    size: Annotated[int, Meta(ge=64, le=2048)] = 256
    pool: Positive = 256
    crops_per_scene: Positive = 32
    wander: Amount = 0.0
    softness: Amount = 0.0
    textures: str | None = None
    second_views: Share = 0.0
    parallax: AboveZero = 16.0
    realign: bool = False


class WorldSettings(Settings, frozen=True):
    """Ray-traced places. Both paths are relative to the data folder: `furniture` holds Sweet Home
    3D's libraries, and `cache` keeps each of the `count` worlds once it has been rendered."""

    furniture: str
    cache: str
    share: AboveZero = 1.0
    count: Positive = 900
    size: Annotated[int, Meta(ge=64, le=2048, multiple_of=HINT_CELL)] = 352


class Folder(Settings, frozen=True):
    """A data set on disk, its path relative to the data folder."""

    path: str
    share: AboveZero = 1.0
    shrink: Annotated[float, Meta(ge=1)] = 1.0
    gap: Count = 0
    limit: Positive | None = None


class Data(Settings, frozen=True):
    """`inverted`, `unguided` and `unhinted` are the shares of crops that hold disparity, have no
    photo to trust, and have their hints withheld. With `plain`, crops are taken anywhere and keep
    their colours; otherwise busy ones are preferred, and colour channels are shuffled. `noise` is
    the greatest deviation added to coarse depth, as a share of the crop's range. A `drifted` share
    of the photos is moved, by up to about `drift` pixels."""

    ratios: Annotated[tuple[Annotated[float, Meta(ge=1, le=32)], ...], Meta(min_length=1)] = (8,)
    input: Literal["any", "sensor", "bicubic"] = "sensor"
    crop: Annotated[int, Meta(ge=32)] = 128
    batch: Positive = 8
    inverted: Share = 0.0
    unguided: Share = 0.0
    unhinted: Share = 0.0
    drift: Amount = 0.0
    drifted: Share = 1.0
    noise: Amount = 0.0
    plain: bool = False
    scenes: SceneSettings | None = None
    worlds: WorldSettings | None = None
    train: tuple[Folder, ...] = ()
    validation: tuple[Folder, ...] = ()

    def __post_init__(self) -> None:
        if not (self.scenes or self.worlds or self.train):
            raise ValueError("give [data.scenes], [data.worlds] or at least one [[data.train]]")
        if self.worlds and (self.input != "any" or self.worlds.size < self.crop):
            raise ValueError('[data.worlds] needs input = "any", and a size of at least the crop')
        if self.crop < 2 * max(self.ratios):
            raise ValueError("crop must be at least twice the greatest ratio")


class Loss(Settings, frozen=True):
    """The weight of each term. `relative` divides each crop's loss by interpolation's RMSE.
    `robust` is the loss on log depth that `robust_loss.py` describes."""

    l1: Amount = 1.0
    rmse: Amount = 0.0
    gradient: Amount = 0.0
    hessian: Amount = 0.0
    flying: Amount = 0.0
    confidence: Amount = 0.0
    relative: bool = False
    robust: Amount = 0.0


class Optimiser(Settings, frozen=True):
    """Adam, and Muon for the inner convolutions if `muon_rate` is set. A `clip` of 0 is none."""

    rate: AboveZero = 1e-3
    muon_rate: Amount = 0.0
    momentum: Annotated[float, Meta(ge=0, lt=1)] = 0.95
    weight_decay: Amount = 0.0
    clip: Amount = 1.0
    warmup: Share = 0.01
    decay: Share = 0.7


class Budget(Settings, frozen=True):
    """The run ends at whichever comes first."""

    steps: Positive | None = None
    minutes: AboveZero | None = None
    checkpoint_every: Positive = 1000

    def __post_init__(self) -> None:
        if self.steps is None and self.minutes is None:
            raise ValueError("give steps or minutes")

    def spent(self, steps: int, seconds: float) -> float:
        by_steps = steps / self.steps if self.steps else 0
        by_time = seconds / 60 / self.minutes if self.minutes else 0
        return max(by_steps, by_time)


class Recipe(Settings, frozen=True, kw_only=True):
    """`network` describes a new network, and `start_from` names weights to fine-tune. With both,
    the new network takes the layers that it shares with those weights. `compile` spends minutes
    and needs a C++ compiler, to make every step faster. With `replay`, a GPU records the step."""

    format: Literal[1] = 1
    seed: Count = 0
    network: Architecture | None = None
    start_from: str | None = None
    imagenet_encoder: str | None = None
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    compile: bool = False
    replay: bool = False
    data: Data
    loss: Loss = Loss()
    optimiser: Optimiser = Optimiser()
    budget: Budget

    def __post_init__(self) -> None:
        if self.network is None and self.start_from is None:
            raise ValueError("give [network] or start_from")
        if isinstance(self.network, MomnetSettings):
            scale = self.network.scale
            if set(self.data.ratios) != {scale} or self.data.crop % scale:
                raise ValueError(f"MOMNet at scale {scale} needs that ratio, and a crop it divides")


def read_recipe(path: Path) -> Recipe:
    with reading(path, "the recipe", RecipeError):
        return msgspec.convert(_tables(path, ()), Recipe)


def _tables(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    """The file's settings, laid over those of the recipe it `extends`."""
    if path.resolve() in children:
        raise RecipeError(f"the recipe {path} extends itself")
    with reading(path, "the recipe", RecipeError):
        own = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if "extends" not in own:
        return own
    base = _tables(path.parent / own.pop("extends"), (*children, path.resolve()))
    if "start_from" in own and "network" not in own:
        base.pop("network", None)
    return _merged(base, own)


def _merged(base: Any, own: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    return base | {key: _merged(base.get(key), value) for key, value in own.items()}

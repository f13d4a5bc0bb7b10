"""The named models: a card each in `models/`, beside the weights that ship."""

import math
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from depthlift.core.errors import ModelError
from depthlift.core.settings import Settings

MODELS = Path(__file__).with_name("models")
TYPICAL_RATIO = 8


class Card(Settings, frozen=True, kw_only=True):
    """`scales` lists the ratios that have weights of their own; with none, one file takes all.

    `parameters` is counted at x8: MOMNet's encoder and head grow with the scale. `scores` are
    RMSEs, and `field_scores` are errors on real faults, as shares of the best classical fill's.
    """

    format: Literal[1] = 1
    name: str
    purpose: str
    parameters: int = 0
    scales: tuple[int, ...] = ()
    frame: Literal["photo", "depth"] = "photo"
    tileable: bool = False
    self_aligns: bool = False
    averages_over_time: bool = False
    training_data: str = ""
    terms: str = ""
    other_weights: str = ""
    scores: dict[str, float] = {}  # noqa: RUF012
    field_scores: dict[str, float] = {}  # noqa: RUF012

    def weights(self, ratio: float) -> Path:
        """The shipped file whose scale is closest to `ratio`."""
        if not self.scales:
            return MODELS / f"{self.name}.onnx"
        scale = min(self.scales, key=lambda scale: abs(math.log(scale / ratio)))
        return MODELS / f"{self.name}-x{scale}.onnx"


@cache
def all_cards() -> dict[str, Card]:
    cards = (msgspec.toml.decode(path.read_bytes(), type=Card) for path in MODELS.glob("*.toml"))
    return {card.name: card for card in sorted(cards, key=lambda card: card.name)}


def find_card(model: str | Path) -> Card | None:
    """The card of a named model, or None for a weights file. NAME-x8 picks one scale of it."""
    cards = all_cards()
    for card in cards.values():
        if model == card.name:
            return card
        for scale in card.scales:
            if model == f"{card.name}-x{scale}":
                return msgspec.structs.replace(card, scales=(scale,))
    if not Path(model).is_file():
        raise ModelError(f"{model} is neither a weights file nor one of: {', '.join(cards)}")
    return None


def find_weights(model: str | Path, ratio: float = TYPICAL_RATIO) -> Path:
    card = find_card(model)
    if card is None:
        return Path(model)
    if not card.parameters:
        raise ModelError(f"{card.name} is not a network, and has no weights")
    path = card.weights(ratio)
    if not path.exists():
        raise ModelError(
            f"{card.name} is too large to ship with weights: train some with `depthlift train "
            f"recipes/{path.stem}.toml` and pass that file as the model. {card.other_weights}"
        )
    return path

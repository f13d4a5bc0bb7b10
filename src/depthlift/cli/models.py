"""`depthlift models`."""

from depthlift.cli.output import print_table


def models(*, json: bool = False) -> None:
    """List each model's purpose, size, training data and scores.

    Args:
        json: Print the cards as JSON.
    """
    import msgspec

    from depthlift.runtime.cards import all_cards

    cards = list(all_cards().values())
    if json:
        print(msgspec.json.encode(cards).decode())
        return
    for card in cards:
        facts = {
            "parameters": f"{card.parameters / 1e6:.2f} M" if card.parameters else "",
            "scales": ", ".join(f"x{scale}" for scale in card.scales) or "any",
            "frame": card.frame,
            "trained on": card.training_data,
            "terms": card.terms,
            "error / best fill's": _listed(card.field_scores),
            "RMSE": _listed(card.scores),
        }
        print_table([card.name, card.purpose], (fact for fact in facts.items() if fact[1]))


def _listed(scores: dict[str, float]) -> str:
    return ", ".join(f"{test} {score:.2f}" for test, score in scores.items())

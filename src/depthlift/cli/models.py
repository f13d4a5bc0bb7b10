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
            "scales": ", ".join(f"x{scale}" for scale in card.scales) or "any, from 1 to 32",
            "frame": card.frame,
            "trained on": card.training_data,
            "terms": card.terms,
            "RMSE": ", ".join(f"{test} {rmse:.2f}" for test, rmse in card.scores.items()),
        }
        print_table([card.name, card.purpose], (fact for fact in facts.items() if fact[1]))

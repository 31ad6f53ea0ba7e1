"""The shipped strategy card: its strength, and what each of its rules is worth."""

from findings.desk import Desk
from findings.figures import percent, variants, win_rate
from scatlab.calibration.card.page import write_card_page
from scatlab.game.rules import DEFAULT_RULES
from scatlab.hint.advice.card_tips import corrected_tips
from scatlab.hint.net.model import load_model


def section(desk: Desk) -> str:
    fields = desk.play("card-fields")
    rules = desk.play("card-rules")
    card = load_model(None).card
    write_card_page(card, DEFAULT_RULES, desk.path("card.html"))
    desk.expect("the card is above par in every cell", (fields.ranking["low"] > fields.ranking["par"]).all())
    strength = [
        {"Players": players, "Par": f"{1 / players:.1%}"}
        | {
            f"Against `{field}`": percent(win_rate(fields.ranking, field=field, players=players))
            for field in fields.ranking["field"].unique()
        }
        for players in fields.ranking["players"].unique().tolist()
    ]
    return desk.write(
        "card", tips=corrected_tips(card), strength=strength, rules=variants(rules, "field", "Against `{}`")
    )

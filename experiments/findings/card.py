"""The shipped strategy card: its strength, and what each of its rules is worth."""

from findings.figures import percent, variants, win_rate
from findings.runner import StudyRunner
from scatlab.calibration.card.page import write_card_page
from scatlab.game.rules import DEFAULT_RULES
from scatlab.hint.advice.card_tips import corrected_tips
from scatlab.hint.net.model import load_model


def section(runner: StudyRunner) -> str:
    fields = runner.play("card-fields")
    rules = runner.play("card-rules")
    card = load_model(None).card
    write_card_page(card, DEFAULT_RULES, runner.path("card.html"))
    runner.expect("the card is above par in every cell", (fields.ranking["low"] > fields.ranking["par"]).all())
    strength = [
        {"Players": players, "Par": f"{1 / players:.1%}"}
        | {
            f"Against `{field}`": percent(win_rate(fields.ranking, field=field, players=players))
            for field in fields.ranking["field"].unique()
        }
        for players in fields.ranking["players"].unique().tolist()
    ]
    return runner.write(
        "card", tips=corrected_tips(card), strength=strength, rules=variants(rules, "field", "Against `{}`")
    )

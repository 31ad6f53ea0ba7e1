"""The shipped strategy card: its strength, and what each of its rules is worth."""

from findings.figures import gains_on_first, percent, win_rate
from findings.runner import StudyRunner
from scatlab.calibration.card.page import write_card_page
from scatlab.game.rules import DEFAULT_RULES
from scatlab.hint.advice.card_tips import corrected_tips
from scatlab.hint.net.model import load_model


def section(runner: StudyRunner) -> str:
    fields = runner.play("card-fields").ranking
    rules = runner.play("card-rules")
    card = load_model(None).card
    write_card_page(card, DEFAULT_RULES, runner.path("card.html"))
    runner.expect("the card is above par in every cell", (fields["low"] > fields["par"]).all())

    strength = []
    for players in fields["players"].unique().tolist():
        row = {"Players": players, "Par": f"{1 / players:.1%}"}
        for field in fields["field"].unique():
            row[f"Against `{field}`"] = percent(win_rate(fields, field=field, players=players))
        strength.append(row)
    return runner.write(
        "card", tips=corrected_tips(card), strength=strength, rules=gains_on_first(rules, "field", "Against `{}`")
    )

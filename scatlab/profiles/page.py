"""The report of a profile."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from scatlab.files import write_file
from scatlab.pages import html
from scatlab.profiles import plots
from scatlab.profiles.tables import EVERYONE, ProfileTables
from scatlab.version import __version__

MOST_SECTIONS = 12  # players with a section of their own; the tables list everyone


def _percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:.1%}"


def _span(row: Mapping[Any, Any], spec: str, prefix: str = "") -> str:
    return f"{row[prefix + 'low']:{spec}} to {row[prefix + 'high']:{spec}}"


def _overview(profile: ProfileTables) -> html.Section:
    rows = [
        {
            "Player": row["name"],
            "Cost": f"{row['cost']:.2f}",
            "95% interval": _span(row, ".2f"),
            "Best change": row["change"] or "None",
            "It would gain": f"{row['gain']:.2f} ({_span(row, '.2f', 'gain_')})",
            "Hands": f"{row['hands']:,}",
        }
        for row in profile.players.to_dict("records")
    ]
    table = html.table(rows, caption="What mistakes cost in a hand", text_columns=("Player", "Best change"))
    note = (
        "A mistake is a move other than the Hint’s. Its cost is how far it lowers the chance of winning the game, as "
        "the Hint judges it: a cost of 1.00 takes a 25% chance down to 24% in each hand."
    )
    return html.Section("The players", tables=[table], note=note)


def _predictions(profile: ProfileTables) -> html.Section:
    rows = [
        {
            "Player": row["name"],
            "Own fit": _percent(row["share"]),
            "95% interval": _span(row, ".1%"),
            "The crowd’s fit": _percent(row["crowd"]),
            "The Hint": _percent(row["hint"]),
            "Choices": f"{row['choices']:,}",
        }
        for row in profile.predictions.query("question == 'all'").to_dict("records")
    ]
    note = (
        "The agent `player` was first fitted without every fifth hand, and then asked to predict the choices made in "
        "those hands. Two simpler guesses are shown beside it. The saved players are fitted to every hand."
    )
    table = html.table(rows, caption="Choices predicted correctly")
    return html.Section("How well the fitted players match", tables=[table], note=note)


def _player(profile: ProfileTables, player: Mapping[Any, Any]) -> html.Section:
    name = player["name"]
    habits = profile.habits[profile.habits["name"] == name].to_dict("records")

    def chart(plot: Callable[..., object], title: str, size: tuple[float, float] = (3.4, 2.0)) -> Markup:
        return html.chart(partial(plot, profile, name=name), title=title, alt=f"{title}: {name}", size=size)

    charts = [
        chart(plots.knock_habit, "Knocking"),
        chart(plots.take_habit, "Taking the top discard"),
        chart(plots.mistake_costs, "The cost of each kind of mistake", (2.6, 2.0)),
    ]
    rows = [
        {
            "Habit": row["habit"],
            "How often": _percent(row["share"]),
            "95% interval": _span(row, ".1%"),
            "The Hint": _percent(row["hint"]),
        }
        for row in habits
    ]
    table = html.table(rows, caption="Habits, beside the Hint’s in the same positions")
    note = "Shaded bands and bars are 95% intervals."
    if player["change"]:
        note = f"{player['change']}: that would gain {player['gain']:.2f} points a hand. {note}"
    return html.Section("Everyone together" if name == EVERYONE else name, charts, [table], note)


def write_profile_page(profile: ProfileTables, path: Path) -> None:
    players = profile.players.to_dict("records")
    people = len(players) - 1
    warnings = []
    if people > MOST_SECTIONS:
        warnings.append(
            f"Only the {MOST_SECTIONS} players with most hands have charts. `--json` has everyone’s figures."
        )
    own_sections = [_player(profile, player) for player in players[: MOST_SECTIONS + 1]]
    page = html.render(
        "results.html",
        name=f"The players in {Path(profile.log).name}",
        kind="profile",
        finding=profile.finding(),
        warnings=warnings,
        figures={"hands": f"{profile.hands:,}", "named players": f"{people:,}"},
        terms="A point is one percentage point of a player’s chance of winning the game, as the Hint values it.",
        sections=[_overview(profile), _predictions(profile), *own_sections],
        command=profile.command,
        facts=[("Made by", f"scatlab {__version__}")],
    )
    write_file(path, page.encode(errors="replace"))

"""A profile in words and tables, and its report."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scatlab.pages.content import Block, Chart, Page, Section, TextTable, with_interval
from scatlab.profiles.habits import EVERYONE
from scatlab.stats import Estimate, written

if TYPE_CHECKING:
    from scatlab.profiles.profiling import Profile

_MOST_SECTIONS = 12  # players with a section of their own; the tables list everyone
_MOST_PLAYERS_PRINTED = 30


def finding(profile: "Profile") -> str:
    crowd = profile.players.to_dict("records")[0]
    if not crowd["change"]:
        return "No move in this log costs anything beside the Hint’s."
    cost = Estimate.in_row(crowd, "cost").in_words(".2f", "points of the chance of winning in a hand")
    change = crowd["change"][0].lower() + crowd["change"][1:]
    return f"These players’ mistakes cost each of them {cost}. The change that would gain them most: {change}."


def _players(profile: "Profile") -> TextTable:
    rows = [
        {
            "Player": row["name"],
            "Hands": f"{row['hands']:,}",
            **with_interval("Cost", Estimate.in_row(row, "cost"), ".2f"),
            "Predicted": written(row["predicted"], ".1%"),
            "It would gain": f"{Estimate.in_row(row, 'gain', 'gain_'):.2f}",
            "Best change": row["change"] or "None",
        }
        for row in profile.players.to_dict("records")
    ]
    note = (
        "A mistake is a move other than the Hint’s. A cost of 1.00 takes a 25% chance of winning the game down to 24% "
        "in each hand. “Predicted” is how many choices the fitted player gets right in hands that it has not seen."
    )
    return TextTable("What mistakes cost in a hand", rows, words=["Best change"], note=note)


def details(profile: "Profile") -> Iterator[Block]:
    yield _players(profile).head(_MOST_PLAYERS_PRINTED)
    if profile.file:
        yield f"To play against the whole crowd: scatlab run hint {shlex.quote(profile.players['agent'][0])}"
        if len(profile.players) > 1:
            yield "Add ,name=NAME to that agent for one person."


def _predictions(profile: "Profile") -> Section:
    rows = [
        {
            "Player": row["name"],
            **with_interval("Predicted", Estimate.in_row(row, "share"), ".1%"),
            "By the crowd’s fit": written(row["crowd"], ".1%"),
            "By the Hint": written(row["hint"], ".1%"),
            "Choices": f"{row['choices']:,}",
        }
        for row in profile.predictions.query("question == 'all'").to_dict("records")
    ]
    note = (
        "The agent `player` was first fitted without every fifth hand, and then asked to predict the choices made in "
        "those hands. Two simpler guesses are shown beside it. The saved players are fitted to every hand."
    )
    return Section("How well the fitted players match", [], [TextTable("Choices predicted correctly", rows)], note)


def _player(profile: "Profile", player: Mapping[Any, Any]) -> Section:
    from scatlab.profiles import plots

    name = player["name"]

    def chart(plot: Callable[..., object], title: str, size: tuple[float, float] = (3.4, 2.0)) -> Chart:
        return Chart(partial(plot, profile, name=name), title, alt=f"{title}: {name}", size=size)

    charts = [
        chart(plots.knock_habit, "Knocking"),
        chart(plots.take_habit, "Taking the top discard"),
        chart(plots.mistake_costs, "The cost of each kind of mistake", (2.6, 2.0)),
    ]
    rows = [
        {
            "Habit": row["habit"],
            **with_interval("How often", Estimate.in_row(row, "share"), ".1%"),
            "The Hint": written(row["hint"], ".1%"),
        }
        for row in profile.habits[profile.habits["name"] == name].to_dict("records")
    ]
    table = TextTable("Habits, beside the Hint’s in the same positions", rows)
    note = "Shaded bands and bars are 95% intervals."
    if player["change"]:
        note = f"{player['change']}: that would gain {player['gain']:.2f} points a hand. {note}"
    return Section("Everyone together" if name == EVERYONE else name, charts, [table], note)


def page(profile: "Profile") -> Page:
    players = profile.players.to_dict("records")
    people = len(players) - 1
    left_out = f"Only the {_MOST_SECTIONS} players with most hands have charts. `--json` has everyone’s figures."
    return Page(
        name=f"The players in {Path(profile.log).name}",
        kind="profile",
        figures={"hands": f"{profile.hands:,}", "named players": f"{people:,}"},
        sections=[
            Section("The players", tables=[_players(profile)], note=left_out if people > _MOST_SECTIONS else ""),
            _predictions(profile),
            *(_player(profile, player) for player in players[: _MOST_SECTIONS + 1]),
        ],
        command=profile.command,
        facts=[],
        terms="A point is one percentage point of a player’s chance of winning the game, as the Hint values it.",
    )

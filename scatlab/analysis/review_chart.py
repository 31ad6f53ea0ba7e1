"""The chart of a review: the chance of winning one game, step by step."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scatlab.analysis.luck import CARDS, OTHER_MOVES, OWN_MOVES
from scatlab.errors import ScatlabError
from scatlab.files import replacing
from scatlab.pages import shapes, style

_CAUSE_LOOKS = {
    CARDS: ("The cards", style.GREY, 1.5),
    OWN_MOVES: ("Own moves", style.RED, 3.5),
    OTHER_MOVES: ("The others’ moves", style.BLUE, 3.5),
}
_MOST_HAND_LABELS = 16


def _player_name(steps: pd.DataFrame) -> str:
    first = steps.iloc[0]
    return f"Seat {first['seat']}" if pd.isna(first["agent"]) else f"{first['agent']} (seat {first['seat']})"


def _draw_one_player(ax: Axes, steps: pd.DataFrame) -> None:
    """A staircase, in which each rise or fall has the colour of its cause."""
    chances = steps["chance"] / 100
    before = chances - steps["change"] / 100
    ax.plot(steps["step"], chances, drawstyle="steps-post", color=style.GREY, linewidth=1.5)
    for cause, (name, colour, width) in _CAUSE_LOOKS.items():
        own = steps["cause"] == cause
        total = f"{steps['change'][own].sum():+z.0f}".replace("-", "−")
        ax.vlines(steps["step"][own], before[own], chances[own], colour, linewidth=width, label=f"{name} {total}")
    style.legend(ax, title=style.plain(f"{_player_name(steps)}: points gained and lost", width=60, lines=1))


def _draw_players(ax: Axes, game: pd.DataFrame) -> None:
    for index, (_, steps) in enumerate(game.groupby("seat")):
        colour = style.series(index)["color"]
        dashes = style.DASHES[index % len(style.DASHES)]
        label = style.plain(_player_name(steps), width=30, lines=1)
        ax.step(steps["step"], steps["chance"] / 100, where="post", color=colour, linestyle=dashes, label=label)
    style.legend(ax)


def _mark_hands(ax: Axes, game: pd.DataFrame) -> None:
    hands = game.groupby("number")["step"].agg(["min", "max"])
    for _, (first, last) in hands.iloc[1::2].iterrows():
        ax.axvspan(first - 0.5, last + 0.5, color=style.BLANK, zorder=0)
    labelled = hands.iloc[:: 1 + len(hands) // _MOST_HAND_LABELS]
    ax.set_xticks(labelled.mean(axis=1), [str(number + 1) for number in labelled.index])


def _first_game(steps: pd.DataFrame) -> pd.DataFrame:
    """Several games start on one line of a log that is an array. Each starts again from step 0."""
    places = [steps["file"], steps["line"], steps["game"].map(str)]
    rows = steps[steps.groupby(places, dropna=False, sort=False).ngroup() == 0]
    return rows[(rows["step"] == 0).groupby(rows["seat"]).cumsum() <= 1]


def win_chances(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The first game in `scatlab.review(log, by="step")`. For one player, each change is coloured by its cause."""
    if not isinstance(steps, pd.DataFrame) or "step" not in steps:
        raise ScatlabError('this plot takes the rows of scatlab.review(log, by="step")')
    ax = shapes.axes(ax, "y")
    if steps.empty:
        return shapes.say_empty(ax, "There is no game to show")
    game = _first_game(steps)
    if game["seat"].nunique() == 1:
        _draw_one_player(ax, game)
    else:
        _draw_players(ax, game)
    _mark_hands(ax, game)
    ax.set(xlabel="Hand", ylabel="Chance of winning the game", xlim=(-1, game["step"].max() + 1), ylim=(-0.02, 1.02))
    style.percent(ax.yaxis, 6)
    return ax


def save_chart(steps: pd.DataFrame, path: Path) -> None:
    """The ending of the file's name gives the format."""
    with style.page_look(), replacing(path) as temporary:
        figure = Figure((8, 4), layout="constrained")
        win_chances(steps, figure.subplots())
        figure.savefig(temporary, format=path.suffix[1:].lower(), dpi=130)

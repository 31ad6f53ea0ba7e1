"""`scatlab.review`: graded moves, and games split into luck and skill."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from heapq import nlargest
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from scatlab import values
from scatlab.analysis.review_rows import (
    GameRow,
    LoggedHand,
    MoveRow,
    SplitGame,
    StepRow,
    choose_hands,
    games_in,
    move_rows,
    split_games,
)
from scatlab.errors import ScatlabError, keeping_notes, note, notes_so_far
from scatlab.files import PathLike
from scatlab.folders import claimed_file
from scatlab.game.record_files import Log
from scatlab.hint.advice.advisor import Advisor
from scatlab.hint.net.model import ModelLike

if TYPE_CHECKING:
    import pandas as pd

ROW_TYPES: dict[str, type[MoveRow | GameRow | StepRow]] = {"move": MoveRow, "game": GameRow, "step": StepRow}
CHART_ENDINGS = (".png", ".svg", ".pdf")
Row = MoveRow | GameRow | StepRow
_cost = attrgetter("cost")


def costliest_first(rows: Iterable[MoveRow], most: int | None) -> list[MoveRow]:
    return sorted(rows, key=_cost, reverse=True) if most is None else nlargest(most, rows, key=_cost)


def _claimed_chart(chart: PathLike, overwrite: bool) -> AbstractContextManager[Path]:
    if Path(chart).suffix.lower() not in CHART_ENDINGS:
        raise ScatlabError(f"the name of the chart must end in {', '.join(CHART_ENDINGS)}: {chart}")
    return claimed_file(chart, overwrite)


class Review:
    """A request, checked. The log is read as the rows are asked for, so a long one need not fit in memory."""

    def __init__(
        self,
        hands: Iterator[LoggedHand],
        hint: Advisor,
        by: object,
        worst: object,
        chart: PathLike | None,
        overwrite: bool,
    ) -> None:
        self.by = values.choice(by, "kind of row", list(ROW_TYPES))
        self.worst = None if worst is None else values.whole(worst, "worst", 1, 10**9)
        if self.worst and self.by != "move":
            raise ScatlabError(f"worst picks moves, so it does not go with a review by {self.by}")
        self.hint = hint
        self.hands = hands if chart is None else self._charted(hands, _claimed_chart(chart, overwrite))

    def _charted(self, hands: Iterator[LoggedHand], claim: AbstractContextManager[Path]) -> Iterator[LoggedHand]:
        """Passes the hands on, and then draws the first game."""
        import pandas as pd

        from scatlab.analysis.review_chart import save_chart

        with claim as path:
            every_hand = list(hands)
            yield from every_hand
            games = list(games_in(every_hand))
            first = min(games, key=lambda game: game[0].line, default=None)
            steps = SplitGame(first, self.hint).step_rows() if first else []
            save_chart(pd.DataFrame(steps, columns=StepRow._fields), path)
        if len(games) > 1:
            note(f"The chart shows the first of {len(games):,} games. Choose another with --game.")

    def rows(self) -> list[Row]:
        if self.by == "move":
            return list(costliest_first(move_rows(self.hands, self.hint), self.worst))
        rows: list[Row] = []
        for game in split_games(self.hands, self.hint):
            rows.extend(game.game_rows() if self.by == "game" else game.step_rows())
        return sorted(rows, key=attrgetter("line"))


@keeping_notes()
def review(
    path: Log,
    *,
    seat: int | None = None,
    agent: str | None = None,
    game: object = None,
    by: str = "move",
    worst: int | None = None,
    chart: PathLike | None = None,
    overwrite: bool = False,
    skip_bad: bool = False,
    level: str = "best",
    model: ModelLike = None,
) -> "pd.DataFrame":
    """Reviews a file of records, or a list of them.

    By "move" there is a row for each move, the costliest first. By "game" there is one for each player of each game,
    with what the cards and the moves did to their chance of winning. By "step" that chance is followed move by move.
    """
    import pandas as pd

    hands = choose_hands(path, seat=seat, agent=agent, game=game, skip_bad=skip_bad)
    request = Review(hands, Advisor(model, level=level), by, worst, chart, overwrite)
    frame = pd.DataFrame(request.rows(), columns=ROW_TYPES[request.by]._fields)
    if request.by == "move":
        frame["hand"] = [" ".join(cards) for cards in frame["hand"]]
    frame.attrs["caveats"] = [*notes_so_far(), *frame["note"].dropna().unique()]
    return frame

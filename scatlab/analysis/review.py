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
    MoveRow,
    SplitGame,
    StepRow,
    choose_hands,
    games_to_split,
    move_rows,
    split_games,
)
from scatlab.errors import ScatlabError, keeping_notes, note, notes_so_far
from scatlab.files import PathLike
from scatlab.folders import claimed_file
from scatlab.game.logs import Log, LoggedHand, LogLike
from scatlab.hint.advice.advisor import Advisor
from scatlab.hint.net.model import ModelLike
from scatlab.threads import thread_count

if TYPE_CHECKING:
    import pandas as pd

Row = MoveRow | GameRow | StepRow
ROW_TYPES: dict[str, type[Row]] = {"move": MoveRow, "game": GameRow, "step": StepRow}
CHART_ENDINGS = (".png", ".svg", ".pdf")
_cost = attrgetter("cost")


def costliest_first(rows: Iterable[MoveRow], most: int | None) -> list[MoveRow]:
    return sorted(rows, key=_cost, reverse=True) if most is None else nlargest(most, rows, key=_cost)


def _claimed_chart(chart: PathLike, overwrite: bool) -> AbstractContextManager[Path]:
    if Path(chart).suffix.lower() not in CHART_ENDINGS:
        raise ScatlabError(f"the name of the chart must end in {', '.join(CHART_ENDINGS)}: {chart}")
    return claimed_file(chart, overwrite)


class Review:
    """A request, checked. The log is read when the rows are asked for."""

    def __init__(
        self,
        hands: Iterator[LoggedHand],
        hint: Advisor,
        by: str,
        worst: int | str | None,
        chart: PathLike | None,
        overwrite: bool,
        threads: int | None = None,
    ) -> None:
        self.by = values.choice(by, "kind of row", list(ROW_TYPES))
        self.worst = None if worst is None else values.whole(worst, "worst", 1, 10**9)
        if self.worst and self.by != "move":
            raise ScatlabError(f"worst picks moves, so it does not go with a review by {self.by}")
        self.hint = hint
        self._threads = thread_count(threads)
        self.hands = hands if chart is None else self._charted(hands, _claimed_chart(chart, overwrite))

    def _charted(self, hands: Iterator[LoggedHand], claim: AbstractContextManager[Path]) -> Iterator[LoggedHand]:
        """Draws the first game, and then passes the hands on."""
        import pandas as pd

        from scatlab.analysis.review_chart import save_chart

        with claim as path:
            every_hand = list(hands)
            games = games_to_split(every_hand)
            steps = [row for game in split_games(games[:1], self.hint, self._threads) for row in game.step_rows()]
            save_chart(pd.DataFrame(steps, columns=StepRow._fields), path)
        if len(games) > 1:
            note(f"The chart shows the first of {len(games):,} games. Choose another with --game.")
        yield from every_hand

    def split(self, hands: Iterable[LoggedHand]) -> Iterator[SplitGame]:
        return split_games(games_to_split(hands), self.hint, self._threads)

    def rows(self) -> list[Row]:
        if self.by == "move":
            return list(costliest_first(move_rows(self.hands, self.hint), self.worst))
        rows: list[Row] = []
        for game in self.split(self.hands):
            rows.extend(game.game_rows() if self.by == "game" else game.step_rows())
        return rows


@keeping_notes()
def review(
    path: LogLike,
    *,
    seat: int | None = None,
    agent: str | None = None,
    game: int | str | None = None,
    by: str = "move",
    worst: int | None = None,
    chart: PathLike | None = None,
    overwrite: bool = False,
    skip_bad: bool = False,
    level: str = "best",
    model: ModelLike = None,
    threads: int | None = None,
) -> "pd.DataFrame":
    """Reviews a file of records, a folder, a record, or a list of any one of those.

    By "move" there is a row for each move, the costliest first. By "game" there is one for each player of each game,
    with what the cards and the moves did to their chance of winning. By "step" that chance is followed move by move.
    """
    import pandas as pd

    hands = choose_hands(Log(path, skip_bad=skip_bad), seat=seat, agent=agent, game=game)
    request = Review(hands, Advisor(model, level=level), by, worst, chart, overwrite, threads)
    frame = pd.DataFrame(request.rows(), columns=ROW_TYPES[request.by]._fields)
    if request.by == "move":
        frame["hand"] = [" ".join(cards) for cards in frame["hand"]]
    frame.attrs["caveats"] = [*notes_so_far(), *frame["note"].dropna().unique()]
    return frame

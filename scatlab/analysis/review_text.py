"""What `scatlab review` prints for people."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from scatlab.analysis.luck import CARDS, OTHER_MOVES, OWN_MOVES
from scatlab.analysis.review import Review, costliest_first
from scatlab.analysis.review_rows import NEEDS_EVERY_CARD, GameRow, MoveRow, SplitGame, StepRow, move_rows
from scatlab.game.cards import parse_card, parse_cards, symbols
from scatlab.game.logs import LoggedHand
from scatlab.game.story import one_line, place_in_log, seat_name
from scatlab.hint.advice.phrases import move_in_words
from scatlab.hint.advice.reviews import BEST, GRADES
from scatlab.pages.content import Block, TextTable
from scatlab.stats import Estimate, mean

SHOWN = 10
MOST_HANDS_SPLIT_UNASKED = 50  # a few seconds of rollouts
_CAUSE_NAMES = {CARDS: "the cards", OWN_MOVES: "own moves", OTHER_MOVES: "others’ moves"}


def _player(row: MoveRow | GameRow) -> str:
    """People change seats between games, so only a player with no name goes by the seat."""
    return f"Seat {row.seat}" if row.agent is None else one_line(row.agent)


def _mistake(row: MoveRow) -> Iterator[str]:
    top = parse_card(row.top) if row.top else None
    seen = f"top discard {top.symbol}" if top else f"drew {parse_card(row.drawn).symbol}"
    place = f"{place_in_log(row.file, row.line, row.game, row.number)}, turn {row.turn}"
    yield f"{row.grade.capitalize()}, {row.cost:.2f} points. {place}, {seat_name(row.seat, row.agent)}"
    yield f"  Held {symbols(parse_cards(row.hand))}, {seen}. Played: {move_in_words(row.move, top)}."
    yield f"  Better: {row.reason}"
    yield ""


def _mean(rows: Sequence[tuple[int, GameRow]], column: str) -> Estimate:
    """Each row has its game's number. Seats of a game that share a name go together, so the game is the sample."""
    return mean([getattr(row, column) for _, row in rows], [game for game, _ in rows])


def _step_in_words(row: StepRow, names: Sequence[str | None]) -> str:
    hand = f"Hand {row.number + 1}"
    if row.mover is None:
        return f"{hand}, the {row.event}"
    action, _, card = row.event.partition(" ")
    deeds = {"stock": "goes to the stock", "take": "takes the discard", "knock": "knocks", "pat": "stands pat"}
    deed = f"{action}s {parse_card(card).symbol}" if card else deeds[action]
    return f"{hand}, turn {row.turn}: {seat_name(row.mover, names[row.mover])} {deed}"


class ReviewText:
    """Counts as the rows go by, so that a long log need not be held. `notes` is whole once the blocks are read."""

    def __init__(self, review: Review) -> None:
        self.notes: dict[str | None, None] = {}
        self._review = review
        self._grades: dict[str, Counter[str]] = defaultdict(Counter)
        self._costs: dict[str, float] = defaultdict(float)
        self._first_hands: list[LoggedHand] = []

    def blocks(self) -> Iterator[Block]:
        if self._review.by == "move":
            return self._moves()
        games = self._review.split(self._review.hands)
        return self._games(games) if self._review.by == "game" else self._steps(games)

    def _keeping_first(self, hands: Iterable[LoggedHand]) -> Iterator[LoggedHand]:
        for logged in hands:
            if len(self._first_hands) <= MOST_HANDS_SPLIT_UNASKED:
                self._first_hands.append(logged)
            yield logged

    def _counting_mistakes(self, rows: Iterable[MoveRow]) -> Iterator[MoveRow]:
        for row in rows:
            self._grades[_player(row)][row.grade] += 1
            self._costs[_player(row)] += row.cost
            self.notes[row.note] = None
            if row.grade != BEST:
                yield row

    def _moves(self) -> Iterator[Block]:
        rows = move_rows(self._keeping_first(self._review.hands), self._review.hint)
        mistakes = costliest_first(self._counting_mistakes(rows), self._review.worst or SHOWN)
        if not self._grades:
            yield "There is no move to grade."
            return
        for mistake in mistakes:
            yield from _mistake(mistake)
        if not mistakes:
            yield "Every move was the Hint’s own."
        yield self._grade_table()
        if any(logged.hand.hidden_seats for logged in self._first_hands):
            yield NEEDS_EVERY_CARD
        elif len(self._first_hands) > MOST_HANDS_SPLIT_UNASKED:
            yield "To split these games into luck and skill, add --by game, or pick one with --game N."
        else:
            yield from self._games(self._review.split(self._first_hands))

    def _grade_table(self) -> TextTable:
        rows = [
            {
                "Player": name,
                **{word.capitalize(): f"{grades[word]:,}" for word in (BEST, *reversed(GRADES))},
                "Cost a move": f"{self._costs[name] / grades.total():.2f}",
            }
            for name, grades in sorted(self._grades.items())
        ]
        return TextTable("The moves, by grade", rows)

    def _games(self, games: Iterable[SplitGame]) -> Iterator[Block]:
        by_player: dict[str, list[tuple[int, GameRow]]] = defaultdict(list)
        count = 0
        for game in games:
            count += 1
            self.notes[game.note] = None
            for row in game.game_rows():
                by_player[_player(row)].append((count, row))
        table = [
            {
                "Player": name,
                "Games": f"{len(dict(rows)):,}",
                "At the start": f"{_mean(rows, 'start').value:.1f}%",
                **{words.capitalize(): f"{_mean(rows, cause):+.1f}" for cause, words in _CAUSE_NAMES.items()},
                "At the end": f"{_mean(rows, 'end').value:.1f}%",
            }
            for name, rows in sorted(by_player.items())
        ]
        averaged = " in the average game, with 95% intervals" if count > 1 else ""
        note = "Here all the cards are face up, so a move that was graded a mistake can turn out to have helped."
        yield TextTable(f"The chance of winning, and the points that it gained or lost{averaged}", table, note=note)

    def _steps(self, games: Iterable[SplitGame]) -> Iterator[Block]:
        for game in games:
            self.notes[game.note] = None
            for _, grouped in groupby(game.step_rows(), key=lambda row: row.seat):
                first, *later = grouped
                table = [{"Step": "At the start", "Cause": "", "Points": "", "Chance": f"{first.chance:.1f}%"}]
                table += [
                    {
                        "Step": _step_in_words(row, game.first.names),
                        "Cause": _CAUSE_NAMES[row.cause],
                        "Points": f"{row.change:+z.1f}",
                        "Chance": f"{row.chance:.1f}%",
                    }
                    for row in later
                    if row.change
                ]
                player = seat_name(first.seat, first.agent)
                place = place_in_log(first.file, first.line, first.game, None)
                yield TextTable(f"{place}: {player}", table, words=["Cause"])

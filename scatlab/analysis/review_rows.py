"""The rows of `review` for a whole log: one for each move, for each player of a game, or for each step of a game."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from scatlab import values
from scatlab.analysis.luck import CARDS, Split, follow_game, split_course
from scatlab.errors import ScatlabError, note, shown
from scatlab.game.record_files import Log, log_name, player_names, read_records
from scatlab.game.referee import Hand
from scatlab.game.rules import MAX_SEATS
from scatlab.hint.advice.advisor import Advisor
from scatlab.hint.advice.reviews import review_hand


class LoggedHand(NamedTuple):
    line: int
    record: dict[str, Any]
    hand: Hand
    names: list[str | None]  # by seat
    seats: list[int]  # those to review


class MoveRow(NamedTuple):
    line: int
    game: Any
    number: Any
    turn: int
    seat: int
    agent: str | None
    hand: list[str]
    top: str | None  # before a draw
    drawn: str | None  # after one
    move: str
    better: str
    cost: float
    grade: str
    reason: str
    note: str | None


class GameRow(NamedTuple):
    line: int  # of the game's first hand
    game: Any
    seat: int
    agent: str | None
    hands: int
    start: float
    cards: float
    own_moves: float
    other_moves: float
    end: float
    note: str | None


class StepRow(NamedTuple):
    line: int  # of the game's first hand
    game: Any
    seat: int
    agent: str | None
    step: int
    number: int  # of the hand, from 0 as in a record
    turn: int
    mover: int | None
    event: str
    cause: str
    change: float
    chance: float
    note: str | None


def choose_hands(
    log: Log, *, seat: object = None, agent: str | None = None, game: object = None, skip_bad: bool = False
) -> Iterator[LoggedHand]:
    """The hands in which this seat, this agent and this game are found, as far as they are given."""
    chosen = None if seat is None else values.whole(seat, "seat", 0, MAX_SEATS - 1)
    has_game = False
    has_player = False
    for line, record, hand in read_records(log, skip_bad=skip_bad):
        if game is not None and str(record.get("game")) != str(game):
            continue
        has_game = True
        names = player_names(record, hand)
        still_in = [each for each, lives in enumerate(hand.lives) if lives]
        seats = [each for each in still_in if chosen in (None, each) and agent in (None, names[each])]
        if seats:
            has_player = True
            yield LoggedHand(line, record, hand, names, seats)
    if game is not None and not has_game:
        raise ScatlabError(f"there is no game {shown(game)} in {log_name(log)}")
    if not has_player and (agent, chosen) != (None, None):
        who = [] if agent is None else [f"agent {shown(agent)}"]
        if chosen is not None:
            who.append(f"seat {chosen}")
        where = log_name(log) if game is None else f"game {shown(game)}"
        raise ScatlabError(f"{' in '.join(who)} plays in no hand of {where}")


def move_rows(hands: Iterable[LoggedHand], hint: Advisor) -> Iterator[MoveRow]:
    for logged in hands:
        for graded in review_hand(logged.hand, hint, logged.seats):
            position = graded.position
            yield MoveRow(
                line=logged.line,
                game=logged.record.get("game"),
                number=logged.record.get("number"),
                turn=graded.turn,
                seat=graded.seat,
                agent=logged.names[graded.seat],
                hand=[str(card) for card in position.hand],
                top=None if position.drawn else str(position.pile[-1]),
                drawn=str(position.drawn.card) if position.drawn else None,
                move=graded.move,
                better=graded.better,
                cost=graded.cost,
                grade=graded.grade,
                reason=graded.reason,
                note=graded.note,
            )


def _table(logged: LoggedHand, lives: Sequence[int]) -> str:
    """What the end of a hand shares with the start of the next. A log may drop the name of a seat that is out."""
    names = [name for name, count in zip(logged.names, lives, strict=True) if count]
    return repr((logged.record.get("game"), logged.hand.rules, list(lives), names))


def _follows(logged: LoggedHand, earlier: LoggedHand) -> bool:
    number = logged.record.get("number")
    earlier_number = earlier.record.get("number")
    return not (isinstance(number, int) and isinstance(earlier_number, int)) or number == earlier_number + 1


def _take_game(logged: LoggedHand, games: list[list[LoggedHand]]) -> list[LoggedHand]:
    """Removes and returns the game that this hand continues, or starts a new one. One with its seed comes first."""
    places = [place for place, game in enumerate(games) if _follows(logged, game[-1])]
    same_seed = [place for place in places if games[place][-1].record.get("seed") == logged.record.get("seed")]
    return games.pop((same_seed or places)[0]) if places else []


def _is_last(logged: LoggedHand) -> bool:
    """Whether the game is over for everyone under review."""
    lives = logged.hand.result().lives_after
    return len([count for count in lives if count]) == 1 or not any(lives[seat] for seat in logged.seats)


def games_in(hands: Iterable[LoggedHand]) -> Iterator[list[LoggedHand]]:
    """The hands of each game, even if a log mixes several tables. A missing hand cuts its game in two."""
    going_on: dict[str, list[list[LoggedHand]]] = {}
    for logged in hands:
        table = _table(logged, logged.hand.lives)
        game = _take_game(logged, going_on.get(table, []))
        if not going_on.get(table):
            going_on.pop(table, None)
        game.append(logged)
        if _is_last(logged):
            yield game
        else:
            going_on.setdefault(_table(logged, logged.hand.result().lives_after), []).append(game)
    yield from sorted(chain.from_iterable(going_on.values()), key=lambda game: game[0].line)


class SplitGame:
    """One game, split into luck and skill for each seat under review."""

    def __init__(self, game: list[LoggedHand], hint: Advisor) -> None:
        self.first = game[0]
        number = self.first.record.get("number")
        first_number = number + 1 if isinstance(number, int) else 1
        course = follow_game([logged.hand for logged in game], hint, first_number)
        self.splits: dict[int, Split] = {seat: split_course(course, seat) for seat in self.first.seats}
        self.note = hint.note(self.first.hand.rules, self.first.hand.players)

    def _player(self, seat: int) -> tuple[int, Any, int, str | None]:
        """The first fields of a row."""
        return self.first.line, self.first.record.get("game"), seat, self.first.names[seat]

    def game_rows(self) -> Iterator[GameRow]:
        for seat, split in self.splits.items():
            yield GameRow(
                *self._player(seat),
                hands=split.steps[-1].hand - split.steps[0].hand + 1,
                start=split.start,
                cards=split.cards,
                own_moves=split.own_moves,
                other_moves=split.other_moves,
                end=split.end,
                note=self.note,
            )

    def step_rows(self) -> Iterator[StepRow]:
        for seat, split in self.splits.items():
            start = split.steps[0]._replace(event="start", kind=CARDS, change=0.0, chance=split.start)
            for index, step in enumerate([start, *split.steps]):
                yield StepRow(
                    *self._player(seat),
                    step=index,
                    number=step.hand - 1,
                    turn=step.turn,
                    mover=step.seat,
                    event=step.event,
                    cause=step.kind,
                    change=step.change,
                    chance=step.chance,
                    note=self.note,
                )


def split_games(hands: Iterable[LoggedHand], hint: Advisor) -> Iterator[SplitGame]:
    games = 0
    unfinished = 0
    for game in games_in(hands):
        games += 1
        unfinished += not _is_last(game[-1])
        yield SplitGame(game, hint)
    if unfinished and games > 1:
        note(
            f"The log has no end for {unfinished:,} of its {games:,} games. If a hand is missing, repeated or out of "
            "order, the hands before it and those after it count as two games."
        )

"""The rows of `review` for a whole log: one for each move, for each player of a game, or for each step of a game."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

from msgspec.structs import replace

from scatlab import values
from scatlab.analysis.luck import CARDS, Course, Split, follow_games, split_course
from scatlab.errors import ScatlabError, note, shown
from scatlab.game.logged_games import Link, find_games, winner
from scatlab.game.logs import Log, LoggedHand, plain_name, with_seen_seats
from scatlab.game.rules import MAX_SEATS
from scatlab.hint.advice.advisor import Advisor
from scatlab.hint.advice.reviews import review_hand

NEEDS_EVERY_CARD = "The split into luck and skill needs every card of a game, and this log hides some."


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
    file: str | None  # if the log has several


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
    file: str | None  # if the log has several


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
    file: str | None  # if the log has several


def choose_hands(
    log: Log, *, seat: int | str | None = None, agent: str | None = None, game: int | str | None = None
) -> Iterator[LoggedHand]:
    """The hands that have this seat, agent and game, as far as they are given. Their `seats` are those to review."""
    chosen = None if seat is None else values.whole(seat, "seat", 0, MAX_SEATS - 1)
    agent = None if agent is None else plain_name(str(agent))
    has_player = False
    for logged in log.hands(game=game):
        seats = [each for each in logged.seats if chosen in (None, each) and agent in (None, logged.names[each])]
        if seats:
            has_player = True
            yield replace(logged, seats=seats)
    if not has_player and (agent, chosen) != (None, None):
        who = [] if agent is None else [f"agent {shown(agent)}"]
        if chosen is not None:
            who.append(f"seat {chosen}")
        where = log if game is None else f"game {shown(game)}"
        raise ScatlabError(f"{' in '.join(who)} plays in no hand of {where}")


def move_rows(hands: Iterable[LoggedHand], hint: Advisor) -> Iterator[MoveRow]:
    for logged in with_seen_seats(hands):
        for graded in review_hand(logged.hand, hint, logged.seats):
            position = graded.position
            yield MoveRow(
                line=logged.line,
                game=logged.game,
                number=logged.number,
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
                file=logged.file,
            )


def _has_ended(last: LoggedHand) -> bool:
    """Whether the game is over for everyone under review."""
    lives = last.hand.result().lives_after
    return winner(lives) is not None or not any(lives[seat] for seat in last.seats)


def games_to_split(hands: Iterable[LoggedHand]) -> list[list[LoggedHand]]:
    """The hands of each game whose cards are all shown. Notes say what is missing."""
    listed = list(hands)
    every_game = [[listed[place] for place in game] for game in find_games([Link.of(logged) for logged in listed])]
    games = [game for game in every_game if not any(logged.hand.hidden_seats for logged in game)]
    if every_game and not games:
        raise ScatlabError(f"{NEEDS_EVERY_CARD} Its moves can still be graded, by move and with no chart.")
    if len(games) < len(every_game):
        left_out = len(listed) - sum(map(len, games))
        note(f"{NEEDS_EVERY_CARD} So {left_out:,} of the {len(listed):,} hands are left out of it.")
    unfinished = sum(not _has_ended(game[-1]) for game in games)
    if unfinished and len(games) > 1:
        note(
            f"The log has no end for {unfinished:,} of its {len(games):,} games. If a hand is missing, the hands "
            "before it and those after it count as two games."
        )
    return games


class SplitGame:
    """One game, split into luck and skill for each seat under review."""

    def __init__(self, game: list[LoggedHand], course: Course, hint: Advisor) -> None:
        self.first = game[0]
        self.splits: dict[int, Split] = {seat: split_course(course, seat) for seat in self.first.seats}
        self.note = hint.note(self.first.hand.rules, self.first.hand.players)

    def _player(self, seat: int) -> tuple[int, Any, int, str | None]:
        """The first fields of a row."""
        return self.first.line, self.first.game, seat, self.first.names[seat]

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
                file=self.first.file,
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
                    file=self.first.file,
                )


def split_games(games: list[list[LoggedHand]], hint: Advisor, threads: int | None) -> Iterator[SplitGame]:
    numbered = []
    for game in games:
        number = game[0].number
        numbered.append(([logged.hand for logged in game], number + 1 if isinstance(number, int) else 1))
    with closing(follow_games(numbered, hint, threads=threads)) as courses:
        for game, course in zip(games, courses, strict=True):
            yield SplitGame(game, course, hint)

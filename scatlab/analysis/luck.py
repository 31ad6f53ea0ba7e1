"""Splits a game into what the cards did, what a player's moves did, and what the other players' moves did.

The chance of winning is followed from the first deal to the result, with every hand face up. At each moment it is
measured by playing the rest of the hand out, with the Hint in every seat and the stock shuffled. So it moves only when
a card is dealt or drawn, which is luck, or when someone plays other than the Hint's move.

Luck must average zero however well or badly anyone plays. That needs the chance before a draw to be the mean of the
chances after it, over the cards that could come. Rollouts give that but for noise, which also averages zero. The
network's own values would not do: they guess at the hidden hands, and every error of the guess would count as luck.
"""

import zlib
from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from scatlab.engine.lanes import Policy
from scatlab.engine.layout import Array
from scatlab.game.public import PublicHand, next_seat
from scatlab.game.referee import Hand
from scatlab.hint.advice.advisor import Advisor
from scatlab.hint.advice.reviews import moves_of
from scatlab.hint.agents.search import chances_after
from scatlab.hint.net.model import Model
from scatlab.hint.net.player import hint_policy, new_player
from scatlab.search.hidden_hands import balanced_deals
from scatlab.search.repeats import without_repeats
from scatlab.search.rollouts import Rollouts
from scatlab.threads import IsStopped, thread_count, thread_map

ROLLOUTS = 180  # in balanced sets, they are as exact as 256 separate shuffles
CARDS = "cards"
OWN_MOVES = "own_moves"
OTHER_MOVES = "other_moves"
CAUSES = (CARDS, OWN_MOVES, OTHER_MOVES)


class Event(NamedTuple):
    hand: int  # from 1
    turn: int  # from 1, counting every seat's turns; 0 for the deal
    seat: int | None  # who moved or drew
    name: str  # "deal", "draw 3D", a move such as "knock" or "throw 3D", or "showdown"
    is_move: bool = False


class Course(NamedTuple):
    """Everyone's chance of winning, by seat: at the start, and after each event."""

    start: Array
    events: list[tuple[Event, Array]]


class ChanceStep(NamedTuple):
    """An event as it bears on one player. Chances are in per cent, and changes in points."""

    hand: int
    turn: int
    seat: int | None
    kind: str  # one of CAUSES
    event: str
    change: float
    chance: float  # after the event


class Split(NamedTuple):
    """`start` and the three causes add up to `end`, which is 0 or 100 if the game is over for the player."""

    start: float
    cards: float
    own_moves: float
    other_moves: float
    end: float
    steps: list[ChanceStep]


def _chances(model: Model, hand: PublicHand, lives: Array) -> Array:
    """Everyone's chance if the hand leaves these lives. Both have the seats on their last axis."""
    return np.stack([chances_after(model, hand, seat, lives) for seat in range(len(hand.lives))], axis=-1)


def _before_deal(model: Model, hand: Hand) -> Array:
    """As if a hand dealt by the previous seat had just left these lives."""
    still_in = [seat for seat, lives in enumerate(hand.lives) if lives]
    previous = next(seat for seat in still_in if next_seat(seat, hand.lives) == hand.dealer)
    return _chances(model, PublicHand(hand.rules, hand.lives, previous, hand.upcard), np.array(hand.lives))


class _Follower:
    """Follows one hand."""

    def __init__(self, finished: Hand, hint: Advisor, policy: Policy, rollouts: int) -> None:
        self._finished = finished
        self._hint = hint
        self._rollouts = Rollouts(finished.rules, [policy] * len(finished.lives))
        self._count = rollouts
        self._events: list[tuple[Event, Array]] = []
        # The latest card, and the Hint's moves since. They share one chance, which is measured as late as it can be.
        self._unmeasured: list[Event] = []

    def _settle(self, chances: Array) -> None:
        self._events += [(event, chances) for event in self._unmeasured]
        self._unmeasured = []

    def _follow_move(self, hand: Hand, event: Event, random: np.random.Generator) -> None:
        position = hand.position()
        best = self._hint.agents_move(position)

        def play_out(*moves: str) -> list[Array]:
            # One move at a time, so that more lanes repeat one another.
            deals, orders = balanced_deals(hand, self._count, random)
            lives = np.hstack([self._rollouts.play(position, [move], deals, orders) for move in moves])
            return list(_chances(self._hint.model, hand, lives).mean(axis=0))

        if event.name != best and self._unmeasured:
            # Both moves get the same orders of the stock, so that most of the noise cancels in their difference.
            before, after = play_out(best, event.name)
            self._settle(before)
            self._events.append((event, after))
        elif event.name != best:
            self._events.append((event, play_out(event.name)[0]))
        elif self._unmeasured:
            self._unmeasured.append(event)
            if best == "stock":
                self._settle(play_out(best)[0])
        else:
            self._events.append((event, self._events[-1][1]))

    def follow(self, number: int) -> list[tuple[Event, Array]]:
        finished = self._finished
        random = np.random.default_rng(zlib.crc32(repr((finished.dealt, finished.upcard)).encode()))
        self._unmeasured = [Event(number, 0, None, "deal")]
        for hand, move in moves_of(finished):
            turn = len(hand.turns) + 1
            if hand.drawn and hand.drawn.action == "stock":
                self._unmeasured = [Event(number, turn, hand.seat, f"draw {hand.drawn.card}")]
            self._follow_move(hand, Event(number, turn, hand.seat, move, is_move=True), random)
        self._unmeasured.append(Event(number, len(finished.turns), None, "showdown"))
        self._settle(_chances(self._hint.model, finished, np.array(finished.result().lives_after)))
        return self._events


def follow_games(
    games: Sequence[tuple[Sequence[Hand], int]], hint: Advisor, rollouts: int = ROLLOUTS, threads: int | None = None
) -> Generator[Course, None, None]:
    """A game is one or more of its finished hands, in order, and the number of the first.

    The same hands always give the same chances, on any number of threads.
    """
    plain_hint = Advisor(hint.model)  # never the expert: its move must be the one that the rollouts play
    policy = without_repeats(hint_policy("hint", new_player(hint.model.network)))

    def follow(job: tuple[int, Hand], is_stopped: IsStopped) -> list[tuple[Event, Array]]:
        number, hand = job
        return _Follower(hand, plain_hint, policy, rollouts).follow(number)

    jobs = (job for hands, first_number in games for job in enumerate(hands, first_number))
    with closing(thread_map(follow, jobs, thread_count(threads))) as followed:
        for hands, _ in games:
            events = list(chain.from_iterable(islice(followed, len(hands))))
            yield Course(_before_deal(hint.model, hands[0]), events)


def follow_game(hands: Sequence[Hand], hint: Advisor, first_number: int = 1, rollouts: int = ROLLOUTS) -> Course:
    [course] = follow_games([(hands, first_number)], hint, rollouts)
    return course


def _per_cent(chance: float) -> float:
    return round(100 * float(chance), 2)


def split_course(course: Course, seat: int) -> Split:
    """The steps end with the hand that puts the seat out."""
    start = _per_cent(course.start[seat])
    chance = start
    steps = []
    for event, chances in course.events:
        move_kind = OWN_MOVES if event.seat == seat else OTHER_MOVES
        kind = move_kind if event.is_move else CARDS
        after = _per_cent(chances[seat])
        steps.append(ChanceStep(event.hand, event.turn, event.seat, kind, event.name, round(after - chance, 2), after))
        chance = after
        if event.name == "showdown" and chances[seat] == 0:
            break
    totals = {cause: round(sum(step.change for step in steps if step.kind == cause), 2) for cause in CAUSES}
    return Split(start=start, end=chance, steps=steps, **totals)

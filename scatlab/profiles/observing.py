"""Reads a log into the choices that its players made, each beside the Hint's choice in the same position."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from scatlab.engine.layout import KNOCK, STOCK, Array, new_record
from scatlab.engine.positions import SingleView
from scatlab.errors import ScatlabError, note, unknown
from scatlab.game.logs import Log, LoggedHand, with_seen_seats
from scatlab.game.position import Position
from scatlab.game.public import ACTIONS
from scatlab.hint.advice.advisor import Advisor
from scatlab.hint.advice.reviews import GradedMove, review_hand
from scatlab.profiles.file import typed_name
from scatlab.profiles.layout import ANSWERS, DRAWING, KNOCKING, QUESTION_BOUNDS, QUESTIONS, THROWING, TRAITS
from scatlab.profiles.pricing import describe_first_lane

MAX_HANDS = 100_000
MAX_PEOPLE = 2_000
UNNAMED = -1  # the person in a seat with no name, who counts only in the crowd


def _choice_type(question: int) -> np.dtype[Any]:
    traits = QUESTION_BOUNDS[question + 1] - QUESTION_BOUNDS[question]
    return np.dtype(
        [
            ("person", "i4"),
            ("hand", "i4"),
            ("seat", "u1"),
            ("chosen", "u1"),
            ("hinted", "u1"),  # the Hint's move, as the engine numbers it
            ("cost", "f4"),  # in points of the chance of winning. A move's cost stands with its last question.
            ("legal", "?", (ANSWERS,)),
            ("traits", "f2", (traits, ANSWERS)),
        ]
    )


@dataclass(frozen=True)
class Observed:
    names: list[str]  # by person
    hands: Counter[int]  # by person, the hands in which they moved
    choices: list[Array]  # by question
    hand_count: int


def _move_number(move: str, position: Position) -> int:
    if not position.drawn:
        return ACTIONS.index(move)
    return [f"throw {card}" for card in (*position.hand, position.drawn.card)].index(move)


class _Observer:
    def __init__(self, network: Array) -> None:
        self._network = network
        self._view = SingleView()
        self._traits = new_record(TRAITS)
        self._rows = [np.zeros(1, _choice_type(question)) for question in range(len(QUESTIONS))]
        self._stored = [bytearray() for _ in QUESTIONS]

    def add(self, move: GradedMove, person: int, hand: int) -> None:
        position = move.position
        chosen = _move_number(move.move, position)
        hinted = _move_number(move.better, position)
        where = (person, hand, move.seat)
        self._view.show(position)
        if position.drawn:
            self._add(THROWING, (*where, chosen, hinted, move.cost))
        elif chosen == KNOCK:
            self._add(KNOCKING, (*where, KNOCK, hinted, move.cost))
        else:
            if "knock" in position.actions():
                self._add(KNOCKING, (*where, STOCK, hinted, 0))
            self._add(DRAWING, (*where, chosen, hinted, move.cost))

    def _add(self, question: int, facts: tuple[int, int, int, int, int, float]) -> None:
        describe_first_lane(self._view.views, self._network, question, self._traits)
        traits = self._traits["table"][0, QUESTION_BOUNDS[question] : QUESTION_BOUNDS[question + 1]]
        row = self._rows[question]
        row[0] = (*facts, self._traits["legal"][0, question], traits)
        self._stored[question] += row.tobytes()

    def choices(self) -> list[Array]:
        return [np.frombuffer(stored, row.dtype) for stored, row in zip(self._stored, self._rows, strict=True)]


def _check_size(hands: int, log: Log) -> None:
    if hands > MAX_HANDS:
        raise ScatlabError(f"{log} is over the limit of {MAX_HANDS:,} hands. Use a part of it.")


def _hands_without(log: Log, without: Collection[str]) -> Iterator[LoggedHand]:
    """The hands, with these names left out of their `seats`."""
    every_name: set[str] = set()
    for logged in log.hands():
        names = [name or "" for name in logged.names]
        every_name.update(names)
        yield replace(logged, seats=[seat for seat in logged.seats if names[seat] not in without])
    for name in sorted(set(without) - every_name):
        raise unknown("player", name, sorted(every_name - {""}))


def observe(
    log: Log, advisor: Advisor, *, without: Collection[str], progress: Callable[[float, str], None]
) -> Observed:
    """`without` are the names to leave out. `progress` is called as in `profile`."""
    total = log.count(MAX_HANDS + 1)
    _check_size(total or 0, log)
    observer = _Observer(advisor.model.network)
    people: dict[str, int] = {}
    names: list[str] = []
    hands: Counter[int] = Counter()
    caveats: dict[str | None, None] = {}
    number = 0
    for number, logged in enumerate(with_seen_seats(_hands_without(log, without)), 1):
        _check_size(number, log)
        movers = set()
        for move in review_hand(logged.hand, advisor, logged.seats, reasons=False):
            name = logged.names[move.seat] or ""
            if name and typed_name(name) not in people:
                people[typed_name(name)] = len(names)
                names.append(name)
            person = people[typed_name(name)] if name else UNNAMED
            observer.add(move, person, number)
            movers.add(person)
            caveats[move.note] = None
        hands.update(movers)
        if len(names) > MAX_PEOPLE:
            raise ScatlabError(f"{log} is over the limit of {MAX_PEOPLE:,} names. Use a part of it.")
        progress(0.5 * number / (total or MAX_HANDS), f"Judging hand {number:,}")
    if not hands:
        raise ScatlabError(f"{log} holds no moves to learn from")
    for caveat in filter(None, caveats):
        note(caveat)
    return Observed(names, hands, observer.choices(), number)

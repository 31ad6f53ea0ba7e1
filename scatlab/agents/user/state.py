"""Gives a plain agent that keeps state, or throws dice of its own, the games that its author expects.

It is quickest to ask an agent about hundreds of games in turn, which is right only if one answer leaves no trace on
the next. So the agent is watched. At the first trace, all is put back and the games start again, with more care:

- A generator of chance that it has used is seeded before each decision.
- In a file that the lab loaded, or an object that it created, each seat of each game has values of its own.
- The caller's own variables are *live*: they carry on from game to game, as in any Python program. An agent that
  changes one plays one game at a time. Where several seats reach it, a log or a counter is shared, and anything else
  is kept apart.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from operator import is_
from typing import Any, TypeVar

from scatlab.agents.user.dice import borrowed, seed_common_dice, seed_of
from scatlab.agents.user.forms import FAILURES, Habits
from scatlab.agents.user.variables import Reach, Variable
from scatlab.engine.faults import AgentFault
from scatlab.engine.lanes import Policy
from scatlab.engine.past import Game

Result = TypeVar("Result")
Kept = dict[int, Any]  # the values that a seat has changed, by their variable's place in the list
_ITEMS_A_LOOK = 300  # an agent with more is looked at less often than after every batch
_LOOKS_SPARED_SINGLY = 31  # a batch is then a single decision
_SURPRISES = 3
_POSITIONS_ALL_CHECKED = 2000
_ASKS_TO_RULE_OUT_CHANCE = 20


class _StartAgain(BaseException):
    """The games so far may be wrong. It is no `Exception`, so that it is not taken for the agent's fault."""


class NeedsWholeGames(Exception):
    """An agent's move in an imagined position depended on the positions before it."""


@dataclass
class Questions:
    """One decision of one seat at many tables."""

    decide: Callable[[Any], object]
    show: Callable[[], Iterable[Any]]  # makes the views, anew each time
    seat: int
    games: Sequence[Game] | None  # None for imagined positions
    answers: list[object] = field(default_factory=list)  # so far, so that a fault's table is known


def _has_only_grown(before: Any, after: Any, counters_too: bool) -> bool:
    if isinstance(before, set):
        return bool(before <= after)
    if isinstance(before, list):
        return len(before) <= len(after) and all(map(is_, before, after))
    return isinstance(before, dict) and all(
        name in after and (after[name] is old or (counters_too and _has_counted_up(old, after[name])))
        for name, old in before.items()
    )


def _has_counted_up(old: object, new: object) -> bool:
    return type(old) is int and type(new) is int and new > old


class Watch:
    """Stands between one policy and a user's function. This much serves a function of a whole batch."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self.in_tournament = False  # whether `play_watched` is running it
        self._is_seeded = False

    def begin(self, cleanup: ExitStack, seats_reaching: Counter[int]) -> None:
        cleanup.enter_context(borrowed())
        cleanup.callback(setattr, self, "in_tournament", False)
        self.in_tournament = True

    @property
    def plays_singly(self) -> bool:
        return False

    def notice(self) -> bool:
        """Whether the agent has just been found to need more care."""
        return False

    def go_back(self) -> None:
        self._is_seeded = False

    def call(self, function: Callable[[], Result], chance: Callable[[], float]) -> Result:
        """The tables of a batch share the generators, so those are seeded once for all its games."""
        if self.in_tournament:
            if not self._is_seeded:
                seed_common_dice(chance())
                self._is_seeded = True
            return function()
        with borrowed():
            seed_common_dice(chance())
            return function()


class PlainWatch(Watch):
    def __init__(
        self,
        habits: Habits,
        reach: Reach,
        look_further: Callable[[], None],
        run: Callable[..., Any],
    ) -> None:
        """`look_further` adds to `reach` any module that has been imported since. `run` calls the user's code."""
        super().__init__()
        self.variables = reach.variables
        self._habits = habits
        self._reach = reach
        self._look_further = look_further
        self._run = run
        self._dice_states: list[Any] = []
        self._left_alone: set[int] = set()  # the holders of the live variables that only one seat reaches
        self._swapped: list[int] = []  # the places of the others that are known to change
        self._batches = 0
        self._batches_a_look = 1 + sum(len(variable.start) + 10 for variable in self.variables) // _ITEMS_A_LOOK
        self._imagined: Kept = {}
        self._positions_checked = 0
        if reach.has_iterator:  # its place can be neither seen nor put back
            habits.keeps_state = True
            habits.plays_singly = True

    @property
    def keeps_state(self) -> bool:
        return self._habits.keeps_state

    @property
    def plays_singly(self) -> bool:
        return self._habits.plays_singly

    def begin(self, cleanup: ExitStack, seats_reaching: Counter[int]) -> None:
        super().begin(cleanup, seats_reaching)
        self._dice_states = cleanup.enter_context(borrowed(self._reach.dice))
        live = [id(variable.holder) for variable in self.variables if variable.is_live]
        self._left_alone = {holder for holder in live if seats_reaching[holder] == 1}
        cleanup.callback(self._go_back, [variable for variable in self.variables if not variable.is_live])

    def notice(self, with_dice: bool = True) -> bool:
        habits = self._habits
        before = self._care_taken()
        unchanged = [variable for variable in self.variables if id(variable.holder) not in habits.changed]
        changed = [variable for variable in unchanged if variable.changed_value() is not None]
        if changed:
            habits.keeps_state = True
            habits.plays_singly |= any(variable.is_live for variable in changed)
            habits.surprises += 1
            # Each surprise starts the games again, so after a few the rest are taken to change too.
            rest = [variable for variable in unchanged if habits.plays_singly or not variable.is_live]
            habits.changed.update(id(each.holder) for each in (rest if habits.surprises >= _SURPRISES else changed))
        for place, state in enumerate(self._dice_states if with_dice else ()):
            if place not in habits.dice_used and self._reach.dice[place].has_moved(state):
                habits.dice_used.add(place)
        self._look_further()
        return before != self._care_taken()

    def _care_taken(self) -> tuple[int, ...]:
        return self._habits.surprises, len(self._habits.dice_used), len(self.variables)

    def go_back(self) -> None:
        self._go_back(self.variables)
        changed = self._habits.changed - self._left_alone
        self._swapped = [place for place, variable in enumerate(self.variables) if id(variable.holder) in changed]

    def _go_back(self, variables: Iterable[Variable]) -> None:
        for variable in variables:
            variable.base = variable.start
            if variable.changed_value() is not None:
                variable.write(variable.start)

    def answer(self, questions: Questions) -> None:
        if not self.in_tournament or questions.games is None:
            self._answer_elsewhere(questions)
            return
        if self.keeps_state:
            self._run(self._ask_apart, questions, self._habits.dice_used)
        else:
            self._run(self._ask_together, questions)
        self._batches += 1
        with_dice = self._batches.bit_count() == 1
        period = self._batches_a_look * (_LOOKS_SPARED_SINGLY if self.plays_singly else 1)
        if (with_dice or self._batches % period == 0) and self.notice(with_dice):
            raise _StartAgain

    def _answer_elsewhere(self, questions: Questions) -> None:
        """The games cannot start again here, but a batch can be asked again if the agent had no notes to spoil."""
        games = questions.games
        self._take_up_live_values(self._watched())
        with borrowed(self._reach.dice) as self._dice_states:
            has_notes = any(game.memories.get(questions.seat) for game in games or ())
            if games is not None and (self.keeps_state or has_notes):
                self._run(self._ask_apart, questions, range(len(self._reach.dice)))
                return
            try:
                self._ask_imagined(questions) if self.keeps_state else self._run(self._ask_together, questions)
            except FAILURES:
                if not self.notice():
                    raise
            else:
                if not self.notice():
                    return
            self._put_away(self._watched(), sharing=False)
        questions.answers.clear()
        for game in games or ():
            game.memories[questions.seat].clear()
        self._answer_elsewhere(questions)

    def _seed(self, places: Iterable[int], view: Any) -> None:
        for place in places:
            if place < len(self._dice_states):
                self._reach.dice[place].seed(seed_of(view.random, place))

    def _ask_together(self, questions: Questions) -> None:
        decide = questions.decide
        answers = questions.answers
        dice_used = self._habits.dice_used
        for view in questions.show():
            if dice_used:
                self._seed(dice_used, view)
            answers.append(decide(view))

    def _watched(self, places: Iterable[int] | None = None) -> dict[int, Variable]:
        """By their places in the list, and all by default. A log that has grown long is left out."""
        places = range(len(self.variables)) if places is None else places
        return {place: self.variables[place] for place in places if not self.variables[place].is_long_log}

    def _take_up_live_values(self, variables: dict[int, Variable]) -> None:
        """The user, or another seat, may have changed them since the last move."""
        for variable in variables.values():
            if variable.is_live:
                variable.base = variable.read()

    def _ask_apart(self, questions: Questions, dice: Iterable[int]) -> None:
        """A tournament can start again, so there it is left to `notice` to find more variables that change."""
        variables = self._watched(self._swapped if self.in_tournament else None)
        self._take_up_live_values(variables)
        for view, game in zip(questions.show(), questions.games or (), strict=True):
            self._seed(dice, view)
            self._bring_out(game.states[questions.seat])
            try:
                questions.answers.append(questions.decide(view))
            finally:
                game.states[questions.seat] = self._put_away(variables, sharing=True)

    def _bring_out(self, kept: Kept) -> None:
        for place, value in kept.items():
            self.variables[place].write(value)

    def _put_away(self, variables: dict[int, Variable], sharing: bool) -> Kept:
        """Undoes a seat's changes, and returns them. With `sharing`, a live variable that has only grown stays so."""
        kept = {}
        was_wrongly_shared = False
        for place, variable in variables.items():
            value = variable.changed_value()
            if value is None:
                continue
            if sharing and variable.is_live and id(variable.holder) not in self._habits.kept_apart:
                if _has_only_grown(variable.base, value, counters_too=self.in_tournament):
                    variable.base = value
                    continue
                self._habits.kept_apart.add(id(variable.holder))
                was_wrongly_shared = self.in_tournament
            kept[place] = value
            variable.write(variable.base)
        if was_wrongly_shared:
            raise _StartAgain
        return kept

    def _ask_imagined(self, questions: Questions) -> None:
        """Such positions have no past, so a cache or a log is welcome, but the moves must not depend on it."""
        variables = self._watched()
        self._bring_out(self._imagined)
        try:
            self._run(self._ask_together, questions)
        finally:
            loaded = {place: variable for place, variable in variables.items() if not variable.is_live}
            self._imagined = self._put_away(loaded, sharing=False)
        live = {place: variable.read() for place, variable in variables.items() if variable.is_live}
        try:
            self._run(self._check_from_the_start, questions, variables.values())
        finally:
            self._go_back(variables.values())
            self._bring_out(live)

    def _check_from_the_start(self, questions: Questions, variables: Iterable[Variable]) -> None:
        def fresh_answer(view: Any) -> str:
            self._go_back(variables)
            self._seed(self._habits.dice_used, view)
            try:
                return repr(questions.decide(view))
            except FAILURES as error:
                return type(error).__name__

        views = list(questions.show())
        first = 0 if self._positions_checked < _POSITIONS_ALL_CHECKED else len(views) - 1
        self._positions_checked += len(views)
        for row in range(first, len(views)):
            if self._habits.has_unseeded_chance or fresh_answer(views[row]) == repr(questions.answers[row]):
                continue
            if len({fresh_answer(list(questions.show())[row]) for _ in range(_ASKS_TO_RULE_OUT_CHANCE)}) == 1:
                raise NeedsWholeGames
            self._habits.has_unseeded_chance = True


def play_watched(policies: Sequence[Policy], play: Callable[[bool], Result]) -> Result:
    """Returns `play(singly)`, which may be begun more than once. With `singly`, it must play one game at a time."""
    watches = [policy.watcher for policy in policies if isinstance(policy.watcher, Watch)]
    seats_reaching = Counter(id(variable.holder) for watch in watches for variable in watch.variables)

    def notice_all() -> bool:
        return sum(watch.notice() for watch in watches) > 0

    with ExitStack() as cleanup:
        for watch in watches:
            watch.begin(cleanup, seats_reaching)
        while True:
            for watch in watches:
                watch.go_back()
            try:
                result = play(any(watch.plays_singly for watch in watches))
                if not notice_all():
                    return result
            except _StartAgain:
                notice_all()
            except AgentFault:
                if not notice_all():
                    raise

"""Finds the games in a log, whose hands may come in any order and from several tables at once.

A hand follows another if it starts with the lives that the other left, and the two agree on the game, the rules and
the players. A missing hand therefore cuts its game in two.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, groupby, pairwise

from msgspec import Struct

from scatlab.game.logs import LoggedHand

Run = list[int]  # hands that follow one another, by their places in the log


class Link(Struct, frozen=True):
    """All that is needed to place a hand in its game."""

    file: str | None
    seed: str
    game: str | None
    lives_left: Sequence[int]  # after the hand, or before it if its result is hidden
    order: tuple[int, int]  # rises through a game
    before: Hashable
    after: Hashable | None  # equals the next hand's `before`; None if the game is over or the result is hidden

    @classmethod
    def of(cls, logged: LoggedHand) -> "Link":
        hand = logged.hand
        game = logged.game_id
        number = logged.number if isinstance(logged.number, int) else None

        lives = hand.lives
        # A log may drop the name of a seat that is out.
        rules = hash(hand.rules)
        before = game, number, rules, *lives, *compress(logged.names, lives)
        left = logged.result.lives_after if logged.result else lives
        after = None
        if logged.result and winner(left) is None:
            after = game, None if number is None else number + 1, rules, *left, *compress(logged.names, left)
        return cls(logged.file, str(logged.seed), game, left, (-sum(lives), number or 0), before, after)


def winner(lives: Sequence[int]) -> int | None:
    return lives.index(max(lives)) if lives.count(0) == len(lives) - 1 else None


def _oldest_first(links: Sequence[Link]) -> Iterable[int]:
    """The places in the log, with each file that lists its newest hand first turned round."""
    for _, grouped in groupby(range(len(links)), key=lambda place: links[place].file):
        places = list(grouped)
        neighbours = list(pairwise(links[places[0] : places[-1] + 1]))
        forwards = sum([one.after == other.before for one, other in neighbours])
        backwards = sum([one.before == other.after for one, other in neighbours])
        yield from reversed(places) if backwards > forwards else places


def _joined(runs: Iterable[Run], links: Sequence[Link], *, same_seed: bool, only_if_sure: bool) -> list[Run]:
    """Adds each run to the latest earlier one that it follows."""
    waiting: dict[Hashable, list[Run]] = defaultdict(list)
    joined = []
    for run in runs:
        first = links[run[0]]
        seed = first.seed if same_seed else None
        earlier = waiting.get((seed, first.before))
        if earlier and (not only_if_sure or (len(earlier) == 1 and first.game is not None)):
            whole = earlier.pop()
            whole.extend(run)
        else:
            whole = run
            joined.append(whole)
        if (after := links[whole[-1]].after) is not None:
            waiting[seed, after].append(whole)
    return joined


def find_games(links: Sequence[Link]) -> list[Run]:
    """The hands of each game in the order of play. The games come in the order in which the log first mentions them."""
    position = {place: rank for rank, place in enumerate(_oldest_first(links))}
    runs = [[place] for place in position]
    # Runs of a simulation differ in their seeds, but some games give every hand a seed of its own.
    for same_seed in (True, False):
        runs.sort(key=lambda run: position[run[0]])
        runs = _joined(runs, links, same_seed=same_seed, only_if_sure=False)
        runs.sort(key=lambda run: links[run[0]].order)
        runs = _joined(runs, links, same_seed=same_seed, only_if_sure=True)
    return sorted(runs, key=min)

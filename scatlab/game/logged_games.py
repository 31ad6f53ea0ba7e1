"""Finds the games in a log, whose hands may come in any order and from several tables at once.

A hand follows another if it starts with the lives that the other left, and the two agree on the game, the rules and
the players. A missing hand therefore cuts its game in two.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, groupby, pairwise

from msgspec import Struct

from scatlab.game.logs import LoggedHand

Stretch = list[int]  # hands that follow one another, by their places in the log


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


def _joined(
    stretches: Iterable[Stretch], links: Sequence[Link], *, same_seed: bool, only_if_sure: bool
) -> list[Stretch]:
    """Adds each stretch to the latest earlier one that it follows."""
    waiting: dict[Hashable, list[Stretch]] = defaultdict(list)
    joined = []
    for stretch in stretches:
        first = links[stretch[0]]
        seed = first.seed if same_seed else None
        earlier = waiting.get((seed, first.before))
        if earlier and (not only_if_sure or (len(earlier) == 1 and first.game is not None)):
            whole = earlier.pop()
            whole.extend(stretch)
        else:
            whole = stretch
            joined.append(whole)
        if (after := links[whole[-1]].after) is not None:
            waiting[seed, after].append(whole)
    return joined


def find_games(links: Sequence[Link]) -> list[Stretch]:
    """The hands of each game in the order of play. The games come in the order in which the log first mentions them."""
    position = {place: rank for rank, place in enumerate(_oldest_first(links))}
    stretches = [[place] for place in position]
    # Simulations differ in their seeds, but some games give every hand a seed of its own.
    for same_seed in (True, False):
        stretches.sort(key=lambda stretch: position[stretch[0]])
        stretches = _joined(stretches, links, same_seed=same_seed, only_if_sure=False)
        stretches.sort(key=lambda stretch: links[stretch[0]].order)
        stretches = _joined(stretches, links, same_seed=same_seed, only_if_sure=True)
    return sorted(stretches, key=min)

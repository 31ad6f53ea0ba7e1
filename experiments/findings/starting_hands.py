"""The worth of every kind of starting hand, among Hints."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from findings.figures import Estimate, Rows, percent, row_of
from findings.runner import StudyRunner
from scatlab.game.cards import DECK, Card, score
from scatlab.game.referee import Hand
from scatlab.game.rules import Rules
from scatlab.hint.agents.hint import HintAgent
from scatlab.hint.agents.search import chances_after, move_values
from scatlab.hint.net.judge import Judge
from scatlab.hint.net.model import load_model
from scatlab.pages import shapes, style
from scatlab.search.hidden_hands import true_deals
from scatlab.search.rollouts import Rollouts
from scatlab.stats import Z95

SEED = 5200
DEALS = 1000  # for each kind of hand and size of table
TRIAL_DEALS = 2
ROLLOUTS = 2  # of each deal
TABLES = (2, 4)
NO_PAIR = "Three suits"
TWO_SUITED = "Two of a suit"
THREE_SUITED = "Three of a suit"
SHAPES = (NO_PAIR, TWO_SUITED, THREE_SUITED)
TRIPS = "Three of a kind"
# The rows of the page's table: a shape, and its lowest and highest score.
BANDS = (
    (NO_PAIR, 3, 9),
    (NO_PAIR, 10, 10),
    (NO_PAIR, 11, 11),
    (TWO_SUITED, 5, 11),
    (TWO_SUITED, 12, 15),
    (TWO_SUITED, 16, 19),
    (TWO_SUITED, 20, 20),
    (TWO_SUITED, 21, 21),
    (THREE_SUITED, 9, 15),
    (THREE_SUITED, 16, 21),
    (THREE_SUITED, 22, 26),
    (THREE_SUITED, 27, 30),
    (TRIPS, 30, 30),
    (THREE_SUITED, 31, 31),
)
Cards = tuple[Card, ...]


def _kinds() -> dict[tuple[str, int], list[Cards]]:
    """All 22,100 hands, by their shape and score."""
    kinds = defaultdict(list)
    for cards in combinations(DECK, 3):
        is_trips = len({card.rank for card in cards}) == 1
        shape = TRIPS if is_trips else SHAPES[3 - len({card.suit for card in cards})]
        kinds[shape, int(score(cards))].append(cards)
    return dict(sorted(kinds.items()))


class _FirstSeat:
    """Deals the other cards at random, and has Hints play the hand. Seat 0 moves first."""

    def __init__(self, players: int) -> None:
        self._players = players
        self._model = load_model()
        self._judge = Judge(self._model)
        self._rules = Rules()
        self._rollouts = Rollouts(self._rules, [HintAgent("hint", self._model).policy()] * players)
        self._random = np.random.default_rng([SEED, players])

    def outcome(self, hands: list[Cards]) -> tuple[float, float, bool]:
        """For one of these hands: the chance of winning the game, that of losing a life, and whether it knocks."""
        cards = hands[self._random.integers(len(hands))]
        rest = [DECK[card] for card in self._random.permutation(len(DECK)) if card not in cards]
        dealt = [cards, *(rest[3 * seat : 3 * seat + 3] for seat in range(self._players - 1))]
        hand = Hand(self._rules, [self._rules.lives] * self._players, self._players - 1, dealt, rest[-1])
        if hand.ending:
            move = None
            lives = np.array([hand.result().lives_after])
        else:
            position = hand.position()
            values = move_values(position, self._judge(position))
            move = max(values, key=values.__getitem__)
            lives = self._rollouts.play(position, [move], true_deals(hand, ROLLOUTS, self._random))[:, 0]
        chance = chances_after(self._model, hand, 0, lives).mean()
        return chance, (lives[:, 0] < self._rules.lives).mean(), move == "knock"


def _measure(deals: int) -> Iterator[dict[str, object]]:
    kinds = _kinds()
    all_hands = sum(map(len, kinds.values()))
    for players in TABLES:
        seat = _FirstSeat(players)
        for (shape, points), hands in kinds.items():
            chances, losses, knocks = np.array([seat.outcome(hands) for _ in range(deals)]).T
            yield {
                "players": players,
                "shape": shape,
                "score": points,
                "dealt": len(hands) / all_hands,
                "win_rate": chances.mean(),
                "error": chances.std(ddof=1) / np.sqrt(deals),
                "loses_life": losses.mean(),
                "knocks_at_once": knocks.mean(),
            }


def _pooled(rows: pd.DataFrame) -> Estimate:
    shares = rows["dealt"] / rows["dealt"].sum()
    value = shares @ rows["win_rate"]
    margin = Z95 * np.sqrt(shares**2 @ rows["error"] ** 2)
    return Estimate(value, value - margin, value + margin)


def _bands(kinds: pd.DataFrame) -> Rows:
    rows = []
    for shape, low, high in BANDS:
        band = kinds[(kinds["shape"] == shape) & kinds["score"].between(low, high)]
        heads_up, four = (band[band["players"] == players] for players in TABLES)
        rows.append(
            {
                "Hand": shape,
                "Score": low if low == high else f"{low} to {high}",
                "Dealt": f"{four['dealt'].sum():.1%}",
                "Wins, 2 players": percent(_pooled(heads_up)),
                "Wins, 4 players": percent(_pooled(four)),
                "Loses a life, 4 players": f"{np.average(four['loses_life'], weights=four['dealt']):.0%}",
            }
        )
    return rows


def _draw(ax: Axes, kinds: pd.DataFrame, players: int) -> None:
    style.dress(ax)
    for index, shape in enumerate((*SHAPES, TRIPS)):
        rows = kinds[(kinds["players"] == players) & (kinds["shape"] == shape)]
        ax.errorbar(rows["score"], rows["win_rate"], Z95 * rows["error"], label=shape, **style.series(index))
    shapes.reference(ax, 1 / players, vertical=False)
    style.percent(ax.yaxis)
    style.legend(ax, columns=2)
    ax.set(xlabel=f"Score dealt, with {players} players", ylabel="Chance of winning the game")


def section(runner: StudyRunner) -> str:
    deals = TRIAL_DEALS if runner.games else DEALS
    kinds = pd.DataFrame(_measure(deals))
    runner.save("starting-hands", kinds)
    with runner.picture("starting-hands", (10, 3.8)) as figure:
        for ax, players in zip(figure.subplots(1, 2), TABLES, strict=True):
            _draw(ax, kinds, players)
    two, three = (row_of(kinds, players=4, shape=shape, score=21) for shape in (TWO_SUITED, THREE_SUITED))
    lead = two.win_rate - three.win_rate
    runner.expect("21 in two cards beats 21 in three", lead > Z95 * np.hypot(two.error, three.error))
    return runner.write(
        "starting-hands",
        bands=_bands(kinds),
        kinds=len(kinds) // len(TABLES),
        deals=deals,
        rollouts=ROLLOUTS,
        seed=SEED,
        two=Estimate(two.win_rate, two.win_rate - Z95 * two.error, two.win_rate + Z95 * two.error),
        three=Estimate(three.win_rate, three.win_rate - Z95 * three.error, three.win_rate + Z95 * three.error),
    )

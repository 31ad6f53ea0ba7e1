"""Plain agents, which are shown one decision at a time."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import compress
from typing import Any

from scatlab.agents.user.answers import write_answers
from scatlab.agents.user.batch import Batch, acting_lanes, prepare_batches
from scatlab.agents.user.blame import FAILURES, raised
from scatlab.agents.user.forms import Form
from scatlab.engine.faults import AgentFault
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWN, WATCH_HISTORY, Array
from scatlab.engine.past import RECALL_HANDS, Game
from scatlab.engine.seen import position_data, read_turns
from scatlab.game.cards import DECK, Card
from scatlab.game.past_hand import PastHand
from scatlab.game.public import ACTIONS, Drawn, Turn
from scatlab.game.rules import Rules


class View:
    """One decision. With `drawn` None, answer one of `actions`; otherwise one of `throws`."""

    def __init__(self, batch: Batch, row: int, game: Game) -> None:
        # Copies of one row: the batch's other rows are other games.
        self._known = batch.known[row].tolist()
        self._history = batch.history[row].tolist()
        self._past_hands = game.past_hands
        cards = [DECK[card] for card in batch.cards[row].tolist()]
        legal = batch.legal[row].tolist()
        self._kept = dict(zip(cards, batch.kept[row].tolist(), strict=True))
        self.hand: tuple[Card, ...] = tuple(cards[:DRAWN])
        self.drawn: Card | None = None if batch.drawing else cards[DRAWN]
        self.actions: list[str] = list(compress(ACTIONS, legal)) if batch.drawing else []
        self.throws: list[Card] = [] if batch.drawing else list(compress(cards, legal))
        self.score: float = batch.score.item(row)
        self.took: bool = batch.took.item(row)
        self.top: Card = DECK[batch.top.item(row)]
        self.upcard: Card = DECK[batch.upcard.item(row)]
        self.seat: int = batch.seat
        self.next_seat: int = batch.next_seat.item(row)
        self.dealer: int = batch.dealer.item(row)
        self.knocker: int | None = None if batch.knocker.item(row) < 0 else batch.knocker.item(row)
        self.turn: int = batch.turn.item(row)
        self.players: int = batch.players.item(row)
        self.stock_size: int = batch.stock_size.item(row)
        self.lives: list[int] = batch.lives[row].tolist()
        self.random: float = batch.random.item(row)
        self.rules: Rules = batch.rules
        self.memory: dict[Any, Any] = game.memories[batch.seat]

    def score_without(self, card: Card) -> float:
        """The score left by throwing `card`. Before a draw, that is after taking the top discard."""
        return float(self._kept[card])

    @cached_property
    def known(self) -> list[list[Card]]:
        """By seat, the cards taken from the discards and still held."""
        return [[DECK[card] for card in cards if card >= 0] for cards in self._known]

    @cached_property
    def turns(self) -> list[Turn]:
        """The hand so far. A turn's `card` is shown only if it was taken from the discards."""
        return read_turns(self._history)

    @property
    def past_hands(self) -> list[PastHand]:
        """This game's earlier hands, as the table saw them."""
        return list(self._past_hands())

    @property
    def position(self) -> dict[str, Any]:
        """The position in the form that the Hint's stream takes."""
        drawn = Drawn("take" if self.took else "stock", self.drawn) if self.drawn else None
        return position_data(self.rules, self.lives, self.dealer, self.upcard, self.turns, self.seat, self.hand, drawn)


class PlainForm(Form):
    cost = 6e-4

    def policy(self, label: str) -> Policy:
        prepare_batches()
        return Policy(label, decide=partial(self._decide, label), watch=WATCH_HISTORY, recall=RECALL_HANDS)

    def _decide(self, label: str, views: Array, games: Sequence[Game] | None = None) -> None:
        """Without `games`, as in a rollout, each position is shown as if its game had no past."""
        batch = Batch(views)
        answers: list[object] = []
        try:
            for row in range(len(batch)):
                view = View(batch, row, games[row] if games else Game())
                answers.append(self.function(view, **self.parameters))
        except FAILURES as error:
            raise AgentFault(raised(f"agent {label}", error), int(acting_lanes(views)[len(answers)])) from error
        write_answers(label, views, batch, answers)

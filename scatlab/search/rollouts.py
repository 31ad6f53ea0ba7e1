"""Rollouts: the moves of one position, each played to the end of the hand on the same deals of the hidden cards."""

from collections.abc import Sequence

import numpy as np

from scatlab.engine import loop
from scatlab.engine.dealing import mix
from scatlab.engine.jit import entry
from scatlab.engine.lanes import Lanes, Policy
from scatlab.engine.layout import DRAWING, DRAWN, IN_PLAY, LANES, PACKED, STOCK, Array
from scatlab.engine.positions import SingleView
from scatlab.engine.scoring import score
from scatlab.game.position import Position
from scatlab.game.public import ACTIONS
from scatlab.game.rules import Rules
from scatlab.search.copies import Copies, add_copy, clear_copies
from scatlab.search.hidden_hands import SLIP, own_range
from scatlab.search.questions import Onlooker, Questioner
from scatlab.search.reading import EVERY_CARD, Reading, card_bits


def legal_moves(position: Position) -> dict[str, int]:
    """Each legal move as it is written, such as "stock" or "throw 3D", with the number that the engine knows it by."""
    if not position.drawn:
        return {action: ACTIONS.index(action) for action in position.actions()}
    return {f"throw {card}": place for place, card in enumerate(position.throws())}


@entry
def _copy_deals(
    source_states: Array, copy_states: Array, deals: Array, orders: Array, moves: Array, unseen: int
) -> None:
    """Copies the source's first lane once for each deal and move. `unseen` has a bit for each hidden card."""
    source = source_states[0]
    copies = copy_states[0]
    view = source.seen
    clear_copies(source, copies)
    for number, deal in enumerate(deals):
        in_stock = unseen
        for seat in range(view.seats):
            if seat != view.seat and view.lives[seat, 0]:
                for place in range(3):
                    source.hand[seat, place, 0] = PACKED[deal.cards[seat, place]]
                    in_stock &= ~(1 << deal.cards[seat, place])
                hand = source.hand[seat, 0, 0], source.hand[seat, 1, 0], source.hand[seat, 2, 0]
                source.points[seat, 0] = score(hand[0], hand[1], hand[2], view.rules.trips)
                source.memory[seat, 0] = deal.memory[seat]
        size = 0
        for card in range(len(PACKED)):
            source.stock[0, orders[number, size] if size < orders.shape[1] else size] = PACKED[card]
            size += in_stock >> card & 1
        view.noise[0] = mix(deal.key, 1)
        for move in moves:
            copy = add_copy(source_states, 0, copy_states, deal.key, view.phase == DRAWING and move != STOCK)
            copies.seen.move[copy] = move


class Rollouts:
    """Plays positions out with one policy in each seat. For one thread at a time."""

    def __init__(self, rules: Rules, policies: Sequence[Policy]) -> None:
        self._policies = policies
        self._questioner = Questioner()
        self._source = Lanes(rules, 0)
        self._view = SingleView(self._source.views)
        self._copies = Copies(rules, policies)
        self._position: Position | None = None

    def play(self, position: Position, moves: Sequence[str], deals: Array, orders: Array | None = None) -> Array:
        """Everyone's lives after the hand, by deal, move and seat. `moves` are keys of `legal_moves`.

        `orders` has a row for each deal, with the place in the stock of each of its cards before the deal's shuffle.
        """
        orders = np.zeros((len(deals), 0), "u1") if orders is None else orders
        if position is not self._position:
            self._set_up(position)
        numbers = legal_moves(position)
        move_numbers = np.array([numbers[move] for move in moves], "u1")
        seen = [*position.pile, *position.hand]
        if position.drawn:
            seen.append(position.drawn.card)
        unseen = EVERY_CARD & ~card_bits(seen)
        seats = len(position.lives)
        lives = np.empty((len(deals) * len(moves), seats), "u1")
        lives_in_lanes = self._copies.view["lives"][:seats].T
        deals_a_batch = LANES // len(moves)
        for start in range(0, len(deals), deals_a_batch):
            rows = slice(start, start + deals_a_batch)
            batch = deals[rows]
            _copy_deals(self._source.states, self._copies.states, batch, orders[rows], move_numbers, unseen)
            self._copies.finish_hands()
            first = start * len(moves)
            count = len(batch) * len(moves)
            lives[first : first + count] = lives_in_lanes[:count]
        return lives.reshape(len(deals), len(moves), seats)

    def _set_up(self, position: Position) -> None:
        """Puts the position in the source's first lane, as the engine holds it while it waits for the move."""
        self._position = position
        self._view.show(position)
        state = self._source.state
        view = self._source.view
        seat = position.seat
        view["memory"][0] = self._own_memory(position)
        state["hand"][seat, :, 0] = view["cards"][:DRAWN, 0]
        state["points"][seat, 0] = view["points"][0]
        state["status"][0] = IN_PLAY
        state["first_in"][0] = np.flatnonzero(position.lives)[0]
        state["stage"] = loop.CLOSE_TURN if position.drawn else loop.APPLY_DRAW
        if position.drawn:
            state["action"][0] = ACTIONS.index(position.drawn.action)

    def _own_memory(self, position: Position) -> int:
        """What the policy of the seat to move would remember, had it played this hand up to the present move."""
        policy = self._policies[position.seat]
        if not policy.remembers:
            return 0
        random = np.random.default_rng(0)
        entries = own_range(position, Reading(policy, SLIP, probes=False), self._questioner, random).entries
        memory = entries["memory"][[entries["weight"].argmax()]]
        table = Onlooker(position)
        for turn in position.turns:
            table.note(turn)
        cards = np.array([[*position.hand, position.pile[-1]]], "u1")
        return int(self._questioner.ask(policy, table, cards, memory, random)[1][0])


def mean_and_error(results: Array, weights: Array) -> tuple[Array, Array]:
    """The weighted mean of each column of `results`, which has a row for each deal, and its standard error."""
    shares = weights / weights.sum()
    mean = shares @ results
    spread = shares**2 @ (results - mean) ** 2
    return mean, np.sqrt(spread / max(1 - shares @ shares, 1e-12))

"""Asks an agent about one position, through the same view and code as in a tournament."""

from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWING, LANES, NOBODY, PACKED, SEATS, THROWING, VIEW, Array, new_record, pack_rules
from scatlab.game.position import Position
from scatlab.game.public import ACTIONS
from scatlab.game.rules import Rules

_PACKED: dict[int | None, int] = dict([(None, 0), *enumerate(PACKED.tolist())])
_ACTIONS = {action: number for number, action in enumerate(ACTIONS)}
# Where each field starts in a view's bytes, which is where its first lane is.
_AT = {name: int(field[1]) for name, field in (VIEW.fields or {}).items()}
_PACKING = PACKED.tobytes().ljust(256, b"\0")


class SingleView:
    """A view in which only the first lane acts. It is reused from position to position, by one thread."""

    def __init__(self, views: Array | None = None) -> None:
        self.views = new_record(VIEW) if views is None else views
        self.fields = {name: self.views[name][0] if VIEW[name].shape else self.views[name] for name in VIEW.names or ()}
        self.fields["acting"][0] = 1
        # Setting items of arrays would take much of the time that the Hint's stream has for a position.
        self._bytes = self.views.view("u1").data
        self._rules = Rules()
        self._rows = {name: self._bytes[_AT[name] : _AT[name] + VIEW[name].itemsize : LANES] for name in _AT}
        self.fields["rules"][0] = pack_rules(self._rules)

    def show(self, position: Position, noise: int = 0) -> None:
        rows = self._rows
        drawn = position.drawn
        seats = len(position.lives)
        if position.rules is not self._rules:
            self._rules = position.rules
            self.fields["rules"][0] = pack_rules(position.rules)
        self.fields["turn"][0] = len(position.turns)
        self.fields["noise"][0] = noise
        rows["seat"][0] = position.seat
        rows["seats"][0] = seats
        rows["players"][0] = position.players
        rows["dealer"][0] = position.dealer
        rows["round"][0] = min(position.round, 255)
        rows["knocker"][0] = NOBODY if position.knocker is None else position.knocker
        rows["top"][0] = _PACKED[position.pile[-1]]
        rows["upcard"][0] = _PACKED[position.upcard]
        rows["phase"][0] = THROWING if drawn else DRAWING
        rows["points"][0] = int(2 * position.score)
        rows["took"][0] = drawn is not None and drawn.action == "take"
        rows["stock_size"][0] = position.stock_size - (drawn is not None and drawn.action == "stock")
        rows["may_knock"][0] = not position.why_not_action("knock", position.score)
        rows["may_pat"][0] = not position.why_not_action("pat", position.score)
        rows["may_throw_drawn"][0] = drawn is not None and not position.why_not_throw_back(drawn.action)
        cards = (*position.hand, drawn.card if drawn else position.pile[-1])
        rows["cards"][:] = bytes(cards).translate(_PACKING)
        rows["lives"][:seats] = bytes(position.lives)
        self._show_history(position)

    def _show_history(self, position: Position) -> None:
        picked_suits = bytearray(SEATS)
        history = bytearray()
        for seat, action, card, throw in position.turns:
            shown = 0
            if action == "take":
                shown = _PACKED[card]
                picked_suits[seat] |= 1 << (shown & 3)
            history.extend((seat, _ACTIONS[action], shown, _PACKED[throw]))
        self._bytes[_AT["history"] : _AT["history"] + len(history)] = history
        known = bytearray(3 * SEATS)
        for seat, cards in enumerate(position.known):
            if cards:
                known[3 * seat : 3 * seat + len(cards)] = bytes(sorted(cards, reverse=True)).translate(_PACKING)
        self._rows["picked_suits"][:] = picked_suits
        self._rows["known"][:] = known

    def ask(self, policy: Policy) -> int:
        """The agent's move in the position shown. Its `memory` carries over from the last call."""
        policy.ask(self.views)
        return int(self.fields["move"][0])

"""Asks an agent about one position, through the same view and code as in a tournament."""

import ctypes

import numpy as np

from scatlab.engine.layout import DRAWING, DRAWN, NOBODY, PACKED, THROWING, VIEW, new_record, pack_rules
from scatlab.engine.tables import Policy
from scatlab.game.position import Position
from scatlab.game.public import ACTIONS

_PACKED: dict[int | None, int] = dict([(None, 0), *enumerate(PACKED.tolist())])
_ACTIONS = {action: number for number, action in enumerate(ACTIONS)}
_COMPILED_AGENT = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)


class SingleView:
    """A view in which only the first lane acts. It is reused from position to position, by one thread."""

    def __init__(self) -> None:
        self.views = new_record(VIEW)
        self.fields = {name: self.views[name][0] if VIEW[name].shape else self.views[name] for name in VIEW.names or ()}
        self.fields["acting"][0] = 1

    def show(self, position: Position, noise: int = 0) -> None:
        fields, drawn, seats = self.fields, position.drawn, len(position.lives)
        top = _PACKED[position.pile[-1]]
        first_lane = {
            "rules": pack_rules(position.rules),
            "seat": position.seat,
            "seats": seats,
            "phase": THROWING if drawn else DRAWING,
            "points": int(2 * position.score),
            "took": drawn is not None and drawn.action == "take",
            "may_knock": not position.why_not_action("knock", position.score),
            "may_pat": not position.why_not_action("pat", position.score),
            "may_throw_drawn": drawn is not None and not position.why_not_throw_back(drawn.action),
            "top": top,
            "upcard": _PACKED[position.upcard],
            "dealer": position.dealer,
            "knocker": NOBODY if position.knocker is None else position.knocker,
            "players": position.players,
            "round": min(position.round, 255),
            "stock_size": position.stock_size - (drawn is not None and drawn.action == "stock"),
            "turn": len(position.turns),
            "noise": noise,
        }
        for name, value in first_lane.items():
            fields[name][0] = value
        fields["cards"][:DRAWN, 0] = [_PACKED[card] for card in position.hand]
        fields["cards"][DRAWN, 0] = _PACKED[drawn.card] if drawn else top
        fields["lives"][:seats, 0] = position.lives
        picked_suits, history = [0] * seats, []
        for seat, action, card, throw in position.turns:
            shown = _PACKED[card] if action == "take" else 0
            picked_suits[seat] |= 1 << (shown & 3) if shown else 0
            history += [seat, _ACTIONS[action], shown, _PACKED[throw]]
        fields["picked_suits"][:seats, 0] = picked_suits
        fields["history"][0].reshape(-1)[: len(history)] = np.frombuffer(bytes(history), "u1")
        fields["known"][:, :, 0] = 0
        for seat, cards in enumerate(position.known):
            for place, card in enumerate(sorted(cards, reverse=True)):
                fields["known"][seat, place, 0] = _PACKED[card]

    def ask(self, policy: Policy) -> int:
        """The agent's move in the position shown. Its `memory` carries over from the last call."""
        if policy.decide:
            policy.decide(self.views)
        else:
            _COMPILED_AGENT(policy.address)(self.views.ctypes.data, policy.settings.ctypes.data)
        return int(self.fields["move"][0])

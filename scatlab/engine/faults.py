"""An agent's fault, with all that is needed to meet it again: the seed, the game, the hand and the position."""

import json
from typing import Any

from scatlab.engine.layout import DRAWING, DRAWN, Record
from scatlab.engine.seen import drawn_in, position_in, read_cards
from scatlab.errors import ScatlabError
from scatlab.game.cards import symbols
from scatlab.game.public import ACTIONS


class AgentFault(ScatlabError):
    """Raised with the problem and its lane. Each caller on the way up adds what it knows of the place."""

    def __init__(self, problem: str, lane: int, details: str = "") -> None:
        super().__init__(problem, lane, details)
        self.problem = problem
        self.lane = lane
        self.details = details  # lines to show last, such as a program's standard error
        self.command_seed: int | None = None  # if the game's own seed was derived from it
        self._game: dict[str, int] = {}
        self._position: dict[str, Any] = {}
        self._turn = 0
        self._cards = ""

    def add_position(self, view: Record, has_history: bool = True) -> None:
        cards = read_cards(view["cards"][:, self.lane])
        drawn = drawn_in(view, self.lane)
        self._turn = int(view["turn"][self.lane]) + 1
        self._cards = f"It held {symbols(cards[:DRAWN])}"
        if drawn is None:
            self._cards += f", and the top discard was {cards[DRAWN].symbol}."
        else:
            pile = "the discard pile" if drawn.action == "take" else "the stock"
            self._cards += f" and had drawn {drawn.card.symbol} from {pile}."
        if has_history:
            self._position = position_in(view, self.lane)

    def add_game(self, seed: int, game: int, number: int) -> None:
        """As a record has them: `number` counts a game's hands from 0."""
        self._game = {"seed": seed, "game": game, "number": number}

    def __str__(self) -> str:
        lines = [self.problem]
        if game := self._game:
            hand = game["number"] + 1
            seed = game["seed"] if self.command_seed is None else self.command_seed
            lines.append(f"This was with seed {seed}, in game {game['game']}, hand {hand}, turn {self._turn}.")
        lines.append(self._cards)
        if self._position:
            lines.append(f"The position: {json.dumps(self._game | self._position)}")
        lines.append(self.details)
        return "\n".join(line for line in lines if line)


def illegal_move(name: str, view: Record, lane: int) -> AgentFault:
    move = int(view["move"][lane])
    if move >= len(ACTIONS):
        fault = "gave a move that is not 0, 1, 2 or 3"
    elif view["phase"] == DRAWING:
        fault = f"chose to {ACTIONS[move]}, which the rules do not allow there"
    else:
        card = read_cards(view["cards"][:, lane])[move]
        fault = f"threw back {card.symbol}, the card it had just drawn, which the rules do not allow"
    return AgentFault(f"agent {name} made an illegal move: it {fault}", lane)

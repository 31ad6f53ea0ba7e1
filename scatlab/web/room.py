"""What a browser can ask of the server, with no HTTP in it. Each method takes and gives JSON values."""

import json
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from scatlab import values
from scatlab.errors import ScatlabError, shown
from scatlab.game.records import fields
from scatlab.game.referee import Hand
from scatlab.game.rules import DEFAULT_RULES, MAX_SEATS, MIN_SEATS
from scatlab.hint.advice.card_tips import corrected_tips
from scatlab.hint.net.model import ModelLike, load_model
from scatlab.hint.public import Hint
from scatlab.registry import AgentLike
from scatlab.web import coaching, views
from scatlab.web.game import Happening, TableGame
from scatlab.web.narration import Narrator, sentence
from scatlab.web.opponents import DEFAULT_OPPONENT, OfferedOpponents
from scatlab.web.saves import Saves
from scatlab.web.setups import MAX_NAME, OPPONENT_NAMES, PLAYER, SPARE_NAMES, Setup, read_setup
from scatlab.web.views import Json

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


class Stale(ScatlabError):
    """A request made for an earlier state of the game. It carries the present one."""

    def __init__(self, state: Json) -> None:
        super().__init__("the game had already moved on, so nothing was done")
        self.state = state


def _hands_to_review(game: TableGame, wanted: str | None) -> dict[int, Hand]:
    """The finished hands that the player was in, by number: all of them, or the one that is wanted."""
    chosen = None if wanted is None else values.whole(wanted, "the hand", 1, len(game.hands))
    if (chosen or 1) > len(game.finished_hands):
        raise ScatlabError("a hand can be reviewed once it is over")
    numbered = enumerate(game.finished_hands, 1)
    return {number: hand for number, hand in numbered if chosen in (None, number) and hand.lives[PLAYER]}


def _locked(
    method: Callable[Concatenate["Room", _Arguments], _Answer],
) -> Callable[Concatenate["Room", _Arguments], _Answer]:
    """Lets one request at a time use the saved games, the opponents and the Hint."""

    @wraps(method)
    def locked(room: "Room", /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Answer:
        with room.saves.locked():
            return method(room, *arguments, **named)

    return locked


class Room:
    """The saved games, the opponents and the Hint. Any thread may call its methods."""

    def __init__(self, folder: Path, *, model: ModelLike = None, agents: Sequence[AgentLike] = ()) -> None:
        self.saves = Saves(folder)
        self._model = load_model(model)
        self._model_name = Path(model).name if model else None
        self._opponents = OfferedOpponents(model, agents)
        self._hint = Hint(self._model)
        self._warm_up()

    def _warm_up(self) -> None:
        """Plays a hand by the Hint's advice, since the first call of compiled code is slow."""
        game = TableGame(Setup("You", (DEFAULT_OPPONENT,), DEFAULT_RULES, 0))
        while not game.hand.ending:
            game.make(coaching.advice(game, self._hint)["move"])
            list(game.opponents_play(self._opponents))
        coaching.review({1: game.hand}, self._hint)

    def options(self) -> Json:
        return {
            "players": [MIN_SEATS, MAX_SEATS],
            "max_name": MAX_NAME,
            "max_seed": str(values.MAX_SEED),
            "opponent_names": OPPONENT_NAMES,
            "spare_names": SPARE_NAMES,
            "opponents": [offer._asdict() for offer in self._opponents.offers],
            "default_opponent": DEFAULT_OPPONENT,
            "rules": views.rule_fields(self._model.rules),
            "model": self._model_name,
            "tips": corrected_tips(self._model.card, self._model.rules),
        }

    @_locked
    def games(self) -> Json:
        games, files = self.saves.survey()
        listed = [{"id": saved.id, "played_at": saved.played_at, **views.listing(saved.game)} for saved in games]
        unreadable = [{"id": file.id, "problem": sentence(file.problem)} for file in files]
        return {"games": listed, "unreadable": unreadable, "problems": [file["problem"] for file in unreadable]}

    @_locked
    def start(self, body: object, game_id: str | None = None) -> Json:
        """A request that brings its own `game_id` can be repeated without starting a second game."""
        if game_id and self.saves.has(game_id):
            return {"id": game_id, **self.state(game_id)}
        setup = read_setup(body)
        self._opponents.seat(setup.opponents)
        game = TableGame(setup)
        steps = self._play_on(game, Happening("deal", game.hand.dealer))
        return {"id": self.saves.add(game, game_id), "steps": steps, "state": views.state(game)}

    @_locked
    def state(self, game_id: str) -> Json:
        return {"state": views.state(self.saves.load(game_id).game)}

    @_locked
    def delete(self, game_id: str) -> Json:
        self.saves.delete(game_id)
        return self.games()

    def _play_on(self, game: TableGame, first: Happening) -> list[Json]:
        steps = [views.step(game, first)]
        steps.extend(views.step(game, event) for event in game.opponents_play(self._opponents))
        return steps

    def _at(self, game_id: str, counter: object) -> TableGame:
        """The game, if it still stands where the request thinks it does."""
        game = self.saves.load(game_id).game
        if values.whole(counter, "the counter", 0, values.MAX_SEED) != game.counter:
            raise Stale(views.state(game))
        return game

    @_locked
    def move(self, game_id: str, body: object) -> Json:
        """The player's move, and then the opponents' until the player is to move again."""
        found = fields(body, "move", ("counter", "move"))
        move = found["move"]
        if not isinstance(move, str):
            raise ScatlabError(f"'move' must be text, not {shown(move)}")
        self._at(game_id, found["counter"])
        with self.saves.changing(game_id) as game:
            if move == "skip":
                game.skip_to_end(self._opponents)
                steps = []
            else:
                steps = self._play_on(game, game.make(move))
        return {"steps": steps, "state": views.state(game)}

    @_locked
    def hint(self, game_id: str, counter: str | None = None) -> Json:
        return coaching.advice(self._at(game_id, counter), self._hint)

    @_locked
    def review(self, game_id: str, hand: str | None = None) -> Json:
        game = self.saves.load(game_id).game
        return coaching.review(_hands_to_review(game, hand), self._hint)

    def luck(self, game_id: str, hand: str | None = None) -> Json:
        """This can take seconds, so it holds the lock only while it finds the hands."""
        with self.saves.locked():
            game = self.saves.load(game_id).game
            hands = _hands_to_review(game, hand)
        if not hands:
            raise ScatlabError("you were out before that hand")
        return coaching.luck(list(hands.values()), min(hands), Narrator(game.setup.names), self._hint)

    @_locked
    def records(self, game_id: str) -> str:
        records = self.saves.load(game_id).game.records()
        if not records:
            raise ScatlabError("there is nothing to download until a hand is over")
        return "".join(json.dumps(record) + "\n" for record in records)

"""What a browser can ask of the server, with no HTTP in it. Each method takes and gives JSON values."""

import json
from collections.abc import Sequence
from pathlib import Path

from scatlab import values
from scatlab.errors import ScatlabError, shown
from scatlab.game.records import fields
from scatlab.game.rules import DEFAULT_RULES, MAX_SEATS, MIN_SEATS
from scatlab.hint.advice.card_tips import corrected_tips
from scatlab.hint.net.model import ModelLike, load_model
from scatlab.hint.public import Hint
from scatlab.registry import AgentLike
from scatlab.web import coaching, views
from scatlab.web.game import Event, Game
from scatlab.web.house_rules import rule_fields
from scatlab.web.narration import sentence
from scatlab.web.opponents import DEFAULT_OPPONENT, Opponents
from scatlab.web.saves import Saves
from scatlab.web.setups import MAX_NAME, OPPONENT_NAMES, SPARE_NAMES, Setup, read_setup
from scatlab.web.views import Json


class Stale(ScatlabError):
    """A request made for an earlier state of the game. It carries the present one."""

    def __init__(self, state: Json) -> None:
        super().__init__("the game had already moved on, so nothing was done")
        self.state = state


class Room:
    """The saved games, the opponents and the Hint. Call its methods inside `saves.locked()`."""

    def __init__(self, folder: Path, *, model: ModelLike = None, agents: Sequence[AgentLike] = ()) -> None:
        self.saves = Saves(folder)
        self._model = load_model(model)
        self._model_name = Path(model).name if model else None
        self._opponents = Opponents(model, agents)
        self._hint = Hint(self._model)
        self._warm_up()

    def _warm_up(self) -> None:
        """Plays a hand by the Hint's advice, since the first call of compiled code is slow."""
        game = Game(Setup("You", (DEFAULT_OPPONENT,), DEFAULT_RULES, 0))
        while not game.hand.ending:
            game.make(coaching.advice(game, self._hint)["move"])
            list(game.opponents_play(self._opponents))
        coaching.review(game, self._hint, None)

    def options(self) -> Json:
        return {
            "players": [MIN_SEATS, MAX_SEATS],
            "max_name": MAX_NAME,
            "max_seed": str(values.MAX_SEED),
            "opponent_names": OPPONENT_NAMES,
            "spare_names": SPARE_NAMES,
            "opponents": [offer._asdict() for offer in self._opponents.offers],
            "default_opponent": DEFAULT_OPPONENT,
            "rules": rule_fields(self._model.rules),
            "model": self._model_name,
            "tips": corrected_tips(self._model.card, self._model.rules),
        }

    def games(self) -> Json:
        games, files = self.saves.survey()
        listed = [{"id": saved.id, "played_at": saved.played_at, **views.listing(saved.game)} for saved in games]
        unreadable = [{"id": file.id, "problem": sentence(file.problem)} for file in files]
        return {"games": listed, "unreadable": unreadable, "problems": [file["problem"] for file in unreadable]}

    def start(self, body: object, game_id: str | None = None) -> Json:
        """A request that brings its own `game_id` can be repeated without starting a second game."""
        if game_id and self.saves.has(game_id):
            return {"id": game_id, **self.state(game_id)}
        setup = read_setup(body)
        self._opponents.check(setup.opponents)
        game = Game(setup)
        steps = self._play_on(game, Event("deal", game.hand.dealer))
        return {"id": self.saves.add(game, game_id), "steps": steps, "state": views.state(game)}

    def state(self, game_id: str) -> Json:
        return {"state": views.state(self.saves.load(game_id).game)}

    def delete(self, game_id: str) -> Json:
        self.saves.delete(game_id)
        return self.games()

    def _play_on(self, game: Game, first: Event) -> list[Json]:
        steps = [views.step(game, first)]
        steps.extend(views.step(game, event) for event in game.opponents_play(self._opponents))
        return steps

    def _at(self, game_id: str, counter: object) -> Game:
        """The game, if it still stands where the request thinks it does."""
        game = self.saves.load(game_id).game
        if values.whole(counter, "the counter", 0, values.MAX_SEED) != game.counter:
            raise Stale(views.state(game))
        return game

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

    def hint(self, game_id: str, counter: str | None = None) -> Json:
        return coaching.advice(self._at(game_id, counter), self._hint)

    def review(self, game_id: str, hand: str | None = None) -> Json:
        game = self.saves.load(game_id).game
        number = None if hand is None else values.whole(hand, "the hand", 1, len(game.hands))
        if (number or 1) > len(game.finished_hands):
            raise ScatlabError("a hand can be reviewed once it is over")
        return coaching.review(game, self._hint, number)

    def records(self, game_id: str) -> str:
        records = self.saves.load(game_id).game.records()
        if not records:
            raise ScatlabError("there is nothing to download until a hand is over")
        return "".join(json.dumps(record) + "\n" for record in records)

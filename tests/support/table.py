"""A real table server in a thread, a client that plays at it, and seeds that deal a wanted hand."""

import math
from functools import cache
from itertools import count

import httpx

import scatlab
from scatlab.hint.public import Hint
from scatlab.web.game import TableGame
from scatlab.web.opponents import OfferedOpponents
from scatlab.web.setups import read_setup


class RunningTable:
    def __init__(self, folder, port=0, **options):
        self.folder = folder
        self._server = scatlab.play(port=port, saves=folder, browser=False, **options)
        self.room = self._server.room
        self.url = self._server.url
        self.port = httpx.URL(self.url).port
        self.http = httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=600)

    def stop(self):
        self.http.close()
        self._server.close()

    def start(self, opponents=("threshold",), **setup):
        answer = self.http.post("api/games", json={"opponents": list(opponents), **setup})
        assert answer.status_code == 200, answer.text
        return Sitting(self, answer.json())

    def truth(self, game_id):
        """The game as the server knows it, hidden cards and all."""
        with self.room.saves.locked():
            return self.room.saves.load(game_id).game


class Sitting:
    """One game, played over HTTP."""

    def __init__(self, table, answer):
        self.table = table
        self.id = answer["id"]
        self.answer = answer
        self.path = f"api/games/{self.id}"

    @property
    def state(self):
        return self.answer["state"]

    @property
    def truth(self):
        return self.table.truth(self.id)

    def get(self, part="", **query):
        return self.table.http.get(self.path + part, params=query)

    def send(self, move):
        return self.table.http.post(f"{self.path}/moves", json={"counter": self.state["counter"], "move": move})

    def move(self, move=None):
        answer = self.send(move or self.sensible_move())
        assert answer.status_code == 200, answer.text
        self.answer = answer.json()

    def sensible_move(self):
        if self.state["showdown"]:
            return "next"
        legal = {move: choice for move, choice in self.state["choices"].items() if not choice["why_not"]}
        if "stock" in legal:
            return "knock" if "knock" in legal and self.state["table"]["own"]["score"] >= 25 else "stock"
        return max(legal, key=lambda move: legal[move]["leaves"])

    def play_until(self, part):
        """Until the state has a "showdown", or an "outcome"."""
        while not self.state[part]:
            self.move()
        return self


def new_game(seed, players=2, **rules):
    return TableGame(read_setup({"opponents": ["threshold"] * (players - 1), "rules": rules, "seed": seed}))


def seed_where(wanted, players=2):
    """The first seed with a first hand that the player starts and that `wanted` accepts."""
    return next(seed for seed in count() if (hand := new_game(seed, players).hand).seat == 0 and wanted(hand))


@cache
def quiet_seed(players=2):
    """The player starts, and every hand is so poor that nobody knocks or ends it for a round or two."""
    return seed_where(lambda hand: max(hand.score(seat) for seat in range(players)) <= 11 + players, players)


@cache
def hopeless_seed(players=2):
    """The player starts with a hand that is sure to be the lowest after a knock."""
    return seed_where(lambda hand: hand.score(0) < min(hand.score(seat) for seat in range(1, players)) <= 12, players)


def short_seed(opponents, rules):
    """Of a few seeds, the one with the shortest game for a player who follows the Hint and makes some moves."""
    hint = Hint()
    agents = OfferedOpponents()

    def own_moves(seed):
        game = TableGame(read_setup({"opponents": opponents, "rules": rules, "seed": seed}))
        made = 0
        list(game.opponents_play(agents))
        while not game.over:
            made += not game.hand.ending
            game.make("next" if game.hand.ending else hint.advise(game.hand.position())["move"])
            list(game.opponents_play(agents))
        return made if made >= 5 else math.inf

    return min(range(20), key=own_moves)

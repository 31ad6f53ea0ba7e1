"""Every claim of a reason is read back from its words, and checked against the position by plain counting."""

import random
import re
from itertools import combinations

from scatlab import Hint
from scatlab.game.cards import DECK, parse_card, score
from scatlab.game.records import read_position
from scatlab.hint.advice.phrases import PHRASES
from scatlab.hint.advice.reasons import Option, explain
from scatlab.hint.net.judge import Judge
from scatlab.hint.net.model import load_model
from tests.support.positions import all_positions

CARD = r"(\w+[♣♦♥♠])"
NUMBER = r"(\d+(?:\.5)?)"
OUTS = r"(none|\d+) of the (\d+) cards you might draw"
ODDS = r"(nearly every time|about \d+ times in \d+|1 time in 10 or less)"


class Facts:
    """Worked out from the position's JSON, with none of the code that words a reason."""

    def __init__(self, data, answer, safety):
        self.answer = answer
        self.move = answer["move"]
        self.safety = safety
        self.rules = read_position(data).rules
        self.seat = data["seat"]
        self.lives = read_position(data).lives
        self.order = [seat for seat in [*range(self.seat, len(self.lives)), *range(self.seat)] if self.lives[seat]]
        self.own_turns = sum(turn["seat"] == self.seat for turn in data["turns"])
        self.knocker = next((turn["seat"] for turn in data["turns"] if turn["action"] == "knock"), None)
        self.hand = [parse_card(card) for card in data["hand"]]
        pile = [parse_card(data["upcard"])]
        self.stock = set(DECK) - set(pile)
        size = 51 - 3 * len(self.order)
        self.taken = {s: set() for s in self.order}
        for turn in (turn for turn in data["turns"] if "throw" in turn):
            if turn["action"] == "take":
                self.taken[turn["seat"]].add(pile.pop())
            pile.append(parse_card(turn["throw"]))
            self.taken[turn["seat"]].discard(pile[-1])
            self.stock.discard(pile[-1])
            if not (size := size - (turn["action"] == "stock")):
                self.stock = set(pile[:-1])
                size = len(pile) - 1
                pile = pile[-1:]
        self.fourth = parse_card(data["drawn"]["card"]) if "drawn" in data else pile[-1]
        self.stock -= {*self.hand, self.fourth}
        self.now, self.with_fourth = self.score(self.hand), self.best(self.hand, self.fourth)
        thrown = re.match(rf"(?:Throw|Take the \S+ and throw) the {CARD}", answer["reason"])
        self.thrown = parse_card(thrown[1]) if thrown else self.fourth
        self.kept = self.without(self.thrown)
        self.after = self.score(self.kept)
        self.throws = [parse_card(each["move"][6:]) for each in answer["options"] if each["move"].startswith("throw")]

    def score(self, cards):
        return score(cards, self.rules.trips)

    def without(self, card):
        return [each for each in (*self.hand, self.fourth) if each != card]

    def best(self, hand, card):
        return max(self.score((*pair, card)) for pair in combinations(hand, 2))

    def outs(self, count, unseen, hand, wanted):
        return (count, unseen) == (sum(wanted(self.best(hand, card)) for card in self.stock), len(self.stock))

    def improving(self, count, unseen):
        return self.outs(count, unseen, self.hand, lambda points: points > self.now)

    def next_wants(self, card, taken):
        goes_with = card.suit == taken.suit or card.rank == taken.rank
        return self.order[1] != self.knocker and taken in self.taken[self.order[1]] and goes_with

    def odds(self, words):
        low, high = {"nearly every time": (0.975, 1), "1 time in 10 or less": (0, 0.15)}.get(words, (None, None))
        if low is None:
            times, out_of = map(int, re.findall(r"\d+", words))
            low = (times - 0.5) / out_of
            high = (times + 0.5) / out_of
        return low <= self.safety <= high

    def runner_up(self, words):
        best, second = self.answer["options"][:2]
        names = {"stock": "drawing from the stock", "knock": "knocking", "pat": "standing pat"}
        names |= {"take": f"taking the {self.fourth.symbol}"}
        names |= {f"throw {card}": f"throwing the {card.symbol}" for card in self.throws}
        return words == names[second["move"]] and best["value"] - second["value"] <= 0.0045


# Each claim, and its check. They are struck from the reason in this order, and nothing may be left.
CLAIMS = {
    r"It is a close call: (.*) is about as good": lambda f, words: f.runner_up(words),
    r"Someone has knocked, so this is your last turn": lambda f: f.knocker is not None,
    r"The house rules do not let you knock yet": lambda f: (
        f.now < f.rules.min_knock or not (f.rules.first_round_knock or f.own_turns)
    ),
    rf"Take the {CARD}(?: and throw the \S+)?:": lambda f, card: f.move == "take" and card == f.fourth,
    rf"Throw the {CARD}:": lambda f, card: f.move == f"throw {card}",
    r"Draw from the stock:": lambda f: f.move == "stock",
    rf"Stand pat on {NUMBER}:": lambda f, now: f.move == "pat" and now == f.now,
    r" this early": lambda f: f.own_turns < 2,
    rf"Knock: {NUMBER} is safe {ODDS}": lambda f, now, odds: f.move == "knock" and now == f.now and f.odds(odds),
    rf"A knock(?: on {NUMBER})? would be safe {ODDS}": lambda f, now, odds: now in (None, f.now) and f.odds(odds),
    r"which is too risky|the Hint rates playing on higher": lambda f: (
        "knock" in [option["move"] for option in f.answer["options"][1:]]
    ),
    rf"a rival who knocks and fails loses {NUMBER} lives": lambda f, lives: lives == f.rules.knock_penalty > 1,
    r"on your last life": lambda f: f.lives[f.seat] == 1,
    r"when a failed knock can put you out": lambda f: f.lives[f.seat] <= f.rules.knock_penalty,
    r"it gives you 31, so everyone else loses a life": lambda f: f.with_fourth == 31,
    r"that gives you 31, so everyone else loses a life": lambda f: f.after == 31,
    rf"that raises your score from {NUMBER} to {NUMBER}": lambda f, now, after: f.now == now < after == f.after,
    rf"your score drops from {NUMBER} to {NUMBER}": lambda f, now, after: f.now == now > after == f.after,
    rf"your score stays {NUMBER}": lambda f, now: f.now == now == f.after,
    rf"it would not raise your {NUMBER}": lambda f, now: f.thrown == f.fourth and f.with_fourth <= now == f.now,
    rf"you must give up a card, and no throw leaves more than {NUMBER}": lambda f, after: (
        f.fourth not in f.throws and f.with_fourth == after == f.after
    ),
    rf"that leaves you {NUMBER} when you could have {NUMBER}": lambda f, after, most: (
        f.after == after < most == max(f.score(f.without(card)) for card in f.throws)
    ),
    r"with three of a kind": lambda f: len({card.rank for card in f.kept}) == 1 and f.after >= 30,
    rf"the {CARD} would not raise your {NUMBER}, but {OUTS} would": lambda f, card, now, count, unseen: (
        card == f.fourth and f.with_fourth <= now == f.now and count > 0 and f.improving(count, unseen)
    ),
    rf"neither the {CARD} nor any card you might draw would raise your {NUMBER}": lambda f, card, now: (
        card == f.fourth and f.with_fourth <= now == f.now and f.improving(0, len(f.stock))
    ),
    rf"the {CARD} would take you from {NUMBER} to {NUMBER}": lambda f, card, now, after: (
        card == f.fourth and f.now == now < after == f.with_fourth
    ),
    rf"taking the {CARD} would make it {NUMBER}, but gives the others time to catch up": lambda f, card, after: (
        card == f.fourth and f.now < after == f.with_fourth
    ),
    rf"{OUTS} would do better": lambda f, *outs: f.outs(*outs, f.hand, lambda points: points > f.with_fourth),
    rf"(?:only )?{OUTS} would improve it": lambda f, *outs: f.improving(*outs),
    rf"31 costs everyone else a life, and {OUTS} would make it": lambda f, *outs: f.outs(
        *outs, f.hand, {31}.__contains__
    ),
    rf"{OUTS} would then give you 31": lambda f, *outs: f.knocker is None and f.outs(*outs, f.kept, {31}.__contains__),
    rf"{OUTS} would then bring you to {NUMBER} or more": lambda f, count, unseen, goal: (
        f.knocker is None and goal > f.after and f.outs(count, unseen, f.kept, lambda points: points >= goal)
    ),
    rf"you keep a pair, so {OUTS} would give you three of a kind": lambda f, count, unseen: (
        (f.rules.trips and f.knocker is None and unseen == len(f.stock))
        and count == sum(a.rank == b.rank == card.rank for card in f.stock for a, b in combinations(f.kept, 2))
    ),
    rf"you keep the {CARD} from the next player, who took the {CARD}": lambda f, card, taken: (
        card in f.kept and f.next_wants(card, taken)
    ),
    rf"you would then throw the {CARD} to the next player, who took the {CARD}": lambda f, card, taken: (
        f.score(f.without(card)) == f.with_fourth and f.next_wants(card, taken)
    ),
    rf"the next player does not get the higher {CARD}": lambda f, card: (
        card in f.kept and card.value > f.thrown.value and f.order[1] != f.knocker
    ),
    rf"you keep the higher {CARD} to build on": lambda f, card: (
        card in f.kept and card.value > f.thrown.value and f.knocker is None
    ),
    rf"the Hint rates this above throwing the {CARD}": lambda f, card: (
        card in f.throws[1:] and f.score(f.without(card)) == f.after
    ),
    r"after a draw you would have to give up a card": lambda f: f.rules.throw_back == "none",
    r"a take shows what you collect|everyone would see what you collect": lambda f: f.knocker is None,
    r"the Hint rates a draw higher|the Hint still rates this highest": lambda f: f.move != "knock",
}
COMPILED = {re.compile(pattern): check for pattern, check in CLAIMS.items()}


def value_of(word):
    if word is None or " " in word or word == "knocking":
        return word
    return parse_card(word) if word[-1] in "♣♦♥♠" else 0 if word == "none" else float(word)


def checked_claims(data, answer, safety):
    facts = Facts(data, answer, safety)
    left = answer["reason"]
    met = set()
    for pattern, check in COMPILED.items():
        if claim := pattern.search(left):
            assert check(facts, *map(value_of, claim.groups())), (claim[0], answer["reason"], data)
            met.add(pattern.pattern)
            left = left.replace(claim[0], "", 1)
    assert set(re.findall(r"\w+", left)) <= {"and", "but"}, answer["reason"]
    return met


def test_every_claim_of_the_shipped_hint_is_true():
    hint = Hint()
    judge = Judge(load_model())
    for data in all_positions()[::3]:
        assert checked_claims(data, hint.advise(data), judge(read_position(data)).knock_safety)


def test_every_claim_is_true_whatever_move_a_model_prefers():
    chance = random.Random(1)
    met = set()
    for data in all_positions():
        position = read_position(data)
        safety = chance.random()
        moves = [("throw", card) for card in position.throws()] or [
            (action, chance.choice(position.hand) if action == "take" else None) for action in position.actions()
        ]
        options = sorted((Option(chance.uniform(0.3, 0.33), *move) for move in moves), reverse=True)
        written = [
            {"move": f"throw {card}" if action == "throw" else action, "value": value}
            for value, action, card in options
        ]
        answer = {"move": written[0]["move"], "reason": explain(position, options, safety), "options": written}
        met |= checked_claims(data, answer, safety)
    # These need a rare position, and which ones come up depends on the shipped model's play.
    assert all("you would then throw" in pattern or "neither" in pattern for pattern in CLAIMS.keys() - met)


def reason(hand, *ranking, safety=0.9, **said):
    """The reason that would be given if the Hint ranked the moves so: "stock", "throw 4H", "take 4H"."""
    position = read_position(Hint().ask(hand, **said)["position"])
    moves = [(words[0], *map(parse_card, words[1:])) for words in map(str.split, ranking)]
    return explain(position, [Option(0.5 - 0.1 * rank, *move) for rank, move in enumerate(moves)], safety)


def test_the_plain_moves():
    assert reason("AS 9S 4S", "knock", "stock", top="2D") == "Knock: 24 this early is safe about 9 times in 10."
    assert reason("AS KS 4H", "take 4H", "stock", top="QS") == (
        "Take the Q♠: it gives you 31, so everyone else loses a life."
    )


def test_a_throw_that_gives_up_points_names_the_player_that_it_starves():
    assert reason("AS 2S KD", "throw 2S", "throw KD", "throw 8S", drawn="8S", next_took="9D") == (
        "Throw the 2♠: that leaves you 19 when you could have 21, but you keep the K♦ from the next player, "
        "who took the 9♦."
    )


def test_a_throw_that_no_fact_favours_says_that_it_is_the_hints_judgement():
    assert reason("3S 4H 6C", "throw 4H", "throw 3S", "throw 2D", drawn="2D", knocked=True) == (
        "Throw the 4♥: your score stays 6, and the Hint rates this above throwing the 3♠."
    )


def test_passing_up_a_small_gain_counts_the_better_cards():
    # Nine clubs from the five up and eight diamonds from the six up.
    assert reason("TC 9D 2H", "stock", "take 2H", top="4C") == (
        "Draw from the stock: the 4♣ would take you from 10 to 14, "
        "but 17 of the 48 cards you might draw would do better."
    )


def test_not_knocking_on_a_good_score_gives_the_risk():
    assert reason("AS 9S 5S", "stock", "knock", top="2D", lives=1, safety=0.62).endswith(
        "A knock on 25 would be safe about 6 times in 10, which is too risky on your last life."
    )
    assert reason("AS KS 5S", "stock", "knock", top="2D").endswith(
        "but 31 costs everyone else a life, and 3 of the 48 cards you might draw would make it."
    )


def test_a_close_call_says_so():
    position = read_position(Hint().ask("AS 9S 4S", top="2D")["position"])
    close = PHRASES["close"].format(move="drawing from the stock")
    assert explain(position, [Option(0.3, "knock"), Option(0.2995, "stock")], 0.9).endswith(close)
    assert close not in explain(position, [Option(0.3, "knock"), Option(0.29, "stock")], 0.9)

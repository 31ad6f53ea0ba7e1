"""Every sentence of a reason is checked against the position, by plain counting."""

import random
from itertools import combinations

from scatlab import Hint
from scatlab.game.cards import DECK, parse_card, score
from scatlab.game.records import read_position
from scatlab.game.rules import Rules
from scatlab.hint.advice.phrases import ENGLISH, SENTENCES
from scatlab.hint.advice.reasons import Option, find_facts
from scatlab.hint.advice.wording import word_reason
from tests.support.positions import all_positions

CARD_FACTS = ("card", "throw", "other", "taken", "refused")
ODDS = {"nearly_always": (0.975, 1), "in_twenty": (0.925, 0.975), "seldom": (0, 0.15)}
PASSES_UP_POINTS = {"stock_over_take", "take_loss", "throw_less", "passes_take", "passes_throw"}


class Said:
    """The facts of an answer, as attributes."""

    def __init__(self, facts):
        for name, value in facts.items():
            setattr(self, name, parse_card(value) if name in CARD_FACTS else value)


class Truth:
    """Worked out from the position's JSON, with none of the code that finds the facts."""

    def __init__(self, data, options, safety):
        position = read_position(data)
        self.rules = position.rules
        self.lives = position.lives
        self.options = options
        self.moves = [option.move for option in options]
        self.action = options[0].action
        self.safety = safety
        self.seat = data["seat"]
        self.order = [seat for seat in [*range(self.seat, len(self.lives)), *range(self.seat)] if self.lives[seat]]
        self.turns = len(data["turns"])
        self.own_turns = sum(turn["seat"] == self.seat for turn in data["turns"])
        self.knocker = next((turn["seat"] for turn in data["turns"] if turn["action"] == "knock"), None)
        self.next_moves = self.order[1] != self.knocker
        self.moves_again = self.knocker is None and self.turns + len(self.order) < self.rules.turn_limit
        self.hand = [parse_card(card) for card in data["hand"]]
        top = self.follow(data)
        self.fourth = parse_card(data["drawn"]["card"]) if "drawn" in data else top
        self.stock -= {*self.hand, self.fourth}
        self.shown = self.taken[self.seat] | ({top} & {self.fourth})
        self.now = self.score(self.hand)
        self.with_fourth = self.best(self.hand, self.fourth)
        self.thrown = self.fourth if options[0].throw is None else options[0].throw
        self.kept = self.without(self.thrown)
        self.after = self.score(self.kept)
        self.throws = [option.throw for option in options] if "drawn" in data else self.hand

    def follow(self, data):
        """Returns the top discard."""
        pile = [parse_card(data["upcard"])]
        size = 51 - 3 * len(self.order)
        self.stock = set(DECK) - set(pile)
        self.taken = {seat: set() for seat in self.order}
        self.refused = {seat: set() for seat in self.order}
        for turn in (turn for turn in data["turns"] if "throw" in turn):
            seat = turn["seat"]
            if turn["action"] == "take":
                self.taken[seat].add(pile.pop())
            else:
                self.refused[seat].add(pile[-1])
                size -= 1
            pile.append(parse_card(turn["throw"]))
            self.taken[seat].discard(pile[-1])
            self.refused[seat].add(pile[-1])
            self.stock.discard(pile[-1])
            if not size:
                self.stock = set(pile[:-1])
                size = len(pile) - 1
                pile = pile[-1:]
        return pile[-1]

    def score(self, cards):
        return score(cards, self.rules.trips)

    def without(self, card):
        return [each for each in (*self.hand, self.fourth) if each != card]

    def best(self, hand, card):
        return max(self.score((*pair, card)) for pair in combinations(hand, 2))

    def count_over(self, hand, points):
        return sum(self.best(hand, card) > points for card in self.stock)

    def improving(self):
        return self.count_over(self.hand, self.now)

    def is_trips(self, cards):
        return self.rules.trips and len({card.rank for card in cards}) == 1

    def next_wants(self, card, taken):
        goes_with = card.suit == taken.suit or card.rank == taken.rank
        return self.next_moves and taken in self.taken[self.order[1]] and goes_with

    def is_greedy_take(self, throw):
        return self.score(self.without(throw)) == self.with_fourth > self.now

    def is_most(self, throw, points):
        return self.score(self.without(throw)) == points == max(self.score(self.without(card)) for card in self.throws)

    def keeps_higher(self, card):
        return card in self.kept and card.value > self.thrown.value

    def plays_for_31(self, said):
        can_draw = self.action == "stock" or self.moves_again
        return can_draw and said.outs_31 == self.count_over(self.kept, 30.5) > 0

    def plays_for_target(self, said):
        others = [self.without(card) for card in (*self.hand, self.fourth) if card != self.thrown]
        other_counts = [self.count_over(hand, said.target - 0.5) for hand in others if self.score(hand) >= self.after]
        is_ahead = said.target_outs == self.count_over(self.kept, said.target - 0.5) > said.other_outs
        return self.moves_again and said.target > self.after and is_ahead and said.other_outs in other_counts

    def cards_to_trips(self):
        return sum(any(self.is_trips((*pair, card)) for pair in combinations(self.kept, 2)) for card in self.stock)

    def waits(self):
        return "knock" in self.moves[1:]

    def rivals(self):
        return self.order[1:]

    def check_shared_facts(self, said):
        """These mean the same in every sentence."""
        assert (said.move, said.score) == (self.moves[0], self.now)
        assert said.card == (self.thrown if self.action == "throw" else self.fourth)
        assert getattr(said, "throw", self.thrown) == self.thrown
        assert getattr(said, "after", self.after) == self.after
        assert getattr(said, "unseen", len(self.stock)) == len(self.stock)
        assert getattr(said, "penalty", self.rules.knock_penalty) == self.rules.knock_penalty
        if hasattr(said, "outs"):
            assert said.outs == self.improving()
        if hasattr(said, "odds"):
            low, high = ODDS.get(said.odds) or ((said.times - 0.55) / 10, (said.times + 0.5) / 10)
            assert low <= self.safety <= high and abs(said.knock_safety - self.safety) <= 0.005
        if hasattr(said, "prize"):
            knocker_pays_more = self.knocker is not None and self.rules.knock_penalty > 1
            prizes = {"knocker_pays": "knocker_pays" if knocker_pays_more else "others"}
            assert said.prize == prizes.get(self.rules.thirty_one, self.rules.thirty_one)


# For each sentence, what makes it true.
CHECKS = {
    "knock": lambda t, s: t.action == "knock",
    "knock_early": lambda t, s: t.action == "knock" and t.own_turns < 2,
    "pat": lambda t, s: t.action == "pat",
    "stock": lambda t, s: t.action == "stock" and t.with_fourth <= t.now and s.outs > 0,
    "stock_stuck": lambda t, s: t.action == "stock" and t.with_fourth <= t.now and t.improving() == 0,
    "stock_over_take": lambda t, s: t.action == "stock" and t.now < s.other_score == t.with_fourth,
    "take_31": lambda t, s: t.action == "take" and t.after == 31,
    "take_trips": lambda t, s: t.action == "take" and t.after > t.now and t.is_trips(t.kept),
    "take_gain": lambda t, s: t.action == "take" and t.after > t.now,
    "take_level": lambda t, s: t.action == "take" and t.after == t.now,
    "take_loss": lambda t, s: t.action == "take" and t.after < t.now,
    "take_back": lambda t, s: t.action == "take" and t.thrown == t.fourth,
    "throw_31": lambda t, s: t.action == "throw" and t.after == 31,
    "throw_trips": lambda t, s: t.action == "throw" and t.after > t.now and t.is_trips(t.kept),
    "throw_gain": lambda t, s: t.action == "throw" and t.after > t.now and t.is_most(t.thrown, t.after),
    "throw_level": lambda t, s: t.action == "throw" and t.is_most(t.thrown, t.now),
    "throw_back": lambda t, s: t.action == "throw" and t.thrown == t.fourth and t.with_fourth <= t.now,
    "throw_forced": lambda t, s: t.fourth not in t.throws and t.is_most(t.thrown, t.after),
    "throw_less": lambda t, s: t.action == "throw" and t.after < s.other_score and t.is_most(s.other, s.other_score),
    "passes_take": lambda t, s: t.now < s.other_score == t.with_fourth,
    "passes_throw": lambda t, s: t.after < s.other_score and t.is_most(s.other, s.other_score),
    "for_31": lambda t, s: t.plays_for_31(s),
    "for_more": lambda t, s: s.better_outs == t.count_over(t.hand, s.other_score) > 0,
    "for_trips": lambda t, s: t.moves_again and s.target_outs == t.cards_to_trips() > 0,
    "for_target": lambda t, s: t.plays_for_target(s),
    "builds": lambda t, s: t.moves_again and t.keeps_higher(s.other),
    "wins_ties": lambda t, s: t.rules.tie_break == "high_card" and s.other in t.kept and s.other.rank > t.thrown.rank,
    "starves": lambda t, s: s.other in t.kept and t.next_wants(s.other, s.taken),
    "holds_back": lambda t, s: t.next_moves and t.keeps_higher(s.other),
    "unwanted": lambda t, s: t.next_moves and s.refused in t.refused[t.order[1]] and s.refused.suit == t.thrown.suit,
    "contested": lambda t, s: s.taken.suit == t.thrown.suit and any(s.taken in t.taken[seat] for seat in t.rivals()),
    "hides_card": lambda t, s: t.moves_again and t.thrown in t.shown,
    "looks_strong": lambda t, s: t.moves_again and any(card.suit == t.thrown.suit for card in t.shown & {*t.kept}),
    "hides_suit": lambda t, s: t.moves_again and any(card.suit == t.thrown.suit for card in t.kept),
    "feints": lambda t, s: (
        t.action == "take" and t.moves_again and sum(c.value for c in t.kept if c.suit == t.fourth.suit) <= t.after
    ),
    "take_feeds": lambda t, s: t.is_greedy_take(s.other) and t.next_wants(s.other, s.taken),
    "take_hands_on": lambda t, s: t.is_greedy_take(s.other) and t.next_moves,
    "take_shows": lambda t, s: t.action != "take" and t.moves_again,
    "no_time": lambda t, s: t.action == "knock" and t.moves_again and t.now < s.other_score == t.with_fourth < 31,
    "shows_at_once": lambda t, s: t.action == "knock" and t.rules.first_knock == "shows" and t.turns == 0,
    "few_outs": lambda t, s: 0 < s.outs <= len(t.stock) / 4,
    "no_outs": lambda t, s: t.improving() == 0,
    "draw_breaks": lambda t, s: t.action != "stock" and t.rules.throw_back == "none",
    "no_new_card": lambda t, s: t.action != "stock" and t.next_moves,
    "last_turn": lambda t, s: t.knocker is not None,
    "no_knock_yet": lambda t, s: t.now < t.rules.min_knock or not (t.rules.first_round_knock or t.own_turns),
    "wait_risky": lambda t, s: t.waits() and t.safety < 0.85,
    "wait_last_life": lambda t, s: t.waits() and t.lives[t.seat] == 1,
    "wait_or_out": lambda t, s: t.waits() and t.lives[t.seat] <= t.rules.knock_penalty,
    "wait_for_31": lambda t, s: t.waits() and t.plays_for_31(s),
    "wait_to_trap": lambda t, s: t.waits() and 1 < s.penalty <= max(t.lives[seat] for seat in t.rivals()),
    "wait_for_more": lambda t, s: t.waits() and t.action == "stock" and t.improving() > 0,
    "close_call": lambda t, s: s.runner_up == t.moves[1] and t.options[0].value - t.options[1].value <= 0.0045,
}


def checked_sentences(data, options, safety):
    facts = find_facts(read_position(data), options, safety)
    reason = word_reason(facts, ENGLISH)
    truth = Truth(data, options, safety)
    said = Said(facts)
    truth.check_shared_facts(said)
    for name in said.sentences:
        assert CHECKS[name](truth, said), (name, reason, data)
    if truth.after < max(truth.score(truth.without(card)) for card in truth.throws) > truth.now:
        assert {*said.sentences} & {*PASSES_UP_POINTS, "no_time"}, (reason, data)
    return said.sentences


def purpose_is_missing(sentences):
    """Whether the reason ends on the points that it passes up, but for words on knocking or on the runner-up."""
    asides = ("wait_", "last_turn", "no_knock_yet", "close_call", "shows_at_once")
    return [name for name in sentences if not name.startswith(asides)][-1] in PASSES_UP_POINTS


def test_the_shipped_hint_says_only_what_is_true_and_what_it_passes_up_points_for():
    hint = Hint()
    passing = []
    for data in all_positions()[::3]:
        sentences = checked_sentences(data, *hint.rank(read_position(data)))
        if PASSES_UP_POINTS & {*sentences} and "rules" not in data:
            passing.append(sentences)
    assert len(passing) > 100
    assert sum(map(purpose_is_missing, passing)) <= len(passing) / 100


def test_every_sentence_is_true_whatever_move_a_model_prefers():
    chance = random.Random(1)
    met = set()
    for data in all_positions()[::2]:
        position = read_position(data)
        takes = [*position.hand, position.pile[-1]] if position.rules.throw_back == "any" else position.hand
        moves = [("throw", card) for card in position.throws()]
        moves = moves or [(action, chance.choice(takes) if action == "take" else None) for action in position.actions()]
        options = sorted((Option(chance.uniform(0.3, 0.33), *move) for move in moves), reverse=True)
        met.update(checked_sentences(data, options, chance.random()))
    assert CHECKS.keys() == SENTENCES.keys() - {"near_miss"}
    # These need a rare position, and which ones come up depends on the shipped model's play.
    assert CHECKS.keys() - met <= {"stock_stuck", "take_hands_on", "take_trips", "take_31", "wins_ties"}


def reason(hand, *ranking, safety=0.9, gap=0.1, **said):
    """The reason that would be given if the Hint ranked the moves so: "stock", "throw 4H", "take 4H"."""
    position = read_position(Hint().ask(hand, **said)["position"])
    moves = [(words[0], *map(parse_card, words[1:])) for words in map(str.split, ranking)]
    options = [Option(0.5 - gap * rank, *move) for rank, move in enumerate(moves)]
    return word_reason(find_facts(position, options, safety), ENGLISH)


def test_the_plain_moves():
    assert reason("AS 9S 4S", "knock", "stock", top="2D") == "Knock: 24 this early is safe about 9 times in 10."
    assert reason("7S 7D 4H", "take 4H", "stock", top="7C", rules={"trips": 30.5}) == (
        "Take the 7♣ and throw the 4♥: three of a kind raises your score from 7 to 30.5."
    )


def test_what_a_31_costs_follows_the_house_rule():
    def prize(rule):
        return reason("AS KS 4H", "take 4H", "stock", top="QS", knocked=True, rules={"thirty_one": rule})

    assert prize("others") == "Take the Q♠: it gives you 31, so everyone else loses a life."
    assert prize("knocker_pays").endswith("so the knocker loses 2 lives, and anyone else loses one.")
    assert prize("lowest").endswith("so the lowest of the other hands loses a life.")


def test_on_the_very_last_throw_a_high_card_is_kept_only_if_it_breaks_ties():
    def last_throw(rule):
        said = {"drawn": "KD", "players": 2, "knocked": True, "rules": {"tie_break": rule}}
        return reason("AS 9S 4H", "throw 4H", "throw KD", **said)

    assert last_throw("high_card").endswith("The higher K♦ counts for you if you tie for lowest.")
    assert "tie" not in last_throw(Rules().tie_break)


def test_a_throw_that_gives_up_points_names_the_player_that_it_starves():
    assert reason("AS 2S KD", "throw 2S", "throw KD", "throw 8S", drawn="8S", next_took="9D") == (
        "Throw the 2♠, although that leaves you 19 when you could have 21. "
        "That keeps the K♦ from the next player, who took the 9♦."
    )


def test_a_level_throw_that_no_fact_favours_makes_up_no_reason():
    assert reason("3S 4H 6C", "throw 4H", "throw 2D", drawn="2D", knocked=True) == "Throw the 4♥: your score stays 6."


def test_passing_up_a_small_gain_counts_the_better_cards():
    # Nine clubs from the five up and eight diamonds from the six up.
    assert reason("TC 9D 2H", "stock", "take 2H", top="4C") == (
        "Draw from the stock, although the 4♣ would take you from 10 to 14. "
        "You are playing for more: 17 of the 48 cards you might draw would beat 14."
    )
    assert "You are playing for 31: 3 of the 48 cards you might draw would make it, and then everyone else" in reason(
        "AC KC 2H", "stock", "take 2H", top="4C"
    )


def test_not_knocking_on_a_good_score_gives_the_risk_or_the_prize():
    assert reason("AS 9S 5S", "stock", "knock", top="2D", lives=1, safety=0.62).endswith(
        "A knock on 25 would be safe about 6 times in 10, which is too risky on your last life."
    )
    assert "but you are playing for 31: 3 of the 48 cards" in reason("AS KS 5S", "stock", "knock", top="2D")


def test_a_knock_that_is_about_as_good_is_not_called_too_risky():
    said = reason("AS 9S 5S", "stock", "knock", top="2D", safety=0.62, gap=0.001)
    assert said.endswith("knocking is about as good.") and "6 times in 10" in said and "too risky" not in said


def test_a_close_call_says_so():
    close = "It is a close call: drawing from the stock is about as good."
    assert reason("AS 9S 4S", "knock", "stock", top="2D", gap=0.001).endswith(close)
    assert close not in reason("AS 9S 4S", "knock", "stock", top="2D", gap=0.01)


def test_a_low_card_that_is_kept_for_a_pair_says_so():
    assert "You keep a pair" in reason("KS 3D 3C", "throw 2H", "throw 3C", drawn="2H")

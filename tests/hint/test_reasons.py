"""Every sentence of a reason is checked against the position, by plain counting."""

import random
from itertools import combinations

from scatlab import Hint
from scatlab.game.cards import DECK, parse_card, score
from scatlab.game.public import next_seat
from scatlab.game.records import read_position, write_position
from scatlab.hint.advice.phrases import ENGLISH, SENTENCES
from scatlab.hint.advice.reasons import RatedMove, advise
from scatlab.hint.advice.wording import word_reason
from tests.support.positions import all_positions, confused_model

CARD_FACTS = ("card", "throw", "other", "taken")


class Said:
    """The facts of an answer, as attributes."""

    def __init__(self, facts):
        for name, value in facts.items():
            setattr(self, name, parse_card(value) if name in CARD_FACTS else value)


class Truth:
    """Worked out from the position's JSON, with none of the code that finds the facts."""

    def __init__(self, data, options, throws):
        position = read_position(data)
        self.rules = position.rules
        self.lives = position.lives
        self.options = options
        self.moves = [option.move for option in options]
        self.action = options[0].action
        self.seat = data["seat"]
        self.order = [seat for seat in [*range(self.seat, len(self.lives)), *range(self.seat)] if self.lives[seat]]
        self.turns = len(data["turns"])
        self.knocker = next((turn["seat"] for turn in data["turns"] if turn["action"] == "knock"), None)
        self.next_moves = self.order[1] != self.knocker
        self.moves_again = self.knocker is None and self.turns + len(self.order) < self.rules.turn_limit
        self.hand = [parse_card(card) for card in data["hand"]]
        top = self.follow(data)
        self.fourth = parse_card(data["drawn"]["card"]) if "drawn" in data else top
        self.stock -= {*self.hand, self.fourth}
        self.now = self.score(self.hand)
        self.with_fourth = self.best(self.hand, self.fourth)
        self.thrown = self.fourth if options[0].throw is None else options[0].throw
        self.kept = self.without(self.thrown)
        self.after = self.score(self.kept)
        self.throws = throws
        self.most = max(self.score(self.without(card)) for card in throws)

    def follow(self, data):
        """Returns the top discard."""
        pile = [parse_card(data["upcard"])]
        size = 51 - 3 * len(self.order)
        self.stock = set(DECK) - set(pile)
        self.taken = {seat: set() for seat in self.order}
        for turn in (turn for turn in data["turns"] if "throw" in turn):
            seat = turn["seat"]
            if turn["action"] == "take":
                self.taken[seat].add(pile.pop())
            else:
                size -= 1
            pile.append(parse_card(turn["throw"]))
            self.taken[seat].discard(pile[-1])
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

    def is_trips(self, cards):
        return self.rules.trips and len({card.rank for card in cards}) == 1

    def next_wants(self, card, taken):
        goes_with = card.suit == taken.suit or card.rank == taken.rank
        return self.next_moves and taken in self.taken[self.order[1]] and goes_with

    def is_greedy_take(self, throw):
        return self.score(self.without(throw)) == self.with_fourth > self.now

    def keeps(self, card):
        return card in self.kept and card != self.thrown

    def goes_with_another(self, card):
        return any(each.suit == card.suit or each.rank == card.rank for each in self.kept if each != card)

    def risks_are(self, said):
        knock = self.options[self.moves.index("knock")]
        other = next(option for option in self.options if option is not knock)
        pairs = ((said.knock_risk, knock), (said.risk, other))
        return all(abs(percent - 100 * option.loses_life) <= 1 for percent, option in pairs)

    def waits(self):
        return "knock" in self.moves[1:]

    def check_shared_facts(self, said):
        """These mean the same in every sentence."""
        assert (said.move, said.score) == (self.moves[0], self.now)
        assert said.card == (self.thrown if self.action == "throw" else self.fourth)
        assert getattr(said, "throw", self.thrown) == self.thrown
        assert getattr(said, "after", self.after) == self.after
        assert getattr(said, "other_score", self.most) == self.most


# For each sentence, what makes it true.
PLAIN = {
    "knock": lambda t, s: t.action == "knock" and t.risks_are(s) and s.knock_risk < s.risk,
    "knock_now": lambda t, s: t.action == "knock",
    "stock": lambda t, s: t.action == "stock" and t.with_fourth <= t.now,
    "take_31": lambda t, s: t.action == "take" and t.after == 31,
    "take_gain": lambda t, s: t.action == "take" and t.now < t.after == t.most,
    "throw_31": lambda t, s: t.action == "throw" and t.after == 31,
    "throw_gain": lambda t, s: t.action == "throw" and t.now < t.after == t.most,
    "throw_spare": lambda t, s: t.action == "throw" and t.after == t.most,
    "pat": lambda t, s: t.action == "pat",
}
CAUSES = {
    "wait_risky": lambda t, s: t.waits() and t.risks_are(s) and s.knock_risk > s.risk,
    "wait_penalty": lambda t, s: t.waits() and 1 < s.penalty == min(t.rules.knock_penalty, t.lives[t.seat]),
    "wait_to_trap": lambda t, s: (
        t.waits() and 1 < s.penalty == min(t.rules.knock_penalty, max(t.lives[seat] for seat in t.order[1:]))
    ),
    "for_31": lambda t, s: (
        (t.action == "stock" or t.moves_again) and t.count_over(t.kept, 30.5) and t.rules.thirty_one != "lowest"
    ),
    "for_more": lambda t, s: t.now < s.other_score and t.count_over(t.hand, s.other_score),
    "for_trips": lambda t, s: (
        t.moves_again and any(t.is_trips((s.other, mate, card)) for mate in {*t.kept} - {s.other} for card in t.stock)
    ),
    "builds": lambda t, s: (
        t.moves_again and t.keeps(s.other) and (s.other.value > t.thrown.value or t.goes_with_another(s.other))
    ),
    "starves": lambda t, s: t.keeps(s.other) and t.next_wants(s.other, s.taken),
    "holds_back": lambda t, s: t.next_moves and t.keeps(s.other) and s.other.value > t.thrown.value,
    "safer_suit": lambda t, s: t.next_moves and t.keeps(s.other) and s.other.suit != t.thrown.suit,
    "take_feeds": lambda t, s: t.next_moves and t.is_greedy_take(s.other),
    "draw_breaks": lambda t, s: t.action != "stock" and t.rules.throw_back == "none",
    "draw_feeds": lambda t, s: t.action != "stock" and t.next_moves and t.after == t.now >= 24,
}
AFTER_A_CAUSE = {
    "so_stock": lambda t, s: t.action == "stock",
    "so_take": lambda t, s: t.action == "take",
    "so_throw": lambda t, s: t.action == "throw" and t.after < s.other_score,
}
CHECKS = PLAIN | CAUSES | AFTER_A_CAUSE


def checked_sentences(data, options, facts):
    position = read_position(data)
    takes = [*position.hand, position.pile[-1]] if position.rules.throw_back == "any" else position.hand
    truth = Truth(data, options, position.throws() or takes)
    said = Said(facts)
    reason = word_reason(facts, ENGLISH)
    truth.check_shared_facts(said)
    for name in said.sentences:
        assert CHECKS[name](truth, said), (name, reason, data)
    *causes, move = said.sentences
    assert move in (PLAIN | AFTER_A_CAUSE if causes else PLAIN) and len(causes) <= 1 and {*causes} <= CAUSES.keys()
    if truth.after < truth.most and truth.action != "knock":
        assert causes, (reason, data)
    assert len(reason.split()) <= 35
    return said.sentences


def test_the_shipped_hint_says_only_what_is_true():
    hint = Hint()
    for data in all_positions()[::11]:
        checked_sentences(data, *hint.rank(read_position(data)))


def test_every_sentence_is_true_whatever_move_a_model_prefers():
    chance = random.Random(1)
    met = set()
    for data in all_positions()[::3]:
        position = read_position(data)
        takes = [*position.hand, position.pile[-1]] if position.rules.throw_back == "any" else position.hand
        moves = [("throw", card) for card in position.throws()]
        if not moves:
            moves = [(action, None) for action in position.actions() if action != "take"]
            moves += [("take", card) for card in takes]
        has_risks = chance.random() < 0.8
        rated = [RatedMove(chance.uniform(0.3, 0.32), *move, chance.random() if has_risks else None) for move in moves]
        options, facts = advise(position, sorted(rated, reverse=True))
        met.update(checked_sentences(data, options, facts))
        values = [option.value for option in options]
        assert values == sorted(values, reverse=True)
    assert CHECKS.keys() == SENTENCES.keys() - {"near_miss"}
    # These need a rare position, and which ones come up depends on the shipped model's play.
    assert CHECKS.keys() - met <= {"take_feeds", "take_31", "wait_to_trap"}


def test_a_model_that_predicts_outcomes_prefers_no_move_that_the_advice_passes_over():
    hint = Hint(confused_model(has_outcomes=True))
    for position in map(read_position, all_positions()[::3]):
        advised = hint.rank(position).options[0]
        # Only a model that makes no sense keeps its hand at the very end, when the discard beats every draw.
        is_last = position.knocker == next_seat(position.seat, position.lives)
        if not (is_last and hint.agents_move(position) in ("stock", "pat")):
            assert advised.move == hint.agents_move(position), write_position(position)


def advice(hand, *ranking, gap=0.1, risks=None, **said):
    """What would be advised if a model ranked the moves so: "stock", "throw 4H", "take 4H". The others come last."""
    position = read_position(Hint().ask(hand, **said)["position"])
    moves = [(words[0], parse_card(words[1]) if words[1:] else None) for words in map(str.split, ranking)]
    others = [("throw", card) for card in position.throws()] or [("take", card) for card in position.hand]
    moves += [move for move in others if move not in moves]
    risks = [*risks, *[0.9] * 5] if risks else [None] * 7
    return advise(position, [RatedMove(0.9 - gap * rank, *move, risks[rank]) for rank, move in enumerate(moves)])


def reason(hand, *ranking, **said):
    return word_reason(advice(hand, *ranking, **said).facts, ENGLISH)


def test_the_same_risk_is_a_cause_only_beside_the_risk_of_playing_on():
    assert reason("AS 9S 5S", "knock", "stock", top="2D", risks=[0.2, 0.31]) == (
        "Knock on 25: your risk of losing a life is 20% now, and 31% if you play on."
    )
    assert reason("AS 9S 5S", "stock", "knock", top="2D", risks=[0.12, 0.2]) == (
        "Do not knock yet: your risk of losing a life is 20% now, and 12% if you play on. Draw from the stock."
    )


def test_waiting_at_no_less_risk_names_what_it_gains():
    assert "a knock costs you 2 lives" in reason("AS 9S 5S", "stock", "knock", top="2D", risks=[0.25, 0.2])
    assert reason("AS KS 5S", "stock", "knock", top="2D", risks=[0.1, 0.11]).startswith("Play for 31")
    assert reason("QS QD QH", "stock", "knock", top="2D", risks=[0.03, 0.01]) == (
        "Wait on 30: if someone else knocks with the lowest hand, they can lose 2 lives. Draw from the stock."
    )


def test_a_model_that_gives_no_risks_is_quoted_on_none():
    assert reason("AS 9S 4S", "knock", "stock", top="2D") == "Knock on 24, before the others have time to improve."


def test_a_throw_that_gives_up_points_starts_with_its_cause():
    assert reason("AS 2S KD", "throw 2S", "throw KD", drawn="8S", next_took="9D") == (
        "The next player took the 9♦, so hold back the K♦. Throw the 2♠, although that leaves you 19, not 21."
    )
    assert reason("KS 3D 3C", "throw 9H", drawn="9H").startswith("The 3♣ makes a pair")


def test_points_of_a_made_hand_are_given_up_only_for_over_half_a_point():
    def advised(gap):
        return advice("AS 9S 2S", "throw 2S", "throw KD", drawn="KD", next_took="9D", gap=gap).options[0].move

    assert (advised(0.005), advised(0.0051)) == ("throw KD", "throw 2S")


def test_no_bluff_is_advised_whatever_it_is_worth():
    options = advice("TC QC 7C", "throw QC", "throw 7C", drawn="JC", turn=3).options
    assert [(option.move, option.value) for option in options[:2]] == [("throw 7C", 0.8), ("throw QC", 0.8)]
    assert advice("6D TC 3D", "throw 6D", "throw 3D", drawn="8H").options[0].move == "throw 3D"
    assert advice("KS 9S 8H", "take 8H", "stock", top="3D").options[0].move == "stock"


def test_passing_up_a_small_gain_says_what_for():
    assert reason("TC 9D 2H", "stock", "take 2H", top="4C") == (
        "The 4♣ would only give you 14, and a draw may give you more. Draw from the stock."
    )
    assert reason("AC KC 2H", "stock", "take 2H", top="4C").startswith("Play for 31")

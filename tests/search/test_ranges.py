"""Ranges and rollouts, against hands that were really dealt and played."""

import numpy as np
import pytest

from scatlab import batch_agent
from scatlab.agents.seated import SeatedAgent
from scatlab.errors import ScatlabError
from scatlab.game.cards import DECK, score
from scatlab.game.records import read_position
from scatlab.game.referee import Hand
from scatlab.registry import make_agent
from scatlab.search.hidden_hands import HiddenHands, true_deals
from scatlab.search.questions import HANDS, Questioner, hand_numbers, hand_points
from scatlab.search.reading import Reading
from scatlab.search.rollouts import Rollouts, legal_moves, mean_and_error
from tests.support.playing import decisions, records_of

QUESTIONER = Questioner()


def hidden_hands(position, agents, seed=1, **options):
    readings = [Reading(make_agent(agent).policy(), **options) for agent in agents]
    return HiddenHands(position, readings, QUESTIONER, np.random.default_rng(seed))


def at_decision(record, number):
    """The hand at one of its decisions, counted as a list's items are."""
    count = sum(1 for _ in decisions(record))
    return next(hand for index, (hand, _) in enumerate(decisions(record)) if index == number % count)


def heads_up(hand, upcard, *turns, **rules):
    """Seat 1 moves first. A turn is "knock", "take THROW" or "stock THROW"."""
    written = [
        {"seat": (number + 1) % 2, **dict(zip(("action", "throw"), turn.split(), strict=False))}
        for number, turn in enumerate(turns)
    ]
    fields = {"dealer": 0, "lives": [3, 3], "upcard": upcard, "seat": 0, "hand": hand, "turns": written}
    return read_position({**fields, "rules": rules})


@pytest.mark.parametrize("trips", [30, 30.5, None])
def test_the_table_of_scores_agrees_with_the_referee(trips):
    assert hand_points(trips).tolist() == [2 * score(cards, trips) for cards in HANDS.tolist()]


@pytest.mark.parametrize(
    ("agents", "rules"),
    [
        (["hint", "tips", "suit-commit"], {}),
        (["opponent-aware", "card"], {"pat": True, "throw_back": "none", "trips": 30.5, "min_knock": 26}),
        (["hint:level=easy", "random"], {"throw_back": "any", "first_round_knock": False}),
        (["threshold:knock=31", "tips:knock=31,floor=31"] * 4, {"turn_limit": 70}),  # through rebuilt stocks
    ],
)
def test_the_true_hand_has_weight_and_every_deal_is_one_that_the_referee_accepts(agents, rules):
    records = sorted(records_of(agents, 1, rules=rules, most=30), key=lambda record: len(record["turns"]))
    for record in records[len(records) // 2], records[-1]:
        hand = at_decision(record, -1)
        hidden = hidden_hands(hand.position(), record["agents"])
        assert not hidden.surprises and not hidden.clashes
        deal = hidden.deal(1, np.random.default_rng(1))[0]
        dealt = list(hand.dealt)
        draws = {}
        for seat, found in hidden.ranges.items():
            assert found.weights()[hand_numbers(np.array([hand.hands[seat]]))[0]] > 0
            assert found.weights().sum() == pytest.approx(1)
            dealt[seat], draws[seat] = found.story(deal["entries"][seat])
        replayed = Hand(hand.rules, hand.lives, hand.dealer, dealt, hand.upcard)
        for turn in hand.turns:
            card = draws[turn.seat].pop(0) if turn.seat in draws else turn.card
            replayed.play(turn if turn.throw is None else turn._replace(card=card))
        assert all(set(replayed.hands[seat]) == set(deal["cards"][seat]) for seat in draws)
    assert len(agents) < 8 or hand.reshuffled


def test_an_agent_that_goes_by_the_order_of_its_cards_is_read_exactly():
    @batch_agent
    def throws_its_first_card(batch):
        return np.zeros(len(batch), int)

    # It never touches its other two cards, and its last draw may have been any card, so every unseen hand fits.
    position = heads_up("AS KD 7H", "9C", "stock 2H", "stock 3H", "stock 4H")
    hidden = hidden_hands(position, [throws_its_first_card] * 2)
    weights = hidden.ranges[1].weights()
    unseen = [card not in (*position.hand, *position.pile) for card in DECK]
    fits = np.array(unseen)[HANDS].all(axis=1) & (hand_points(30) < 62)
    assert not hidden.surprises and ((weights > 0) == fits).all()


def test_a_first_knock_that_shows_the_hands_ends_every_rollout_at_once():
    rules = {"first_knock": "shows", "tie_break": "high_card"}
    for record in records_of(["threshold:knock=0"] * 3, 1, rules=rules, most=6):
        for hand, move in decisions(record):
            rollouts = Rollouts(hand.rules, [make_agent("tips").policy()] * 3)
            lives = rollouts.play(hand.position(), [move], true_deals(hand, 20, np.random.default_rng(1)))
            assert move == "knock" and (lives == np.maximum(np.subtract(hand.lives, record["lost"]), 0)).all()


def threshold_turn(hands, top, drawn, knock):
    """The reference agent in NumPy: whether it knocks or takes, what it throws, and its hand afterwards."""

    def points(cards):
        return hand_points(30)[hand_numbers(cards)].astype(int)

    def kept(card):
        return np.stack([np.where(np.arange(3) == place, card[:, None], hands) for place in range(4)])

    top = np.full(len(hands), top)
    takes = np.max([points(cards) for cards in kept(top)], axis=0) > points(hands)
    card = np.where(takes, top, drawn)
    four = np.column_stack([hands, card])
    place = np.argmax([64 * points(cards) - four[:, place] for place, cards in enumerate(kept(card))], axis=0)
    rows = np.arange(len(hands))
    return points(hands) >= 2 * knock, takes, four[rows, place], kept(card)[place, rows]


@pytest.mark.parametrize("options", [{}, {"most": 4000}])
def test_deals_agree_with_dealing_at_random_and_keeping_what_matches(options):
    turns = [{"seat": 1, "action": "stock", "throw": "3H"}, {"seat": 2, "action": "knock"}]
    fields = {"dealer": 0, "lives": [3, 3, 3], "upcard": "4S", "seat": 0, "hand": "AS KD 7H", "turns": turns}
    position = read_position(fields)
    random = np.random.default_rng(5)
    unseen = np.array([card for card in DECK if card not in (*position.hand, position.upcard)], "u1")
    cards = random.permuted(np.tile(unseen, (250_000, 1)), axis=1)[:, :7]
    knocks, takes, thrown, first = threshold_turn(cards[:, :3], position.upcard, cards[:, 6], 16)
    hands = np.stack([first, cards[:, 3:6]], axis=1)
    scores = np.stack([hand_points(30)[hand_numbers(hands[:, seat])] / 2 for seat in (0, 1)], axis=1)
    matches = ~knocks & ~takes & (thrown == position.pile[-1]) & (scores[:, 1] >= 16) & (scores < 31).all(axis=1)

    def facts(hands):
        points = [hand_points(30)[hand_numbers(hands[:, seat])] for seat in (0, 1)]
        suits = [(hands[:, seat] % 4 == suit).sum(axis=1) for seat in (0, 1) for suit in range(4)]
        return np.column_stack([*points, *suits, (hands >= 48).sum(axis=(1, 2))])

    expected, error = mean_and_error(facts(hands[matches]), np.ones(matches.sum()))
    deals = hidden_hands(position, ["threshold:knock=16"] * 3, **options).deal(50_000, random)
    found, _ = mean_and_error(facts(deals["cards"][:, 1:3]), deals["weight"])
    assert matches.sum() > 600
    assert (abs(found - expected) < 4 * error).all()


def test_dealing_seat_by_seat_agrees_with_refusing_clashes(monkeypatch):
    record = next(record for record in records_of(["threshold"] * 5, 1, most=30) if len(record["turns"]) > 12)
    position = at_decision(record, -1).position()
    random = np.random.default_rng(2)

    def high_cards(deals):
        return mean_and_error((deals["cards"] >= 32).sum(axis=2)[:, :5].astype(float), deals["weight"])

    blind = hidden_hands(position, record["agents"]).deal(20_000, random)
    monkeypatch.setattr("scatlab.search.hidden_hands._BLIND_TRIES", 1)
    weighted = hidden_hands(position, record["agents"]).deal(20_000, random)
    assert (blind["weight"] == 1).all() and weighted["weight"].std() > 0
    expected, first_error = high_cards(blind)
    found, second_error = high_cards(weighted)
    assert (abs(found - expected) <= 4 * np.hypot(first_error, second_error)).all()


def test_a_move_that_the_policy_never_makes_is_survived_and_reported():
    hidden = hidden_hands(heads_up("AS KD 7H", "9C", "stock 2H", "stock 3H", "knock"), ["threshold:knock=31"] * 2)
    assert hidden.surprises == {1: 3}
    assert hidden.ranges[1].weights().sum() == pytest.approx(1)


def test_moves_that_no_hand_allows_are_refused():
    # With these cards gone, no hand with the two of clubs reaches the score that a knock needs.
    position = heads_up("AS KD 7H", "2C", "take 2H", "stock 2D", "knock", min_knock=30)
    with pytest.raises(ScatlabError, match="no hand lets seat 1 make its moves"):
        hidden_hands(position, ["threshold"] * 2)


@pytest.mark.parametrize("rules", [{}, {"lives": 1, "pat": True, "throw_back": "none", "knock_tie": "loses"}])
def test_rollouts_agree_with_the_referee_playing_on(rules):
    agents = ["tips", "opponent-aware", "hint"]
    random = np.random.default_rng(3)
    checked = 0
    for record in records_of(agents, 1, rules=rules, most=25):
        if not record["turns"]:
            continue
        hand = at_decision(record, -1)
        if not hand.drawn:
            continue
        rollouts = Rollouts(hand.rules, [make_agent(agent).policy() for agent in record["agents"]])
        moves = list(legal_moves(hand.position()))
        lives = rollouts.play(hand.position(), moves, true_deals(hand, 3, random))
        for index, move in enumerate(moves):
            played = at_decision(record, -1)
            played.throw(next(card for card in DECK if move == f"throw {card}"))
            if played.ending:
                assert (lives[:, index] == played.result().lives_after).all()
                checked += 1
    assert checked > 20


def test_rollouts_from_the_first_turn_lose_lives_as_often_as_the_referee_does():
    record = next(record for record in records_of(["tips"] * 3, 1, most=9) if len(record["turns"]) > 6)
    start = at_decision(record, 0)
    agent = make_agent("tips")
    seated = SeatedAgent(agent)
    random = np.random.default_rng(4)
    after = []
    for _ in range(150):
        hand = start.restarted()
        while not hand.ending:
            action = seated.action(hand) if hand.turns else "stock"
            hand.act(action, DECK[random.choice(sorted(hand.stock))] if action == "stock" else None)
            if hand.drawn:
                hand.throw(seated.throw(hand))
        after.append(hand.result().lives_after)
    expected, error = mean_and_error(np.array(after), np.ones(len(after)))
    lives = Rollouts(start.rules, [agent.policy()] * 3).play(
        start.position(), ["stock"], true_deals(start, 9000, random)
    )
    assert (abs(lives[:, 0].mean(axis=0) - expected) < 4 * error).all()

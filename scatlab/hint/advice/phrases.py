"""Every sentence of the Hint's reasons. The ES module is given the same ones when it is exported."""

from scatlab.game.cards import Card, parse_card

PHRASES = {
    # A move's name, and how sure a knock is.
    "name_stock": "drawing from the stock",
    "name_take": "taking the {card}",
    "name_knock": "knocking",
    "name_pat": "standing pat",
    "name_throw": "throwing the {card}",
    "nearly_always": "nearly every time",
    "in_twenty": "about 19 times in 20",
    "in_ten": "about {times} times in 10",
    "seldom": "1 time in 10 or less",
    "outs": "{count} of the {unseen} cards you might draw",
    # Knocking and standing pat.
    "knock": "Knock: {score} is safe {odds}{why}.",
    "knock_early": "Knock: {score} this early is safe {odds}{why}.",
    "over_take": "; taking the {card} would make it {after}, but gives the others time to catch up",
    "hard_to_improve": ", and {outs} would improve it",
    "pat": "Stand pat on {score}: {outs} would improve it{why}.",
    "draw_breaks": ", and after a draw you would have to give up a card",
    # Drawing.
    "take_31": "Take the {card}: it gives you 31, so everyone else loses a life.",
    "take_gain": "Take the {card} and throw the {throw}: that raises your score from {score} to {after}{why}.",
    "take_level": "Take the {card} and throw the {throw}: your score stays {score}{why}.",
    "take_loss": "Take the {card} and throw the {throw}: your score drops from {score} to {after}{why}.",
    "stock": "Draw from the stock: the {card} would not raise your {score}, but {outs} would.",
    "stock_stuck": "Draw from the stock: neither the {card} nor any card you might draw would raise your {score}.",
    "stock_over_take": "Draw from the stock: the {card} would take you from {score} to {after}, but {why}.",
    "beats_take": "{outs} would do better",
    "beats_open_take": "{outs} would do better, and a take shows what you collect",
    "take_feeds": "you would then throw the {card} to the next player, who took the {taken}",
    "take_shows": "everyone would see what you collect",
    "rated_draw": "the Hint rates a draw higher",
    "wait_risky": "A knock on {score} would be safe {odds}, which is too risky{why}.",
    "last_life": " on your last life",
    "out_if_lowest": " when a failed knock can put you out",
    "wait_for_31": "A knock would be safe {odds}, but 31 costs everyone else a life, and {outs} would make it.",
    "wait": "A knock on {score} would be safe {odds}, but the Hint rates playing on higher.",
    "wait_to_trap": "A knock on {score} would be safe {odds}, but a rival who knocks and fails loses {lives} lives.",
    "no_knock_yet": "The house rules do not let you knock yet.",
    "last_turn": "Someone has knocked, so this is your last turn.",
    # Throwing.
    "throw_31": "Throw the {card}: that gives you 31, so everyone else loses a life.",
    "throw_gain": "Throw the {card}: that raises your score from {score} to {after}{why}.",
    "throw_back": "Throw the {card}: it would not raise your {score}{why}.",
    "throw_level": "Throw the {card}: your score stays {score}{why}.",
    "throw_forced": "Throw the {card}: you must give up a card, and no throw leaves more than {after}{why}.",
    "throw_less": "Throw the {card}: that leaves you {after} when you could have {most}{why}.",
    "trips": ", with three of a kind",
    # Why one hand is better than another that scores as much or more.
    "and": ", and {edge}",
    "but": ", but {edge}",
    "starves": "you keep the {card} from the next player, who took the {taken}",
    "nearer_31": "{outs} would then give you 31",
    "nearer_trips": "you keep a pair, so {outs} would give you three of a kind",
    "nearer": "{outs} would then bring you to {target} or more",
    "holds_back": "the next player does not get the higher {card}",
    "higher_cards": "you keep the higher {card} to build on",
    "rated": "the Hint still rates this highest",
    "rated_over": "the Hint rates this above throwing the {card}",
    "close": "It is a close call: {move} is about as good.",
    "near_miss": "The {level} level settles for a near miss: {move}.",
}


def move_in_words(move: str, top: Card | None) -> str:
    """A move of an answer, such as `throw 3D`, for people. `top` is the top discard, if it could be taken."""
    if move.startswith("throw "):
        return f"Throw {parse_card(move.removeprefix('throw ')).symbol}"
    if move == "take" and top:
        return f"Take {top.symbol}"
    return {"stock": "Draw from the stock", "knock": "Knock", "pat": "Stand pat"}[move]

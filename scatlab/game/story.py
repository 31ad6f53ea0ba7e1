"""A finished hand told for a player to follow."""

from collections.abc import Iterator, Sequence
from math import isnan

from scatlab.game.cards import UNSEEN, symbols
from scatlab.game.logs import LoggedHand
from scatlab.game.partly_seen import UNKNOWN_ENDING
from scatlab.game.public import Turn
from scatlab.game.referee import Hand, Result
from scatlab.game.rules import BUS, Rules, write_lives


def one_line(text: object) -> str:
    """A file's own text on one line, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in str(text))


def _lives(total: int, rules: Rules) -> str:
    lives = write_lives(total, rules)
    return {0: "out", 1: "1 life", BUS: "on the bus"}.get(lives, f"{lives} lives")


def _columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _scoring(words: str, points: float) -> str:
    """Nothing is said of a score that the log hides."""
    return "" if isnan(points) else f"{words} {points:g}"


def _move(turn: Turn, points: float) -> str:
    if turn.card is None or turn.throw is None:
        return ("knocks" if turn.action == "knock" else "stands pat") + _scoring(" with", points)
    card = "a card" if turn.card is UNSEEN else turn.card.symbol
    draw = f"takes {card} from the discards" if turn.action == "take" else f"draws {card}"
    if turn.throw == turn.card:
        return f"{draw} and throws it{_scoring(', staying on', points)}"
    return f"{draw} and throws {turn.throw.symbol}{_scoring(', for', points)}"


def _turns(finished: Hand, names: Sequence[str]) -> Iterator[str]:
    hand = finished.restarted()
    for number, turn in enumerate(finished.turns, 1):
        old_stock = hand.reshuffled
        hand.play(turn)
        last_round = f" {hand.after_knock}" if turn.action == "knock" else ""
        yield f"{number:4}. {names[turn.seat]} {_move(turn, hand.score(turn.seat))}.{last_round}"
        if hand.reshuffled is not old_stock:
            yield "      The stock is empty, so the discards under the top one are shuffled into a new stock."


def _ending(hand: Hand, names: Sequence[str]) -> str:
    if hand.ending == UNKNOWN_ENDING:
        return "The record ends here. It does not show whether a hidden hand is 31."
    if hand.ending == "thirty_one":
        holders = [name for seat, name in enumerate(names) if hand.lives[seat] and hand.score(seat) == 31]
        verb = ("has", "have") if hand.turns else ("is dealt", "are dealt")
        return f"{' and '.join(holders) or 'Someone'} {verb[len(holders) > 1]} 31! The hand ends at once."
    if hand.ending == "turn_limit":
        return f"Nobody has knocked in {hand.rules.turn_limit} turns, so hands are shown."
    return "The stock is empty, so hands are shown." if hand.ending == "empty_stock" else "Hands are shown."


def _fate(hand: Hand, result: Result, seat: int) -> str:
    """What a seat lost, and why."""
    lost = result.lost[seat]
    reason = result.reasons[seat]
    assert reason
    because = f" {reason.because}" if reason.because else ""
    if not lost:
        return f"knocked: safe{because}" if seat == hand.knocker else f"safe{because}"
    loss = "a life" if lost == 1 else f"{lost} lives"
    after = _lives(result.lives_after[seat], hand.rules)
    left = f"has {after} left" if after[0].isdigit() else f"is {after}"
    return f"loses {loss}{because}, and {left}"


def _holding(hand: Hand, seat: int) -> list[str]:
    points = hand.score(seat)
    return [symbols(hand.hands[seat]), " ?" if isnan(points) else f"{points:2g}"]


def place_in_log(file: str | None, line: int, game: object, number: object) -> str:
    """A record's `number` counts hands from 0. People are shown it from 1, as at the table in the browser."""
    hand = number + 1 if isinstance(number, int) else number
    numbers = (("Line" if file is None else f"{one_line(file)}, line", line), ("game", game), ("hand", hand))
    return ", ".join(f"{word} {one_line(value)}" for word, value in numbers if value is not None)


def seat_name(seat: int, agent: object) -> str:
    return f"Seat {seat}" if agent is None else f"Seat {seat} ({one_line(agent)})"


def story(logged: LoggedHand) -> Iterator[str]:
    hand = logged.hand
    result = logged.result
    names = [seat_name(seat, agent) for seat, agent in enumerate(logged.names)]
    place = place_in_log(logged.file, logged.line, logged.game, logged.number)
    yield f"{place} ({hand.rules})" if hand.rules.changes() else place
    if logged.note:
        yield f"Note: {one_line(logged.note)}"
    yield f"{names[hand.dealer]} deals and turns up {hand.upcard.symbol}."
    dealt = hand.restarted()
    yield from _columns(
        [[names[seat], *_holding(dealt, seat), _lives(hand.lives[seat], hand.rules)] for seat in logged.seats]
    )
    yield from _turns(hand, names)
    yield _ending(hand, names)
    yield from _columns(
        [[names[seat], *_holding(hand, seat), _fate(hand, result, seat) if result else ""] for seat in logged.seats]
    )
    if result is None:
        yield "Who loses depends on the hidden cards, since the record has no 'lost'."
        return
    if result.why_nobody_loses:
        yield result.why_nobody_loses
    left = [name for name, lives in zip(names, result.lives_after, strict=True) if lives]
    if len(left) == 1:
        yield f"{left[0]} wins the game."

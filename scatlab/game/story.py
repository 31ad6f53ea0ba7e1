"""A finished hand told for a player to follow."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scatlab.game.cards import score, symbols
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


def _move(turn: Turn, points: float) -> str:
    if turn.card is None or turn.throw is None:
        return f"knocks with {points:g}" if turn.action == "knock" else f"stands pat with {points:g}"
    draw = f"takes {turn.card.symbol} from the discards" if turn.action == "take" else f"draws {turn.card.symbol}"
    if turn.throw == turn.card:
        return f"{draw} and throws it, staying on {points:g}"
    return f"{draw} and throws {turn.throw.symbol}, for {points:g}"


def _turns(finished: Hand, names: Sequence[str]) -> Iterator[str]:
    hand = finished.restarted()
    for number, turn in enumerate(finished.turns, 1):
        old_stock = hand.reshuffled
        hand.play(turn)
        last_round = f" {hand.after_knock}" if turn.action == "knock" else ""
        yield f"{number:4}. {names[turn.seat]} {_move(turn, hand.score(turn.seat))}.{last_round}"
        if hand.reshuffled is not old_stock:
            yield "      The stock is empty, so the discards under the top one are shuffled into a new stock."


def _ending(hand: Hand, result: Result, names: Sequence[str]) -> str:
    if hand.ending == "thirty_one":
        holders = [name for name, points in zip(names, result.scores, strict=True) if points == 31]
        verb = ("has", "have") if hand.turns else ("is dealt", "are dealt")
        return f"{' and '.join(holders)} {verb[len(holders) > 1]} 31! The hand ends at once."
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


def _dealt_row(hand: Hand, seat: int, name: str) -> list[str]:
    cards = hand.dealt[seat]
    return [name, symbols(cards), f"{score(cards, hand.rules.trips):2g}", _lives(hand.lives[seat], hand.rules)]


def _shown_row(hand: Hand, result: Result, seat: int, name: str) -> list[str]:
    return [name, symbols(hand.hands[seat]), f"{hand.score(seat):2g}", _fate(hand, result, seat)]


def place_in_file(line: int, game: object, number: object) -> str:
    """A record's `number` counts hands from 0. People are shown it from 1, as at the table in the browser."""
    hand = number + 1 if isinstance(number, int) else number
    numbers = (("Line", line), ("game", game), ("hand", hand))
    return ", ".join(f"{word} {one_line(value)}" for word, value in numbers if value is not None)


def seat_name(seat: int, agent: object) -> str:
    return f"Seat {seat}" if agent is None else f"Seat {seat} ({one_line(agent)})"


def _title(line: int, record: Mapping[str, Any], rules: Rules) -> str:
    place = place_in_file(line, record.get("game"), record.get("number"))
    return f"{place} ({rules})" if rules.changes() else place


def story(line: int, record: Mapping[str, Any], hand: Hand) -> Iterator[str]:
    """The lines of the story of what `read_records` yields."""
    rules = hand.rules
    result = hand.result()
    agents = record.get("agents") or [None] * len(hand.lives)
    names = [seat_name(seat, agent) for seat, agent in enumerate(agents)]
    seats = [seat for seat, lives in enumerate(hand.lives) if lives]
    yield _title(line, record, rules)
    if record.get("note"):
        yield f"Note: {one_line(record['note'])}"
    yield f"{names[hand.dealer]} deals and turns up {hand.upcard.symbol}."
    yield from _columns([_dealt_row(hand, seat, names[seat]) for seat in seats])
    yield from _turns(hand, names)
    yield _ending(hand, result, names)
    yield from _columns([_shown_row(hand, result, seat, names[seat]) for seat in seats])
    if result.why_nobody_loses:
        yield result.why_nobody_loses
    left = [name for name, lives in zip(names, result.lives_after, strict=True) if lives]
    if len(left) == 1:
        yield f"{left[0]} wins the game."

"""Hand records, refereed, as DataFrames."""

import os
from typing import Any, NamedTuple

import pandas as pd

from scatlab.game.cards import Card
from scatlab.game.record_files import Log, player_names, read_records
from scatlab.game.rules import Rules

_HAND_COLUMNS = "hand line seed game number rules dealer players upcard turns ending knocker note"
_TURN_COLUMNS = "hand turn own_turn seat agent action card throw score"
_SEAT_COLUMNS = "hand seat agent dealt shown score knocked lost lives lives_after on_bus"
# Named, so that a column has the same type when it holds only gaps.
_TYPES: dict[str, Any] = {
    "knocker": "Int64",
    "score": "float64",
    **dict.fromkeys(("agent", "note", "card", "throw"), "string"),
}


class Records(NamedTuple):
    """A row for each hand, and a row for each turn. The column `hand` joins them."""

    hands: pd.DataFrame
    turns: pd.DataFrame


def _frame(rows: list[tuple[Any, ...]], columns: str) -> pd.DataFrame:
    # Through objects to types that allow gaps: a gap would otherwise turn a column of seeds into rounded floats.
    frame = pd.DataFrame(rows, columns=columns.split(), dtype=object)
    return pd.DataFrame({name: pd.array(frame[name].to_numpy(), _TYPES.get(name)) for name in columns.split()})


def _text(*cards: Card | None) -> str | None:
    return " ".join(str(card) for card in cards if card) or None


def _lives_shown(total: int, rules: Rules) -> int:
    return max(0, total - rules.bus)


def replay(source: Log, *, skip_bad: bool = False) -> pd.DataFrame:
    """Referees a file of records, one record or a list of them. Gives a row for each player in each hand.

    With `skip_bad`, hands that cannot be refereed are left out, and a warning lists them.
    """
    rows = []
    for index, (_, record, hand) in enumerate(read_records(source, skip_bad=skip_bad)):
        result = hand.result()
        rules = hand.rules
        for seat, agent in enumerate(player_names(record, hand)):
            if hand.lives[seat]:
                cards = (_text(*hand.dealt[seat]), _text(*hand.hands[seat]))
                after = result.lives_after[seat]
                outcome = result.scores[seat], seat == hand.knocker, result.lost[seat]
                lives = _lives_shown(hand.lives[seat], rules), _lives_shown(after, rules), rules.bus and after == 1
                rows.append((index, seat, agent, *cards, *outcome, *lives))
    return _frame(rows, _SEAT_COLUMNS)


def load_records(source: Log, *, skip_bad: bool = False) -> Records:
    """Referees what `replay` takes, and gives its hands and its turns."""
    hands = []
    turns = []
    in_file = isinstance(source, str | os.PathLike)
    for index, (line, record, finished) in enumerate(read_records(source, skip_bad=skip_bad)):
        numbers = [record.get(key) for key in ("seed", "game", "number")]
        deal = str(finished.rules), finished.dealer, finished.players, str(finished.upcard)
        course = len(finished.turns), finished.ending, finished.knocker
        hands.append((index, line if in_file else None, *numbers, *deal, *course, record.get("note")))
        hand = finished.restarted()
        agents = player_names(record, finished)
        for number, turn in enumerate(finished.turns, 1):
            own_turn = hand.round + 1
            hand.play(turn)
            move = turn.action, _text(turn.card), _text(turn.throw), hand.score(turn.seat)
            turns.append((index, number, own_turn, turn.seat, agents[turn.seat], *move))
    return Records(_frame(hands, _HAND_COLUMNS), _frame(turns, _TURN_COLUMNS))

"""The strategy card as a page that prints on one sheet."""

from collections.abc import Mapping
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

from scatlab.agents.builtin.card import checked_card
from scatlab.agents.builtin.knock_table import KNOCK_TURNS
from scatlab.agents.builtin.knocking.card import table_score
from scatlab.files import write_file
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules
from scatlab.hint.advice.card_tips import chasing, corrected_tips, count_extras, knock_shifts, share_in_words
from scatlab.pages.html import render


def _span(numbers: list[int], open_end: int = 0) -> str:
    """Such as "3", "3–5", or "3+" if the numbers run up to `open_end`."""
    if numbers[-1] == open_end:
        return f"{numbers[0]}+"
    return f"{numbers[0]}–{numbers[-1]}" if len(numbers) > 1 else str(numbers[0])


def knock_grid(card: Mapping[str, Any], rules: Rules) -> tuple[list[str], dict[str, list[int]]]:
    """The knock table's column headings (own turns) and its rows by players, with equal neighbours merged."""
    sizes = range(MIN_SEATS, MAX_SEATS + 1)
    turns = range(1 if rules.first_round_knock else 2, KNOCK_TURNS + 1)

    def scores_on(turn: int) -> list[int]:
        return [table_score(card, players, turn) for players in sizes]

    columns = [list(equal_turns) for _, equal_turns in groupby(turns, scores_on)]

    def scores_with(players: int) -> list[int]:
        return [table_score(card, players, column[0]) for column in columns]

    headings = [_span(column, KNOCK_TURNS) for column in columns]
    rows = {_span(list(equal_sizes)): scores for scores, equal_sizes in groupby(sizes, scores_with)}
    return headings, rows


def write_card_page(card: Mapping[str, Any], rules: Rules, path: str | PathLike[str]) -> None:
    card = checked_card(card)
    turns, rows = knock_grid(card, rules)
    page = render(
        Path(__file__).with_name("page.html"),
        card=card,
        rules=rules,
        turns=turns,
        rows=rows,
        shifts=knock_shifts(card),
        chasing=chasing(card),
        extras=count_extras(card, rules),
        # A king and a six of spades with a nine of hearts, to the nearest half point as the agent counts it.
        example=16 + int(2 * 9 * card["loose"] + 0.5) / 2,
        caution=share_in_words(card["caution"]),
        tips=corrected_tips(card, rules),
    )
    write_file(Path(path), page)

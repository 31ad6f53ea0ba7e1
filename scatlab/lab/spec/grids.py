"""The dimensions of a sweep: what each one changes, and the values that it takes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from scatlab import values
from scatlab.engine.tallies import AGENT_COUNTS
from scatlab.errors import ScatlabError, at, shown
from scatlab.game.rules import HOUSE_RULES, MAX_LIVES, MAX_SEATS, MIN_SEATS, parse_rules
from scatlab.lab.spec.value_lists import Value, every_value, listed, read_items, text_of

START_LIVES = "start_lives"
# The columns that stand beside swept dimensions, whose names a dimension must therefore avoid.
COLUMNS = frozenset(
    """cell players position agent role name rules games hands wins win_rate low high par mean_place place share seat
    cause lost per_game ending lost_lowest lost_knocking lost_to_31 lost_no_knock thirty_ones knocks knocks_safe
    knocks_tied knocks_lowest knocks_thirty_one hands_per_game turns_per_hand thirty_one_rate knock_rate
    double_loss_rate turn_limit_rate reshuffles_per_hand tied standing best_cell gap gap_low gap_high recheck_seed
    recheck_games recheck_win_rate recheck_low recheck_high""".split()  # noqa: SIM905
)
_TARGET = re.compile(r"agent[1-9]?|field|rules")
_SYNONYMS = {"agents": "agent", "agent1": "agent", "subject": "agent", "rule": "rules"}


class Dimension(NamedTuple):
    key: str  # the place in the file
    target: str  # "players", "rules", "field", "agent" (the subject), or "agent2" and so on
    setting: str  # the target's rule or parameter, or nothing if the values replace the target
    values: Sequence[Any]

    @property
    def name(self) -> str:
        """Its column in the results."""
        if not self.setting:
            return "subject" if self.target == "agent" else self.target
        taken = self.setting in (*COLUMNS, *AGENT_COUNTS, *HOUSE_RULES, "subject", "field")
        short = self.target == "rules" or (self.target == "agent" and not taken)
        return self.setting if short else f"{self.target}.{self.setting}"

    @property
    def is_choice(self) -> bool:
        """Whether it is the subject's to choose, and not a condition that the subject plays under."""
        return self.target == "agent" and self.setting != START_LIVES

    def shown_values(self) -> list[Value]:
        """Of one type, as a column must be."""
        kinds = set(map(type, self.values))
        if kinds == {int, float}:
            return [float(value) for value in self.values]
        return list(self.values) if len(kinds) == 1 else [text_of(value) for value in self.values]


def _checked(target: str, setting: str, value: Value) -> Value:
    if target == "players":
        return values.whole(value, "players", MIN_SEATS, MAX_SEATS)
    if target == "rules":
        rule: Value = parse_rules({setting: value}).as_dict()[setting]
        return rule
    if setting == START_LIVES:
        return values.whole(value, START_LIVES, 1, MAX_LIVES)
    return value


def _target_and_setting(name: str) -> tuple[str, str]:
    """`field.knock` gives ("field", "knock"), `knock` gives ("agent", "knock"), and `players` gives ("players", "")."""
    first, dot, setting = name.partition(".")
    target = _SYNONYMS.get(first, first)
    if name in ("players", "field") or (target == "agent" and not dot):
        return target, ""
    if not dot and not _TARGET.fullmatch(target):
        return "rules" if name in HOUSE_RULES else "agent", name
    if not setting or not _TARGET.fullmatch(target):
        raise ScatlabError(
            "sweep a parameter (knock, field.knock, agent2.knock), a house rule (bus), players, agent or field"
        )
    return target, setting


def _entries(sweep: Mapping[Any, Any]) -> Iterator[tuple[str, object]]:
    """TOML reads `field.knock = …` as a table within a table."""
    for name, given in values.keyed(sweep.items(), "key").items():
        if isinstance(given, Mapping) and _TARGET.fullmatch(_SYNONYMS.get(name, name)):
            for inner, item in values.keyed(given.items(), "key").items():
                yield f"{name}.{inner}", item
        else:
            yield name, given


def _read_dimension(key: str, name: str, given: object) -> Dimension:
    target, setting = _target_and_setting(name)
    if setting or target == "players":
        found = [_checked(target, setting, value) for value in every_value(read_items(given))]
        if len(set(map(text_of, found))) < len(found):
            raise ScatlabError("a value is given twice")
    else:
        found = listed(given)
    if not found:
        raise ScatlabError("give at least one value")
    return Dimension(key, target, setting, found)


def read_dimensions(sweep: object) -> list[Dimension]:
    if not isinstance(sweep, Mapping):
        raise ScatlabError(f'sweep must map what to vary to its values, like knock = "17..31", not {shown(sweep)}')
    with at("sweep"):
        entries = list(_entries(sweep))
    dimensions: dict[str, Dimension] = {}
    for name, given in entries:
        key = f"sweep.{name}"
        with at(key):
            dimension = _read_dimension(key, name, given)
            if dimension.name in dimensions:
                raise ScatlabError(f"{dimensions[dimension.name].key} sweeps the same thing")
            dimensions[dimension.name] = dimension
    return list(dimensions.values())

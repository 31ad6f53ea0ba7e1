"""How a house rule or an agent's parameter is declared. Parsers, listings, forms and the engine all read this."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from scatlab import values
from scatlab.errors import ScatlabError, shown, unknown

# "list" is a list of whole numbers, written 21/23/25. "text" is free text, such as the path of a file.
Kind = Literal["whole", "real", "switch", "choice", "list", "text"]


@dataclass(frozen=True)
class Setting:
    """One thing that a user can set, as `key=value`."""

    key: str
    kind: Kind
    default: Any
    _: KW_ONLY
    label: str  # a few words, for a form
    meaning: str  # a sentence with no full stop, for a table
    low: float = 0  # the range of a number, or of each number in a list
    high: float = 0
    choices: Mapping[Any, str] = field(default_factory=dict)  # each value of a choice, with its label
    longest: int = 0  # the most numbers in a list
    example: str = ""  # a list as it is typed, or the kind of text that is wanted
    is_score: bool = False  # the engine holds scores in half points

    def parse(self, value: object) -> Any:
        """Checks a value that was typed, or read from JSON or TOML."""
        match self.kind:
            case "whole":
                return values.whole(value, self.key, int(self.low), int(self.high))
            case "real":
                return values.number(value, self.key, self.low, self.high)
            case "switch":
                return values.switch(value, self.key)
            case "choice":
                return self._parse_choice(value)
            case "list":
                return self._parse_list(value)
            case "text":
                return str(value)

    def _parse_choice(self, value: object) -> Any:
        by_text = {str(choice).lower(): choice for choice in self.choices}
        text = str(value).strip().lower()
        if text.removesuffix(".0").isdigit():  # a program may write the choice 30 as 30.0
            text = text.removesuffix(".0")
        if text not in by_text:
            raise unknown(f"{self.key} value", value, by_text)
        return by_text[text]

    def _parse_list(self, value: object) -> tuple[int, ...]:
        items = value if isinstance(value, list | tuple) else str(value).split("/")
        if not 1 <= len(items) <= self.longest:
            raise ScatlabError(f"{self.key} takes 1 to {self.longest} numbers, like {self.example}, not {shown(value)}")
        name = f"each number of {self.key}"
        return tuple(values.whole(item, name, int(self.low), int(self.high)) for item in items)

    def write(self, value: Any) -> Any:
        """A value as JSON and TOML hold it. TOML has no null, so the choice None is written "none"."""
        if self.kind == "choice" and value is None:
            return "none"
        return list(value) if isinstance(value, tuple) else value

    @property
    def allowed(self) -> str:
        """The values that it takes, in words for people. Programs read the other fields."""
        match self.kind:
            case "whole":
                return f"{self.low} to {self.high}"
            case "real":
                return f"{self.low:.1f} to {self.high:.1f}"
            case "switch":
                return "true, false" if self.default else "false, true"
            case "choice":
                return ", ".join(str(self.write(choice)) for choice in self.choices)
            case "list":
                return f"up to {self.longest} numbers, like {self.example}"
            case "text":
                return self.example

    def as_dict(self) -> dict[str, Any]:
        """The declaration as plain data, ready for JSON."""
        data = {
            "key": self.key,
            "kind": self.kind,
            "default": self.write(self.default),
            "label": self.label,
            "meaning": self.meaning,
        }
        if self.kind in ("whole", "real", "list"):
            data["low"] = self.low
            data["high"] = self.high
        if self.kind == "list":
            data["longest"] = self.longest
        if self.kind == "choice":
            data["choices"] = [self.write(choice) for choice in self.choices]
            data["choice_labels"] = list(self.choices.values())
        return data


def resolve(parameters: Iterable[Setting], given: Mapping[str, object]) -> dict[str, Any]:
    """Every parameter's value: the one given, checked, or else the default."""
    by_key = {parameter.key: parameter for parameter in parameters}
    for key in given:
        if key not in by_key:
            raise unknown("parameter", key, by_key)
    return {
        key: parameter.parse(given[key]) if key in given else parameter.default for key, parameter in by_key.items()
    }

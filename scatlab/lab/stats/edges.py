"""A best value at an end of the range that was searched, beyond which a better one may lie."""

from typing import NamedTuple


class Edge(NamedTuple):
    name: str  # of the parameter
    value: float
    at_top: bool

    def warning(self) -> str:
        end = "top" if self.at_top else "bottom"
        further = "higher" if self.at_top else "lower"
        return (
            f"The best {self.name}, {self.value:g}, is at the {end} of the range that was tried. "
            f"If {self.name} can go {further}, widen the range: a better value may lie beyond it."
        )


def find_edge(name: str, value: float, low: float, high: float, near: float = 0.0) -> Edge | None:
    """`near` is the share of the range that counts as its end, for a search that seldom lands exactly there."""
    slack = near * (high - low)
    if low == high or low + slack < value < high - slack:
        return None
    return Edge(name, value, at_top=value >= high - slack)

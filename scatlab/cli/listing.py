"""The tables that `scatlab rules` and `scatlab agents` print."""

from collections.abc import Iterable, Mapping
from typing import Any


def written(value: object) -> str:
    """A value as it is typed on the command line."""
    if isinstance(value, list | tuple):
        return "/".join(map(written, value))
    if isinstance(value, float):
        return f"{value:.3g}"
    return "unset" if value is None else str(value).lower()


def print_settings(heading: str, settings: Iterable[Mapping[str, Any]]) -> None:
    """Each setting has a `name`, a `default`, `values` and a `meaning`."""
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, header_style="dim")
    table.add_column(heading, style="bold", no_wrap=True)
    table.add_column("Default", overflow="fold")
    table.add_column("Values", max_width=26, overflow="fold")
    table.add_column("Meaning")
    for setting in settings:
        table.add_row(setting["name"], written(setting["default"]), setting["values"], setting["meaning"])
    if table.rows:
        Console(markup=False, emoji=False, highlight=False).print(table)

"""The tables that `scatlab rules` and `scatlab agents` print."""

from collections.abc import Iterable
from typing import Any

from scatlab.game.settings import Setting


def written(value: object) -> str:
    """A value as it is typed on the command line."""
    if isinstance(value, list | tuple):
        return "/".join(map(written, value))
    if isinstance(value, float):
        return f"{value:.3g}"
    return "unset" if value is None else str(value).lower()


def settings_as_json(settings: Iterable[Setting]) -> list[dict[str, Any]]:
    """The declarations for `--json`, where a setting's key is also its `name`."""
    return [{"name": setting.key, "values": setting.allowed, **setting.as_dict()} for setting in settings]


def print_settings(heading: str, settings: Iterable[Setting]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, header_style="dim")
    table.add_column(heading, style="bold", no_wrap=True)
    table.add_column("Default", overflow="fold")
    table.add_column("Values", max_width=26, overflow="fold")
    table.add_column("Meaning")
    for setting in settings:
        table.add_row(setting.key, written(setting.write(setting.default)), setting.allowed, setting.meaning)
    if table.rows:
        Console(markup=False, emoji=False, highlight=False).print(table)

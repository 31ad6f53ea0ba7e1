"""The tables that `scatlab rules` and `scatlab agents` print."""

from collections.abc import Iterable
from typing import Any

from scatlab.cli.options import print_blocks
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
    from scatlab.pages.content import TextTable

    rows = [
        {
            heading: setting.key,
            "Default": written(setting.write(setting.default)),
            "Meaning": f"{setting.meaning} ({setting.allowed})",
        }
        for setting in settings
    ]
    if rows:
        print_blocks([TextTable("", rows, words=("Default", "Meaning"))])

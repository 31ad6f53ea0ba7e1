"""The `scatlab` command. Each subcommand is a thin module here, and imports what is heavy only when it runs."""

import errno
import warnings
from functools import cache, partial
from importlib import import_module
from typing import Any

import click

from scatlab.cli.process import allow_any_text, drop_output
from scatlab.errors import ScatlabError, ScatlabWarning, unknown
from scatlab.version import __version__

# Each is the `command` of the module with its name.
COMMANDS = (
    "run",
    "replay",
    "rules",
    "agents",
    "experiment",
    "sweep",
    "compare",
    "tune",
    "report",
    "rerun",
    "hint",
    "review",
    "whatif",
    "exploit",
    "profile",
    "calibrate",
    "assess",
    "play",
)


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        allow_any_text()
        tell_once = cache(partial(click.echo, err=True))
        with warnings.catch_warnings():
            warnings.simplefilter("always", ScatlabWarning)
            warnings.showwarning = lambda message, *_, **__: tell_once(f"Note: {message}")
            return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"scatlab.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            raise unknown("command", args[0], COMMANDS)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ScatlabError as error:
            raise BadInput(str(error)) from None
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            raise SystemExit(130) from None
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            drop_output()
            raise BadInput(f"cannot write {error.filename or 'the output'}: {error.strerror}") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="scatlab")
def main() -> None:
    """A simulation and strategy lab for the card game 31 (Scat, Blitz)."""

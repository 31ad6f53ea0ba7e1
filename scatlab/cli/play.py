from contextlib import suppress
from pathlib import Path

import click

from scatlab.cli.options import json_option, model_option, print_json, tell


@click.command("play")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8031,
    show_default=True,
    help="The port to listen on. 0 takes any free port.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on. With 0.0.0.0, anyone on your network can play and delete your games.",
)
@click.option("--no-browser", is_flag=True, help="Print the address, but do not open it in a browser.")
@model_option
@click.option(
    "--agent",
    "agents",
    multiple=True,
    metavar="AGENT",
    help="Offer one more opponent, such as threshold:knock=23 or my.py:Agent. Repeat it for more.",
)
@click.option(
    "--saves",
    type=click.Path(path_type=Path),
    envvar="SCATLAB_SAVES",
    show_envvar=True,
    metavar="DIR",
    help="The folder for saved games. Without it, they are kept in your user data folder.",
)
@json_option
def command(
    port: int,
    host: str,
    no_browser: bool,
    model: str | None,
    agents: tuple[str, ...],
    saves: Path | None,
    as_json: bool,
) -> None:
    """Play 31 in a browser, with the Hint and a review of your moves.

    This prints the address of the table, opens it, and serves it until you press Ctrl-C. Every move is saved, so you
    can stop at any time and go on with the game later.
    """
    import gc

    from scatlab.web.playing import play

    table = play(port=port, host=host, browser=not no_browser, model=model, agents=agents, saves=saves)
    for problem in table.room.games()["problems"]:
        tell(problem)
    gc.freeze()  # a full collection over numba's objects would take longer than a move may
    with suppress(KeyboardInterrupt), table:
        tell(f"The table is open. Games are saved in {table.room.saves.folder}. Ctrl-C closes it.")
        if not table.is_private:
            tell("Anyone who can reach this machine can play and delete those games.")
        if as_json:
            print_json({"url": table.url})
        else:
            click.echo(table.url)
        table.wait()

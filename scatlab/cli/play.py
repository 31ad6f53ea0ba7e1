from contextlib import suppress
from pathlib import Path

import click

from scatlab.cli.options import json_option, model_option, print_json, tell


@click.command("play")
@click.option("--port", type=click.IntRange(0, 65535), default=8031, show_default=True, help="0 takes any free port.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on. With 0.0.0.0, anyone on your network can play and delete your games.",
)
@click.option("--no-browser", is_flag=True, help="Print the URL, but do not open it.")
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
    help="The folder for saved games, in place of your user data folder.",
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

    It prints the table's URL and serves until Ctrl-C. Every move is saved, so starting it again resumes the game.
    """
    import gc
    import threading
    import webbrowser

    from scatlab.web import serving

    with serving.listen(host, port) as listener:
        # After the port is claimed, so that a port in use is reported before anything is compiled.
        from scatlab.files import expanded
        from scatlab.web.app import create_app
        from scatlab.web.room import Room
        from scatlab.web.saves import default_folder

        room = Room(expanded(saves) if saves else default_folder(), model=model, agents=agents)
        with room.saves.locked():
            for problem in room.games()["problems"]:
                tell(problem)
        url = serving.url_of(listener)

        def ready() -> None:
            tell(f"The table is open. Games are saved in {room.saves.folder}. Ctrl-C closes it.")
            if not serving.is_private(listener):
                tell("Anyone who can reach this machine can play and delete those games.")
            if as_json:
                print_json({"url": url})
            else:
                click.echo(url)
            if not no_browser:
                # Some browsers do not return until they are closed.
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

        gc.freeze()  # a full collection over numba's objects would take longer than a move may
        with suppress(KeyboardInterrupt):
            serving.Server(create_app(room, host), ready).run([listener])

"""`scatlab.play`: opens the table, for the command and for Python."""

import webbrowser
from collections.abc import Sequence
from threading import Thread

from scatlab import values
from scatlab.files import PathLike, expanded
from scatlab.hint.net.model import ModelLike
from scatlab.registry import AgentLike
from scatlab.web.app import create_app
from scatlab.web.room import Room
from scatlab.web.saves import default_folder
from scatlab.web.serving import Server, listen


class OpenTable(Server):
    """A table that is being served at `url`."""

    def __init__(
        self, host: str, port: int, saves: PathLike | None, model: ModelLike, agents: Sequence[AgentLike]
    ) -> None:
        # The port is claimed first, so that one in use is reported before anything is compiled.
        listener = listen(host, port)
        try:
            self.room = Room(expanded(saves) if saves else default_folder(), model=model, agents=agents)
        except BaseException:
            listener.close()
            raise
        super().__init__(create_app(self.room, host), listener)


def play(
    *,
    port: int = 8031,
    host: str = "127.0.0.1",
    browser: bool = True,
    model: ModelLike = None,
    agents: Sequence[AgentLike] | AgentLike = (),
    saves: PathLike | None = None,
) -> OpenTable:
    """Serves the table in the background, and opens it in a browser unless `browser` is false.

    `agents` are more opponents to offer. The result has the table's `url`. Its `wait()` serves until Ctrl-C, and its
    `close()`, or the end of a `with` block, stops the server.
    """
    if not isinstance(agents, list | tuple):
        agents = [agents]
    table = OpenTable(host, values.whole(port, "port", 0, 65535), saves, model, agents)
    if browser:
        # Some browsers do not return until they are closed.
        Thread(target=webbrowser.open, args=(table.url,), daemon=True).start()
    return table

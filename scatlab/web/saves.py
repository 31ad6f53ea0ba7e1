"""Games on disk, one small file each. The file is the truth, so several servers can share a folder."""

import json
import os
import re
import secrets
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import platformdirs
from filelock import FileLock

from scatlab.errors import ScatlabError, at
from scatlab.files import write_file
from scatlab.versioned import StoredFormat
from scatlab.web.game import TableGame
from scatlab.web.setups import PLAYER, read_setup

MAX_OPEN_GAMES = 50
_ID = re.compile("[0-9a-f]{16}")


class NoSuchGame(ScatlabError):
    def __init__(self) -> None:
        super().__init__("there is no such game: it may have been deleted")


class TooManyGames(ScatlabError):
    pass


class CannotSave(ScatlabError):
    pass


class Saved(NamedTuple):
    id: str
    played_at: float
    game: TableGame


class Unreadable(NamedTuple):
    id: str
    problem: str


def default_folder() -> Path:
    return Path(platformdirs.user_data_dir("scatlab")) / "games"


class _StoredSetup(TypedDict):
    seed: str | int
    name: str
    opponents: list[str]
    rules: dict[str, Any]


class _StoredGame(TypedDict):
    setup: _StoredSetup
    moves: list[str]


FORMAT = StoredFormat(None, 1, "a saved game", _StoredGame, max_bytes=10_000_000)


def _replayed(stored: _StoredGame) -> TableGame:
    game = TableGame(read_setup(stored["setup"]))
    for number, move in enumerate(stored["moves"], 1):
        with at(f"move {number}"):
            game.make(move)
    if not game.hand.ending and game.hand.seat != PLAYER:
        raise ScatlabError("its moves stop in an opponent's turn")
    return game


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    """Changes whenever the file is written again."""
    return status.st_ino, status.st_mtime_ns, status.st_size


class Saves:
    """The folder of saved games. Call its other methods inside `locked()`."""

    def __init__(self, folder: Path) -> None:
        try:
            # A save holds its game's seed, so the folder is the user's alone.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise ScatlabError(f"cannot save games in {folder}: {error.strerror}. Name another with --saves") from None
        self.folder = folder
        self._thread_lock = threading.RLock()
        self._folder_lock = FileLock(folder / ".lock")
        self._loaded: dict[str, tuple[tuple[int, int, int], TableGame]] = {}

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._thread_lock, self._folder_lock:
            yield

    def _path(self, game_id: str) -> Path:
        if not _ID.fullmatch(game_id):
            raise NoSuchGame
        return self.folder / f"{game_id}.json"

    def load(self, game_id: str) -> Saved:
        path = self._path(game_id)
        try:
            status = path.stat()
        except OSError:
            raise NoSuchGame from None
        if game_id not in self._loaded or self._loaded[game_id][0] != _stamp(status):
            with at("a saved game is left alone"):
                self._loaded[game_id] = _stamp(status), FORMAT.read(path, _replayed)
        return Saved(game_id, status.st_mtime, self._loaded[game_id][1])

    def survey(self) -> tuple[list[Saved], list[Unreadable]]:
        """The games, latest first, and what is wrong with each file that cannot be read."""
        games = []
        unreadable = []
        for path in sorted(self.folder.glob("*.json")):
            try:
                games.append(self.load(path.stem))
            except NoSuchGame:
                continue  # someone else's file
            except ScatlabError as error:
                unreadable.append(Unreadable(path.stem, str(error)))
        return sorted(games, key=lambda saved: -saved.played_at), unreadable

    def _write(self, game_id: str, game: TableGame) -> None:
        path = self._path(game_id)
        content = {**FORMAT.heading, "setup": game.setup.write(with_seed=True), "moves": game.moves}
        try:
            write_file(path, json.dumps(content))
        except ScatlabError as error:
            raise CannotSave(f"{error}. The move was not made, and the game is as it was") from None
        self._loaded[game_id] = _stamp(path.stat()), game

    def has(self, game_id: str) -> bool:
        return self._path(game_id).exists()

    def add(self, game: TableGame, game_id: str | None = None) -> str:
        """Saves a new game, under a fresh id unless one is given."""
        games, _ = self.survey()
        if sum(not saved.game.over for saved in games) >= MAX_OPEN_GAMES:
            raise TooManyGames(f"{MAX_OPEN_GAMES} games are unfinished, which is the limit: finish or delete one first")
        game_id = game_id or secrets.token_hex(8)
        self._write(game_id, game)
        return game_id

    @contextmanager
    def changing(self, game_id: str) -> Iterator[TableGame]:
        """Saves the game after the block. If the block or the saving fails, the last save stands."""
        game = self.load(game_id).game
        del self._loaded[game_id]
        yield game
        self._write(game_id, game)

    def delete(self, game_id: str) -> None:
        """It also deletes a file that cannot be read."""
        path = self._path(game_id)
        try:
            path.unlink()
        except FileNotFoundError:
            raise NoSuchGame from None
        except OSError as error:
            raise CannotSave(f"cannot delete {path}: {error.strerror}") from None
        self._loaded.pop(game_id, None)

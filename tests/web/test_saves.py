import errno
import json
import logging
import os
import shutil

import pytest

from scatlab.errors import ScatlabError
from scatlab.web import saves
from tests.support.table import hopeless_seed, quiet_seed


def test_a_restart_resumes_in_the_middle_of_a_turn_and_plays_on_alike(serve, table):
    first = serve()
    resumed, unbroken = (server.start(["suit-commit", "random"], seed=quiet_seed(3)) for server in (first, table))
    for game in (resumed, unbroken):
        game.move("stock")
    first.stop()
    resumed.table = serve()
    assert resumed.get().json()["state"] == unbroken.state
    assert resumed.play_until("outcome").state == unbroken.play_until("outcome").state


def test_two_servers_on_one_folder_cannot_both_make_the_move(serve):
    first = serve()
    second = serve()
    game = first.start(seed=quiet_seed())
    second.http.get(game.path)
    assert game.send("stock").status_code == 200
    game.table = second
    assert game.send("take").status_code == 409


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda save: json.dumps(save)[:-9], "it is damaged, or is not a saved game"),
        (lambda save: "[" * 100_000, "it is damaged, or is not a saved game"),
        (lambda save: "[]", "it is not a saved game"),
        (lambda save: json.dumps({**save, "format": 2, "new": 1}), "version is 2, and this scatlab reads up to"),
        (lambda save: json.dumps({**save, "format": "1"}), "it is damaged: its format version is '1'"),
        (lambda save: json.dumps({**save, "moves": ["stock", "knock"]}), "it is damaged: move 2: a card has been"),
        (lambda save: json.dumps({**save, "moves": ["knock"]}), "its moves stop in an opponent's turn"),
        (lambda save: json.dumps({**save, "setup": {**save["setup"], "seed": None}}), "setup.seed"),
    ],
)
def test_a_save_that_cannot_be_read_is_reported_and_left_alone_until_it_is_deleted(table, spoil, message):
    game = table.start(seed=quiet_seed())
    path = table.folder / f"{game.id}.json"
    path.write_text(spoilt := spoil(json.loads(path.read_text())))
    for answer in (game.get(), game.send("stock")):
        assert answer.status_code == 400
        assert message in answer.json()["error"] and str(path) in answer.json()["error"]
    other = table.start()
    listed = table.http.get("api/games").json()
    assert [game["id"] for game in listed["games"]] == [other.id]
    assert message in listed["problems"][0]
    assert listed["unreadable"] == [{"id": game.id, "problem": listed["problems"][0]}]
    assert path.read_text() == spoilt
    assert table.http.delete(game.path).json()["unreadable"] == []
    assert not path.exists()


def test_a_new_game_that_is_asked_for_twice_under_one_id_starts_once(table):
    def start(game_id):
        return table.http.post("api/games", params={"game_id": game_id}, json={"opponents": ["tips"]})

    first = start("0123456789abcdef").json()
    assert start("0123456789abcdef").json() == {"id": "0123456789abcdef", "state": first["state"]}
    assert start("not-an-id").status_code == 404
    assert [path.stem for path in table.folder.glob("*.json")] == ["0123456789abcdef"]


def test_a_damaged_save_is_not_quoted_since_it_holds_the_seed(table):
    game = table.start(seed=987_654_321)
    path = table.folder / f"{game.id}.json"
    path.write_text(json.dumps({"setup": {"seed": "987654321"}, "format": 0, "moves": []}))
    assert "987654321" not in game.get().text


def test_a_full_disk_refuses_the_move_and_keeps_the_game(table, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    game = table.start(seed=quiet_seed())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        answer = game.send("stock")
    assert answer.status_code == 507 and "No space left on device" in answer.text
    assert game.get().json()["state"] == game.state
    assert not list(table.folder.glob(".*.tmp"))
    game.move("stock")


def test_the_limit_on_open_games_drops_none_and_deleting_one_makes_room(table):
    games = [table.start(seed=1) for _ in range(saves.MAX_OPEN_GAMES)]
    refused = table.http.post("api/games", json={"opponents": ["tips"]})
    assert refused.status_code == 429 and "finish or delete one" in refused.text
    assert {game["id"] for game in table.http.get("api/games").json()["games"]} == {game.id for game in games}
    assert table.http.delete(games[0].path).status_code == 200
    assert games[0].get().status_code == 404
    table.start()


def test_no_finished_game_is_ever_dropped(table):
    finished = table.start(seed=hopeless_seed(), rules={"lives": 1})
    finished.move("knock")
    for copy in range(120):
        shutil.copy(table.folder / f"{finished.id}.json", table.folder / f"{copy:016x}.json")
    table.start()
    assert len(table.http.get("api/games").json()["games"]) == 122


def test_serving_leaves_the_programs_own_logging_alone(serve, tmp_path):
    handler = logging.FileHandler(tmp_path / "own.log", "w")
    serve().stop()
    handler.emit(logging.makeLogRecord({"msg": "afterwards"}))
    handler.close()
    assert (tmp_path / "own.log").read_text() == "afterwards\n"


def test_a_saved_game_does_not_load_the_agent_that_it_names(serve):
    game = serve(agents=("threshold:knock=12",)).start(["threshold:knock=12"], seed=quiet_seed())
    game.table = serve()
    assert "give it to scatlab play with --agent" in game.send("knock").json()["error"]
    assert game.get().json()["state"] == game.state


def test_a_folder_that_was_removed_comes_back(serve):
    table = serve()
    for path in table.folder.iterdir():
        path.unlink()
    table.folder.rmdir()
    assert table.start().get().status_code == 200


def test_a_folder_that_cannot_be_written_is_found_at_the_start(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ScatlabError, match=r"cannot save games in .*Name another with --saves"):
        saves.Saves(tmp_path / "file" / "games")

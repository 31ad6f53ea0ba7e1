import asyncio
import json
import os
import queue
import signal
import socket
import subprocess
import sys
import webbrowser
from contextlib import contextmanager

import httpx
import pytest

import scatlab
from scatlab.web import serving
from tests.support.table import quiet_seed


@contextmanager
def playing(folder, *arguments):
    """The real command in a process of its own, and the first line that it prints."""
    command = [sys.executable, "-m", "scatlab", "play", "--no-browser", *arguments]
    environment = {**os.environ, "SCATLAB_SAVES": str(folder)}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


@pytest.mark.slow
def test_a_killed_server_resumes_on_the_same_port_and_ctrl_c_closes_it(tmp_path):
    with playing(tmp_path, "--port", "0") as (_, url), httpx.Client(base_url=url, trust_env=False) as http:
        assert url.startswith("http://127.0.0.1:")
        started = http.post("api/games", json={"opponents": ["tips"], "seed": quiet_seed()}).json()
        path = f"api/games/{started['id']}"
        drawn = http.post(f"{path}/moves", json={"counter": 0, "move": "stock"}).json()
    (tmp_path / f"{'0' * 16}.json").write_text("{")
    with playing(tmp_path, "--port", str(httpx.URL(url).port), "--json") as (server, line):
        assert json.loads(line) == {"url": url}
        assert httpx.get(url + path, trust_env=False).json()["state"] == drawn["state"]
        server.send_signal(signal.SIGINT)
        output, messages = server.communicate(timeout=30)
    assert (server.returncode, output) == (0, "")
    assert "is left alone" in messages and "it is damaged" in messages and "Traceback" not in messages


def test_it_opens_the_page_once_the_server_answers(cli, monkeypatch):
    pages = queue.Queue()
    seen = []
    monkeypatch.setattr(webbrowser, "open", lambda url: pages.put(httpx.get(url, trust_env=False).text))
    monkeypatch.setattr(serving.Server, "wait", lambda server: seen.append(pages.get(timeout=60)))
    assert cli("play", "--port", 0, "--saves", "games").exit_code == 0
    assert "<title>31" in seen[0]


def test_the_function_serves_beside_a_notebooks_event_loop_and_seats_a_function(tmp_path):
    def knocker(view):
        return "knock"

    async def cell():
        with scatlab.play(port=0, browser=False, saves=tmp_path, agents=knocker) as table:
            return table.url, httpx.get(f"{table.url}api/options", trust_env=False).json()

    url, options = asyncio.run(cell())
    assert options["opponents"][-1]["key"] == "knocker"
    serving.listen("127.0.0.1", httpx.URL(url).port).close()  # the port is free again
    with pytest.raises(scatlab.ScatlabError, match="two opponents are called 'knocker'"):
        scatlab.play(port=0, browser=False, saves=tmp_path, agents=[knocker, knocker])


def test_the_socket_is_a_stream_even_where_the_system_does_not_assume_one(monkeypatch):
    def like_windows(host, port, family=0, type=0, proto=0, flags=0):
        return [(socket.AF_INET, type, proto, "", (host, port))]

    monkeypatch.setattr(socket, "getaddrinfo", like_windows)
    with serving.listen("127.0.0.1", 0) as listener:
        assert (listener.type, listener.proto) == (socket.SOCK_STREAM, socket.IPPROTO_TCP)


def test_a_port_in_use_gets_a_clear_message(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli("play", "--port", port, "--saves", "games")
    assert result.exit_code == 2
    assert f"port {port} is in use" in result.stderr and result.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--agent", "tip"], "Did you mean 'tips'?"),
        (["--model", "missing.npz"], "missing.npz"),
        (["--port", "70000"], "70000 is not in the range"),
    ],
)
def test_bad_options_are_refused_before_anything_is_served(cli, arguments, message):
    result = cli("play", "--no-browser", "--port", 0, "--saves", "games", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr and result.stdout == ""

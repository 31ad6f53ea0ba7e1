import json
import os
import signal
import socket
import subprocess
import sys
import webbrowser
from contextlib import contextmanager

import httpx
import pytest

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
    assert "is left alone: it is damaged" in messages and "Traceback" not in messages


def test_it_opens_the_page_once_the_server_answers(cli, monkeypatch):
    pages = []
    servers = []
    run = serving.Server.run

    def browse(url):
        try:
            pages.append(httpx.get(url, trust_env=False).text)
        finally:
            servers[0].should_exit = True

    monkeypatch.setattr(webbrowser, "open", browse)
    monkeypatch.setattr(serving.Server, "run", lambda server, sockets: servers.append(server) or run(server, sockets))
    assert cli("play", "--port", 0, "--saves", "games").exit_code == 0
    assert "<title>31" in pages[0]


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

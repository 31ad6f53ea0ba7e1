"""What the server refuses. Every request here goes to the test's own server; only its headers are foreign."""

import asyncio
import json

import pytest
from starlette.responses import Response

from scatlab.web.guard import MAX_REQUEST_BYTES, Guard

SETUP = {"opponents": ["tips"]}
JSON = {"Content-Type": "application/json"}


def nothing_was_started(table):
    return table.http.get("api/games").json()["games"] == []


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example:{port}"},
        {"Host": "localhost@other.example"},
        {"Host": "192.0.2.1:{port}"},
        {"Host": "other.example:{port}", "Origin": "http://other.example:{port}"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(table, headers):
    headers = {name: value.format(port=table.port) for name, value in headers.items()}
    assert table.http.post("api/games", json=SETUP, headers=headers).status_code == 403
    assert table.http.get("api/games", headers=headers).status_code == 403
    assert table.http.get("", headers=headers).status_code == (200 if "Sec-Fetch-Site" in headers else 403)
    assert nothing_was_started(table)


@pytest.mark.parametrize("host", ["127.0.0.1", "LocalHost", "[::1]"])
def test_the_tables_own_names_are_accepted(table, host):
    headers = {"Host": f"{host}:{table.port}", "Origin": f"http://{host}:{table.port}"}
    assert table.http.post("api/games", json=SETUP, headers=headers).status_code == 200


@pytest.mark.parametrize(("host", "status"), [("192.0.2.1:8031", 200), ("192.0.2.2:8031", 403), ("pc.example", 403)])
def test_listening_on_every_address_accepts_the_one_that_was_reached(host, status):
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "path": "/", "server": ("192.0.2.1", 8031), "headers": [(b"host", host.encode())]}
    asyncio.run(Guard(Response(), "0.0.0.0")(scope, None, send))
    assert sent[0]["status"] == status


@pytest.mark.parametrize("path", ["", "js/main.js", "api/options", "api/games/none", "missing"])
def test_every_answer_carries_a_strict_policy(table, path):
    policy = table.http.get(path).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize("chunked", [False, True])
def test_a_request_is_limited_in_size(table, chunked):
    def post(size):
        body = json.dumps(SETUP).ljust(size).encode()
        chunks = (body[start : start + 1000] for start in range(0, size, 1000))
        return table.http.post("api/games", content=chunks if chunked else body, headers=JSON)

    assert post(MAX_REQUEST_BYTES + 1).status_code == 413
    assert nothing_was_started(table)
    assert post(MAX_REQUEST_BYTES).status_code == 200


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe\x00", b"[" * 8000, b"9" * 8000])
def test_a_body_that_is_not_json_is_refused(table, body):
    answer = table.http.post("api/games", content=body, headers=JSON)
    assert (answer.status_code, answer.json()) == (400, {"error": "The request is not valid JSON."})


def test_a_form_post_is_refused(table):
    answer = table.http.post("api/games", content=json.dumps(SETUP), headers={"Content-Type": "text/plain"})
    assert answer.status_code == 415


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ([], "A table must be a JSON object"),
        ({"opponents": []}, "A table needs 2 to 9 players, not 1."),
        ({"opponents": ["tips"] * 9}, "A table needs 2 to 9 players, not 10."),
        ({"opponents": [["tips"]]}, "'opponents' must be a list of names"),
        ({"opponents": ["tip"]}, "Did you mean 'tips'?"),
        ({"opponents": ["\ud800"]}, "Unknown opponent"),
        ({**SETUP, "model": "mine.npz"}, "Unknown table key 'model'"),
        ({**SETUP, "rules": {"lives": 21}}, "Lives must be a whole number from 1 to 20, not 21."),
        ({**SETUP, "seed": "-1"}, "The seed must be a whole number"),
        ({**SETUP, "seed": float("nan")}, "The seed must be a whole number"),
        ({**SETUP, "name": "x" * 41}, "A name has at most 40 characters"),
        ({**SETUP, "name": "\x1b[31m"}, "A name cannot hold control characters"),
        ({**SETUP, "name": "\ud800"}, "A name cannot hold control characters"),
        ({**SETUP, "name": 5}, "A name must be text"),
    ],
)
def test_a_bad_setup_says_what_is_wrong(table, setup, message):
    answer = table.http.post("api/games", content=json.dumps(setup), headers=JSON)
    assert answer.status_code == 400 and message in answer.json()["error"]
    assert nothing_was_started(table)


def test_a_request_cannot_name_an_agent_file_or_a_model(table, tmp_path):
    file = tmp_path / "mine.py"
    trace = tmp_path / "loaded"
    file.write_text(f"open({str(trace)!r}, 'w').close()\ndef agent(view): return 'knock'\n")
    for spec in (f"{file}:agent", f"hint:model={file}", f"card:model={file}"):
        assert table.http.post("api/games", json={"opponents": [spec]}).json()["error"].startswith("Unknown opponent")
    assert not trace.exists()


@pytest.mark.parametrize("path", ["api/games/0123456789abcdef", "api/games/.lock", "%2e%2e/app.py", "js/%00"])
def test_only_games_and_the_pages_files_can_be_fetched(table, path):
    assert table.http.get(path).status_code == 404

"""Uses the scatlab beside this Python as a newcomer would, in an empty folder. Arguments name the checks."""

import json
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

SCATLAB = Path(sys.executable).with_name("scatlab")
STATIC = Path(__file__).resolve().parent.parent / "scatlab" / "web" / "static"
PATIENCE = 180  # seconds; the first command compiles


def scatlab(folder: Path, *arguments: str) -> str:
    command = [SCATLAB, *arguments]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True, timeout=PATIENCE).stdout


def run(folder: Path) -> None:
    result = json.loads(scatlab(folder, "run", "--json"))
    assert result["hands"] > 1_000_000, result
    assert list(folder.rglob("*.html")), "no report was written"


def hint(folder: Path) -> None:
    answer = json.loads(scatlab(folder, "hint", "AS KS 4H", "--top", "QS", "--json"))
    assert answer["move"] == "take", answer
    scatlab(folder, "hint", "export", "exported")
    assert (folder / "exported" / "hint.mjs").stat().st_size


def play(folder: Path) -> None:
    command = [SCATLAB, "play", "--port", "0", "--no-browser", "--json", "--saves", "saves"]
    files = [path for path in STATIC.rglob("*") if path.is_file()]
    assert STATIC / "index.html" in files
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
        deadline = threading.Timer(PATIENCE, server.kill)
        deadline.start()
        try:
            url = json.loads(server.stdout.readline())["url"]
            for path in files:
                name = path.relative_to(STATIC).as_posix().removesuffix("index.html")
                with build_opener(ProxyHandler({})).open(urljoin(url, name)) as response:
                    assert response.read() == path.read_bytes(), f"/{name} differs from the checkout's"
        finally:
            deadline.cancel()
            server.terminate()


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as empty:
            {"run": run, "hint": hint, "play": play}[name](Path(empty))
        print(f"scatlab {name} works")

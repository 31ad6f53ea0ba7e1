import json
import os
import shutil
import subprocess

import pytest


def run_node(folder, driver, questions, *arguments):
    """Runs the module `driver` beside an export, with JSON in and out."""
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Node is not on PATH")
    (folder / "driver.mjs").write_text(driver)
    command = ["node", folder / "driver.mjs", *arguments]
    done = subprocess.run(command, input=json.dumps(questions).encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)

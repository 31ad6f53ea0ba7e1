import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
# Two notebooks calibrate for up to a minute, so that their figures are exact. Far less shows that they run.
LESS_WORK = {
    "effort=0.5": "effort=0.001",
    "positions=400_000, minutes=0.2": "positions=3_000, minutes=0.01",
    "levels=(15, 25, 35)": "levels=(45, 55, 65), players=2",
}
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def plots(notebook):
    return sum(any(kind.startswith("image/") for kind in output.get("data", ())) for output in outputs(notebook))


def test_the_notebooks_are_found():
    assert len(NOTEBOOKS) >= 4


@pytest.mark.slow
@every_notebook
def test_it_runs_from_top_to_bottom_and_has_kept_its_plots(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    kept = plots(notebook)
    for cell in notebook.cells:
        for usual, less in LESS_WORK.items():
            cell.source = cell.source.replace(usual, less)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert plots(notebook) == kept > 0


@every_notebook
def test_it_shows_no_warning_or_path_of_the_machine_that_ran_it(path):
    notebook = nbformat.read(path, as_version=4)
    assert not [output for output in outputs(notebook) if output.get("name") == "stderr"]
    assert not re.search(r"""[\s"'(>]/(home|root|tmp|usr|work|Users)/""", path.read_text(encoding="utf-8"))

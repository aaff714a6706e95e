"""Runs the notebooks, and the Python of the manual."""

import re
from pathlib import Path

import nbclient
import nbformat
import pytest

NOTEBOOKS = sorted(Path(__file__).parents[3].glob("docs/tutorials/notebooks/*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_in_an_empty_folder_and_shows_a_picture(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    nbclient.NotebookClient(
        notebook, timeout=600, resources={"metadata": {"path": tmp_path}}
    ).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize(
    "page", ["README.md", "docs/tutorials/scripting.md", "docs/reference/python.md"]
)
def test_the_examples_of_a_page_run_one_after_another(root, page, tmp_path, monkeypatch):
    blocks = re.findall(
        r"```python\n(.*?)```", (root / page).read_text(encoding="utf-8"), re.DOTALL
    )
    assert blocks
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks), {})

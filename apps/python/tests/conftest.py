import json
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from shapely import box

import flaneur

matplotlib.use("agg")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[3]


@pytest.fixture(scope="session")
def data(root):
    return root / "data"


@pytest.fixture
def hall():
    """An empty hall of 40 by 10 m."""
    return flaneur.Simulation(flaneur.City.from_geometry(box(0, 0, 40, 10)), seed=1)


@pytest.fixture
def east(hall):
    return hall.add_exit(box(39, 0, 40, 10), name="east")


@pytest.fixture
def storeys():
    """Two floors, with a gap of 8 m between them for a connector."""
    return flaneur.City.from_geometry({0: box(0, 0, 10, 10), 1: box(18, 0, 28, 10)})


@pytest.fixture(scope="session")
def command():
    """Runs the command that the package installs, and returns its JSON."""

    def run(*words):
        line = [sys.executable, "-m", "flaneur", *map(str, words), "--json"]
        return json.loads(subprocess.run(line, check=True, capture_output=True).stdout)

    return run

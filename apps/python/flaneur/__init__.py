"""Draw or import a city, and fill it with people.

>>> import flaneur, shapely
>>> sim = flaneur.Simulation(flaneur.City.from_geometry(shapely.box(0, 0, 20, 10)))
>>> ids = sim.add_people([(2, 2), (2, 4)], goal=sim.add_exit(shapely.box(19, 0, 20, 10)))
>>> sim.step(300)
>>> len(sim.people)
0

Coordinates are the city's metres: x east, y north, z up. Bad input raises ValueError, KeyError or
OSError, and changes nothing.
"""

import atexit

from . import _core
from ._values import whole_number
from .city import City, Route, open
from .goals import STAY, WANDER, Exit, Obstacle, Queue, Target, Waypoint
from .people import People
from .plots import animate, plot_trajectories
from .results import Calibration, Comparison, Result, Sweep
from .simulation import Simulation
from .studies import calibrate, compare, run, sweep

__all__ = [
    "STAY",
    "STEP",
    "WANDER",
    "Calibration",
    "City",
    "Comparison",
    "Exit",
    "Obstacle",
    "People",
    "Queue",
    "Result",
    "Route",
    "Simulation",
    "Sweep",
    "Target",
    "Waypoint",
    "animate",
    "calibrate",
    "compare",
    "open",
    "plot_trajectories",
    "run",
    "set_threads",
    "sweep",
]
__version__: str = _core.VERSION

STEP: float = _core.STEP
"""The length of one step, in seconds."""


def set_threads(count: int | None) -> None:
    """Sets the number of threads for later calls; None is one for each core.

    It changes their speed, and never a result.
    """
    _core.set_threads(0 if count is None else whole_number(count, "count", 1, 1024))


atexit.register(_core.abandon_files)

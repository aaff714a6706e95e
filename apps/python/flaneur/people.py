"""Everyone in a simulation at one moment."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._values import Floats, Integers

if TYPE_CHECKING:
    import pandas

_Scalar = TypeVar("_Scalar", bound=np.generic)


def _read_only(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """Writing to an array would move nobody, so it is an error."""
    array.flags.writeable = False
    return array


class People:
    """Read-only arrays with a row for each person, in the order of their ids.

    They keep their values when the simulation goes on.
    """

    def __init__(self, simulation: _core.Simulation) -> None:
        self._count, self._profiles = simulation.population(), simulation.profiles()
        self._source: _core.Simulation | _core.People = simulation

    def _snapshot(self) -> _core.People:
        """Copies everyone on first use. The simulation calls it before it changes them."""
        if isinstance(self._source, _core.Simulation):
            self._source = self._source.people()
        return self._source

    def __len__(self) -> int:
        return self._count

    @cached_property
    def id(self) -> Integers:
        """Who each is, of shape (n,)."""
        return _read_only(self._snapshot().id())

    @cached_property
    def position(self) -> Floats:
        """The position of their feet in metres, of shape (n, 3)."""
        # Scripts often read nothing else, which then needs no copy of everyone.
        if isinstance(self._source, _core.Simulation):
            return _read_only(self._source.positions())
        return _read_only(self._source.position())

    @cached_property
    def velocity(self) -> Floats:
        """How they moved in the last step in m/s, of shape (n, 2)."""
        return _read_only(self._snapshot().velocity())

    @cached_property
    def speed(self) -> Floats:
        """The length of their velocity, in m/s."""
        return _read_only(np.hypot(*self.velocity.T))

    @cached_property
    def heading(self) -> Floats:
        """The unit vector that they face along, of shape (n, 2)."""
        return _read_only(self._snapshot().heading())

    @cached_property
    def radius(self) -> Floats:
        """The radius of their body, in metres."""
        return _read_only(self._snapshot().radius())

    @cached_property
    def level(self) -> Integers:
        """The level that they are on; on stairs or in a lift, that of its first end."""
        return _read_only(self._snapshot().level())

    @cached_property
    def profile(self) -> NDArray[np.str_]:
        """The name of their profile."""
        return _read_only(np.array(self._profiles)[self._snapshot().profile()])

    def to_frame(self) -> pandas.DataFrame:
        """A table by id, with x, y, z, vx, vy, speed, radius, level and profile."""
        import pandas

        columns = dict(
            zip(["x", "y", "z", "vx", "vy"], [*self.position.T, *self.velocity.T], strict=True)
        )
        columns |= {name: getattr(self, name) for name in ["speed", "radius", "level", "profile"]}
        return pandas.DataFrame(columns, index=pandas.Index(self.id, name="id"))

    def __repr__(self) -> str:
        return f"<{len(self)} people>"

    def _repr_html_(self) -> str | None:
        table: str | None = self.to_frame()._repr_html_()
        return table

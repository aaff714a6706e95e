"""What people walk to and through, and the handles of what is added to a simulation."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from numpy.typing import ArrayLike

from . import _core
from ._geometry import Geometry
from ._values import Integers, whole_number


@dataclass(frozen=True)
class Exit:
    """A goal at which people leave: see `Simulation.add_exit`."""

    name: str
    _simulation: _core.Simulation = field(repr=False)


@dataclass(frozen=True, eq=False)
class Obstacle:
    """What `Simulation.add_obstacle` has put up."""

    _ids: list[int] = field(repr=False)
    _simulation: _core.Simulation = field(repr=False)


@dataclass(frozen=True, eq=False)
class Target:
    """A goal that is a point, or one point for each person."""

    position: Geometry
    level: int | None = None
    """By default, that of the ground at the point which is nearest to level 0."""
    stay: bool = False
    """Whether people stand there, or as near as others allow. Otherwise they leave within 0.5 m."""


@dataclass(frozen=True, eq=False)
class Waypoint:
    """A point that people pass on the way to their goal."""

    position: Geometry
    radius: float = 1.0
    """People go on once they are within this many metres, at least 0.5."""
    level: int | None = None
    """By default, that of the ground at the point which is nearest to level 0."""


@dataclass(frozen=True, eq=False)
class Queue:
    """A row of places that people wait in on the way to their goal: see `Simulation.add_queue`."""

    _stage: _core.Stage = field(repr=False)
    _simulation: _core.Simulation = field(repr=False)

    @property
    def people(self) -> Integers:
        """The ids of those who have a place, from the head."""
        return self._simulation.queued(self._stage)

    def release(self, count: int = 1) -> Integers:
        """Lets the first people go on, or all if there are fewer, and returns their ids."""
        return self._simulation.release(self._stage, whole_number(count, "count"))


class Pastime(enum.Enum):
    """A goal that leads nowhere."""

    STAY = "stay"
    WANDER = "wander"


STAY = Pastime.STAY
"""The goal of standing still."""
WANDER = Pastime.WANDER
"""The goal of walking straight on, and turning where the way is blocked."""

Goal: TypeAlias = Exit | str | Sequence[Exit | str] | Target | Pastime | ArrayLike
Via: TypeAlias = Waypoint | Queue | Sequence[Waypoint | Queue | ArrayLike] | ArrayLike

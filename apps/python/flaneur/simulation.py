"""A simulation that you step, and add people to."""

from __future__ import annotations

import json
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _geometry, _tables, plots
from ._geometry import Geometry, Rings
from ._setup import Scenario, Setup, Subject
from ._values import (
    Floats,
    Integers,
    for_each,
    id_array,
    level_number,
    numbers_for_each,
    optional_level,
    seed_number,
    whole_number,
)
from .city import City
from .goals import Exit, Goal, Obstacle, Pastime, Queue, Target, Via, Waypoint
from .people import People

if TYPE_CHECKING:
    import pandas
    from matplotlib.animation import Animation
    from matplotlib.axes import Axes


class Simulation:
    """People and vehicles in one city, which advance in steps of 0.1 s.

    The same calls with the same seed give the same result. Use it from one thread at a time.
    """

    def __init__(
        self, city: Subject, seed: int | None = None, *, scenario: Scenario | None = None
    ) -> None:
        """Makes an empty world or, with a scenario, one in which its demand and events run too.

        Args:
            city: A city, a path that `flaneur.open` takes, or a scenario that names its city.
            seed: Decides every random draw; by default the scenario's, or 0.
            scenario: A scenario's file, or a dict of its fields. With `{}` the city has its usual
                demand: the people of its sources, or a town's own trips.
        """
        setup = Setup.of(city, scenario)
        if setup.scenario is None:
            self._city = setup.city
            self._native = _core.Simulation.empty(setup.city._native, seed_number(seed or 0))
        else:
            native = setup.native({"seed": seed})
            self._city, self._native = City._of(native.city), _core.Simulation(native)
        self._people: weakref.ref[People] | None = None
        self._exits: list[tuple[list[Rings], int]] = []
        self._queues: list[tuple[Floats, int]] = []
        self._obstacles: dict[Obstacle, tuple[list[Rings], int]] = {}

    def step(self, n: int = 1) -> None:
        """Advances by `n` steps. Ctrl+C stops it between two steps."""
        self._detach_people()
        self._native.step(whole_number(n, "the number of steps"), False)

    def run(self, seconds: float | None = None) -> None:
        """Advances until all people and vehicles have left and no more will come.

        It stops after `seconds` at the latest: by default at the scenario's end, or in an hour.
        """
        if seconds is None:
            end = self._native.seconds()
            seconds = 3600 if end is None else max(end - self.time, 0)
        if not 0 <= seconds < float("inf"):
            raise ValueError(f"seconds is {seconds}, but must be 0 or more")
        self._detach_people()
        self._native.step(whole_number(round(seconds / _core.STEP), "the number of steps"), True)

    @property
    def city(self) -> City:
        """A copy of the city that it runs in."""
        return self._city.copy()

    @property
    def time(self) -> float:
        """The simulated seconds since the start."""
        return round(self._native.steps() * _core.STEP, 6)

    @property
    def population(self) -> int:
        """The number of people."""
        return self._native.population()

    @property
    def people(self) -> People:
        """Everyone as they are now, including those who were just added."""
        people = self._people() if self._people else None
        if people is None:
            people = People(self._native)
            self._people = weakref.ref(people)
        return people

    @property
    def arrived(self) -> Integers:
        """The ids of those who reached their goal and left during the last `step` or `run`."""
        return self._native.arrived()

    @property
    def summary(self) -> dict[str, Any]:
        """The counts so far, as `flaneur run --json` prints them."""
        return dict(json.loads(self._native.summary()))

    @property
    def vehicles(self) -> pandas.DataFrame:
        """The kind, the position and the speed of each vehicle, by id."""
        import pandas

        rows = json.loads(self._native.vehicles())
        table = pandas.DataFrame(rows, columns=["id", "kind", "x", "y", "z", "speed"])
        return table.set_index("id").sort_index()

    def arrivals(self) -> pandas.DataFrame:
        """The id, the time and the exit's name of everyone who has reached their goal and left."""
        import pandas

        rows = [
            (id, round(steps * _core.STEP, 6), exit) for id, steps, exit in self._native.arrivals()
        ]
        table = pandas.DataFrame(rows, columns=["id", "time", "exit"])
        return table.astype({"id": "int64", "time": "float64"})

    def people_in(self, polygon: Geometry, level: int | None = None) -> Integers:
        """The ids of the people inside a polygon, on one level or on any."""
        return self._native.people_in(
            _geometry.polygons(self._local(polygon), "the area"), optional_level(level)
        )

    def route(self, id: int) -> Floats:
        """The corners of a person's way to their next waypoint or goal, of shape (n, 3)."""
        return self._native.route(whole_number(id, "the id", 0, 2**32 - 1))

    def add_exit(self, polygon: Geometry, *, level: int = 0, name: str | None = None) -> Exit:
        """Adds a goal at which people leave, no faster than a door of its width passes them."""
        parts, level = _geometry.polygons(self._local(polygon), "the exit"), level_number(level)
        added = Exit(self._native.add_exit(parts, level, name), self._native)
        self._exits.append((parts, level))
        return added

    def add_queue(
        self, places: Geometry, *, level: int = 0, service_time: float | None = None
    ) -> Queue:
        """Adds a queue, for the `via` of `add_people` and `set_goal`.

        People take its places in the order in which they reach its tail. While all are taken, the
        others wait loosely 2 m or more from it.

        Args:
            places: A point for each person from the head to the tail, about 0.6 m apart.
            service_time: The seconds that each person stands at the head. Without it they wait
                for `Queue.release`.
        """
        points = _geometry.points(self._local(places), "the places")
        stage = self._native.add_queue(points, level_number(level), service_time)
        self._queues.append((points, level))
        return Queue(stage, self._native)

    def free_positions(
        self, polygon: Geometry, count: int, *, level: int = 0, spacing: float = 0.45
    ) -> Floats:
        """Draws positions for `add_people` on the walkable ground inside a polygon.

        They are clear of walls, and `spacing` metres (0.2 to 1) from each other and from everyone
        who is there. The default has room for about 3 persons/m².
        """
        parts, count = (
            _geometry.polygons(self._local(polygon), "the area"),
            whole_number(count, "count"),
        )
        self._detach_people()
        return self._native.free_positions(parts, level_number(level), count, spacing)

    def add_people(
        self,
        positions: Geometry,
        goal: Goal,
        speed: ArrayLike | None = None,
        profile: str | Sequence[str] = "adult",
        *,
        radius: ArrayLike | None = None,
        level: ArrayLike = 0,
        via: Via = (),
    ) -> Integers:
        """Adds people, and returns their ids. All are added or none.

        It fails if someone is off the ground, within 0.15 m of another person, or has no open way
        to their goal or to the first of `via`. `speed`, `profile`, `radius` and `level` may each
        be one value, or one for each person.

        Args:
            positions: Of shape (n, 2).
            goal: An exit or the name of a place; a list of those, of which each person takes the
                best; a point, or one for each person; a `Target`; `STAY` or `WANDER`.
            speed: The free speed in m/s, up to 4; by default drawn from the profile.
            profile: adult, commuter, stroller, child, elderly, wheelchair, or one of the scenario.
            radius: The body's radius, from 0.1 to 0.4 m; by default drawn from the profile.
            via: The waypoints and queues to go through first, in order. A point is a waypoint.
        """
        points = _geometry.points(self._local(positions), "the positions")
        count = len(points)
        self._detach_people()
        levels, names = for_each(level, count, "level"), for_each(profile, count, "profile")
        known_levels = {one: level_number(one) for one in set(levels)}
        known_names = {name: self._native.profile_named(name) for name in set(names)}
        traits = zip(
            map(known_levels.__getitem__, levels),
            map(known_names.__getitem__, names),
            numbers_for_each(speed, count, "speed"),
            numbers_for_each(radius, count, "radius"),
            strict=True,
        )
        return self._native.add_people(
            points, self._goals(goal, count), list(traits), self._stages(via)
        )

    def set_goal(self, ids: ArrayLike, goal: Goal, *, via: Via = ()) -> None:
        """Gives people a goal as `add_people` takes it, in place of their goal and their `via`.

        Whoever has no open way there stands and waits for one.
        """
        people = id_array(ids)
        self._detach_people()
        self._native.set_goals(people, self._goals(goal, len(people)), self._stages(via))

    def set_speed(self, ids: ArrayLike, speed: ArrayLike) -> None:
        """Sets people's free speed in m/s: one for all, or one for each."""
        people = id_array(ids)
        self._native.set_speeds(people, numbers_for_each(speed, len(people), "speed"))

    def steer(self, ids: ArrayLike, velocity: ArrayLike | None) -> None:
        """Makes people try for a velocity of up to 4 m/s: one (vx, vy) for all, or one for each.

        It holds until the next call, and walls and other people still stop them. They do not leave
        at their goal meanwhile. With None they make for it again.
        """
        people = id_array(ids)
        self._native.steer(
            people, None if velocity is None else _one_each(velocity, len(people), "the velocity")
        )

    def remove(self, ids: ArrayLike) -> None:
        """Takes people out at the start of the next step."""
        self._native.remove(id_array(ids))

    def add_vehicle(self, start: Geometry, end: Geometry, kind: str = "car") -> int:
        """Adds a vehicle that drives between the kerbs nearest two points, and returns its id."""
        self._detach_people()
        return self._native.add_vehicle(
            kind,
            _geometry.point(self._local(start), "the start"),
            _geometry.point(self._local(end), "the end"),
        )

    def add_obstacle(self, polygon: Geometry, *, level: int = 0) -> Obstacle:
        """Puts up an obstacle by the next step. It cannot stand on stairs or in a gate or a lift.

        Whoever stands under it is put beside it or, if no ground is near, removed. Whoever's goal,
        waypoint or place in a queue it covers waits until it is gone. `summary` counts both.
        """
        parts, level = _geometry.polygons(self._local(polygon), "the obstacle"), level_number(level)
        obstacle = Obstacle(self._native.add_obstacles(parts, level), self._native)
        self._obstacles[obstacle] = (parts, level)
        return obstacle

    def remove_obstacle(self, obstacle: Obstacle) -> None:
        """Takes an obstacle away by the next step."""
        if obstacle not in self._obstacles:
            raise KeyError("this obstacle is not in the simulation")
        self._native.remove_obstacles(obstacle._ids)
        del self._obstacles[obstacle]

    def close(self, place: Exit | str, *, only: str | None = None) -> None:
        """Closes an exit, or a street, square, stairs, gate or other place by its name.

        People take another way, or stand and wait. A street closes to vehicles too, unless `only`
        is "people" or "vehicles".
        """
        self._detach_people()
        self._native.set_closed(self._name(place), only, True)

    def open(self, place: Exit | str, *, only: str | None = None) -> None:
        """Opens what `close` or an event of the scenario has closed."""
        self._detach_people()
        self._native.set_closed(self._name(place), only, False)

    def record(self, rate: float = 10) -> None:
        """Records everyone's position from now on, at `rate` frames per second."""
        self._native.record(rate)

    def trajectories(self) -> pandas.DataFrame:
        """What was recorded: id, frame, x, y and z. Frame 0 is at time 0."""
        recorded = self._native.trajectories()
        if recorded is None:
            raise ValueError("nothing was recorded; call record() before stepping")
        return _tables.trajectories(recorded)

    def plot(self, ax: Axes | None = None, *, level: int | None = None) -> Axes:
        """Draws the city, the exits, the obstacles and the people as they are now."""
        ax, people = self._plot_scene(ax, level), self.people
        shown = plots.is_on_level(people.position[:, 2], self._city, level)
        plots.draw_people(ax, people.position[shown, :2], people.radius[shown], people.speed[shown])
        ax.set_title(f"{self.time:.1f} s")
        return ax

    def plot_trajectories(self, ax: Axes | None = None, *, level: int | None = None) -> Axes:
        """Draws what was recorded: see `flaneur.plot_trajectories`."""
        table = plots.on_level(self.trajectories(), self._city, level)
        return plots.plot_trajectories(table, ax=self._plot_scene(ax, level))

    def animate(self, *, level: int | None = None, frames: int = 150) -> Animation:
        """Plays what was recorded: see `flaneur.animate`."""
        table = plots.on_level(self.trajectories(), self._city, level)
        return plots.animate_on(self._plot_scene(None, level), table, frames)

    def _detach_people(self) -> None:
        """Lets a `People` that is still in use keep its values. Call it before anyone can move."""
        if self._people and (people := self._people()) is not None:
            people._snapshot()
        self._people = None

    def _plot_scene(self, ax: Axes | None, level: int | None) -> Axes:
        ax, level = self._city.plot(ax, level=level), plots.shown_level(self._city, level)
        for shapes, colour in [(self._exits, plots.EXIT), (self._obstacles.values(), plots.WALL)]:
            plots.fill(
                ax,
                [part for parts, own in shapes if level in (None, own) for part in parts],
                colour,
            )
        for places, own in self._queues:
            if level in (None, own):
                ax.plot(*places.T, "+", color=plots.WALL, scalex=False, scaley=False)
        return ax

    def _local(self, geometry: Geometry) -> Geometry:
        return self._city._local(geometry)

    def _name(self, place: Exit | str) -> str:
        if isinstance(place, Exit) and place._simulation is self._native:
            return place.name
        if isinstance(place, str):
            return place
        raise ValueError(f"{place!r} is neither a name nor an exit of this simulation")

    def _goals(self, goal: Any, count: int) -> list[_core.Goal]:
        if isinstance(goal, Pastime):
            return [_core.Goal.stay() if goal is Pastime.STAY else _core.Goal.wander()] * count
        is_list = isinstance(goal, list | tuple | set) or getattr(goal, "ndim", 0) == 1
        places = list(goal) if is_list else [goal]
        if any(isinstance(place, Exit | str) for place in places):
            names = sorted({self._name(place) for place in places})
            return [self._native.goal_named(names)] * count
        target = goal if isinstance(goal, Target) else Target(goal)
        points = _one_each(self._local(target.position), count, "the goal")
        return self._native.goals_at(points, optional_level(target.level), target.stay)

    def _stages(self, via: Any) -> list[_core.Stage]:
        stages, via = [], () if via is None else via
        is_list = isinstance(via, list | tuple) and not (via and np.isscalar(via[0]))
        for item in via if is_list else [via]:
            if isinstance(item, Queue):
                if item._simulation is not self._native:
                    raise ValueError("the queue is not one of this simulation")
                stages.append(item._stage)
                continue
            waypoint = item if isinstance(item, Waypoint) else Waypoint(item)
            for x, y in _geometry.points(self._local(waypoint.position), "a waypoint"):
                stages.append(
                    self._native.waypoint((x, y), optional_level(waypoint.level), waypoint.radius)
                )
        return stages

    def __repr__(self) -> str:
        return f"<Simulation at {self.time:.1f} s with {self.population} people>"


def _one_each(value: Geometry, count: int, name: str) -> Floats:
    """A point for each of `count` people, from one for all or as many."""
    points = _geometry.points(value, name)
    if len(points) not in (1, count):
        raise ValueError(f"{name} must be one pair of numbers or {count}, not {len(points)}")
    return np.broadcast_to(points, (count, 2))

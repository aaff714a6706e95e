"""Cities: opening, drawing, reading, saving and exporting them."""

from __future__ import annotations

import html
import io
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _geometry, _tables, plots
from ._geometry import Geometry
from ._values import (
    Floats,
    Path,
    id_array,
    level_number,
    number,
    optional_level,
    seed_number,
    to_flags,
    to_json,
    whole_number,
)

if TYPE_CHECKING:
    import geopandas
    import networkx
    import pandas
    import shapely
    from matplotlib.axes import Axes

_IMPORT_OPTIONS = {"bbox", "date", "elevation", "epsg", "field", "layer"}


def open(path: Path | Sequence[Path], **options: Any) -> City:
    """Opens a plan, a map, a floor scene, a mesh, a scenario's city, a server's URL or "demo".

    Args:
        path: What the command line takes as a city, or a list of the files of `flaneur import`.
        options: The flags of `flaneur import`, such as `bbox=(w, s, e, n)`, `elevation="dem.tif"`
            or `field={"HAUT": "height"}`; or for a mesh `scale`, `up` and `step`.
    """
    if not isinstance(path, str | os.PathLike):
        return City._of(_core.City.from_maps(list(path), to_flags(options)))
    if options.keys() & _IMPORT_OPTIONS:
        return open([path], **options)
    is_plain = not options and not _core.is_scenario(path)
    return City._of(_core.City.open(path, to_flags(options)), is_stored=is_plain)


@dataclass(frozen=True, eq=False)
class Route:
    """A planned walk."""

    length: float
    """Its length, in metres."""
    risky_length: float
    """The part of that which is among traffic."""
    points: Floats
    """Its corners, of shape (n, 3)."""
    regions: list[str]
    """The ids of the regions that it goes through."""

    @property
    def geometry(self) -> shapely.LineString:
        """Its line."""
        import shapely

        return shapely.LineString(self.points if len(self.points) > 1 else [*self.points] * 2)

    def __repr__(self) -> str:
        return f"<Route of {self.length:.1f} m, {self.risky_length:.1f} m of it among traffic>"


class City:
    """A plan of roads, buildings and floors, and the model that is built from it.

    The `add_` methods change it in place, and return the ids of the new elements. The model is
    built again when it is next needed. A simulation or a result keeps the city as it was.
    """

    def __init__(
        self,
        name: str | None = None,
        *,
        origin: tuple[float, float] | None = None,
        driving_side: str = "right",
    ) -> None:
        """Makes open land to draw a town on.

        Args:
            name: The town's name.
            origin: The longitude and the latitude of the point (0, 0), which give it a `crs`.
            driving_side: "right" or "left".
        """
        place = (
            None
            if origin is None
            else dict(zip(["lon", "lat"], _geometry.point(origin, "the origin"), strict=True))
        )
        settings = {"name": name, "origin": place, "driving_side": _variant(driving_side)}
        self._native = _core.City(to_json(settings))
        self._is_stored = False

    @classmethod
    def _of(cls, native: _core.City, is_stored: bool = False) -> City:
        """`is_stored` says that opening the city's path gives this very city."""
        city = cls.__new__(cls)
        city._native, city._is_stored = native, is_stored
        return city

    @classmethod
    def from_geometry(
        cls,
        geometry: Geometry,
        *,
        storey_height: float | None = None,
        elevations: Mapping[int, float] | None = None,
    ) -> City:
        """Makes the floors of a building. Holes and everything outside them are walls.

        Args:
            geometry: The walkable polygons of level 0, a dict from levels to polygons, or a
                GeoDataFrame with the column `level`.
            storey_height: The metres from one level to the next; 4 by default.
            elevations: The heights of any levels, in metres.
        """
        geometry = _geometry.in_system(geometry, None)
        if "level" in getattr(geometry, "columns", ()):
            geometry = dict(list(geometry.groupby("level", dropna=False)))
        is_by_level = isinstance(geometry, Mapping) and "type" not in geometry
        features = [
            _geometry.feature(
                floor, "the floor", {"role": "walkable", "level": level_number(level)}
            )
            for level, floor in (geometry if is_by_level else {0: geometry}).items()
        ]
        heights = {str(level_number(level)): z for level, z in (elevations or {}).items()}
        scene = {
            "units": "m",
            "features": features,
            "storey_height": storey_height,
            "elevations": heights,
        }
        return cls._of(_core.City.from_floor_scene(to_json(scene)))

    @classmethod
    def generate(cls, size: float = 600, seed: int = 0) -> City:
        """Generates a town that is `size` metres across."""
        return cls._of(_core.City.generate(seed_number(seed), size))

    def copy(self) -> City:
        """A copy that can be changed on its own. It costs next to nothing."""
        return self._of(self._native.copy(), self._is_stored)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> City:
        return self.copy()

    def add_road(self, line: Geometry, kind: str = "residential", **fields: Any) -> list[int]:
        """Adds a road with the usual lanes of its kind. Roads of one level join where they cross.

        Args:
            line: Its centre line.
            kind: motorway, primary, secondary, tertiary, residential, living, service, pedestrian,
                footway, steps, cycleway, tramway or railway.
            fields: Other fields of a plan's road, such as `name`, `level`, `smooth` or `lanes`.
        """
        road = {
            "class": _variant(kind),
            "points": _geometry.points(self._local(line), "a road"),
            **fields,
        }
        return self._add("Road", [road])

    def add_building(
        self, outline: Geometry, height: float, function: str | None = None, **fields: Any
    ) -> list[int]:
        """Adds a building for each polygon of an outline.

        Args:
            outline: Its footprint.
            height: In metres.
            function: apartments, house, shop, office, civic, school, worship, station, industry
                or outbuilding.
            fields: Other fields of a plan's building, such as `name` or `storeys`.
        """
        fields |= {"height": number(height, "the height")} | (
            {"function": _variant(function)} if function else {}
        )
        return self._add_outlines("Building", outline, fields)

    def add_area(self, outline: Geometry, kind: str = "square", **fields: Any) -> list[int]:
        """Adds an open area for each polygon of an outline.

        Args:
            outline: Its shape.
            kind: square, park, grass, wood, sand, parking, water or obstacle.
            fields: Other fields of a plan's area, such as `name` or `level`.
        """
        return self._add_outlines("Area", outline, {"kind": _variant(kind), **fields})

    def add_stairs(
        self,
        outline: Geometry,
        direction: str | float,
        *,
        level: int = 0,
        to_level: int,
        name: str | None = None,
    ) -> list[int]:
        """Adds a straight flight of stairs. Its sides are walls, and each end must touch a floor.

        Args:
            outline: A rectangle.
            direction: The way from the end on `level` to the end on `to_level`: "north", "east",
                "south", "west", or degrees anticlockwise from east.
            name: The name by which a simulation closes it.
        """
        return self._add_feature(
            outline, "stairs", direction=direction, level=level, to_level=to_level, name=name
        )

    def add_escalator(
        self,
        outline: Geometry,
        direction: str | float,
        *,
        level: int = 0,
        to_level: int | None = None,
        speed: float = 0.5,
        name: str | None = None,
    ) -> list[int]:
        """Like `add_stairs`, but it carries people one way at `speed` m/s.

        Without `to_level` it is a moving walkway.
        """
        return self._add_feature(
            outline,
            "escalator",
            direction=direction,
            level=level,
            to_level=to_level,
            speed=speed,
            name=name,
        )

    def add_lift(
        self,
        outline: Geometry,
        direction: str | float,
        *,
        level: int = 0,
        to_level: int,
        capacity: int = 8,
        ride: float = 10,
        name: str | None = None,
    ) -> list[int]:
        """Like `add_stairs`, but a lift with a door at each end. A ride takes `ride` seconds."""
        return self._add_feature(
            outline,
            "lift",
            direction=direction,
            level=level,
            to_level=to_level,
            capacity=capacity,
            ride=ride,
            name=name,
        )

    def add_gate(
        self,
        outline: Geometry,
        direction: str | float,
        *,
        level: int = 0,
        service: float = 2.4,
        name: str | None = None,
    ) -> list[int]:
        """Like `add_stairs`, but a ticket gate that passes one person one way in `service` seconds."""
        return self._add_feature(
            outline, "gate", direction=direction, level=level, service=service, name=name
        )

    def add_exit(self, outline: Geometry, *, level: int = 0, name: str | None = None) -> list[int]:
        """Adds an exit that is saved with the city. Scenarios and goals know it by its name."""
        return self._add_feature(outline, "exit", level=level, name=name)

    def add_source(
        self,
        outline: Geometry,
        count: int,
        *,
        to: str | None = None,
        level: int = 0,
        **properties: Any,
    ) -> list[int]:
        """Adds an area on which `count` people appear in a run, bound for the exit `to` or any.

        `properties` are those of a floor scene's source: name, rate, speed, speed_sd and delay.
        """
        if unknown := properties.keys() - {"name", "rate", "speed", "speed_sd", "delay"}:
            raise ValueError(f"a source has no property {min(unknown)!r}")
        return self._add_feature(outline, "source", count=count, to=to, level=level, **properties)

    def remove(self, ids: ArrayLike) -> None:
        """Removes elements by the ids that `elements` lists."""
        self._native.remove([whole_number(one, "an id") for one in id_array(ids)])
        self._is_stored = False

    def _add(self, kind: str, elements: list[dict[str, Any]]) -> list[int]:
        ids = self._native.add_elements(to_json([{kind: element} for element in elements]))
        self._is_stored = False
        return ids

    def _add_outlines(self, kind: str, outline: Geometry, fields: dict[str, Any]) -> list[int]:
        parts = _geometry.polygons(self._local(outline), "the outline")
        return self._add(
            kind,
            [{"outline": {"outer": outer, "holes": holes}, **fields} for outer, *holes in parts],
        )

    def _add_feature(self, outline: Geometry, role: str, **properties: Any) -> list[int]:
        feature = _geometry.feature(
            self._local(outline), "the outline", {"role": role, **properties}
        )
        ids = self._native.add_floor_feature(to_json(feature))
        self._is_stored = False
        return ids

    def save(self, path: Path) -> None:
        """Writes the plan to a .ron file, which the editor and every command open."""
        self._native.save(path)
        self._is_stored = True

    def export(self, path: Path, **options: Any) -> None:
        """Writes the format that the extension names, as `flaneur export` does.

        `options` are its flags, such as `detail="high"` or `layers=["regions", "objects"]`.
        """
        self._native.export(path, to_flags(options))

    @property
    def name(self) -> str | None:
        """The town's name."""
        return self._native.name()

    @property
    def crs(self) -> str | None:
        """The PROJ string of the city's metres, or None if it has no place on Earth."""
        return self._native.crs()

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The least x and y, and the greatest."""
        return self._native.bounds()

    @property
    def levels(self) -> list[int]:
        """Its levels, from the lowest; 0 is the ground."""
        return self._native.levels()

    @property
    def elements(self) -> pandas.DataFrame:
        """The type, the name and the source of each element of the plan, by id."""
        import pandas

        rows = json.loads(self._native.elements())
        return pandas.DataFrame(rows, columns=["id", "type", "name", "source"]).set_index("id")

    @property
    def problems(self) -> pandas.DataFrame:
        """What the import or the build left out or changed: a message, a source, x and y.

        A saved plan does not keep those of the import.
        """
        import pandas

        problems = json.loads(self._native.problems())
        rows = [[it["message"], it["source"], *(it["at"] or [np.nan] * 2)] for it in problems]
        return pandas.DataFrame(rows, columns=["message", "source", "x", "y"])

    @property
    def regions(self) -> geopandas.GeoDataFrame:
        """A polygon for each lane, sidewalk, building, square and other region."""
        return self.layer("regions")

    @property
    def links(self) -> geopandas.GeoDataFrame:
        """A centre line for each road between two junctions."""
        return self.layer("skeletons")

    def layer(self, name: str) -> geopandas.GeoDataFrame:
        """A layer of the GeoJSON export, such as "borders" or "objects", in the city's metres."""
        geojson = self._native.geojson(["--local", f"--layers={name}"])
        return _tables.layer(geojson, self.crs, in_degrees=False)

    def graph(self, kind: str = "accessibility") -> networkx.Graph:
        """A graph of the regions, with the attributes of the GraphML export.

        Its edges join regions that one can pass between or, for "connexity", that touch.
        """
        import networkx

        return networkx.read_graphml(io.BytesIO(self._native.graphml([f"--graph={kind}"])))

    def to_metres(self, degrees: Geometry) -> Floats:
        """Converts a (longitude, latitude), or an array of them, to the city's metres."""
        return self._convert(degrees, to_metres=True)

    def to_degrees(self, metres: Geometry) -> Floats:
        """Converts an (x, y), or an array of them, to longitude and latitude."""
        return self._convert(metres, to_metres=False)

    def _convert(self, given: Geometry, to_metres: bool) -> Floats:
        given = _geometry.in_system(given, "EPSG:4326" if to_metres else self.crs)
        converted = self._native.convert(_geometry.points(given, "the points"), to_metres)
        return converted.ravel() if np.ndim(given) < 2 and len(converted) == 1 else converted

    def route(
        self,
        start: Geometry,
        end: Geometry,
        *,
        from_level: int | None = None,
        to_level: int | None = None,
        radius: float | None = None,
        caution: float = 0.6,
        laziness: float = 0.4,
        stroll: bool = False,
        step_free: bool = False,
    ) -> Route:
        """Plans a walk, as `flaneur route` does.

        An end that is off walkable ground is moved by up to 25 m, with a warning.

        Args:
            from_level, to_level: The levels of the ends; by default the nearest to the ground.
            radius: The metres kept from corners; 0.18 by default.
            caution: From 0 to 1, how far to go round to stay out of traffic.
            laziness: From 0 to 1, how readily to cut across a road or a lawn.
            stroll: Whether to cross squares and parks down their middle.
            step_free: Whether to avoid steps, escalators and steep slopes.
        """
        if not (0 <= caution <= 1 and 0 <= laziness <= 1):
            raise ValueError("caution and laziness must be from 0 to 1")
        ends = [
            (_geometry.point(self._local(start), "the start"), optional_level(from_level)),
            (_geometry.point(self._local(end), "the end"), optional_level(to_level)),
        ]
        walk = json.loads(self._native.route(ends, radius, (caution, laziness, stroll, step_free)))
        return Route(walk["length_m"], walk["risky_m"], np.array(walk["points"]), walk["regions"])

    def plot(self, ax: Axes | None = None, *, level: int | None = None) -> Axes:
        """Draws a map with matplotlib: of one `level`, or else of a whole town or a ground floor."""
        return plots.plot_city(self, ax, level)

    def _local(self, geometry: Geometry) -> Geometry:
        return _geometry.in_system(geometry, self.crs)

    def __repr__(self) -> str:
        roads, buildings, areas = self._native.counts()
        name = f" {self.name!r}" if self.name else ""
        return f"<City{name} with {roads} roads, {buildings} buildings and {areas} areas>"

    def _repr_html_(self) -> str:
        caption = ". ".join(filter(None, [repr(self)[1:-1], self._native.attribution()]))
        return f"{self._native.maps()}<small>{html.escape(caption)}</small>"


def _variant(name: str) -> str:
    """The plan's spelling of a kind: "give_way" becomes "GiveWay"."""
    if not isinstance(name, str):
        raise ValueError(f"{name!r} is not the name of a kind")
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))

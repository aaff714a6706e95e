"""Reads points, lines and polygons: shapely's, GeoPandas', or plain coordinates."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from ._values import Floats

Geometry: TypeAlias = Any
"""Anything with a `__geo_interface__`, a list of such things, or a sequence of (x, y)."""

Rings: TypeAlias = list[list[tuple[float, float]]]
"""A polygon: its outer ring and then its holes, each without a repeated last corner."""


def _is_shape(value: Any) -> bool:
    return isinstance(value, Mapping) or hasattr(value, "__geo_interface__")


def _is_list_of_shapes(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
    return is_list and not _is_shape(value) and any(map(_is_shape, itertools.islice(value, 1)))


def in_system(value: Geometry, crs: str | None) -> Geometry:
    """A geometry that states its coordinate system, converted to `crs`. Others stay as they are.

    With no `crs`, any system in metres will do.
    """
    own = getattr(value, "crs", None)
    if own is None:
        return value
    if crs is not None:
        return value.to_crs(crs)
    if own.axis_info[0].unit_name != "metre":
        raise ValueError(f"the geometry is in {own.name}, but this city takes plain metres")
    return value


def _parts(value: Any) -> Iterator[tuple[str, Any]]:
    """The type and the coordinates of each single shape in a geometry."""
    if _is_list_of_shapes(value):
        for item in value:
            yield from _parts(item)
        return
    match getattr(value, "__geo_interface__", value):
        case {"features": items} | {"geometries": items}:
            for item in items:
                yield from _parts(item)
        case {"geometry": geometry}:
            yield from _parts(geometry)
        case {"type": str(kind), "coordinates": parts} if kind.startswith("Multi"):
            yield from ((kind.removeprefix("Multi"), part) for part in parts)
        case {"type": kind, "coordinates": coordinates}:
            yield kind, coordinates
        case _:
            raise ValueError(f"{value!r} is no geometry")


def _finite(coordinates: Any, name: str) -> Floats:
    try:
        array = np.asarray(coordinates, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be coordinates: {error}") from None
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, but there is {array[~np.isfinite(array)][0]}")
    return array


def points(value: Geometry, name: str) -> Floats:
    """An (n, 2) array of one point, several, or the corners of a line."""
    if _is_shape(value) or _is_list_of_shapes(value):
        parts = list(_parts(value))
        kinds = [kind for kind, _ in parts]
        if kinds != ["LineString"] and set(kinds) - {"Point"}:
            raise ValueError(f"{name} must be points or one line, not {' and '.join(kinds[:2])}")
        corners = parts[0][1] if kinds == ["LineString"] else [point for _, point in parts]
        value = [corner[:2] for corner in corners]
    array = _finite(value, name)
    if array.shape not in [(0,), (2,)] and (array.ndim != 2 or array.shape[1] != 2):
        raise ValueError(f"{name} must have the shape (n, 2), not {array.shape}")
    return array.reshape(-1, 2)


def point(value: Geometry, name: str) -> tuple[float, float]:
    array = points(value, name)
    if len(array) != 1:
        raise ValueError(f"{name} must be one point, not {len(array)}")
    return float(array[0, 0]), float(array[0, 1])


def polygons(value: Geometry, name: str) -> list[Rings]:
    """The polygons of a geometry, or the one that has some corners."""
    is_shape = _is_shape(value) or _is_list_of_shapes(value)
    found = []
    for kind, rings in _parts(value) if is_shape else [("Polygon", [points(value, name)])]:
        if kind != "Polygon":
            raise ValueError(f"{name} must be a polygon, not a {kind}")
        found.append([_ring(ring, name) for ring in rings])
    if not found or not all(found):
        raise ValueError(f"{name} is empty")
    return found


def _ring(corners: Any, name: str) -> list[tuple[float, float]]:
    ring = [(x, y) for x, y, *_ in _finite(corners, name).tolist()]
    ring = ring[:-1] if ring[:1] == ring[-1:] else ring
    if len(ring) < 3:
        raise ValueError(f"{name} needs at least three corners")
    return ring


def feature(value: Geometry, name: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    """A GeoJSON feature of some polygons, with those of the properties that are not None."""
    closed = [[ring + ring[:1] for ring in rings] for rings in polygons(value, name)]
    return {
        "type": "Feature",
        "properties": {key: value for key, value in properties.items() if value is not None},
        "geometry": {"type": "MultiPolygon", "coordinates": closed},
    }

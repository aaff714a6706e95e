"""Makes DataFrames of what the native module returns."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from ._values import Floats, Integers

if TYPE_CHECKING:
    import geopandas
    import pandas


def trajectories(recorded: tuple[tuple[Integers, Integers, Floats], float]) -> pandas.DataFrame:
    """The table that PedPy takes, with its frames per second in `attrs["frame_rate"]`."""
    import pandas

    (ids, frames, positions), rate = recorded
    table = pandas.DataFrame(
        {"id": ids, "frame": frames, **dict(zip("xyz", positions.T, strict=True))}
    )
    table.attrs["frame_rate"] = rate
    return table


def layer(geojson: str | bytes, crs: str | None, in_degrees: bool) -> geopandas.GeoDataFrame:
    """A GeoJSON layer in the city's metres, which have the coordinate system `crs`."""
    import geopandas

    features = json.loads(geojson)["features"]
    if not features:
        return geopandas.GeoDataFrame(geometry=[], crs=crs)
    table = geopandas.GeoDataFrame.from_features(features, crs="EPSG:4326" if in_degrees else crs)
    table = table[[*table.columns.drop("geometry"), "geometry"]]
    return table.to_crs(crs) if in_degrees else table

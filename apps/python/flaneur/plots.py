"""Maps, trajectories and animations, drawn with matplotlib."""

from __future__ import annotations

import itertools
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._values import Floats, level_number, whole_number

if TYPE_CHECKING:
    import geopandas
    import pandas
    from matplotlib.animation import Animation
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.collections import Collection

    from .city import City

WALL = "#8d939b"
EXIT = "#9fdcae"
_BACKGROUND = "#c9ced4"
_COLOURS = {"water": "#c4dbee", "obstacle": WALL, "ground": "#f0f1f2"}
_COLOURS |= dict.fromkeys(["park", "green", "verge"], "#e0ecd8")
_CONNECTOR = "#f3dfae"
# Speeds are coloured from 0 to this many m/s.
_TOP_SPEED = 1.6
# The radius of a body in a table of trajectories, which has none, in metres.
_USUAL_RADIUS = 0.18
# A body's radius is drawn as at least this share of the map's longer side.
_LEAST_RADIUS = 1 / 350


def _colour(region: dict[str, Any]) -> str:
    if region["function"] == "building":
        return "#babec4"
    return _COLOURS.get(region["kind"], "#ffffff" if region["walk"] == "safe" else "#dbdee2")


def shown_level(city: City, level: int | None) -> int | None:
    """The level that a picture shows; None for all the levels of a town."""
    if level is None:
        return min(city.levels, key=abs) if city._native.is_indoors() else None
    if level_number(level) not in city.levels:
        raise ValueError(f"the city has no level {level}, only {city.levels}")
    return level


def is_on_level(z: Any, city: City, level: int | None) -> NDArray[np.bool_]:
    """Which heights are nearer to a building's shown floor than to another. A town shows all."""
    shown, levels = shown_level(city, level), city.levels
    if shown is None or not city._native.is_indoors():
        return np.full(len(z), True)
    heights = np.array([city._native.elevation(one) for one in levels])
    return np.asarray(np.searchsorted((heights[1:] + heights[:-1]) / 2, z) == levels.index(shown))


def on_level(trajectories: pandas.DataFrame, city: City, level: int | None) -> pandas.DataFrame:
    has_heights = "z" in trajectories
    return trajectories[is_on_level(trajectories.z, city, level)] if has_heights else trajectories


def fill(ax: Axes, polygons: Sequence[Any], colour: str) -> None:
    """Fills polygons, each of which is a list of rings."""
    import shapely
    from matplotlib.collections import PathCollection
    from matplotlib.path import Path

    def path(outer: Any, *holes: Any) -> Path:
        # Matplotlib leaves a hole open only if it is wound against its outline.
        polygon = shapely.geometry.polygon.orient(shapely.Polygon(outer, holes))
        rings = [polygon.exterior, *polygon.interiors]
        return Path.make_compound_path(*(Path(ring.coords, closed=True) for ring in rings))

    paths = [path(*rings) for rings in polygons]
    ax.add_collection(PathCollection(paths, facecolor=colour, edgecolor=colour, linewidth=0.2))


def _axes(ax: Axes | None, aspect: float) -> Axes:
    """`ax`, or new axes for a map that is `aspect` times as high as it is wide."""
    from matplotlib import pyplot

    if ax is None:
        _, ax = pyplot.subplots(
            figsize=(8, np.clip(6.4 * aspect + 0.9, 2.4, 7.5)), layout="compressed"
        )
    ax.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    return ax


def plot_city(city: City, ax: Axes | None, level: int | None) -> Axes:
    level, is_indoors = shown_level(city, level), city._native.is_indoors()
    regions = json.loads(city._native.geojson(["--local"]))["features"]
    corners = np.array(
        [xy for it in regions for xy in it["geometry"]["coordinates"][0]] or [(0, 0), (1, 1)]
    )
    margin = 0.03 * np.ptp(corners, axis=0).max() if is_indoors else 0
    (west, south), (east, north) = corners.min(axis=0) - margin, corners.max(axis=0) + margin
    ax = _axes(ax, (north - south) / (east - west))

    def layer(region: dict[str, Any]) -> tuple[int, str]:
        return region["properties"]["level"], _colour(region["properties"])

    for (own, colour), group in itertools.groupby(sorted(regions, key=layer), key=layer):
        if level in (None, own):
            fill(ax, [region["geometry"]["coordinates"] for region in group], colour)
    for kind, colour in [("connector", _CONNECTOR), ("exit", EXIT)]:
        fill(ax, city._native.outlines(kind, level), colour)
    ax.set(xlim=(west, east), ylim=(south, north), facecolor=_BACKGROUND)
    if credit := city._native.attribution():
        ax.text(
            0.995,
            0.005,
            credit,
            transform=ax.transAxes,
            ha="right",
            va="bottom",
            fontsize=6,
            parse_math=False,
        )
    return ax


def _colour_bar(ax: Axes, colours: ScalarMappable, label: str) -> None:
    ax.figure.colorbar(colours, ax=ax, label=label)


def plot_links(city: City, links: geopandas.GeoDataFrame, column: str, ax: Axes | None) -> Axes:
    """Colours and widens the links by a column. A change has a scale that is centred on zero."""
    from matplotlib.collections import LineCollection

    if links.empty:
        raise ValueError(
            "this city has no streets or paths; see plot_trajectories() and the report"
        )
    if column not in (numeric := list(links.select_dtypes("number"))):
        raise ValueError(f"the column {column!r} is none of {', '.join(numeric)}")
    ax, links = city.plot(ax), links[links[column].fillna(0) != 0].sort_values(column, key=abs)
    values, is_change = links[column].to_numpy(float), column.endswith("_change")
    top = np.abs(values).max(initial=0) or 1
    lines = LineCollection(
        [np.array(line.coords) for line in links.geometry],
        array=values,
        cmap="RdBu_r" if is_change else "plasma_r",
        clim=(-top if is_change else 0, top),
        linewidths=0.8 + 4 * np.abs(values) / top,
        capstyle="round",
    )
    ax.add_collection(lines, autolim=False)
    _colour_bar(ax, lines, column.replace("_", " "))
    return ax


def draw_people(ax: Axes, positions: Floats, radii: Floats, speeds: Floats) -> Collection:
    """Draws bodies to scale where that can be seen, coloured by their speeds."""
    from matplotlib.collections import EllipseCollection

    sizes = 2 * np.maximum(
        radii, _LEAST_RADIUS * np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1).max()
    )
    bodies = EllipseCollection(
        sizes, sizes, 0, units="xy", offsets=positions, offset_transform=ax.transData
    )
    bodies.set(array=speeds, cmap="viridis", clim=(0, _TOP_SPEED), zorder=3)
    ax.add_collection(bodies, autolim=False)
    _colour_bar(ax, bodies, "speed (m/s)")
    return bodies


def _with_moves(
    trajectories: pandas.DataFrame, rate: float | None
) -> tuple[pandas.DataFrame, float]:
    """The table with each row's move to the person's next frame and its speed, and the rate."""
    rate = rate or trajectories.attrs.get("frame_rate")
    if rate is None:
        raise ValueError("the table does not say its frames per second; give `rate`")
    table = trajectories[["id", "frame", "x", "y"]].sort_values(["id", "frame"])
    moves = -table.groupby("id").diff(-1)
    moves = moves.where(moves.frame <= moves.frame.min())
    speed = (np.hypot(moves.x, moves.y) * rate / moves.frame).groupby(table.id).ffill().fillna(0)
    return table.assign(dx=moves.x, dy=moves.y, speed=speed), rate


def _background(
    trajectories: pandas.DataFrame, city: City | None, ax: Axes | None, level: int | None
) -> tuple[Axes, pandas.DataFrame]:
    """Axes with the city, or else fitted to the trajectories, and the rows that they show."""
    if city is not None:
        return city.plot(ax, level=level), on_level(trajectories, city, level)
    if ax is None or not ax.has_data():
        points = trajectories[["x", "y"]].to_numpy() if len(trajectories) else np.zeros((1, 2))
        (west, south), (east, north) = points.min(axis=0) - 1, points.max(axis=0) + 1
        ax = _axes(ax, (north - south) / (east - west))
        ax.set(xlim=(west, east), ylim=(south, north))
    return ax, trajectories


def plot_trajectories(
    trajectories: pandas.DataFrame,
    city: City | None = None,
    *,
    ax: Axes | None = None,
    level: int | None = None,
    rate: float | None = None,
) -> Axes:
    """Draws each person's path, coloured by their speed.

    Args:
        trajectories: A table with id, frame, x and y.
        city: The city to draw underneath.
        level: The floor to show of a building; by default the ground floor.
        rate: The frames per second, for a table that Flaneur did not make.
    """
    from matplotlib.collections import LineCollection

    ax, shown = _background(trajectories, city, ax, level)
    table = _with_moves(shown, rate)[0].dropna()
    starts = table[["x", "y"]].to_numpy()
    segments = np.stack([starts, starts + table[["dx", "dy"]].to_numpy()], axis=1)
    lines = LineCollection(
        list(segments), array=table.speed, cmap="viridis", clim=(0, _TOP_SPEED), linewidths=0.6
    )
    ax.add_collection(lines, autolim=False)
    _colour_bar(ax, lines, "speed (m/s)")
    return ax


def animate(
    trajectories: pandas.DataFrame,
    city: City | None = None,
    *,
    level: int | None = None,
    rate: float | None = None,
    frames: int = 150,
) -> Animation:
    """Plays trajectories as a matplotlib animation, of at most `frames` evenly spaced frames.

    It plays in a notebook, and `save("crowd.gif")` writes it. The other arguments are those of
    `plot_trajectories`.
    """
    return animate_on(*_background(trajectories, city, None, level), frames, rate)


def animate_on(
    ax: Axes, trajectories: pandas.DataFrame, frames: int, rate: float | None = None
) -> Animation:
    from matplotlib import pyplot
    from matplotlib.animation import FuncAnimation
    from matplotlib.figure import Figure

    class PlayingAnimation(FuncAnimation):
        def _repr_html_(self) -> str:
            return self.to_jshtml()

    figure = ax.figure
    assert isinstance(figure, Figure)
    # A notebook would show the empty figure as well.
    pyplot.close(figure)
    if trajectories.empty:
        raise ValueError("there is nobody to animate")
    table, rate = _with_moves(trajectories, rate)
    first, last = int(table.frame.min()), int(table.frame.max())
    shown = range(first, last + 1, (last - first) // whole_number(frames, "frames", 1) + 1)
    by_frame = dict(list(table[table.frame.isin(shown)].groupby("frame")))
    bodies = draw_people(ax, np.zeros((0, 2)), np.array([_USUAL_RADIUS]), np.zeros(0))

    def draw(frame: int) -> list[Artist]:
        rows = by_frame.get(frame, table[:0])
        bodies.set(offsets=rows[["x", "y"]].to_numpy(), array=rows.speed.to_numpy())
        return [bodies, ax.set_title(f"{frame / rate:.1f} s")]

    # Laying the figure out once keeps it still, and halves the time of a frame.
    draw(first)
    figure.set_dpi(80)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    return PlayingAnimation(figure, draw, shown, interval=min(100, 1000 * shown.step / rate))

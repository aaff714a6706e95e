"""What the studies return. Each shows itself in a notebook."""

from __future__ import annotations

import html
import io
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _core, _tables, plots
from ._values import Path
from .city import City

if TYPE_CHECKING:
    import geopandas
    import pandas
    from matplotlib.animation import Animation
    from matplotlib.axes import Axes

_ESTIMATE_COLUMNS = ["low_95", "high_95", "runs"]


def _embedded(page: str) -> str:
    """A whole page, for a notebook's output."""
    style = "width:100%;height:640px;border:0;background:#fff"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def _estimate(estimate: dict[str, Any]) -> list[float]:
    """A mean, and then the `_ESTIMATE_COLUMNS`."""
    return [estimate["mean"], *(estimate["interval"] or [float("nan")] * 2), estimate["runs"]]


class Result:
    """A finished run: see `flaneur.run`.

    Attributes:
        summary: What `flaneur run --json` prints: the counts and the `state_hash`.
        city: The city that it ran in, with the scenario's changes.
    """

    def __init__(self, native: _core.Run, city: City) -> None:
        self._native = native
        self.summary: dict[str, Any] = json.loads(native.summary)
        self.city = city

    @cached_property
    def figures(self) -> pandas.Series:
        """The report's numbers by name, such as `travel_s.mean` or `clearance_s.all`."""
        import pandas

        figures = json.loads(self._native.figures)
        return pandas.Series(figures, name="value", dtype=float).rename_axis("figure")

    @cached_property
    def trips(self) -> pandas.DataFrame:
        """A row for each trip that a person completed, with the columns of `--trips`."""
        import pandas

        def name(cell: str) -> str | None:
            # The file has an apostrophe before a name that a spreadsheet would take for a formula.
            is_escaped = cell.startswith("'") and cell[1:].lstrip().startswith(tuple("=+-@"))
            return cell[is_escaped:] or None

        names = dict.fromkeys(["source", "exit", "profile"], name)
        return pandas.read_csv(io.BytesIO(self._native.trips()), converters=names)

    @cached_property
    def footfall(self) -> geopandas.GeoDataFrame:
        """The people and vehicles on each street and path, in the city's metres."""
        crs = self.city.crs
        return _tables.layer(self._native.footfall(), crs, in_degrees=crs is not None)

    @cached_property
    def trajectories(self) -> pandas.DataFrame:
        """Everyone's id, frame, x, y and z, if the run was given `record`."""
        recorded = self._native.trajectories()
        if recorded is None:
            raise ValueError(
                "no trajectories were kept; pass record=10, or another frame rate, to run()"
            )
        return _tables.trajectories(recorded)

    @cached_property
    def report(self) -> str:
        """The report, as a self-contained HTML page."""
        return self._native.report()

    def plot(self, column: str = "people_per_hour", ax: Axes | None = None) -> Axes:
        """Draws a column of `footfall` on a map."""
        return plots.plot_links(self.city, self.footfall, column, ax)

    def plot_trajectories(self, ax: Axes | None = None, *, level: int | None = None) -> Axes:
        """Draws what was recorded: see `flaneur.plot_trajectories`."""
        return plots.plot_trajectories(self.trajectories, self.city, ax=ax, level=level)

    def animate(self, *, level: int | None = None, frames: int = 150) -> Animation:
        """Plays what was recorded: see `flaneur.animate`."""
        return plots.animate(self.trajectories, self.city, level=level, frames=frames)

    def __repr__(self) -> str:
        people, seconds = self.summary["people"], self.summary["simulated_s"]
        return (
            f"<Result of {seconds:g} s: {people['arrived']} of {people['spawned']} people arrived>"
        )

    def _repr_html_(self) -> str:
        return _embedded(self.report)


class Comparison:
    """The same trips before and after a change: see `flaneur.compare`.

    Attributes:
        summary: What `flaneur compare --json` prints.
        city: The city after the change.
    """

    def __init__(self, native: _core.Comparison, city: City) -> None:
        self._native = native
        self.summary: dict[str, Any] = json.loads(native.summary())
        self.city = city

    @cached_property
    def differences(self) -> pandas.DataFrame:
        """Each figure before and after, its change, and the change's 95% confidence interval.

        Figures that begin with `paired` cover the trips that both sides completed.
        """
        import pandas

        rows = [
            [it["figure"], it["before"], it["after"], *_estimate(it["change"])]
            for it in self.summary["differences"]
        ]
        columns = ["figure", "before", "after", "change", *_ESTIMATE_COLUMNS]
        return pandas.DataFrame(rows, columns=columns).set_index("figure")

    @cached_property
    def footfall(self) -> geopandas.GeoDataFrame:
        """The columns of `Result.footfall`, each with `_before`, `_after` and `_change`."""
        crs = self.city.crs
        return _tables.layer(self._native.footfall(), crs, in_degrees=crs is not None)

    @cached_property
    def report(self) -> str:
        """The report, as a self-contained HTML page."""
        return self._native.report()

    def plot(self, column: str = "people_per_hour_change", ax: Axes | None = None) -> Axes:
        """Draws a column of `footfall` on a map."""
        return plots.plot_links(self.city, self.footfall, column, ax)

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.summary['differences'])} figures over {len(self.summary['seeds'])} seeds>"

    def _repr_html_(self) -> str:
        return _embedded(self.report)


class Sweep:
    """Many runs of one scenario: see `flaneur.sweep`. Each table begins with the varied fields."""

    def __init__(self, keys: list[str], variants: list[dict[str, Any]]) -> None:
        self._keys = keys
        self._variants = [([json.loads(value) for value in it["values"]], it) for it in variants]

    @cached_property
    def runs(self) -> pandas.DataFrame:
        """A row for each finished run: its seed, its `state_hash` and its figures."""
        import pandas

        return pandas.DataFrame(
            dict(zip(self._keys, values, strict=True))
            | {"seed": seed, "state_hash": run["state_hash"]}
            | run["figures"]
            for values, variant in self._variants
            for seed, run in variant["finished"]
        )

    @cached_property
    def summary(self) -> pandas.DataFrame:
        """A row for each figure of each variant: its mean and 95% confidence interval."""
        import pandas

        rows = [
            [*values, figure, *_estimate(estimate)]
            for values, variant in self._variants
            for figure, estimate in variant["estimates"]
        ]
        return pandas.DataFrame(rows, columns=[*self._keys, "figure", "mean", *_ESTIMATE_COLUMNS])

    @cached_property
    def failed(self) -> pandas.DataFrame:
        """A row for each run that failed: its seed and its error."""
        import pandas

        rows = [[*values, *run] for values, variant in self._variants for run in variant["failed"]]
        return pandas.DataFrame(rows, columns=[*self._keys, "seed", "error"])

    def __repr__(self) -> str:
        finished, failed = (
            sum(len(it[key]) for _, it in self._variants) for key in ["finished", "failed"]
        )
        return (
            f"<Sweep of {len(self._variants)} variants: {finished} runs finished, {failed} failed>"
        )

    def _repr_html_(self) -> str | None:
        table: str | None = self.runs._repr_html_()
        return table


class Calibration:
    """A scenario whose demand was fitted to counts: see `flaneur.calibrate`."""

    def __init__(self, native: _core.Calibration, city: City) -> None:
        self._native, self._city = native, city

    @property
    def scenario(self) -> dict[str, Any]:
        """The fitted scenario with its city, for `run`, `compare`, `sweep` and `Simulation`."""
        return {**json.loads(self._native.scenario()), "city": self._city.copy()}

    @cached_property
    def counts(self) -> pandas.DataFrame:
        """Each count beside the model: `before` the fit, `fitted`, and with its site `left_out`."""
        import pandas

        return pandas.DataFrame(json.loads(self._native.counts()))

    @cached_property
    def agreement(self) -> pandas.DataFrame:
        """Statistics of the agreement with the counts, by mode and by those three stages."""
        import pandas

        rows = [
            {"mode": mode, "stage": stage, **statistics}
            for mode, stages in zip(
                ["people", "vehicles"], json.loads(self._native.agreement()), strict=True
            )
            for stage, statistics in zip(["before", "fitted", "left_out"], stages, strict=True)
            if statistics
        ]
        return pandas.DataFrame(rows).set_index(["mode", "stage"])

    @cached_property
    def report(self) -> str:
        """The report, as a self-contained HTML page."""
        return self._native.report()

    def save(self, path: Path, *, report: Path | None = None) -> None:
        """Writes the scenario to a .ron or .json file, and the report to an .html file."""
        if not self._city._is_stored:
            raise ValueError(
                "a scenario's file names its city's file, so save the city before calibrating"
            )
        self._native.save(path, report)

    def __repr__(self) -> str:
        return f"<Calibration to {len(json.loads(self._native.counts()))} counts>"

    def _repr_html_(self) -> str:
        return _embedded(self.report)

"""Whole studies, as the commands of the same names make them.

Each takes a city, a path or a scenario, and further keyword arguments replace the scenario's
fields: `people=500`, `start="08:00"`, or `**{"sources.0.count": 900}`.
"""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _core, _notices
from ._setup import Scenario, Setup, Subject
from ._values import Path, seed_number, to_flags, to_json, whole_number
from .city import City
from .results import Calibration, Comparison, Result, Sweep

if TYPE_CHECKING:
    import pandas

_OUTPUTS = [
    "trajectories",
    "trajectory_rate",
    "trajectories_of",
    "report",
    "figures",
    "trips",
    "footfall",
    "save",
]
_MOST_SEEDS = 100_000


def run(
    city_or_scenario: Subject,
    *,
    scenario: Scenario | None = None,
    people: int | None = None,
    vehicles: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    record: float | None = None,
    resume: Path | None = None,
    **fields: Any,
) -> Result:
    """Runs a scenario to its end and measures it.

    Args:
        city_or_scenario: A city, a path that `flaneur.open` takes, or a scenario that names its
            city: a file, or a dict of its fields.
        scenario: A scenario to run on the city that was given, in place of its own.
        people: The number of people who are kept walking from door to door.
        vehicles: The number of vehicles that are kept driving.
        seconds: The simulated time; by default until all have left, or a minute of a town.
        seed: Decides every random draw.
        record: The frames per second of `Result.trajectories`, which is not kept without it.
        resume: A saved run of the same inputs, to go on from.
        fields: Other fields of the scenario, and the files that the command's flags write:
            `report`, `figures`, `trips`, `footfall`, `save`, `trajectories`, `trajectory_rate`
            and `trajectories_of`.
    """
    outputs = _take_outputs(fields)
    fields |= {"people": people, "vehicles": vehicles, "seconds": seconds, "seed": seed}
    setup = Setup.of(city_or_scenario, scenario).native(fields)
    return Result(_core.run(setup, outputs, record, resume), City._of(setup.city))


def compare(
    before: Subject,
    after: Subject,
    *,
    scenario: Scenario | None = None,
    seeds: Iterable[int] = range(1, 6),
    report: Path | None = None,
    **fields: Any,
) -> Comparison:
    """Makes the same trips in two cities or scenarios, with each seed on both sides.

    If one side is a scenario and the other a city, the city gets that scenario's demand and
    events, without its `changes`. A town's runs last 900 s unless `seconds` is given.

    Args:
        before, after: As for `run`.
        scenario: A scenario for both sides, if these are cities.
        report: An .html file to write.
        fields: Fields of the scenarios on both sides, such as `people` or `seconds`.
    """
    sides, listed = [Setup.of(side, scenario) for side in (before, after)], _seeds(seeds, fields)
    setups = [
        Setup(own.city, other.scenario).native({"changes": [], **fields})
        if own.scenario is None
        else own.native(fields)
        for own, other in zip(sides, reversed(sides), strict=True)
    ]
    return Comparison(_core.compare(setups, listed, report), City._of(setups[1].city))


def sweep(
    city_or_scenario: Subject,
    *,
    seeds: Iterable[int],
    vary: Mapping[str, Iterable[Any]] | None = None,
    scenario: Scenario | None = None,
    output: Path | None = None,
    jobs: int | None = None,
    **fields: Any,
) -> Sweep:
    """Runs every combination of some values with every seed, on all cores.

    A run that fails is listed in `Sweep.failed`, with a warning. If all fail, it is an error.

    Args:
        city_or_scenario, scenario, fields: As for `run`. Each run writes its own files.
        seeds: Such as `range(1, 11)`.
        vary: The values of each field, such as `{"people": [500, 1000]}`.
        output: A folder for the tables. The same sweep there makes only the runs that are missing.
        jobs: The runs at a time; fewer need less memory. By default one for each thread.
    """
    outputs, listed, vary = _take_outputs(fields), _seeds(seeds, fields), vary or {}
    if outputs and output is None:
        raise ValueError("the runs' files need a folder: give `output`")
    for key, values in vary.items():
        if key == "seed":
            raise ValueError("vary: seeds are given by `seeds`")
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise ValueError(f"vary: {key} needs a list of values, not {values!r}")
    axes = [f"{key}={','.join(map(to_json, values))}" for key, values in vary.items()]
    jobs = None if jobs is None else whole_number(jobs, "jobs", 1, 1024)
    setup = Setup.of(city_or_scenario, scenario).native(fields)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        variants = json.loads(_core.sweep(setup, listed, axes, output or scratch, outputs, jobs))
    if errors := [error for variant in variants for _, error in variant["failed"]]:
        if not any(variant["finished"] for variant in variants):
            raise ValueError(f"every run failed; the first with: {errors[0]}")
        _notices.warn(
            f"{len(errors)} runs failed, which `failed` lists; the first with: {errors[0]}"
        )
    return Sweep(list(vary), variants)


def calibrate(
    city_or_scenario: Subject,
    counts: Path | pandas.DataFrame,
    *,
    scenario: Scenario | None = None,
    **fields: Any,
) -> Calibration:
    """Fits a city's daily demand to counts of people and vehicles.

    Args:
        city_or_scenario, scenario, fields: As for `run`.
        counts: A CSV file or a table with the columns name, lon and lat (or x and y), start, end
            and count. Errors in a table name its rows as lines, from 2.
    """
    setup = Setup.of(city_or_scenario, scenario)
    if isinstance(counts, str | os.PathLike):
        return Calibration(_core.calibrate(setup.native(fields), counts), setup.city)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        path = os.path.join(scratch, "counts.csv")
        # With four decimals or more, no number can be taken for one with a thousands separator.
        counts.to_csv(path, index=counts.index.name is not None, float_format="%.8f")
        try:
            return Calibration(_core.calibrate(setup.native(fields), path), setup.city)
        except ValueError as error:
            raise ValueError(str(error).replace(path, "the counts")) from None


def _take_outputs(fields: dict[str, Any]) -> list[str]:
    """Removes the output files from keyword arguments, and returns their flags."""
    return to_flags({key: fields.pop(key) for key in _OUTPUTS if key in fields})


def _seeds(seeds: Iterable[int], fields: Mapping[str, Any]) -> list[int]:
    if "seed" in fields or not isinstance(seeds, Iterable):
        raise ValueError("give a list of seeds, such as seeds=range(1, 6)")
    listed = [seed_number(seed) for seed, _ in zip(seeds, range(_MOST_SEEDS + 1), strict=False)]
    if not 0 < len(listed) <= _MOST_SEEDS or len(set(listed)) < len(listed):
        raise ValueError(f"there must be from 1 to {_MOST_SEEDS} seeds, and none twice")
    return listed

#!/usr/bin/env python3
"""Times runs at a usual size and at ten times that, to show that cost grows no faster than the job.

    benches/growth.py target/release/flaneur [JOB]...

Each figure is the processor time and the peak memory of a whole run on one thread.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
STREETS = ["Mill Avenue", "Linden Road", "Willow Street", "Harbour Street", "Bell Road"]


def box(west: float, south: float, east: float, north: float, **properties: object) -> Json:
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def write_scene(folder: Path, features: list[Json]) -> str:
    scene = {"type": "FeatureCollection", "units": "m", "features": features}
    (folder / "scene.geojson").write_text(json.dumps(scene))
    return "scene.geojson"


def pillars(count: int, folder: Path) -> Json:
    """100 people cross a hall with a pillar every 2 m."""
    side = round(count**0.5)
    size = 2 * side + 10
    corners = [(5 + 2 * (n % side), 5 + 2 * (n // side)) for n in range(side * side)]
    features = [box(x, y, x + 0.5, y + 0.5, role="obstacle") for x, y in corners]
    features.append(box(0, 0, size, size, role="walkable"))
    features.append(box(0, 0, 4, size, role="source", count=100))
    features.append(box(size - 1, size / 2, size, size / 2 + 3, role="exit"))
    return {"city": write_scene(folder, features), "seconds": 60}


def storeys(count: int, folder: Path) -> Json:
    """50 people on each storey of a tower make for the street."""
    features = [box(0, 8, 1, 12, role="exit")]
    for level in range(count):
        features.append(box(0, 0, 30, 20, role="walkable", level=level))
        features.append(box(2, 2, 28, 10, role="source", level=level, count=50))
        if level > 0:
            south, direction = (13, "east") if level % 2 else (16, "west")
            stairs = {"level": level, "to_level": level - 1, "direction": direction}
            features.append(box(11, south, 19, south + 2, role="stairs", **stairs))
    return {"city": write_scene(folder, features), "seconds": 60}


def rows(count: int, folder: Path) -> Json:
    """A trip table names 20 pairs of streets."""
    pairs = [f"{STREETS[n % 5]},{STREETS[(n + 1 + n // 5 % 4) % 5]}" for n in range(count)]
    lines = [f"{pair},1,{8 + n % 10}:00,{8 + n % 10}:30" for n, pair in enumerate(pairs)]
    (folder / "table.csv").write_text("\n".join(["from,to,count,start,end", *lines]))
    return {"city": "demo", "start": "08:00", "table": "table.csv", "seconds": 60}


def closures(count: int, _: Path) -> Json:
    """Streets close and open among 5,000 people."""
    events = [
        {"at": 60 * n / count, "open" if n % 2 else "close": STREETS[n // 2 % 5]}
        for n in range(count)
    ]
    return {"city": "demo", "people": 5000, "events": events, "seconds": 60}


def lines(count: int, folder: Path) -> Json:
    """10,000 people cross a square with counting lines 4 m long."""
    features = [box(0, 0, 300, 200, role="walkable"), box(299, 0, 300, 200, role="exit")]
    features.append(box(0, 0, 200, 200, role="source", count=10_000))
    places = [(5 + 37 * n % 190, 1 + 4 * (n % 49)) for n in range(count)]
    gauges = [
        {"name": f"line {n}", "left": [x, y + 4], "right": [x, y]}
        for n, (x, y) in enumerate(places)
    ]
    return {"city": write_scene(folder, features), "lines": gauges, "seconds": 60}


def hours(count: int, _: Path) -> Json:
    """300 people and 20 vehicles keep moving in the built-in town."""
    return {"city": "demo", "people": 300, "vehicles": 20, "seconds": 3600 * count}


JOBS: dict[Callable[[int, Path], Json], int] = {
    pillars: 1000,
    storeys: 10,
    rows: 1000,
    closures: 30,
    lines: 100,
    hours: 1,
}


def measure(flaneur: str, job: Callable[[int, Path], Json], size: int) -> str:
    with tempfile.TemporaryDirectory() as name:
        scenario = Path(name) / "scenario.json"
        scenario.write_text(json.dumps(job(size, Path(name))))
        command = [flaneur, "run", str(scenario), "--threads", "1", "--json"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"the run of {size} {job.__name__} failed")
    return f"{size:>6}: {usage.ru_utime + usage.ru_stime:5.1f} s, {usage.ru_maxrss // 1024:4} MiB"


def main() -> None:
    flaneur, *wanted = sys.argv[1:]
    for job, size in JOBS.items():
        if not wanted or job.__name__ in wanted:
            figures = [measure(flaneur, job, size * factor) for factor in (1, 10)]
            print(f"{job.__name__:<9}", *figures, sep="  ", flush=True)


if __name__ == "__main__":
    main()

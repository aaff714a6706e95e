#!/usr/bin/env python3
"""Times Flaneur's traffic beside SUMO's, on the network that Flaneur exports.

    pip install eclipse-sumo
    benches/traffic.py target/release/flaneur aachen.osm.pbf [VEHICLES] [SECONDS]

Both take steps of 0.1 s, and neither is charged for loading. SUMO is given its routes ready made, and
as many new vehicles as Flaneur needed; Flaneur plans its own as it goes.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from sumo import SUMO_HOME


def call(*words: object) -> str:
    environment = os.environ | {"SUMO_HOME": SUMO_HOME}
    return subprocess.run(
        [str(word) for word in words], check=True, capture_output=True, text=True, env=environment
    ).stdout


def time_flaneur(command: list[str], seconds: float, threads: int) -> tuple[float, dict[str, Any]]:
    """The seconds of a run, less those of a run of one step, and its summary."""
    walls = []
    for simulated in (0.1, seconds):
        start = time.perf_counter()
        summary = call(*command, "--seconds", simulated, "--threads", threads, "--json")
        walls.append(time.perf_counter() - start)
    return walls[1] - walls[0], json.loads(summary)


def write_routes(network: Path, vehicles: int, later: int, seconds: float) -> Path:
    """Random trips of 1 to 4 km: `vehicles` at the start, and `later` more spread over the run."""
    routes, wanted = network.with_name("routes.xml"), vehicles + later
    call(
        sys.executable, Path(SUMO_HOME, "tools", "randomTrips.py"), "-n", network, "-r", routes,
        "-o", network.with_name("trips.xml"), "--end", wanted, "--length", "--seed", 1,
        "--min-distance", 1000, "--max-distance", 4000, "--validate",
    )  # fmt: skip
    departures = iter([0.0] * vehicles + [seconds * n / later for n in range(later)])
    placing = 'departPos="random_free" departLane="best"'
    text = re.sub(
        r'depart="[^"]*"',
        lambda _: f'depart="{next(departures, seconds):.1f}" {placing}',
        routes.read_text(),
    )
    routes.write_text(text)
    return routes


def time_sumo(network: Path, routes: Path, seconds: float) -> tuple[float, float]:
    """The seconds that SUMO reports for its steps, and the mean number of vehicles on the road."""
    report = call(
        Path(SUMO_HOME, "bin", "sumo"), "-n", network, "-r", routes, "--step-length", 0.1,
        "--end", seconds, "--no-step-log", "--no-warnings", "--duration-log.statistics",
    )  # fmt: skip
    factor, updates = (
        float(report.split(name)[1].split()[0]) for name in ("Real time factor:", "UPS:")
    )
    return seconds / factor, updates / factor / 10


def main(flaneur: str, city: str, vehicles: str = "10000", simulated: str = "120") -> None:
    seconds, command = float(simulated), [flaneur, "run", city, "--vehicles", vehicles]
    with tempfile.TemporaryDirectory() as folder:
        call(flaneur, "export", city, "-o", Path(folder, "city.netccfg"))
        call(Path(SUMO_HOME, "bin", "netconvert"), "-c", Path(folder, "city.netccfg"))
        network = Path(folder, "city.net.xml")
        ours = {threads: time_flaneur(command, seconds, threads) for threads in (1, 2)}
        routes = write_routes(network, int(vehicles), ours[1][1]["vehicles"]["arrived"], seconds)
        theirs, on_road = time_sumo(network, routes, seconds)
    print(f"SUMO: {theirs:.1f} s, {on_road:.0f} on the road")
    for threads, (wall, summary) in ours.items():
        active = summary["vehicles"]["active"]
        print(
            f"Flaneur on {threads}: {wall:.1f} s, {active} on the road, {theirs / wall:.1f} times as fast"
        )


if __name__ == "__main__":
    if not 3 <= len(sys.argv) <= 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])

"""Compares every EPSG system that Flaneur accepts with PROJ, by its code and as WKT without one.

usage: python scripts/compare_with_proj.py     (needs pyproj and cargo; takes some minutes)

Each system is tried at the middle and near the corners of its area of use, and halfway to them.
Points for which PROJ knows no datum shift are left out. Exits with 1 if a code lies over 10 m off.
"""

import math
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pyproj import CRS, Geod, Transformer
from pyproj.database import query_crs_info
from pyproj.enums import PJType, WktVersion
from pyproj.exceptions import ProjError

# How far Flaneur may lie from PROJ, in metres.
TOLERANCE_M = 10
# The points that are tried, as shares of the width and height of an area of use.
SHARES = [(0.5, 0.5), *((x, y) for pair in ((0.02, 0.98), (0.3, 0.7)) for x in pair for y in pair)]

Point = tuple[float, float]


class Case(NamedTuple):
    """A system, with some places on WGS84 and the coordinates that PROJ gives them."""

    code: str
    crs: CRS
    points: list[tuple[Point, Point]]


def is_ballpark(transformer: Transformer) -> bool:
    """Whether PROJ ignored the datum for the last point, for want of a shift."""
    try:
        return "Ballpark" in transformer.get_last_used_operation().description
    except ProjError:
        return "Ballpark" in transformer.description


def cases() -> Iterator[Case]:
    """Every current projected or geographic system that PROJ can place."""
    for info in query_crs_info("EPSG", [PJType.PROJECTED_CRS, PJType.GEOGRAPHIC_2D_CRS]):
        assert info.area_of_use
        crs, (west, south, east, north), points = (
            CRS.from_epsg(info.code),
            info.area_of_use.bounds,
            [],
        )
        try:
            transformer = Transformer.from_crs(4326, crs, always_xy=True)
        except ProjError:
            continue
        width = east - west + (360 if east < west else 0)
        for x, y in SHARES:
            place = (west + width * x + 180) % 360 - 180, south + (north - south) * y
            point = transformer.transform(*place)
            if math.isfinite(point[0]) and not is_ballpark(transformer):
                points.append((place, point))
        if points:
            yield Case(info.code, crs, points)


def compare(title: str, stated: list[tuple[str, Case]]) -> int:
    """Prints how Flaneur fares with each system as it is stated, and returns the number that are off."""
    lines = (
        f"{text}\t{' '.join(str(it) for _, point in case.points for it in point)}\n"
        for text, case in stated
    )
    command = ["cargo", "run", "-q", "-p", "flaneur-geom", "--example", "unproject"]
    output = subprocess.check_output(
        command, input="".join(lines), text=True, cwd=Path(__file__).parent
    )
    geod, refused, off = Geod(ellps="WGS84"), 0, 0
    for (_, case), line in zip(stated, output.splitlines(), strict=True):
        if line.startswith("ERR"):
            refused += 1
            continue
        got = [float(word) for word in line.split()]
        errors = [
            geod.inv(*place, lon, lat)[2]
            for (place, _), lon, lat in zip(case.points, got[::2], got[1::2], strict=True)
        ]
        if not all(error <= TOLERANCE_M for error in errors):
            off += 1
            print(f"  EPSG:{case.code} {case.crs.name}: {max(errors):.0f} m")
    print(f"{title}: {len(stated) - refused - off} agree, {refused} are refused, {off} are off")
    return off


def as_esri(case: Case) -> str:
    """The text of a system's .prj file, or nothing if ESRI has none for it."""
    try:
        return case.crs.to_wkt(WktVersion.WKT1_ESRI)
    except ProjError:
        return ""


def main() -> None:
    """Compares both ways of stating a system."""
    warnings.simplefilter("ignore")
    every = list(cases())
    off = compare("By code", [(f"EPSG:{case.code}", case) for case in every])
    compare("As ESRI's WKT", [(text, case) for case in every if (text := as_esri(case))])
    sys.exit(1 if off else 0)


if __name__ == "__main__":
    main()

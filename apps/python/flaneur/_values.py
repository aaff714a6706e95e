"""Checks users' values, and gives them the form that the native module takes."""

import json
import numbers
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Path: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]


def whole_number(value: Any, name: str, least: int = 0, most: int = 2**63 - 1) -> int:
    """A whole number in a range. It may be written as a float, such as 3.0."""
    is_number = isinstance(value, numbers.Real | np.bool_)
    if not (is_number and least <= value <= most and value == int(value)):
        span = f"from {least}" + (f" to {most}" if most < 2**63 - 1 else " up")
        raise ValueError(f"{name} is {value!r}, but must be a whole number {span}")
    return int(value)


def number(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real) or not np.isfinite(float(value)):
        raise ValueError(f"{name} must be one finite number, not {value!r}")
    return float(value)


def numbers_for_each(value: Any, count: int, name: str) -> list[Any]:
    """Like `for_each`, for numbers. None stays None."""
    values = for_each(value, count, name)
    if not all(issubclass(kind, numbers.Real | None) for kind in set(map(type, values))):
        raise ValueError(f"{name} must be a number, or one for each person")
    return values


def level_number(value: Any) -> int:
    return whole_number(value, "the level", -128, 127)


def optional_level(value: Any) -> int | None:
    return None if value is None else level_number(value)


def seed_number(value: Any) -> int:
    """A seed as the command line takes it: any number of 64 bits, signed or not."""
    return whole_number(value, "the seed", -(2**63), 2**64 - 1) % 2**64


def id_array(ids: ArrayLike) -> Integers:
    """One id or several, as a flat array."""
    array = np.atleast_1d(list(ids) if isinstance(ids, set | frozenset) else ids)
    if array.size and (array.ndim != 1 or array.dtype.kind not in "iuf" or (array % 1 != 0).any()):
        raise ValueError("ids must be whole numbers; for a mask, pass the ids that it selects")
    return array.astype(np.int64).ravel()


def for_each(value: Any, count: int, name: str) -> list[Any]:
    """A value for each of `count` people, from one for all or a sequence."""
    if np.ndim(value) == 0:
        return [value.item() if isinstance(value, np.ndarray) else value] * count
    if np.shape(value) != (count,):
        raise ValueError(
            f"{name} must be one value or {count}, but has the shape {np.shape(value)}"
        )
    values: list[Any] = np.asarray(value).tolist()
    return values


def to_json(value: Any) -> str:
    """JSON of plain values, arrays, paths and shapely's points and polygons."""
    return json.dumps(value, default=_plain, allow_nan=False, separators=(",", ":"))


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    match getattr(value, "__geo_interface__", None):
        case {"type": "Point", "coordinates": point}:
            return point[:2]
        case {"type": "Polygon", "coordinates": [ring]}:
            return [point[:2] for point in ring[:-1]]
    raise ValueError(
        f"a {type(value).__name__} like this cannot be a value of a plan or a scenario"
    )


def to_flags(options: Mapping[str, Any]) -> list[str]:
    """The command line's flags for keyword arguments. None and False leave a flag out."""
    flags = []
    for key, value in options.items():
        flag = "--" + key.replace("_", "-")
        if isinstance(value, Mapping):
            flags += [f"{flag}={name}={meaning}" for name, meaning in value.items()]
        elif isinstance(value, list | tuple | np.ndarray):
            # A box is one flag with commas; other lists repeat their flag.
            items = [",".join(map(str, value))] if key == "bbox" else value
            flags += [f"{flag}={item}" for item in items]
        elif value is True:
            flags.append(flag)
        elif value is not None and value is not False:
            flags.append(f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}")
    return flags

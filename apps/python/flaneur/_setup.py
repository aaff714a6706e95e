"""Pairs a city with a scenario, from any of the forms in which users give them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _core
from ._values import Path, seed_number, to_json
from .city import City, open

Scenario: TypeAlias = Mapping[str, Any] | Path
"""A scenario's fields, or its file."""
Subject: TypeAlias = City | Scenario
"""A city, a path that `flaneur.open` takes, or a scenario that names its city."""


@dataclass(frozen=True)
class Setup:
    """A city, and the scenario to run on it if one was given."""

    city: City
    scenario: Scenario | None

    @classmethod
    def of(cls, subject: Subject, scenario: Scenario | None) -> "Setup":
        if isinstance(subject, City):
            return cls(subject.copy(), scenario)
        if not isinstance(subject, Mapping | str | os.PathLike):
            raise ValueError(
                f"expected a city, a scenario or a path, not a {type(subject).__name__}"
            )
        if not isinstance(subject, Mapping) and not _core.is_scenario(subject):
            return cls(open(subject), scenario)
        if scenario is not None:
            raise ValueError("two scenarios were given; pass a city with `scenario`")
        city = subject.get("city") if isinstance(subject, Mapping) else _core.Setup.city_of(subject)
        if city is None:
            raise ValueError("the scenario names no `city`")
        return cls.of(city, subject)

    def native(self, fields: Mapping[str, Any]) -> _core.Setup:
        """The setup with some of the scenario's fields replaced. A key may be a dotted path."""
        if "city" in fields:
            raise ValueError("give the city as the first argument")
        if fields.get("seed") is not None:
            fields = {**fields, "seed": seed_number(fields["seed"])}
        if fields.get("table") is not None:
            # The scenario would look for it in its own folder.
            fields = {**fields, "table": os.path.abspath(fields["table"])}
        overrides = [
            f"{key}={to_json(value)}" for key, value in fields.items() if value is not None
        ]
        if self.scenario is None or isinstance(self.scenario, Mapping):
            own = {key: value for key, value in (self.scenario or {}).items() if key != "city"}
            return _core.Setup(self.city._native, None, to_json(own), overrides)
        return _core.Setup(self.city._native, self.scenario, "", overrides)

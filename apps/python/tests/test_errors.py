import numpy as np
import pytest
import shapely
from shapely import box

import flaneur

NAN = float("nan")
BOW_TIE = [(0, 0), (5, 5), (5, 0), (0, 5)]


def other_simulation():
    return flaneur.Simulation(flaneur.City.from_geometry(box(0, 0, 9, 9)))


REFUSED = [
    (lambda sim: sim.add_people([(5, 5), (99, 99)], "east"), "no walkable ground at \\(99, 99\\)"),
    (lambda sim: sim.add_people([(5, 5), (5, 5.1)], "east"), "no room"),
    (lambda sim: sim.add_people([(NAN, 1)], "east"), "finite"),
    (lambda sim: sim.add_people([(1e300, 1)], "east"), "no walkable ground"),
    (lambda sim: sim.add_people([(5, 5, 0)], "east"), "shape"),
    (lambda sim: sim.add_people([(5, 5)], (1e300, 0)), "no walkable ground"),
    (lambda sim: sim.add_people([(5, 5)], "eats"), "nothing is named"),
    (lambda sim: sim.add_people([(5, 5)], box(0, 0, 1, 1)), "must be points"),
    (lambda sim: sim.add_people([(5, 5)], [(1, 1), (2, 2)]), "one pair of numbers or 1"),
    (
        lambda sim: sim.add_people([(5, 5)], other_simulation().add_exit(box(0, 0, 1, 1))),
        "of this simulation",
    ),
    (lambda sim: sim.add_people([(5, 5)], "east", NAN), "speed"),
    (lambda sim: sim.add_people([(5, 5)], "east", [1, 1]), "one value or 1"),
    (lambda sim: sim.add_people([(5, 5)], "east", radius=2), "radius"),
    (lambda sim: sim.add_people([(5, 5)], "east", profile="giant"), "only adult, commuter"),
    (lambda sim: sim.add_people([(5, 5)], "east", level=300), "level"),
    (lambda sim: sim.add_people([(5, 5)], "east", via=[(1, 1), (99, 1)]), "no walkable ground"),
    (lambda sim: sim.add_people([(5, 5)], "east", via=flaneur.Waypoint((1, 1), NAN)), "radius"),
    (
        lambda sim: sim.add_people([(5, 5)], "east", via=other_simulation().add_queue([(1, 1)])),
        "queue",
    ),
    (lambda sim: sim.set_goal([1, 7], (1, 1)), "no person 7"),
    (lambda sim: sim.set_speed([1, 2], [1, 9]), "speed is 9"),
    (lambda sim: sim.steer([1], (NAN, 0)), "finite"),
    (lambda sim: sim.remove([1, -1]), "no person -1"),
    (lambda sim: sim.remove(np.array([True, False])), "mask"),
    (lambda sim: sim.remove([1.5]), "whole numbers"),
    (lambda sim: sim.route(7), "no person 7"),
    (lambda sim: sim.step(-1), "whole number"),
    (lambda sim: sim.step(0.5), "whole number"),
    (lambda sim: sim.run(NAN), "seconds"),
    (lambda sim: sim.add_exit(box(50, 50, 60, 60)), "no walkable ground"),
    (lambda sim: sim.add_exit(box(0, 0, 1, 1), name="East"), "already"),
    (lambda sim: sim.add_exit(shapely.Polygon()), "empty"),
    (lambda sim: sim.add_obstacle(BOW_TIE), "crosses itself"),
    (lambda sim: sim.add_obstacle(box(0, 0, 1e9, 1)), "not within"),
    (lambda sim: sim.add_obstacle(box(0, 0, 1, 1), level=3), "no level 3"),
    (lambda sim: sim.add_queue([]), "at least one place"),
    (lambda sim: sim.add_queue([(1, 1)], service_time=-1), "service time"),
    (lambda sim: sim.add_vehicle((1, 1), (9, 9)), "no road"),
    (lambda sim: sim.close("nowhere"), "nothing is named"),
    (lambda sim: sim.close("east", only="dogs"), "people"),
    (lambda sim: sim.record(0), "frame rate"),
    (lambda sim: sim.trajectories(), "record"),
]


@pytest.mark.parametrize(("call", "message"), REFUSED)
def test_a_refused_call_says_why_and_changes_nothing(call, message):
    def outcome(between):
        sim = flaneur.Simulation(flaneur.City.from_geometry(box(0, 0, 40, 10)))
        sim.add_people([(2, 2), (2, 4)], sim.add_exit(box(39, 0, 40, 10), name="east"))
        between(sim)
        sim.add_people([(2, 8)], "east")
        sim.step(10)
        return sim.summary["state_hash"]

    def refused(sim):
        with pytest.raises((ValueError, KeyError), match=message):
            call(sim)

    assert outcome(refused) == outcome(lambda sim: None)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda: flaneur.open("no such file.osm"),
            FileNotFoundError,
            "no such file.osm: no such file",
        ),
        (lambda: flaneur.open(__file__), ValueError, "not a kind of file"),
        (lambda: flaneur.open("demo", colour=3), ValueError, "colour"),
        (lambda: flaneur.City().save("no/such/folder.ron"), OSError, "folder"),
        (lambda: flaneur.City().add_road([(0, 0), (9, 0)], "lane"), ValueError, "Residential"),
        (lambda: flaneur.City().add_road([(0, 0), (9, 0)], nmae="A"), ValueError, "nmae"),
        (lambda: flaneur.City().add_building(box(0, 0, 9, 9), -1), ValueError, "height"),
        (
            lambda: flaneur.City().add_stairs(box(0, 0, 9, 2), "up", to_level=1),
            ValueError,
            "direction",
        ),
        (lambda: flaneur.City().remove(4), KeyError, "no element 4"),
        (lambda: flaneur.City().to_metres((0, 0)), ValueError, "no place on Earth"),
        (lambda: flaneur.City.from_geometry(box(0, 0, 1e12, 1)), ValueError, "100000 m"),
        (lambda: flaneur.City.generate(NAN), ValueError, "NaN"),
        (lambda: flaneur.run({"people": 5}), ValueError, "names no `city`"),
        (lambda: flaneur.run({"city": "demo", "poeple": 5}), ValueError, "poeple"),
        (lambda: flaneur.run("demo", seconds=-1), ValueError, "seconds"),
        (lambda: flaneur.run("demo", report="page.pdf"), ValueError, "html"),
        (lambda: flaneur.sweep("demo", seeds=[]), ValueError, "seeds"),
        (
            lambda: flaneur.sweep("demo", seeds=[1], vary={"people": 5}),
            ValueError,
            "list of values",
        ),
    ],
)
def test_bad_input_raises_a_standard_exception(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_the_arrays_of_people_cannot_be_written_to(hall, east):
    hall.add_people([(2, 2)], east)
    with pytest.raises(ValueError, match="read-only"):
        hall.people.position[0] = 0

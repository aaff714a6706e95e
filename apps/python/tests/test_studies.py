import pandas
import pytest
from shapely import box

import flaneur


@pytest.fixture
def room():
    city = flaneur.City.from_geometry(box(0, 0, 20, 10))
    city.add_exit(box(19.5, 4.5, 20, 5.5), name="-1 door")
    return city


SCENARIO = {
    "places": {"west": {"outline": box(0, 0, 8, 10)}},
    "sources": [{"from": "west", "count": 30}],
}


def test_a_run_gives_the_commands_json(data, command):
    flags = ["--people", 200, "--seconds", 10, "--seed", -3]
    assert flaneur.run("demo", people=200, seconds=10, seed=-3).summary == command(
        "run", "demo", *flags
    )
    station = data / "scenarios/station.ron"
    assert flaneur.run(station, seconds=30).summary == command("run", station, "--seconds", 30)


def test_a_scenario_is_a_dict_and_its_results_are_tables(room, tmp_path):
    result = flaneur.run({**SCENARIO, "city": room}, record=2, report=tmp_path / "room.html")
    assert len(result.trips) == result.trajectories.id.nunique() == 30
    assert set(result.trips.exit) == {"-1 door"}
    assert result.figures["clearance_s.all"] == pytest.approx(result.trips.arrived_s.max(), abs=0.1)
    assert (tmp_path / "room.html").read_text(encoding="utf-8") == result.report
    assert len(flaneur.run(room, scenario=SCENARIO, **{"sources.0.count": 5}).trips) == 5


def test_a_scenarios_file_runs_on_another_city(data, command):
    scenario, after = data / "scenarios/high-street.ron", data / "scenarios/high-street-after.ron"
    expected = command("run", scenario, "--seconds", 20, "--set", "city=high-street-after.ron")
    assert flaneur.run(flaneur.open(after), scenario=scenario, seconds=20).summary == expected


def test_a_saved_run_resumes(room, tmp_path):
    flaneur.run(room, scenario=SCENARIO, seconds=5, save=tmp_path / "half.run")
    resumed = flaneur.run(room, scenario=SCENARIO, resume=tmp_path / "half.run")
    assert resumed.figures.equals(flaneur.run(room, scenario=SCENARIO).figures)


def test_footfall_lies_on_the_citys_links(data):
    city = flaneur.open(data / "corner.osm")
    footfall = flaneur.run(city, people=50, seconds=60).footfall
    assert footfall.crs == city.links.crs
    assert footfall.people_per_hour.max() > 0
    assert city.links.union_all().buffer(0.5).contains(footfall.union_all())


def test_a_comparison_gives_the_commands_json(data, command, tmp_path):
    sides = data / "scenarios/high-street.ron", data / "scenarios/high-street-after.ron"
    comparison = flaneur.compare(*sides, seeds=[1, 2], seconds=120)
    flags = ["--seeds", "1..2", "--seconds", 120, "-o", tmp_path / "page.html"]
    assert comparison.summary == command("compare", *sides, *flags)
    table = comparison.differences
    assert table.change.to_numpy() == pytest.approx(
        (table.after - table.before).to_numpy(), abs=1e-3
    )


def test_changes_apply_to_the_side_that_has_them(data):
    city = flaneur.open(data / "scenarios/high-street-before.ron")
    closed = {
        "city": city,
        "vehicles": 10,
        "changes": [{"street": "High Street", "close_to_cars": True}],
        "fleet": {"car": 1},
    }
    street = flaneur.compare(city, closed, seeds=[1], seconds=120).footfall.query(
        "name == 'High Street'"
    )
    assert street.vehicles_per_hour_before.max() > 0 == street.vehicles_per_hour_after.max()


def test_a_sweep_has_the_figures_of_single_runs_and_lists_what_failed(room):
    with pytest.warns(UserWarning, match="2 runs failed"):
        sweep = flaneur.sweep(
            room,
            scenario=SCENARIO,
            seeds=[4, 9],
            vary={"sources.0.count": [10, 20, 5000], "start": ["08:00"]},
        )
    single = flaneur.run(room, scenario=SCENARIO, seed=9, start="08:00", **{"sources.0.count": 20})
    runs = sweep.runs.set_index(["sources.0.count", "start", "seed"])
    assert runs.state_hash[20, "08:00", 9] == single.summary["state_hash"]
    means = sweep.summary.query("figure == 'people.arrived'")
    assert list(means["mean"]) == [10, 20]
    assert list(sweep.failed["sources.0.count"]) == [5000, 5000]


def test_a_calibration_to_a_table_is_run_and_saved(data, tmp_path):
    city = flaneur.open(data / "scenarios/high-street-before.ron")
    counts = pandas.DataFrame(
        {
            "name": ["west", "east"],
            "x": [-40.125, 40],
            "y": 0,
            "start": "12:00",
            "end": "13:00",
            "count": [900, 700],
        }
    )
    calibration = flaneur.calibrate(city, counts)
    assert list(calibration.counts.fitted) == pytest.approx([900, 700], rel=0.25)
    assert calibration.agreement.within_a_quarter["people", "fitted"] == 1
    calibration.save(tmp_path / "fitted.ron")
    hashes = {
        flaneur.run(it, seconds=20).summary["state_hash"]
        for it in (calibration.scenario, tmp_path / "fitted.ron")
    }
    assert len(hashes) == 1

    city.add_building(box(0, 40, 10, 50), 5)
    with pytest.raises(ValueError, match="save the city"):
        flaneur.calibrate(city, counts).save(tmp_path / "stale.ron")
    with pytest.raises(ValueError, match="the counts: line 3"):
        flaneur.calibrate(city, counts.assign(x=[0, 9000]))

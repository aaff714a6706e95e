import numpy as np
import pandas
import pedpy
import pytest
import shapely
from shapely import box

import flaneur


def test_people_stand_where_they_were_put_and_walk_at_their_own_speeds(hall, east):
    at, speeds = [(2, 8), (2, 2), (2, 5)], [0.8, 1.2, 1.6]
    ids = hall.add_people(at, east, speeds, radius=[0.15, 0.2, 0.25])
    start = hall.people
    assert list(start.id) == list(ids)
    assert list(start.radius) == [0.15, 0.2, 0.25]
    hall.step(50)
    under_way = hall.people
    hall.step(50)
    assert hall.time == 10
    np.testing.assert_allclose(start.position[:, :2], at, atol=0.001)
    np.testing.assert_allclose(hall.people.speed, speeds, atol=0.02)
    walked = hall.people.position[:, 0] - under_way.position[:, 0]
    np.testing.assert_allclose(walked, 5 * np.array(speeds), atol=0.1)


def test_profiles_give_speeds_and_bodies(hall, east):
    at = hall.free_positions(box(0, 0, 30, 10), 60, spacing=1)
    hall.add_people(at, east, profile=["child", "wheelchair"] * 30)
    people = hall.people.to_frame().groupby("profile").radius.mean()
    assert people.to_dict() == pytest.approx({"child": 0.13, "wheelchair": 0.3}, abs=0.01)


def test_the_seed_alone_decides_a_run_whatever_the_threads_and_the_calls():
    def state(seed, threads, calls):
        flaneur.set_threads(threads)
        sim = flaneur.Simulation(flaneur.City.from_geometry(box(0, 0, 60, 30)), seed=seed)
        sim.add_people(sim.free_positions(box(0, 0, 50, 30), 1500), (59, 15))
        for _ in range(calls):
            sim.step(40 // calls)
        return sim.summary["state_hash"]

    assert state(1, 1, 1) == state(1, 3, 40) != state(2, None, 1)


def test_arrivals_are_listed_with_their_times_and_exits(hall, east):
    near, far = hall.add_people([(36, 2), (30, 8)], east, 1.0)
    (other,) = hall.add_people([(2, 2)], (2, 9), 1.0)
    hall.step(50)
    assert list(hall.arrived) == [near]
    hall.step()
    assert len(hall.arrived) == 0
    hall.run()
    arrivals = hall.arrivals().set_index("id")
    assert list(arrivals.index) == [near, other, far]
    assert list(arrivals.exit.fillna("")) == ["east", "", "east"]
    np.testing.assert_allclose(arrivals.time, [3, 6.5, 9], atol=0.6)
    assert hall.time == arrivals.time[far]


def test_goals_and_speeds_change_and_people_are_removed(hall, east):
    ids = hall.add_people([(20, y) for y in (1, 3, 5, 7, 9)], east, 1.2)
    hall.set_goal(ids[:2], [(1, 1), (1, 3)])
    hall.set_goal(ids[2], flaneur.STAY)
    hall.set_speed(ids[3], 0.5)
    hall.remove(ids[4])
    hall.step(50)
    np.testing.assert_allclose(hall.people.velocity[:, 0], [-1.2, -1.2, 0, 0.5], atol=0.05)


def test_people_can_be_sent_to_stand_somewhere(hall):
    places = [(30, 2), (30, 8), (35, 5)]
    hall.add_people([(2, 2), (2, 5), (2, 8)], flaneur.Target(places, stay=True))
    hall.step(2500)
    np.testing.assert_allclose(hall.people.position[:, :2], places, atol=0.2)
    assert hall.summary["people"]["stuck"] == 0
    assert not hall.people.speed.any()


def test_steered_people_keep_their_velocity_until_they_are_let_go(hall, east):
    ids = hall.add_people([(20, 2), (25, 2)], east)
    hall.steer(ids, [(0, 1), (-1, 0)])
    hall.step(40)
    np.testing.assert_allclose(hall.people.velocity, [(0, 1), (-1, 0)], atol=0.05)
    hall.steer(ids, None)
    hall.run(100)
    assert hall.population == 0


def test_people_in_a_polygon_are_those_that_shapely_finds(hall):
    hall.add_people(hall.free_positions(box(0, 0, 40, 10), 500), flaneur.WANDER)
    hall.step(20)
    area = shapely.Point(10, 5).buffer(4) - box(9, 4, 11, 6) | box(30, -5, 50, 3)
    inside = shapely.contains_xy(area, *hall.people.position[:, :2].T)
    assert inside.sum() > 50
    assert list(hall.people_in(area)) == list(hall.people.id[inside])


def test_free_positions_keep_their_distance_from_people_walls_and_obstacles(hall):
    hall.add_people([(5, 5)], flaneur.STAY)
    hall.add_obstacle(box(0, 0, 4, 10))
    at = hall.free_positions(box(-5, -5, 10, 15), 60, spacing=0.6)
    everyone = np.vstack([at, [(5, 5)]])
    distances = np.linalg.norm(everyone[:, None] - everyone, axis=2) + np.eye(61)
    assert distances.min() >= 0.6 - 1e-3
    assert shapely.contains_xy(box(4.15, 0.15, 10, 9.85), *at.T).all()
    with pytest.raises(ValueError, match="room for about"):
        hall.free_positions(box(0, 0, 10, 10), 10**12)


def test_an_obstacle_holds_people_until_it_is_removed(hall, east):
    hall.add_people([(2, 2), (2, 8)], east)
    wall = hall.add_obstacle(box(20, -1, 21, 11))
    hall.step(600)
    assert hall.summary["stranded"] == 2
    hall.remove_obstacle(wall)
    hall.run(100)
    assert hall.population == 0


def test_people_take_the_other_exit_while_one_is_closed(hall, east):
    west = hall.add_exit(box(0, 0, 1, 10), name="west")
    hall.add_people([(30, 5)], [east, west])
    hall.close(east)
    hall.run(100)
    hall.open("EAST")
    hall.add_people([(30, 5)], [east, west])
    hall.run(100)
    assert list(hall.arrivals().exit) == ["west", "east"]


def test_pedpy_counts_the_recorded_people(hall, east):
    hall.record(rate=10)
    hall.add_people(hall.free_positions(box(0, 0, 10, 10), 80), east)
    hall.run()
    data = pedpy.TrajectoryData(data=hall.trajectories(), frame_rate=10)
    line = pedpy.MeasurementLine([(25, 0), (25, 10)])
    counted, _ = pedpy.compute_n_t(traj_data=data, measurement_line=line)
    assert counted.cumulative_pedestrians.max() == 80
    assert (data.data.frame == 0).sum() == 80


def test_a_recording_has_the_rows_of_the_commands_file_and_reading_it_changes_nothing(
    data, command, tmp_path
):
    room, path = data / "room.geojson", tmp_path / "tracks.txt"
    command("run", room, "--seconds", 5, "--trajectories", path, "--trajectory-rate", 25)
    expected = pandas.read_csv(path, sep=" ", comment="#", names=["id", "frame", "x", "y", "z"])
    sim = flaneur.Simulation(room, scenario={})
    sim.record(25)
    for _ in range(50):
        sim.trajectories()
        sim.step()
    pandas.testing.assert_frame_equal(sim.trajectories(), expected, atol=0.001)


def test_a_floor_scene_starts_empty_and_has_its_exits_by_name(data):
    sim = flaneur.Simulation(flaneur.open(data / "room.geojson"))
    assert sim.population == 0
    sim.add_people([(2, 2)], "street")
    sim.run(100)
    assert list(sim.arrivals().exit) == ["street"]


def test_a_point_is_not_reached_through_a_wall_but_is_in_a_corner():
    sim = flaneur.Simulation(flaneur.City.from_geometry(box(0, 0, 20, 10) - box(10, 0, 10.1, 8)))
    (behind,) = sim.add_people([(9.82, 1)], (10.25, 1), 1.0)
    sim.add_people([(5, 5), (15, 5)], [(0.01, 0.01), (19.99, 9.99)], radius=[0.4, 0.17])
    sim.run(60)
    assert sim.population == 0
    assert sim.arrivals().set_index("id").time[behind] > 13


def test_a_run_waits_for_vehicles_and_ends_with_its_scenario(data):
    street = flaneur.open(data / "scenarios/high-street-before.ron")
    sim = flaneur.Simulation(street)
    sim.add_vehicle((-100, -5), (100, -5))
    sim.run()
    assert sim.summary["vehicles"]["arrived"] == 1
    sim = flaneur.Simulation(street, scenario={"people": 5, "seconds": 30})
    sim.step(10)
    sim.run()
    assert sim.time == 30

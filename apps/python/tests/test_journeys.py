import numpy as np
import pytest
from shapely import box

import flaneur


def test_people_pass_their_waypoints_in_order_without_stopping(hall, east):
    waypoints = [(20, 9), (10, 1), (30, 1)]
    hall.record()
    hall.add_people(hall.free_positions(box(0, 0, 5, 10), 15), east, 1.3, via=waypoints)
    hall.run(200)
    assert hall.population == 0
    for _, track in hall.trajectories().groupby("id"):
        near = [np.hypot(track.x - x, track.y - y) <= 1 for x, y in waypoints]
        first, third = (track.frame[near[n]].min() for n in (0, 2))
        assert track.frame[near[1]].between(first, third).any()
        # The polyline from the middle of the start is 70 m long.
        assert len(track) / 10 < 70 / 1.3 + 8


def test_a_new_goal_ends_a_journey(hall, east):
    ids = hall.add_people([(30, 5)], east, 1.0, via=(2, 5))
    hall.step(10)
    hall.set_goal(ids, east)
    hall.run(15)
    assert hall.population == 0


def test_a_queue_holds_people_in_its_places_until_they_are_released(hall, east):
    places = [(30 - 0.6 * n, 5) for n in range(8)]
    queue = hall.add_queue(places)
    ids = hall.add_people([(20 - 3 * n, 5) for n in range(6)], east, 1.2, via=queue)
    hall.step(400)
    assert list(queue.people) == list(ids)
    np.testing.assert_allclose(hall.people.position[:, :2], places[:6], atol=0.3)

    assert list(queue.release(2)) == list(ids[:2])
    hall.remove(ids[3])
    hall.step(200)
    assert list(queue.people) == [ids[2], ids[4], ids[5]]
    np.testing.assert_allclose(hall.people.position[:, :2], places[:3], atol=0.3)
    assert sorted(hall.arrivals().id) == list(ids[:2])


@pytest.mark.parametrize("places", [1, 3, 30])
def test_a_served_queue_passes_one_person_for_each_service_time_even_if_it_is_too_short(
    hall, east, places
):
    queue = hall.add_queue([(30 - 0.6 * n, 5) for n in range(places)], service_time=5)
    hall.add_people(hall.free_positions(box(0, 0, 10, 10), 20), east, 1.2, via=queue)
    last_at_head = {}
    while hall.population and hall.time < 600:
        hall.step()
        last_at_head |= dict.fromkeys(queue.people[:1], hall.time)
    intervals = np.diff(sorted(last_at_head.values()))
    assert (hall.population, len(intervals)) == (0, 19)
    # Each also takes a moment to step up to the head.
    assert intervals.min() > 4.99
    assert intervals.mean() < 6.5


@pytest.mark.parametrize(
    ("add", "seconds"),
    [
        # 8.9 m along the slope, at about 0.6 m/s on stairs and 0.5 on an escalator.
        (lambda city: city.add_stairs(box(10, 4, 18, 6), "east", to_level=1), (9, 20)),
        (lambda city: city.add_escalator(box(10, 4, 18, 5), "east", to_level=1), (17, 19)),
        (lambda city: city.add_lift(box(10, 4, 18, 6), "east", to_level=1, ride=30), (30, 50)),
    ],
)
def test_connectors_take_people_to_another_level(storeys, add, seconds):
    add(storeys)
    sim = flaneur.Simulation(storeys)
    sim.record()
    sim.add_people([(2, 5)], sim.add_exit(box(27, 0, 28, 10), level=1), 1.3)
    sim.run(200)
    track = sim.trajectories()
    assert sim.population == 0
    assert [track.z.iloc[0], track.z.iloc[-1]] == pytest.approx([0, 4])
    assert seconds[0] <= track.x.between(10, 18).sum() / 10 <= seconds[1]


def test_a_wheelchair_is_refused_where_there_are_only_stairs(storeys):
    storeys.add_stairs(box(10, 4, 18, 6), "east", to_level=1)
    sim = flaneur.Simulation(storeys)
    sim.add_people([(20, 5)], (2, 2), level=1)
    with pytest.raises(ValueError, match="no open way"):
        sim.add_people([(25, 5)], (2, 2), level=1, profile="wheelchair")
    assert list(sim.people.level) == [1]


def test_a_gate_passes_one_person_for_each_service_time():
    city = flaneur.City.from_geometry([box(0, 0, 10, 10), box(11.5, 0, 20, 10)])
    city.add_gate(box(10, 4.7, 11.5, 5.3), "east", service=3)
    sim = flaneur.Simulation(city)
    sim.add_people(sim.free_positions(box(0, 0, 6, 10), 15), sim.add_exit(box(19, 0, 20, 10)), 1.3)
    sim.run(200)
    assert sim.population == 0
    assert sim.arrivals().time.diff().mean() == pytest.approx(3, abs=0.3)


def test_stairs_close_and_open_by_name_under_people_who_keep_their_journeys(storeys):
    storeys.add_stairs(box(10, 0, 18, 2), "east", to_level=1, name="south")
    storeys.add_stairs(box(10, 8, 18, 10), "east", to_level=1, name="north")
    sim = flaneur.Simulation(storeys)
    way_out = sim.add_exit(box(27, 0, 28, 2), level=1)
    sim.record()
    (first,) = sim.add_people([(2, 1)], way_out, via=(24, 1))
    sim.step(10)
    sim.close("south")
    sim.run(100)
    sim.open("south")
    (second,) = sim.add_people([(2, 1)], way_out)
    sim.run(100)
    on_stairs = sim.trajectories().query("11 < x < 17").groupby("id").y
    assert sim.population == 0
    assert on_stairs.min()[first] > 8
    assert on_stairs.max()[second] < 2


def test_own_people_walk_among_a_scenarios_and_a_street_closes_to_all(data):
    city = flaneur.open(data / "scenarios/high-street-before.ron")
    sim = flaneur.Simulation(city, scenario={"people": 60, "profiles": {"porter": {"speed": 0.9}}})
    (porter,) = sim.add_people([(-124, 40)], "Library", profile="porter")
    sim.close("High Street")
    sim.step(100)
    assert sim.people.to_frame().speed[porter] == 0
    sim.open("High Street")
    car = sim.add_vehicle((-100, -5), (100, -5))
    sim.step(50)
    assert sim.vehicles.speed[car] > 3
    sim.step(3000)
    assert sim.arrivals().set_index("id").exit[porter] == "Library"
    assert sim.population > 50


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_crowd_does_not_block_a_queue_that_is_far_too_short(seed):
    sim = flaneur.Simulation(flaneur.City.from_geometry(box(0, 0, 20, 10)), seed=seed)
    queue = sim.add_queue([(10, 2), (9.4, 2)], service_time=4)
    way_out = sim.add_exit(box(19, 0, 20, 10))
    sim.add_people(sim.free_positions(box(0, 0, 8, 10), 150), way_out, via=queue)
    sim.run(150 * 5.5)
    assert sim.population == 0


@pytest.mark.parametrize(
    "stop", [lambda sim, id: sim.set_goal(id, flaneur.STAY), lambda sim, id: sim.steer(id, (0, 0))]
)
def test_a_rider_who_is_stopped_leaves_the_lift_first(storeys, stop):
    storeys.add_lift(box(10, 4, 18, 6), "east", to_level=1)
    sim = flaneur.Simulation(storeys)
    way_out = sim.add_exit(box(27, 0, 28, 10), level=1)
    rider = sim.add_people([(9, 5)], way_out)
    while not 1 < sim.people.position[0, 2] < 3:
        sim.step()
    stop(sim, rider)
    sim.add_people([(2, 5)], way_out)
    sim.step(1200)
    assert list(sim.people.id) == list(rider)
    assert sim.people.position[0, 0] >= 18


def test_an_obstacle_on_stairs_is_refused(storeys):
    storeys.add_stairs(box(10, 4, 18, 6), "east", to_level=1)
    sim = flaneur.Simulation(storeys)
    sim.add_obstacle(box(9, 3, 10, 7))
    with pytest.raises(ValueError, match="cannot stand on the stairs"):
        sim.add_obstacle(box(13, 3, 15, 7))

import json

import geopandas
import networkx
import numpy as np
import pytest
import shapely
from shapely import box

import flaneur


@pytest.fixture
def town():
    city = flaneur.City("Two streets", origin=(6.08, 50.77))
    city.add_road([(-100, 0), (100, 0)], name="Long Street")
    city.add_road(shapely.LineString([(0, -60), (0, 60)]), "footway")
    city.add_building(box(20, 10, 50, 30), 12, "shop", name="Market")
    city.add_building([(-50, 10), (-20, 10), (-20, 30), (-50, 30)], 9)
    return city


def test_a_drawn_city_is_saved_and_opens_as_it_was(town, tmp_path, command):
    town.save(tmp_path / "town.ron")
    again = flaneur.open(tmp_path / "town.ron")
    assert again.elements.equals(town.elements)
    assert again.regions.equals(town.regions)
    assert (
        command("run", tmp_path / "town.ron", "--people", 10, "--seconds", 1)["people"]["spawned"]
        >= 10
    )


def test_layers_are_in_metres_with_a_system_that_places_them_on_earth(town):
    market = town.regions.query("name == 'Market'")
    assert market.area.sum() == pytest.approx(600)
    assert town.links.query("name == 'Long Street'").length.sum() == pytest.approx(200, abs=15)
    corner = market.to_crs(4326).total_bounds[:2]
    # A degree of latitude is 111.24 km here, and one of longitude 70.54 km.
    np.testing.assert_allclose(corner, [6.08 + 20 / 70_540, 50.77 + 10 / 111_240], atol=2e-7)
    np.testing.assert_allclose(town.to_metres(town.to_degrees([(20, 10)])), [(20, 10)], atol=1e-6)


def test_an_edit_reaches_the_model_but_not_copies_or_simulations(town):
    before, sim = town.copy(), flaneur.Simulation(town)
    straight = town.route((-30, -40), (30, -40), laziness=1).length
    (wall,) = town.add_building(box(5, -55, 15, -10), 5)
    assert town.route((-30, -40), (30, -40), laziness=1).length > straight + 2
    assert len(before.elements) == len(sim.city.elements) == len(town.elements) - 1
    town.remove(wall)
    assert town.route((-30, -40), (30, -40), laziness=1).length == straight


def test_a_route_is_that_of_the_command(data, command):
    expected = command("route", data / "room.geojson", "--from", "2,2", "--to", "16,4")
    route = flaneur.open(data / "room.geojson").route((2, 2), shapely.Point(16, 4))
    assert [route.length, route.points.tolist()] == [expected["length_m"], expected["points"]]
    assert route.geometry.length == pytest.approx(route.length, abs=0.01)


def test_a_route_from_inside_a_building_warns_at_the_callers_line(town):
    with pytest.warns(UserWarning, match="the start 30,20 is not on walkable ground") as caught:
        town.route((30, 20), (0, 0))
    assert caught[0].filename == __file__


def test_the_graph_joins_the_regions(town):
    graph = town.graph()
    merged = [one for _, ids in graph.nodes(data="merged", default="") for one in ids.split()]
    assert sorted([*graph, *merged]) == sorted(town.regions.id)
    assert networkx.is_connected(town.graph("connexity"))
    assert 0 < graph.number_of_edges() <= town.graph("connexity").number_of_edges()


def test_exports_take_the_commands_flags_and_never_replace_an_input(town, tmp_path):
    town.export(tmp_path / "town.geojson", local=True, layers=["regions", "skeletons"])
    features = json.loads((tmp_path / "town.geojson").read_text())["features"]
    assert {it["properties"]["layer"] for it in features} == {"regions", "skeletons"}
    town.export(tmp_path / "town.glb", detail="low")
    assert (tmp_path / "town.glb").read_bytes().startswith(b"glTF")
    town.save(tmp_path / "town.ron")
    with pytest.raises(ValueError, match="town.ron"):
        town.export(tmp_path / "town.ron")
    with pytest.raises(ValueError, match="low, medium, high"):
        town.export(tmp_path / "town.glb", detail="best")


def test_a_map_is_imported_with_the_commands_flags(data):
    whole = flaneur.open(data / "corner.osm")
    west, south, east, north = whole.bounds
    corners = whole.to_degrees([(west, south), ((west + east) / 2, north)])
    half = flaneur.open(data / "corner.osm", bbox=corners.ravel())
    assert half.bounds[2] - half.bounds[0] == pytest.approx((east - west) / 2, abs=1)
    assert list(whole.problems.columns) == ["message", "source", "x", "y"]


def test_floors_take_any_form_of_polygon():
    floor = box(0, 0, 10, 10) - box(4, 4, 6, 6)
    for form in [floor, [floor], floor.__geo_interface__, {0: floor}, shapely.force_3d(floor)]:
        assert flaneur.City.from_geometry(form).regions.query("walk == 'safe'").area.sum() == 96


def test_geometry_in_another_coordinate_system_is_converted_or_refused(town):
    ends = geopandas.GeoSeries.from_xy([-80, 0], [4, 50], crs=town.crs).to_crs(4326)
    expected = town.route((-80, 4), (0, 50)).length
    assert town.route(ends[:1], ends[1:]).length == pytest.approx(expected, abs=0.01)
    sim = flaneur.Simulation(town)
    sim.add_people(ends.to_crs(32632).values, flaneur.STAY)
    np.testing.assert_allclose(sim.people.position[:, :2], [(-80, 4), (0, 50)], atol=0.01)
    with pytest.raises(ValueError, match="WGS 84"):
        flaneur.City.from_geometry(geopandas.GeoSeries([box(6, 50, 6.1, 50.1)], crs=4326))


def test_a_table_of_floors_has_their_levels():
    floors = geopandas.GeoDataFrame({"level": [0, 1]}, geometry=[box(0, 0, 9, 9)] * 2)
    assert flaneur.City.from_geometry(floors).levels == [0, 1]


def test_a_mask_removes_nothing(town):
    with pytest.raises(ValueError, match="mask"):
        town.remove(town.elements.name == "Long Street")

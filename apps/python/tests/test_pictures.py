import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image
from shapely import box

import flaneur


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def colour_at(ax, point):
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())
    x, y = ax.transData.transform(point).astype(int)
    return tuple(pixels[len(pixels) - y, x, :3])


def test_a_plot_shows_the_floor_its_holes_and_its_people():
    sim = flaneur.Simulation(flaneur.City.from_geometry(box(0, 0, 20, 10) - box(8, 3, 12, 7)))
    sim.add_people([(3, 3)], flaneur.STAY)
    ax = sim.plot()
    floor, hole, person = (colour_at(ax, point) for point in [(16, 5), (10, 5), (3, 3)])
    assert floor == (255, 255, 255)
    assert len({floor, hole, person}) == 3


def test_a_floors_trajectories_are_those_on_it(storeys):
    sim = flaneur.Simulation(storeys)
    sim.record()
    sim.add_people([(2, 5), (20, 5)], [(8, 5), (26, 5)], 1.0, level=[0, 1])
    sim.run()
    for level, (west, east) in enumerate([(2, 8), (20, 26)]):
        lines = sim.plot_trajectories(level=level).collections[-1]
        x = np.array(lines.get_segments())[..., 0]
        assert west - 0.01 <= x.min() < x.max() <= east
        assert np.median(np.asarray(lines.get_array())) == pytest.approx(1.0, abs=0.02)


def test_an_animation_plays_in_a_notebook_and_is_saved(hall, east, tmp_path):
    hall.record()
    hall.add_people([(2, 5)], east)
    hall.step(99)
    animation = hall.animate(frames=5)
    animation.save(tmp_path / "walk.gif", writer="pillow")
    assert Image.open(tmp_path / "walk.gif").n_frames == 5
    assert animation._repr_html_().count("data:image/png") == 5


def test_a_city_and_a_result_show_themselves_with_names_as_text():
    city = flaneur.City("<b>Town</b>")
    city.add_road([(0, 0), (100, 0)])
    assert "<svg" in city._repr_html_()
    assert "<b>" not in city._repr_html_()
    page = flaneur.run(city, vehicles=1, seconds=1)._repr_html_()
    assert page.startswith("<iframe")
    assert page.count("<") == 2

#!/usr/bin/env python3
"""Times one bottleneck script in Flaneur and in JuPedSim.

    pip install . jupedsim
    benches/bottleneck.py [PEOPLE ...]

Both get the same floor, positions and speeds, and run until everyone has left. The script reads all
positions ten times a simulated second. The time includes building the simulation. JuPedSim runs its
collision-free speed model at its default step of 0.01 s, and at 0.1 s, which is Flaneur's.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import jupedsim
import numpy as np
import shapely
from numpy.typing import NDArray

import flaneur

SPEED = 1.2
DENSITY = 2.0
ROUNDS = 3
LONGEST_S = 1000

Scene = tuple[shapely.Polygon, shapely.Polygon, NDArray[np.float64]]


def scene(people: int) -> Scene:
    """A square room with a door of 1 m for each 100 people, the exit beyond it, and the positions."""
    columns, pitch = int(np.ceil(people**0.5)), DENSITY**-0.5
    side, door = (columns + 1) * pitch, min(people / 100, 0.3 * columns * pitch)
    passage = shapely.box(side, (side - door) / 2, side + 2, (side + door) / 2)
    floor = shapely.box(0, 0, side, side) | passage | shapely.box(side + 2, 0, side + 8, side)
    positions = (np.stack(np.divmod(np.arange(people), columns), axis=1) + 1) * pitch
    return floor, shapely.box(side + 7, 0, side + 8, side), positions


def in_flaneur(
    threads: int, floor: shapely.Polygon, way_out: shapely.Polygon, positions: NDArray[np.float64]
) -> tuple[float, int]:
    """Returns the simulated seconds, and the number of positions that were read."""
    flaneur.set_threads(threads)
    sim, frames = flaneur.Simulation(flaneur.City.from_geometry(floor)), []
    sim.add_people(positions, sim.add_exit(way_out), SPEED)
    while sim.population and sim.time < LONGEST_S:
        sim.step()
        frames.append(sim.people.position)
    return sim.time, sum(map(len, frames))


def in_jupedsim(
    step: float, floor: shapely.Polygon, way_out: shapely.Polygon, positions: NDArray[np.float64]
) -> tuple[float, int]:
    model, frames = jupedsim.CollisionFreeSpeedModel(), []
    sim = jupedsim.Simulation(model=model, geometry=floor, dt=step)
    stage = sim.add_exit_stage(way_out)
    journey = sim.add_journey(jupedsim.JourneyDescription([stage]))
    for x, y in positions:
        sim.add_agent(
            jupedsim.CollisionFreeSpeedModelAgentParameters(
                position=(x, y), journey_id=journey, stage_id=stage, desired_speed=SPEED
            )
        )
    while sim.agent_count() and sim.elapsed_time() < LONGEST_S:
        sim.iterate(round(0.1 / step))
        frames.append(np.array([agent.position for agent in sim.agents()]))
    return sim.elapsed_time(), sum(map(len, frames))


def main(sizes: list[int]) -> None:
    programs: dict[str, Callable[..., tuple[float, int]]] = {
        "Flaneur, 1 thread": partial(in_flaneur, 1),
        "Flaneur, 2 threads": partial(in_flaneur, 2),
        "JuPedSim, steps of 0.01 s": partial(in_jupedsim, 0.01),
        "JuPedSim, steps of 0.1 s": partial(in_jupedsim, 0.1),
    }
    for people in sizes:
        print(f"{people} people, the least of {ROUNDS} rounds:")
        for name, program in programs.items():
            walls = []
            for _ in range(ROUNDS):
                start = time.perf_counter()
                simulated, read = program(*scene(people))
                walls.append(time.perf_counter() - start)
            print(
                f"  {name}: {min(walls):.3f} s for {simulated:.1f} simulated s and {read} positions"
            )


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:]] or [100, 1000])

//! Places doors in facades: where the plan states them, or else on the street side.

use flaneur_geom::{Bounds, DVec2, polyline};
use flaneur_plan::{Attribute, Origin, RoadClass};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::network::SkeletonIndex;
use crate::{
    Border, BuildingId, City, Closure, Door, DoorId, Function, Owner, Passage, Problem, RegionId,
    Walk,
};

/// The width of a door, in metres, where its wall has room.
const WIDTH: f64 = 1.2;
/// The shortest wall that can hold a door, in metres.
const SHORTEST_WALL: f64 = 0.9;
/// The length of wall that is left on each side of a door, in metres.
const JAMB: f64 = 0.05;
/// The greatest distance from a stated door to its facade, in metres.
const REACH: f64 = 3.0;
/// The clear depth that a door needs in front of it, in metres.
const DOORSTEP: f64 = 1.0;
/// Walls beyond this distance from any road, in metres, all count as equally far.
const FAR_FROM_ROADS: f64 = 80.0;
/// The reduction in a wall's cost per metre of its length, in metres.
const LONG_WALL_BONUS: f64 = 0.15;

/// A straight part of a facade with walkable ground in front of it.
#[derive(Clone, Copy)]
struct Wall {
    border: usize,
    /// The distance along that border at which the wall begins.
    start: f64,
    ends: [DVec2; 2],
    outward: DVec2,
    outside: RegionId,
}

/// A door, with the range of a border that it occupies.
struct Opening {
    door: Door,
    border: usize,
    along: [f64; 2],
}

impl Wall {
    fn length(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    fn middle(&self) -> DVec2 {
        self.ends[0].midpoint(self.ends[1])
    }

    fn opening(&self, building: BuildingId, near: DVec2, origin: Origin) -> Opening {
        let (length, [a, b]) = (self.length(), self.ends);
        let width = WIDTH.min(length - 2.0 * JAMB);
        let room = ((length - width) / 2.0 - JAMB).max(0.0);
        let along =
            (near - a).dot((b - a) / length).clamp(length / 2.0 - room, length / 2.0 + room);
        let (at, outward, outside) = (a.lerp(b, along / length), self.outward, self.outside);
        let door = Door { building, at, outward, width, outside, origin };
        Opening {
            door,
            border: self.border,
            along: [-0.5, 0.5].map(|side| self.start + along + side * width),
        }
    }
}

pub(super) fn place(city: &mut City, axes: &SkeletonIndex) {
    let placer = DoorPlacer { city, axes, reach: reachable_areas(city) };
    let found: Vec<_> = walls(city)
        .par_iter()
        .enumerate()
        .map(|(i, walls)| placer.doors(BuildingId::new(i), walls))
        .collect();
    let mut cuts: Vec<(usize, [f64; 2], DoorId)> = Vec::new();
    for (openings, problems) in found {
        city.problems.extend(problems);
        for Opening { door, border, along } in openings {
            let id = DoorId::new(city.doors.len());
            city.buildings[door.building.index()].doors.push(id);
            cuts.push((border, along, id));
            city.doors.push(door);
        }
    }
    // Cut each border from its far end, so that the remaining distances along it stay valid.
    cuts.sort_by(|a, b| a.0.cmp(&b.0).then(b.1[0].total_cmp(&a.1[0])));
    for (index, [from, to], door) in cuts {
        let whole = city.borders[index].clone();
        let part = |from: f64, to: f64| Border {
            points: polyline::slice(&whole.points, from, to),
            ..whole.clone()
        };
        city.borders[index] = part(0.0, from);
        let closure = Some(Closure::Door(door));
        city.borders.extend([
            Border { passage: Passage::Manoeuvrable, closure, ..part(from, to) },
            part(to, f64::INFINITY),
        ]);
    }
}

/// For each building, the walls that could have a door.
fn walls(city: &City) -> Vec<Vec<Wall>> {
    let mut walls = vec![Vec::new(); city.buildings.len()];
    for (index, border) in city.borders.iter().enumerate() {
        let Some(right) = border.right else { continue };
        let (building, outside, side) = match (city[border.left].owner, city[right].owner) {
            (Owner::Building(building), _) => (building, right, -1.0),
            (_, Owner::Building(building)) => (building, border.left, 1.0),
            _ => continue,
        };
        let mut start = 0.0;
        for ends @ [a, b] in
            polyline::segments(&border.points).filter(|_| city[outside].walk != Walk::No)
        {
            if a.distance(b) >= SHORTEST_WALL {
                let outward = (b - a).normalize().perp() * side;
                walls[building.index()].push(Wall { border: index, start, ends, outward, outside });
            }
            start += a.distance(b);
        }
    }
    walls
}

/// For each region, the area of the walkable component that it belongs to, in m².
fn reachable_areas(city: &City) -> Vec<f64> {
    let mut sets = UnionFind::new(city.regions.len());
    for border in city.borders.iter().filter(|border| border.passage != Passage::Impassable) {
        if let Some(right) = border
            .right
            .filter(|&it| city[it].walk != Walk::No && city[border.left].walk != Walk::No)
        {
            sets.union(border.left.index(), right.index());
        }
    }
    let mut areas = vec![0.0; city.regions.len()];
    city.regions
        .iter()
        .enumerate()
        .for_each(|(index, region)| areas[sets.find_mut(index)] += region.polygon.area());
    (0..city.regions.len()).map(|index| areas[sets.find_mut(index)]).collect()
}

struct DoorPlacer<'a> {
    city: &'a City,
    axes: &'a SkeletonIndex,
    reach: Vec<f64>,
}

impl DoorPlacer<'_> {
    fn doors(&self, id: BuildingId, walls: &[Wall]) -> (Vec<Opening>, Vec<Problem>) {
        let site = &self.city[id];
        let (mut openings, mut problems) = (Vec::<Opening>::new(), Vec::new());
        let origin = site.building.provenance.origin(Attribute::Doors);
        let stated = site.building.doors.iter().filter(|&&at| self.city.extent.contains(at));
        for &at in stated.filter(|_| site.building.takes_ground()) {
            let away = |wall: &&Wall| polyline::distance_to_segment(wall.ends, at);
            match walls
                .iter()
                .min_by(|a, b| away(a).total_cmp(&away(b)))
                .filter(|wall| away(wall) <= REACH)
            {
                Some(wall) => self.add(&mut openings, wall.opening(id, at, origin)),
                None if self.is_in_passage(id, at) => {}
                None => {
                    let message = "an entrance has no walkable ground before it, and was left out";
                    problems.push(Problem::of(&self.city.plan, site.element, Some(at), message));
                }
            }
        }
        // A building whose doors all open onto a closed yard also gets a door on the street.
        let reach = |outside: RegionId| self.reach[outside.index()];
        let widest = walls.iter().map(|wall| reach(wall.outside)).fold(0.0, f64::max);
        if !openings.iter().any(|opening| reach(opening.door.outside) == widest) {
            let costs = walls
                .iter()
                .filter(|wall| reach(wall.outside) == widest)
                .map(|wall| (self.cost(wall), wall));
            if let Some((_, wall)) = costs.min_by(|a, b| a.0.total_cmp(&b.0)) {
                self.add(&mut openings, wall.opening(id, wall.middle(), Origin::Guessed));
            }
        }
        (openings, problems)
    }

    /// Whether a point is at a hall or a passage inside a building, whose entrance needs no door.
    fn is_in_passage(&self, building: BuildingId, at: DVec2) -> bool {
        let near = self.city.regions_touching(Bounds::around(at, DOORSTEP));
        near.map(|it| &self.city[it])
            .any(|it| it.under == Some(building) && it.polygon.distance(at) <= DOORSTEP)
    }

    fn add(&self, openings: &mut Vec<Opening>, new: Opening) {
        let overlaps = |old: &Opening| {
            old.border == new.border
                && old.along[0] < new.along[1] + JAMB
                && new.along[0] < old.along[1] + JAMB
        };
        if !openings.iter().any(overlaps) {
            openings.push(new);
        }
    }

    /// The cost of a wall as the place for a front door, in metres of detour.
    fn cost(&self, wall: &Wall) -> f64 {
        let city = self.city;
        let doorstep = wall.middle() + wall.outward * DOORSTEP;
        let is_street = |link: usize| {
            let link = &city.links[link];
            link.level == 0
                && !matches!(
                    link.class,
                    RoadClass::Motorway | RoadClass::Railway | RoadClass::Tramway
                )
        };
        let to_road = self.axes.nearest(doorstep, FAR_FROM_ROADS, is_street).map_or(
            FAR_FROM_ROADS,
            |(chord, near)| {
                let is_back_way = city.links[chord.skeleton].class == RoadClass::Service;
                let edge =
                    near.distance(doorstep) - city.links[chord.skeleton].sides(chord.along[0])[0];
                edge.max(0.0) + if is_back_way { REACH } else { 0.0 }
            },
        );
        let is_solid = |region: RegionId| {
            let region = &city[region];
            region.level == 0 && region.walk == Walk::No && region.polygon.contains(doorstep)
        };
        let is_cramped = city.regions_touching(Bounds::around(doorstep, 0.0)).any(is_solid);
        let outside = &city[wall.outside];
        let is_awkward = outside.under.is_some()
            || (outside.function != Function::Free && outside.walk != Walk::Safe);
        let penalty = if is_cramped {
            2.0 * FAR_FROM_ROADS
        } else if is_awkward {
            2.0 * REACH
        } else {
            0.0
        };
        to_road + penalty - LONG_WALL_BONUS * wall.length().min(20.0)
    }
}

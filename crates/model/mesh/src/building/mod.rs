//! Buildings: extrudes walls from the footprint, cuts passages through them and adds a roof.

mod appearance;
mod facade;
mod flat_roof;
mod outline;
mod roof;
mod slope;
mod straight_skeleton;

use flaneur_geom::{Polygon, overlay, polyline};
use flaneur_plan::{Building, BuildingFunction, BuildingStructure};
use glam::{DVec2, DVec3};

use crate::Detail;
use crate::builder::MeshBuilder;
use crate::palette::{self, Finish};
use crate::random::HashRng;
use appearance::Appearance;
use facade::{Facade, Storeys};
use flat_roof::horizontal_face;
use outline::{Outline, Wall};
use roof::Roof;

/// Walls extend this far below the lowest ground, in metres, to hide kerbs and rounding errors.
const FOOTING_M: f64 = 0.4;
/// The height of the blank wall between the top windows and the roof, in metres. The cornice goes
/// there.
const FRIEZE_M: f64 = 0.6;
/// The height of the ground floor divided by the height of the other storeys.
const GROUND_FLOOR_FACTOR: f64 = 1.2;
/// A door is assigned to a wall only if it is within this distance of it, in metres.
const MAX_DOOR_DISTANCE_M: f64 = 0.6;

/// What a wall faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Frontage {
    Street,
    Yard,
    Neighbour { top: f64 },
}

/// The footprint and surroundings of one volume of a building.
pub(crate) struct Site<'a> {
    pub footprint: &'a Polygon,
    /// The elevation from which the building's own heights are measured, in metres.
    pub base: f64,
    pub ground: &'a dyn Fn(DVec2) -> f64,
    /// Returns what lies in a given direction from a point just outside a wall.
    pub frontage: &'a dyn Fn(DVec2, DVec2) -> Frontage,
    /// Whether the city is at a latitude where walls are plastered in earth colours.
    pub southern: bool,
    pub doors: &'a [DVec2],
    /// The outlines of the passages through the ground floor.
    pub passages: &'a [Polygon],
}

/// Builds `volume`, which is either the building `whole` or one of its parts.
pub(crate) fn build(
    builder: &mut MeshBuilder,
    volume: &Building,
    whole: &Building,
    site: &Site,
    rng: HashRng,
    detail: Detail,
) {
    let mut described = whole.clone();
    described.colour = volume.colour.or(whole.colour);
    described.roof_colour = volume.roof_colour.or(whole.roof_colour);
    described.material = volume.material.clone().or(described.material);
    let appearance = Appearance::of(&described, site.southern, rng);
    let outline = Outline::new(site.footprint, site);
    let untinted = std::mem::replace(&mut builder.tint, appearance.tint);
    if volume.structure == BuildingStructure::Canopy {
        canopy(builder, &outline, site, site.base + volume.height);
    } else {
        let roof = Roof::design(volume, appearance.roof(volume, site.footprint), &outline);
        let eaves = site.base + volume.height - roof.rise;
        Walls { appearance: &appearance, site, detail }.build(builder, &outline, volume, eaves);
        roof.build(builder, &outline, &appearance, eaves, detail);
    }
    builder.tint = untinted;
}

/// Returns, for each wall, what it faces and five ground heights along it.
pub(crate) fn surroundings(site: &Site) -> Vec<(Frontage, [f64; 5])> {
    let ground = |wall: &Wall| {
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|it| (site.ground)(wall.at(it * wall.length(), 0.0)))
    };
    Outline::new(site.footprint, site)
        .walls
        .iter()
        .map(|wall| (wall.frontage, ground(wall)))
        .collect()
}

struct Walls<'a> {
    appearance: &'a Appearance,
    site: &'a Site<'a>,
    detail: Detail,
}

impl Walls<'_> {
    fn build(&self, builder: &mut MeshBuilder, outline: &Outline, volume: &Building, eaves: f64) {
        let floor = (self.site.base + volume.min_height).min(eaves);
        let on_ground = volume.min_height < Building::HEADROOM;
        let frieze = if eaves - floor > 4.0 { FRIEZE_M } else { 0.0 };
        let [lowest, upper] = storeys(volume, floor, eaves - frieze, on_ground);
        let plain = palette::wall(self.appearance.style);
        for wall in &outline.walls {
            let mut facade = self.facade(builder, wall);
            facade.upper_storeys(0.0..wall.length(), upper);
            facade.blank(plain, 0.0..wall.length(), [upper.top(), eaves]);
        }
        if !on_ground {
            return horizontal_face(builder, Finish::Concrete, &outline.polygon, floor, false);
        }
        if self.site.passages.is_empty() {
            self.ground_floor(builder, outline, [lowest, upper]);
        } else {
            let footprint = std::slice::from_ref(&outline.polygon);
            for piece in overlay::difference(footprint, self.site.passages)
                .iter()
                .filter(|piece| piece.area() > 0.5)
            {
                self.ground_floor(builder, &Outline::new(piece, self.site), [lowest, upper]);
            }
            for ceiling in overlay::intersection(footprint, self.site.passages) {
                horizontal_face(
                    builder,
                    plain,
                    &ceiling,
                    lowest.top() - if upper.count == 0 { 0.1 } else { 0.0 },
                    false,
                );
            }
        }
        if self.detail == Detail::High
            && self.appearance.windows().is_traditional()
            && upper.count > 0
        {
            let (trim, z) = (Finish::Trim.into(), lowest.top());
            let band = [
                (0.0, z - 0.14, trim),
                (0.1, z - 0.08, trim),
                (0.1, z + 0.1, trim),
                (0.0, z + 0.14, trim),
            ];
            outline.add_moulding(builder, |wall| outline.walls[wall].is_exposed_at(z), &band);
        }
    }

    fn facade<'a>(&'a self, builder: &'a mut MeshBuilder, wall: &'a Wall) -> Facade<'a> {
        Facade { builder, wall, appearance: self.appearance, detail: self.detail }
    }

    fn ground_floor(
        &self,
        builder: &mut MeshBuilder,
        outline: &Outline,
        [storey, upper]: [Storeys; 2],
    ) {
        let doors = if self.detail == Detail::Low { &[] } else { self.site.doors };
        let nearest_wall = |door: DVec2| {
            let distances =
                outline.walls.iter().map(|wall| polyline::distance_to_segment(wall.ends, door));
            distances
                .enumerate()
                .filter(|(_, distance)| *distance < MAX_DOOR_DISTANCE_M)
                .min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let doors: Vec<_> =
            doors.iter().filter_map(|&door| Some((nearest_wall(door)?.0, door))).collect();
        for (index, wall) in outline.walls.iter().enumerate() {
            let margin = (wall.length() / 2.0).min(1.0);
            let along = |door: DVec2| {
                (door - wall.ends[0]).dot(wall.along()).clamp(margin, wall.length() - margin)
            };
            let mut door_positions: Vec<f64> =
                doors.iter().filter(|door| door.0 == index).map(|door| along(door.1)).collect();
            door_positions.sort_by(f64::total_cmp);
            door_positions.dedup_by(|later, earlier| *later - *earlier < 2.2);

            let mut facade = self.facade(builder, wall);
            for step in slope::steps(wall, self.site.ground, [storey, upper]) {
                let slope::Step { span, lowest, street, above } = step;
                facade.blank(
                    Finish::Masonry.into(),
                    span.clone(),
                    [lowest - FOOTING_M, street.floor],
                );
                facade.ground_floor(span.clone(), street, &door_positions);
                facade.blank(
                    palette::wall(self.appearance.style),
                    span.clone(),
                    [street.top(), above.floor],
                );
                facade.upper_storeys(span, above);
            }
            for along in door_positions {
                facade.door(along, (self.site.ground)(wall.at(along, 0.3)), storey.height);
            }
        }
    }
}

/// Divides the height from `floor` to `top` into the ground floor and the upper storeys.
fn storeys(volume: &Building, floor: f64, top: f64, on_ground: bool) -> [Storeys; 2] {
    let total_height = top - floor;
    let usual = match volume.function {
        BuildingFunction::Worship => 9.0,
        BuildingFunction::Industry | BuildingFunction::Station => 5.0,
        _ => Building::STOREY_HEIGHT,
    };
    // The map's storey count is used only if it gives a plausible storey height.
    let mapped =
        volume.storeys.map(f64::from).filter(|count| (2.3..9.0).contains(&(total_height / count)));
    let count = mapped.unwrap_or((total_height / usual).round()).clamp(1.0, 250.0);
    let lowest = if on_ground {
        total_height * GROUND_FLOOR_FACTOR / (count - 1.0 + GROUND_FLOOR_FACTOR)
    } else {
        0.0
    };
    let above = count as usize - usize::from(on_ground);
    [
        Storeys { floor, height: lowest, count: 1 },
        Storeys {
            floor: floor + lowest,
            height: (total_height - lowest) / above.max(1) as f64,
            count: above,
        },
    ]
}

/// Builds a canopy: a slab on posts.
fn canopy(builder: &mut MeshBuilder, outline: &Outline, site: &Site, top: f64) {
    const SLAB_M: f64 = 0.3;
    horizontal_face(builder, Finish::RoofFelt, &outline.polygon, top, true);
    horizontal_face(builder, Finish::Trim, &outline.polygon, top - SLAB_M, false);
    for wall in &outline.walls {
        builder.wall(Finish::Trim, wall.ends, [top - SLAB_M, top]);
        let posts = if wall.length() > 2.0 { (wall.length() / 9.0).ceil() } else { 0.0 };
        for at in
            (0..posts as usize).map(|post| wall.at(0.3 + post as f64 * wall.length() / posts, -0.3))
        {
            let foot = at.extend((site.ground)(at) - FOOTING_M);
            builder.block(
                Finish::Steel,
                foot,
                wall.along(),
                DVec3::new(0.18, 0.18, top - SLAB_M - foot.z),
            );
        }
    }
}

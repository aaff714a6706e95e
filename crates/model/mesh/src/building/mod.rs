//! Buildings: walls from the footprint, cut by passages, under a roof.

mod facade;
mod flat_roof;
mod look;
mod outline;
mod roof;
mod slope;
mod wavefront;

use flaneur_geom::{Polygon, overlay, polyline};
use flaneur_plan::{Building, BuildingFunction, BuildingStructure};
use glam::{DVec2, DVec3};

use crate::Detail;
use crate::palette::{self, Finish};
use crate::random::HashRng;
use crate::shaper::Shaper;
use facade::{Facade, Storeys};
use flat_roof::level;
use look::Look;
use outline::{Outline, Wall};
use roof::Roof;

/// Walls reach this far below the lowest ground, which hides kerbs and rounding.
const FOOTING_M: f64 = 0.4;
/// Blank wall between the top windows and the roof, where the cornice goes.
const FRIEZE_M: f64 = 0.6;
/// A ground floor is this much higher than the others.
const GROUND_FLOOR_FACTOR: f64 = 1.2;
/// A door belongs to a wall that passes this close.
const DOOR_REACH_M: f64 = 0.6;

/// What is in front of a wall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outlook {
    Street,
    Yard,
    Neighbour { top: f64 },
}

/// Where one volume of a building stands.
pub(crate) struct Site<'a> {
    pub footprint: &'a Polygon,
    /// The height from which the building's own heights count.
    pub base: f64,
    pub ground: &'a dyn Fn(DVec2) -> f64,
    /// Judges the outlook from a point just outside a wall, in a direction.
    pub outlook: &'a dyn Fn(DVec2, DVec2) -> Outlook,
    /// Whether the city lies where walls are plastered in earth colours.
    pub southern: bool,
    pub doors: &'a [DVec2],
    /// Ways through the ground floor.
    pub passages: &'a [Polygon],
}

/// Builds `volume`, which is `whole` or one of its parts.
pub(crate) fn build(
    shaper: &mut Shaper,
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
    let look = Look::of(&described, site.southern, rng);
    let outline = Outline::new(site.footprint, site);
    let untinted = std::mem::replace(&mut shaper.tint, look.tint);
    if volume.structure == BuildingStructure::Canopy {
        canopy(shaper, &outline, site, site.base + volume.height);
    } else {
        let roof = Roof::design(volume, look.roof(volume, site.footprint), &outline);
        let eaves = site.base + volume.height - roof.rise;
        Walls { look: &look, site, detail }.build(shaper, &outline, volume, eaves);
        roof.build(shaper, &outline, &look, eaves, detail);
    }
    shaper.tint = untinted;
}

/// The outlook of each wall and the ground along it.
pub(crate) fn surroundings(site: &Site) -> Vec<(Outlook, [f64; 5])> {
    let ground = |wall: &Wall| {
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|it| (site.ground)(wall.at(it * wall.length(), 0.0)))
    };
    Outline::new(site.footprint, site)
        .walls
        .iter()
        .map(|wall| (wall.outlook, ground(wall)))
        .collect()
}

struct Walls<'a> {
    look: &'a Look,
    site: &'a Site<'a>,
    detail: Detail,
}

impl Walls<'_> {
    fn build(&self, shaper: &mut Shaper, outline: &Outline, volume: &Building, eaves: f64) {
        let floor = (self.site.base + volume.min_height).min(eaves);
        let on_ground = volume.min_height < Building::HEADROOM;
        let frieze = if eaves - floor > 4.0 { FRIEZE_M } else { 0.0 };
        let [lowest, upper] = storeys(volume, floor, eaves - frieze, on_ground);
        let plain = palette::wall(self.look.style);
        for wall in &outline.walls {
            let mut facade = self.facade(shaper, wall);
            facade.upper_storeys(0.0..wall.length(), upper);
            facade.blank(plain, 0.0..wall.length(), [upper.top(), eaves]);
        }
        if !on_ground {
            return level(shaper, Finish::Concrete, &outline.polygon, floor, false);
        }
        if self.site.passages.is_empty() {
            self.ground_floor(shaper, outline, [lowest, upper]);
        } else {
            let footprint = std::slice::from_ref(&outline.polygon);
            for piece in overlay::difference(footprint, self.site.passages)
                .iter()
                .filter(|piece| piece.area() > 0.5)
            {
                self.ground_floor(shaper, &Outline::new(piece, self.site), [lowest, upper]);
            }
            for ceiling in overlay::intersection(footprint, self.site.passages) {
                level(
                    shaper,
                    plain,
                    &ceiling,
                    lowest.top() - if upper.count == 0 { 0.1 } else { 0.0 },
                    false,
                );
            }
        }
        if self.detail == Detail::High && self.look.windows().is_traditional() && upper.count > 0 {
            let (trim, z) = (Finish::Trim.into(), lowest.top());
            let band = [
                (0.0, z - 0.14, trim),
                (0.1, z - 0.08, trim),
                (0.1, z + 0.1, trim),
                (0.0, z + 0.14, trim),
            ];
            outline.mould(shaper, |wall| outline.walls[wall].is_free_at(z), &band);
        }
    }

    fn facade<'a>(&'a self, shaper: &'a mut Shaper, wall: &'a Wall) -> Facade<'a> {
        Facade { shaper, wall, look: self.look, detail: self.detail }
    }

    fn ground_floor(&self, shaper: &mut Shaper, outline: &Outline, [storey, upper]: [Storeys; 2]) {
        let doors = if self.detail == Detail::Low { &[] } else { self.site.doors };
        let nearest_wall = |door: DVec2| {
            let distances =
                outline.walls.iter().map(|wall| polyline::distance_to_segment(wall.ends, door));
            distances
                .enumerate()
                .filter(|(_, distance)| *distance < DOOR_REACH_M)
                .min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let doors: Vec<_> =
            doors.iter().filter_map(|&door| Some((nearest_wall(door)?.0, door))).collect();
        for (index, wall) in outline.walls.iter().enumerate() {
            let margin = (wall.length() / 2.0).min(1.0);
            let along = |door: DVec2| {
                (door - wall.ends[0]).dot(wall.along()).clamp(margin, wall.length() - margin)
            };
            let mut places: Vec<f64> =
                doors.iter().filter(|door| door.0 == index).map(|door| along(door.1)).collect();
            places.sort_by(f64::total_cmp);
            places.dedup_by(|later, earlier| *later - *earlier < 2.2);

            let mut facade = self.facade(shaper, wall);
            for step in slope::steps(wall, self.site.ground, [storey, upper]) {
                let slope::Step { span, lowest, street, above } = step;
                facade.blank(
                    Finish::Masonry.into(),
                    span.clone(),
                    [lowest - FOOTING_M, street.floor],
                );
                facade.ground_floor(span.clone(), street, &places);
                facade.blank(
                    palette::wall(self.look.style),
                    span.clone(),
                    [street.top(), above.floor],
                );
                facade.upper_storeys(span, above);
            }
            for along in places {
                facade.door(along, (self.site.ground)(wall.at(along, 0.3)), storey.height);
            }
        }
    }
}

/// The ground floor, and the storeys above it.
fn storeys(volume: &Building, floor: f64, top: f64, on_ground: bool) -> [Storeys; 2] {
    let tall = top - floor;
    let usual = match volume.function {
        BuildingFunction::Worship => 9.0,
        BuildingFunction::Industry | BuildingFunction::Station => 5.0,
        _ => Building::STOREY_HEIGHT,
    };
    // A mapped count is believed only if it leaves storeys that people fit in.
    let mapped = volume.storeys.map(f64::from).filter(|count| (2.3..9.0).contains(&(tall / count)));
    let count = mapped.unwrap_or((tall / usual).round()).clamp(1.0, 250.0);
    let lowest = if on_ground {
        tall * GROUND_FLOOR_FACTOR / (count - 1.0 + GROUND_FLOOR_FACTOR)
    } else {
        0.0
    };
    let above = count as usize - usize::from(on_ground);
    [
        Storeys { floor, height: lowest, count: 1 },
        Storeys {
            floor: floor + lowest,
            height: (tall - lowest) / above.max(1) as f64,
            count: above,
        },
    ]
}

/// A slab on posts.
fn canopy(shaper: &mut Shaper, outline: &Outline, site: &Site, top: f64) {
    const SLAB_M: f64 = 0.3;
    level(shaper, Finish::RoofFelt, &outline.polygon, top, true);
    level(shaper, Finish::Trim, &outline.polygon, top - SLAB_M, false);
    for wall in &outline.walls {
        shaper.wall(Finish::Trim, wall.ends, [top - SLAB_M, top]);
        let posts = if wall.length() > 2.0 { (wall.length() / 9.0).ceil() } else { 0.0 };
        for at in
            (0..posts as usize).map(|post| wall.at(0.3 + post as f64 * wall.length() / posts, -0.3))
        {
            let foot = at.extend((site.ground)(at) - FOOTING_M);
            shaper.block(
                Finish::Steel,
                foot,
                wall.along(),
                DVec3::new(0.18, 0.18, top - SLAB_M - foot.z),
            );
        }
    }
}

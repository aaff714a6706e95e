//! The height map around the camera, which puts feet on kerbs and steps and can be shown as an
//! overlay.

use std::sync::Arc;
use std::thread::JoinHandle;

use flaneur_asset::{MaterialId, Mesh, Primitive, Vertex};
use flaneur_city::City;
use flaneur_floors::{HeightsError, height_map};
use flaneur_geom::Bounds;
use flaneur_heightmap::{Baker, Floor, HeightMap, Settings};
use flaneur_render::Camera;
use glam::{DVec2, DVec3, Vec2, Vec3};

/// How far around its centre the map is baked, in metres. Farther away a kerb is smaller than a
/// pixel.
const RANGE: f64 = 100.0;
/// How far the wanted centre may move, in metres, before the map is baked again.
const REBAKE_DISTANCE: f64 = 20.0;
/// How far the overlay extends from its centre, in metres.
const OVERLAY_RANGE: f64 = 60.0;
/// How far the overlay floats above the floors, in metres, to avoid z-fighting.
const OVERLAY_LIFT: f64 = 0.04;
/// Cells merge into one strip while their heights stay within this many metres of a line.
const STRIP_TOLERANCE: f64 = 0.01;
/// The width of a strip in cells. Strips overlap so that the ground does not show between them.
const STRIP_WIDTH: f64 = 1.5;
/// The colours from the lowest open floor to the highest, in linear RGB.
const RAMP: [Vec3; 3] =
    [Vec3::new(0.02, 0.1, 0.7), Vec3::new(0.02, 0.6, 0.25), Vec3::new(0.9, 0.75, 0.05)];
/// The colour of cells in which a wall stands, in linear RGB.
const WALL_COLOR: Vec3 = Vec3::new(0.85, 0.02, 0.02);

/// A height map that is baked within [`RANGE`] of `middle`.
#[derive(Clone)]
struct Baked {
    city: Arc<City>,
    map: Arc<HeightMap>,
    middle: DVec2,
}

/// Bakes a city's height map around the camera, on a background thread.
#[derive(Default)]
pub struct LocalHeightMap {
    baked: Option<Baked>,
    baking: Option<JoinHandle<Result<Baked, HeightsError>>>,
    /// The last city whose bake failed, and the error.
    failure: Option<(Arc<City>, String)>,
}

impl LocalHeightMap {
    /// Collects a finished bake, and starts another if the camera has moved or the city has
    /// changed. With `shows_overlay` the map is centred on the camera's target, however far away
    /// that is.
    pub fn update(&mut self, city: &Arc<City>, camera: &Camera, shows_overlay: bool) {
        if self.baking.as_ref().is_some_and(JoinHandle::is_finished) {
            self.wait(city);
        }
        let ahead = (camera.target - camera.eye).truncate();
        let reach = if shows_overlay { f64::INFINITY } else { RANGE / 2.0 };
        let middle = camera.eye.truncate() + ahead.clamp_length_max(reach);
        let is_current = |it: &Baked| {
            Arc::ptr_eq(&it.city, city) && it.middle.distance(middle) < REBAKE_DISTANCE
        };
        if self.baking.is_none()
            && !self.baked.as_ref().is_some_and(is_current)
            && self.error(city).is_none()
        {
            let (city, earlier) = (Arc::clone(city), self.baked.clone());
            self.baking = Some(std::thread::spawn(move || bake(city, earlier, middle)));
        }
    }

    /// Waits for the bake that is under way.
    pub fn wait(&mut self, city: &Arc<City>) {
        match self.baking.take().map(JoinHandle::join) {
            Some(Ok(Ok(baked))) => self.baked = Some(baked),
            Some(Ok(Err(fault))) => self.failure = Some((Arc::clone(city), fault.to_string())),
            Some(Err(_)) => self.failure = Some((Arc::clone(city), "the bake stopped".into())),
            None => {}
        }
    }

    /// Whether a bake is under way.
    pub fn is_busy(&self) -> bool {
        self.baking.is_some()
    }

    /// Why the bake for `city` failed, if it did.
    pub fn error(&self, city: &Arc<City>) -> Option<&str> {
        self.failure
            .as_ref()
            .filter(|(it, _)| Arc::ptr_eq(it, city))
            .map(|(_, cause)| cause.as_str())
    }

    /// Returns a function from a foot position to the floor height there. Out of range it returns
    /// the position's own height.
    pub(crate) fn floors(&self) -> impl FnMut(DVec3) -> f64 {
        let mut near =
            self.baked.as_ref().map(|it| (Bounds::around(it.middle, RANGE), it.map.cursor()));
        move |feet| {
            let near = near.as_mut().filter(|(bounds, _)| bounds.contains(feet.truncate()));
            near.and_then(|(_, cursor)| cursor.floor_near(feet.truncate(), feet.z).ok()?)
                .unwrap_or(feet.z)
        }
    }

    /// A value that changes with each bake.
    pub(crate) fn version(&self) -> Option<(DVec2, usize)> {
        self.latest().map(|(middle, map)| (middle, Arc::as_ptr(map).addr()))
    }

    /// The centre and the map of the last bake.
    pub(crate) fn latest(&self) -> Option<(DVec2, &Arc<HeightMap>)> {
        self.baked.as_ref().map(|baked| (baked.middle, &baked.map))
    }
}

fn bake(city: Arc<City>, earlier: Option<Baked>, middle: DVec2) -> Result<Baked, HeightsError> {
    let new = || height_map(Arc::clone(&city), Settings::default(), Baker::cpu());
    let map = match earlier {
        Some(earlier) if Arc::ptr_eq(&earlier.city, &city) => earlier.map,
        Some(earlier) => Arc::new(new()?.reusing(&earlier.map)),
        None => Arc::new(new()?),
    };
    map.bake_within(Bounds::around(middle, RANGE))?;
    Ok(Baked { city, map, middle })
}

/// Cells in a row whose floors lie on one line.
struct Strip {
    /// The centres of the first and last cell.
    ends: [DVec3; 2],
    is_open: bool,
    /// The slope between the first two cells.
    slope: f64,
    /// The slope across the strip.
    tilt: f64,
}

/// The slope across a row at `height`, from the floors of the cells on both sides. The gentler side
/// is used, so that a kerb does not tilt the strip.
fn tilt(height: f64, sides: &[Vec<Floor>; 2], cell: f64) -> f64 {
    let rise = |floors: &Vec<Floor>| {
        floors
            .iter()
            .map(|it| it.height - height)
            .min_by(|a, b| a.abs().total_cmp(&b.abs()))
            .unwrap_or(0.0)
    };
    let (south, north) = (-rise(&sides[0]), rise(&sides[1]));
    0.0_f64.clamp(south.min(north), south.max(north)).clamp(-cell, cell) / cell
}

impl Strip {
    fn can_extend(&self, middle: DVec2, floor: &Floor, tilt: f64, cell: f64) -> bool {
        let ([first, last], height) = (self.ends, floor.height);
        let expected = first.z + self.slope * (middle.x - first.x);
        self.is_open == floor.is_open
            && (self.tilt - tilt).abs() * cell < STRIP_TOLERANCE
            && (expected - height).abs()
                < STRIP_TOLERANCE.max(f64::from(first == last) * cell / 2.0)
    }
}

/// Builds a mesh of the floors around `middle`, relative to that point. It is coloured by height,
/// and red under walls.
pub(crate) fn overlay(map: &HeightMap, middle: DVec2, white: MaterialId) -> Mesh {
    let (cell, mut cursor) = (map.settings().cell, map.cursor());
    let reach = (OVERLAY_RANGE / cell) as i32;
    let centre = ((middle / cell).floor() + 0.5) * cell;
    let mut strips: Vec<Strip> = Vec::new();
    for row in -reach..=reach {
        let mut open: Vec<usize> = Vec::new();
        for column in -reach..=reach {
            let at = centre + DVec2::new(column.into(), row.into()) * cell;
            let mut going_on = Vec::new();
            let sides =
                [-cell, cell].map(|it| cursor.floors(at + DVec2::Y * it).unwrap_or_default());
            for floor in cursor.floors(at).unwrap_or_default() {
                let (point, tilt) = (at.extend(floor.height), tilt(floor.height, &sides, cell));
                let found =
                    open.iter().copied().find(|&it| strips[it].can_extend(at, &floor, tilt, cell));
                let index = found.unwrap_or_else(|| {
                    strips.push(Strip {
                        ends: [point; 2],
                        is_open: floor.is_open,
                        slope: 0.0,
                        tilt,
                    });
                    strips.len() - 1
                });
                let Strip { ends: [first, last], slope, .. } = &mut strips[index];
                if first == last {
                    *slope = (point.z - first.z) / cell;
                }
                *last = point;
                going_on.push(index);
            }
            open = going_on;
        }
    }

    let heights = || strips.iter().filter(|it| it.is_open).flat_map(|it| it.ends).map(|end| end.z);
    let [low, high] = [f64::min, f64::max].map(|pick| heights().reduce(pick).unwrap_or(0.0));
    let mut sheet = Primitive::new(white);
    for Strip { ends, is_open, slope, tilt } in strips {
        let first = sheet.vertices.len() as u32;
        for (end, corner) in
            [(0, [-1.0, -1.0]), (1, [1.0, -1.0]), (1, [1.0, 1.0]), (0, [-1.0, 1.0])]
        {
            let out = DVec2::from(corner) * DVec2::new(1.0, STRIP_WIDTH) * cell / 2.0;
            let at = ends[end] + (out - middle).extend(OVERLAY_LIFT + out.x * slope + out.y * tilt);
            // The square root spends most of the ramp on the lowest heights, where kerbs and steps
            // are.
            let fraction = 2.0 * ((ends[end].z - low) / (high - low).max(0.5)).sqrt() as f32;
            let ramp =
                RAMP[0].lerp(RAMP[1], fraction.min(1.0)).lerp(RAMP[2], (fraction - 1.0).max(0.0));
            let mut vertex = Vertex::new(at.as_vec3(), Vec3::Z, Vec2::ZERO);
            vertex.tint = (if is_open { ramp } else { WALL_COLOR } * 255.0).as_u8vec3().into();
            sheet.vertices.push(vertex);
        }
        sheet.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|it| it.map(|corner| first + corner)));
    }
    Mesh::new("height map", vec![sheet])
}

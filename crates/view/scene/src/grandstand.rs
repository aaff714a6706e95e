//! A terraced grandstand with standing spectators.

use flaneur_asset::{MaterialId, Mesh, Primitive, Vertex};
use flaneur_city::City;
use flaneur_render::Person;
use glam::{DVec2, DVec3, Vec2, Vec3};

/// The width of a place, the depth of a row and the rise of a row, in metres.
const PLACE_M: DVec3 = DVec3::new(0.6, 0.75, 0.35);
/// The most spectators in one grandstand.
const MAX_PLACES: f64 = 1e6;
/// The first spectator's id, which is above that of any simulated person.
const FIRST_ID: u64 = 1 << 40;
/// The colour of the terraces, in linear RGB.
const CONCRETE: [u8; 3] = [88, 86, 82];

/// Rows of standing places that rise from a straight front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grandstand {
    /// The left end of the front. `along` is the unit vector towards its right end.
    corner: DVec3,
    along: DVec2,
    places: u32,
    rows: u32,
}

impl Grandstand {
    /// Places a grandstand on a city's ground, given the left and right ends of its front as the
    /// spectators see them.
    ///
    /// Returns `None` unless it has 1 to 1,000 rows, is 1 to 2,000 m long and has at most a million
    /// places.
    pub fn new(city: &City, [left, right]: [DVec2; 2], rows: u32) -> Option<Self> {
        let length = left.distance(right);
        let places = (length / PLACE_M.x).floor();
        let fits = (1.0..=2000.0).contains(&length) && (1..=1000).contains(&rows);
        (fits && places * f64::from(rows) <= MAX_PLACES).then(|| Self {
            corner: left.extend(city.height_on(0, left).min(city.height_on(0, right))),
            along: (right - left) / length,
            places: places as u32,
            rows,
        })
    }

    /// The offset from `corner` for a count of places along, rows back and steps up.
    fn offset(&self, counts: DVec3) -> DVec3 {
        let metres = counts * PLACE_M;
        (self.along * metres.x - self.along.perp() * metres.y).extend(metres.z)
    }

    /// One spectator per place, each with a small jitter in position and heading.
    pub fn spectators(&self) -> Vec<Person> {
        let spectator = |number: u32| {
            // The sine of a large multiple of the index looks random.
            let scatter = |by: f64| (f64::from(number) * by).sin();
            let (place, row) = (f64::from(number % self.places), f64::from(number / self.places));
            let counts = DVec3::new(
                place + 0.5 + 0.1 * scatter(12.99),
                row + 0.5 + 0.15 * scatter(78.23),
                row + 1.0,
            );
            let mut person =
                Person::standing(FIRST_ID + u64::from(number), self.corner + self.offset(counts));
            person.heading = (self.along.perp().to_angle() + 0.3 * scatter(37.72)) as f32;
            person
        };
        (0..self.places * self.rows).map(spectator).collect()
    }

    /// Returns the mesh's origin, rounded to whole metres, and the mesh of the terraces.
    pub(crate) fn terraces(&self, material: MaterialId) -> (DVec3, Mesh) {
        let (origin, mut part) = (self.corner.round(), Primitive::new(material));
        let mut face = |corners: [[f64; 3]; 4]| {
            let corners =
                corners.map(|it| (self.corner - origin + self.offset(it.into())).as_vec3());
            let normal =
                (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Z);
            let first = part.vertices.len() as u32;
            part.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|it| it.map(|it| first + it)));
            part.vertices.extend(corners.map(|at| {
                let mut vertex = Vertex::new(at, normal, Vec2::ZERO);
                vertex.tint = CONCRETE;
                vertex
            }));
        };
        // The walls extend a few steps below the ground, in case it slopes.
        let (end, top, foot) = (f64::from(self.places), f64::from(self.rows), -3.0);
        for (front, back) in (0..self.rows).map(|row| (f64::from(row), f64::from(row + 1))) {
            let below = if front == 0.0 { foot } else { front };
            face([[0.0, front, back], [0.0, back, back], [end, back, back], [end, front, back]]);
            face([
                [0.0, front, below],
                [0.0, front, back],
                [end, front, back],
                [end, front, below],
            ]);
            face([[0.0, front, foot], [0.0, back, foot], [0.0, back, back], [0.0, front, back]]);
            face([[end, back, foot], [end, front, foot], [end, front, back], [end, back, back]]);
        }
        face([[0.0, top, foot], [end, top, foot], [end, top, top], [0.0, top, top]]);
        (origin, Mesh::new("stand", vec![part]))
    }
}

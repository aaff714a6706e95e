//! Takes a primitive apart into convex faces, cuts those, and puts them together again. The second
//! texture coordinates are not carried along.

use rustc_hash::FxHashMap;

use crate::{Primitive, Vertex};

/// Twice the area of the smallest triangle that is kept, in m².
const MIN_DOUBLED_AREA: f32 = 1e-7;

impl Primitive {
    /// Its triangles. Two in a row that form a flat convex quad are one face, which a cut divides
    /// into fewer pieces.
    pub fn faces(&self) -> impl Iterator<Item = Vec<Vertex>> + '_ {
        let mut triangles = self.triangles.iter().peekable();
        let vertex = |index: u32| self.vertices[index as usize];
        std::iter::from_fn(move || {
            let &[a, b, c] = triangles.next()?;
            let completes = |it: &&[u32; 3]| {
                it[..2] == [a, c] && is_flat_and_convex([a, b, c, it[2]].map(vertex))
            };
            let fourth = triangles.next_if(completes).map(|it| it[2]);
            Some([a, b, c].into_iter().chain(fourth).map(vertex).collect())
        })
    }

    /// Adds a convex face, without any of its triangles that have no area.
    pub fn add_face(&mut self, corners: &[Vertex]) {
        let first = self.vertices.len() as u32;
        let has_area = |&last: &usize| {
            let [a, b, c] = [0, last - 1, last].map(|it| corners[it].position);
            (b - a).cross(c - a).length() > MIN_DOUBLED_AREA
        };
        let fan = (2..corners.len()).filter(has_area).map(|last| first + last as u32);
        self.triangles.extend(fan.map(|last| [first, last - 1, last]));
        self.vertices.extend(corners);
    }

    /// Merges equal vertices, and drops those that no triangle uses.
    pub fn weld(&mut self) {
        let (old, mut known) = (std::mem::take(&mut self.vertices), FxHashMap::default());
        for index in self.triangles.as_flattened_mut() {
            let vertex @ Vertex { position, normal, uv, tint } = old[*index as usize];
            let bits = [position, normal, uv.extend(0.0)].map(|it| it.to_array().map(f32::to_bits));
            *index = *known.entry((bits, tint)).or_insert_with(|| {
                self.vertices.push(vertex);
                self.vertices.len() as u32 - 1
            });
        }
    }
}

fn is_flat_and_convex(corners: [Vertex; 4]) -> bool {
    /// The greatest distance of the fourth corner from the plane of the others, in metres.
    const FLATNESS: f32 = 1e-3;
    let [a, b, c, d] = corners.map(|it| it.position);
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let turns = [[b, c, d], [c, d, a], [d, a, b]].map(|[p, q, r]| (q - p).cross(r - q).dot(normal));
    (d - a).dot(normal).abs() < FLATNESS && turns.iter().all(|&turn| turn > 0.0)
}

/// The part of a convex face in which `depth` is not negative. It must be linear across the face.
pub fn clip_face(corners: &[Vertex], depth: impl Fn(&Vertex) -> f32) -> Vec<Vertex> {
    let mut kept = Vec::new();
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        kept.extend((depth(from) >= 0.0).then_some(*from));
        if depth(from) * depth(to) < 0.0 {
            // Starting at the same end makes two faces cut their common edge at the same point.
            let is_first = from.position.to_array() < to.position.to_array();
            let (a, b) = if is_first { (from, to) } else { (to, from) };
            let share = depth(a) / (depth(a) - depth(b));
            let tint =
                |it: usize| f32::from(a.tint[it]) * (1.0 - share) + f32::from(b.tint[it]) * share;
            kept.push(Vertex {
                position: a.position + (b.position - a.position) * share,
                normal: (a.normal + (b.normal - a.normal) * share).normalize_or(a.normal),
                uv: a.uv + (b.uv - a.uv) * share,
                tint: [0, 1, 2].map(|it| tint(it).round() as u8),
            });
        }
    }
    kept
}

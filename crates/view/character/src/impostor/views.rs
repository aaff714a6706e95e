//! Chooses the pictures that a character needs, and gives each a place in the atlas.

use glam::{Vec2, Vec3, vec2, vec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Cell, Impostors, Reel};
use crate::clip::frame_count;
use crate::{Character, Clip, Error, Motion, Vertex};

/// McDonnell's viewers saw no jumps at 17 degrees a view, or 9 for a wide and thin figure.
const VIEWS: [u32; 2] = [22, 40];
/// A figure is wide and thin if its plan is this many times as long as it is broad.
const THIN: f32 = 2.6;
/// Nor did they see gaps at this many frames a second.
const FRAME_RATE: f32 = 16.0;
/// Texels along the figure's greatest extent.
const TEXELS: f32 = 74.0;
/// A resting figure that moves less than this many texels has a single frame.
const STILL_TEXELS: f32 = 2.5;
const ALIGNMENT: u16 = 1 << (Impostors::LEVELS - 1);
/// One character's share of the atlas, which is 88 MB. Long clips get coarser texels to fit it.
const MOST_ROWS: u32 = 2048;
/// With fewer texels than this a figure is no longer itself.
const LEAST_TEXELS: f32 = 12.0;

/// One posed mesh, and the cells of it that must be drawn.
pub(super) struct Sitting {
    pub vertices: Vec<Vertex>,
    pub reel: usize,
    /// Places in the reel.
    pub cells: Vec<usize>,
}

/// Impostors with their cells laid out and no texels yet, what to draw, and the atlas's height.
pub(super) fn plan(character: &Character) -> Result<(Impostors, Vec<Sitting>, u32), Error> {
    let mut texels = TEXELS;
    while texels >= LEAST_TEXELS {
        let planned = plan_with(character, texels);
        let rows = planned.2;
        if rows <= MOST_ROWS {
            return Ok(planned);
        }
        // Cells are padded, so the rows fall a little slower than the square of the texels.
        texels *= (MOST_ROWS as f32 / rows as f32).sqrt() * 0.95;
    }
    Err(Error::TooManyFrames)
}

fn plan_with(character: &Character, texels: f32) -> (Impostors, Vec<Sitting>, u32) {
    let standing = character.posed(character.lightest(), character.clip(Motion::Idle), 0.0);
    let bounds: flaneur_asset::Bounds = standing.iter().map(|it| it.position).collect();
    let size = bounds.max - bounds.min;
    let (long, broad) = (size.x.max(size.y), size.x.min(size.y));
    let mut impostors = Impostors {
        texel: size.max_element() / texels,
        centre: bounds.max.z / 2.0,
        thickness: (long + broad) * 0.35,
        views: VIEWS[usize::from(long > THIN * broad)],
        reels: Vec::new(),
        levels: Vec::new(),
    };
    let (mut sittings, mut mirrors) = (Vec::new(), Vec::new());
    for (reel, clip) in character.clips.iter().enumerate() {
        let (poses, is_symmetric) = poses(character, clip, impostors.texel);
        let count = impostors.cells_per_frame();
        let frames = poses.len() as u32;
        let crop = |at: u32| crop(&impostors, &poses[(at / count) as usize], at % count);
        let cells = (0..frames * count).into_par_iter().map(crop).collect();
        for (frame, vertices) in (0..).zip(poses) {
            let mut sitting = Sitting { vertices, reel, cells: Vec::new() };
            for cell in 0..count {
                let (at, view) = ((frame * count + cell) as usize, impostors.place_of(cell).1);
                if is_symmetric && view > impostors.views / 2 {
                    // The other side looks the same half a cycle later.
                    let twin =
                        (frame + frames / 2) % frames * count + cell + impostors.views - 2 * view;
                    mirrors.push((reel, at, twin as usize));
                } else {
                    sitting.cells.push(at);
                }
            }
            sittings.push(sitting);
        }
        impostors.reels.push(Reel { motion: clip.motion, frames, cells });
    }
    let height = shelve(&mut impostors.reels, &sittings);
    for (reel, at, twin) in mirrors {
        let cells = &mut impostors.reels[reel].cells;
        cells[at] = Cell { is_mirrored: true, ..cells[twin] };
    }
    (impostors, sittings, height)
}

/// The mesh in each frame of a clip's reel, and whether the second half mirrors the first.
fn poses(character: &Character, clip: &Clip, texel: f32) -> (Vec<Vec<Vertex>>, bool) {
    let is_still = !clip.motion.travels() && character.sway(clip) < STILL_TEXELS * texel;
    let frames = if is_still { 1 } else { frame_count(clip.seconds, FRAME_RATE) };
    let at = |frame| character.posed(character.lightest(), clip, frame as f32 / frames as f32);
    let poses: Vec<_> = (0..frames).map(at).collect();
    let is_symmetric = character.textures.is_empty()
        && clip.cloth.is_empty()
        && (0..frames.div_ceil(2))
            .all(|it| are_mirrored(&poses[it], &poses[it + frames / 2], texel / 2.0));
    (poses, is_symmetric)
}

/// Whether each vertex of one has a vertex of the same paint near its mirror image in the other.
fn are_mirrored(one: &[Vertex], other: &[Vertex], tolerance: f32) -> bool {
    let key = |vertex: &Vertex, at: Vec3| {
        (
            (at / tolerance).floor().as_ivec3(),
            vertex.dye,
            (vertex.dye == 0).then_some(vertex.color.map(|it| it / 64)),
        )
    };
    let shifts =
        (0..8).map(|it| vec3((it & 1) as f32, (it >> 1 & 1) as f32, (it >> 2) as f32) - 0.5);
    let near: FxHashSet<_> = shifts
        .flat_map(|shift| other.iter().map(move |it| key(it, it.position + shift * tolerance)))
        .collect();
    // A button or a lock of hair is smaller than a texel.
    let strays =
        one.iter().filter(|it| !near.contains(&key(it, it.position * vec3(1.0, -1.0, 1.0))));
    strays.count() * 50 <= one.len()
}

/// The least cell that holds a view.
fn crop(impostors: &Impostors, vertices: &[Vertex], cell: u32) -> Cell {
    let [right, up, _] = impostors.axes(cell);
    let seen = vertices.iter().map(|vertex| {
        let from_centre = vertex.position - Vec3::Z * impostors.centre;
        vec2(from_centre.dot(right), from_centre.dot(up)) / impostors.texel
    });
    let (low, high) =
        seen.fold((Vec2::MAX, Vec2::MIN), |(low, high), it| (low.min(it), high.max(it)));
    let (low, high) = ((low - 0.01).round(), (high + 0.01).round());
    let size = (high - low)
        .to_array()
        .map(|it| (it.clamp(1.0, 4096.0) as u16).next_multiple_of(ALIGNMENT));
    Cell { size, offset: [low.x as i16, high.y as i16], ..Cell::default() }
}

/// Lays the cells out in rows, tallest first, and returns the height that they take.
fn shelve(reels: &mut [Reel], sittings: &[Sitting]) -> u32 {
    let drawn = sittings.iter().flat_map(|it| it.cells.iter().map(|&cell| (it.reel, cell)));
    let mut drawn: Vec<_> = drawn.collect();
    drawn.sort_by_key(|&(reel, cell)| std::cmp::Reverse(reels[reel].cells[cell].size[1]));
    let (mut x, mut y, mut bottom) = (0, 0, 0);
    for (reel, cell) in drawn {
        let cell = &mut reels[reel].cells[cell];
        let [width, height] = cell.size.map(u32::from);
        if x + width > Impostors::ATLAS_WIDTH {
            (x, y) = (0, bottom);
        }
        cell.corner = [x as u16, y as u16];
        (x, bottom) = (x + width, bottom.max(y + height));
    }
    bottom
}

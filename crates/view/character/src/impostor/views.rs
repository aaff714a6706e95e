//! Chooses the views and frames that a character's impostors need, and packs them into the atlas.

use glam::{Vec2, Vec3, vec2, vec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Cell, ImpostorClip, Impostors};
use crate::clip::frame_count;
use crate::{Character, Clip, Error, Motion, Vertex};

/// The views per ring for an ordinary figure, and for a wide and thin one. In McDonnell's
/// experiments, viewers saw no popping at 17° and 9° per view respectively.
const VIEWS: [u32; 2] = [22, 40];
/// A figure counts as wide and thin if its aspect ratio in plan view exceeds this.
const THIN: f32 = 2.6;
/// Frames per second. In the same experiments, viewers saw smooth motion at this rate.
const FRAME_RATE: f32 = 16.0;
/// The number of texels along the figure's greatest extent.
const TEXELS: f32 = 74.0;
/// An idle or sitting figure that moves less than this many texels gets a single frame.
const STILL_TEXELS: f32 = 2.5;
/// Cell sizes are multiples of this, so that cells stay separate at every mip level.
const ALIGNMENT: u16 = 1 << (Impostors::LEVELS - 1);
/// The greatest height of one character's atlas, which then takes 88 MB. Long clips get coarser
/// texels to fit.
const MAX_ROWS: u32 = 2048;
/// The fewest texels along a figure at which it is still recognisable.
const MIN_TEXELS: f32 = 12.0;

/// One posed mesh, and the cells that must be rendered from it.
pub(super) struct BakeFrame {
    pub vertices: Vec<Vertex>,
    pub impostor_clip: usize,
    /// Indices into the clip's cells.
    pub cells: Vec<usize>,
}

/// Lays out a character's atlas. Returns the impostors without texels, the frames to render, and
/// the atlas's height.
pub(super) fn plan(character: &Character) -> Result<(Impostors, Vec<BakeFrame>, u32), Error> {
    let mut texels = TEXELS;
    while texels >= MIN_TEXELS {
        let planned = plan_with(character, texels);
        let rows = planned.2;
        if rows <= MAX_ROWS {
            return Ok(planned);
        }
        // Cells are padded, so the height shrinks a little more slowly than the square of the
        // resolution.
        texels *= (MAX_ROWS as f32 / rows as f32).sqrt() * 0.95;
    }
    Err(Error::TooManyFrames)
}

fn plan_with(character: &Character, texels: f32) -> (Impostors, Vec<BakeFrame>, u32) {
    let standing = character.posed(character.coarsest_mesh(), character.clip(Motion::Idle), 0.0);
    let bounds: flaneur_asset::Bounds = standing.iter().map(|it| it.position).collect();
    let size = bounds.max - bounds.min;
    let (long, broad) = (size.x.max(size.y), size.x.min(size.y));
    let mut impostors = Impostors {
        texel: size.max_element() / texels,
        centre: bounds.max.z / 2.0,
        thickness: (long + broad) * 0.35,
        views: VIEWS[usize::from(long > THIN * broad)],
        clips: Vec::new(),
        levels: Vec::new(),
    };
    let (mut bake_frames, mut mirrors) = (Vec::new(), Vec::new());
    for (impostor_clip, clip) in character.clips.iter().enumerate() {
        let (poses, is_symmetric) = poses(character, clip, impostors.texel);
        let count = impostors.cells_per_frame();
        let frames = poses.len() as u32;
        let crop = |at: u32| crop(&impostors, &poses[(at / count) as usize], at % count);
        let cells = (0..frames * count).into_par_iter().map(crop).collect();
        for (frame, vertices) in (0..).zip(poses) {
            let mut bake_frame = BakeFrame { vertices, impostor_clip, cells: Vec::new() };
            for cell in 0..count {
                let (at, view) = ((frame * count + cell) as usize, impostors.ring_and_view(cell).1);
                if is_symmetric && view > impostors.views / 2 {
                    // The opposite view, half a cycle later, is the mirror image of this one.
                    let twin =
                        (frame + frames / 2) % frames * count + cell + impostors.views - 2 * view;
                    mirrors.push((impostor_clip, at, twin as usize));
                } else {
                    bake_frame.cells.push(at);
                }
            }
            bake_frames.push(bake_frame);
        }
        impostors.clips.push(ImpostorClip { motion: clip.motion, frames, cells });
    }
    let height = pack_shelves(&mut impostors.clips, &bake_frames);
    for (impostor_clip, at, twin) in mirrors {
        let cells = &mut impostors.clips[impostor_clip].cells;
        cells[at] = Cell { is_mirrored: true, ..cells[twin] };
    }
    (impostors, bake_frames, height)
}

/// Returns the posed mesh for each impostor frame of a clip, and whether the second half of the
/// cycle mirrors the first.
fn poses(character: &Character, clip: &Clip, texel: f32) -> (Vec<Vec<Vertex>>, bool) {
    let is_still =
        !clip.motion.travels() && character.max_displacement(clip) < STILL_TEXELS * texel;
    let frames = if is_still { 1 } else { frame_count(clip.seconds, FRAME_RATE) };
    let at = |frame| character.posed(character.coarsest_mesh(), clip, frame as f32 / frames as f32);
    let poses: Vec<_> = (0..frames).map(at).collect();
    let is_symmetric = character.textures.is_empty()
        && clip.cloth.is_empty()
        && (0..frames.div_ceil(2))
            .all(|it| are_mirrored(&poses[it], &poses[it + frames / 2], texel / 2.0));
    (poses, is_symmetric)
}

/// Whether nearly every vertex of `one` has a vertex of the same colour near its mirror image in
/// `other`.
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
    // Allow 2% of mismatches: a button or a lock of hair is smaller than a texel.
    let strays =
        one.iter().filter(|it| !near.contains(&key(it, it.position * vec3(1.0, -1.0, 1.0))));
    strays.count() * 50 <= one.len()
}

/// Returns the smallest cell that contains a view.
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

/// Shelf packing: lays the cells out in rows, tallest first, and returns the total height.
fn pack_shelves(clips: &mut [ImpostorClip], bake_frames: &[BakeFrame]) -> u32 {
    let drawn =
        bake_frames.iter().flat_map(|it| it.cells.iter().map(|&cell| (it.impostor_clip, cell)));
    let mut drawn: Vec<_> = drawn.collect();
    drawn.sort_by_key(|&(impostor_clip, cell)| {
        std::cmp::Reverse(clips[impostor_clip].cells[cell].size[1])
    });
    let (mut x, mut y, mut bottom) = (0, 0, 0);
    for (impostor_clip, cell) in drawn {
        let cell = &mut clips[impostor_clip].cells[cell];
        let [width, height] = cell.size.map(u32::from);
        if x + width > Impostors::ATLAS_WIDTH {
            (x, y) = (0, bottom);
        }
        cell.corner = [x as u16, y as u16];
        (x, bottom) = (x + width, bottom.max(y + height));
    }
    bottom
}

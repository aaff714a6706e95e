//! Generates the mip levels of an atlas.

use rayon::prelude::*;

use super::Impostors;

/// The mask of a texel's dye.
const DYE: u32 = 0xf << 12;
/// The lowest bit and the width of each field that can be averaged. The first three (the normal and
/// the shade) always can. The last two can only in a texel without a dye, where they hold colour.
const AVERAGED_FIELDS: [(u32, u32); 5] = [(0, 6), (6, 6), (21, 6), (16, 5), (27, 5)];

pub(super) fn levels(first: Vec<u32>) -> Vec<Vec<u32>> {
    let mut levels = vec![first];
    for level in 1..Impostors::LEVELS as usize {
        let width = Impostors::ATLAS_WIDTH as usize >> (level - 1);
        let halved = levels[level - 1].par_chunks(2 * width).flat_map_iter(|rows| {
            let square = move |x: usize| [0, width + 1, 1, width].map(|step| rows[2 * x + step]);
            (0..width / 2).map(square).map(merge)
        });
        levels.push(halved.collect());
    }
    levels
}

/// Merges four texels into one: it takes the most common dye, and the mean of the texels that have
/// it.
fn merge(texels: [u32; 4]) -> u32 {
    let filled = || texels.into_iter().filter(|&it| it != Impostors::EMPTY);
    // Keep half of the half-covered squares, so that a figure's area stays the same.
    if filled().count() + usize::from(texels[0] != Impostors::EMPTY) < 3 {
        return Impostors::EMPTY;
    }
    let alike = |one: u32| filled().filter(move |it| it & DYE == one & DYE);
    let chosen = filled().max_by_key(|&it| alike(it).count()).unwrap_or(Impostors::EMPTY);
    let count = alike(chosen).count() as u32;
    let fields = &AVERAGED_FIELDS[..if chosen & DYE == 0 { 5 } else { 3 }];
    fields.iter().fold(chosen, |texel, &(shift, bits)| {
        let mask = (1 << bits) - 1;
        let sum: u32 = alike(chosen).map(|it| it >> shift & mask).sum();
        texel & !(mask << shift) | ((sum + count / 2) / count) << shift
    })
}

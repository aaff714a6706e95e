//! The smaller levels of an atlas.

use rayon::prelude::*;

use super::Impostors;

const DYE: u32 = 0xf << 12;
/// The lowest bit and the width of the fields that can be averaged: the normal and the shade, and
/// without a dye the rest of the colour too.
const SMOOTH: [(u32, u32); 5] = [(0, 6), (6, 6), (21, 6), (16, 5), (27, 5)];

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

/// One texel for four: of the commonest dye, with the mean of the texels that have it.
fn merge(texels: [u32; 4]) -> u32 {
    let filled = || texels.into_iter().filter(|&it| it != Impostors::EMPTY);
    // Half of the half-filled squares are kept, so that a figure keeps its area.
    if filled().count() + usize::from(texels[0] != Impostors::EMPTY) < 3 {
        return Impostors::EMPTY;
    }
    let alike = |one: u32| filled().filter(move |it| it & DYE == one & DYE);
    let chosen = filled().max_by_key(|&it| alike(it).count()).unwrap_or(Impostors::EMPTY);
    let count = alike(chosen).count() as u32;
    let fields = &SMOOTH[..if chosen & DYE == 0 { 5 } else { 3 }];
    fields.iter().fold(chosen, |texel, &(shift, bits)| {
        let mask = (1 << bits) - 1;
        let sum: u32 = alike(chosen).map(|it| it >> shift & mask).sum();
        texel & !(mask << shift) | ((sum + count / 2) / count) << shift
    })
}

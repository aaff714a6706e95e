//! Lossless compression of a tile.
//!
//! Each value is predicted from its west, south and south-west neighbours, which is exact on any
//! plane. The residuals are stored as zigzag varints, with runs of zeros replaced by their length,
//! and the result is deflated. An empty tile takes no bytes, and a level one about a dozen.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use crate::tile::{Layer, MAX_LAYERS, TILE, TILE_CELLS, Tile};

/// The number of values in a row of a tile.
const ROW: usize = TILE as usize;
/// The most values in a tile.
const MAX_VALUES: usize = MAX_LAYERS * TILE_CELLS;
/// The most bytes that a residual and the run length before it can take.
const MAX_VALUE_BYTES: usize = 6;

pub(crate) fn pack(tile: &Tile) -> Vec<u8> {
    if tile.planes.is_empty() {
        return Vec::new();
    }
    let (mut bytes, mut zeros) = (Vec::new(), 0);
    let mut south = [Layer(0); ROW];
    for row in tile.planes.chunks_exact(ROW) {
        let mut last_rise = 0;
        for (value, below) in row.iter().zip(&south) {
            let rise = value.0.wrapping_sub(below.0);
            let residual = rise.wrapping_sub(last_rise);
            last_rise = rise;
            if residual == 0 {
                zeros += 1;
            } else {
                write_varint(&mut bytes, std::mem::take(&mut zeros));
                write_varint(&mut bytes, ((residual << 1) ^ (residual >> 31)) as u32);
            }
        }
        south.copy_from_slice(row);
    }
    write_varint(&mut bytes, zeros);
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(4));
    // Writing to memory cannot fail.
    encoder.write_all(&bytes).and_then(|()| encoder.finish()).unwrap_or_default()
}

/// Decompresses a tile. Returns `None` if the bytes are not a valid tile.
pub(crate) fn unpack(packed: &[u8]) -> Option<Tile> {
    if packed.is_empty() {
        return Some(Tile::default());
    }
    let mut bytes = Vec::new();
    let max_bytes = (MAX_VALUES * MAX_VALUE_BYTES) as u64;
    DeflateDecoder::new(packed).take(max_bytes).read_to_end(&mut bytes).ok()?;
    let (mut rest, mut planes) = (bytes.into_iter(), Vec::with_capacity(TILE_CELLS));
    while let Some(zeros) = read_varint(&mut rest) {
        let length = Some(planes.len() + zeros as usize).filter(|&it| it <= MAX_VALUES)?;
        planes.resize(length, Layer(0));
        planes.extend(read_varint(&mut rest).map(|it| Layer((it >> 1) as i32 ^ -(it as i32 & 1))));
    }
    let mut south = [Layer(0); ROW];
    for row in planes.chunks_exact_mut(ROW) {
        let mut rise = 0_i32;
        for (value, below) in row.iter_mut().zip(&south) {
            rise = rise.wrapping_add(value.0);
            value.0 = below.0.wrapping_add(rise);
        }
        south.copy_from_slice(row);
    }
    planes.shrink_to_fit();
    planes.len().is_multiple_of(TILE_CELLS).then_some(Tile { planes })
}

fn write_varint(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read_varint(bytes: &mut impl Iterator<Item = u8>) -> Option<u32> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = bytes.next()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_tile_round_trips_and_truncated_bytes_do_not_panic() {
        let mut rng = fastrand::Rng::with_seed(1);
        for spread in [1, 5, 1 << 20, i32::MAX] {
            let planes = (0..2 * TILE_CELLS).map(|_| Layer(rng.i32(-spread..spread))).collect();
            let tile = Tile { planes };
            let mut packed = pack(&tile);
            assert_eq!(unpack(&packed), Some(tile));
            packed.truncate(packed.len() / 2);
            assert!(unpack(&packed).is_none_or(|it| it.planes.len().is_multiple_of(TILE_CELLS)));
        }
    }
}

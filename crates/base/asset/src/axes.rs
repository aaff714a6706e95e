//! Converts between the local frame (z up) and the files' frame (Y up). File (X, Y, Z) is local (X,
//! -Z, Y).

use std::ops::Neg;

pub(crate) fn file_from_local<T: Neg<Output = T>>([x, y, z]: [T; 3]) -> [T; 3] {
    [x, z, -y]
}

pub(crate) fn local_from_file<T: Neg<Output = T>>([x, y, z]: [T; 3]) -> [T; 3] {
    [x, -z, y]
}

/// Converts scale factors. They have no direction, so the same swap works both ways.
pub(crate) fn swap_scale([x, y, z]: [f32; 3]) -> [f32; 3] {
    [x, z, y]
}

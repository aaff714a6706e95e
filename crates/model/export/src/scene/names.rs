//! Names nodes by their position, so that an edit elsewhere does not rename them.
//!
//! No name has a hyphen, because Godot reads a suffix after a hyphen as an import hint.

use std::collections::HashMap;

use glam::DVec3;

/// Returns a name such as `ground_e3_s1`.
pub(super) fn position_name(prefix: &str, [east, north]: [i64; 2]) -> String {
    let (x, y) = (if east < 0 { 'w' } else { 'e' }, if north < 0 { 's' } else { 'n' });
    format!("{prefix}_{x}{}_{y}{}", east.abs(), north.abs())
}

/// Names nodes by their position in decimetres. A counter is appended where two share a position.
#[derive(Default)]
pub(super) struct PositionNames(HashMap<String, usize>);

impl PositionNames {
    pub fn name(&mut self, prefix: &str, at: DVec3) -> String {
        let name = position_name(prefix, (at.truncate() * 10.0).round().as_i64vec2().to_array());
        let uses = self.0.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}_{uses}") }
    }
}

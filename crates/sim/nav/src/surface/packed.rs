//! Lays the surface out as `shaders/surface.wgsl` reads it.

use super::gaps::{COARSE_STEP, FINE_STEP, FINE_STEPS};
use super::walls::{EDGE_ON, OVERSHOOT};
use super::{NearWalls, Sheet, Surface, Triangle};
use crate::packed::{PackedSurface, Quad, declare, pair};
use crate::{Fixed, Footing};

const SHADERS: [&str; 3] = [
    include_str!("../shaders/surface.wgsl"),
    include_str!("../shaders/funnel.wgsl"),
    include_str!("../shaders/lanes.wgsl"),
];

impl Triangle {
    fn packed(&self) -> [Quad; 4] {
        let ([a, b, c], [first, second, third]) = (self.corners, self.across.map(|it| it.0));
        let facts = u32::from(self.wall_packs)
            | u32::from(self.near_joint) << 16
            | u32::from(self.too_narrow) << 17
            | (self.footing as u32) << 24;
        let ([za, zb, zc], [ra, rb, rc]) = (self.heights.map(f32::to_bits), self.room);
        [
            pair([a, b]),
            [c.x.cast_unsigned(), c.y.cast_unsigned(), self.first_wall_pack, self.sheet],
            [first, second, third, facts],
            [za, zb, zc, u32::from_le_bytes([ra, rb, rc, 0])],
        ]
    }
}

impl Surface {
    /// Itself, for a shader.
    #[doc(hidden)]
    pub fn packed(&self) -> PackedSurface {
        let sheet = |sheet: &Sheet| {
            let belt = sheet.conveyance().and_then(|id| self[id].belt_speed()).unwrap_or(0.0);
            let conveyance = sheet.conveyance().map_or(0, |id| id.0 + 1);
            [
                conveyance,
                belt.to_bits(),
                sheet.is_plain().into(),
                sheet.level.cast_unsigned().into(),
            ]
        };
        let mut packed = PackedSurface { shader: SHADERS.concat(), ..PackedSurface::default() };
        packed.quads.extend(self.triangles.iter().flat_map(Triangle::packed));
        packed.append("FIRST_WALL", self.walls.iter().flat_map(|pack| pack.packed()));
        packed.append("FIRST_SHEET", self.sheets.iter().map(sheet));
        self.lanes.pack(&mut packed);
        crate::route::declare_constants(&mut packed);

        declare!(packed, COARSE_STEP, FINE_STEP, FINE_STEPS, EDGE_ON, OVERSHOOT);
        packed.declare("PER_METRE", Fixed::PER_METRE as f32);
        packed.declare("WALL_REACH", NearWalls::REACH);
        packed.declare("MOST_WALLS", NearWalls::MOST);
        for footing in
            [Footing::Pavement, Footing::Steps, Footing::Escalator, Footing::Lift, Footing::Gate]
        {
            packed.declare(&format!("{footing:?}").to_uppercase(), footing as u32);
        }
        packed
    }
}

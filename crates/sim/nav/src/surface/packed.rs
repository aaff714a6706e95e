//! Lays the surface out as `shaders/surface.wgsl` reads it.

use super::gaps::{COARSE_STEP, FINE_STEP, FINE_STEPS};
use super::walls::{EDGE_ON, OVERSHOOT};
use super::{NearWalls, Surface, TileRules, Triangle};
use crate::packed::{PackedSurface, Quad, declare, pair};
use crate::{Fixed, GroundType};

/// The WGSL that reads a packed surface.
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
            | (self.ground_type as u32) << 24;
        let ([za, zb, zc], [ra, rb, rc]) = (self.heights.map(f32::to_bits), self.room);
        [
            pair([a, b]),
            [c.x.cast_unsigned(), c.y.cast_unsigned(), self.first_wall_pack, self.tile],
            [first, second, third, facts],
            [za, zb, zc, u32::from_le_bytes([ra, rb, rc, 0])],
        ]
    }
}

impl Surface {
    /// Packs the surface for a shader.
    #[doc(hidden)]
    pub fn packed(&self) -> PackedSurface {
        let tile = |tile: &TileRules| {
            let belt = tile
                .connector()
                .and_then(|id| self.connectors.get(id.0 as usize)?.belt_speed())
                .unwrap_or(0.0);
            let connector = tile.connector().map_or(0, |id| id.0 + 1);
            [connector, belt.to_bits(), tile.is_plain().into(), tile.level.cast_unsigned().into()]
        };
        let mut packed = PackedSurface { shader: SHADERS.concat(), ..PackedSurface::default() };
        packed.quads.extend(self.triangles.iter().flat_map(Triangle::packed));
        packed.append("FIRST_WALL", self.walls.iter().flat_map(|pack| pack.packed()));
        packed.append("FIRST_TILE", self.tiles.iter().map(|it| tile(&it.outline.rules)));
        self.lanes.pack(&mut packed);
        crate::route::declare_constants(&mut packed);

        declare!(packed, COARSE_STEP, FINE_STEP, FINE_STEPS, EDGE_ON, OVERSHOOT);
        packed.declare("PER_METRE", Fixed::PER_METRE as f32);
        packed.declare("WALL_REACH", NearWalls::REACH);
        packed.declare("MOST_WALLS", NearWalls::MOST);
        for ground_type in [
            GroundType::Pavement,
            GroundType::Steps,
            GroundType::Escalator,
            GroundType::Lift,
            GroundType::Gate,
        ] {
            packed.declare(&format!("{ground_type:?}").to_uppercase(), ground_type as u32);
        }
        packed
    }
}

//! The surface and corridors as arrays of 32-bit words, with the shader code that reads them. No
//! graphics library is needed to make them.

use crate::Fixed;

/// Four 32-bit words, which a shader loads as one `vec4u`.
pub type Quad = [u32; 4];

/// A surface in the layout that shaders read.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PackedSurface {
    /// Its triangles, walls and lanes.
    pub quads: Vec<Quad>,
    /// WGSL that traces lines, finds walls and follows corridors. It reads those quads through
    /// `fn ground(u32) -> vec4u`, and one [packed corridor](crate::Corridor::packed) through
    /// `fn corridor_quad(u32) -> vec4u`.
    pub shader: String,
}

impl PackedSurface {
    /// Declares a constant in the shader.
    pub fn declare(&mut self, name: &str, value: impl std::fmt::Debug) {
        self.shader += &format!("const {name} = {value:?};\n");
    }

    /// Appends quads, and declares the index of the first as the constant `name`.
    pub(crate) fn append(&mut self, name: &str, quads: impl IntoIterator<Item = Quad>) {
        self.shader += &format!("const {name} = {}u;\n", self.quads.len());
        self.quads.extend(quads);
    }

    /// Appends an area's outline. Returns the index of its first edge and the number of edges.
    pub fn add_outline(&mut self, area: &crate::Area) -> [u32; 2] {
        let first = self.quads.len();
        self.quads.extend(area.outline.iter().copied().map(pair));
        [first, area.outline.len()].map(|it| it as u32)
    }
}

pub(crate) fn pair([a, b]: [Fixed; 2]) -> Quad {
    [a.x, a.y, b.x, b.y].map(i32::cast_unsigned)
}

/// Declares constants in a shader under their own names.
macro_rules! declare {
    ($packed:expr, $($name:ident),+) => { $($packed.declare(stringify!($name), $name);)+ };
}
pub(crate) use declare;

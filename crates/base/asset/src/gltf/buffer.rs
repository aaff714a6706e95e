//! A glTF's binary data, with the views and accessors that describe it.
//!
//! A town has a million views and accessors, so they are written directly as text.

use std::fmt::{Display, Write};

use glam::Vec3;
use serde_json::{Value, json};

use crate::axes::file_from_local;
use crate::{Bounds, Primitive, Vertex};

// The OpenGL constants that glTF uses.
const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The entries of a JSON array, one to a line.
#[derive(Default)]
pub(super) struct List {
    pub text: String,
    pub count: usize,
}

impl List {
    /// Returns the entry's index.
    pub fn push(&mut self, entry: impl Display) -> usize {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{}\n{entry}", if self.count == 0 { "" } else { "," });
        self.count += 1;
        self.count - 1
    }
}

#[derive(Default)]
pub(super) struct Buffer {
    pub data: Vec<u8>,
    pub views: List,
    pub accessors: List,
}

impl Buffer {
    /// Adds a primitive's vertices, and returns its `attributes`.
    pub fn attributes(&mut self, primitive: &Primitive) -> Value {
        let vertices = &primitive.vertices;
        let normals = vertices.iter().map(|vertex| file_from_local(vertex.normal.to_array()));
        let mut attributes = json!({
            "POSITION": self.positions(vertices.iter().map(|vertex| vertex.position)),
            "NORMAL": self.floats(normals, ""),
            "TEXCOORD_0": self.floats(vertices.iter().map(|vertex| vertex.uv.to_array()), ""),
        });
        if vertices.iter().any(|vertex| vertex.tint != Vertex::UNTINTED) {
            let colors = vertices.iter().map(|&Vertex { tint: [r, g, b], .. }| [r, g, b, 255]);
            let view = self.view(colors, Some(ARRAY_BUFFER));
            attributes["COLOR_0"] = json!(self.accessor(
                view,
                UNSIGNED_BYTE,
                "VEC4",
                vertices.len(),
                r#","normalized":true"#
            ));
        }
        attributes
    }

    /// Adds points with their bounds, and returns their accessor.
    pub fn positions(&mut self, points: impl ExactSizeIterator<Item = Vec3> + Clone) -> usize {
        let positions = points.map(|point| file_from_local(point.to_array()));
        let Bounds { min, max } = positions.clone().map(Vec3::from).collect();
        let limits = format!(r#","min":{},"max":{}"#, json!(min.to_array()), json!(max.to_array()));
        self.floats(positions, &limits)
    }

    /// Adds each vertex's joints and weights, and returns the two accessors.
    pub fn joint_weights(&mut self, joint_weights: &[([u8; 4], [f32; 4])]) -> [usize; 2] {
        // glTF requires an unused joint to be 0, and the weights to add up to exactly 1.
        let joints = joint_weights.iter().map(|(joints, weights)| {
            [0, 1, 2, 3].map(|it| if weights[it] > 0.0 { joints[it] } else { 0 })
        });
        let weights = joint_weights.iter().map(|&(_, [_, b, c, d])| [1.0 - b - c - d, b, c, d]);
        let view = self.view(joints, Some(ARRAY_BUFFER));
        [
            self.accessor(view, UNSIGNED_BYTE, "VEC4", joint_weights.len(), ""),
            self.floats(weights, ""),
        ]
    }

    /// Adds data other than vertex attributes, such as keyframes, and returns its accessor.
    pub fn keys<const N: usize>(&mut self, rows: &[[f32; N]], shape: &str, more: &str) -> usize {
        let view = self.view(rows.as_flattened().iter().map(|it| it.to_le_bytes()), None);
        self.accessor(view, FLOAT, shape, rows.len(), more)
    }

    /// Adds a primitive's triangles, and returns their accessor.
    pub fn indices(&mut self, primitive: &Primitive) -> usize {
        let (indices, target) = (primitive.triangles.as_flattened(), Some(ELEMENT_ARRAY_BUFFER));
        // The greatest index of a type means primitive restart, so it cannot name a vertex.
        let (component, view) = if primitive.vertices.len() < usize::from(u16::MAX) {
            (UNSIGNED_SHORT, self.view(indices.iter().map(|&it| (it as u16).to_le_bytes()), target))
        } else {
            (UNSIGNED_INT, self.view(indices.iter().map(|it| it.to_le_bytes()), target))
        };
        self.accessor(view, component, "SCALAR", indices.len(), "")
    }

    /// Adds bytes, and returns their view.
    pub fn view(
        &mut self,
        pieces: impl IntoIterator<Item = impl AsRef<[u8]>>,
        target: Option<u32>,
    ) -> usize {
        let offset = self.data.len();
        pieces.into_iter().for_each(|piece| self.data.extend_from_slice(piece.as_ref()));
        let length = self.data.len() - offset;
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        let target = target.map(|target| format!(r#","target":{target}"#)).unwrap_or_default();
        self.views.push(format_args!(
            r#"{{"buffer":0,"byteOffset":{offset},"byteLength":{length}{target}}}"#
        ))
    }

    fn floats<const N: usize>(
        &mut self,
        rows: impl ExactSizeIterator<Item = [f32; N]>,
        more: &str,
    ) -> usize {
        let count = rows.len();
        let view = self.view(rows.flatten().map(f32::to_le_bytes), Some(ARRAY_BUFFER));
        self.accessor(view, FLOAT, format_args!("VEC{N}"), count, more)
    }

    /// Adds an accessor. `more` holds further JSON members, each preceded by a comma.
    fn accessor(
        &mut self,
        view: usize,
        component: u32,
        shape: impl Display,
        count: usize,
        more: &str,
    ) -> usize {
        self.accessors.push(format_args!(
            r#"{{"bufferView":{view},"componentType":{component},"type":"{shape}","count":{count}{more}}}"#
        ))
    }
}

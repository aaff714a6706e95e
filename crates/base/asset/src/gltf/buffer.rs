//! A glTF's binary data, with the views and accessors that describe it.
//!
//! A town has a million views and accessors, so they are written directly as text.

use std::fmt::{Display, Write};

use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::{BYTE, FLOAT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT, meshopt};
use crate::axes::file_from_local;
use crate::{Bounds, MapKind, Material, Primitive, Vertex};

// The OpenGL constants that glTF uses for the targets of a view.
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
    /// Whether vertices and indices are compressed, and normals and tangents quantised.
    pub is_compressed: bool,
    /// The bytes that the compressed views expand to.
    pub expanded_length: usize,
}

/// The member of an accessor whose integers stand for fractions.
const NORMALIZED: &str = r#","normalized":true"#;

impl Buffer {
    /// The file's `buffers`.
    pub fn entries(&self, uri: Option<String>) -> Value {
        let mut stored = json!({ "byteLength": self.data.len() });
        uri.into_iter().for_each(|uri| stored["uri"] = json!(uri));
        let expanded = json!({ "byteLength": self.expanded_length, "extensions": { meshopt::EXTENSIONS[0]: { "fallback": true } } });
        [stored, expanded].into_iter().filter(|it| it["byteLength"] != 0).collect()
    }

    /// Adds a primitive's vertices with what its material needs, and returns its `attributes`.
    pub fn attributes(&mut self, primitive: &Primitive, material: Option<&Material>) -> Value {
        let (vertices, map) = (&primitive.vertices, |kind| material?.map(kind));
        let mut attributes = json!({
            "POSITION": self.positions(vertices.iter().map(|vertex| vertex.position)),
            "NORMAL": self.directions::<3>(vertices.iter().map(|vertex| vertex.normal.extend(0.0))),
            "TEXCOORD_0": self.floats(vertices.iter().map(|vertex| vertex.uv.to_array()), ""),
        });
        let needs_second_uvs =
            MapKind::ALL.into_iter().filter_map(map).any(|it| it.uses_second_uvs);
        if needs_second_uvs || !primitive.second_uvs.is_empty() {
            let second = |(index, vertex): (usize, &Vertex)| {
                primitive.second_uvs.get(index).unwrap_or(&vertex.uv).to_array()
            };
            attributes["TEXCOORD_1"] =
                json!(self.floats(vertices.iter().enumerate().map(second), ""));
        }
        if let Some(normals) = map(MapKind::Normal) {
            attributes["TANGENT"] =
                json!(self.directions::<4>(primitive.tangents(normals).into_iter()));
        }
        if vertices.iter().any(|vertex| vertex.tint != Vertex::UNTINTED) {
            let colors = vertices.iter().flat_map(|&Vertex { tint: [r, g, b], .. }| [r, g, b, 255]);
            let view = self.vertex_view(&colors.collect::<Vec<_>>(), 4);
            attributes["COLOR_0"] =
                json!(self.accessor(view, UNSIGNED_BYTE, "VEC4", vertices.len(), NORMALIZED));
        }
        attributes
    }

    /// Adds the first `N` components of some unit vectors and their signs, and returns their accessor.
    fn directions<const N: usize>(
        &mut self,
        vectors: impl ExactSizeIterator<Item = Vec4>,
    ) -> usize {
        let rows =
            vectors.map(|it| Vec3::from(file_from_local(it.truncate().to_array())).extend(it.w));
        if !self.is_compressed {
            return self.floats::<N>(rows.map(|it| std::array::from_fn(|axis| it[axis])), "");
        }
        let count = rows.len();
        let bytes = rows
            .flat_map(|it| (it * 127.0).round().to_array().map(|it| (it as i8).cast_unsigned()));
        let view = self.vertex_view(&bytes.collect::<Vec<_>>(), 4);
        self.accessor(view, BYTE, format_args!("VEC{N}"), count, NORMALIZED)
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
        let view = self.vertex_view(&joints.flatten().collect::<Vec<_>>(), 4);
        [
            self.accessor(view, UNSIGNED_BYTE, "VEC4", joint_weights.len(), ""),
            self.floats(weights, ""),
        ]
    }

    /// Adds data other than vertex attributes, such as keyframes, and returns its accessor.
    pub fn keys<const N: usize>(&mut self, rows: &[[f32; N]], shape: &str, more: &str) -> usize {
        let view = self.plain_view(
            &rows.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>(),
        );
        self.accessor(view, FLOAT, shape, rows.len(), more)
    }

    /// Adds a primitive's triangles, and returns their accessor.
    pub fn indices(&mut self, primitive: &Primitive) -> usize {
        let (indices, vertices) = (primitive.triangles.as_flattened(), primitive.vertices.len());
        // The greatest index of a type means primitive restart, so it cannot name a vertex.
        let (component, size) =
            if vertices < usize::from(u16::MAX) { (UNSIGNED_SHORT, 2) } else { (UNSIGNED_INT, 4) };
        let target = format!(r#","target":{ELEMENT_ARRAY_BUFFER}"#);
        let view = if self.is_compressed {
            let encoded = meshopt::encode_triangles(indices, vertices);
            self.compressed_view(&encoded, ("TRIANGLES", indices.len(), size), &target)
        } else {
            let bytes = indices.iter().flat_map(|it| it.to_le_bytes().into_iter().take(size));
            self.view(&bytes.collect::<Vec<_>>(), &target)
        };
        self.accessor(view, component, "SCALAR", indices.len(), "")
    }

    /// Adds bytes that are no vertices or indices, and returns their view.
    pub fn plain_view(&mut self, bytes: &[u8]) -> usize {
        self.view(bytes, "")
    }

    fn vertex_view(&mut self, bytes: &[u8], stride: usize) -> usize {
        if !self.is_compressed {
            return self.view(bytes, &format!(r#","target":{ARRAY_BUFFER}"#));
        }
        let (encoded, more) = (
            meshopt::encode_vertices(bytes, stride),
            format!(r#","target":{ARRAY_BUFFER},"byteStride":{stride}"#),
        );
        self.compressed_view(&encoded, ("ATTRIBUTES", bytes.len() / stride, stride), &more)
    }

    /// Adds a view. `more` holds further JSON members, each preceded by a comma.
    fn view(&mut self, bytes: &[u8], more: &str) -> usize {
        let place = self.store(bytes);
        self.views.push(format_args!("{{{place}{more}}}"))
    }

    fn compressed_view(
        &mut self,
        encoded: &[u8],
        (mode, count, stride): (&str, usize, usize),
        more: &str,
    ) -> usize {
        let (place, offset, length) = (self.store(encoded), self.expanded_length, count * stride);
        self.expanded_length = (offset + length).next_multiple_of(4);
        let name = meshopt::EXTENSIONS[0];
        let extension = format!(
            r#""{name}":{{{place},"mode":"{mode}","count":{count},"byteStride":{stride}}}"#
        );
        self.views.push(format_args!(r#"{{"buffer":1,"byteOffset":{offset},"byteLength":{length}{more},"extensions":{{{extension}}}}}"#))
    }

    /// Appends bytes to the data, and returns the JSON members that name them.
    fn store(&mut self, bytes: &[u8]) -> String {
        let (offset, length) = (self.data.len(), bytes.len());
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        format!(r#""buffer":0,"byteOffset":{offset},"byteLength":{length}"#)
    }

    fn floats<const N: usize>(
        &mut self,
        rows: impl ExactSizeIterator<Item = [f32; N]>,
        more: &str,
    ) -> usize {
        let count = rows.len();
        let bytes: Vec<_> = rows.map(|row| row.map(f32::to_le_bytes)).collect();
        let view = self.vertex_view(bytes.as_flattened().as_flattened(), N * size_of::<f32>());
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

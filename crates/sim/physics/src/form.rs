//! The mesh of a loose object: coloured triangles that can be sent as bytes, without their file.

use std::path::Path;

use flaneur_asset::{Bounds, MapKind, Material, Primitive, Scene};
use glam::Vec3;

use crate::{Error, Face};

type Encoded = Vec<([[f32; 3]; 3], [u8; 3])>;

/// A mesh of coloured triangles, centred on its bounding box.
#[derive(Debug)]
pub struct Form {
    faces: Vec<Face>,
    half_size: Vec3,
    bytes: Vec<u8>,
    digest: [u8; 32],
}

impl Form {
    /// The most triangles that a form may have.
    pub const MOST_TRIANGLES: usize = 50_000;

    /// Reads a glTF or OBJ file. Each triangle takes the colour at its middle.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let scene = Scene::read(path)?;
        let (mesh, plain) = (scene.flatten(""), Material::new("", [0.5; 3]));
        let middle = mesh.bounds().min.midpoint(mesh.bounds().max);
        let face = |part: &Primitive, triangle: &[u32; 3]| {
            let material = scene.materials.get(part.material.0 as usize).unwrap_or(&plain);
            let corners =
                triangle.map(|it| part.vertex_for(material.map(MapKind::Color), it as usize));
            let mut centre = corners[0];
            centre.uv = corners.iter().map(|it| it.uv / 3.0).sum();
            (corners.map(|it| (it.position - middle).to_array()), material.srgb_at(&centre))
        };
        let faces = mesh
            .primitives
            .iter()
            .flat_map(|part| part.triangles.iter().map(move |it| face(part, it)));
        Self::decode(postcard::to_stdvec(&faces.collect::<Encoded>()).map_err(|_| Error::Unsound)?)
    }

    /// Decodes the [`Form::bytes`] of a form. Fails if they are damaged, or hold no or too many
    /// triangles.
    pub fn decode(bytes: Vec<u8>) -> Result<Self, Error> {
        let count: usize = postcard::from_bytes(&bytes).map_err(|_| Error::Unsound)?;
        if count > Self::MOST_TRIANGLES {
            return Err(Error::TooFine(count));
        }
        let Ok((encoded, [])) = postcard::take_from_bytes::<Encoded>(&bytes) else {
            return Err(Error::Unsound);
        };
        let face = |(corners, color): ([[f32; 3]; 3], _)| Face {
            corners: corners.map(Vec3::from),
            color: Some(color),
        };
        let faces: Vec<Face> = encoded.into_iter().map(face).collect();
        let corners = || faces.iter().flat_map(|face| face.corners);
        let bounds: Bounds = corners().collect();
        let half_size = bounds.max.max(-bounds.min);
        if !(corners().all(Vec3::is_finite) && (1e-6..1e9).contains(&half_size.max_element())) {
            return Err(Error::Unsound);
        }
        Ok(Self { faces, half_size, digest: blake3::hash(&bytes).into(), bytes })
    }

    /// The encoding in which it is sent and stored.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The BLAKE3 hash of those bytes, which names it.
    pub fn digest(&self) -> [u8; 32] {
        self.digest
    }

    pub(crate) fn faces(&self) -> &[Face] {
        &self.faces
    }

    pub(crate) fn half_size(&self) -> Vec3 {
        self.half_size
    }
}

impl PartialEq for Form {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

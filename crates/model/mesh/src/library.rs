//! The materials and shared meshes that a city's tiles refer to.

use std::collections::BTreeMap;
use std::path::Path;

use flaneur_asset::{FileError, Material, MaterialId, Mesh, MeshId, Scene};
use flaneur_plan::{ElementId, Model, Plan};

use crate::{palette, props};

/// The materials and meshes that tiles refer to: first the generated ones, then those of the meshes
/// that the plan places.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Library {
    /// Indexed by the tiles' material ids.
    pub materials: Vec<Material>,
    /// Indexed by the tiles' mesh ids. A prop has one mesh for each level of detail, and they share
    /// a name.
    pub props: Vec<Mesh>,
    pub(crate) models: BTreeMap<ElementId, MeshId>,
}

impl Library {
    /// A white, untextured material, for geometry that is coloured by its vertices.
    pub fn white(&self) -> MaterialId {
        palette::Finish::RoadPaint.into()
    }

    /// The materials for a file: the generated ones have normal maps.
    pub fn materials_with_relief(&self) -> Vec<Material> {
        let generated = palette::materials_with_relief();
        generated.iter().chain(&self.materials[generated.len()..]).cloned().collect()
    }

    /// Whether a mesh is one that the plan places, and not a generated prop.
    pub fn is_model(&self, mesh: MeshId) -> bool {
        mesh.0 as usize >= props::COUNT
    }

    pub(crate) fn for_plan(plan: &Plan) -> Result<Self, FileError> {
        let mut library = Self {
            materials: palette::materials().to_vec(),
            props: props::meshes(),
            models: BTreeMap::new(),
        };
        let mut by_path = BTreeMap::new();
        for (id, model) in plan.all::<Model>() {
            let mesh = match by_path.get(model.mesh.path()) {
                Some(&mesh) => mesh,
                None => library.add(model)?,
            };
            by_path.insert(model.mesh.path(), mesh);
            library.models.insert(id, mesh);
        }
        Ok(library)
    }

    /// Decodes a placed mesh and appends it and its materials. The mesh may refer only to the files
    /// that the plan lists with it.
    fn add(&mut self, model: &Model) -> Result<MeshId, FileError> {
        let path = Path::new(model.mesh.path());
        let beside = |name: &str| {
            let file =
                model.files.iter().find(|file| Path::new(file.path()) == path.with_file_name(name));
            file.map(|file| file.content().to_vec())
                .ok_or_else(|| "it is not among the model's `files`".to_owned())
        };
        let scene = Scene::decode(path, model.mesh.content(), &beside)?;
        let mut mesh = scene.flatten(&path.file_stem().unwrap_or_default().to_string_lossy());
        for primitive in &mut mesh.primitives {
            primitive.material.0 += self.materials.len() as u32;
        }
        self.materials.extend(scene.materials);
        self.props.push(mesh);
        Ok(MeshId(self.props.len() as u32 - 1))
    }
}

//! Ten materials that stand in for all the generated ones, so that an engine needs few draw calls.
//!
//! They are white, and each surface's colour goes into its vertices. Wide ground keeps a texture
//! that repeats both ways. All else is in one of two [atlases](super::atlas).

use std::sync::LazyLock;

use flaneur_asset::{MapKind, Material, MaterialId, Mesh, Vertex};

use super::atlas::{self, Row};
use super::{BAYS, COUNT, Finish, Pattern, definitions, materials_with_relief};
use crate::Layer;

/// The finishes that keep their material and its name. Each also covers the other ground of its pattern.
const GROUND: [Finish; 7] = {
    use Finish::*;
    [Asphalt, Sidewalk, Setts, Square, Gravel, Grass, Water]
};
/// The patterns in the trim atlas.
const TRIM: [Pattern; 10] = {
    use Pattern::*;
    [Asphalt, Slabs, Leaves, Planks, Plaster, Brick, Ashlar, Concrete, Tiles, Slates]
};
/// How often each is repeated there. Most walls and roofs then need no cut.
const TRIM_REPEATS: u32 = 3;

/// The index among the shared materials of the facades' atlas. Those of the ground come before it.
const FACADES: usize = GROUND.len();
/// The index of the trim atlas.
const TRIM_WITH_RELIEF: usize = FACADES + 1;
/// The index of the trim atlas without its normal map. Props and paint have very many vertices,
/// which then need no tangents.
const DETAILS: usize = FACADES + 2;

/// Where one generated material is found among the shared ones. It has at least one place.
#[derive(Clone, Copy)]
struct Places {
    ground: Option<usize>,
    row: Option<Row>,
}

static SHARED: LazyLock<(Vec<Material>, Vec<Places>)> = LazyLock::new(|| {
    let own = materials_with_relief();
    let patterns: Vec<Option<Pattern>> = definitions().map(|it| it.2).collect();
    // The first material of a pattern stands for all. Plain ones differ in their roughness.
    let model_of = |index: usize| {
        patterns.iter().position(|it| it.is_some() && *it == patterns[index]).unwrap_or(index)
    };
    let in_trim = |&index: &usize| {
        model_of(index) == index && patterns[index].is_none_or(|it| TRIM.contains(&it))
    };
    let models: Vec<usize> = (0..BAYS).filter(in_trim).collect();
    let ((trim, trim_rows), (facades, facade_rows)) = rayon::join(
        || {
            atlas::stack(
                "trim",
                &models.iter().map(|&it| &own[it]).collect::<Vec<_>>(),
                TRIM_REPEATS,
            )
        },
        || atlas::stack("facades", &own[BAYS..].iter().collect::<Vec<_>>(), 1),
    );
    let mut details = trim.clone();
    (details.name, *details.map_mut(MapKind::Normal)) = ("details".to_owned(), None);
    let ground = GROUND.into_iter().map(|finish| {
        let mut white = own[finish as usize].clone();
        white.color = [1.0; 3];
        white
    });
    let patterned = (0..BAYS).map(|index| Places {
        ground: GROUND.iter().position(|&it| patterns[it as usize] == patterns[index]),
        row: models.binary_search(&model_of(index)).ok().map(|it| trim_rows[it]),
    });
    let painted = facade_rows.into_iter().map(|row| Places { ground: None, row: Some(row) });
    (ground.chain([facades, trim, details]).collect(), patterned.chain(painted).collect())
});

/// Converts meshes from the generated materials to the shared ones.
#[derive(Clone, Debug)]
pub struct SharedMaterials {
    /// The id of the first shared material.
    first: usize,
    /// For each generated material, whether it is converted.
    is_shared: Vec<bool>,
}

impl SharedMaterials {
    /// Appends the shared materials to those of a [`Library`](crate::Library).
    pub fn append_to(materials: &mut Vec<Material>) -> Self {
        let first = materials.len();
        materials.extend_from_slice(&SHARED.0);
        Self { first, is_shared: vec![true; COUNT] }
    }

    /// Leaves the surfaces of one material as they are.
    pub fn keep_separate(&mut self, material: MaterialId) {
        self.is_shared.get_mut(material.0 as usize).into_iter().for_each(|it| *it = false);
    }

    /// Returns a mesh that looks the same, in the shared materials. `layer` is `None` for a prop.
    pub fn convert(&self, mesh: &Mesh, layer: Option<Layer>) -> Mesh {
        let mut converted = Mesh::new(&mesh.name, Vec::new());
        let id = |shared: usize| MaterialId((self.first + shared) as u32);
        for source in &mesh.primitives {
            let (index, mut source) = (source.material.0 as usize, source.clone());
            if self.is_shared.get(index) == Some(&true) {
                let (Places { ground, row }, color) =
                    (SHARED.1[index], materials_with_relief()[index].color);
                for Vertex { tint, .. } in &mut source.vertices {
                    *tint =
                        std::array::from_fn(|it| (f32::from(tint[it]) * color[it]).round() as u8);
                }
                if let Some(row) = row.filter(|_| ground.is_none() || layer != Some(Layer::Ground))
                {
                    let target = converted.primitive_mut(id(match layer {
                        _ if index >= BAYS => FACADES,
                        None | Some(Layer::Markings) => DETAILS,
                        _ => TRIM_WITH_RELIEF,
                    }));
                    source.faces().for_each(|face| row.add_face(target, face));
                    continue;
                }
                source.material = ground.map_or(source.material, id);
            }
            converted.append(&Mesh::new("", vec![source]), glam::Affine3A::IDENTITY);
        }
        converted
    }
}

//! Procedural bodies: parametric surfaces lofted through tables of human cross-sections.

mod arms;
mod builder;
mod gear;
mod hair;
mod head;
mod legs;
mod presets;
pub(crate) mod skeleton;
mod trunk;

use builder::MeshBuilder;
pub(crate) use presets::{PRESETS, Preset};

use crate::{Character, Kind, Mesh, gait};

impl Preset {
    /// Builds the body with its clips, but without its garment.
    pub fn body(&self) -> Character {
        let mut character = self.unscaled();
        character.scale_to(self.height);
        character
    }

    /// Like [`Self::body`], but at the size of the reference [`skeleton`].
    pub fn unscaled(&self) -> Character {
        let joints = skeleton::joints(self.feminine);
        let height = head::Head::of(self).crown();
        Character {
            name: self.name.into(),
            kind: self.kind,
            height,
            clips: gait::clips(&joints, self.walk, self.kind, self.height / height),
            joints,
            mesh: self.mesh(true),
            coarse: Some(self.mesh(false)),
            textures: Vec::new(),
            impostors: None,
        }
    }

    fn mesh(&self, is_fine: bool) -> Mesh {
        let mut builder = MeshBuilder { mesh: Mesh::default(), is_fine };
        trunk::add(&mut builder, self);
        builder.both_sides(|builder| {
            arms::add(builder, self);
            legs::add(builder, self);
        });
        head::add(&mut builder, self);
        hair::add(&mut builder, self);
        if self.has_rucksack {
            gear::rucksack(&mut builder, self);
        }
        if self.kind == Kind::Wheelchair {
            gear::wheelchair(&mut builder);
        }
        builder.finish()
    }
}

//! The generated people: grids of points laid over tables of human cross-sections.

mod arms;
mod gear;
mod hair;
mod head;
mod legs;
mod looks;
mod sculpt;
pub(crate) mod skeleton;
mod trunk;

pub(crate) use looks::{LOOKS, Look};
use sculpt::Sculpt;

use crate::{Character, Kind, Mesh, gait};

impl Look {
    /// The body with its clips, but without its garment.
    pub fn body(&self) -> Character {
        let mut character = self.unscaled();
        character.scale_to(self.height);
        character
    }

    /// The same at the size of [`skeleton`].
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
        let mut sculpt = Sculpt { mesh: Mesh::default(), is_fine };
        trunk::add(&mut sculpt, self);
        sculpt.both_sides(|sculpt| {
            arms::add(sculpt, self);
            legs::add(sculpt, self);
        });
        head::add(&mut sculpt, self);
        hair::add(&mut sculpt, self);
        if self.has_rucksack {
            gear::rucksack(&mut sculpt, self);
        }
        if self.kind == Kind::Wheelchair {
            gear::wheelchair(&mut sculpt);
        }
        sculpt.finish()
    }
}

//! Props: meshes that are modelled once and instanced many times.

mod furniture;
mod tree;

use flaneur_asset::{Mesh, MeshId};
use glam::DVec3;

use crate::Detail;
use crate::builder::MeshBuilder;
use crate::palette::Finish;
pub(crate) use furniture::RAIL_PANEL_M;
pub(crate) use tree::HEIGHT_M as TREE_HEIGHT_M;

/// Declares [`Prop`] and its table together, so that they cannot disagree.
macro_rules! props {
    ($($variant:ident: $name:literal, $model:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Prop { $($variant),* }

        const PROPS: &[(&str, fn(&mut MeshBuilder, Detail))] = &[$(($name, $model)),*];
    };
}

props! {
    Tree: "tree", |builder, detail| tree::broadleaf(builder, Finish::Leaves, detail);
    LightTree: "tree_light", |builder, detail| tree::broadleaf(builder, Finish::LightLeaves, detail);
    Conifer: "conifer", tree::conifer;
    Bush: "bush", tree::bush;
    Lamp: "lamp", |builder, _| furniture::lamp(builder);
    Bench: "bench", |builder, _| furniture::bench(builder);
    Bin: "bin", |builder, _| furniture::bin(builder);
    PostBox: "post_box", |builder, _| furniture::post_box(builder);
    Bollard: "bollard", |builder, _| furniture::bollard(builder);
    GuardRail: "guard_rail", |builder, _| furniture::guard_rail(builder);
    Statue: "statue", |builder, _| furniture::statue(builder);
    Fountain: "fountain", |builder, _| furniture::fountain(builder);
    SubwayEntrance: "subway_entrance", |builder, _| furniture::subway_entrance(builder);
    Signal: "signal", |builder, _| furniture::signal(builder);
    StopSign: "sign_stop", |builder, _| furniture::sign(builder, [Finish::Red, Finish::RoadPaint], 8, true);
    GiveWaySign: "sign_give_way", |builder, _| furniture::sign(builder, [Finish::Red, Finish::RoadPaint], 3, false);
    NoEntrySign: "sign_no_entry", |builder, _| furniture::sign(builder, [Finish::Red, Finish::RoadPaint], 14, true);
    SpeedSign: "sign_speed_limit", |builder, _| furniture::sign(builder, [Finish::Red, Finish::RoadPaint], 14, false);
    TransitStop: "transit_stop", |builder, _| furniture::sign(builder, [Finish::Blue, Finish::Amber], 4, false);
    SubwaySign: "subway_sign", |builder, _| furniture::sign(builder, [Finish::Blue, Finish::RoadPaint], 14, true);
}

/// The length of [`meshes`].
pub(crate) const COUNT: usize = Detail::ALL.len() * PROPS.len();

impl Prop {
    /// The prop's index in [`meshes`] for a level of detail.
    pub fn mesh(self, detail: Detail) -> MeshId {
        MeshId((detail as usize * PROPS.len() + self as usize) as u32)
    }

    /// Whether the prop is large enough to be drawn at the lowest level of detail.
    pub fn is_landmark(self) -> bool {
        matches!(self, Self::Tree | Self::LightTree | Self::Conifer | Self::Fountain)
    }
}

/// Every prop at every level of detail.
pub(crate) fn meshes() -> Vec<Mesh> {
    let at = |detail: Detail| {
        PROPS.iter().map(move |(name, model)| {
            let mut builder = MeshBuilder::new(*name, DVec3::ZERO);
            model(&mut builder, detail);
            builder.mesh
        })
    };
    Detail::ALL.iter().copied().flat_map(at).collect()
}

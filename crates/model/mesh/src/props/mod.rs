//! Meshes that are modelled once and placed many times.

mod furniture;
mod tree;

use flaneur_asset::{Mesh, MeshId};
use glam::DVec3;

use crate::Detail;
use crate::palette::Finish;
use crate::shaper::Shaper;
pub(crate) use furniture::RAIL_PANEL_M;
pub(crate) use tree::HEIGHT_M as TREE_HEIGHT_M;

/// Declares [`Prop`] and its table together, so that they cannot disagree.
macro_rules! props {
    ($($variant:ident: $name:literal, $model:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Prop { $($variant),* }

        const PROPS: &[(&str, fn(&mut Shaper, Detail))] = &[$(($name, $model)),*];
    };
}

props! {
    Tree: "tree", |shaper, detail| tree::broadleaf(shaper, Finish::Leaves, detail);
    LightTree: "tree_light", |shaper, detail| tree::broadleaf(shaper, Finish::LightLeaves, detail);
    Conifer: "conifer", tree::conifer;
    Bush: "bush", tree::bush;
    Lamp: "lamp", |shaper, _| furniture::lamp(shaper);
    Bench: "bench", |shaper, _| furniture::bench(shaper);
    Bin: "bin", |shaper, _| furniture::bin(shaper);
    PostBox: "post_box", |shaper, _| furniture::post_box(shaper);
    Bollard: "bollard", |shaper, _| furniture::bollard(shaper);
    GuardRail: "guard_rail", |shaper, _| furniture::guard_rail(shaper);
    Statue: "statue", |shaper, _| furniture::statue(shaper);
    Fountain: "fountain", |shaper, _| furniture::fountain(shaper);
    SubwayEntrance: "subway_entrance", |shaper, _| furniture::subway_entrance(shaper);
    Signal: "signal", |shaper, _| furniture::signal(shaper);
    StopSign: "sign_stop", |shaper, _| furniture::sign(shaper, [Finish::Red, Finish::RoadPaint], 8, true);
    GiveWaySign: "sign_give_way", |shaper, _| furniture::sign(shaper, [Finish::Red, Finish::RoadPaint], 3, false);
    NoEntrySign: "sign_no_entry", |shaper, _| furniture::sign(shaper, [Finish::Red, Finish::RoadPaint], 14, true);
    SpeedSign: "sign_speed_limit", |shaper, _| furniture::sign(shaper, [Finish::Red, Finish::RoadPaint], 14, false);
    TransitStop: "transit_stop", |shaper, _| furniture::sign(shaper, [Finish::Blue, Finish::Amber], 4, false);
}

impl Prop {
    /// Its place in [`meshes`].
    pub fn mesh(self, detail: Detail) -> MeshId {
        MeshId((detail as usize * PROPS.len() + self as usize) as u32)
    }

    /// Whether it is large enough to be seen from afar.
    pub fn is_landmark(self) -> bool {
        matches!(self, Self::Tree | Self::LightTree | Self::Conifer | Self::Fountain)
    }
}

/// Every prop at every level of detail.
pub(crate) fn meshes() -> Vec<Mesh> {
    let at = |detail: Detail| {
        PROPS.iter().map(move |(name, model)| {
            let mut shaper = Shaper::new(*name, DVec3::ZERO);
            model(&mut shaper, detail);
            shaper.mesh
        })
    };
    Detail::ALL.iter().copied().flat_map(at).collect()
}

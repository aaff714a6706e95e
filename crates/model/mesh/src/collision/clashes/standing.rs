//! The furniture and placed meshes that can clash.

use std::sync::OnceLock;

use flaneur_city::{City, PlacedObject};
use flaneur_geom::Bounds;
use flaneur_plan::{Attribute, ElementId, ObjectKind, Origin};
use glam::{DVec2, DVec3};

use crate::collision::body::{Body, Triangle, placed, quad};
use crate::{Library, Mesher, PlacedProp};

/// What begins higher on a tree, as a share of its height, is crown, which is pruned to fit.
const TRUNK_SHARE: f64 = 0.12;
/// The post that stands for a mapped object: its half width and its height.
const POST_M: [f64; 2] = [0.05, 1.0];

pub(super) struct Standing<'a> {
    pub element: ElementId,
    /// `None` for a placed mesh.
    pub kind: Option<ObjectKind>,
    pub foot: DVec3,
    pub bounds: Bounds,
    /// Whether a map gave its place, and so not its size.
    pub is_mapped: bool,
    prop: PlacedProp,
    library: &'a Library,
    body: OnceLock<Option<Body>>,
}

impl<'a> Standing<'a> {
    pub fn all(mesher: &'a Mesher<&City>) -> Vec<Self> {
        let (city, library) = (mesher.city(), mesher.library());
        let new = |element, kind, prop: PlacedProp, bounds| {
            let origin =
                city.plan().get(element).map(|it| it.provenance().origin(Attribute::Shape));
            let (foot, is_mapped) = (prop.placement.translation, origin != Some(Origin::Edited));
            Self { element, kind, foot, bounds, is_mapped, prop, library, body: OnceLock::new() }
        };
        let object = |it: &PlacedObject| {
            let bounds = Bounds::around(it.at, it.kind.size().length() / 2.0 + 0.4);
            Some(new(it.element, Some(it.kind), mesher.object(it)?, bounds))
        };
        let model = |(element, prop): (ElementId, PlacedProp)| {
            let bounds = Bounds::of(placed(library, &prop).flatten().map(DVec3::truncate))?;
            Some(new(element, None, prop, bounds))
        };
        city.objects().iter().filter_map(object).chain(mesher.models().filter_map(model)).collect()
    }

    pub fn body(&self) -> Option<&Body> {
        let build = || {
            let own = placed(self.library, &self.prop);
            match self.kind {
                Some(_) if self.is_mapped => Body::new(post(self.foot)),
                Some(ObjectKind::Tree) => {
                    let own: Vec<Triangle> = own.collect();
                    let top =
                        own.iter().flatten().map(|corner| corner.z).fold(self.foot.z, f64::max);
                    let fork = self.foot.z + (top - self.foot.z) * TRUNK_SHARE;
                    Body::new(own.into_iter().filter(|it| it.iter().any(|corner| corner.z < fork)))
                }
                _ => Body::new(own),
            }
        };
        self.body.get_or_init(build).as_ref()
    }

    pub fn noun(&self) -> &'static str {
        match self.kind {
            None => "mesh",
            Some(ObjectKind::Tree) => "tree",
            Some(ObjectKind::Lamp) => "lamp",
            Some(ObjectKind::Bench) => "bench",
            Some(ObjectKind::Bin) => "bin",
            Some(ObjectKind::PostBox) => "post box",
            Some(ObjectKind::Bollard) => "bollard",
            Some(ObjectKind::Statue) => "statue",
            Some(ObjectKind::Fountain) => "fountain",
            Some(ObjectKind::TransitStop) => "stop's pole",
            Some(ObjectKind::SubwayEntrance) => "subway entrance",
            Some(_) => "object",
        }
    }
}

/// Two upright sheets that cross.
fn post(foot: DVec3) -> impl Iterator<Item = Triangle> {
    let [half_width, height] = POST_M;
    [DVec2::X, DVec2::Y].into_iter().flat_map(move |across| {
        let (side, up) = (across.extend(0.0) * half_width, DVec3::Z * height);
        quad([foot - side, foot + side, foot + side + up, foot - side + up])
    })
}

//! The street furniture and placed meshes that are tested for clashes.

use std::sync::OnceLock;

use flaneur_city::{City, PlacedObject};
use flaneur_geom::Bounds;
use flaneur_plan::{Attribute, ElementId, ObjectKind, Origin};
use glam::{DVec2, DVec3};

use crate::collision::collider::{Collider, Triangle, prop_triangles, quad};
use crate::{Library, Mesher, PlacedProp};

/// The fraction of a tree's height that counts as trunk. The crown above it is ignored, because it
/// can be pruned.
const TRUNK_FRACTION: f64 = 0.12;
/// The half width and the height, in metres, of the post that replaces an imported object, whose
/// true size is unknown.
const POST_M: [f64; 2] = [0.05, 1.0];

pub(super) struct Fixture<'a> {
    pub element: ElementId,
    /// `None` for a placed mesh.
    pub kind: Option<ObjectKind>,
    pub foot: DVec3,
    pub bounds: Bounds,
    /// Whether the object's position comes from a map, which does not give its size.
    pub is_imported: bool,
    prop: PlacedProp,
    library: &'a Library,
    collider: OnceLock<Option<Collider>>,
}

impl<'a> Fixture<'a> {
    pub fn all(mesher: &'a Mesher<&City>) -> Vec<Self> {
        let (city, library) = (mesher.city(), mesher.library());
        let new = |element, kind, prop: PlacedProp, bounds| {
            let origin =
                city.plan().get(element).map(|it| it.provenance().origin(Attribute::Shape));
            let (foot, is_imported) = (prop.placement.translation, origin != Some(Origin::Edited));
            Self {
                element,
                kind,
                foot,
                bounds,
                is_imported,
                prop,
                library,
                collider: OnceLock::new(),
            }
        };
        let object = |it: &PlacedObject| {
            let bounds = Bounds::around(it.at, it.kind.size().length() / 2.0 + 0.4);
            Some(new(it.element, Some(it.kind), mesher.object(it)?, bounds))
        };
        let model = |(element, prop): (ElementId, PlacedProp)| {
            let bounds = Bounds::of(prop_triangles(library, &prop).flatten().map(DVec3::truncate))?;
            Some(new(element, None, prop, bounds))
        };
        city.objects().iter().filter_map(object).chain(mesher.models().filter_map(model)).collect()
    }

    pub fn collider(&self) -> Option<&Collider> {
        let build = || {
            let own = prop_triangles(self.library, &self.prop);
            match self.kind {
                Some(_) if self.is_imported => Collider::new(post(self.foot)),
                Some(ObjectKind::Tree) => {
                    let own: Vec<Triangle> = own.collect();
                    let top =
                        own.iter().flatten().map(|corner| corner.z).fold(self.foot.z, f64::max);
                    let fork = self.foot.z + (top - self.foot.z) * TRUNK_FRACTION;
                    Collider::new(
                        own.into_iter().filter(|it| it.iter().any(|corner| corner.z < fork)),
                    )
                }
                _ => Collider::new(own),
            }
        };
        self.collider.get_or_init(build).as_ref()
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

/// Returns two vertical quads that cross at `foot`.
fn post(foot: DVec3) -> impl Iterator<Item = Triangle> {
    let [half_width, height] = POST_M;
    [DVec2::X, DVec2::Y].into_iter().flat_map(move |across| {
        let (side, up) = (across.extend(0.0) * half_width, DVec3::Z * height);
        quad([foot - side, foot + side, foot + side + up, foot - side + up])
    })
}

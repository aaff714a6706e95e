//! The plan and its settings.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use flaneur_geom::{Bounds, LonLat};
use serde::{Deserialize, Serialize};

use crate::{
    Area, Asset, Building, Element, ElementId, Model, Road, Side, Underlay, Zone, is_default,
};

/// The settings of a whole plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The town's name.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Where on Earth the local frame has its origin.
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Option<LonLat>,
    /// The rectangle that is built; if `None`, the bounds of all elements plus a margin.
    #[serde(skip_serializing_if = "is_default")]
    pub extent: Option<Bounds>,
    /// The credit that the map's licence asks for.
    #[serde(skip_serializing_if = "is_default")]
    pub attribution: Option<String>,
    /// The side of the road that traffic keeps to.
    pub driving_side: Side,
    /// The kerb radius at junction corners that have room for it, in metres.
    pub kerb_radius: f64,
    /// Whether land that no element covers is walkable ground. False in a floor scene.
    pub ground: bool,
    /// The height from one level to the next, in metres, where no road or stated elevation sets it.
    #[serde(skip_serializing_if = "is_usual_storey_height")]
    pub storey_height: f64,
    /// The stated heights of levels above level 0, in metres: see [`Settings::elevation`].
    #[serde(skip_serializing_if = "is_default")]
    pub elevations: BTreeMap<i8, f64>,
    /// Ground heights, as an ESRI ASCII grid in the local frame.
    #[serde(skip_serializing_if = "is_default")]
    pub terrain: Option<Asset>,
    /// A picture to trace.
    #[serde(skip_serializing_if = "is_default")]
    pub underlay: Option<Underlay>,
}

fn is_usual_storey_height(height: &f64) -> bool {
    *height == Settings::USUAL_STOREY_HEIGHT
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: None,
            origin: None,
            extent: None,
            attribution: None,
            driving_side: Side::Right,
            kerb_radius: 4.0,
            ground: true,
            storey_height: Self::USUAL_STOREY_HEIGHT,
            elevations: BTreeMap::new(),
            terrain: None,
            underlay: None,
        }
    }
}

/// A town as it was authored. Copies share their elements, so cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The settings.
    pub settings: Settings,
    pub(crate) elements: BTreeMap<ElementId, Arc<Element>>,
    /// The range that new ids come from, if it is restricted. It is neither saved nor compared.
    pub(crate) id_range: Option<Range<u64>>,
    /// The plan's source, with the plan as it was made. It is neither saved nor compared.
    pub(crate) made_from: Option<Arc<(crate::PlanSource, Plan)>>,
}

impl PartialEq for Plan {
    fn eq(&self, other: &Self) -> bool {
        self.settings == other.settings && self.elements == other.elements
    }
}

impl Plan {
    /// Adds an element outside any history, as an importer does.
    pub fn add(&mut self, element: impl Into<Element>) -> ElementId {
        let id = self.next_id();
        self.insert(id, Arc::new(element.into()));
        id
    }

    /// Inserts an element, and returns the one that it replaces.
    pub(crate) fn insert(&mut self, id: ElementId, element: Arc<Element>) -> Option<Arc<Element>> {
        // Never reuse an id: another copy may still be editing the element that had it.
        if let Some(own) = self.id_range.as_mut().filter(|own| own.contains(&id.0)) {
            own.start = id.0 + 1;
        }
        self.elements.insert(id, element)
    }

    /// The id that the next element gets.
    pub fn next_id(&self) -> ElementId {
        let Range { start, end } = self.id_range.clone().unwrap_or(1..u64::MAX);
        let last = self.elements.range(ElementId(start)..ElementId(end)).next_back();
        ElementId(last.map_or(start, |(id, _)| id.0 + 1))
    }

    /// Restricts new ids to a range, so that copies which are edited separately can be merged. An
    /// id of the range is never reused, even after its element is removed.
    pub fn set_id_range(&mut self, ids: Range<u64>) {
        if self.id_range.as_ref().is_none_or(|own| own.end != ids.end) {
            self.id_range = Some(ids).filter(|ids| !ids.is_empty());
        }
    }

    /// The element with this id.
    pub fn get(&self, id: ElementId) -> Option<&Element> {
        self.elements.get(&id).map(Arc::as_ref)
    }

    /// The element with this id, to be changed outside any history.
    pub fn get_mut(&mut self, id: ElementId) -> Option<&mut Element> {
        self.elements.get_mut(&id).map(Arc::make_mut)
    }

    /// Every element, in the order of their ids.
    pub fn elements(&self) -> impl DoubleEndedIterator<Item = (ElementId, &Element)> {
        self.elements.iter().map(|(&id, element)| (id, element.as_ref()))
    }

    /// The elements of one type.
    pub fn all<'a, T: 'a>(&'a self) -> impl Iterator<Item = (ElementId, &'a T)>
    where
        &'a T: TryFrom<&'a Element>,
    {
        self.elements().filter_map(|(id, element)| Some((id, element.try_into().ok()?)))
    }

    /// The roads.
    pub fn roads(&self) -> impl Iterator<Item = (ElementId, &Road)> {
        self.all()
    }

    /// The buildings.
    pub fn buildings(&self) -> impl Iterator<Item = (ElementId, &Building)> {
        self.all()
    }

    /// The parks, squares, waters and other areas.
    pub fn areas(&self) -> impl Iterator<Item = (ElementId, &Area)> {
        self.all()
    }

    /// The sources and exits.
    pub fn zones(&self) -> impl Iterator<Item = (ElementId, &Zone)> {
        self.all()
    }

    /// Its shops, restaurants, offices and other venues.
    pub fn venues(&self) -> impl Iterator<Item = (ElementId, &crate::Venue)> {
        self.all()
    }

    /// A copy with only these elements, which keep their ids.
    pub fn excerpt(&self, ids: impl IntoIterator<Item = ElementId>) -> Self {
        let kept = ids.into_iter().filter_map(|id| Some((id, self.elements.get(&id)?.clone())));
        Self { settings: self.settings.clone(), elements: kept.collect(), ..Self::default() }
    }

    /// The elements that were added, changed or removed since an earlier copy, in order.
    pub fn changed_since(&self, earlier: &Self) -> Vec<ElementId> {
        let mut changed = Vec::new();
        let mut before = earlier.elements.iter().peekable();
        for (id, element) in &self.elements {
            while let Some((&removed, _)) = before.next_if(|(old, _)| *old < id) {
                changed.push(removed);
            }
            let old = before.next_if(|(old, _)| *old == id);
            if !old.is_some_and(|(_, old)| Arc::ptr_eq(old, element) || old == element) {
                changed.push(*id);
            }
        }
        changed.extend(before.map(|(&removed, _)| removed));
        changed
    }

    /// The external files that the plan refers to.
    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        let meshes = self.all::<Model>().flat_map(|(_, it)| it.files.iter().chain([&it.mesh]));
        let picture = self.settings.underlay.as_ref().map(|underlay| &underlay.image);
        self.settings.terrain.iter().chain(picture).chain(meshes)
    }

    /// Those files, to be changed outside any history.
    pub fn assets_mut(&mut self) -> impl Iterator<Item = &mut Asset> {
        let models = self.elements.values_mut().filter(|it| matches!(***it, Element::Model(_)));
        let meshes = models.filter_map(|element| match Arc::make_mut(element) {
            Element::Model(it) => Some(it.files.iter_mut().chain([&mut it.mesh])),
            _ => None,
        });
        let picture = self.settings.underlay.as_mut().map(|underlay| &mut underlay.image);
        self.settings.terrain.iter_mut().chain(picture).chain(meshes.flatten())
    }

    /// The number of its elements.
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// The bounds of all its points, if it has any.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::of(self.elements().flat_map(|(_, element)| element.points()))
    }
}

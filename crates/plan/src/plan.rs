//! The document.

use std::collections::BTreeMap;
use std::sync::Arc;

use flaneur_geom::{Bounds, LonLat};
use serde::{Deserialize, Serialize};

use crate::{Area, Asset, Building, Element, ElementId, Road, Side, Underlay, Zone, is_default};

/// What holds for a whole plan.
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
    /// The part that is built; without it, everything and a margin.
    #[serde(skip_serializing_if = "is_default")]
    pub extent: Option<Bounds>,
    /// The credit that the map's licence asks for.
    #[serde(skip_serializing_if = "is_default")]
    pub attribution: Option<String>,
    /// The side of the road that traffic keeps to.
    pub driving_side: Side,
    /// The radius of the kerb at a junction's corner, where there is room.
    pub kerb_radius: f64,
    /// Whether the land that nothing else takes is ground. In a floor scene it is not.
    pub ground: bool,
    /// Ground heights, as an ESRI ASCII grid in the local frame.
    #[serde(skip_serializing_if = "is_default")]
    pub terrain: Option<Asset>,
    /// A picture to trace.
    #[serde(skip_serializing_if = "is_default")]
    pub underlay: Option<Underlay>,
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
            terrain: None,
            underlay: None,
        }
    }
}

/// A town as it was authored. Copies share their elements, so cloning is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// What holds for the whole plan.
    pub settings: Settings,
    pub(crate) elements: BTreeMap<ElementId, Arc<Element>>,
}

impl Plan {
    /// Adds an element outside any history, as an importer does.
    pub fn add(&mut self, element: impl Into<Element>) -> ElementId {
        let id = self.next_id();
        self.elements.insert(id, Arc::new(element.into()));
        id
    }

    /// The id that the next element gets.
    pub fn next_id(&self) -> ElementId {
        ElementId(self.elements.last_key_value().map_or(1, |(id, _)| id.0 + 1))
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

    /// A copy with only these elements, which keep their ids.
    pub fn excerpt(&self, ids: impl IntoIterator<Item = ElementId>) -> Self {
        let kept = ids.into_iter().filter_map(|id| Some((id, self.elements.get(&id)?.clone())));
        Self { settings: self.settings.clone(), elements: kept.collect() }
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

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// The bounds of all its points, if it has any.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::of(self.elements().flat_map(|(_, element)| element.points()))
    }
}

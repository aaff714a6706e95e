//! Finds trees and street furniture by their region, or by what they afford.

use flaneur_geom::{Bounds, BoundsIndex, DVec2};
use flaneur_plan::Affordance;
use rustc_hash::FxHashMap;

use super::{City, ObjectId, RegionId};

#[derive(Clone, Debug)]
pub(crate) struct ObjectIndex {
    by_region: FxHashMap<RegionId, Vec<ObjectId>>,
    /// By affordance and level.
    by_affordance: FxHashMap<(Affordance, i8), BoundsIndex<ObjectId>>,
}

impl ObjectIndex {
    fn new(city: &City) -> Self {
        let mut by_region = FxHashMap::<_, Vec<_>>::default();
        let mut by_affordance = FxHashMap::<_, Vec<_>>::default();
        for (id, object) in (0..).map(ObjectId::new).zip(&city.objects) {
            object
                .region
                .into_iter()
                .for_each(|region| by_region.entry(region).or_default().push(id));
            for &affordance in object.kind.affordances() {
                let entry = (Bounds::around(object.at, 0.0), id);
                by_affordance.entry((affordance, object.level)).or_default().push(entry);
            }
        }
        let indexed = |(key, entries): (_, Vec<_>)| (key, entries.into_iter().collect());
        Self { by_region, by_affordance: by_affordance.into_iter().map(indexed).collect() }
    }
}

impl City {
    fn object_index(&self) -> &ObjectIndex {
        self.object_index.get_or_init(|| ObjectIndex::new(self))
    }

    /// The objects that stand in a region.
    pub fn objects_in(&self, region: RegionId) -> &[ObjectId] {
        self.object_index().by_region.get(&region).map_or(&[], Vec::as_slice)
    }

    /// The objects of a level that afford something, from the nearest to a point as the crow flies.
    pub fn affording(
        &self,
        affordance: Affordance,
        point: DVec2,
        level: i8,
    ) -> impl Iterator<Item = ObjectId> + '_ {
        let index = self.object_index().by_affordance.get(&(affordance, level));
        index.into_iter().flat_map(move |index| index.nearest(point)).map(|(&object, _)| object)
    }

    /// All objects that afford something, on any level.
    pub fn all_affording(&self, affordance: Affordance) -> impl Iterator<Item = ObjectId> + '_ {
        let ids = (0..self.objects.len()).map(ObjectId::new);
        ids.filter(move |&id| self[id].kind.affordances().contains(&affordance))
    }
}

//! The containment hierarchy: town, quarter, block or road, region. The objects of a
//! region are given by [`City::objects_in`].
//!
//! A block is the land that streets and tracks enclose. A road is all links of one name in a
//! quarter. Quarters grow from blocks up to a size limit, across the smallest streets first.
//! Anything inside a group that the plan draws belongs to that group instead.

mod quarters;
mod units;

use std::collections::BTreeMap;

use flaneur_plan::ElementId;
use serde::Serialize;

use crate::{City, RegionId};
use units::{Unit, Units};

/// The index of a [`Space`] in [`Hierarchy::spaces`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct SpaceId(u32);

/// A level of the hierarchy above the regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub enum SpaceKind {
    /// The root.
    Town,
    /// Blocks and the roads between them.
    Quarter,
    /// Buildings, areas and paths.
    Block,
    /// Lanes, junctions and crossings.
    Road,
}

/// A node of the hierarchy above the regions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Space {
    /// Its level.
    pub kind: SpaceKind,
    /// The name from the plan, or one derived from its contents or neighbours.
    pub name: String,
    /// The plan's group that defines the space; `None` if it was derived.
    pub drawn: Option<ElementId>,
    /// The space that contains it; `None` for the town.
    pub parent: Option<SpaceId>,
    /// The spaces in it.
    pub children: Vec<SpaceId>,
    /// The regions directly in it, which only a block or a road has.
    pub regions: Vec<RegionId>,
}

/// The tree of spaces over a city's regions.
#[derive(Clone, Debug)]
pub struct Hierarchy {
    spaces: Vec<Space>,
    space_of: Vec<SpaceId>,
}

impl std::ops::Index<SpaceId> for Hierarchy {
    type Output = Space;

    fn index(&self, id: SpaceId) -> &Space {
        &self.spaces[id.0 as usize]
    }
}

impl Hierarchy {
    /// The root.
    pub const TOWN: SpaceId = SpaceId(0);

    /// Every space, each after its parent.
    pub fn spaces(&self) -> &[Space] {
        &self.spaces
    }

    /// The block or road that a region is in, then its quarter, then the town.
    pub fn spaces_of(&self, region: RegionId) -> impl Iterator<Item = SpaceId> + '_ {
        std::iter::successors(Some(self.space_of[region.index()]), |&space| self[space].parent)
    }

    fn new(city: &City) -> Self {
        let mut tree = Self { spaces: Vec::new(), space_of: vec![Self::TOWN; city.regions.len()] };
        let name = city.plan.settings.name.clone().unwrap_or_else(|| "Town".into());
        tree.add(SpaceKind::Town, name, None, None);

        let units = Units::new(city);
        for quarter in quarters::gather(city, &units) {
            let parent =
                Some(tree.add(SpaceKind::Quarter, quarter.name, quarter.drawn, Some(Self::TOWN)));
            let mut roads: BTreeMap<&str, SpaceId> = BTreeMap::new();
            for Unit { class, name, drawn, regions, .. } in
                quarter.units.iter().map(|&unit| &units.all[unit])
            {
                let space = match class {
                    Some(_) => *roads
                        .entry(name)
                        .or_insert_with(|| tree.add(SpaceKind::Road, name.clone(), None, parent)),
                    None => tree.add(SpaceKind::Block, name.clone(), *drawn, parent),
                };
                tree.spaces[space.0 as usize].regions.extend(regions);
                regions.iter().for_each(|region| tree.space_of[region.index()] = space);
            }
        }
        tree
    }

    fn add(
        &mut self,
        kind: SpaceKind,
        name: String,
        drawn: Option<ElementId>,
        parent: Option<SpaceId>,
    ) -> SpaceId {
        let id = SpaceId(self.spaces.len() as u32);
        self.spaces.push(Space {
            kind,
            name,
            drawn,
            parent,
            children: Vec::new(),
            regions: Vec::new(),
        });
        if let Some(parent) = parent {
            self.spaces[parent.0 as usize].children.push(id);
        }
        id
    }
}

impl City {
    /// The hierarchy, which is computed on first use.
    pub fn hierarchy(&self) -> &Hierarchy {
        self.hierarchy.get_or_init(|| Hierarchy::new(self))
    }
}

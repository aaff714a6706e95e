//! The units that quarters are made of: blocks, links and junctions.

use std::collections::BTreeMap;

use flaneur_geom::{Bounds, BoundsIndex, DVec2};
use flaneur_plan::{ElementId, Group, GroupKind, RoadClass};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::components::least_members;
use crate::{City, JunctionId, LinkId, Owner, Region, RegionId};

pub(super) struct Unit {
    /// The class of its road; a block has none.
    pub class: Option<RoadClass>,
    pub name: String,
    /// Whether the name comes from the plan.
    pub is_named: bool,
    pub drawn: Option<ElementId>,
    pub regions: Vec<RegionId>,
    pub area: f64,
    /// A point in its largest region.
    pub at: DVec2,
}

pub(super) struct Units {
    pub all: Vec<Unit>,
    /// The length of border between each pair of neighbours, the lesser index first.
    pub shared: BTreeMap<(usize, usize), f64>,
}

/// The groups of one kind that a plan draws.
pub(super) struct DrawnGroups<'a>(BoundsIndex<(ElementId, &'a Group)>);

impl<'a> DrawnGroups<'a> {
    pub fn new(city: &'a City, kind: GroupKind) -> Self {
        let groups = city.plan.all::<Group>().filter(|(_, group)| group.kind == kind);
        Self(groups.map(|(id, group)| (group.outline.bounds(), (id, group))).collect())
    }

    /// The smallest group round a point.
    pub fn at(&self, point: DVec2) -> Option<(ElementId, &'a Group)> {
        let round = self
            .0
            .touching(Bounds::around(point, 0.0))
            .filter(|(_, group)| group.outline.contains(point));
        round
            .min_by(|a, b| a.1.outline.area().total_cmp(&b.1.outline.area()).then(a.0.cmp(&b.0)))
            .copied()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Link(LinkId),
    Junction(JunctionId),
    Drawn(ElementId),
    /// The connected land that contains the region with this index.
    Land(usize),
}

/// The link or junction that a region belongs to. `None` for minor roads and paths on the ground,
/// which belong to their block.
fn road_key(city: &City, region: &Region) -> Option<(Key, RoadClass)> {
    let (key, class) = match region.owner {
        Owner::Lane(lane) => (Key::Link(lane.link), city[lane.link].class),
        Owner::Crossing(crossing) => {
            city[crossing].crosses.first().map(|it| (Key::Link(it.0), city[it.0].class))?
        }
        Owner::Junction(id) => {
            (Key::Junction(id), city[id].arms.iter().map(|arm| city[arm.link].class).min()?)
        }
        _ => return None,
    };
    let is_minor = matches!(
        class,
        RoadClass::Service | RoadClass::Footway | RoadClass::Steps | RoadClass::Cycleway
    );
    (!is_minor || region.level != 0).then_some((key, class))
}

impl Units {
    pub fn new(city: &City) -> Self {
        let mut members: BTreeMap<Key, Vec<RegionId>> = BTreeMap::new();
        for (index, key) in keys(city).into_iter().enumerate() {
            members.entry(key).or_default().push(RegionId::new(index));
        }
        let mut all: Vec<Unit> =
            members.into_par_iter().map(|(key, regions)| unit(city, key, regions)).collect();
        let mut unit_of = vec![0; city.regions.len()];
        for (index, unit) in all.iter().enumerate() {
            unit.regions.iter().for_each(|region| unit_of[region.index()] = index);
        }
        let mut shared: BTreeMap<(usize, usize), f64> = BTreeMap::new();
        for (border, right) in
            city.borders.iter().filter_map(|border| Some((border, border.right?)))
        {
            let [a, b] = [border.left, right].map(|region| unit_of[region.index()]);
            if a != b {
                *shared.entry((a.min(b), a.max(b))).or_default() += border.length();
            }
        }
        name_blocks(&mut all, &shared);
        Self { all, shared }
    }
}

fn keys(city: &City) -> Vec<Key> {
    let blocks = DrawnGroups::new(city, GroupKind::Block);
    let stated = |region: &Region| {
        let drawn = || {
            blocks
                .0
                .touching(region.polygon.bounds())
                .next()
                .and_then(|_| blocks.at(region.polygon.interior_point()))
        };
        road_key(city, region).map(|(key, _)| key).or_else(|| Some(Key::Drawn(drawn()?.0)))
    };
    // An object's footprint belongs to the unit of the region round it.
    let host = |index: usize| match city.regions[index].owner {
        Owner::Object(object) => city[object].region.map_or(index, RegionId::index),
        _ => index,
    };
    let stated: Vec<Option<Key>> = city.regions.par_iter().map(stated).collect();
    let mut land = UnionFind::new(city.regions.len());
    for border in &city.borders {
        let sides = [border.left, border.right.unwrap_or(border.left)].map(RegionId::index);
        if sides.iter().all(|&side| stated[side].is_none() && host(side) == side) {
            land.union(sides[0], sides[1]);
        }
    }
    let land = least_members(land);
    (0..city.regions.len())
        .map(host)
        .map(|index| stated[index].unwrap_or(Key::Land(land[index])))
        .collect()
}

fn unit(city: &City, key: Key, regions: Vec<RegionId>) -> Unit {
    let area_of = |region: RegionId| city[region].polygon.area();
    let largest = regions
        .iter()
        .copied()
        .max_by(|&a, &b| area_of(a).total_cmp(&area_of(b)))
        .unwrap_or(regions[0]);
    let area: f64 = regions.iter().map(|&region| area_of(region)).sum();
    let class =
        regions.iter().find_map(|&region| road_key(city, &city[region])).map(|(_, class)| class);
    let (element, drawn) = match key {
        Key::Link(link) => (Some(city[link].road), None),
        Key::Junction(_) => (
            regions
                .iter()
                .find(|&&it| road_key(city, &city[it]).is_some())
                .and_then(|&it| city[it].element),
            None,
        ),
        Key::Drawn(group) => (Some(group), Some(group)),
        // A block that is mostly one park, square or building is known by that name.
        Key::Land(_) => {
            let same =
                regions.iter().filter(|&&region| city[region].element == city[largest].element);
            (
                city[largest]
                    .element
                    .filter(|_| same.map(|&it| area_of(it)).sum::<f64>() > area / 2.0),
                None,
            )
        }
    };
    let stated = element.and_then(|element| city.plan.get(element)?.name());
    let unnamed = || {
        class.zip(element).map_or("Block".into(), |(class, element)| format!("{class:?} {element}"))
    };
    let (name, at) =
        (stated.map_or_else(unnamed, str::to_owned), city[largest].polygon.interior_point());
    Unit { class, name, is_named: stated.is_some(), drawn, regions, area, at }
}

/// Names each unnamed block after the two streets on which it has the longest frontage.
fn name_blocks(units: &mut [Unit], shared: &BTreeMap<(usize, usize), f64>) {
    let mut fronts: BTreeMap<usize, BTreeMap<&str, f64>> = BTreeMap::new();
    for (&(a, b), length) in shared {
        for (block, road) in [(a, b), (b, a)] {
            if units[block].class.is_none()
                && !units[block].is_named
                && units[road].class.is_some()
                && units[road].is_named
            {
                *fronts.entry(block).or_default().entry(&units[road].name).or_default() += length;
            }
        }
    }
    let name = |(block, fronts): (usize, BTreeMap<&str, f64>)| {
        let mut fronts: Vec<(&str, f64)> = fronts.into_iter().collect();
        fronts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let names: Vec<&str> = fronts.iter().take(2).map(|front| front.0).collect();
        (block, format!("Block on {}", names.join(" and ")))
    };
    for (block, name) in fronts.into_iter().map(name).collect::<Vec<_>>() {
        units[block].name = name;
    }
}

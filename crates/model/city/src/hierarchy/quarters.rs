//! Gathers blocks and roads into quarters.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use flaneur_geom::Bounds;
use flaneur_plan::{ElementId, GroupKind, RoadClass};
use petgraph::unionfind::UnionFind;

use super::units::{DrawnGroups, Units};
use crate::City;
use crate::components::least_members;

/// The greatest width of a derived quarter, in metres: about ten minutes' walk.
const MAX_WIDTH: f64 = 800.0;
/// A quarter smaller than this, in m², joins a neighbour regardless of the resulting width.
const MIN_AREA: f64 = 60_000.0;

pub(super) struct Quarter {
    pub name: String,
    pub drawn: Option<ElementId>,
    pub units: Vec<usize>,
}

pub(super) fn gather(city: &City, units: &Units) -> Vec<Quarter> {
    let outlines = DrawnGroups::new(city, GroupKind::Quarter);
    let drawn: Vec<_> = units.all.iter().map(|unit| outlines.at(unit.at)).collect();
    let grown = grow(units, |unit| drawn[unit].is_none());
    let mut members: BTreeMap<Result<ElementId, usize>, Vec<usize>> = BTreeMap::new();
    for (unit, group) in drawn.iter().enumerate() {
        members.entry(group.map(|(id, _)| id).ok_or(grown[unit])).or_default().push(unit);
    }
    let quarter = |(number, (key, members)): (usize, (Result<ElementId, usize>, Vec<usize>))| {
        let name = drawn[members[0]].map(|(_, group)| group.name.clone());
        let name = name.or_else(|| Some(format!("Around {}", dominant_name(units, &members)?)));
        Quarter {
            name: name.unwrap_or_else(|| format!("Quarter {}", number + 1)),
            drawn: key.ok(),
            units: members,
        }
    };
    members.into_iter().enumerate().map(quarter).collect()
}

fn grow(units: &Units, is_free: impl Fn(usize) -> bool) -> Vec<usize> {
    // How strongly a unit separates the land on its two sides.
    let rank = |unit: usize| match units.all[unit].class {
        Some(RoadClass::Railway) => u8::MAX,
        class => class.map_or(0, |class| RoadClass::Railway as u8 - class as u8),
    };
    let mut pairs: Vec<_> =
        units.shared.iter().filter(|&(&(a, b), _)| is_free(a) && is_free(b)).collect();
    pairs.sort_by_key(|&(&(a, b), length)| (rank(a).max(rank(b)), Reverse(length.to_bits())));

    let mut sets = UnionFind::new(units.all.len());
    let mut sizes: Vec<(Bounds, f64)> =
        units.all.iter().map(|unit| (Bounds::around(unit.at, 0.0), unit.area)).collect();
    for takes_leftovers in [false, true] {
        for &(&(a, b), _) in &pairs {
            let (a, b) = (sets.find(a), sets.find(b));
            let spread = sizes[a].0.union(sizes[b].0);
            let is_leftover = takes_leftovers && sizes[a].1.min(sizes[b].1) < MIN_AREA;
            if a != b && (is_leftover || spread.size().max_element() <= MAX_WIDTH) {
                sets.union(a, b);
                sizes[sets.find(a)] = (spread, sizes[a].1 + sizes[b].1);
            }
        }
    }
    least_members(sets)
}

/// The name that covers the greatest area among some units.
fn dominant_name<'a>(units: &'a Units, members: &[usize]) -> Option<&'a str> {
    let mut areas: BTreeMap<&str, f64> = BTreeMap::new();
    for unit in members.iter().map(|&unit| &units.all[unit]).filter(|unit| unit.is_named) {
        *areas.entry(&unit.name).or_default() += unit.area;
    }
    areas.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(name, _)| name)
}

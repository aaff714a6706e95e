//! Assembles regions and borders from the lines that separate labels.

use flaneur_geom::arrangement::{Traced, trace};
use flaneur_geom::{BoundsIndex, GridPoint, Polygon};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::label::{Label, Mark};
use super::seams::Line;
use super::shapes::{Drawing, Piece, Way};
use crate::{
    Border, BorderId, City, Closure, Function, Owner, Passage, Region, RegionId, RegionKind, Walk,
};

/// A line between two labels of one level, or of two levels at a joint.
struct Boundary<'a> {
    points: &'a [GridPoint],
    /// The label on its left and on its right.
    labels: [Option<Label>; 2],
    closure: Option<Closure>,
}

pub(super) fn assemble(lines: &[Line], drawing: &Drawing) -> (Vec<Region>, Vec<Border>) {
    let boundaries: Vec<Boundary> = lines.par_iter().flat_map_iter(boundaries).collect();
    let mut sides: Vec<(Label, u32)> = Vec::with_capacity(2 * boundaries.len());
    for (index, boundary) in (0..).zip(&boundaries) {
        sides.extend(
            (0..).zip(boundary.labels).filter_map(|(side, label)| Some((label?, 2 * index + side))),
        );
    }
    sides.par_sort_unstable();
    let groups: Vec<&[(Label, u32)]> = sides.chunk_by(|a, b| a.0 == b.0).collect();
    let path = |&(_, side): &(Label, u32)| {
        let mut points = boundaries[side as usize / 2].points.to_vec();
        if side % 2 == 1 {
            points.reverse();
        }
        points
    };
    let traced: Vec<Traced> =
        groups.par_iter().map(|group| trace(&group.iter().map(path).collect::<Vec<_>>())).collect();

    let mut regions = Vec::new();
    let mut region_of_side = vec![None; 2 * boundaries.len()];
    for (group, Traced { polygons, owners }) in groups.into_iter().zip(traced) {
        for (&(_, side), owner) in group.iter().zip(owners) {
            region_of_side[side as usize] = owner.map(|owner| regions.len() + owner);
        }
        regions.extend(polygons.into_iter().map(|polygon| region(group[0].0, polygon, drawing)));
    }
    let (regions, id_of) = sort_regions(regions);

    let border = |(index, boundary): (usize, &Boundary)| {
        let mut points: Vec<_> = boundary.points.iter().map(|point| point.metres()).collect();
        let (left, right) =
            match [0, 1].map(|side| region_of_side[2 * index + side].map(|it| id_of[it])) {
                [Some(left), right] => (left, right),
                [None, right] => {
                    points.reverse();
                    (right?, None)
                }
            };
        Some(Border { left, right, passage: passage(boundary), closure: boundary.closure, points })
    };
    let borders = boundaries.par_iter().enumerate().filter_map(border).collect();
    (regions, borders)
}

fn boundaries<'a>(line: &Line<'a>) -> SmallVec<[Boundary<'a>; 1]> {
    let [left, right] = line.stacks;
    let mut levels: SmallVec<[i8; 4]> =
        left.labels.iter().chain(&right.labels).map(|label| label.level).collect();
    levels.sort_unstable();
    levels.dedup();
    let mut found: SmallVec<[Boundary; 1]> = SmallVec::new();

    // At a joint, each side carries the abutment mark of the level that lies on the other side.
    for &(ahead, mark) in left.marks.iter().filter(|mark| matches!(mark.1, Mark::Abutment(_))) {
        let behind = right
            .marks
            .iter()
            .find(|other| other.1 == mark && other.0 != ahead)
            .map(|other| other.0);
        if let Some(behind) =
            behind.filter(|behind| levels.contains(behind) && levels.contains(&ahead))
            && let labels @ [Some(_), Some(_)] = [left.on(behind), right.on(ahead)]
        {
            levels.retain(|level| ![behind, ahead].contains(level));
            found.push(Boundary { points: line.points, labels, closure: None });
        }
    }
    for level in levels {
        let labels = [left.on(level), right.on(level)];
        let closure = closure(line, level, labels);
        if labels[0] != labels[1] || matches!(closure, Some(Closure::Barrier(_) | Closure::Gate(_)))
        {
            found.push(Boundary { points: line.points, labels, closure });
        }
    }
    found
}

fn closure(line: &Line, level: i8, labels: [Option<Label>; 2]) -> Option<Closure> {
    if labels.iter().flatten().any(|label| label.attributes.function == Function::Building) {
        return Some(Closure::Facade);
    }
    let ways = labels.map(|label| label.map_or(Way::None, |label| label.attributes.way));
    let marks = |side: usize| line.stacks[side].marks_on(level);
    let is_gate = (0..2).all(|side| marks(side).any(|mark| mark == Mark::Gate));
    let on_a_way = !ways.contains(&Way::None);
    let lines = line
        .fences
        .iter()
        .filter(|fence| fence.level == level && (is_gate || !(fence.yields && on_a_way)));
    let enclosure = |inside: usize| {
        marks(inside).filter_map(move |mark| match mark {
            Mark::Fenced(_, kind) if !marks(1 - inside).any(|other| other == mark) => {
                let is_open =
                    labels[1 - inside].is_none() || (ways[inside] == Way::Path && !is_gate);
                (!is_open).then_some(kind)
            }
            _ => None,
        })
    };
    let kind =
        lines.map(|fence| fence.kind).max().or_else(|| enclosure(0).chain(enclosure(1)).max())?;
    Some(if is_gate { Closure::Gate(kind) } else { Closure::Barrier(kind) })
}

fn passage(boundary: &Boundary) -> Passage {
    let [Some(left), Some(right)] =
        boundary.labels.map(|label| label.map(|label| label.attributes))
    else {
        return Passage::Impassable;
    };
    let can_walk = left.walk != Walk::No && right.walk != Walk::No;
    let is_same_open_kind = left.kind == right.kind && left.kind != RegionKind::Obstacle;
    let can_drive = (left.sunken && right.sunken) || (is_same_open_kind && left.walk == right.walk);
    match boundary.closure {
        None if can_walk || can_drive => Passage::Passable,
        Some(Closure::Gate(_)) if can_walk || can_drive => Passage::Manoeuvrable,
        _ => Passage::Impassable,
    }
}

fn region(label: Label, polygon: Polygon, drawing: &Drawing) -> Region {
    let Drawing { pieces, accesses, .. } = drawing;
    let Label { level, attributes, .. } = label;
    let Piece { key, owner, element } = &pieces[&label.piece];
    let under = label.under.and_then(|building| match pieces[&building].owner {
        Owner::Building(building) => Some(building),
        _ => None,
    });
    Region {
        key: label
            .cell
            .map_or_else(|| key.clone(), |[first, second]| format!("{key}/{first}x{second}")),
        function: attributes.function,
        kind: attributes.kind,
        surface: attributes.surface,
        sunken: attributes.sunken,
        walk: attributes.walk,
        access: label.restriction.map(|it| accesses[&it].clone()),
        level,
        owner: *owner,
        element: *element,
        under,
        replaces_ground: label.replaces_ground,
        polygon,
    }
}

/// Sorts regions by key. Regions that share a key get their least corner as a suffix. Also returns
/// the new id of each old index.
fn sort_regions(regions: Vec<Region>) -> (Vec<Region>, Vec<RegionId>) {
    let place = |region: &Region| {
        ([0, 1].map(|i| GridPoint::nearest(region.polygon.outer[i])), region.level)
    };
    let mut regions: Vec<(usize, Region)> = regions.into_iter().enumerate().collect();
    regions.par_sort_by(|(_, a), (_, b)| a.key.cmp(&b.key).then_with(|| place(a).cmp(&place(b))));
    for parts in regions.chunk_by_mut(|a, b| a.1.key == b.1.key) {
        if parts.len() == 1 && parts[0].1.owner != Owner::Ground {
            continue;
        }
        for same in parts.chunk_by_mut(|a, b| a.1.polygon.outer[0] == b.1.polygon.outer[0]) {
            for (count, (_, region)) in same.iter_mut().enumerate() {
                let corner = region.polygon.outer[0];
                region.key += &format!("@{:.3},{:.3}{}", corner.x, corner.y, "'".repeat(count));
            }
        }
    }
    let mut id_of = vec![RegionId::new(0); regions.len()];
    for (new, (old, _)) in regions.iter().enumerate() {
        id_of[*old] = RegionId::new(new);
    }
    (regions.into_iter().map(|(_, region)| region).collect(), id_of)
}

pub(super) fn index(regions: &[Region]) -> BoundsIndex<RegionId> {
    regions
        .iter()
        .enumerate()
        .map(|(index, region)| (region.polygon.bounds(), RegionId::new(index)))
        .collect()
}

pub(super) fn borders_by_region(city: &City) -> Vec<Vec<BorderId>> {
    let mut lists = vec![Vec::new(); city.regions.len()];
    for (index, border) in city.borders.iter().enumerate() {
        let right = border.right.filter(|&right| right != border.left);
        for region in right.into_iter().chain([border.left]) {
            lists[region.index()].push(BorderId::new(index));
        }
    }
    lists
}

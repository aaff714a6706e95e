//! Keeps blocks, and what fills them, fitted to their roads.
//!
//! A block does not list its buildings. Filling is repeatable, so whatever still equals what the
//! old outline and settings give was never touched, and is replaced. Everything else stays. A
//! building that they give and the plan lacks was deleted, so its place is left empty.

use flaneur_geom::{Bounds, DVec2, Polygon, overlay};
use flaneur_plan::{Area, AreaKind, Building, Edit, Element, ElementId, Group, Lane, Plan, Road};

use crate::block::fill_block;
use crate::land::{blocks_within, bounds_blocks};
use crate::town::park;

/// A road affects the blocks within this many metres of its bounds.
const ROAD_REACH: f64 = 30.0;
/// The farthest that one edit may move a block's edge for the block to follow, in metres.
const BLOCK_REACH: f64 = 200.0;
/// Two outlines that overlap by less than this, in m², only touch.
const TOUCHING: f64 = 0.5;
/// The clearance between a path and a new building or tree, in metres.
const PATH_CLEARANCE: f64 = 0.5;
/// The same beside a footbridge, which a tree's crown would reach.
const DECK_CLEARANCE: f64 = 3.0;

/// Returns the edit that adds `block` and fills it, around the elements that are already there. It
/// replaces any block with the same outline.
pub fn add_block(plan: &Plan, block: Group) -> Edit {
    let mut groups = plan.all::<Group>();
    match groups.find(|(_, old)| old.follows_roads && old.outline == block.outline) {
        Some((id, old)) => {
            refit(plan, vec![Replacement { id, old, parts: vec![block], keeps_gaps: false }])
        }
        None => Edit::add(plan, built_up(plan, block)),
    }
}

/// Returns the edit that gives a park paths, benches and trees. They follow its block as buildings do.
pub fn furnish_park(plan: &Plan, outline: &Polygon) -> Edit {
    Edit::add(plan, with_room(plan, outline, park::contents(outline)))
}

/// Returns the edit that refits blocks to the roads and lot settings that have changed since
/// `earlier`.
pub fn follow_roads(earlier: &Plan, plan: &Plan) -> Edit {
    let changed = plan.changed_since(earlier).into_iter();
    let affected: Vec<Bounds> =
        changed.filter_map(|id| changed_bounds(earlier.get(id), plan.get(id))).collect();
    let is_stirred = |block: &Group| {
        let reach = block.outline.bounds().grown(ROAD_REACH);
        block.follows_roads && affected.iter().any(|road| road.intersects(reach))
    };
    // A block that was itself moved stays where the user put it.
    let pair = |(id, was): (ElementId, _)| Some((id, was, <&Group>::try_from(plan.get(id)?).ok()?));
    let blocks: Vec<(ElementId, &Group, &Group)> = earlier
        .all::<Group>()
        .filter_map(pair)
        .filter(|(_, was, now)| was.outline == now.outline)
        .collect();
    let windows = blocks.iter().filter(|it| is_stirred(it.2)).map(|it| it.2.outline.bounds());
    let window = windows.reduce(Bounds::union).map(|window| window.grown(BLOCK_REACH));
    let land = window.map_or(Vec::new(), |window| blocks_within(plan, window));

    let pieces_of = |block: &Group| {
        if is_stirred(block) { successors(&land, &block.outline) } else { Vec::new() }
    };
    let mut all_pieces: Vec<Vec<usize>> = blocks.iter().map(|it| pieces_of(it.2)).collect();
    // A park or a square that would merge with another block stays as it is, and so does that block.
    let is_open = |block: &Group| {
        plan.areas().any(|(_, area)| area.outline == block.outline) && block.lots.is_none()
    };
    let is_shared = |piece: &usize| all_pieces.iter().filter(|it| it.contains(piece)).count() > 1;
    let of_open_blocks =
        blocks.iter().zip(&all_pieces).filter(|(it, pieces)| !pieces.is_empty() && is_open(it.2));
    let disputed: Vec<usize> =
        of_open_blocks.flat_map(|(_, pieces)| pieces.iter().copied()).filter(is_shared).collect();
    all_pieces
        .iter_mut()
        .filter(|it| it.iter().any(|piece| disputed.contains(piece)))
        .for_each(Vec::clear);

    let (mut replacements, mut is_claimed) = (Vec::new(), vec![false; land.len()]);
    for ((id, was, block), pieces) in blocks.into_iter().zip(all_pieces) {
        let mut outlines = vec![&block.outline];
        // A block whose loop of roads was opened has no successor, and stays. When blocks merge,
        // the first takes the land.
        if !pieces.is_empty() {
            let free = pieces
                .into_iter()
                .filter(|&piece| !std::mem::replace(&mut is_claimed[piece], true));
            outlines = free.map(|piece| &land[piece]).collect();
        }
        if outlines != [&block.outline] || block.lots != was.lots {
            let part = |(index, outline): (usize, &Polygon)| {
                let mut part = block.clone();
                part.outline.clone_from(outline);
                if index > 0 {
                    part.name = format!("{}.{}", block.name, index + 1);
                }
                part
            };
            let parts = outlines.into_iter().enumerate().map(part).collect();
            replacements.push(Replacement {
                id,
                old: was,
                parts,
                keeps_gaps: block.lots == was.lots,
            });
        }
    }
    if replacements.is_empty() { Edit::default() } else { refit(plan, replacements) }
}

/// The bounds within which two versions of a road leave different land, if there are any.
fn changed_bounds(old: Option<&Element>, new: Option<&Element>) -> Option<Bounds> {
    /// Moving a spline's point changes this many spans on each side.
    const SPREAD: usize = 2;
    let [old, new] = [old, new].map(|it| it.and_then(|it| <&Road>::try_from(it).ok()));
    let build = |road: &Road| {
        (
            road.points.len(),
            road.class,
            road.smooth,
            road.level,
            Lane::edges(&road.lanes),
            road.offset,
        )
    };
    let Some((old, new)) = old.zip(new).filter(|(old, new)| build(old) == build(new)) else {
        return Bounds::of(old.into_iter().chain(new).flat_map(|road| road.points.iter().copied()));
    };
    let moved = (0..new.points.len()).filter(|&index| old.points[index] != new.points[index]);
    let bent = moved
        .flat_map(|index| index.saturating_sub(SPREAD)..new.points.len().min(index + SPREAD + 1));
    Bounds::of(bent.flat_map(|index| [old.points[index], new.points[index]]))
}

/// The indices of the pieces of `land` that lie mostly in an outline, or contain most of it.
fn successors(land: &[Polygon], outline: &Polygon) -> Vec<usize> {
    let succeeds =
        |block: &Polygon| shared_area(block, outline) > block.area().min(outline.area()) / 2.0;
    (0..land.len()).filter(|&index| succeeds(&land[index])).collect()
}

/// Whether two elements are equal, apart from the rounding that moving them causes.
fn is_copy(a: &Element, b: &Element) -> bool {
    /// The tolerance, in metres.
    const ROUNDING: f64 = 0.05;
    a.points().zip(b.points()).all(|(a, b)| a.distance(b) < ROUNDING) && {
        let (mut laid_over, mut places) = (a.clone(), b.points());
        laid_over.move_points(|own| places.next().unwrap_or(own));
        laid_over == *b
    }
}

fn shared_area(a: &Polygon, b: &Polygon) -> f64 {
    if !a.bounds().intersects(b.bounds()) {
        return 0.0;
    }
    let shared = overlay::intersection(std::slice::from_ref(a), std::slice::from_ref(b));
    shared.iter().map(Polygon::area).sum()
}

/// A block before an edit, and the blocks that replace it.
struct Replacement<'a> {
    id: ElementId,
    old: &'a Group,
    parts: Vec<Group>,
    /// Whether the places of buildings that were deleted from it stay empty.
    keeps_gaps: bool,
}

/// Replaces blocks, what was generated in them, and any area that has the outline of one.
fn refit(plan: &Plan, replacements: Vec<Replacement>) -> Edit {
    let (mut gone, mut added, mut parks) = (Vec::new(), Vec::new(), Vec::new());
    for Replacement { id, old, parts, .. } in &replacements {
        let generated =
            if old.lots.is_some() { filling(old) } else { park::contents(&old.outline) };
        let inside = old.outline.bounds().grown(1.0);
        gone.push(*id);
        let is_inside = |element: &Element| element.points().take(1).all(|it| inside.contains(it));
        let (mut is_park, mut has_paths) = (false, false);
        for (id, element) in plan.elements().filter(|(_, element)| is_inside(element)) {
            match element {
                _ if generated.iter().any(|it| is_copy(it, element)) => {
                    has_paths |= matches!(element, Element::Road(_));
                    gone.push(id);
                }
                Element::Area(area) if area.outline == old.outline => {
                    is_park |= area.kind == AreaKind::Park;
                    gone.push(id);
                    added.extend(copy_area(area, parts));
                }
                _ => {}
            }
        }
        parks.extend(parts.iter().filter(|_| is_park && has_paths).map(|it| &it.outline));
    }
    let (mut edit, mut cleared) = (Edit::remove(gone), plan.clone());
    cleared.apply(edit.clone());
    added.extend(parks.into_iter().flat_map(|it| with_room(&cleared, it, park::contents(it))));
    let with_gaps = replacements.iter().filter(|it| it.keeps_gaps);
    let gaps: Vec<DVec2> = with_gaps.flat_map(|it| deleted_from(it.old, plan, &cleared)).collect();
    let fills_gap = |element: &Element| matches!(element, Element::Building(it) if gaps.iter().any(|&gap| it.outline.contains(gap)));
    for Replacement { id, parts, .. } in replacements {
        let elements = parts.into_iter().flat_map(|part| built_up(&cleared, part));
        let mut elements = elements.filter(|element| !fills_gap(element));
        // The block itself comes first, and keeps its id.
        if let Some(block) = elements.next() {
            edit = edit.then(Edit::replace(plan, id, block));
        }
        added.extend(elements);
    }
    edit.then(Edit::add(plan, added))
}

/// The centre of each building that a block has room for, but `plan` lacks. `cleared` is the plan
/// without the generated elements.
fn deleted_from(block: &Group, plan: &Plan, cleared: &Plan) -> Vec<DVec2> {
    let bounds = block.outline.bounds();
    let outlines = plan.buildings().map(|(_, building)| &building.outline);
    let standing: Vec<_> = outlines.filter(|it| it.bounds().intersects(bounds)).collect();
    let expected = built_up(cleared, block.clone());
    let buildings = expected.iter().filter_map(|it| <&Building>::try_from(it).ok());
    let middles = buildings.map(|building| building.outline.interior_point());
    middles.filter(|&middle| !standing.iter().any(|it| it.contains(middle))).collect()
}

/// Copies an area to the outline of each part, and gives each gate to the nearest copy.
fn copy_area(area: &Area, parts: &[Group]) -> Vec<Element> {
    let mut areas: Vec<Area> = vec![area.clone(); parts.len()];
    for (area, part) in areas.iter_mut().zip(parts) {
        (area.outline, area.gates) = (part.outline.clone(), Vec::new());
    }
    for mut gate in area.gates.iter().cloned() {
        let away = |area: &&mut Area| area.outline.distance(gate.at);
        if let Some(area) = areas.iter_mut().min_by(|a, b| away(a).total_cmp(&away(b))) {
            let on_fence = area.outline.nearest_on_outline(gate.at).unwrap_or(gate.at);
            gate.at = flaneur_geom::to_millimetre(on_fence);
            area.gates.push(gate);
        }
    }
    areas.into_iter().map(Element::from).collect()
}

fn filling(block: &Group) -> Vec<Element> {
    block.lots.as_ref().map_or(Vec::new(), |lots| fill_block(&block.outline, lots, |_| true))
}

/// The block, and as much of its filling as there is room for.
fn built_up(plan: &Plan, block: Group) -> Vec<Element> {
    let elements = with_room(plan, &block.outline, filling(&block));
    [block.into()].into_iter().chain(elements).collect()
}

/// Those of a block's elements that nothing in the plan is in the way of.
fn with_room(plan: &Plan, outline: &Polygon, mut elements: Vec<Element>) -> Vec<Element> {
    let near = outline.bounds();
    let is_near =
        |element: &Element| Bounds::of(element.points()).is_some_and(|it| it.intersects(near));
    let taken: Vec<Polygon> = (plan.elements().map(|(_, element)| element))
        .filter(|element| is_near(element))
        .filter_map(ground_taken)
        .collect();
    elements.retain(|element| match element {
        Element::Building(it) => {
            taken.iter().all(|ground| shared_area(ground, &it.outline) < TOUCHING)
        }
        Element::Object(it) => taken.iter().all(|ground| !ground.contains(it.at)),
        _ => true,
    });
    elements
}

fn ground_taken(element: &Element) -> Option<Polygon> {
    match element {
        Element::Building(building) => Some(building.outline.clone()),
        Element::Area(area) if area.kind == AreaKind::Water => Some(area.outline.clone()),
        Element::Road(path) if path.level >= 0 && !bounds_blocks(path) => strip(path),
        _ => None,
    }
}

fn strip(path: &Road) -> Option<Polygon> {
    let clearance = if path.level > 0 { DECK_CLEARANCE } else { PATH_CLEARANCE };
    let (skeleton, reach) = (path.skeleton(|_| true)?.0, path.width() / 2.0 + clearance);
    let [right, left] = [-reach, reach].map(|offset| skeleton.flatten(offset, PATH_CLEARANCE));
    Some(Polygon::new(right.into_iter().chain(left.into_iter().rev()).collect::<Vec<_>>()))
}

#[cfg(test)]
mod tests;

//! Keeps blocks, and what fills them, fitted to their roads.
//!
//! A block does not list its buildings. Filling is repeatable, so whatever still equals what the
//! old outline and settings give was never touched, and is replaced. Everything else stays. A
//! building that they give and the plan lacks was deleted, so its place is left empty.

use flaneur_geom::{Bounds, DVec2, Polygon, overlay};
use flaneur_plan::{Area, AreaKind, Building, Edit, Element, ElementId, Group, Lane, Plan, Road};

use crate::block::fill_block;
use crate::land::{blocks_within, bounds_blocks};

/// A road changes the blocks that come this close to its bounds, in metres.
const ROAD_REACH: f64 = 30.0;
/// How far one edit may move a block's edge, in metres, for the block to follow.
const BLOCK_REACH: f64 = 200.0;
/// Two outlines that share less than this, in square metres, only touch.
const TOUCHING: f64 = 0.5;
/// The room that a new building or tree leaves beside a path, in metres.
const PATH_ROOM: f64 = 0.5;

/// The edit that makes `block` one of the plan's and builds it up, round what is already there.
/// It takes the place of a block that has the same outline.
pub fn add_block(plan: &Plan, block: Group) -> Edit {
    let mut groups = plan.all::<Group>();
    match groups.find(|(_, old)| old.follows_roads && old.outline == block.outline) {
        Some((id, old)) => {
            refit(plan, vec![Succession { id, old, parts: vec![block], keeps_gaps: false }])
        }
        None => Edit::add(plan, built_up(plan, block)),
    }
}

/// The edit that fits blocks again to the roads and lot settings that have changed since `earlier`.
pub fn follow_roads(earlier: &Plan, plan: &Plan) -> Edit {
    let changed = plan.changed_since(earlier).into_iter();
    let stirred: Vec<Bounds> =
        changed.filter_map(|id| stirred_by(earlier.get(id), plan.get(id))).collect();
    let is_stirred = |block: &Group| {
        let reach = block.outline.bounds().grown(ROAD_REACH);
        block.follows_roads && stirred.iter().any(|road| road.intersects(reach))
    };
    // A block that was itself moved is where its owner wants it.
    let pair = |(id, was): (ElementId, _)| Some((id, was, <&Group>::try_from(plan.get(id)?).ok()?));
    let blocks: Vec<(ElementId, &Group, &Group)> = earlier
        .all::<Group>()
        .filter_map(pair)
        .filter(|(_, was, now)| was.outline == now.outline)
        .collect();
    let windows = blocks.iter().filter(|it| is_stirred(it.2)).map(|it| it.2.outline.bounds());
    let window = windows.reduce(Bounds::union).map(|window| window.grown(BLOCK_REACH));
    let land = window.map_or(Vec::new(), |window| blocks_within(plan, window));

    let (mut successions, mut is_claimed) = (Vec::new(), vec![false; land.len()]);
    for (id, was, block) in blocks {
        let mut outlines = vec![&block.outline];
        let heirs = if is_stirred(block) { successors(&land, &block.outline) } else { Vec::new() };
        // With its loop opened a block has none, and stays. Of blocks that have become one, the
        // first takes the land.
        if !heirs.is_empty() {
            let free =
                heirs.into_iter().filter(|&heir| !std::mem::replace(&mut is_claimed[heir], true));
            outlines = free.map(|heir| &land[heir]).collect();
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
            successions.push(Succession {
                id,
                old: was,
                parts,
                keeps_gaps: block.lots == was.lots,
            });
        }
    }
    if successions.is_empty() { Edit::default() } else { refit(plan, successions) }
}

/// Where two versions of a road leave different land, if anywhere.
fn stirred_by(old: Option<&Element>, new: Option<&Element>) -> Option<Bounds> {
    /// A spline's point bends this many spans to each side.
    const SPREAD: usize = 2;
    let [old, new] = [old, new].map(|it| it.and_then(|it| <&Road>::try_from(it).ok()));
    let build = |road: &Road| {
        (road.points.len(), road.class, road.smooth, road.level, Lane::edges(&road.lanes))
    };
    let Some((old, new)) = old.zip(new).filter(|(old, new)| build(old) == build(new)) else {
        return Bounds::of(old.into_iter().chain(new).flat_map(|road| road.points.iter().copied()));
    };
    let moved = (0..new.points.len()).filter(|&index| old.points[index] != new.points[index]);
    let bent = moved
        .flat_map(|index| index.saturating_sub(SPREAD)..new.points.len().min(index + SPREAD + 1));
    Bounds::of(bent.flat_map(|index| [old.points[index], new.points[index]]))
}

/// Which pieces of `land` lie mostly in an outline, or hold most of it.
fn successors(land: &[Polygon], outline: &Polygon) -> Vec<usize> {
    let succeeds =
        |block: &Polygon| shared_area(block, outline) > block.area().min(outline.area()) / 2.0;
    (0..land.len()).filter(|&index| succeeds(&land[index])).collect()
}

/// Whether two elements are the same, but for the rounding that moving them brings.
fn is_copy(a: &Element, b: &Element) -> bool {
    /// In metres.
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

/// A block as it was, and the blocks that take its place.
struct Succession<'a> {
    id: ElementId,
    old: &'a Group,
    parts: Vec<Group>,
    /// Whether the places of buildings that were deleted from it stay empty.
    keeps_gaps: bool,
}

/// Replaces blocks, what was generated in them, and any area that has the outline of one.
fn refit(plan: &Plan, successions: Vec<Succession>) -> Edit {
    let (mut gone, mut added) = (Vec::new(), Vec::new());
    for Succession { id, old, parts, .. } in &successions {
        let (generated, inside) = (filling(old), old.outline.bounds().grown(1.0));
        gone.push(*id);
        let is_inside = |element: &Element| element.points().take(1).all(|it| inside.contains(it));
        for (id, element) in plan.elements().filter(|(_, element)| is_inside(element)) {
            match element {
                _ if generated.iter().any(|it| is_copy(it, element)) => gone.push(id),
                Element::Area(area) if area.outline == old.outline => {
                    gone.push(id);
                    added.extend(carried(area, parts));
                }
                _ => {}
            }
        }
    }
    let (mut edit, mut cleared) = (Edit::remove(gone), plan.clone());
    cleared.apply(edit.clone());
    let with_gaps = successions.iter().filter(|it| it.keeps_gaps);
    let gaps: Vec<DVec2> = with_gaps.flat_map(|it| deleted_from(it.old, plan, &cleared)).collect();
    let fills_gap = |element: &Element| matches!(element, Element::Building(it) if gaps.iter().any(|&gap| it.outline.contains(gap)));
    for Succession { id, parts, .. } in successions {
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

/// The middle of each building that a block has room for, but `plan` lacks. `cleared` is the plan
/// without what was generated.
fn deleted_from(block: &Group, plan: &Plan, cleared: &Plan) -> Vec<DVec2> {
    let bounds = block.outline.bounds();
    let outlines = plan.buildings().map(|(_, building)| &building.outline);
    let standing: Vec<_> = outlines.filter(|it| it.bounds().intersects(bounds)).collect();
    let expected = built_up(cleared, block.clone());
    let buildings = expected.iter().filter_map(|it| <&Building>::try_from(it).ok());
    let middles = buildings.map(|building| building.outline.interior_point());
    middles.filter(|&middle| !standing.iter().any(|it| it.contains(middle))).collect()
}

/// An area with the outline of each part, and each of its gates on the nearest of them.
fn carried(area: &Area, parts: &[Group]) -> Vec<Element> {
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
    let mut elements = filling(&block);
    let near = block.outline.bounds();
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
    elements.insert(0, block.into());
    elements
}

fn ground_taken(element: &Element) -> Option<Polygon> {
    match element {
        Element::Building(building) => Some(building.outline.clone()),
        Element::Area(area) if area.kind == AreaKind::Water => Some(area.outline.clone()),
        Element::Road(path) if path.level == 0 && !bounds_blocks(path) => strip(path),
        _ => None,
    }
}

fn strip(path: &Road) -> Option<Polygon> {
    let (skeleton, reach) = (path.skeleton(|_| true)?.0, path.width() / 2.0 + PATH_ROOM);
    let [right, left] = [-reach, reach].map(|offset| skeleton.flatten(offset, PATH_ROOM));
    Some(Polygon::new(right.into_iter().chain(left.into_iter().rev()).collect::<Vec<_>>()))
}

#[cfg(test)]
mod tests;

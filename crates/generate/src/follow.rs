//! Keeps blocks, and what fills them, fitted to their roads.
//!
//! A block does not list its buildings. Filling is repeatable, so whatever still equals what the
//! old outline and settings give was never touched, and is replaced. Everything else stays.

use flaneur_geom::{Bounds, Polygon, overlay};
use flaneur_plan::{Area, AreaKind, Edit, Element, ElementId, Group, Plan, Road};

use crate::fill_block;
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
        Some((id, old)) => refit(plan, vec![Succession { id, old, parts: vec![block] }]),
        None => Edit::add(plan, built_up(plan, block)),
    }
}

/// The edit that fits blocks again to the roads and lot settings that have changed since `earlier`.
pub fn follow_roads(earlier: &Plan, plan: &Plan) -> Edit {
    let changed = plan.changed_since(earlier);
    let versions = changed.iter().flat_map(|&id| [earlier.get(id), plan.get(id)]).flatten();
    let roads = versions.filter(|element| matches!(element, Element::Road(_)));
    let stirred: Vec<Bounds> = roads.filter_map(|road| Bounds::of(road.points())).collect();

    let mut successions = Vec::new();
    let mut claimed: Vec<Polygon> = Vec::new();
    for (id, was) in earlier.all::<Group>() {
        let Some(Element::Group(block)) = plan.get(id).cloned() else { continue };
        let reach = block.outline.bounds().grown(ROAD_REACH);
        let mut outlines = vec![block.outline.clone()];
        if block.follows_roads && stirred.iter().any(|road| road.intersects(reach)) {
            outlines = successors(plan, &block.outline).unwrap_or(outlines);
            // Of blocks that have become one, the first takes the land.
            outlines.retain(|outline| !claimed.contains(outline));
            claimed.extend(outlines.iter().cloned());
        }
        if outlines != [block.outline.clone()] || block.lots != was.lots {
            let part = |(index, outline)| {
                let mut part = block.clone();
                part.outline = outline;
                if index > 0 {
                    part.name = format!("{}.{}", block.name, index + 1);
                }
                part
            };
            let parts = outlines.into_iter().enumerate().map(part).collect();
            successions.push(Succession { id, old: was, parts });
        }
    }
    if successions.is_empty() { Edit::default() } else { refit(plan, successions) }
}

/// The blocks that the land of an outline lies in now; `None` if its loop has been opened.
fn successors(plan: &Plan, outline: &Polygon) -> Option<Vec<Polygon>> {
    let mut blocks = blocks_within(plan, outline.bounds().grown(BLOCK_REACH));
    blocks.retain(|block| shared_area(block, outline) > block.area().min(outline.area()) / 2.0);
    (!blocks.is_empty()).then_some(blocks)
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
}

/// Replaces blocks, what was generated in them, and any area that has the outline of one.
fn refit(plan: &Plan, successions: Vec<Succession>) -> Edit {
    let (mut gone, mut added) = (Vec::new(), Vec::new());
    for Succession { id, old, parts } in &successions {
        let (generated, inside) = (filling(old), old.outline.bounds().grown(1.0));
        gone.push(*id);
        let is_inside = |element: &Element| element.points().take(1).all(|it| inside.contains(it));
        for (id, element) in plan.elements().filter(|(_, element)| is_inside(element)) {
            match element {
                _ if generated.contains(element) => gone.push(id),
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
    for Succession { id, parts, .. } in successions {
        let mut elements = parts.into_iter().flat_map(|part| built_up(&cleared, part));
        // The block itself comes first, and keeps its id.
        if let Some(block) = elements.next() {
            edit = edit.then(Edit::replace(plan, id, block));
        }
        added.extend(elements);
    }
    edit.then(Edit::add(plan, added))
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
mod tests {
    use flaneur_geom::DVec2;
    use flaneur_plan::{GroupKind, Lots, RoadClass, Side};

    use super::*;
    use crate::block_at;

    fn street(points: &[(f64, f64)]) -> Road {
        Road::new(points.iter().map(|&it| it.into()).collect(), RoadClass::Residential, Side::Right)
    }

    /// Four streets round 160 by 80 m, the first on the east, and terraces between them.
    fn neighbourhood() -> Plan {
        let mut plan = Plan::default();
        for x in [160.0, 0.0] {
            plan.add(street(&[(x, -20.0), (x, 100.0)]));
        }
        for y in [0.0, 80.0] {
            plan.add(street(&[(-20.0, y), (220.0, y)]));
        }
        let outline = block_at(&plan, DVec2::splat(40.0)).unwrap();
        let mut block = Group::new(GroupKind::Block, "Block", outline);
        (block.follows_roads, block.lots) = (true, Some(Lots::TERRACE));
        plan.apply(add_block(&plan, block));
        plan
    }

    fn followed(earlier: &Plan, edit: Edit) -> Plan {
        let mut plan = earlier.clone();
        plan.apply(edit);
        plan.apply(follow_roads(earlier, &plan));
        plan
    }

    fn east_front(plan: &Plan) -> f64 {
        plan.buildings().map(|(_, it)| it.outline.bounds().max.x).fold(0.0, f64::max)
    }

    #[test]
    fn a_block_reaches_the_sidewalks_and_open_land_is_none() {
        let plan = neighbourhood();
        let size = block_at(&plan, DVec2::splat(40.0)).unwrap().bounds().size();
        assert!(size.distance(DVec2::new(149.0, 69.0)) < 0.01, "{size}");
        assert_eq!(block_at(&plan, DVec2::new(190.0, 40.0)), None);
    }

    #[test]
    fn buildings_follow_a_moved_street_and_one_that_was_edited_stays() {
        let mut plan = neighbourhood();
        assert!((east_front(&plan) - 154.25).abs() < 0.2);
        let (id, building) = plan.buildings().next().unwrap();
        let mut named = building.clone();
        named.name = Some("Library".into());
        plan.apply(Edit::replace(&plan, id, named.clone().into()));

        let moved = street(&[(190.0, -20.0), (190.0, 100.0)]);
        let plan = followed(&plan, Edit::replace(&plan, ElementId(1), moved.into()));
        assert!((east_front(&plan) - 184.25).abs() < 0.2);
        assert_eq!(plan.get(id), Some(&named.into()));
        for (a, first) in plan.buildings() {
            for (_, second) in plan.buildings().filter(|(b, _)| *b > a) {
                assert!(shared_area(&first.outline, &second.outline) < 1.0);
            }
        }
    }

    #[test]
    fn a_new_street_parts_a_block_and_removing_it_joins_the_parts() {
        let whole = neighbourhood();
        let through = street(&[(80.0, -20.0), (80.0, 100.0)]);
        let parted = followed(&whole, Edit::add(&whole, [through.into()]));
        assert_eq!(parted.all::<Group>().count(), 2);
        let in_street = |outline: &Polygon| outline.distance(DVec2::new(80.0, 10.0)) < 5.0;
        assert!(!parted.buildings().any(|(_, building)| in_street(&building.outline)));

        let joined = followed(&parted, Edit::remove([whole.next_id()]));
        assert_eq!(joined.all::<Group>().count(), 1);
        assert!(joined.buildings().map(|it| it.1).eq(whole.buildings().map(|it| it.1)));
    }
}

//! Finds the blocks that roads enclose.

use flaneur_city::{City, RegionKind};
use flaneur_geom::{Bounds, BoundsIndex, DVec2, Polygon};
use flaneur_plan::{Element, Group, Plan, Road, RoadClass};

/// The least area of a block, in m².
const SMALLEST_BLOCK: f64 = 60.0;
/// The search radii for a point's loop of roads, in metres. Small ones come first, because they are
/// fast.
const REACHES: [f64; 3] = [150.0, 450.0, 1200.0];
/// A road this far outside a window, in metres, can still shape a corner in it.
const ROAD_REACH: f64 = 60.0;

/// The pieces of land between the roads of a city that has only roads.
pub(crate) fn land(streets: &City) -> impl Iterator<Item = &Polygon> {
    let ground = streets.regions().iter().filter(|region| region.kind == RegionKind::Ground);
    ground.map(|region| &region.polygon).filter(|block| block.area() > SMALLEST_BLOCK)
}

/// Whether a road bounds blocks. A drawn path runs through a block, but an imported one is often
/// its sidewalk.
pub(crate) fn bounds_blocks(road: &Road) -> bool {
    let is_path = matches!(road.class, RoadClass::Footway | RoadClass::Steps | RoadClass::Cycleway);
    !is_path || road.provenance.source.is_some()
}

/// The blocks that lie wholly in a window.
pub(crate) fn blocks_within(plan: &Plan, window: Bounds) -> Vec<Polygon> {
    let is_near = |road: &Road| {
        let bounds = Bounds::of(road.points.iter().copied());
        bounds.is_some_and(|bounds| bounds.grown(ROAD_REACH).intersects(window))
    };
    let roads = plan.roads().filter(|(_, road)| bounds_blocks(road) && is_near(road));
    let mut streets = plan.excerpt(roads.map(|(id, _)| id));
    // A block stops at a bridge as it does at a street.
    for (id, _) in plan.roads().filter(|(_, road)| road.level > 0) {
        if let Some(Element::Road(road)) = streets.get_mut(id) {
            road.level = 0;
        }
    }
    streets.settings.extent = Some(window.grown(1.0));
    (streets.settings.ground, streets.settings.terrain) = (true, None);
    let is_closed = |block: &&Polygon| block.outer.iter().all(|&corner| window.contains(corner));
    City::build(&streets)
        .map(|city| land(&city).filter(is_closed).cloned().collect())
        .unwrap_or_default()
}

/// The block around a point, out to the sidewalks. `None` unless a loop of roads encloses the
/// point.
pub fn block_at(plan: &Plan, point: DVec2) -> Option<Polygon> {
    REACHES.into_iter().find_map(|reach| {
        let blocks = blocks_within(plan, Bounds::around(point, reach));
        blocks.into_iter().find(|block| block.contains(point))
    })
}

/// The closed blocks that hold no building, area or block.
pub fn empty_blocks(plan: &Plan) -> Vec<Polygon> {
    let buildings = plan.buildings().map(|(_, it)| &it.outline);
    let areas = plan.areas().map(|(_, it)| &it.outline);
    let blocks = plan.all::<Group>().filter(|(_, it)| it.follows_roads).map(|(_, it)| &it.outline);
    let points = buildings.chain(areas).chain(blocks).map(Polygon::interior_point);
    let taken: BoundsIndex<DVec2> = points.map(|it| (Bounds::around(it, 0.0), it)).collect();
    let mut blocks =
        plan.bounds().map_or(Vec::new(), |it| blocks_within(plan, it.grown(ROAD_REACH)));
    blocks.retain(|block| !taken.touching(block.bounds()).any(|&it| block.contains(it)));
    blocks
}

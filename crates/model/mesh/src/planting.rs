//! Scatters trees that the plan does not list: woods, and groves in parks and on open land.
//!
//! They are only scenery. They stand on a jittered grid, so that an edit elsewhere does not move
//! them.

use flaneur_city::{City, RegionId, RegionKind, Surface};
use flaneur_geom::{Bounds, BoundsIndex, polyline};
use glam::DVec2;

use crate::land_cover::LandCover;
use crate::props::Prop;
use crate::random::HashRng;

/// The side of a cell of the grid, in metres. A cell has at most one tree.
const SPACING_M: f64 = 9.0;
/// The side of the squares that may be groves, in metres. Jitter hides their straight edges.
const GROVE_M: f64 = 36.0;
/// Outside woods, the least distance from a trunk to any path, wall or listed object, in metres.
const CLEARANCE_M: f64 = 4.0;

pub(crate) struct ScatteredTree {
    pub species: Prop,
    pub at: DVec2,
    pub height: f64,
}

/// The lowest bridge or deck within `reach` metres of a point, seen from above, and its height.
pub(crate) fn deck_over(city: &City, at: DVec2, reach: f64) -> Option<(RegionId, f64)> {
    let near = city.regions_touching(Bounds::around(at, reach));
    let above = near.filter(|&it| city[it].level > 0 && city[it].polygon.distance(at) <= reach);
    above.map(|it| (it, city.height(it, at))).min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))
}

pub(crate) fn scatter_trees(
    city: &City,
    land_cover: &LandCover,
    id: RegionId,
) -> Vec<ScatteredTree> {
    let region = &city[id];
    use Prop::{Bush, Conifer, LightTree, Tree};
    // The probabilities that a square is a grove, that a cell in a grove has a tree, and that any
    // other cell has one.
    let (groves, in_grove, elsewhere, clearance) = match (region.surface, region.kind) {
        (Surface::Forest, _) => (1.0, 1.0, 1.0, 1.0),
        (Surface::Grass, RegionKind::Park) => (0.4, 0.55, 0.08, CLEARANCE_M),
        (_, RegionKind::Ground) if !land_cover.is_garden(city, id) => return Vec::new(),
        // Much of a large map is unmapped land, so it gets few trees.
        (_, RegionKind::Ground) if region.polygon.area() > 1e6 => (0.03, 0.5, 0.002, CLEARANCE_M),
        (_, RegionKind::Ground) if region.polygon.area() > 2e4 => (0.12, 0.6, 0.015, CLEARANCE_M),
        (_, RegionKind::Ground) => (0.25, 0.5, 0.12, CLEARANCE_M),
        _ => return Vec::new(),
    };
    if region.level != 0 || !city.plan().settings.ground {
        return Vec::new();
    }
    let edges: BoundsIndex<[DVec2; 2]> =
        region.polygon.edges().map(|ends| (Bounds::new(ends[0], ends[1]), ends)).collect();
    let bounds = region.polygon.bounds();
    let has_room = |at: DVec2| {
        let eastward = edges.touching(Bounds::new(at, at.with_x(bounds.max.x.max(at.x))));
        let crossed = eastward.filter(|[a, b]| {
            (a.y > at.y) != (b.y > at.y) && ((*b - *a).perp_dot(at - *a) > 0.0) == (b.y > a.y)
        });
        crossed.count() % 2 == 1
            && deck_over(city, at, CLEARANCE_M).is_none()
            && edges
                .touching(Bounds::around(at, clearance))
                .all(|&edge| polyline::distance_to_segment(edge, at) > clearance)
    };
    let plant = |cell: DVec2| {
        let mut rng = HashRng::new("planting", 0).at(cell);
        let at = (cell + DVec2::new(rng.between(0.1, 0.9), rng.between(0.1, 0.9))) * SPACING_M;
        let blurred = at + DVec2::new(rng.uniform(), rng.uniform()) * GROVE_M / 2.0;
        let is_grove = HashRng::new("grove", 0).at((blurred / GROVE_M).floor()).bernoulli(groves);
        (rng.bernoulli(if is_grove { in_grove } else { elsewhere }) && has_room(at)).then(|| {
            ScatteredTree {
                species: rng.choose(&[Tree, Tree, Tree, LightTree, LightTree, Conifer, Bush]),
                at,
                height: rng.between(7.0, 13.0),
            }
        })
    };
    let [low, high] =
        [bounds.min, bounds.max].map(|corner| (corner / SPACING_M).floor().as_ivec2());
    (low.y..=high.y)
        .flat_map(|y| (low.x..=high.x).map(move |x| DVec2::new(x.into(), y.into())))
        .filter_map(plant)
        .collect()
}

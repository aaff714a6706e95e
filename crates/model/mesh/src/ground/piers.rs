//! Where the piers of a bridge or a raised deck stand.

use flaneur_city::{City, LaneId, Owner, RegionId, RegionKind};
use flaneur_geom::{Polygon, Position};
use glam::DVec2;

use super::structures::{DECK_DEPTH_M, Prism};

/// The distance between piers, in metres.
const SPACING_M: f64 = 18.0;
/// The thickness of a pier, in metres.
const THICKNESS_M: f64 = 0.8;
/// The depth of a pier in the ground or the water, in metres.
const FOOTING_M: f64 = 1.0;
/// The shares of the spacing by which a pier may move along its bridge, in order of preference.
const SHIFTS: [f64; 5] = [0.0, 0.2, -0.2, 0.4, -0.4];

/// Returns the piers under a region, omitting those that would stand on a road or in a building.
pub(super) fn under(city: &City, id: RegionId) -> Vec<Prism> {
    match city[id].owner {
        Owner::Lane(lane) if usize::from(lane.index) == city[lane.link].lanes.len() / 2 => {
            of_bridge(city, id, lane)
        }
        Owner::Area(_) if city.plan().settings.ground => of_deck(city, id),
        _ => Vec::new(),
    }
}

fn of_bridge(city: &City, id: RegionId, lane: LaneId) -> Vec<Prism> {
    let link = &city[lane.link];
    let count = (link.skeleton.length() / SPACING_M).round();
    let at_step = |step: u32| {
        let along = |shift: f64| (f64::from(step) + 0.5 + shift) * link.skeleton.length() / count;
        let centre = link.skeleton.point(link.lane_centre(lane.index.into(), along(0.0)));
        city[id].polygon.contains(centre).then_some(())?;
        // A wall across the middle of the deck if there is room, or else a column anywhere under it.
        let places = [(0.5, 0.5), (0.5, 0.0), (0.1, 0.0), (0.9, 0.0), (0.3, 0.0), (0.7, 0.0)];
        let mut tries =
            places.into_iter().flat_map(|place| SHIFTS.map(|shift| (along(shift), place)));
        tries.find_map(|(along, (share, width))| {
            let [left, right] = link.sides(along);
            let at = link.skeleton.point(Position { along, offset: left + (right - left) * share });
            let size = DVec2::new(THICKNESS_M, THICKNESS_M.max(width * (left - right)));
            pier(city, [at, link.skeleton.tangent(along), size], link.height(along))
        })
    };
    (0..count as u32).filter_map(at_step).collect()
}

/// A grid of columns under an area.
fn of_deck(city: &City, id: RegionId) -> Vec<Prism> {
    let (polygon, spacing) = (&city[id].polygon, SPACING_M / 2.0);
    let [low, high] =
        [polygon.bounds().min, polygon.bounds().max].map(|it| (it / spacing).as_ivec2());
    let grid = (low.x..=high.x)
        .flat_map(|x| (low.y..=high.y).map(move |y| DVec2::new(x.into(), y.into()) * spacing));
    let is_under = |at: &DVec2| {
        polygon.contains(*at)
            && polygon.nearest_on_outline(*at).is_some_and(|it| it.distance(*at) > THICKNESS_M)
    };
    let column = |at: DVec2| {
        pier(city, [at, DVec2::X, DVec2::splat(THICKNESS_M / 2.0)], city.height(id, at))
    };
    grid.filter(is_under).filter_map(column).collect()
}

/// A pier with a centre, an axis and a size, under a deck at some height, if its ground is free.
fn pier(city: &City, [at, axis, size]: [DVec2; 3], deck: f64) -> Option<Prism> {
    let outline: [DVec2; 4] = Polygon::oriented_rectangle(at, axis, size).outer.try_into().ok()?;
    let is_free = |point: DVec2| {
        city.region_at(point, 0).is_some_and(|below| match city[below].owner {
            Owner::Lane(_) => matches!(city[below].kind, RegionKind::Median | RegionKind::Verge),
            owner => !matches!(owner, Owner::Junction(_) | Owner::Crossing(_) | Owner::Building(_)),
        })
    };
    let heights = [city.height_on(0, at) - FOOTING_M, deck - DECK_DEPTH_M];
    (heights[1] > heights[0] && outline.into_iter().chain([at]).all(is_free))
        .then_some(Prism { outline, heights })
}

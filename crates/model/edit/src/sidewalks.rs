//! Widens a street's sidewalks at the cost of its roadway.

use flaneur_city::{City, Link, Owner};
use flaneur_geom::Position;
use flaneur_plan::{Direction, Lane, LaneKind, Side};

use crate::{is_travelled, min_width};

/// A lane that is narrower than this, in metres, is not worth having.
pub(crate) const SLIVER: f64 = 0.05;

/// A link's lanes with each sidewalk widened to `width` metres, as far as there is room. The street
/// keeps its whole width. Also returns the metres by which the narrower sidewalk falls short.
///
/// The room comes from parking and verges first, then from the spare width of the lanes, and then
/// from the car lanes beyond one in each direction. A sidewalk that is mapped as a path of its own
/// counts towards the width, and gets a strip of pavement beside it. A side that has none, such as
/// the median of a dual carriageway, gets none.
pub fn with_wider_sidewalks(city: &City, link: &Link, width: f64) -> (Vec<Lane>, f64) {
    let mut lanes = link.lanes.clone();
    let is_sidewalk = |lane: Option<&Lane>| lane.is_some_and(|it| it.kind == LaneKind::Sidewalk);
    if !is_sidewalk(lanes.first()) {
        lanes.insert(0, Lane::new(LaneKind::Sidewalk, 0.0, Direction::Both));
    }
    if !is_sidewalk(lanes.last()) || lanes.len() == 1 {
        lanes.push(Lane::new(LaneKind::Sidewalk, 0.0, Direction::Both));
    }
    let outer = [(0, Side::Left), (lanes.len() - 1, Side::Right)];
    let present = outer.map(|(lane, side)| lanes[lane].width + path_beside(city, link, side));
    let lacking = present.map(|it| if it > 0.0 { (width - it).max(0.0) } else { 0.0 });
    let needed: f64 = lacking.iter().sum();
    let last = lanes.len() - 1;
    let freed = free_width(&mut lanes[1..last], needed);
    for ((lane, _), lacks) in outer.into_iter().zip(lacking) {
        lanes[lane].width += freed * lacks / needed.max(f64::MIN_POSITIVE);
    }
    lanes.retain(|lane| lane.width >= SLIVER);
    lanes.iter_mut().for_each(|lane| lane.inferred = false);
    Lane::mark(&mut lanes);
    let short = lacking[0].max(lacking[1]) * (1.0 - freed / needed.max(f64::MIN_POSITIVE));
    let short = if present == [0.0; 2] { width } else { short };
    (lanes, if short < SLIVER { 0.0 } else { short })
}

/// The metres by which a lane for vehicles is wider than it must be.
pub(crate) fn spare(lane: &Lane) -> f64 {
    match min_width(lane) {
        Some((least, _)) if is_travelled(lane.kind) => (lane.width - least).max(0.0),
        _ => 0.0,
    }
}

/// Empties parking lanes and verges, in the order given, until `needed` metres are free. Returns the
/// metres that it has freed.
pub(crate) fn clear_parking<'a>(lanes: impl Iterator<Item = &'a mut Lane>, needed: f64) -> f64 {
    let unused = lanes.filter(|lane| matches!(lane.kind, LaneKind::Parking | LaneKind::Verge));
    unused.fold(0.0, |freed, lane| {
        if freed + SLIVER < needed { freed + std::mem::take(&mut lane.width) } else { freed }
    })
}

/// Narrows lanes by `needed` metres in all, as far as they have width to spare. Returns the metres
/// that it has freed.
pub(crate) fn narrow(lanes: &mut [Lane], needed: f64) -> f64 {
    let all_spare: f64 = lanes.iter().map(spare).sum();
    let share = (needed / all_spare.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    lanes.iter_mut().for_each(|lane| lane.width -= share * spare(lane));
    share * all_spare
}

/// Narrows or empties some lanes to free `needed` metres, and returns the metres that it has freed.
fn free_width(lanes: &mut [Lane], needed: f64) -> f64 {
    let mut freed = clear_parking(lanes.iter_mut(), needed);
    while freed + lanes.iter().map(spare).sum::<f64>() + SLIVER < needed {
        let cars = |lanes: &[Lane], way: Direction| {
            lanes
                .iter()
                .filter(|it| it.kind == LaneKind::Car && it.direction == way && it.width > 0.0)
                .count()
        };
        let candidates =
            (0..lanes.len()).filter(|&it| lanes[it].kind == LaneKind::Car && lanes[it].width > 0.0);
        let surplus =
            candidates.map(|it| (cars(lanes, lanes[it].direction), it)).max().filter(|it| it.0 > 1);
        let Some((_, index)) = surplus else { break };
        freed += std::mem::take(&mut lanes[index].width);
        // The lanes that are left must allow the turns of the one that is gone.
        let way = lanes[index].direction;
        lanes.iter_mut().filter(|it| it.direction == way).for_each(|lane| lane.turns.clear());
    }
    freed + narrow(lanes, needed - freed)
}

/// The width of the path that runs beside a link, in metres; zero if there is none.
fn path_beside(city: &City, link: &Link, side: Side) -> f64 {
    /// The shares of the link's length at which a path is looked for.
    const SHARES: [f64; 3] = [0.5, 0.25, 0.75];
    /// It is looked for at each whole metre up to this many beyond the link's edge.
    const REACH: u8 = 12;
    /// A path runs along the link if the cosine between them is greater than this.
    const PARALLEL: f64 = 0.8;
    let path_at = |share: f64| {
        let along = share * link.skeleton.length();
        let edge = link.sides(along)[usize::from(side == Side::Right)];
        let parallel_link = |beyond: u8| {
            let at = link
                .skeleton
                .point(Position { along, offset: edge + side.sign() * f64::from(beyond) });
            let Owner::Lane(lane) = city[city.region_at(at, link.level)?].owner else {
                return None;
            };
            let other = &city[lane.link];
            let heading = other.skeleton.tangent(other.skeleton.nearest(at));
            (other.key != link.key && heading.dot(link.skeleton.tangent(along)).abs() > PARALLEL)
                .then_some(other)
        };
        // A path beyond another street belongs to that street.
        let near = (1..=REACH).filter_map(parallel_link);
        near.take_while(|it| !it.class.is_street()).find(|it| it.class.is_for_walking())
    };
    SHARES
        .into_iter()
        .find_map(path_at)
        .map_or(0.0, |path| path.lanes.iter().map(|lane| lane.width).sum())
}

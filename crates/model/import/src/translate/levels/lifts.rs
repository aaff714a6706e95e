//! Lifts, which a map gives as a node, as the outline of a shaft, or as an inclined way.
//!
//! Each becomes a connector between each two of its stops that follow one another. At each stop it
//! stands on a small landing, so that its door can be reached from wherever the ways arrive.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, GridPoint, Polygon, polyline, to_millimetre};
use flaneur_plan::{
    Area, AreaKind, Attribute, Connector, ConnectorKind, Element, ElementId, Marker, MarkerKind,
    Mode, Plan, Provenance,
};

use super::landings::landing;
use super::{Ways, floors, floors_near, level_of, placement, plausible_storeys, road, set_level};
use crate::layer::{Feature, Geometry};
use crate::tags::Tags;
use crate::translate::{access, reader::Reader};

/// The depth and the width of a car, in metres.
const CAR: DVec2 = DVec2::new(1.8, 1.5);
/// The width of the floor round a car, in metres: enough for a wheelchair.
const PASSAGE: f64 = 1.4;
/// The gate that holds a lift's access rules stands this far before its door, in metres.
const THRESHOLD: f64 = 0.1;
/// A door faces a way if the cosine between their directions is greater than this.
const FACING: f64 = 0.85;
/// The speed of an inclined lift, in m/s.
const INCLINED_SPEED: f64 = 1.5;
/// The distance between the points at which the ways of two stops end, in metres. Ways that share a
/// point would be joined.
const APART: f64 = 0.005;

pub(in crate::translate) fn is_lift(tags: &Tags) -> bool {
    tags.value("highway") == "elevator"
}

/// The ways and areas that a lift serves on one storey.
pub(super) struct Stop {
    storey: Option<f64>,
    /// The level that the tags of its first member give.
    level: i8,
    pub members: Vec<ElementId>,
    /// Where the lift stops.
    at: DVec2,
}

pub(super) struct Lift<'a> {
    feature: &'a Feature,
    /// The points at which ways reach it.
    doors: Vec<DVec2>,
    /// From the lowest to the highest.
    pub stops: Vec<Stop>,
}

/// The lifts that join at least two storeys or levels.
pub(super) fn find<'a>(plan: &Plan, features: &'a [Feature], extent: Bounds) -> Vec<Lift<'a>> {
    let is_wanted = |it: &&Feature| {
        is_lift(&it.tags)
            && it.geometry.points().all(|at| extent.contains(at))
            && !access::of_lift(&mut Reader::new(it)).always_bans(Mode::Foot)
    };
    let features: Vec<&Feature> = features.iter().filter(is_wanted).collect();
    if features.is_empty() {
        return Vec::new();
    }
    let (ways, floors) = (Ways::of(plan), floors(plan));
    let mut lifts: Vec<Lift> = Vec::new();
    for feature in features {
        let lift = Lift::new(plan, &ways, &floors, feature);
        // A shaft may be mapped once for each storey, or as a node too.
        let is_known = |other: &Lift| other.stops[0].at.distance(lift.stops[0].at) < CAR.y;
        if lift.stops.len() > 1 && !lifts.iter().any(is_known) {
            lifts.push(lift);
        }
    }
    lifts
}

impl<'a> Lift<'a> {
    fn new(
        plan: &Plan,
        ways: &Ways,
        floors: &BoundsIndex<(ElementId, &Area)>,
        feature: &'a Feature,
    ) -> Self {
        let points: Vec<DVec2> = feature.geometry.points().collect();
        let mut lift = Self { feature, doors: points.clone(), stops: Vec::new() };
        let places: Vec<(DVec2, Vec<DVec2>)> = match (&feature.geometry, &points[..]) {
            (Geometry::Line(_), &[first, .., last]) if first != last => {
                lift.doors = vec![first, last];
                [first, last].map(|end| (end, vec![end])).into()
            }
            (_, [_, _, _, ..]) => {
                let shaft = Polygon::new(points);
                let ends = ways
                    .near(&shaft, 0.0)
                    .into_iter()
                    .filter_map(|id| road(plan, id))
                    .flat_map(|it| &it.points);
                lift.doors.extend(ends.filter(|&&it| shaft.contains(it)));
                vec![(to_millimetre(shaft.centroid()), lift.doors.clone())]
            }
            _ => points.iter().map(|&at| (at, vec![at])).collect(),
        };
        let listed = ["level", "repeat_on"].into_iter().filter_map(|key| feature.tags.get(key));
        let served = plausible_storeys(&listed.collect::<Vec<_>>().join(";"));
        let served = served.filter(|[low, high]| low < high);
        for (at, doors) in places {
            let paths = doors.into_iter().flat_map(|door| ways.at(door));
            let paths = paths.filter(|&id| road(plan, id).is_some_and(|it| !it.class.is_street()));
            // A lift that lists no storeys serves the platforms that it passes.
            let is_served = |area: &Area| match (served, area.storey) {
                (Some([low, high]), Some(storey)) => (low..=high).contains(&storey),
                _ => area.kind == AreaKind::Platform,
            };
            let areas = floors_near(floors, at, CAR.x).into_iter();
            let areas = areas.filter(|it| is_served(it.1)).map(|it| it.0);
            Ways::sorted(paths)
                .into_iter()
                .chain(areas)
                .for_each(|id| lift.add_member(plan, id, at));
        }
        let order = |stop: &Stop| stop.storey.unwrap_or(stop.level.into());
        lift.stops.sort_by(|a, b| order(a).total_cmp(&order(b)).then(a.level.cmp(&b.level)));
        lift
    }

    fn add_member(&mut self, plan: &Plan, id: ElementId, at: DVec2) {
        let Some((level, storey)) = plan.get(id).and_then(placement) else { return };
        let is_same = |stop: &&mut Stop| {
            // A way on the ground with no storey is on the street's.
            let on_street = |level: i8, storey: Option<f64>| storey.or((level == 0).then_some(0.0));
            let storeys = on_street(stop.level, stop.storey).zip(on_street(level, storey));
            stop.at == at && storeys.map_or(stop.level == level, |(a, b)| a == b)
        };
        match self.stops.iter_mut().find(is_same) {
            Some(stop) => {
                stop.members.push(id);
                stop.storey = stop.storey.or(storey);
            }
            None => self.stops.push(Stop { storey, level, members: vec![id], at }),
        }
    }

    /// The mean direction in which the ways of a stop leave it.
    fn heading(&self, plan: &Plan, stop: &Stop) -> DVec2 {
        let outside = |id: &ElementId| {
            let points = road(plan, *id)?.points.iter().filter(|it| !self.doors.contains(it));
            let nearest =
                points.min_by(|a, b| a.distance(stop.at).total_cmp(&b.distance(stop.at)))?;
            (*nearest - stop.at).try_normalize()
        };
        stop.members.iter().filter_map(outside).sum::<DVec2>().normalize_or_zero()
    }
}

pub(super) fn add(plan: &mut Plan, lifts: &[Lift]) {
    for lift in lifts {
        let mut provenance = Provenance::imported(&lift.feature.source);
        provenance.guessed.insert(Attribute::Shape);
        let [first, last] = [&lift.stops[0], &lift.stops[lift.stops.len() - 1]];
        let (lower, upper) = (lift.heading(plan, first), lift.heading(plan, last));
        let run = last.at - first.at;
        // The upper door faces its way, and so does the lower one if the ways are nearly in line.
        let through = if upper.dot(lower) < -FACING { upper - lower } else { upper };
        let axis =
            [run, through, -lower].into_iter().find_map(DVec2::try_normalize).unwrap_or(DVec2::X);
        // Three stops or more need two cars side by side.
        let sideways =
            if lift.stops.len() > 2 { axis.perp() * (CAR.y + 0.2) / 2.0 } else { DVec2::ZERO };
        let levels = settle_levels(plan, lift);
        let access = access::of_lift(&mut Reader::new(lift.feature));
        // Streets that pass the lift keep their point, so the stop nearest to the ground keeps it too.
        let home = (0..levels.len()).min_by_key(|&it| levels[it].unsigned_abs()).unwrap_or(0);
        for (number, (stop, &level)) in lift.stops.iter().zip(&levels).enumerate() {
            let apart =
                if run == DVec2::ZERO { APART * (number as f64 - home as f64) } else { 0.0 };
            let centre = to_millimetre(stop.at + DVec2::X * apart);
            let doors: Vec<DVec2> = lift
                .doors
                .iter()
                .copied()
                .filter(|&it| run == DVec2::ZERO || it == stop.at)
                .collect();
            let reach = axis * (CAR.x / 2.0 + PASSAGE);
            let door = if number == 0 { -reach } else { reach };
            let faces_way =
                lift.stops.len() == 2 && lift.heading(plan, stop).dot(door.normalize()) > FACING;
            let (points, width) = match faces_way {
                true => {
                    (vec![centre - door.normalize() * CAR.x / 2.0, centre, centre + door], CAR.y)
                }
                false => (
                    vec![centre - reach, centre, centre + reach],
                    CAR.y + 2.0 * (PASSAGE + sideways.length()),
                ),
            };
            stop.members.iter().for_each(|&id| reroute(plan, id, &doors, centre));
            let mut floor = landing(&points, width, (level, stop.storey), &provenance);
            // The lift's rules hold before the lower door of each car.
            if !access.rules().is_empty() && number + 1 < levels.len() {
                let before_door = to_millimetre(centre - axis * (CAR.x / 2.0 + THRESHOLD));
                floor.markers.push(Marker::new(before_door, MarkerKind::Gate(access.clone())));
            }
            plan.add(floor);
        }
        for (number, pair) in
            lift.stops.windows(2).enumerate().filter(|it| levels[it.0] != levels[it.0 + 1])
        {
            let side = if number % 2 == 0 { sideways } else { -sideways };
            let half = if pair[0].at == pair[1].at { axis * CAR.x / 2.0 } else { DVec2::ZERO };
            let ends = [pair[0].at - half, pair[1].at + half].map(|end| to_millimetre(end + side));
            let mut car = Connector::new(
                ConnectorKind::LIFT,
                ends,
                CAR.y,
                [levels[number], levels[number + 1]],
            );
            if let ConnectorKind::Lift { ride, .. } = &mut car.kind {
                *ride += (pair[0].at.distance(pair[1].at) / INCLINED_SPEED).round();
            }
            (car.name, car.provenance) =
                (lift.feature.tags.get("name").map(str::to_owned), provenance.clone());
            let car = Element::from(car);
            if car.validate().is_ok() {
                plan.add(car);
            }
        }
    }
}

/// Returns the level of each stop. A short way to the lift first takes the level of what it leads to,
/// since a change of level on the landing would block the door.
fn settle_levels(plan: &mut Plan, lift: &Lift) -> Vec<i8> {
    /// A longer way has room to change its level outside the landing, in metres.
    const SHORT_WAY: f64 = 4.5;
    let mut levels: Vec<i8> =
        lift.stops.iter().map(|stop| level_of(plan, stop.members[0])).collect();
    for (number, stop) in lift.stops.iter().enumerate() {
        let short =
            road(plan, stop.members[0]).filter(|it| polyline::length(&it.points) < SHORT_WAY);
        let far_end =
            short.and_then(|it| it.points.iter().find(|point| !lift.doors.contains(point)));
        let beyond = far_end.and_then(|end| {
            let others = plan
                .roads()
                .filter(|(id, it)| !stop.members.contains(id) && it.points.contains(end));
            others.map(|it| it.1.level).min_by_key(|it| it.unsigned_abs())
        });
        let keeps_order = |level: &i8| {
            levels[..number].iter().all(|it| it < level)
                && levels[number + 1..].iter().all(|it| it > level)
        };
        if let Some(level) = beyond.filter(keeps_order).filter(|&it| it != levels[number]) {
            set_level(plan, stop.members[0], level);
            levels[number] = level;
        }
    }
    levels
}

/// Leads a way to the centre of a landing, from wherever it reaches the lift.
fn reroute(plan: &mut Plan, id: ElementId, doors: &[DVec2], centre: DVec2) {
    if let Some(Element::Road(road)) = plan.get_mut(id) {
        let is_door = |point: DVec2| {
            doors.iter().any(|&door| GridPoint::nearest(door) == GridPoint::nearest(point))
        };
        let mut points: Vec<DVec2> =
            road.points.iter().map(|&it| if is_door(it) { centre } else { it }).collect();
        points.dedup();
        if points.len() > 1 {
            road.points = points;
        }
    }
}

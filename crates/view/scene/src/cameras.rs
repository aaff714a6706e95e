//! Chooses default cameras: an overview and a street view.

use std::collections::HashMap;

use flaneur_city::{City, Link};
use flaneur_geom::{Bounds, Position};
use flaneur_plan::{RoadClass, Structure};
use flaneur_render::Camera;
use flaneur_sim::Person;
use glam::{DVec2, DVec3, IVec2};

/// The street camera's height in metres: a little above head height, so that the nearest walker
/// does not fill the picture.
const EYE_HEIGHT_M: f64 = 2.3;
/// The side of the cells in which people and doors are counted, in metres.
const CELL_M: f64 = 10.0;
/// The distances ahead at which a street view is scored, in metres.
const PROBES_M: [f64; 5] = [8.0, 16.0, 26.0, 38.0, 52.0];

/// The fraction of a 16:9 picture that the overview's subject fills.
const OVERVIEW_FILL: f64 = 0.92;
/// Roughly where shadows point at the default hour, north of the tropics.
const AFTERNOON_SHADOWS: DVec2 = DVec2::new(0.92, 0.39);

/// Returns a camera on the built-up part of the city, from above and from the south, with the
/// afternoon sun on the left.
pub fn overview(city: &City) -> Camera {
    const PICTURE: DVec2 = DVec2::new(16.0, 9.0);
    let extent = city.extent();
    let mut latest: Vec<_> = city
        .buildings()
        .iter()
        .flat_map(|site| &site.footprint)
        .map(|piece| piece.bounds().centre())
        .collect();
    if Bounds::of(latest.iter().copied())
        .is_none_or(|built| built.size().length() < extent.size().length() * 0.6)
    {
        latest = extent.corners().to_vec();
    }
    let (back, height) =
        (DVec3::new(0.18, -0.78, 0.6).normalize(), city.height_on(0, extent.centre()));
    let (mut target, mut distance) =
        (extent.centre().extend(height), extent.size().length().max(20.0) * 1.5);
    // Each iteration centres the subject and moves closer, until it fills the frame.
    for _ in 0..6 {
        let camera = Camera::looking_at(target + back * distance, target);
        let Some(seen) =
            Bounds::of(latest.iter().filter_map(|at| camera.project(at.extend(height), PICTURE)))
        else {
            break;
        };
        let ray = camera.ray(seen.centre(), PICTURE);
        target = camera.eye + ray * (height - camera.eye.z) / ray.z;
        distance =
            (distance * (seen.size() / PICTURE / OVERVIEW_FILL).max_element().powf(0.7)).max(10.0);
    }
    Camera::looking_at(target + back * distance, target)
}

/// Returns a camera along the street with the most people and doors ahead. In a city without
/// streets it looks at the crowd.
pub fn street_view(city: &City, people: &[Person]) -> Camera {
    let cell = |point: DVec2| (point / CELL_M).floor().as_ivec2();
    let mut activity = HashMap::<IVec2, f64>::new();
    for at in people.iter().map(|person| person.position.truncate()) {
        *activity.entry(cell(at)).or_default() += 1.0;
    }
    for door in city.doors() {
        *activity.entry(cell(door.at)).or_default() += 3.0;
    }
    // The square root favours a street that is busy along its length over one with a single
    // cluster.
    let liveliness = |point: DVec2| {
        let around = (-1..=1).flat_map(|x| (-1..=1).map(move |y| cell(point) + IVec2::new(x, y)));
        around.filter_map(|cell| activity.get(&cell)).sum::<f64>().sqrt()
    };
    let score = |&(at, heading): &(DVec2, DVec2)| {
        let open = |point: &DVec2| {
            city.region_at(*point, 0)
                .is_some_and(|id| city[id].function != flaneur_city::Function::Building)
        };
        let ahead = PROBES_M.iter().map(|&distance| at + heading * distance).take_while(open);
        // A street that runs away from the sun is lit from wall to wall.
        ahead.map(|point| 0.1 + liveliness(point)).sum::<f64>()
            * (1.0 + 0.6 * heading.dot(AFTERNOON_SHADOWS).max(0.0).powi(4))
    };
    let best = city
        .links()
        .iter()
        .flat_map(candidates)
        .map(|candidate| (score(&candidate), candidate))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let (at, heading) = best.map_or_else(
        || {
            let places = people.iter().map(|person| person.position.truncate());
            let crowd = Bounds::of(places).unwrap_or(city.extent());
            (
                crowd.centre() - DVec2::Y * (crowd.size().y / 2.0).min(40.0) - DVec2::Y * 6.0,
                DVec2::Y,
            )
        },
        |(_, candidate)| candidate,
    );
    let above = |point: DVec2, height: f64| point.extend(city.height_on(0, point) + height);
    let mut camera =
        Camera::looking_at(above(at, EYE_HEIGHT_M), above(at + heading * 25.0, EYE_HEIGHT_M + 1.6));
    camera.field_of_view = 55f64.to_radians();
    camera
}

/// Candidate positions and headings: near the kerb at each end of an open street, looking along it.
fn candidates(link: &Link) -> Vec<(DVec2, DVec2)> {
    let span = link.span();
    let street = link.class.is_street() && link.class != RoadClass::Service
        || link.class == RoadClass::Pedestrian;
    if !street
        || link.level != 0
        || link.structure != Structure::Open
        || span.end - span.start < 20.0
    {
        return Vec::new();
    }
    let candidate = |along: f64, onward: f64, kerb: usize| {
        let at = link.skeleton.point(Position { along, offset: link.kerbs(along)[kerb] * 0.6 });
        (at, (link.skeleton.point_at(along + onward * 30.0) - at).normalize_or(DVec2::Y))
    };
    vec![candidate(span.start, 1.0, 1), candidate(span.end, -1.0, 0)]
}

//! Lamps, trees and stops along the kerbs.

use flaneur_city::{City, Link};
use flaneur_geom::{DVec2, Position};
use flaneur_plan::{Element, Object, ObjectKind, RoadClass, Side};

/// The distance between objects along a kerb, in metres.
const SPACING: f64 = 12.0;
/// The length of kerb that is left free for a junction's crossing, in metres.
const JUNCTION_CLEARANCE: f64 = 7.0;
/// How far behind the kerb objects stand, in metres.
const INSET: f64 = 0.7;

/// An object that faces in some direction.
pub(super) fn facing(kind: ObjectKind, at: DVec2, direction: DVec2) -> Element {
    let mut object = Object::new(kind, at);
    object.heading_deg = Some(direction.to_angle().to_degrees().round());
    object.into()
}

pub(super) fn along_streets(city: &City) -> Vec<Element> {
    let streets = city.links().iter().filter(|link| !link.internal && !link.roundabout);
    let mut objects: Vec<Element> = streets
        .flat_map(|link| [Side::Left, Side::Right].map(|side| kerb(link, side)))
        .flatten()
        .collect();
    objects.retain(|object| object.points().all(|at| city.extent().grown(-INSET).contains(at)));
    objects
}

fn kerb(link: &Link, side: Side) -> Vec<Element> {
    use ObjectKind::{Bench, Lamp, TransitStop, Tree};
    let pattern: &[Option<ObjectKind>] = match link.class {
        RoadClass::Secondary => {
            &[Some(Tree), Some(Lamp), Some(Tree), Some(TransitStop), Some(Tree), Some(Lamp)]
        }
        RoadClass::Tertiary => &[Some(Lamp), Some(Tree), Some(Tree)],
        RoadClass::Pedestrian => &[Some(Lamp), Some(Bench), Some(Tree)],
        _ => &[Some(Lamp), None, None, None],
    };
    let (span, inset) = (link.span(), if link.class.is_street() { INSET } else { -3.0 * INSET });
    let room = span.end - span.start - 2.0 * JUNCTION_CLEARANCE;
    let gaps = (room / SPACING).round();
    let place = |step: usize| {
        let kind = pattern[(step + 2 * side as usize) % pattern.len()]?;
        let along = span.start + JUNCTION_CLEARANCE + room * step as f64 / gaps;
        let offset = link.kerbs(along)[side as usize] + side.sign() * inset;
        Some(facing(
            kind,
            link.skeleton.point(Position { along, offset }),
            link.skeleton.tangent(along).perp() * -side.sign(),
        ))
    };
    if gaps < 1.0 { Vec::new() } else { (0..=gaps as usize).filter_map(place).collect() }
}

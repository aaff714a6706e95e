//! Finds which attributes differ between two versions of an element.

use super::{Element, Lane, Road};
use crate::Attribute::{self, *};

impl Element {
    pub(crate) fn differences(&self, old: &Self) -> Vec<Attribute> {
        let mut rows =
            vec![(Shape, !self.points().eq(old.points())), (Name, self.name() != old.name())];
        match (self, old) {
            (Self::Road(a), Self::Road(b)) => rows.extend([
                (Shape, a.smooth != b.smooth),
                (Kind, (a.class, a.roundabout, a.crossing) != (b.class, b.roundabout, b.crossing)),
                (Level, (a.level, a.structure) != (b.level, b.structure)),
                (Level, (a.storey, a.incline) != (b.storey, b.incline)),
                (Kind, (a.platform, a.conveyor) != (b.platform, b.conveyor)),
                (Lanes, !roadway(a).map(without_width).eq(roadway(b).map(without_width))),
                (Width, !roadway(a).map(|lane| lane.width).eq(roadway(b).map(|lane| lane.width))),
                (Width, a.offset != b.offset),
                (Sidewalks, !roadside(a).eq(roadside(b))),
                (Speed, (a.speed_kmh, a.backward_speed_kmh) != (b.speed_kmh, b.backward_speed_kmh)),
                (Access, a.access != b.access || a.restrictions != b.restrictions),
                (Access, a.connections != b.connections),
                (Markers, a.markers != b.markers),
            ]),
            (Self::Building(a), Self::Building(b)) => rows.extend([
                (Kind, (a.function, a.structure) != (b.function, b.structure)),
                (Height, (a.height, a.min_height) != (b.height, b.min_height)),
                (Storeys, a.storeys != b.storeys),
                (Roof, (a.roof, a.roof_height) != (b.roof, b.roof_height)),
                (Doors, a.doors != b.doors),
                (
                    Appearance,
                    (a.colour, a.roof_colour, &a.material)
                        != (b.colour, b.roof_colour, &b.material),
                ),
            ]),
            (Self::Area(a), Self::Area(b)) => rows.extend([
                (Kind, (a.kind, a.fence) != (b.kind, b.fence)),
                (Access, (a.closed, &a.access) != (b.closed, &b.access)),
                (Level, (a.level, a.storey) != (b.level, b.storey)),
                (Doors, a.gates != b.gates),
            ]),
            (Self::Barrier(a), Self::Barrier(b)) => rows.extend([
                (Kind, a.kind != b.kind),
                (Level, a.level != b.level),
                (Doors, (&a.gates, a.yields) != (&b.gates, b.yields)),
            ]),
            (Self::Object(a), Self::Object(b)) => rows.extend([
                (Kind, a.kind != b.kind),
                (Level, a.level != b.level),
                (Heading, a.heading_deg != b.heading_deg),
                (Height, a.height != b.height),
            ]),
            (Self::TransitLine(a), Self::TransitLine(b)) => rows.extend([
                (Kind, a.mode != b.mode),
                (Shape, a.stops != b.stops),
                (Headway, (a.headway, &a.departures) != (b.headway, &b.departures)),
            ]),
            (Self::Venue(a), Self::Venue(b)) => {
                rows.extend([(Kind, a.kind != b.kind), (Shape, a.floor_area != b.floor_area)])
            }
            _ => {}
        }
        rows.into_iter().filter_map(|(attribute, differs)| differs.then_some(attribute)).collect()
    }
}

fn roadway(road: &Road) -> impl Iterator<Item = &Lane> {
    road.lanes[Lane::roadway(&road.lanes)].iter()
}

fn roadside(road: &Road) -> impl Iterator<Item = &Lane> {
    let roadway = Lane::roadway(&road.lanes);
    road.lanes[..roadway.start].iter().chain(&road.lanes[roadway.end..])
}

fn without_width(lane: &Lane) -> Lane {
    Lane { width: 0.0, ..lane.clone() }
}

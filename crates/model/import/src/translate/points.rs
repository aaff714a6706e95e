//! What is mapped as a point: objects, doors and the names of places.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, Polygon, overlay, polyline, to_millimetre};
use flaneur_plan::{
    Attribute, Element, ElementId, Group, GroupKind, Object, ObjectKind, Plan, Provenance,
};

use super::areas;
use super::reader::Reader;
use crate::layer::Feature;
use crate::tags::Tags;
use crate::units;

/// The distance between the trees of a row, in metres.
const TREE_SPACING: f64 = 9.0;
/// A door belongs to the nearest outline within this distance, in metres.
const DOOR_REACH: f64 = 2.0;

fn kind(tags: &Tags) -> Option<ObjectKind> {
    let named = |key: &str| {
        Some(match (key, tags.get(key)?) {
            ("railway", "subway_entrance") => ObjectKind::SubwayEntrance,
            ("natural", "tree") => ObjectKind::Tree,
            ("highway", "street_lamp") => ObjectKind::Lamp,
            ("highway", "bus_stop") => ObjectKind::TransitStop,
            ("amenity", "bench") => ObjectKind::Bench,
            ("amenity", "waste_basket") => ObjectKind::Bin,
            ("amenity", "post_box") => ObjectKind::PostBox,
            ("amenity", "fountain") => ObjectKind::Fountain,
            ("barrier", "bollard") => ObjectKind::Bollard,
            ("artwork_type" | "memorial", "statue" | "sculpture" | "obelisk")
            | ("historic", "monument") => ObjectKind::Statue,
            _ => return None,
        })
    };
    ["railway", "natural", "highway", "amenity", "barrier", "artwork_type", "memorial", "historic"]
        .into_iter()
        .find_map(named)
}

pub(super) fn object(reader: &mut Reader, at: DVec2) -> Option<Element> {
    let mut object = Object::new(kind(reader.tags).filter(|_| !reader.tags.has("indoor"))?, at);
    object.name = reader.name();
    object.height = reader.length("height", 0.1..=150.0);
    // A map gives a compass bearing.
    object.heading_deg = units::number(reader.tags.value("direction"))
        .map(|bearing| (90.0 - bearing).rem_euclid(360.0));
    for (attribute, value) in
        [(Attribute::Height, object.height), (Attribute::Heading, object.heading_deg)]
    {
        reader.provenance.or_guess(attribute, value, 0.0);
    }
    Some(object.into())
}

pub(super) fn tree_row(tags: &Tags, points: &[DVec2]) -> Vec<Element> {
    if tags.value("natural") != "tree_row" {
        return Vec::new();
    }
    let length = polyline::length(points);
    let gaps = (length / TREE_SPACING).round().max(1.0);
    let places = (0..=gaps as u32)
        .filter_map(|tree| polyline::point_at(points, length * f64::from(tree) / gaps));
    places.map(|at| Object::new(ObjectKind::Tree, to_millimetre(at)).into()).collect()
}

pub(super) fn add_doors(plan: &mut Plan, points: &[(DVec2, &Feature)]) {
    let solid = plan.buildings().filter(|(_, building)| building.takes_ground());
    let outlines: BoundsIndex<(ElementId, &Polygon)> =
        solid.map(|(id, it)| (it.outline.bounds(), (id, &it.outline))).collect();
    let is_door = |tags: &Tags| {
        let is_in_use = !matches!(tags.value("entrance"), "emergency" | "garage");
        (tags.has("entrance") || tags.has("door"))
            && is_in_use
            && units::storey(tags.value("level")).unwrap_or(0.0) == 0.0
    };
    let owner = |&(at, _): &(DVec2, &Feature)| {
        let near = outlines.touching(Bounds::around(at, DOOR_REACH));
        let distances = near
            .filter_map(|&(id, outline)| Some((outline.nearest_on_outline(at)?.distance(at), id)));
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        nearest.filter(|&(distance, _)| distance <= DOOR_REACH).map(|(_, id)| (id, at))
    };
    let doors: Vec<(ElementId, DVec2)> =
        points.iter().filter(|(_, it)| is_door(&it.tags)).filter_map(owner).collect();
    for (id, at) in doors {
        if let Some(Element::Building(building)) = plan.get_mut(id) {
            building.doors.push(at);
        }
    }
}

/// Names the town, and gives each quarter that is mapped as a point the land nearest to it.
pub(super) fn add_places(plan: &mut Plan, points: &[(DVec2, &Feature)], extent: Bounds) {
    let towns = points
        .iter()
        .filter(|(_, it)| matches!(it.tags.value("place"), "city" | "town" | "village"));
    let town = towns.min_by(|a, b| a.0.length().total_cmp(&b.0.length()));
    plan.settings.name = town.and_then(|(_, town)| town.tags.get("name")).map(str::to_owned);

    let is_quarter = |(at, it): &&(DVec2, &Feature)| {
        extent.contains(*at) && areas::group_kind(&it.tags) == Some(GroupKind::Quarter)
    };
    let quarters: Vec<&(DVec2, &Feature)> = points.iter().filter(is_quarter).collect();
    let far = 2.0 * extent.size().length();
    for &&(at, feature) in &quarters {
        let mut land = vec![Polygon::new(extent.corners())];
        for (other, away) in
            quarters.iter().filter_map(|(other, _)| Some((other, (*other - at).try_normalize()?)))
        {
            let beyond = Polygon::oriented_rectangle(
                at.midpoint(*other) + away * far / 2.0,
                away,
                DVec2::splat(far),
            );
            land = overlay::difference(&land, &[beyond]);
        }
        for outline in land {
            let mut quarter = Group::new(GroupKind::Quarter, feature.tags.value("name"), outline);
            quarter.provenance = Provenance::imported(&feature.source);
            quarter.provenance.guessed.insert(Attribute::Shape);
            plan.add(quarter);
        }
    }
}

//! Squares, greens and waters, and the barriers round them.

use flaneur_geom::{DVec2, Polygon, Skeleton, overlay};
use flaneur_plan::{
    Area, AreaKind, Attribute, Barrier, BarrierKind, Element, Gate, Group, GroupKind, Mode,
    Structure,
};

use super::access::land;
use super::reader::Reader;
use super::{Context, levels, roads};
use crate::tags::Tags;

/// The width of a gate that has none mapped, in metres.
const GATE_WIDTH: f64 = 2.0;

/// Whether the feature is a way, which is paved if it is mapped as an area.
pub(super) fn is_paved(tags: &Tags) -> bool {
    roads::is_way(tags)
}

/// Whether the feature is a public floor inside a building. Rooms are not.
pub(super) fn is_hall(tags: &Tags) -> bool {
    matches!(tags.value("indoor"), "corridor" | "area") && !tags.has("highway")
}

pub(super) fn is_fenced(tags: &Tags) -> bool {
    barrier_kind(tags).is_some()
}

pub(super) fn is_area(tags: &Tags) -> bool {
    open_kind(tags).is_some() || group_kind(tags).is_some()
}

fn open_kind(tags: &Tags) -> Option<AreaKind> {
    let named = |key: &str| {
        Some(match (key, tags.get(key)?) {
            ("natural", "water" | "bay")
            | ("waterway", "riverbank" | "dock")
            | ("landuse", "basin" | "reservoir") => AreaKind::Water,
            ("leisure", "swimming_pool") | ("amenity", "fountain") => AreaKind::Water,
            ("leisure", "park" | "garden" | "common" | "dog_park")
            | ("landuse", "village_green" | "recreation_ground") => AreaKind::Park,
            ("leisure", "playground" | "track") | ("natural", "sand" | "beach") => AreaKind::Sand,
            ("landuse", "forest") | ("natural", "wood" | "scrub") => AreaKind::Wood,
            (
                "landuse",
                "grass" | "meadow" | "flowerbed" | "cemetery" | "allotments" | "farmland"
                | "orchard" | "vineyard",
            ) => AreaKind::Grass,
            ("natural", "grassland" | "heath" | "wetland")
            | ("leisure", "pitch" | "golf_course") => AreaKind::Grass,
            ("amenity", "parking")
                if matches!(tags.value("parking"), "" | "surface" | "street_side") =>
            {
                AreaKind::Parking
            }
            ("amenity", "marketplace") | ("place", "square") => AreaKind::Square,
            _ => return None,
        })
    };
    ["natural", "waterway", "leisure", "landuse", "amenity", "place"]
        .into_iter()
        .find_map(named)
        .filter(|&kind| kind != AreaKind::Water || !is_covered(tags))
        .or(land::is_restricted(tags).then_some(AreaKind::Land))
}

/// Whether water lies under a roof or the ground, as that of a covered reservoir does.
fn is_covered(tags: &Tags) -> bool {
    tags.has("covered") || tags.value("location") == "underground"
}

/// Whether the feature is wild or planted land, which people cross only on its paths.
fn is_rough(tags: &Tags) -> bool {
    matches!(tags.value("natural"), "scrub" | "heath" | "wetland" | "sand")
        || matches!(tags.value("landuse"), "farmland" | "orchard" | "vineyard" | "flowerbed")
}

pub(super) fn group_kind(tags: &Tags) -> Option<GroupKind> {
    match tags.value("place") {
        "suburb" | "quarter" | "neighbourhood" if tags.has("name") => Some(GroupKind::Quarter),
        "city_block" if tags.has("name") => Some(GroupKind::Block),
        _ => None,
    }
}

pub(super) fn area(reader: &mut Reader, outline: Polygon) -> Option<Element> {
    let tags = reader.tags;
    let paved = match roads::highway_class(tags.value("highway")) {
        _ if roads::is_platform(tags) => AreaKind::Platform,
        Some(class) if class.is_street() => AreaKind::Parking,
        _ if levels::is_indoor(tags) || tags.has("tunnel") => AreaKind::Hall,
        _ => AreaKind::Square,
    };
    let is_paved = is_paved(tags) || is_hall(tags);
    let Some(kind) = is_paved.then_some(paved).or_else(|| open_kind(tags)) else {
        return Some(Group::new(group_kind(tags)?, reader.name()?, outline).into());
    };
    let levels::Placement { level, structure, storey } = levels::read(reader);
    let is_floor = is_paved && kind != AreaKind::Parking;
    let mut area = Area::new(kind, outline);
    area.name = reader.name();
    match structure {
        _ if (tags.has("indoor") && !is_floor) || tags.value("location").starts_with("roof") => {
            return None;
        }
        Structure::Tunnel if !is_paved => return None,
        _ if !is_paved => {}
        Structure::Bridge | Structure::Tunnel => (area.level, area.storey) = (level, storey),
        _ => {
            // An open area follows the ways on it, which may turn out to lie on the ground.
            (area.level, area.storey) = (level, storey);
            if level != 0 && kind != AreaKind::Hall {
                reader.guess(Attribute::Level);
            }
        }
    }
    area.closed = kind != AreaKind::Park && !is_paved && is_rough(tags);
    // The access tags of a car park say who may park.
    if !matches!(kind, AreaKind::Parking | AreaKind::Water) {
        area.access = land::of_area(reader);
    }
    Some(area.into())
}

pub(super) fn barrier_kind(tags: &Tags) -> Option<BarrierKind> {
    match tags.value("barrier") {
        "fence" => Some(BarrierKind::Fence),
        "wall" | "retaining_wall" | "city_wall" => Some(BarrierKind::Wall),
        "hedge" => Some(BarrierKind::Hedge),
        "guard_rail" | "handrail" | "jersey_barrier" => Some(BarrierKind::Rail),
        _ => None,
    }
}

pub(super) fn barrier(reader: &mut Reader, points: &[DVec2], context: &Context) -> Option<Element> {
    let mut barrier = Barrier::new(barrier_kind(reader.tags)?, points.to_vec());
    (barrier.level, barrier.yields) = (levels::read(reader).level, true);
    let gate = |&at: &DVec2| {
        let tags = context.tags_at(at)?;
        let opens = tags.has("entrance")
            || ["gate", "entrance", "stile"].iter().any(|it| tags.value("barrier").ends_with(it));
        let width =
            crate::units::length(tags.value("width")).filter(|width| (0.8..=20.0).contains(width));
        let mut gate = opens.then(|| Gate::new(at, width.unwrap_or(GATE_WIDTH)))?;
        let rules = context.barrier_at(at).into_iter().flat_map(|it| it.access.rules());
        let for_people = rules.filter(|rule| rule.concerns(Mode::Wheelchair));
        gate.access = for_people.cloned().collect::<Vec<_>>().into();
        Some(gate)
    };
    barrier.gates = points.iter().filter_map(gate).collect();
    barrier.gates.dedup();
    Some(barrier.into())
}

/// The usual width of open water that is mapped as a line, in metres.
pub(super) fn stream_width(tags: &Tags) -> Option<f64> {
    match tags.value("waterway") {
        _ if tags.has("tunnel") || tags.has("covered") => None,
        "river" | "canal" => Some(6.0),
        "stream" => Some(1.5),
        _ => None,
    }
}

pub(super) fn stream(reader: &mut Reader, points: &[DVec2]) -> Vec<Element> {
    let (Some(usual), Some(course)) = (stream_width(reader.tags), Skeleton::straight(points))
    else {
        return Vec::new();
    };
    let stated = reader.length("width", 0.2..=2000.0);
    let width = reader.provenance.or_guess(Attribute::Width, stated, usual);
    let [mut ring, far_bank] = [-0.5, 0.5].map(|side| course.flatten(side * width, width));
    ring.extend(far_bank.into_iter().rev());
    let water = |outline: Polygon| {
        let mut area = Area::new(AreaKind::Water, outline);
        area.name = reader.name();
        area.into()
    };
    overlay::union(&[Polygon::new(ring)]).into_iter().map(water).collect()
}

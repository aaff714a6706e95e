//! Shops and other venues, and what they and the land use say about buildings of unknown use.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, Polygon, overlay, to_millimetre};
use flaneur_plan::{
    Attribute, Building, BuildingFunction, Element, ElementId, Plan, Provenance, Venue, VenueKind,
};

use crate::layer::{Feature, Geometry};
use crate::tags::Tags;

/// Whether an outline with these tags says what a place is used for.
pub(crate) fn states_a_use(tags: &Tags) -> bool {
    kind(tags).is_some() || land_use(tags).is_some()
}

fn kind(tags: &Tags) -> Option<VenueKind> {
    let named = |key: &str| {
        Some(match (key, tags.get(key)?) {
            (_, "no" | "vacant" | "disused") => return None,
            // The stops of trams and local buses are part of the street.
            ("railway", "station" | "halt") if tags.value("station") == "light_rail" => {
                return None;
            }
            ("railway", "station" | "halt") | ("amenity", "bus_station" | "ferry_terminal") => {
                VenueKind::Station
            }
            (
                "amenity",
                "restaurant" | "cafe" | "fast_food" | "food_court" | "bar" | "pub" | "ice_cream"
                | "biergarten",
            ) => VenueKind::Restaurant,
            ("shop", _) | ("amenity", "bank" | "pharmacy" | "post_office" | "marketplace") => {
                VenueKind::Shop
            }
            ("amenity", "school" | "college" | "university") => VenueKind::School,
            ("tourism", "hotel" | "hostel") => VenueKind::Hotel,
            ("tourism", "attraction" | "museum" | "gallery" | "viewpoint" | "zoo" | "aquarium") => {
                VenueKind::Sight
            }
            (
                "amenity",
                "library" | "theatre" | "cinema" | "arts_centre" | "townhall" | "courthouse"
                | "community_centre" | "place_of_worship" | "hospital" | "clinic" | "doctors"
                | "dentist" | "kindergarten",
            )
            | ("leisure", "fitness_centre" | "sports_centre") => VenueKind::Civic,
            ("office" | "craft", _) => VenueKind::Office,
            _ => return None,
        })
    };
    ["railway", "amenity", "shop", "tourism", "leisure", "office", "craft"]
        .into_iter()
        .find_map(named)
}

/// The function that a building most likely has on land with these tags.
fn land_use(tags: &Tags) -> Option<BuildingFunction> {
    match (tags.value("landuse"), tags.value("amenity")) {
        (_, "school" | "college" | "university") => Some(BuildingFunction::School),
        (_, "hospital") => Some(BuildingFunction::Civic),
        ("retail", _) => Some(BuildingFunction::Shop),
        ("commercial", _) => Some(BuildingFunction::Office),
        ("industrial", _) => Some(BuildingFunction::Industry),
        _ => None,
    }
}

/// The largest polygon of a feature that is an outline.
fn outline(geometry: &Geometry) -> Option<Polygon> {
    let polygons = match geometry {
        Geometry::Line(points) if points.len() > 3 && points.first() == points.last() => {
            overlay::repair(&Polygon::new(&points[1..]))
        }
        Geometry::Rings(rings) => overlay::even_odd(rings),
        _ => Vec::new(),
    };
    polygons.into_iter().max_by(|a, b| a.area().total_cmp(&b.area()))
}

fn venue(feature: &Feature, extent: Bounds) -> Option<Venue> {
    /// The floor area of a supermarket that is mapped as a point, in m².
    const SUPERMARKET: f64 = 800.0;
    /// The floor area of a department store or a mall that is mapped as a point, in m².
    const DEPARTMENT_STORE: f64 = 4000.0;
    let (tags, kind) = (&feature.tags, kind(&feature.tags)?);
    let (at, footprint) = match &feature.geometry {
        Geometry::Point(at) => (*at, None),
        shape => {
            let outline = outline(shape)?;
            (to_millimetre(outline.interior_point()), Some(outline.area().ceil()))
        }
    };
    let by_type = match tags.value("shop") {
        "supermarket" => Some(SUPERMARKET),
        "department_store" | "mall" => Some(DEPARTMENT_STORE),
        _ => None,
    };
    let mut venue = Venue::new(kind, at);
    venue.name = tags.get("name").map(str::to_owned);
    // The outline of any other kind may be its grounds, or a tower of which it has one storey.
    venue.floor_area = (footprint.or(by_type))
        .filter(|_| kind == VenueKind::Shop)
        .map(|area| area.clamp(1.0, Venue::MAX_FLOOR_AREA));
    venue.provenance = Provenance::imported(&feature.source);
    extent.contains(at).then_some(venue)
}

/// Adds the venues, and improves the guess for each building whose function the map leaves out.
pub(super) fn add(plan: &mut Plan, features: &[Feature], extent: Bounds) {
    let venues: Vec<Venue> = features.iter().filter_map(|it| venue(it, extent)).collect();
    let shop_fronts: BoundsIndex<DVec2> = (venues.iter().filter(|it| it.kind.has_shop_front()))
        .map(|it| (Bounds::around(it.at, 0.0), it.at))
        .collect();
    let land: BoundsIndex<(Polygon, BuildingFunction)> = (features.iter())
        .filter_map(|it| land_use(&it.tags).and_then(|used| Some((outline(&it.geometry)?, used))))
        .map(|land| (land.0.bounds(), land))
        .collect();
    let guess = |(id, building): (ElementId, &Building)| {
        if !building.provenance.guessed.contains(&Attribute::Kind) {
            return None;
        }
        let outline = &building.outline;
        if shop_fronts.touching(outline.bounds()).any(|&at| outline.contains(at)) {
            return Some((id, BuildingFunction::Shop));
        }
        let middle = outline.centroid();
        let around = land.touching(Bounds::around(middle, 0.0)).filter(|it| it.0.contains(middle));
        let (_, function) = around.min_by(|a, b| a.0.area().total_cmp(&b.0.area()))?;
        (building.function != BuildingFunction::Outbuilding).then_some((id, *function))
    };
    for (id, function) in plan.buildings().filter_map(guess).collect::<Vec<_>>() {
        if let Some(Element::Building(building)) = plan.get_mut(id) {
            building.function = function;
        }
    }
    venues.into_iter().for_each(|venue| _ = plan.add(venue));
}

//! The `fclass` of Geofabrik's layers, as its "OpenStreetMap Data in Layered GIS Format" lists it.

use crate::layer::Geometry;
use crate::translate::highway_class;

/// The tag that a class stands for, if it is one that can become an element.
pub(super) fn tag<'a>(class: &'a str, geometry: &Geometry) -> Option<(&'static str, &'a str)> {
    match (geometry, class) {
        (Geometry::Line(_), _) => line(class),
        (_, "city" | "town" | "village" | "suburb") => Some(("place", class)),
        (_, "national_capital") => Some(("place", "city")),
        (_, "fountain") => Some(("amenity", class)),
        (Geometry::Point(_), _) => point(class),
        (Geometry::Rings(_), _) => area(class),
    }
}

fn line(class: &str) -> Option<(&'static str, &str)> {
    Some(match class {
        "unknown" => ("highway", "road"),
        _ if class.starts_with("track_grade") => ("highway", "track"),
        _ if highway_class(class).is_some() => ("highway", class),
        "rail" | "light_rail" | "subway" | "tram" | "narrow_gauge" | "funicular" => {
            ("railway", class)
        }
        "rack" => ("railway", "rail"),
        "river" | "stream" | "canal" => ("waterway", class),
        "fence" | "hedge" | "wall" => ("barrier", class),
        "coastline" | "tree_row" => ("natural", class),
        _ => return None,
    })
}

fn point(class: &str) -> Option<(&'static str, &str)> {
    Some(match class {
        "tree" => ("natural", class),
        "bench" | "waste_basket" | "post_box" => ("amenity", class),
        "traffic_signals" | "stop" | "crossing" | "street_lamp" | "bus_stop" => ("highway", class),
        "monument" => ("historic", class),
        "restaurant" | "cafe" | "fast_food" | "bar" | "pub" | "bank" | "pharmacy" | "school"
        | "university" | "library" | "theatre" | "cinema" | "bus_station" => ("amenity", class),
        "supermarket" | "department_store" | "mall" | "bakery" | "kiosk" | "convenience"
        | "clothes" | "hairdresser" | "butcher" | "florist" | "chemist" | "bookshop"
        | "shoe_shop" | "jeweller" | "optician" | "gift_shop" => ("shop", class),
        "hotel" | "hostel" | "museum" | "attraction" | "viewpoint" => ("tourism", class),
        "railway_station" | "railway_halt" => ("railway", "station"),
        _ => return None,
    })
}

fn area(class: &str) -> Option<(&'static str, &str)> {
    Some(match class {
        "building" => ("building", "yes"),
        "water" | "river" | "riverbank" | "reservoir" | "dock" => ("natural", "water"),
        "wetland" | "scrub" | "heath" | "beach" => ("natural", class),
        "park" | "playground" | "dog_park" | "pitch" | "swimming_pool" | "golf_course"
        | "track" => ("leisure", class),
        "forest" | "grass" | "meadow" | "cemetery" | "allotments" | "recreation_ground"
        | "farmland" | "orchard" | "vineyard" | "military" => ("landuse", class),
        "graveyard" => ("landuse", "cemetery"),
        "parking" | "parking_site" => ("amenity", "parking"),
        "market_place" => ("amenity", "marketplace"),
        "pier" => ("man_made", class),
        _ => return None,
    })
}

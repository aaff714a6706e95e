//! Sets and clears the heights of a road.

use flaneur_geom::DVec2;
use flaneur_plan::{Marker, MarkerKind, Road};

/// States a road's height at a point, to the centimetre. `None` leaves it to the city again.
pub fn set_height(road: &mut Road, at: DVec2, height: Option<f64>) {
    let is_there =
        |marker: &Marker| marker.at == at && matches!(marker.kind, MarkerKind::Height(_));
    let marker = height.map(|it| Marker::new(at, MarkerKind::Height((it * 100.0).round() / 100.0)));
    let index = road.markers.iter().position(is_there).unwrap_or(road.markers.len());
    road.markers.retain(|it| !is_there(it));
    road.markers.splice(index..index, marker);
}

//! The market square, with its town hall and fountain.

use std::f64::consts::TAU;

use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{
    Area, AreaKind, Building, BuildingFunction, BuildingStructure, Colour, Element, ObjectKind,
    RoofShape,
};

use super::furniture::facing;

const SANDSTONE: Colour = Colour(226, 208, 172);
const COPPER: Colour = Colour(96, 150, 134);

pub(super) fn lay_out(block: &Polygon) -> Vec<Element> {
    let centre = block.centroid();
    let towards = |direction: DVec2| {
        block.nearest_on_outline(centre + direction * block.area().sqrt() / 2.0).unwrap_or(centre)
    };
    let east = (towards(DVec2::X) - towards(DVec2::NEG_X)).normalize_or(DVec2::X);
    let reach = block.nearest_on_outline(centre).map_or(0.0, |near| near.distance(centre));
    let at = |x: f64, y: f64| centre + east.rotate(DVec2::new(x, y) * reach);

    let mut square = Area::new(AreaKind::Square, block.clone());
    square.name = Some("Market Square".into());
    let mut elements = vec![square.into()];
    elements.extend(town_hall(at(0.66, 0.0), -east, reach));
    let fountain = at(-0.2, 0.0);
    elements.push(facing(ObjectKind::Fountain, fountain, east));
    for step in 0..12 {
        let outward = east.rotate(DVec2::from_angle(TAU * (f64::from(step) + 0.5) / 12.0));
        let kind = if step % 3 == 1 { ObjectKind::Lamp } else { ObjectKind::Bench };
        elements.push(facing(kind, fountain + outward * 0.28 * reach, -outward));
    }
    for y in [-0.78, 0.78] {
        elements.extend(
            (0..5)
                .map(|step| facing(ObjectKind::Tree, at(-0.75 + 0.26 * f64::from(step), y), east)),
        );
    }
    elements.push(facing(ObjectKind::Statue, at(0.22, 0.35), -east));
    elements.push(facing(ObjectKind::SubwayEntrance, at(-0.8, -0.4), east));
    elements.push(facing(ObjectKind::PostBox, at(-0.85, 0.4), east));
    elements
}

/// A hall with a tower over its door, which looks towards `front`.
fn town_hall(at: DVec2, front: DVec2, reach: f64) -> [Element; 3] {
    let size = DVec2::new(0.38, 1.0) * reach;
    let volume = |outline: Polygon, height: f64, roof: RoofShape, roof_height: f64| {
        let mut building = Building::new(outline, height);
        (building.function, building.roof, building.roof_height) =
            (BuildingFunction::Civic, roof, Some(roof_height));
        (building.colour, building.roof_colour) = (Some(SANDSTONE), Some(COPPER));
        building.structure = BuildingStructure::Part;
        building
    };
    let body = volume(Polygon::oriented_rectangle(at, front, size), 18.0, RoofShape::Hipped, 5.0);
    let side = size.x / 2.0;
    let tower_at = at + front * (size.x - side + 0.6) / 2.0;
    let tower = volume(
        Polygon::oriented_rectangle(tower_at, front, DVec2::splat(side)),
        40.0,
        RoofShape::Pyramidal,
        11.0,
    );
    let mut hall = body.clone();
    let whole = flaneur_geom::overlay::union(&[body.outline.clone(), tower.outline.clone()]);
    hall.outline = whole.into_iter().next().unwrap_or(hall.outline);
    (hall.name, hall.structure) = (Some("Town Hall".into()), BuildingStructure::Solid);
    hall.doors.push(tower_at + front * side / 2.0);
    [hall, body, tower].map(Element::from)
}

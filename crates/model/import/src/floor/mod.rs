//! Floor scenes: GeoJSON in metres whose features are floors, obstacles, sources, exits and
//! the connectors between floors.

mod connector;
mod feature;
mod geometry;
mod properties;
mod storeys;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;

use flaneur_file::{FileError, Place, StoredFormat};
use flaneur_geom::{Polygon, overlay};
use flaneur_plan::{Area, AreaKind, Element, Plan, Provenance, Source, Zone, ZoneRole};
use serde_json::Value;

use feature::{Feature, Role};
use storeys::Storeys;

const FORMAT: StoredFormat = StoredFormat::new("floor scene", 2);
const METRES: [&str; 5] = ["m", "metre", "metres", "meter", "meters"];
/// Floors that are closer than this, in metres, are joined.
const MAX_SLIT_WIDTH: f64 = 0.006;
/// The release rate of a point source with several people and no stated rate, in persons/s. It
/// exceeds the rate at which people can walk away, so each appears as soon as there is room.
const POINT_RATE: f64 = 10.0;

/// The plan of a floor scene's GeoJSON. Errors name `path`.
pub fn read(path: &Path, scene: &Value) -> Result<Plan, FileError> {
    if let Some(version) = scene.get("scene_version") {
        let number = properties::number(version).filter(|it| it.fract() == 0.0).map(|it| it as u64);
        let number =
            number.ok_or_else(|| format!("\"scene_version\" is {version}, which is not a version"));
        number
            .and_then(|it| FORMAT.check_version(it))
            .map_err(|cause| FileError::new(path, cause))?;
    }
    if !scene["units"].as_str().is_some_and(|units| METRES.contains(&&*units.trim().to_lowercase()))
    {
        return Err(FileError::new(
            path,
            format!("\"units\" is {}, but a floor scene's must be \"m\"", scene["units"]),
        ));
    }
    let rows = scene["features"].as_array();
    let rows = rows.ok_or_else(|| {
        FileError::new(path, "a floor scene is a FeatureCollection, with a list of \"features\"")
    })?;

    let mut plan = Plan::default();
    plan.settings.ground = false;
    plan.settings.name = scene["name"].as_str().map(str::to_owned);
    let mut floors: BTreeMap<i8, Vec<Polygon>> = BTreeMap::new();
    let mut storeys = Storeys::of_scene(scene).map_err(|cause| FileError::new(path, cause))?;
    let mut others = Vec::new();
    for (number, row) in (1..).zip(rows).filter(|(_, row)| !feature::is_blank(row)) {
        let label = format!("feature {number}");
        let fault = |cause| FileError::at(path, Place::Part(label.clone()), cause);
        let feature = Feature::read(row).map_err(fault)?;
        if feature.role == Role::Walkable {
            storeys.add(&feature).map_err(fault)?;
            floors.entry(feature.level).or_default().extend(feature.geometry.polygons);
            continue;
        }
        for element in elements(feature, &label).map_err(fault)? {
            element.validate().map_err(fault)?;
            others.push(element);
        }
    }
    if floors.is_empty() {
        return Err(FileError::new(
            path,
            "no feature has the role \"walkable\", so there is no floor",
        ));
    }
    storeys.apply(&mut plan.settings).map_err(|cause| FileError::new(path, cause))?;
    for (level, polygons) in floors {
        for outline in overlay::union_without_slits(&polygons, MAX_SLIT_WIDTH) {
            let mut floor = Area::new(AreaKind::Square, outline);
            floor.level = level;
            plan.add(floor);
        }
    }
    for element in others {
        plan.add(element);
    }
    Ok(plan)
}

/// The elements of one feature of a floor scene, with `label` as their source. A floor becomes a
/// square, and is not united with others. Fails if the feature is invalid.
pub fn read_feature(feature: &Value, label: &str) -> Result<Vec<Element>, String> {
    elements(Feature::read(feature)?, label)
}

/// One element for each polygon of a feature.
fn elements(
    Feature { role, name, level, geometry, .. }: Feature,
    label: &str,
) -> Result<Vec<Element>, String> {
    let weight = |outline: &Polygon| if geometry.is_points { 1.0 } else { outline.area() };
    let whole: f64 = geometry.polygons.iter().map(weight).sum();
    let mut before = 0.0;
    let element = |outline: Polygon| {
        let shares = [before / whole, (before + weight(&outline)) / whole];
        before += weight(&outline);
        let role = match &role {
            Role::Source(source) => {
                let mut part = part_of(source, shares);
                part.rate =
                    part.rate.or((geometry.is_points && part.count > 1).then_some(POINT_RATE));
                ZoneRole::Source(part)
            }
            Role::Exit => ZoneRole::Exit,
            Role::Connector(passing) => {
                let mut connector = passing.fit_to(&outline, level)?;
                (connector.name, connector.provenance) =
                    (name.clone(), Provenance::imported(label));
                return Ok(connector.into());
            }
            Role::Walkable | Role::Obstacle => {
                let kind =
                    if role == Role::Walkable { AreaKind::Square } else { AreaKind::Obstacle };
                let mut area = Area::new(kind, outline);
                (area.name, area.level, area.provenance) =
                    (name.clone(), level, Provenance::imported(label));
                return Ok(area.into());
            }
        };
        let mut zone = Zone::new(role, outline);
        (zone.name, zone.level, zone.provenance) =
            (name.clone(), level, Provenance::imported(label));
        Ok(zone.into())
    };
    geometry.polygons.into_iter().map(element).collect()
}

/// The part of a source between two cumulative fractions of its area. The parts' counts add up to
/// the whole count, and each part takes as long to release as the whole would.
fn part_of(source: &Source, shares: [f64; 2]) -> Source {
    let [first, last] = shares.map(|share| (share * f64::from(source.count)).round() as u32);
    let mut part = source.clone();
    part.count = last - first;
    if part.count > 0 {
        part.rate =
            source.rate.map(|rate| rate * (f64::from(part.count) / f64::from(source.count)));
    }
    part
}

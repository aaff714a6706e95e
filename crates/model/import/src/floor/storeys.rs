//! The heights of a floor scene's levels.

use std::collections::BTreeMap;

use flaneur_geom::{Polygon, overlay};
use flaneur_plan::Settings;
use serde_json::Value;

use super::feature::Feature;
use super::properties::{ELEVATIONS, Properties, STOREY_HEIGHT, number};

/// Two floors whose z coordinates differ by this many metres are different storeys.
const HEADROOM: f64 = 2.0;

/// The heights that a scene and its floors state, in metres.
#[derive(Default)]
pub(super) struct Storeys {
    height: Option<f64>,
    elevations: BTreeMap<i8, f64>,
    /// The floors that have z coordinates, each with its level, z range and shape.
    drawn: Vec<(i8, [f64; 2], Vec<Polygon>)>,
}

impl Storeys {
    /// Reads the members of the FeatureCollection.
    pub(super) fn of_scene(scene: &Value) -> Result<Self, String> {
        let Some(members) = scene.as_object() else { return Ok(Self::default()) };
        let members = Properties::new(members, &[STOREY_HEIGHT, ELEVATIONS])?;
        let mut storeys = Self { height: members.number(STOREY_HEIGHT)?, ..Self::default() };
        if let Some((name, value)) = members.get(ELEVATIONS) {
            let entry = |(level, z): (&String, _)| level.trim().parse().ok().zip(number(z));
            let elevations = value.as_object().and_then(|it| it.iter().map(entry).collect());
            storeys.elevations = elevations.ok_or_else(|| {
                format!(
                    "{name:?} is {value}, but must give metres by level, as {{\"1\": 3.5}} does"
                )
            })?;
        }
        Ok(storeys)
    }

    /// Records a floor's heights. Fails if they contradict an earlier floor's.
    pub(super) fn add(&mut self, floor: &Feature) -> Result<(), String> {
        let Feature { level, elevation, ref geometry, .. } = *floor;
        if let Some(own) = elevation
            && let other = *self.elevations.entry(level).or_insert(own)
            && other != own
        {
            return Err(format!(
                "its \"elevation\" is {own}, but that of level {level} is {other}; give each height a \"level\" of its own"
            ));
        }
        let Some([low, high]) = geometry.heights else { return Ok(()) };
        let is_another_storey =
            |(other_level, [other_low, other_high], other): &(i8, [f64; 2], Vec<Polygon>)| {
                *other_level == level
                    && f64::max(low - other_high, other_low - high) >= HEADROOM
                    && !overlay::intersection(other, &geometry.polygons).is_empty()
            };
        if self.drawn.iter().any(is_another_storey) {
            return Err(format!(
                "its third coordinate puts it above or below another floor of level {level}; give each storey its own \"level\""
            ));
        }
        self.drawn.push((level, [low, high], geometry.polygons.clone()));
        Ok(())
    }

    /// Writes the heights into a plan's settings, relative to level 0.
    pub(super) fn apply(mut self, settings: &mut Settings) -> Result<(), String> {
        let ground = self.elevations.remove(&0).unwrap_or(0.0);
        let above_ground = |(level, z): (i8, f64)| (level, ((z - ground) * 1e3).round() / 1e3);
        settings.elevations = self.elevations.into_iter().map(above_ground).collect();
        settings.storey_height = self.height.unwrap_or(settings.storey_height);
        settings.validate()
    }
}

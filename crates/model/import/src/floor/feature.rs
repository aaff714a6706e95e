//! Reads and validates one feature of a floor scene. Errors give only the cause; the caller adds
//! the place.

use flaneur_file::Field;
use flaneur_plan::{ConnectorKind, Source};
use serde_json::{Map, Value};

use super::connector::{self, ConnectorSpec};
use super::geometry::Geometry;
use super::properties::{
    CAPACITY, COUNT, DELAY, DIRECTION, ELEVATION, LEVEL, NAME, Properties, RATE, RIDE, ROLE,
    SERVICE, SPEED, SPEED_SD, STOREY_HEIGHT, TO, TO_LEVEL, given, number,
};

/// Properties of people that a scenario can state, but a floor scene cannot.
const SCENARIO_ONLY: Field = Field::new("profile", "mix groups timetable stops");

#[derive(Debug, PartialEq)]
pub(super) enum Role {
    Walkable,
    Obstacle,
    Exit,
    Source(Source),
    Connector(ConnectorSpec),
}

pub(super) struct Feature {
    pub role: Role,
    pub name: Option<String>,
    pub level: i8,
    /// The height of its level, in metres, if it is a floor that states one.
    pub elevation: Option<f64>,
    pub geometry: Geometry,
}

impl Feature {
    pub(super) fn read(feature: &Value) -> Result<Self, String> {
        let object = feature["properties"].as_object();
        let object = object.ok_or("it has no properties, and needs a \"role\"")?;
        let role = Properties::new(object, &[ROLE])?.text(ROLE)?;
        let role = role.ok_or("it has no \"role\"")?.to_lowercase();
        let own: &[Field] = match role.as_str() {
            "walkable" => &[ELEVATION],
            "obstacle" | "exit" => &[],
            "source" => &[COUNT, TO, RATE, SPEED, SPEED_SD, DELAY],
            "stairs" => &[DIRECTION, TO_LEVEL],
            "escalator" => &[DIRECTION, TO_LEVEL, SPEED],
            "lift" => &[DIRECTION, TO_LEVEL, CAPACITY, RIDE],
            "gate" => &[DIRECTION, TO_LEVEL, SERVICE],
            other => {
                return Err(format!(
                    "its role is {other:?}, but must be walkable, obstacle, exit, source, stairs, escalator, lift or gate"
                ));
            }
        };
        let properties = Properties::new(object, &[&[NAME, LEVEL], own].concat())?;
        let level = properties.level(LEVEL)?.unwrap_or(0);
        refuse_misplaced(object, &role, own, level)?;
        let geometry = Geometry::read(&feature["geometry"], role == "source")?;
        let role = match role.as_str() {
            "walkable" => Role::Walkable,
            "obstacle" => Role::Obstacle,
            "exit" => Role::Exit,
            "source" => Role::Source(source(&properties, &geometry)?),
            "stairs" => Role::Connector(connector_spec(&properties, ConnectorKind::Stairs)?),
            "escalator" => Role::Connector(connector_spec(&properties, ConnectorKind::ESCALATOR)?),
            "lift" => Role::Connector(connector_spec(&properties, ConnectorKind::LIFT)?),
            _ => Role::Connector(connector_spec(&properties, ConnectorKind::GATE)?),
        };
        let (name, elevation) = (properties.text(NAME)?, properties.number(ELEVATION)?);
        Ok(Self { role, name, level, elevation, geometry })
    }
}

/// Whether the feature is an empty row, as a GIS adds: it has a null geometry and no role.
pub(super) fn is_blank(feature: &Value) -> bool {
    let has_role = |object| given(object).any(|(name, _)| ROLE.is_called(name));
    feature.get("geometry").is_some_and(Value::is_null)
        && !feature["properties"].as_object().is_some_and(has_role)
}

/// Refuses a property that the role does not take, where the user would expect it to have an effect.
/// `own` holds the properties that the role does take.
fn refuse_misplaced(
    object: &Map<String, Value>,
    role: &str,
    own: &[Field],
    level: i8,
) -> Result<(), String> {
    const OF_MOVEMENT: [Field; 8] = [COUNT, TO, RATE, SPEED, SPEED_SD, DELAY, DIRECTION, TO_LEVEL];
    // On a floor, a source or an obstacle, the other names are merely descriptive.
    let effective = match role {
        "obstacle" => vec![TO_LEVEL],
        "walkable" | "source" => OF_MOVEMENT.to_vec(),
        _ => [&OF_MOVEMENT[..], &[CAPACITY, RIDE, SERVICE]].concat(),
    };
    for (name, value) in given(object) {
        let is_named = |field: &&Field| name.trim().eq_ignore_ascii_case(field.name());
        let misplaced = effective.iter().filter(|field| !own.contains(field)).find(is_named);
        // A GIS may fill a numeric column with zeros.
        let is_neutral = number(value).is_some_and(|it| {
            it == 0.0 || (misplaced == Some(&TO_LEVEL) && it == f64::from(level))
        });
        let advice = match misplaced {
            _ if is_neutral => continue,
            Some(_) => "remove or rename it",
            None if role == "source" && SCENARIO_ONLY.is_suggested_by(name) => {
                "state it in a scenario that names this scene"
            }
            None if STOREY_HEIGHT.is_called(name) => "state \"storey_height\" beside \"units\"",
            None => continue,
        };
        return Err(format!("the role {role:?} takes no property {name:?}; {advice}"));
    }
    Ok(())
}

/// Reads a connector's properties. `kind` holds the defaults.
fn connector_spec(
    properties: &Properties,
    mut kind: ConnectorKind,
) -> Result<ConnectorSpec, String> {
    match &mut kind {
        ConnectorKind::Escalator { speed } => *speed = properties.number(SPEED)?.unwrap_or(*speed),
        ConnectorKind::Gate { service } => {
            *service = properties.number(SERVICE)?.unwrap_or(*service)
        }
        ConnectorKind::Lift { capacity, ride } => {
            let stated = properties.integer(CAPACITY, 1, u32::MAX.into())?;
            *capacity = stated.map_or(*capacity, |it| it as u32);
            *ride = properties.number(RIDE)?.unwrap_or(*ride);
        }
        _ => {}
    }
    let to_level = properties.level(TO_LEVEL)?;
    if to_level.is_none() && !kind.is_one_way() {
        return Err("it needs a \"to_level\"".to_owned());
    }
    let direction = properties
        .text(DIRECTION)?
        .ok_or("it needs a \"direction\", the way from its \"level\" to its other end")?;
    Ok(ConnectorSpec { kind, direction: connector::direction(&direction)?, to_level })
}

fn source(properties: &Properties, geometry: &Geometry) -> Result<Source, String> {
    let mut source = Source::default();
    let one_each = geometry.is_points.then_some(geometry.polygons.len() as i64);
    let count = properties.integer(COUNT, 0, u32::MAX.into())?.or(one_each);
    source.count = count.ok_or("a source needs a \"count\"")? as u32;
    source.to = properties.text(TO)?;
    source.rate = properties.number(RATE)?;
    source.set_speed(properties.number(SPEED)?, properties.number(SPEED_SD)?);
    source.delay = properties.number(DELAY)?.unwrap_or(source.delay);
    Ok(source)
}

//! The limits on a plan's numbers. Any plan within them can be built.

use std::ops::RangeInclusive;

use flaneur_geom::{DVec2, MAX_COORDINATE};

use crate::{
    Asset, Connector, ConnectorKind, Element, Gate, Lots, MarkerKind, Mode, Road, Settings, Sign,
    Signals, TransitLine, ZoneRole,
};

/// The limit on heights, in metres: above the tallest building.
const MAX_HEIGHT: f64 = 2000.0;
/// The limit on widths, in metres: above the widest lane or gate.
const MAX_WIDTH: f64 = 100.0;
/// The limit on storeys: above the tallest building's.
const MAX_STOREYS: f64 = 200.0;
/// The limit on a road's lanes: above the widest motorway's.
const MAX_LANES: usize = 64;
/// The limit on speeds, in km/h: above the fastest train's.
const MAX_SPEED_KMH: f64 = 500.0;

fn within(name: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{name} is {value}, but must be from {} to {}", range.start(), range.end()))
}

fn optional(name: &str, value: Option<f64>, range: RangeInclusive<f64>) -> Result<(), String> {
    value.map_or(Ok(()), |value| within(name, value, range))
}

fn placed(mut points: impl Iterator<Item = DVec2>) -> Result<(), String> {
    let reach = -MAX_COORDINATE..=MAX_COORDINATE;
    points.try_for_each(|point| {
        within("x", point.x, reach.clone()).and(within("y", point.y, reach.clone()))
    })
}

fn gates(gates: &[Gate]) -> Result<(), String> {
    placed(gates.iter().map(|gate| gate.at))?;
    gates.iter().try_for_each(|gate| within("a gate's width", gate.width, 0.1..=MAX_WIDTH))
}

fn beside_plan(asset: &Asset) -> Result<(), String> {
    if asset.stays_beside_plan() {
        return Ok(());
    }
    Err(format!(
        "the path \"{}\" must lead from the plan's folder to a file in or under it",
        asset.path()
    ))
}

fn road(road: &Road) -> Result<(), String> {
    within("the number of lanes", road.lanes.len() as f64, 0.0..=MAX_LANES as f64)?;
    road.lanes
        .iter()
        .try_for_each(|lane| within("a lane's width", lane.width, 0.05..=MAX_WIDTH))?;
    optional("speed_kmh", road.speed_kmh, 1.0..=MAX_SPEED_KMH)?;
    let mut rules: Vec<_> = road.access.rules().iter().collect();
    for marker in &road.markers {
        match &marker.kind {
            MarkerKind::Sign(Sign::SpeedLimit(kmh)) => {
                within("a speed limit", *kmh, 1.0..=MAX_SPEED_KMH)?
            }
            MarkerKind::Bollard(access) => rules.extend(access.rules()),
            _ => {}
        }
    }
    let mut hours = rules.iter().filter_map(|rule| rule.hours).flat_map(|hours| [hours.0, hours.1]);
    hours.try_for_each(|hour| within("an hour", hour, 0.0..=24.0))?;
    placed(road.connections.iter().map(|connection| connection.at))?;
    placed(
        road.markers.iter().map(|marker| marker.at).chain(road.restrictions.iter().map(|r| r.at)),
    )
}

fn lots(lots: &Lots) -> Result<(), String> {
    let Lots { frontage, storeys, .. } = lots;
    within("the least frontage", frontage.start, 1.0..=MAX_WIDTH)?;
    within("the greatest frontage", frontage.end, frontage.start..=MAX_WIDTH)?;
    within("the least storeys", storeys.start, 1.0..=MAX_STOREYS)?;
    within("the most storeys", storeys.end, storeys.start..=MAX_STOREYS)?;
    within("depth", lots.depth, 1.0..=MAX_WIDTH)?;
    within("setback", lots.setback, 0.0..=MAX_WIDTH)?;
    within("gap", lots.gap, 0.0..=MAX_WIDTH)?;
    within("shops", lots.shops, 0.0..=1.0)
}

fn connector(connector: &Connector) -> Result<(), String> {
    let Connector { kind, ends, width, levels, .. } = *connector;
    within("its width", width, 0.4..=MAX_WIDTH)?;
    within("its length", ends[0].distance(ends[1]), 0.3..=1000.0)?;
    match kind {
        ConnectorKind::Stairs | ConnectorKind::Lift { .. } if levels[0] == levels[1] => {
            Err(format!("both its ends are on level {}", levels[0]))
        }
        ConnectorKind::Gate { .. } if levels[0] != levels[1] => {
            Err("a gate's ends must be on one level".to_owned())
        }
        ConnectorKind::Stairs => Ok(()),
        ConnectorKind::Escalator { speed } => within("speed", speed, 0.1..=2.0),
        ConnectorKind::Lift { capacity, ride } => {
            within("capacity", capacity.into(), 1.0..=200.0).and(within("ride", ride, 1.0..=600.0))
        }
        ConnectorKind::Gate { service } => within("service", service, 0.0..=600.0),
    }
}

fn signals(signals: &Signals) -> Result<(), String> {
    /// The limit on groups, plans and stages: above any real controller's.
    const MOST: f64 = 100.0;
    let Signals { groups, plans, .. } = signals;
    within("the number of groups", groups.len() as f64, 0.0..=MOST)?;
    within("the number of plans", plans.len() as f64, 0.0..=MOST)?;
    placed(groups.iter().map(|group| group.controls.point()))?;
    for (index, group) in groups.iter().enumerate() {
        if groups[..index].iter().any(|other| other.name == group.name) {
            return Err(format!("two groups are named {:?}", group.name));
        }
    }
    for (index, plan) in plans.iter().enumerate() {
        within("from_hour", plan.from_hour, 0.0..=23.99)?;
        if plans[..index].iter().any(|other| other.from_hour == plan.from_hour) {
            return Err(format!("two plans begin at hour {}", plan.from_hour));
        }
        within("offset", plan.offset, -86_400.0..=86_400.0)?;
        within("the number of stages", plan.stages.len() as f64, 1.0..=MOST)?;
        for stage in &plan.stages {
            within("a stage's seconds", stage.seconds, 1.0..=3600.0)?;
            within("amber", stage.amber, 0.0..=60.0)?;
            within("clearance", stage.clearance, 0.0..=600.0)?;
        }
    }
    Ok(())
}

fn transit_line(line: &TransitLine) -> Result<(), String> {
    if !matches!(line.mode, Mode::Bus | Mode::Tram) {
        return Err(format!("a line's mode is {:?}, but must be Bus or Tram", line.mode));
    }
    within("the number of points", line.points.len() as f64, 2.0..=100_000.0)?;
    within("headway", line.headway, 20.0..=86_400.0).and(placed(line.stops.iter().copied()))
}

fn storeys(settings: &Settings) -> Result<(), String> {
    /// The least storey height, in metres, that lets a person stand upright.
    const LOWEST_STOREY: f64 = 2.0;
    /// The greatest storey height, in metres: above the tallest hall.
    const TALLEST_STOREY: f64 = 100.0;
    within("storey_height", settings.storey_height, LOWEST_STOREY..=TALLEST_STOREY)?;
    let mut elevations = settings.elevations.clone();
    if *elevations.entry(0).or_default() != 0.0 {
        return Err("elevations count from level 0, so its own must be 0".to_owned());
    }
    for (level, &elevation) in &elevations {
        within(&format!("the elevation of level {level}"), elevation, -MAX_HEIGHT..=MAX_HEIGHT)?;
    }
    match elevations.iter().zip(elevations.iter().skip(1)).find(|(low, high)| high.1 <= low.1) {
        Some(((low, below), (high, above))) => Err(format!(
            "the elevation of level {high} is {above}, but must be above that of level {low}, which is {below}"
        )),
        None => Ok(()),
    }
}

impl Element {
    /// Checks the element's numbers. The error names the first one that is out of range.
    pub fn validate(&self) -> Result<(), String> {
        placed(self.points())?;
        match self {
            Self::Road(it) => road(it),
            Self::Building(it) => within("height", it.height, 0.1..=MAX_HEIGHT)
                .and(within("min_height", it.min_height, 0.0..=it.height))
                .and(optional("roof_height", it.roof_height, 0.0..=it.height))
                .and(placed(it.doors.iter().copied())),
            Self::Area(it) => gates(&it.gates),
            Self::Barrier(it) => gates(&it.gates),
            Self::Object(it) => optional("height", it.height, 0.1..=MAX_HEIGHT).and(optional(
                "heading_deg",
                it.heading_deg,
                -360.0..=360.0,
            )),
            Self::Model(it) => within("scale", it.scale, 1e-6..=1e6)
                .and(optional("step", it.step, 0.0..=10.0))
                .and(within("lift", it.lift, -MAX_HEIGHT..=MAX_HEIGHT))
                .and(within("heading_deg", it.heading_deg, -360.0..=360.0))
                .and(it.files.iter().chain([&it.mesh]).try_for_each(beside_plan)),
            Self::Zone(it) => match &it.role {
                ZoneRole::Source(source) => within("speed", source.speed, 0.01..=10.0)
                    .and(within("speed_sd", source.speed_sd, 0.0..=10.0))
                    .and(optional("rate", source.rate, 1e-6..=1e9))
                    .and(within("delay", source.delay, 0.0..=1e9)),
                ZoneRole::Exit => Ok(()),
            },
            Self::Group(it) => it.lots.as_ref().map_or(Ok(()), lots),
            Self::Connector(it) => connector(it),
            Self::Signals(it) => signals(it),
            Self::TransitLine(it) => transit_line(it),
        }
    }
}

impl Settings {
    /// Checks the settings. The error names the first one that is out of range.
    pub fn validate(&self) -> Result<(), String> {
        within("kerb_radius", self.kerb_radius, 0.0..=MAX_WIDTH)?;
        storeys(self)?;
        optional("lon", self.origin.map(|origin| origin.lon), -180.0..=180.0)?;
        optional("lat", self.origin.map(|origin| origin.lat), -90.0..=90.0)?;
        placed(self.extent.into_iter().flat_map(|extent| extent.corners()))?;
        let side = self.extent.map(|extent| extent.size().min_element());
        optional("the extent's shorter side", side, 0.01..=2.0 * MAX_COORDINATE)?;
        if let Some(underlay) = &self.underlay {
            placed(underlay.corners().into_iter())?;
            within("opacity", underlay.opacity, 0.0..=1.0)?;
            beside_plan(&underlay.image)?;
        }
        self.terrain.as_ref().map_or(Ok(()), beside_plan)
    }
}

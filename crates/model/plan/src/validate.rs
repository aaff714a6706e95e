//! The limits on a plan's numbers. Any plan within them can be built.

use std::ops::RangeInclusive;

use flaneur_geom::{DVec2, MAX_COORDINATE};

use crate::{
    Access, Asset, Connector, ConnectorKind, Direction, Element, Gate, Incline, Lots, MarkerKind,
    Mode, Road, Settings, Sign, Signals, SizeCondition, TransitLine, ZoneRole,
};

/// The limit on heights, in metres: above the tallest building.
const MAX_HEIGHT: f64 = 2000.0;
/// The limit on widths, in metres: above the widest lane or gate.
const MAX_WIDTH: f64 = 100.0;
/// The limit on storeys: above the tallest building's.
const MAX_STOREYS: f64 = 200.0;
/// The steepest incline, in percent: that of a ladder.
const MAX_INCLINE: f64 = 400.0;
/// The greatest height of a road above or below zero, in metres.
const MAX_ALTITUDE: f64 = 9000.0;
/// The limit on a road's lanes: above the widest motorway's.
const MAX_LANES: usize = 64;
/// The limit on speeds, in km/h: above the fastest train's.
const MAX_SPEED_KMH: f64 = 500.0;

fn check_range(name: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{name} is {value}, but must be from {} to {}", range.start(), range.end()))
}

fn check_optional(
    name: &str,
    value: Option<f64>,
    range: RangeInclusive<f64>,
) -> Result<(), String> {
    value.map_or(Ok(()), |value| check_range(name, value, range))
}

fn check_points(mut points: impl Iterator<Item = DVec2>) -> Result<(), String> {
    let reach = -MAX_COORDINATE..=MAX_COORDINATE;
    points.try_for_each(|point| {
        check_range("x", point.x, reach.clone()).and(check_range("y", point.y, reach.clone()))
    })
}

fn access(access: &Access) -> Result<(), String> {
    /// The limit on rules: several for each mode on each day.
    const MAX_RULES: f64 = 200.0;
    check_range("the number of access rules", access.rules().len() as f64, 0.0..=MAX_RULES)?;
    for rule in access.rules() {
        if rule.destination_only && !rule.allowed {
            return Err("an access rule with `destination_only` must have `allowed: true`".into());
        }
        for hour in rule.hours.iter().flat_map(|hours| [hours.0, hours.1]) {
            check_range("an hour", hour, 0.0..=24.0)?;
        }
        for &(SizeCondition::Over(_, limit) | SizeCondition::UpTo(_, limit)) in &rule.size {
            check_range("a limit on size", limit, 0.0..=1000.0)?;
        }
    }
    Ok(())
}

fn gates(gates: &[Gate]) -> Result<(), String> {
    gates.iter().try_for_each(|gate| access(&gate.access))?;
    check_points(gates.iter().map(|gate| gate.at))?;
    gates.iter().try_for_each(|gate| check_range("a gate's width", gate.width, 0.1..=MAX_WIDTH))
}

fn check_asset_path(asset: &Asset) -> Result<(), String> {
    if asset.stays_beside_plan() {
        return Ok(());
    }
    Err(format!(
        "the path \"{}\" must lead from the plan's folder to a file in or under it",
        asset.path()
    ))
}

fn road(road: &Road) -> Result<(), String> {
    check_range("the number of lanes", road.lanes.len() as f64, 0.0..=MAX_LANES as f64)?;
    road.lanes
        .iter()
        .try_for_each(|lane| check_range("a lane's width", lane.width, 0.05..=MAX_WIDTH))?;
    check_range("offset", road.offset, -MAX_WIDTH..=MAX_WIDTH)?;
    check_optional("speed_kmh", road.speed_kmh, 1.0..=MAX_SPEED_KMH)?;
    check_optional("backward_speed_kmh", road.backward_speed_kmh, 1.0..=MAX_SPEED_KMH)?;
    check_optional("storey", road.storey, -MAX_STOREYS..=MAX_STOREYS)?;
    if let Some(Incline::Percent(percent) | Incline::EitherWay(percent)) = road.incline {
        check_range("incline", percent, -MAX_INCLINE..=MAX_INCLINE)?;
    }
    if road.conveyor.is_some_and(|it| it == Direction::Both || !road.class.is_for_walking()) {
        return Err("a conveyor is a way for people that runs Forward or Backward".into());
    }
    access(&road.access)?;
    for marker in &road.markers {
        match &marker.kind {
            MarkerKind::Sign(Sign::SpeedLimit(kmh)) => {
                check_range("a speed limit", *kmh, 1.0..=MAX_SPEED_KMH)?
            }
            MarkerKind::Bollard(rules) | MarkerKind::Gate(rules) => access(rules)?,
            MarkerKind::Height(height) | MarkerKind::Altitude(height) => {
                check_range("a road's height", *height, -MAX_ALTITUDE..=MAX_ALTITUDE)?
            }
            _ => {}
        }
    }
    for restriction in &road.restrictions {
        access(&restriction.except)?;
        check_points(restriction.via.iter().copied())?;
    }
    check_points(road.connections.iter().map(|connection| connection.at))?;
    check_points(
        road.markers.iter().map(|marker| marker.at).chain(road.restrictions.iter().map(|r| r.at)),
    )
}

fn lots(lots: &Lots) -> Result<(), String> {
    let Lots { frontage, storeys, .. } = lots;
    check_range("the least frontage", frontage.start, 1.0..=MAX_WIDTH)?;
    check_range("the greatest frontage", frontage.end, frontage.start..=MAX_WIDTH)?;
    check_range("the least storeys", storeys.start, 1.0..=MAX_STOREYS)?;
    check_range("the most storeys", storeys.end, storeys.start..=MAX_STOREYS)?;
    check_range("depth", lots.depth, 1.0..=MAX_WIDTH)?;
    check_range("setback", lots.setback, 0.0..=MAX_WIDTH)?;
    check_range("gap", lots.gap, 0.0..=MAX_WIDTH)?;
    check_range("shops", lots.shops, 0.0..=1.0)
}

fn connector(connector: &Connector) -> Result<(), String> {
    let Connector { kind, ends, width, levels, .. } = *connector;
    check_range("its width", width, 0.4..=MAX_WIDTH)?;
    check_range("its length", ends[0].distance(ends[1]), 0.3..=1000.0)?;
    match kind {
        ConnectorKind::Stairs | ConnectorKind::Lift { .. } if levels[0] == levels[1] => {
            Err(format!("both its ends are on level {}", levels[0]))
        }
        ConnectorKind::Gate { .. } if levels[0] != levels[1] => {
            Err("a gate's ends must be on one level".to_owned())
        }
        ConnectorKind::Stairs => Ok(()),
        ConnectorKind::Escalator { speed } => check_range("speed", speed, 0.1..=2.0),
        ConnectorKind::Lift { capacity, ride } => check_range(
            "capacity",
            capacity.into(),
            1.0..=200.0,
        )
        .and(check_range("ride", ride, 1.0..=600.0)),
        ConnectorKind::Gate { service } => check_range("service", service, 0.0..=600.0),
    }
}

fn signals(signals: &Signals) -> Result<(), String> {
    /// The limit on groups, plans and stages: above any real controller's.
    const MAX_COUNT: f64 = 100.0;
    let Signals { groups, plans, .. } = signals;
    check_range("the number of groups", groups.len() as f64, 0.0..=MAX_COUNT)?;
    check_range("the number of plans", plans.len() as f64, 0.0..=MAX_COUNT)?;
    check_points(groups.iter().map(|group| group.controls.point()))?;
    for (index, group) in groups.iter().enumerate() {
        if groups[..index].iter().any(|other| other.name == group.name) {
            return Err(format!("two groups are named {:?}", group.name));
        }
    }
    for (index, plan) in plans.iter().enumerate() {
        check_range("from_hour", plan.from_hour, 0.0..=23.99)?;
        if plans[..index].iter().any(|other| other.from_hour == plan.from_hour) {
            return Err(format!("two plans begin at hour {}", plan.from_hour));
        }
        check_range("offset", plan.offset, -86_400.0..=86_400.0)?;
        check_range("the number of stages", plan.stages.len() as f64, 1.0..=MAX_COUNT)?;
        for stage in &plan.stages {
            check_range("a stage's seconds", stage.seconds, 1.0..=3600.0)?;
            check_range("amber", stage.amber, 0.0..=60.0)?;
            check_range("clearance", stage.clearance, 0.0..=600.0)?;
        }
    }
    Ok(())
}

fn transit_line(line: &TransitLine) -> Result<(), String> {
    if !matches!(line.mode, Mode::Bus | Mode::Tram) {
        return Err(format!("a line's mode is {:?}, but must be Bus or Tram", line.mode));
    }
    check_range("the number of points", line.points.len() as f64, 2.0..=100_000.0)?;
    check_range("headway", line.headway, 20.0..=86_400.0)
        .and(check_points(line.stops.iter().copied()))
        .and(check_points(line.timing_points.iter().map(|it| it.0)))
        .and(times_of_day("a departure", &line.departures))
}

fn times_of_day(name: &str, times: &[u32]) -> Result<(), String> {
    check_range("the number of times", times.len() as f64, 0.0..=10_000.0)?;
    times.iter().try_for_each(|&time| check_range(name, time.into(), 0.0..=86_399.0))
}

fn storeys(settings: &Settings) -> Result<(), String> {
    /// The least storey height, in metres, that lets a person stand upright.
    const LOWEST_STOREY: f64 = 2.0;
    /// The greatest storey height, in metres: above the tallest hall.
    const TALLEST_STOREY: f64 = 100.0;
    check_range("storey_height", settings.storey_height, LOWEST_STOREY..=TALLEST_STOREY)?;
    let mut elevations = settings.elevations.clone();
    if *elevations.entry(0).or_default() != 0.0 {
        return Err("elevations count from level 0, so its own must be 0".to_owned());
    }
    for (level, &elevation) in &elevations {
        check_range(
            &format!("the elevation of level {level}"),
            elevation,
            -MAX_HEIGHT..=MAX_HEIGHT,
        )?;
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
        check_points(self.points())?;
        match self {
            Self::Road(it) => road(it),
            Self::Building(it) => check_range("height", it.height, 0.1..=MAX_HEIGHT)
                .and(check_range("min_height", it.min_height, 0.0..=it.height))
                .and(check_optional("roof_height", it.roof_height, 0.0..=it.height))
                .and(check_points(it.doors.iter().copied())),
            Self::Area(it) => gates(&it.gates).and(access(&it.access)).and(check_optional(
                "storey",
                it.storey,
                -MAX_STOREYS..=MAX_STOREYS,
            )),
            Self::Barrier(it) => gates(&it.gates),
            Self::Object(it) => check_optional("height", it.height, 0.1..=MAX_HEIGHT)
                .and(check_optional("heading_deg", it.heading_deg, -360.0..=360.0)),
            Self::Model(it) => check_range("scale", it.scale, 1e-6..=1e6)
                .and(check_optional("step", it.step, 0.0..=10.0))
                .and(check_range("lift", it.lift, -MAX_HEIGHT..=MAX_HEIGHT))
                .and(check_range("heading_deg", it.heading_deg, -360.0..=360.0))
                .and(it.files.iter().chain([&it.mesh]).try_for_each(check_asset_path)),
            Self::Zone(it) => match &it.role {
                ZoneRole::Source(source) => check_range("speed", source.speed, 0.01..=10.0)
                    .and(check_range("speed_sd", source.speed_sd, 0.0..=10.0))
                    .and(check_optional("rate", source.rate, 1e-6..=1e9))
                    .and(check_range("delay", source.delay, 0.0..=1e9)),
                ZoneRole::Exit => Ok(()),
            },
            Self::Group(it) => it.lots.as_ref().map_or(Ok(()), lots),
            Self::Connector(it) => connector(it),
            Self::Signals(it) => signals(it),
            Self::Venue(it) => {
                check_optional("floor_area", it.floor_area, 1.0..=crate::Venue::MAX_FLOOR_AREA)
            }
            Self::TransitLine(it) => transit_line(it),
            Self::TrainStop(it) => times_of_day("an arrival", &it.arrivals).and(check_range(
                "passengers",
                it.passengers.into(),
                0.0..=5000.0,
            )),
        }
    }
}

impl Settings {
    /// Checks the settings. The error names the first one that is out of range.
    pub fn validate(&self) -> Result<(), String> {
        check_range("kerb_radius", self.kerb_radius, 0.0..=MAX_WIDTH)?;
        storeys(self)?;
        check_optional("lon", self.origin.map(|origin| origin.lon), -180.0..=180.0)?;
        check_optional("lat", self.origin.map(|origin| origin.lat), -90.0..=90.0)?;
        check_points(self.extent.into_iter().flat_map(|extent| extent.corners()))?;
        let side = self.extent.map(|extent| extent.size().min_element());
        check_optional("the extent's shorter side", side, 0.01..=2.0 * MAX_COORDINATE)?;
        if let Some(underlay) = &self.underlay {
            check_points(underlay.corners().into_iter())?;
            check_range("opacity", underlay.opacity, 0.0..=1.0)?;
            check_asset_path(&underlay.image)?;
        }
        self.terrain.as_ref().map_or(Ok(()), check_asset_path)
    }
}

//! Validates a scenario on its own. Anything that depends on the city is validated when a run
//! starts.

use std::ops::RangeInclusive;

use flaneur_world::Kind;
use flaneur_world::walking::Trip;

use super::{
    Batch, Change, Daily, Event, Expectation, Factors, Flow, Line, Mix, Place, Point, Profile,
    Scenario, Source, Spread, Time,
};
use crate::demand::{BUILT_IN_PROFILES, Use};
use crate::roads::TURNS;
use crate::{LONGEST_RUN, MAX_PEOPLE, MAX_VEHICLES, TICK};

/// The result of one check. The error is a message for the user.
type CheckResult = Result<(), String>;

/// The range of a fraction or a probability.
const FRACTION: RangeInclusive<f64> = 0.0..=1.0;
/// The range of a duration, in seconds.
const DURATION: RangeInclusive<f64> = 0.0..=LONGEST_RUN;

pub(super) fn check_range(
    name: &str,
    value: impl Into<Option<f64>>,
    range: RangeInclusive<f64>,
) -> CheckResult {
    match value.into().filter(|value| !range.contains(value)) {
        Some(value) => {
            Err(format!("{name} is {value}, but must be from {} to {}", range.start(), range.end()))
        }
        None => Ok(()),
    }
}

fn require(holds: bool, cause: &str) -> CheckResult {
    if holds { Ok(()) } else { Err(cause.to_owned()) }
}

fn check_time(name: &str, time: Option<Time>) -> CheckResult {
    if let Some(Time::After(seconds)) = time {
        check_range(name, seconds, DURATION)
    } else {
        Ok(())
    }
}

fn check_speed(speed: Option<Spread>) -> CheckResult {
    check_range("speed", speed.map(Spread::middle), 0.01..=Trip::MAX_SPEED.into())
}

fn check_coordinates(points: impl IntoIterator<Item = Point>) -> CheckResult {
    points.into_iter().try_for_each(Point::check)
}

/// Fails if two names differ only in letter case or surrounding space, which lookups ignore.
fn check_distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> CheckResult {
    let mut seen = rustc_hash::FxHashMap::default();
    names.into_iter().try_for_each(|name| match seen.insert(name.trim().to_lowercase(), name) {
        Some(other) => Err(format!("{other:?} and {name:?} are the same name")),
        None => Ok(()),
    })
}

/// Checks each item of a list. The error names the first invalid item by its number, from 1.
fn check_each<T>(
    kind: &str,
    items: &[T],
    check: impl Fn(&T) -> CheckResult,
) -> Result<(), (String, String)> {
    (1..)
        .zip(items)
        .try_for_each(|(n, item)| check(item).map_err(|cause| (format!("{kind} {n}"), cause)))
}

impl Scenario {
    /// Validates the scenario. The error holds the name of the invalid part and the cause.
    pub fn check(&self) -> Result<(), (String, String)> {
        let named = |part: String| move |cause| (part, cause);
        self.check_settings().map_err(named("settings".into()))?;
        self.daily.iter().try_for_each(check_daily).map_err(named("daily".into()))?;
        let mut factors =
            [&self.calibration.people, &self.calibration.vehicles].into_iter().flatten();
        factors.try_for_each(check_factors).map_err(named("calibration".into()))?;
        for (name, it) in &self.profiles {
            check_profile(it).map_err(named(format!("profile {name:?}")))?;
        }
        for (name, it) in &self.places {
            check_place(it).map_err(named(format!("place {name:?}")))?;
        }
        check_distinct(self.places.keys()).map_err(named("places".into()))?;
        check_distinct(&self.areas).map_err(named("areas".into()))?;
        check_each("change", &self.changes, check_change)?;
        check_each("source", &self.sources, |source| self.check_source(source))?;
        check_each("traffic", &self.traffic, |flow| self.check_flow(flow))?;
        check_each("event", &self.events, check_event)?;
        check_each("line", &self.lines, |it| check_line(it, &self.lines))?;
        check_each("count", &self.counts, |it| check_count(it, self.counts.len()))?;
        check_each("expectation", &self.expect, check_expectation)
    }

    fn check_settings(&self) -> CheckResult {
        /// The most profiles in a scenario. A person's profile is stored in one byte.
        const MAX_PROFILES: usize = 200;
        self.version.map_or(Ok(()), |it| super::file::FORMAT.check_version(it.into()))?;
        require(
            !self.city.trim().is_empty(),
            "`city` must name a plan, a map, a floor scene or `demo`",
        )?;
        require(
            !matches!(self.start, Some(Time::After(_))),
            "`start` must be a time of day, such as \"07:30\"",
        )?;
        require(self.profiles.len() <= MAX_PROFILES, "there are more than 200 profiles")?;
        check_range("seconds", self.seconds, DURATION)?;
        check_range("warm_up", self.warm_up, DURATION)?;
        check_range("people", self.people.map(|people| people as f64), 0.0..=MAX_PEOPLE as f64)?;
        check_range("groups", self.groups, FRACTION)?;
        check_range(
            "vehicles",
            self.vehicles.map(|vehicles| vehicles as f64),
            0.0..=MAX_VEHICLES as f64,
        )?;
        check_range("riders", self.riders, FRACTION).and(check_fleet(&self.fleet))?;
        let rates = &self.rates;
        for rate in [rates.demand, rates.lights, rates.queues, rates.measuring] {
            check_range("a rate", rate, TICK..=3600.0)?;
        }
        self.check_mix(&self.mix)
    }

    pub(super) fn check_mix(&self, mix: &Mix) -> CheckResult {
        let own = self.profiles.keys().map(String::as_str);
        check_weights("profile", mix, &BUILT_IN_PROFILES.into_iter().chain(own).collect::<Vec<_>>())
    }

    fn check_flow(&self, flow: &Flow) -> CheckResult {
        require(!flow.from.trim().is_empty(), "it needs `from`")?;
        require(
            flow.to.0.is_empty() || flow.turns.is_empty(),
            "it goes by `to` or by `turns`, not both",
        )?;
        check_range("hourly", flow.hourly, 0.001..=100_000.0)?;
        self.check_period(flow.at.unwrap_or_default(), flow.until)?;
        check_weights("turn", &flow.turns, &TURNS.map(|(name, _)| name))
            .and(check_fleet(&flow.fleet))
    }

    fn check_period(&self, at: Time, until: Option<Time>) -> CheckResult {
        check_time("at", Some(at)).and(check_time("until", until))?;
        require(
            until.is_none_or(|until| self.seconds_to(until) >= self.seconds_to(at)),
            "`until` is before `at`",
        )
    }

    fn check_source(&self, source: &Source) -> CheckResult {
        require(!source.from.trim().is_empty(), "it needs `from`")?;
        require(
            source.count > 0 || !source.timetable.is_empty(),
            "it needs a `count` or a `timetable`",
        )?;
        check_time("at", source.at)?;
        check_range("rate", source.rate, 1e-6..=1e9)?;
        check_range("groups", source.groups, FRACTION)?;
        check_speed(source.speed)?;
        source
            .timetable
            .iter()
            .try_for_each(|it| check_batch(it).and(self.check_period(it.at, it.until)))?;
        source
            .stops
            .iter()
            .try_for_each(|stop| check_range("a stop's share", stop.share, FRACTION))?;
        self.check_mix(&source.mix)
    }
}

/// Checks a weighted mix whose names must be among `known`. `noun` names an entry in the message.
fn check_weights(noun: &str, mix: &Mix, known: &[&str]) -> CheckResult {
    for (name, &weight) in mix {
        if !known.contains(&name.as_str()) {
            return Err(format!("there is no {noun} {name:?}; they are {}", known.join(", ")));
        }
        check_range(&format!("the weight of {name:?}"), weight, 0.0..=1e9)?;
    }
    require(
        mix.is_empty() || mix.values().any(|&weight| weight > 0.0),
        "every weight of the mix is 0",
    )
}

fn check_fleet(mix: &Mix) -> CheckResult {
    check_weights(
        "kind of vehicle",
        mix,
        &Kind::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>(),
    )
}

fn check_batch(batch: &Batch) -> CheckResult {
    require(batch.count > 0, "a batch of its timetable needs a `count`")?;
    require(batch.every.is_some() == batch.until.is_some(), "`every` and `until` go together")?;

    check_range("over", batch.over, DURATION).and(check_range(
        "every",
        batch.every,
        1.0..=LONGEST_RUN,
    ))
}

fn check_daily(daily: &Daily) -> CheckResult {
    check_range("scale", daily.scale, 0.0..=1000.0)?;
    for (name, pattern) in &daily.functions {
        if !Use::ALL.iter().any(|it| it.name() == *name) {
            let known = Use::ALL.map(Use::name).join(", ");
            return Err(format!("there is no function {name:?}; they are {known}"));
        }
        check_range("trips", pattern.trips, 0.0..=1e6)?;
        for hours in [&pattern.leaving, &pattern.arriving].into_iter().flatten() {
            require(
                hours.len() == 24,
                "`leaving` and `arriving` have a weight for each of 24 hours",
            )?;
            hours
                .iter()
                .try_for_each(|&weight| check_range("an hour's weight", weight, 0.0..=1e9))?;
        }
    }
    Ok(())
}

fn check_change(change: &Change) -> CheckResult {
    require(!change.street.trim().is_empty(), "it needs a `street`")?;
    require(
        change.sidewalks.is_some() || change.close_to_cars || change.pedestrianise,
        "it needs `sidewalks`, `close_to_cars` or `pedestrianise`",
    )?;
    check_range("sidewalks", change.sidewalks, 0.5..=30.0)
}

fn check_factors(factors: &Factors) -> CheckResult {
    require(factors.hours.len() == 24, "`hours` needs a number for each of the 24 hours")?;
    factors.hours.iter().try_for_each(|&it| check_range("an hour's number", it, 0.0..=1e7))?;
    check_coordinates(factors.cells.iter().map(|it| it.at.into()))?;
    let mut all = factors.cells.iter().flat_map(|it| it.factors);
    all.try_for_each(|it| check_range("a cell's factor", it, 0.0..=1000.0))
}

fn check_profile(profile: &Profile) -> CheckResult {
    check_speed(profile.speed)?;
    check_range("radius", profile.radius, 0.1..=0.4)?;
    check_range("caution", profile.caution, FRACTION)?;
    check_range("laziness", profile.laziness, FRACTION)?;
    check_range("pauses", profile.pauses, FRACTION)
}

fn check_place(place: &Place) -> CheckResult {
    let is_polygon = place.outline.len() >= 3 && place.at.is_none();
    let is_point = place.outline.is_empty() && place.at.is_some() && !place.doors;
    require(
        is_polygon || is_point,
        "it needs either an `outline` of three corners or more, or a point `at`",
    )?;
    check_coordinates(place.outline.iter().copied().chain(place.at))
}

fn check_event(event: &Event) -> CheckResult {
    let actions = [&event.close, &event.open, &event.empty, &event.evacuate];
    require(
        actions.into_iter().flatten().count() == 1,
        "it needs exactly one of `close`, `open`, `empty` and `evacuate`",
    )?;
    require(
        event.empty.is_some() == (event.count > 0),
        "`count` goes with `empty`, which needs it",
    )?;
    require(event.empty.is_some() || event.over == 0.0, "`over` goes with `empty`")?;
    let switches = event.close.is_some() || event.open.is_some();
    require(
        event.only.as_deref().is_none_or(|only| switches && ["people", "vehicles"].contains(&only)),
        "`only` goes with `close` or `open`, and is \"people\" or \"vehicles\"",
    )?;
    let moves_people = event.empty.is_some() || event.evacuate.is_some();
    require(
        moves_people || (event.to.0.is_empty() && event.delay.is_none()),
        "`to` and `delay` go with `empty` or `evacuate`",
    )?;
    check_time("at", Some(event.at)).and(check_range("over", event.over, DURATION))
}

fn check_line(line: &Line, all: &[Line]) -> CheckResult {
    require(!line.name.is_empty(), "it needs a `name`")?;
    require(
        all.iter().filter(|other| other.name == line.name).count() == 1,
        "another has the same name",
    )?;
    require(line.left != line.right, "its two ends, `left` and `right`, are the same point")?;
    check_coordinates([line.left, line.right])
}

fn check_count(count: &super::StatedCount, in_all: usize) -> CheckResult {
    require(in_all <= super::counts::MAX_ROWS, "a scenario may have 20,000 counts")?;
    require((0.0..=1e9).contains(&count.count), "`count` must be from 0 to 1e9")?;
    require(
        count.radius.is_none_or(|it| it > 0.0 && it <= 1000.0),
        "`radius` must be above 0 and at most 1,000",
    )?;
    require(
        count.direction.is_none_or(f64::is_finite),
        "`direction` must be a bearing in degrees",
    )?;
    require(count.to != Some(count.at), "its two ends, `at` and `to`, are the same point")?;
    check_coordinates([count.at, count.to.unwrap_or(count.at)])
}

fn check_expectation(expectation: &Expectation) -> CheckResult {
    require(!expectation.figure.is_empty(), "it needs a `figure`")?;
    require(expectation.min.or(expectation.max).is_some(), "it needs a `min`, a `max` or both")
}

//! The limits on a scenario's numbers. What depends on the city is checked when a run starts.

use std::ops::RangeInclusive;

use flaneur_crowd::Trip;
use flaneur_geom::MAX_COORDINATE;
use flaneur_traffic::Kind;
use glam::DVec2;

use super::{
    Batch, Daily, Event, Expectation, Flow, Line, Mix, Place, Profile, Scenario, Source, Spread,
    Time,
};
use crate::demand::{BUILT_IN_PROFILES, Use};
use crate::roads::TURNS;
use crate::{LONGEST_RUN, MAX_PEOPLE, MAX_VEHICLES, TICK};

type Verdict = Result<(), String>;

const SHARE: RangeInclusive<f64> = 0.0..=1.0;
const DURATION: RangeInclusive<f64> = 0.0..=LONGEST_RUN;

fn within(name: &str, value: impl Into<Option<f64>>, range: RangeInclusive<f64>) -> Verdict {
    match value.into().filter(|value| !range.contains(value)) {
        Some(value) => {
            Err(format!("{name} is {value}, but must be from {} to {}", range.start(), range.end()))
        }
        None => Ok(()),
    }
}

fn require(holds: bool, cause: &str) -> Verdict {
    if holds { Ok(()) } else { Err(cause.to_owned()) }
}

fn time(name: &str, time: Option<Time>) -> Verdict {
    if let Some(Time::After(seconds)) = time { within(name, seconds, DURATION) } else { Ok(()) }
}

fn speed(speed: Option<Spread>) -> Verdict {
    within("speed", speed.map(Spread::middle), 0.01..=Trip::MAX_SPEED.into())
}

fn placed(points: impl IntoIterator<Item = DVec2>) -> Verdict {
    let mut coordinates = points.into_iter().flat_map(<[f64; 2]>::from);
    coordinates
        .try_for_each(|value| within("a coordinate", value, -MAX_COORDINATE..=MAX_COORDINATE))
}

/// Names are looked up in any letter case, so they must differ by more than that.
fn distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> Verdict {
    let mut seen = rustc_hash::FxHashMap::default();
    names.into_iter().try_for_each(|name| match seen.insert(name.trim().to_lowercase(), name) {
        Some(other) => Err(format!("{other:?} and {name:?} are the same name")),
        None => Ok(()),
    })
}

/// Checks the items of a list, and names the one at fault by its number from 1.
fn each<T>(kind: &str, items: &[T], check: impl Fn(&T) -> Verdict) -> Result<(), (String, String)> {
    (1..)
        .zip(items)
        .try_for_each(|(n, item)| check(item).map_err(|cause| (format!("{kind} {n}"), cause)))
}

impl Scenario {
    /// Says which part, if any, is at fault, and why.
    pub fn check(&self) -> Result<(), (String, String)> {
        let named = |part: String| move |cause| (part, cause);
        self.check_settings().map_err(named("settings".into()))?;
        self.daily.iter().try_for_each(daily).map_err(named("daily".into()))?;
        for (name, it) in &self.profiles {
            profile(it).map_err(named(format!("profile {name:?}")))?;
        }
        for (name, it) in &self.places {
            place(it).map_err(named(format!("place {name:?}")))?;
        }
        distinct(self.places.keys()).map_err(named("places".into()))?;
        distinct(&self.areas).map_err(named("areas".into()))?;
        each("source", &self.sources, |source| self.check_source(source))?;
        each("traffic", &self.traffic, |flow| self.check_flow(flow))?;
        each("event", &self.events, event)?;
        each("line", &self.lines, |it| line(it, &self.lines))?;
        each("expectation", &self.expect, expectation)
    }

    fn check_settings(&self) -> Verdict {
        /// A person's profile is kept in a byte.
        const MOST_PROFILES: usize = 200;
        self.version.map_or(Ok(()), |it| super::file::FORMAT.check_version(it.into()))?;
        require(
            !self.city.trim().is_empty(),
            "`city` must name a plan, a map, a floor scene or `demo`",
        )?;
        require(
            !matches!(self.start, Some(Time::After(_))),
            "`start` must be a time of day, such as \"07:30\"",
        )?;
        require(self.profiles.len() <= MOST_PROFILES, "there are more than 200 profiles")?;
        within("seconds", self.seconds, DURATION)?;
        within("people", self.people.map(|people| people as f64), 0.0..=MAX_PEOPLE as f64)?;
        within("groups", self.groups, SHARE)?;
        within(
            "vehicles",
            self.vehicles.map(|vehicles| vehicles as f64),
            0.0..=MAX_VEHICLES as f64,
        )?;
        within("riders", self.riders, SHARE).and(fleet(&self.fleet))?;
        let rates = &self.rates;
        for rate in [rates.demand, rates.lights, rates.queues, rates.measuring] {
            within("a rate", rate, TICK..=3600.0)?;
        }
        self.check_mix(&self.mix)
    }

    pub(super) fn check_mix(&self, mix: &Mix) -> Verdict {
        let own = self.profiles.keys().map(String::as_str);
        weights("profile", mix, &BUILT_IN_PROFILES.into_iter().chain(own).collect::<Vec<_>>())
    }

    fn check_flow(&self, flow: &Flow) -> Verdict {
        require(!flow.from.trim().is_empty(), "it needs `from`")?;
        require(
            flow.to.0.is_empty() || flow.turns.is_empty(),
            "it goes by `to` or by `turns`, not both",
        )?;
        within("hourly", flow.hourly, 0.001..=100_000.0)?;
        self.check_period(flow.at.unwrap_or_default(), flow.until)?;
        weights("turn", &flow.turns, &TURNS.map(|(name, _)| name)).and(fleet(&flow.fleet))
    }

    fn check_period(&self, at: Time, until: Option<Time>) -> Verdict {
        time("at", Some(at)).and(time("until", until))?;
        require(
            until.is_none_or(|until| self.seconds_to(until) >= self.seconds_to(at)),
            "`until` is before `at`",
        )
    }

    fn check_source(&self, source: &Source) -> Verdict {
        require(!source.from.trim().is_empty(), "it needs `from`")?;
        require(
            source.count > 0 || !source.timetable.is_empty(),
            "it needs a `count` or a `timetable`",
        )?;
        time("at", source.at)?;
        within("rate", source.rate, 1e-6..=1e9)?;
        within("groups", source.groups, SHARE)?;
        speed(source.speed)?;
        source
            .timetable
            .iter()
            .try_for_each(|it| batch(it).and(self.check_period(it.at, it.until)))?;
        source.stops.iter().try_for_each(|stop| within("a stop's share", stop.share, SHARE))?;
        self.check_mix(&source.mix)
    }
}

/// Checks the weights of some things, of which only the `known` exist.
fn weights(thing: &str, mix: &Mix, known: &[&str]) -> Verdict {
    for (name, &weight) in mix {
        if !known.contains(&name.as_str()) {
            return Err(format!("there is no {thing} {name:?}; they are {}", known.join(", ")));
        }
        within(&format!("the weight of {name:?}"), weight, 0.0..=1e9)?;
    }
    require(
        mix.is_empty() || mix.values().any(|&weight| weight > 0.0),
        "every weight of the mix is 0",
    )
}

fn fleet(mix: &Mix) -> Verdict {
    weights("kind of vehicle", mix, &Kind::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>())
}

fn batch(batch: &Batch) -> Verdict {
    require(batch.count > 0, "a batch of its timetable needs a `count`")?;
    require(batch.every.is_some() == batch.until.is_some(), "`every` and `until` go together")?;

    within("over", batch.over, DURATION).and(within("every", batch.every, 1.0..=LONGEST_RUN))
}

fn daily(daily: &Daily) -> Verdict {
    within("scale", daily.scale, 0.0..=1000.0)?;
    for (name, rhythm) in &daily.functions {
        if !Use::ALL.iter().any(|it| it.name() == name) {
            let known = Use::ALL.map(Use::name).join(", ");
            return Err(format!("there is no function {name:?}; they are {known}"));
        }
        within("trips", rhythm.trips, 0.0..=1e6)?;
        for hours in [&rhythm.leaving, &rhythm.arriving].into_iter().flatten() {
            require(
                hours.len() == 24,
                "`leaving` and `arriving` have a weight for each of 24 hours",
            )?;
            hours.iter().try_for_each(|&weight| within("an hour's weight", weight, 0.0..=1e9))?;
        }
    }
    Ok(())
}

fn profile(profile: &Profile) -> Verdict {
    speed(profile.speed)?;
    within("radius", profile.radius, 0.1..=0.4)?;
    within("caution", profile.caution, SHARE)?;
    within("laziness", profile.laziness, SHARE)?;
    within("pauses", profile.pauses, SHARE)
}

fn place(place: &Place) -> Verdict {
    let is_polygon = place.outline.len() >= 3 && place.at.is_none();
    let is_point = place.outline.is_empty() && place.at.is_some() && !place.doors;
    require(
        is_polygon || is_point,
        "it needs either an `outline` of three corners or more, or a point `at`",
    )?;
    placed(place.outline.iter().copied().chain(place.at))
}

fn event(event: &Event) -> Verdict {
    let verbs = [&event.close, &event.open, &event.empty, &event.evacuate];
    require(
        verbs.into_iter().flatten().count() == 1,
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
    time("at", Some(event.at)).and(within("over", event.over, DURATION))
}

fn line(line: &Line, all: &[Line]) -> Verdict {
    require(!line.name.is_empty(), "it needs a `name`")?;
    require(
        all.iter().filter(|other| other.name == line.name).count() == 1,
        "another has the same name",
    )?;
    require(line.left != line.right, "its two ends, `left` and `right`, are the same point")?;
    placed([line.left, line.right])
}

fn expectation(expectation: &Expectation) -> Verdict {
    require(!expectation.figure.is_empty(), "it needs a `figure`")?;
    require(expectation.min.or(expectation.max).is_some(), "it needs a `min`, a `max` or both")
}

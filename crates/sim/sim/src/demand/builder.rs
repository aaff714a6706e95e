//! Turns the sources of a plan and of a scenario into flows and exits, and refuses those that
//! cannot work.

use std::collections::BTreeMap;
use std::sync::Arc;

use flaneur_plan::{ElementId, Side, Zone, ZoneRole};
use flaneur_world::walking::{Exit, Exits, Navigation, Spot, Trip};
use flaneur_world::{ExitId, Goal};

use super::flow::{Flow, Ground};
use super::profiles::ProfileMix;
use crate::gazetteer::{Gazetteer, Site};
use crate::passages::DoorSize;
use crate::rng::Rng;
use crate::scenario::{Batch, Names, Scenario, Source, Spread, Time, staggered};
use crate::{Error, MAX_PEOPLE, Options, TripKey};

/// The highest density at which people can be placed at the start, in persons/m². Crowds have been
/// crushed at less.
const DENSEST: f64 = 8.0;

/// The exits and flows of a run, as they are put together.
pub(crate) struct DemandBuilder<'a> {
    navigation: &'a Navigation,
    gazetteer: &'a Gazetteer<'a>,
    scenario: &'a Scenario,
    pub(super) exits: Exits,
    /// The doors among the exits.
    pub(super) doors: Vec<(Spot, DoorSize)>,
    /// For each exit, the index of its name in `exit_names`.
    pub(super) name_of_exit: Vec<u32>,
    pub(super) exit_names: Vec<String>,
    pub(super) source_names: Vec<String>,
    /// The exits that each name, in lower case, stands for.
    by_name: BTreeMap<String, Vec<ExitId>>,
    of_plan: Vec<ExitId>,
    /// The ground of each name so far. The rows of a table share it, and their goals and mixes.
    grounds: BTreeMap<String, Arc<Ground>>,
    /// The goal of reaching any exit of a set.
    goals: BTreeMap<Vec<ExitId>, Goal>,
    /// The mix of the sources that give none, and no groups or speed.
    usual_mix: Arc<ProfileMix>,
    /// The flows, each with the names of its destinations for error messages.
    pub(super) flows: Vec<(Flow, String)>,
    people: u64,
}

fn describe(id: ElementId, zone: &Zone) -> String {
    let role = if zone.role == ZoneRole::Exit { "exit" } else { "source" };
    let origin = zone.provenance.source.clone().unwrap_or_else(|| format!("element {}", id.0));
    match &zone.name {
        Some(name) => format!("{role} {name:?} ({origin})"),
        None => format!("{role} ({origin})"),
    }
}

fn site_of(zone: &Zone) -> Site {
    Site { ground: vec![(zone.outline.clone(), zone.level)], ..Site::default() }
}

fn profile_mix(navigation: &Navigation, scenario: &Scenario, source: &Source) -> Arc<ProfileMix> {
    let settings = &navigation.city().plan().settings;
    // Streets have a customary side; a floor has none until people meet.
    let keeps_left = settings.ground.then_some(settings.driving_side == Side::Left);
    Arc::new(ProfileMix::of_source(scenario, source, keeps_left))
}

/// The index of a name in a list, to which it is added if it is new.
fn intern(names: &mut Vec<String>, name: &str) -> u32 {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    }) as u32
}

impl<'a> DemandBuilder<'a> {
    pub(crate) fn new(
        navigation: &'a Navigation,
        gazetteer: &'a Gazetteer,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let (scenario, seed) = (&*options.scenario, options.seed);
        let mut builder = Self {
            navigation,
            gazetteer,
            scenario,
            exits: Exits::default(),
            doors: Vec::new(),
            name_of_exit: Vec::new(),
            exit_names: Vec::new(),
            source_names: Vec::new(),
            by_name: BTreeMap::new(),
            of_plan: Vec::new(),
            grounds: BTreeMap::new(),
            goals: BTreeMap::new(),
            usual_mix: profile_mix(navigation, scenario, &Source::default()),
            flows: Vec::new(),
            people: 0,
        };
        let plan = navigation.city().plan();
        for (id, zone) in plan.zones().filter(|(_, zone)| zone.role == ZoneRole::Exit) {
            let name = zone.name.clone().unwrap_or_else(|| format!("exit {id}"));
            let added = builder.add_exits(&name, &site_of(zone));
            builder.of_plan.extend(added.map_err(Error::in_part(describe(id, zone)))?);
        }
        for (id, zone) in plan.zones().filter(|_| !options.ignores_plan_sources) {
            if let ZoneRole::Source(source) = &zone.role {
                builder
                    .add_zone(id, zone, source, seed)
                    .map_err(Error::in_part(describe(id, zone)))?;
            }
        }
        for (label, source) in sources(scenario) {
            let origin = builder.lay_named(&source.from, |cause| cause);
            let added = origin.and_then(|origin| builder.add_flow(&label, &source, origin, seed));
            added.map_err(Error::in_part(label))?;
        }
        Ok(builder)
    }

    /// The ground of a place. `explain` words the error for one that is known but has no ground.
    fn lay_named(
        &mut self,
        name: &str,
        explain: impl FnOnce(String) -> String,
    ) -> Result<Arc<Ground>, String> {
        if !self.grounds.contains_key(name) {
            let ground = Ground::of(&self.gazetteer.find(name)?, self.navigation.surface())
                .map_err(explain)?;
            self.grounds.insert(name.to_owned(), Arc::new(ground));
        }
        Ok(Arc::clone(&self.grounds[name]))
    }

    fn add_exits(&mut self, name: &str, site: &Site) -> Result<Vec<ExitId>, String> {
        let Ground { areas, doors } = Ground::of(site, self.navigation.surface())?;
        self.doors.extend(&doors);
        let all = areas
            .into_iter()
            .map(|(area, _)| Exit::Area(area))
            .chain(doors.into_iter().map(|(spot, _)| Exit::Door(spot)));
        let ids: Vec<_> = all.map(|exit| self.exits.add(exit)).collect();
        let number = intern(&mut self.exit_names, name);
        self.name_of_exit.extend(ids.iter().map(|_| number));
        self.by_name.entry(name.trim().to_lowercase()).or_default().extend(&ids);
        Ok(ids)
    }

    /// The exits that go by a name so far.
    pub(crate) fn exits_named(&self, name: &str) -> Vec<ExitId> {
        self.by_name.get(&name.trim().to_lowercase()).cloned().unwrap_or_default()
    }

    /// The goal of reaching any of the named places or, with no names, any exit of the plan. It is
    /// `None` if there are no such exits. Fails if a name is unknown or has no walkable ground.
    pub(crate) fn goal(&mut self, names: &Names) -> Result<Option<Goal>, String> {
        let mut ids = if names.0.is_empty() { self.of_plan.clone() } else { Vec::new() };
        for name in &names.0 {
            if self.exits_named(name).is_empty() {
                let site = self.gazetteer.find(name)?;
                self.add_exits(name, &site).map_err(|cause| format!("{name:?}: {cause}"))?;
            }
            ids.extend(self.exits_named(name));
        }
        let choice = |ids: &Vec<ExitId>| self.exits.choice(ids.clone());
        Ok((!ids.is_empty()).then(|| *self.goals.entry(ids).or_insert_with_key(choice)))
    }

    fn add_zone(
        &mut self,
        id: ElementId,
        zone: &Zone,
        own: &flaneur_plan::Source,
        seed: u64,
    ) -> Result<(), String> {
        match &own.to {
            Some(name) if self.exits_named(name).is_empty() => {
                return Err(format!("there is no exit named {name:?}"));
            }
            None if self.of_plan.is_empty() => {
                return Err("there is no exit for its people to go to".to_owned());
            }
            _ if own.speed > Trip::MAX_SPEED.into() => {
                return Err(format!(
                    "its speed is {} m/s, above the limit of {}",
                    own.speed,
                    Trip::MAX_SPEED
                ));
            }
            _ => {}
        }
        let source = Source {
            from: zone.name.clone().unwrap_or_else(|| format!("source {id}")),
            to: Names(own.to.iter().cloned().collect()),
            count: own.count,
            rate: own.rate,
            delay: Some(Spread::Fixed(own.delay)),
            speed: own
                .has_own_speed()
                .then_some(Spread::Normal { mean: own.speed, sd: own.speed_sd }),
            ..Source::default()
        };
        self.add_flow(
            &describe(id, zone),
            &source,
            Arc::new(Ground::of(&site_of(zone), self.navigation.surface())?),
            seed,
        )
    }

    fn add_flow(
        &mut self,
        label: &str,
        source: &Source,
        origin: Arc<Ground>,
        seed: u64,
    ) -> Result<(), String> {
        let stream = self.flows.len() as u32;
        let stands = source.rate.is_none() && source.at.is_none() && origin.doors.is_empty();
        let (count, size) = (source.count, origin.size());
        if stands && f64::from(count) > (DENSEST * size).max(1.0) {
            return Err(format!(
                "{count} people do not fit on its {size:.1} square metres; enlarge it or give it a rate"
            ));
        }
        let batches = self.batches(source, stands)?;
        let delay = source.delay.unwrap_or_default();
        let mut rng = Rng::new(seed, u64::from(TripKey::TIMETABLES), stream.into());
        let times = batches.into_iter().flat_map(|(at, count, over)| {
            (0..count).map(move |n| at + over * f64::from(n) / f64::from(count))
        });
        let mut due: Vec<_> = times.map(|time| time + delay.draw(&mut rng)).collect();
        due.sort_by(f64::total_cmp);

        let stop = |stop: &crate::scenario::Stop| {
            let ground = self.lay_named(&stop.at, |cause| format!("{:?}: {cause}", stop.at))?;
            Ok((ground, stop.seconds, stop.share.unwrap_or(1.0) as f32))
        };
        let stops = source.stops.iter().map(stop).collect::<Result<_, String>>()?;
        let profile_mix = if source.mix.is_empty() && source.groups == 0.0 && source.speed.is_none()
        {
            Arc::clone(&self.usual_mix)
        } else {
            profile_mix(self.navigation, self.scenario, source)
        };
        let flow = Flow {
            label: label.to_owned(),
            source: intern(&mut self.source_names, source.name.as_ref().unwrap_or(&source.from)),
            stream,
            seed,
            origin,
            goal: self.goal(&source.to)?,
            profile_mix,
            stops,
            standing: if stands { count } else { 0 },
            delay,
            due,
            gives_up: false,
        };
        let quoted: Vec<_> = source.to.0.iter().map(|name| format!("{name:?}")).collect();
        self.flows.push((flow, quoted.join(" or ")));
        Ok(())
    }

    /// The batches of a source, each as its start in seconds, its count and its duration in
    /// seconds.
    fn batches(&mut self, source: &Source, stands: bool) -> Result<Vec<(f64, u32, f64)>, String> {
        let seconds = |time: Time| self.scenario.seconds_to(time);
        let over = source.rate.map_or(0.0, |rate| f64::from(source.count) / rate);
        let mut batches = vec![(seconds(source.at.unwrap_or_default()), source.count, over)];
        self.people += u64::from(source.count);
        batches.retain(|_| !stands);
        for batch in &source.timetable {
            let (first, every) = (seconds(batch.at), batch.every.unwrap_or(1.0));
            let repeats = batch.until.map_or(0.0, |until| (seconds(until) - first) / every) as u32;
            self.people += u64::from(batch.count) * (u64::from(repeats) + 1);
            if self.people <= MAX_PEOPLE as u64 {
                batches.extend(
                    (0..=repeats).map(|n| (first + every * f64::from(n), batch.count, batch.over)),
                );
            }
        }
        if self.people > MAX_PEOPLE as u64 {
            return Err(Error::TooManyPeople(self.people).to_string());
        }
        Ok(batches)
    }
}

/// The scenario's sources, table rows and emptied places, each with its label for error messages.
fn sources(scenario: &Scenario) -> Vec<(String, Source)> {
    let own = (1..)
        .zip(&scenario.sources)
        .map(|(n, it)| (format!("source {n} (from {:?})", it.from), it.clone()));
    let table = scenario.table.as_deref().unwrap_or_default();
    let rows = staggered(&scenario.rows)
        .into_iter()
        .map(|it| (format!("{table}, trips from {:?}", it.from), it));
    let emptied = (1..).zip(&scenario.events).filter_map(|(n, event)| {
        let batch =
            Batch { at: event.at, count: event.count, over: event.over, ..Batch::default() };
        let (from, to) = (event.empty.clone()?, event.to.clone());
        let source =
            Source { from, to, timetable: vec![batch], delay: event.delay, ..Source::default() };
        Some((format!("event {n}"), source))
    });
    own.chain(rows).chain(emptied).collect()
}

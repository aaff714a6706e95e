//! What a scenario has happen at set times: closing, opening and evacuating.

use flaneur_city::LinkId;
use flaneur_crowd::{Crowd, ExitId, Goal, Trip};
use flaneur_geom::Polygon;
use flaneur_nav::{ClosureArea, Temperament};

use crate::demand::{Demand, DemandBuilder};
use crate::gazetteer::{Gazetteer, Site};
use crate::rng::Rng;
use crate::roads::Roads;
use crate::scenario::{self, Scenario, Spread};
use crate::{Error, TICK, TripKey};

/// The name that stands for the whole city in an evacuation.
const EVERYWHERE: &str = "everywhere";

enum Action {
    Switch { closable: usize, exits: Vec<ExitId>, closed: bool },
    Bar { closable: usize, closed: bool },
    Evacuate { site: Site, end: Goal, delay: Spread },
}

impl Action {
    fn is_alarm(&self) -> bool {
        matches!(self, Self::Evacuate { .. })
    }
}

/// The events in the order of their times, and how many have happened.
pub(crate) struct Timeline {
    all: Vec<(f64, Action)>,
    pub done: usize,
    /// By closable, its links and whether they are closed to vehicles.
    barred: Vec<(Vec<LinkId>, bool)>,
    seed: u64,
    /// Whether one of them ends all of the town's trips.
    pub evacuates_everywhere: bool,
}

/// The ground that a scenario's events close or open.
#[derive(Default)]
pub(crate) struct Closables {
    /// In lower case.
    names: Vec<String>,
    pub ground: Vec<ClosureArea>,
    links: Vec<Vec<LinkId>>,
}

fn switched(event: &scenario::Event) -> Option<&String> {
    event.close.as_ref().or(event.open.as_ref())
}

impl Closables {
    pub(crate) fn new(scenario: &Scenario, gazetteer: &Gazetteer) -> Result<Self, Error> {
        let mut closables = Self::default();
        for (number, event) in (1..).zip(&scenario.events) {
            if let Some(name) = switched(event).filter(|name| closables.find(name).is_none()) {
                let site =
                    gazetteer.find(name).map_err(Error::in_part(format!("event {number}")))?;
                closables.names.push(name.trim().to_lowercase());
                closables.links.push(site.links(gazetteer.city()));
                closables.ground.push(ClosureArea::new(site.regions));
            }
        }
        Ok(closables)
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| *known == name.trim().to_lowercase())
    }
}

impl Timeline {
    pub(crate) fn new(
        scenario: &Scenario,
        closables: &Closables,
        gazetteer: &Gazetteer,
        builder: &mut DemandBuilder,
        seed: u64,
    ) -> Result<Self, Error> {
        let numbered = || {
            (1..)
                .zip(&scenario.events)
                .map(|(n, event)| (Error::in_part(format!("event {n}")), event))
        };
        let mut all = Vec::new();
        for (fault, event) in numbered() {
            if let Some(name) = &event.evacuate {
                all.push((
                    scenario.seconds_to(event.at),
                    evacuation(name, event, gazetteer, builder).map_err(fault)?,
                ));
            }
        }
        // Only now are all exits known.
        for (fault, event) in numbered() {
            let Some((name, closable)) =
                switched(event).and_then(|name| Some((name, closables.find(name)?)))
            else {
                continue;
            };
            let exits = builder.exits_named(name);
            if exits.is_empty() && closables.ground[closable].regions.is_empty() {
                return Err(fault(format!(
                    "{name:?} is not a street, an area, a connector or anyone's exit"
                )));
            }
            let (at, closed) = (scenario.seconds_to(event.at), event.close.is_some());
            let is_for = |whom: &str| event.only.as_deref().is_none_or(|only| only == whom);
            if !is_for("people") && closables.links[closable].is_empty() {
                return Err(fault(format!("{name:?} has no lane that vehicles drive on")));
            }
            all.extend(
                is_for("people").then_some((at, Action::Switch { closable, exits, closed })),
            );
            all.extend(is_for("vehicles").then_some((at, Action::Bar { closable, closed })));
        }
        all.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.is_alarm().cmp(&b.1.is_alarm())));
        let mut evacuated = scenario.events.iter().filter_map(|it| it.evacuate.as_ref());
        let evacuates_everywhere = evacuated.any(|it| it.eq_ignore_ascii_case(EVERYWHERE));
        let barred = closables.links.iter().map(|links| (links.clone(), false)).collect();
        Ok(Self { all, done: 0, barred, seed, evacuates_everywhere })
    }

    /// Refuses an evacuation whose exits cannot be reached from its place.
    pub(crate) fn check_ways(&self, crowd: &Crowd) -> Result<(), Error> {
        const TRIES: u8 = 30;
        let surface = crowd.navigation().surface();
        for (time, action) in &self.all {
            let Action::Evacuate { site, end, .. } = action else { continue };
            let areas = site.ground.iter().map(|(polygon, level)| surface.area(polygon, *level));
            let mut spots = areas.flat_map(|area| {
                (0..TRIES).filter_map(move |n| {
                    area.spot(surface, [f32::from(n) / f32::from(TRIES), 0.3, 0.3])
                })
            });
            if !spots.any(|from| {
                Trip::plan(crowd, from, Vec::new(), *end, Temperament::ORDINARY).is_some()
            }) {
                let cause = "none of the places that it sends people to can be reached".to_owned();
                return Err(Error::Demand { part: format!("the evacuation at {time} s"), cause });
            }
        }
        Ok(())
    }

    /// When the last one happens, in seconds.
    pub(crate) fn last_due(&self) -> f64 {
        self.all.last().map_or(0.0, |(time, _)| *time)
    }

    /// How many are due by `time`.
    pub(crate) fn due_by(&self, time: f64) -> usize {
        self.all.partition_point(|(at, _)| *at < time + TICK / 2.0)
    }

    /// How many come before the town's people are placed. An alarm at the start waits for them.
    pub(crate) fn due_before_people(&self) -> usize {
        self.all[..self.due_by(0.0)].iter().take_while(|(_, action)| !action.is_alarm()).count()
    }

    /// Has the first so many happen, unless they have.
    pub(crate) fn advance(
        &mut self,
        due: usize,
        crowd: &mut Crowd,
        demand: &mut Demand,
        roads: &mut Option<Roads>,
    ) {
        while let Some((_, action)) = self.all[..due].get(self.done) {
            self.done += 1;
            match action {
                &Action::Switch { closable, ref exits, closed } => {
                    exits.iter().for_each(|&exit| crowd.set_exit_closed(exit, closed));
                    crowd.change_closures(|navigation| {
                        navigation.set_closed(closable, closed);
                        true
                    });
                }
                &Action::Bar { closable, closed } => {
                    let (links, is_closed) = &mut self.barred[closable];
                    if std::mem::replace(is_closed, closed) != closed
                        && let Some(roads) = roads
                    {
                        roads.traffic.set_closed(links, closed);
                    }
                }
                Action::Evacuate { site, end, delay } => {
                    let navigation = crowd.navigation().clone();
                    let surface = navigation.surface();
                    crowd.redirect(|walker| {
                        let spot = walker.spot();
                        site.contains(surface.point(spot.at), surface.level(spot)).then(|| {
                            demand.state.trip_log.divert(walker);
                            let mut rng =
                                Rng::new(self.seed, TripKey::ALARMS.into(), walker.id().0.into());
                            (*end, delay.draw(&mut rng) as f32)
                        })
                    });
                    demand.avoid(site.clone());
                }
            }
        }
    }
}

fn evacuation(
    name: &str,
    event: &scenario::Event,
    gazetteer: &Gazetteer,
    builder: &mut DemandBuilder,
) -> Result<Action, String> {
    let site = if name.eq_ignore_ascii_case(EVERYWHERE) {
        let city = gazetteer.city();
        let levels: std::collections::BTreeSet<i8> =
            city.regions().iter().map(|it| it.level).collect();
        let whole = Polygon::new(city.extent().grown(1.0).corners());
        Site {
            ground: levels.into_iter().map(|level| (whole.clone(), level)).collect(),
            ..Site::default()
        }
    } else {
        gazetteer.find(name)?
    };
    if site.ground.is_empty() {
        return Err(format!(
            "{name:?} has no ground to evacuate; `empty` brings people out of a building"
        ));
    }
    let end = builder.end(&event.to)?.ok_or("it needs `to`, since the plan has no exits")?;
    Ok(Action::Evacuate { site, end, delay: event.delay.unwrap_or_default() })
}

//! A scenario's timed events: closing, opening and evacuating.

use flaneur_geom::Polygon;
use flaneur_world::{ClosureArea, ExitId, Goal, RoadUsers, Temperament, World};

use crate::demand::{Demand, DemandBuilder};
use crate::gazetteer::{Gazetteer, Site};
use crate::rng::Rng;
use crate::scenario::{self, Scenario, Spread};
use crate::{Error, TICK, TripKey};

/// The name that stands for the whole city in an evacuation.
const EVERYWHERE: &str = "everywhere";

enum Action {
    Close { area: usize, users: RoadUsers, exits: Vec<ExitId>, closed: bool },
    Evacuate { site: Site, goal: Goal, delay: Spread },
}

impl Action {
    fn is_alarm(&self) -> bool {
        matches!(self, Self::Evacuate { .. })
    }

    fn apply(
        &self,
        world: &mut World,
        demand: &mut Demand,
        seed: u64,
    ) -> Result<(), flaneur_world::Error> {
        match self {
            &Self::Close { area, users, ref exits, closed } => {
                exits.iter().try_for_each(|&exit| world.set_exit_closed(exit, closed))?;
                world.set_closed(area, users, closed)
            }
            Self::Evacuate { site, goal, delay } => {
                demand.avoid(site.clone());
                let inside =
                    world.people().filter(|it| site.contains(it.position.truncate(), it.level));
                inside.map(|person| person.id).collect::<Vec<_>>().into_iter().try_for_each(|id| {
                    demand.state.trip_log.divert(id);
                    let mut rng = Rng::new(seed, TripKey::ALARMS.into(), id.into());
                    world.set_goal_after(&[id], *goal, delay.draw(&mut rng) as f32)
                })
            }
        }
    }
}

/// The events in the order of their times, and how many have happened.
pub(crate) struct Timeline {
    all: Vec<(f64, Action)>,
    done: usize,
    seed: u64,
    /// Whether an event evacuates the whole city, which ends the town's trips.
    pub evacuates_everywhere: bool,
}

/// The ground that a scenario's events close or open.
#[derive(Default)]
pub(crate) struct Closures {
    /// The name of each area, in lower case.
    names: Vec<String>,
    pub areas: Vec<ClosureArea>,
}

fn switched(event: &scenario::Event) -> Option<&String> {
    event.close.as_ref().or(event.open.as_ref())
}

impl Closures {
    pub(crate) fn new(scenario: &Scenario, gazetteer: &Gazetteer) -> Result<Self, Error> {
        let mut closures = Self::default();
        for (number, event) in (1..).zip(&scenario.events) {
            if let Some(name) = switched(event).filter(|name| closures.find(name).is_none()) {
                let site =
                    gazetteer.find(name).map_err(Error::in_part(format!("event {number}")))?;
                closures.names.push(name.trim().to_lowercase());
                closures.areas.push(ClosureArea::new(site.regions));
            }
        }
        Ok(closures)
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| *known == name.trim().to_lowercase())
    }
}

impl Timeline {
    pub(crate) fn new(
        scenario: &Scenario,
        closures: &Closures,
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
            let Some((name, area)) =
                switched(event).and_then(|name| Some((name, closures.find(name)?)))
            else {
                continue;
            };
            let mut exits = builder.exits_named(name);
            if exits.is_empty() && closures.areas[area].regions.is_empty() {
                return Err(fault(format!(
                    "{name:?} is not a street, an area, a connector or anyone's exit"
                )));
            }
            let (at, closed) = (scenario.seconds_to(event.at), event.close.is_some());
            let users = match event.only.as_deref() {
                None => RoadUsers::All,
                Some("people") => RoadUsers::People,
                Some(_) => RoadUsers::Vehicles,
            };
            if users == RoadUsers::Vehicles {
                exits.clear();
                if gazetteer.city().roadway_links(&closures.areas[area].regions).is_empty() {
                    return Err(fault(format!("{name:?} has no lane that vehicles drive on")));
                }
            }
            all.push((at, Action::Close { area, users, exits, closed }));
        }
        all.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.is_alarm().cmp(&b.1.is_alarm())));
        let mut evacuated = scenario.events.iter().filter_map(|it| it.evacuate.as_ref());
        let evacuates_everywhere = evacuated.any(|it| it.eq_ignore_ascii_case(EVERYWHERE));
        Ok(Self { all, done: 0, seed, evacuates_everywhere })
    }

    /// Refuses an evacuation whose exits cannot be reached from its place.
    pub(crate) fn check_ways(&self, world: &World) -> Result<(), Error> {
        /// The number of spots that are tried in each area.
        const TRIES: u8 = 30;
        let surface = world.navigation().surface();
        for (time, action) in &self.all {
            let Action::Evacuate { site, goal, .. } = action else { continue };
            let areas = site.ground.iter().map(|(polygon, level)| surface.area(polygon, *level));
            let spots = areas.flat_map(|area| {
                (0..TRIES).filter_map(move |n| {
                    area.spot(surface, [f32::from(n) / f32::from(TRIES), 0.3, 0.3])
                })
            });
            let spots: Vec<_> = spots.collect();
            if !spots.iter().any(|&from| {
                world.plan_trip(from, Vec::new(), *goal, Temperament::ORDINARY).is_some()
            }) {
                let found = crate::demand::reach::nearest_break(
                    world,
                    spots.first(),
                    *goal,
                    Temperament::ORDINARY,
                );
                let cause =
                    format!("none of the places that it sends people to can be reached{found}");
                return Err(Error::Demand { part: format!("the evacuation at {time} s"), cause });
            }
        }
        Ok(())
    }

    /// The time of the last event, in seconds.
    pub(crate) fn last_due(&self) -> f64 {
        self.all.last().map_or(0.0, |(time, _)| *time)
    }

    /// The number of events that are due by `time`.
    pub(crate) fn due_by(&self, time: f64) -> usize {
        self.all.partition_point(|(at, _)| *at < time + TICK / 2.0)
    }

    /// The number of events that come before the town's people are placed. An evacuation at the
    /// start comes after that.
    pub(crate) fn due_before_people(&self) -> usize {
        self.all[..self.due_by(0.0)].iter().take_while(|(_, action)| !action.is_alarm()).count()
    }

    /// Applies those of the first `due` events that have not happened yet.
    pub(crate) fn advance(&mut self, due: usize, world: &mut World, demand: &mut Demand) {
        while let Some((_, action)) = self.all[..due].get(self.done) {
            self.done += 1;
            let outcome = action.apply(world, demand, self.seed);
            outcome.expect("an action names only the exits, areas and people of its own world");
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
    let goal = builder.goal(&event.to)?.ok_or("it needs `to`, since the plan has no exits")?;
    Ok(Action::Evacuate { site, goal, delay: event.delay.unwrap_or_default() })
}

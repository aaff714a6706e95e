//! The sources and exits of a plan, such as those of a floor scene.

use std::sync::Arc;

use flaneur_crowd::{Crowd, Trip};
use flaneur_nav::{Area, Navigation, Route, Spot, Temperament, WALL_CLEARANCE};
use flaneur_plan::{ElementId, Source, Zone, ZoneRole};

use super::ROOM_TO_ENTER;
use crate::chance::Chance;
use crate::{Error, MAX_PEOPLE, TICK};

/// So many spots are tried for one person before the source counts as crowded.
const TRIES: usize = 30;

/// The densest that people can be placed at the start, in people a square metre. Crowds have been
/// crushed at less.
const DENSEST: f64 = 8.0;

pub(crate) struct Sources(Vec<Spring>);

/// A source at work.
struct Spring {
    /// How errors name it.
    name: String,
    source: Source,
    area: Area,
    /// The exits that its people choose from.
    exits: Vec<Arc<Area>>,
    released: u32,
    /// Keys its draws: the seed, its id, and how many it has made.
    seed: u64,
    id: ElementId,
    draws: u64,
}

fn describe(id: ElementId, zone: &Zone) -> String {
    let role = if zone.role == ZoneRole::Exit { "exit" } else { "source" };
    let origin = zone.provenance.source.clone().unwrap_or_else(|| format!("element {}", id.0));
    match &zone.name {
        Some(name) => format!("{role} {name:?} ({origin})"),
        None => format!("{role} ({origin})"),
    }
}

impl Sources {
    pub(crate) fn new(navigation: &Navigation, seed: u64) -> Result<Self, Error> {
        let (plan, surface) = (navigation.city().plan(), navigation.surface());
        let lay = |id, zone: &Zone| {
            let area = surface.area(&zone.outline, zone.level);
            let cause = format!("it covers no walkable ground on level {}", zone.level);
            if area.size() > 0.0 {
                Ok(area)
            } else {
                Err(Error::Zone { zone: describe(id, zone), cause })
            }
        };
        let mut exits = Vec::new();
        for (id, zone) in plan.zones().filter(|(_, zone)| zone.role == ZoneRole::Exit) {
            exits.push((&zone.name, Arc::new(lay(id, zone)?)));
        }
        let mut springs = Vec::new();
        for (id, zone) in plan.zones() {
            let ZoneRole::Source(source) = &zone.role else { continue };
            let chosen =
                exits.iter().filter(|(name, _)| source.to.is_none() || **name == source.to);
            let exits = chosen.map(|(_, area)| area.clone()).collect();
            let (name, area) = (describe(id, zone), lay(id, zone)?);
            let spring = Spring {
                name,
                source: source.clone(),
                area,
                exits,
                released: 0,
                seed,
                id,
                draws: 0,
            };
            spring.check(navigation)?;
            springs.push(spring);
        }
        let total = springs.iter().map(|spring| u64::from(spring.source.count)).sum();
        if total > MAX_PEOPLE as u64 {
            return Err(Error::TooManyPeople(total));
        }
        Ok(Self(springs))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether all their people have set out.
    pub(crate) fn is_spent(&self) -> bool {
        self.0.iter().all(|spring| spring.released == spring.source.count)
    }

    /// Places the people of the sources that have no rate.
    pub(crate) fn populate(&mut self, crowd: &mut Crowd) -> Result<(), Error> {
        /// People start this many metres apart if they can, and never closer than the second.
        const ROOMY: f32 = 0.6;
        const TIGHTEST: f32 = 0.22;
        for spring in self.0.iter_mut().filter(|spring| spring.source.rate.is_none()) {
            // Discs thrown at random jam when there are 0.7 of them to a square of their diameter.
            let density = f64::from(spring.source.count) / spring.area.size();
            let mut spacing = ((0.55 / density).sqrt() as f32).min(ROOMY);
            let mut failures = 0;
            while spring.released < spring.source.count {
                if spring.release(crowd, spacing, spring.source.delay as f32) {
                    failures = 0;
                    continue;
                }
                (spacing, failures) = ((spacing * 0.97).max(TIGHTEST), failures + 1);
                if failures > 100 {
                    let (placed, count) = (spring.released, spring.source.count);
                    return Err(spring.error(format!("there is room for only {placed} of its {count} people; enlarge it or give it a rate")));
                }
            }
        }
        Ok(())
    }

    /// Lets in those who are due by the end of the tick that starts at `time`, if there is room.
    pub(crate) fn release(&mut self, time: f64, crowd: &mut Crowd) {
        for spring in &mut self.0 {
            let Source { rate: Some(rate), delay, count, .. } = spring.source else { continue };
            while spring.released < count
                && delay + f64::from(spring.released) / rate <= time + 1.001 * TICK
                && spring.release(crowd, ROOM_TO_ENTER, 0.0)
            {}
        }
    }
}

impl Spring {
    fn error(&self, cause: String) -> Error {
        Error::Zone { zone: self.name.clone(), cause }
    }

    fn check(&self, navigation: &Navigation) -> Result<(), Error> {
        let (Source { count, speed, .. }, size) = (&self.source, self.area.size());
        let islands = self.area.islands(navigation.surface());
        let in_reach = |exit: &Arc<Area>| {
            exit.islands(navigation.surface()).keys().any(|island| islands.contains_key(island))
        };
        let cause = match &self.source.to {
            Some(name) if self.exits.is_empty() => format!("there is no exit named {name:?}"),
            None if self.exits.is_empty() => "there is no exit for its people to go to".to_owned(),
            Some(name) if !self.exits.iter().any(in_reach) => {
                format!("the exit {name:?} cannot be reached from it")
            }
            None if !self.exits.iter().any(in_reach) => "no exit can be reached from it".to_owned(),
            _ if *speed > Trip::MAX_SPEED.into() => {
                format!("its speed is {speed} m/s, above the limit of {}", Trip::MAX_SPEED)
            }
            _ if self.source.rate.is_none() && f64::from(*count) > (DENSEST * size).max(1.0) => {
                format!(
                    "{count} people do not fit on its {size:.1} square metres; enlarge it or give it a rate"
                )
            }
            _ => return Ok(()),
        };
        Err(self.error(cause))
    }

    /// Adds one person, `spacing` metres from all others; false if no such spot was found.
    fn release(&mut self, crowd: &mut Crowd, spacing: f32, delay: f32) -> bool {
        self.draws += 1;
        let mut chance = Chance::new(self.seed, self.id.0, self.draws);
        let navigation = crowd.navigation();
        let surface = navigation.surface();
        let off_the_walls =
            |spot| surface.walls_near(spot).iter().all(|wall| wall.distance >= WALL_CLEARANCE);
        let spots =
            (0..TRIES).filter_map(|_| self.area.spot(surface, [(); 3].map(|()| chance.share())));
        let mut free = spots.filter(|&spot| off_the_walls(spot) && crowd.has_room(spot, spacing));
        let trip = free.find_map(|from| {
            let (route, exit) = self.way_out(navigation, from)?;
            Some(Trip::new(navigation, from, route)?.into_exit(exit.clone()))
        });
        let Some(trip) = trip else { return false };
        let speed = chance.speed(self.source.speed as f32, self.source.speed_sd as f32);
        crowd.add(trip.at_speed(speed).in_lane(chance.share()).after(delay));
        self.released += 1;
        true
    }

    /// The route to whichever exit is the shortest walk away.
    fn way_out(&self, navigation: &Navigation, from: Spot) -> Option<(Route, &Arc<Area>)> {
        let ends = self
            .exits
            .iter()
            .filter_map(|exit| Some((exit.nearest_spot(navigation.surface(), from)?, exit)));
        let mut ends: Vec<_> = ends.collect();
        ends.sort_by_key(|(to, _)| from.at.distance(to.at).to_bits());
        let mut best: Option<(f64, Route, &Arc<Area>)> = None;
        for &(to, exit) in &ends {
            let shortest = best.as_ref().map_or(f64::INFINITY, |best| best.0);
            if f64::from(from.at.distance(to.at)) >= shortest {
                break;
            }
            let Some(route) = navigation.route(from, to, Temperament::default()) else { continue };
            let length = if ends.len() == 1 { 0.0 } else { navigation.path(from, &route)?.length };
            if length < shortest {
                best = Some((length, route, exit));
            }
        }
        best.map(|(_, route, exit)| (route, exit))
    }
}

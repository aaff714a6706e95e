//! A scenario's flow of vehicles: an hourly number from one place, to other places or by turning
//! shares.

use std::collections::VecDeque;

use flaneur_plan::Turn;
use flaneur_world::driving::{Network, Place, Traffic, Trip};
use flaneur_world::{Kind, World};
use serde::{Deserialize, Serialize};

use super::departures::DepartureLog;
use super::{DRAWS, FLOWING, VehicleDeparture, VehicleTripKey, fleet, replay, with_driver};
use crate::gazetteer::{Gazetteer, Site};
use crate::rng::Rng;
use crate::{Options, scenario};

/// The turns, by their names in a scenario.
pub(crate) const TURNS: [(&str, Turn); 4] = [
    ("left", Turn::Left),
    ("straight", Turn::Straight),
    ("right", Turn::Right),
    ("back", Turn::Back),
];

/// A point stands for a road's end at the map's edge within this distance, in metres.
const EDGE_REACH: f64 = 20.0;
/// Failing that, a point stands for a kerb within this distance, in metres.
const KERB_REACH: f64 = 100.0;
/// The most places that are tried on a long street.
const MOST: usize = 12;

pub(super) struct Stream {
    /// Its index among the scenario's flows.
    index: u64,
    seed: u64,
    /// Each kind with its weight, and the pairs of places that it can drive between. A pair with no
    /// end goes by `turns`.
    pub fleet: Vec<((Kind, Pairs), f32)>,
    turns: [f32; TURNS.len()],
    /// The mean time between two vehicles, in seconds.
    headway: f64,
    from: f64,
    pub until: Option<f64>,
}

pub(super) type Pair = (Place, Option<Place>);
/// `None` stands for a destination that the kind has no way to, or for a pair of another city that has
/// no road in this one.
type Pairs = Vec<Option<Pair>>;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The number of the next vehicle.
    next: u64,
    /// The second at which it is due.
    due: f64,
    /// One for each origin at which vehicles wait for room to enter.
    queues: Vec<Queue>,
}

/// The vehicles that wait at one origin.
#[derive(Serialize, Deserialize)]
struct Queue {
    origin: Place,
    /// Their numbers, in order.
    numbers: VecDeque<u64>,
    /// The trip of the first, once it is planned.
    first: Option<Trip>,
}

/// Where a kind can begin (0) or end (1) a trip at a site: at the map's edge if the site reaches it.
fn places(network: &Network, site: &Site, kind: Kind, end: usize) -> Vec<Place> {
    let usable = |place: &Place| network.lanes_for(*place, kind) > 0;
    let edges: Vec<Place> = match end {
        0 => network.entries().filter(usable).collect(),
        _ => network.exits().filter(usable).collect(),
    };
    let links = network.city().roadway_links(&site.regions);
    let is_on_site = |place: &Place| {
        let at = network.locate(*place).0;
        links.contains(&network.link(*place))
            || site.ground.iter().any(|(polygon, _)| links.is_empty() && polygon.contains(at))
    };
    let nearest_edge = |at: glam::DVec2| {
        let distances = edges.iter().map(|&place| (network.locate(place).0.distance(at), place));
        distances.filter(|it| it.0 < EDGE_REACH).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    };
    let at_points = site.points.iter().filter_map(|&(at, ..)| {
        nearest_edge(at).or_else(|| network.kerb_near(at, kind, KERB_REACH))
    });
    let mut found: Vec<Place> = edges.iter().copied().filter(is_on_site).chain(at_points).collect();
    if found.is_empty() {
        found.extend(network.middles().filter(usable).filter(is_on_site));
    }
    if found.is_empty() {
        let middles = site.ground.iter().map(|(polygon, _)| polygon.interior_point());
        found.extend(middles.filter_map(|at| network.kerb_near(at, kind, KERB_REACH)));
    }
    found
}

/// The pairs of places between which a kind has a way. If there is none, a point stands for the
/// nearest kerb that gives one, which may be across the street.
fn connected(traffic: &Traffic, kind: Kind, ends: [(&Site, &[Place]); 2]) -> Vec<Pair> {
    let pairs = |[starts, ends]: [Vec<Place>; 2]| {
        let all = starts
            .into_iter()
            .flat_map(move |from| ends.clone().into_iter().map(move |to| (from, to)));
        all.filter(|&(from, to)| traffic.plan(kind, from, to).is_some())
            .map(|(from, to)| (from, Some(to)))
    };
    let usual: Vec<Pair> =
        pairs(ends.map(|(_, places)| places.iter().copied().take(MOST).collect())).collect();
    if !usual.is_empty() {
        return usual;
    }
    let kerbs = |(site, places): (&Site, &[Place])| {
        let is_off_road = traffic.network().city().roadway_links(&site.regions).is_empty();
        let middles = site.ground.iter().filter(|_| is_off_road).map(|it| it.0.interior_point());
        let points = site.points.iter().map(|it| it.0).chain(middles);
        let near = points
            .flat_map(|at| traffic.network().kerbs_near(at, kind, KERB_REACH).into_iter().take(2));
        places.iter().copied().chain(near).take(MOST).collect()
    };
    pairs(ends.map(kerbs)).take(1).collect()
}

impl Stream {
    pub(super) fn new(
        index: u64,
        flow: &scenario::Flow,
        traffic: &Traffic,
        gazetteer: &Gazetteer,
        options: &Options,
    ) -> Result<Self, String> {
        let (scenario, network) = (&*options.scenario, traffic.network());
        let origin = gazetteer.find(&flow.from)?;
        let mix = if flow.fleet.is_empty() { &scenario.fleet } else { &flow.fleet };
        let fleet = fleet(mix, &[(Kind::Car, 1.0)]);
        let sites: Result<Vec<_>, _> = flow.to.0.iter().map(|name| gazetteer.find(name)).collect();
        let (sites, mut weighed) = (sites?, Vec::new());
        let (mut has_start, mut is_reached) = (false, vec![false; sites.len()]);
        for &(kind, weight) in &fleet {
            let (origins, mut destinations) = (places(network, &origin, kind, 0), Vec::new());
            has_start |= !origins.is_empty();
            let starts = origins.iter().take(MOST).filter(|_| sites.is_empty());
            let mut pairs: Vec<Pair> = starts.map(|&from| (from, None)).collect();
            let mut without_way = 0;
            for (site, is_reached) in sites.iter().zip(&mut is_reached) {
                let ends = places(network, site, kind, 1);
                let found = connected(traffic, kind, [(&origin, &origins), (site, &ends)]);
                *is_reached |= !found.is_empty();
                without_way += usize::from(found.is_empty());
                pairs.extend(found);
                destinations.extend(ends);
            }
            let demand = options.vehicle_demand.as_ref();
            let pairs = match demand.and_then(|it| it.flow_ends(scenario, index as usize, kind)) {
                Some(earlier) => (earlier.iter())
                    .map(|&ends| replay::relocate(network, kind, ends, [&origins, &destinations]))
                    .collect(),
                None => pairs.into_iter().map(Some).chain(vec![None; without_way]).collect(),
            };
            weighed.push(((kind, pairs), weight));
        }
        // If only some kinds of the fleet have no way, their vehicles count as impossible.
        let (from, kind) = (&flow.from, fleet.first().map_or("car", |it| it.0.name()));
        match flow.to.0.iter().zip(is_reached).find(|(_, is_reached)| !is_reached) {
            _ if options.counts_impossible => {}
            _ if !has_start => return Err(format!("{from:?} is at no road that a {kind} may use")),
            Some((to, _)) => return Err(format!("a {kind} has no route from {from:?} to {to:?}")),
            None => {}
        }
        let share = |(name, turn): (&str, Turn)| match flow.turns.get(name) {
            Some(&weight) => weight as f32,
            None => f32::from(flow.turns.is_empty() && turn != Turn::Back),
        };
        Ok(Self {
            index,
            seed: options.seed,
            fleet: weighed,
            turns: TURNS.map(share),
            headway: 3600.0 / flow.hourly,
            from: flow.at.map_or(0.0, |at| scenario.seconds_to(at)),
            until: flow.until.map(|until| scenario.seconds_to(until)),
        })
    }

    pub(super) fn start(&self) -> Progress {
        Progress { due: self.due(0), ..Progress::default() }
    }

    /// The draws for a vehicle.
    fn rng(&self, number: u64) -> Rng {
        Rng::new(self.seed, DRAWS + 2 + self.index, number)
    }

    /// The second at which a vehicle is due. Each comes at a random moment of its own headway, so
    /// that every hour has the stated number.
    fn due(&self, number: u64) -> f64 {
        self.from + (number as f64 + self.rng(number).fine_share()) * self.headway
    }

    fn is_due(&self, due: f64, time: f64) -> bool {
        due <= time && self.until.is_none_or(|until| due < until)
    }

    fn departure(&self, number: u64) -> VehicleDeparture {
        VehicleDeparture::new(VehicleTripKey::Flow(self.index, number), self.due(number))
    }

    /// A vehicle's kind and ends, and its further draws; `None` if it has no road at one end.
    fn ends(&self, number: u64) -> Option<(Kind, Pair, Rng)> {
        let mut rng = self.rng(number);
        rng.fine_share();
        let (kind, pairs) = rng.pick(&self.fleet);
        Some((*kind, (*rng.choose(pairs)?)?, rng))
    }

    fn trip(&self, number: u64, traffic: &Traffic) -> Option<Trip> {
        let (kind, pair, mut rng) = self.ends(number)?;
        let choose = |rng: &mut Rng, open: &[Turn]| {
            let alike = |turn: Turn| open.iter().filter(|&&it| it == turn).count() as f32;
            let weights = open.iter().map(|&turn| self.turns[turn as usize] / alike(turn));
            // If none of the flow's turns is open, the vehicle takes any.
            *rng.pick(&weights.map(|weight| weight.max(1e-9)).enumerate().collect::<Vec<_>>())
        };
        let trip = match pair {
            (from, Some(to)) => traffic.plan(kind, from, to),
            (from, None) => traffic.wander(kind, from, |open| choose(&mut rng, open)),
        };
        Some(with_driver(trip?, &mut rng).tagged(FLOWING))
    }

    /// Puts a vehicle at the back of its origin's queue.
    fn enqueue(&self, number: u64, queues: &mut Vec<Queue>, log: &mut DepartureLog) {
        let Some((_, (origin, _), _)) = self.ends(number) else {
            return log.note_impossible(self.departure(number));
        };
        match queues.iter_mut().find(|queue| queue.origin == origin) {
            Some(queue) => queue.numbers.push_back(number),
            None => queues.push(Queue { origin, numbers: [number].into(), first: None }),
        }
    }

    /// Lets in the vehicles that are due, in order at each origin, and returns their number.
    pub(super) fn release(
        &self,
        progress: &mut Progress,
        time: f64,
        world: &mut World,
        log: &mut DepartureLog,
    ) -> usize {
        while self.is_due(progress.due, time) {
            self.enqueue(progress.next, &mut progress.queues, log);
            progress.next += 1;
            progress.due = self.due(progress.next);
        }
        let mut entered = 0;
        for queue in &mut progress.queues {
            while let Some(&number) = queue.numbers.front() {
                // A street of the trip may have closed while the vehicle waited.
                let kept = queue.first.take().filter(|trip| world.traffic().is_open(trip));
                let departure = self.departure(number);
                match kept.or_else(|| self.trip(number, world.traffic())) {
                    None => log.note_impossible(departure),
                    Some(trip) if log.enter(world, &trip, departure).is_some() => entered += 1,
                    waiting => {
                        queue.first = waiting;
                        break;
                    }
                }
                queue.numbers.pop_front();
            }
        }
        progress.queues.retain(|queue| !queue.numbers.is_empty());
        entered
    }

    /// Queues the vehicles that waited in another city at this one's origins.
    pub(super) fn take_over(&self, progress: &mut Progress, log: &mut DepartureLog) {
        let mut numbers: Vec<u64> = progress.queues.drain(..).flat_map(|it| it.numbers).collect();
        numbers.sort_unstable();
        numbers.into_iter().for_each(|number| self.enqueue(number, &mut progress.queues, log));
    }

    /// The number of vehicles that are due by `time`, and have neither entered nor been found
    /// impossible.
    pub(super) fn overdue(&self, progress: &Progress, time: f64) -> u64 {
        let queued: usize = progress.queues.iter().map(|queue| queue.numbers.len()).sum();
        let since_release = (progress.next..).take_while(|&it| self.is_due(self.due(it), time));
        (queued + since_release.count()) as u64
    }
}

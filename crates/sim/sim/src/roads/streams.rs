//! A scenario's flow of vehicles: an hourly number from one place, to other places or by turning
//! shares.

use flaneur_plan::Turn;
use flaneur_world::driving::{Network, Place, Traffic, Trip};
use flaneur_world::{Kind, World};
use serde::{Deserialize, Serialize};

use super::{DRAWS, FLOWING, fleet, with_driver};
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

pub(super) struct Stream {
    number: u64,
    seed: u64,
    /// Each kind with its weight, and the pairs of places that it can drive between. A pair with no
    /// end goes by `turns`.
    fleet: Vec<((Kind, Vec<Pair>), f32)>,
    turns: [f32; TURNS.len()],
    /// The mean time between two vehicles, in seconds.
    headway: f64,
    from: f64,
    pub until: Option<f64>,
}

type Pair = (Place, Option<Place>);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The number of the next vehicle.
    next: u64,
    /// The second at which it is due.
    due: f64,
    /// Its trip, while it waits for room to enter.
    pub waiting: Option<Trip>,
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

impl Stream {
    pub(super) fn new(
        number: u64,
        flow: &scenario::Flow,
        traffic: &Traffic,
        gazetteer: &Gazetteer,
        options: &Options,
    ) -> Result<Self, String> {
        /// The most places that are tried on a long street.
        const MOST: usize = 12;
        let (scenario, network) = (&*options.scenario, traffic.network());
        let origin = gazetteer.find(&flow.from)?;
        let mix = if flow.fleet.is_empty() { &scenario.fleet } else { &flow.fleet };
        let mut weighed = Vec::new();
        for (kind, weight) in fleet(mix, &[(Kind::Car, 1.0)]) {
            let starts: Vec<Place> =
                places(network, &origin, kind, 0).into_iter().take(MOST).collect();
            if starts.is_empty() && !options.counts_impossible {
                return Err(format!(
                    "{:?} is at no road that a {} may use",
                    flow.from,
                    kind.name()
                ));
            }
            let mut pairs: Vec<Pair> =
                starts.iter().map(|&from| (from, None)).filter(|_| flow.to.0.is_empty()).collect();
            for name in &flow.to.0 {
                let ends = places(network, &gazetteer.find(name)?, kind, 1);
                let all = starts
                    .iter()
                    .flat_map(|&from| ends.iter().take(MOST).map(move |&to| (from, to)));
                let before = pairs.len();
                pairs.extend(
                    all.filter(|&(from, to)| traffic.plan(kind, from, to).is_some())
                        .map(|(from, to)| (from, Some(to))),
                );
                if pairs.len() == before && !options.counts_impossible {
                    return Err(format!(
                        "a {} has no way from {:?} to {name:?}",
                        kind.name(),
                        flow.from
                    ));
                }
            }
            weighed.push(((kind, pairs), weight));
        }
        let share = |(name, turn): (&str, Turn)| match flow.turns.get(name) {
            Some(&weight) => weight as f32,
            None => f32::from(flow.turns.is_empty() && turn != Turn::Back),
        };
        Ok(Self {
            number: DRAWS + 2 + number,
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

    /// The second at which a vehicle is due. Each comes at a random moment of its own headway, so
    /// that every hour has the stated number.
    fn due(&self, number: u64) -> f64 {
        self.from
            + (number as f64 + Rng::new(self.seed, self.number, number).fine_share()) * self.headway
    }

    fn trip(&self, number: u64, traffic: &Traffic) -> Option<Trip> {
        let mut rng = Rng::new(self.seed, self.number, number);
        rng.fine_share();
        let (kind, pairs) = rng.pick(&self.fleet);
        let choose = |rng: &mut Rng, open: &[Turn]| {
            let alike = |turn: Turn| open.iter().filter(|&&it| it == turn).count() as f32;
            let weights = open.iter().map(|&turn| self.turns[turn as usize] / alike(turn));
            // If none of the flow's turns is open, the vehicle takes any.
            *rng.pick(&weights.map(|weight| weight.max(1e-9)).enumerate().collect::<Vec<_>>())
        };
        let trip = match *rng.choose(pairs)? {
            (from, Some(to)) => traffic.plan(*kind, from, to),
            (from, None) => traffic.wander(*kind, from, |open| choose(&mut rng, open)),
        };
        Some(with_driver(trip?, &mut rng).tagged(FLOWING))
    }

    /// Lets in the vehicles that are due, in order, and returns their number.
    pub(super) fn release(
        &self,
        progress: &mut Progress,
        time: f64,
        world: &mut World,
        impossible: &mut u64,
    ) -> usize {
        let mut entered = 0;
        while progress.due <= time && self.until.is_none_or(|until| progress.due < until) {
            match progress.waiting.take().or_else(|| self.trip(progress.next, world.traffic())) {
                None => *impossible += 1,
                Some(trip) if world.add_vehicle_trip(&trip).is_some() => entered += 1,
                waiting => {
                    progress.waiting = waiting;
                    break;
                }
            }
            progress.next += 1;
            progress.due = self.due(progress.next);
        }
        entered
    }

    pub(super) fn overdue(&self, progress: &Progress, time: f64) -> u64 {
        let end = self.until.map_or(time, |until| until.min(time));
        if progress.due < end { 1 + ((end - progress.due) / self.headway) as u64 } else { 0 }
    }
}

//! Groups the doors into zones of about a hectare, and finds the walking distances between those.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use flaneur_world::walking::{GroundType, Navigation, Spot};
use glam::DVec2;
use rayon::prelude::*;

/// The side of the grid cells that each have the centre of one zone, in metres.
const SIDE: f64 = 100.0;
/// The distance between two doors of one zone, in metres.
pub(super) const WITHIN: u16 = 50;
/// Trips are drawn up to this many metres.
const LONGEST_TRIP: u32 = 2000;
/// Where doors are few, at least this many zones are in reach however far they are.
const FEWEST_IN_REACH: usize = 20;

#[derive(Default, PartialEq)]
pub(super) struct Zones {
    pub centres: Vec<DVec2>,
    /// The zone of each door.
    pub of_door: Vec<u32>,
    /// The doors of each zone.
    pub doors: Vec<Vec<u32>>,
    /// For each zone: the zones in reach with their distances in metres, nearest first.
    pub in_reach: Vec<Vec<(u32, u16)>>,
}

impl std::fmt::Debug for Zones {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Zones").field("of_door", &self.of_door).finish_non_exhaustive()
    }
}

impl Zones {
    /// Each door belongs to the centre that is nearest on foot, so a zone never spans a river.
    pub(super) fn new(navigation: &Navigation, doors: &[Spot]) -> Self {
        /// A door whose centre is a longer walk than this many metres may become a centre itself.
        const TOO_FAR: f32 = 250.0;
        /// The most times that centres are added.
        const ROUNDS: usize = 2;
        let (surface, mut centres, mut rounds) =
            (navigation.surface(), centres_of(navigation, doors), 0);
        let (catchments, own_centres) = loop {
            let catchments = navigation.catchments(&centres);
            let found: Vec<_> = doors.par_iter().map(|&spot| catchments.centre_of(spot)).collect();
            let far =
                doors.iter().zip(&found).filter(|it| it.1.is_none_or(|(_, cost)| cost > TOO_FAR));
            let far: Vec<Spot> = far.map(|it| *it.0).collect();
            if far.is_empty() || rounds == ROUNDS {
                break (catchments, found);
            }
            centres.extend(centres_of(navigation, &far));
            rounds += 1;
        };
        let of_door: Vec<u32> = own_centres.into_iter().map(|it| it.map_or(0, |it| it.0)).collect();
        let mut doors = vec![Vec::new(); centres.len()];
        (0..).zip(&of_door).for_each(|(door, &zone)| doors[zone as usize].push(door));
        let mut links = vec![Vec::new(); centres.len()];
        for ([a, b], cost) in catchments.links() {
            links[a as usize].push((b, cost.ceil() as u32));
            links[b as usize].push((a, cost.ceil() as u32));
        }
        let in_reach = (0..centres.len() as u32)
            .into_par_iter()
            .map_init(|| vec![u32::MAX; centres.len()], |least, zone| nearest(&links, zone, least));
        Self {
            in_reach: in_reach.collect(),
            centres: centres.iter().map(|it| surface.point(it.at)).collect(),
            of_door,
            doors,
        }
    }

    /// The walking distance between two zones in metres, if they are in reach of each other.
    pub(super) fn distance(&self, from: u32, to: u32) -> Option<u16> {
        self.in_reach[from as usize].iter().find(|it| it.0 == to).map(|it| it.1)
    }
}

/// For each grid cell that has doors, the one on the pavement that is nearest to its middle.
fn centres_of(navigation: &Navigation, doors: &[Spot]) -> Vec<Spot> {
    let (surface, mut best) = (navigation.surface(), BTreeMap::new());
    for &spot in doors {
        let at = surface.point(spot.at) / SIDE;
        let is_aside = surface.ground_type(spot) != GroundType::Pavement;
        let rank = (is_aside, at.distance(at.floor() + 0.5).to_bits());
        let known = best.entry(at.floor().as_ivec2().to_array()).or_insert((rank, spot));
        *known = std::cmp::min_by_key(*known, (rank, spot), |it| it.0);
    }
    best.into_values().map(|(_, spot)| spot).collect()
}

/// Dijkstra's search over the links between zones. `least` is scratch memory, full of `u32::MAX`.
fn nearest(links: &[Vec<(u32, u32)>], from: u32, least: &mut [u32]) -> Vec<(u32, u16)> {
    let (mut open, mut touched, mut found) =
        (BinaryHeap::from([Reverse((0, from))]), vec![from], Vec::new());
    least[from as usize] = 0;
    while let Some(Reverse((metres, zone))) = open.pop() {
        if metres > LONGEST_TRIP && found.len() >= FEWEST_IN_REACH {
            break;
        } else if metres > least[zone as usize] {
            continue;
        }
        found.push((zone, u16::try_from(metres).unwrap_or(u16::MAX).max(WITHIN)));
        for &(next, length) in &links[zone as usize] {
            if metres + length < least[next as usize] {
                least[next as usize] = metres + length;
                touched.push(next);
                open.push(Reverse((metres + length, next)));
            }
        }
    }
    touched.into_iter().for_each(|zone| least[zone as usize] = u32::MAX);
    found.shrink_to_fit();
    found
}

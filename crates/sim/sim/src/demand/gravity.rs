//! The gravity model that distributes one hour's trips among pairs of doors.
//!
//! Each trip has an anchor. Half of a door's departures are anchored there and choose a destination,
//! and half of its arrivals choose an origin. The other end is chosen by how busy it is in that
//! hour, by the purpose that the two uses make, and by the walking distance. So the offices draw
//! their people from the stations in the morning, and send them back in the evening.
//!
//! A calibration multiplies the trips between two doors by the factors of both.

use glam::DVec2;
use rayon::prelude::*;

use super::doors::Doors;
use super::purposes::deterrence;
use super::uses::{ByUse, Use};
use super::zones::WITHIN;
use crate::rng::Rng;

/// The index of a trip's origin among its two ends, and of departures among a door's two rates.
const ORIGIN: usize = 0;
/// The index of a trip's destination, and of arrivals.
const DESTINATION: usize = 1;

#[derive(Default)]
pub(super) struct Gravity {
    /// For each door: the persons/h who leave and who arrive, times its calibration factor.
    rates: Vec<[f32; 2]>,
    /// For each zone: the sums of those rates by use.
    by_zone: Vec<[ByUse; 2]>,
    /// For each door as each end of a trip: the total weight of the possible other ends.
    totals: Vec<[f32; 2]>,
    /// For each door and then each end: the cumulative persons/h of the trips that are anchored.
    anchored: Vec<f64>,
}

fn dot(a: &ByUse, b: &ByUse) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Gravity {
    /// `rates` holds the persons/h who leave and who arrive at each door, and `factors` the
    /// calibration factor of each, if there is a calibration.
    pub(super) fn new(doors: &Doors, rates: Vec<[f32; 2]>, factors: Option<&[f32]>) -> Self {
        let plain = Self::unanchored(doors, rates);
        let calibrated = factors.map(|factors| {
            let rates = plain.rates.iter().zip(factors).map(|(own, it)| own.map(|rate| rate * it));
            Self::unanchored(doors, rates.collect())
        });
        let (model, mut sum) = (calibrated.as_ref().unwrap_or(&plain), 0.0);
        let anchors = (0..model.rates.len()).flat_map(|door| [(door, ORIGIN), (door, DESTINATION)]);
        let cumulative = |(door, end): (usize, usize)| {
            let [total, plain_total] = [model, &plain].map(|it| it.totals[door][end]);
            if plain_total > 0.0 {
                sum += f64::from(model.rates[door][end] / 2.0 * total / plain_total);
            }
            sum
        };
        Self { anchored: anchors.map(cumulative).collect(), ..calibrated.unwrap_or(plain) }
    }

    fn unanchored(doors: &Doors, rates: Vec<[f32; 2]>) -> Self {
        let sums = |own: &Vec<u32>| {
            let mut sums = [ByUse::default(); 2];
            for &door in own {
                let used = doors.entrances[door as usize].used as usize;
                (0..2).for_each(|end| sums[end][used] += rates[door as usize][end]);
            }
            sums
        };
        let by_zone: Vec<[ByUse; 2]> = doors.zones.doors.iter().map(sums).collect();
        let totals = |(near, own): (&Vec<(u32, u16)>, &[ByUse; 2])| {
            [ORIGIN, DESTINATION].map(|end| {
                Use::ALL.map(|used| {
                    let weight = |&(zone, metres): &(u32, u16)| {
                        dot(deterrence(used, metres), &by_zone[zone as usize][1 - end])
                    };
                    if own[end][used as usize] > 0.0 { near.iter().map(weight).sum() } else { 0.0 }
                })
            })
        };
        let of_zone: Vec<_> = doors.zones.in_reach.par_iter().zip(&by_zone).map(totals).collect();
        // Nobody walks from a place to itself, so its own uses are no part of the total.
        let mut totals = Vec::with_capacity(rates.len());
        for place in doors.entrances.chunk_by(|a, b| a.at == b.at) {
            let first = totals.len();
            for (door, entrance) in (first..).zip(place) {
                let weights = deterrence(entrance.used, WITHIN);
                let of_zone = of_zone[doors.zones.of_door[door] as usize];
                totals.push([ORIGIN, DESTINATION].map(|end| {
                    let own = place.iter().zip(&rates[first..]);
                    let own: f32 =
                        own.map(|(it, rates)| weights[it.used as usize] * rates[1 - end]).sum();
                    (of_zone[end][entrance.used as usize] - own).max(0.0)
                }));
            }
        }
        Self { rates, by_zone, totals, anchored: Vec::new() }
    }

    /// The persons/h who set out in all.
    pub(super) fn trips_an_hour(&self) -> f64 {
        self.anchored.last().copied().unwrap_or(0.0)
    }

    /// The persons/h who walk from one door to another, in a model with no calibration.
    pub(super) fn rate_between(&self, doors: &Doors, ends: [usize; 2]) -> f64 {
        let anchored_at = |end: usize| {
            let [anchor, other] = [ends[end], ends[1 - end]];
            let [from, to] = [anchor, other].map(|door| doors.zones.of_door[door]);
            let [own, others] = [anchor, other].map(|door| doors.entrances[door].used);
            let weight = deterrence(own, doors.zones.distance(from, to)?)[others as usize];
            let total = Some(self.totals[anchor][end]).filter(|&it| it > 0.0)?;
            Some(self.rates[anchor][end] / 2.0 * self.rates[other][1 - end] * weight / total)
        };
        [ORIGIN, DESTINATION].into_iter().filter_map(anchored_at).map(f64::from).sum()
    }

    /// The origin and the destination of a trip, for two uniform draws from 0 up to 1. It is `None`
    /// if nobody travels in this hour.
    pub(super) fn draw(&self, doors: &Doors, shares: [f64; 2]) -> Option<[usize; 2]> {
        let drawn = shares[0] * self.trips_an_hour();
        let index = self.anchored.partition_point(|&sum| sum <= drawn);
        let (anchor, end) = (index / 2, index % 2);
        let (entrance, zone) = (doors.entrances.get(anchor)?, doors.zones.of_door[anchor]);
        let left = self.totals[anchor][end] * shares[1] as f32;
        let other =
            self.draw_other(doors, (zone, entrance.used), Some(entrance.at), 1 - end, left)?;
        Some(if end == ORIGIN { [anchor, other] } else { [other, anchor] })
    }

    /// Draws the destination of someone who has come into a zone by a gateway.
    pub(super) fn draw_destination(
        &self,
        doors: &Doors,
        zone: u32,
        rng: &mut Rng,
    ) -> Option<usize> {
        let anchor = (zone, Use::Station);
        let total: f32 = self.weights(doors, anchor, DESTINATION).map(|it| it.2).sum();
        self.draw_other(doors, anchor, None, DESTINATION, total * rng.share())
    }

    /// The zones in reach of an anchor, each with the weights of its uses and its own total weight
    /// as the given end of a trip.
    fn weights<'a>(
        &'a self,
        doors: &'a Doors,
        (zone, used): (u32, Use),
        end: usize,
    ) -> impl Iterator<Item = (u32, &'a ByUse, f32)> {
        doors.zones.in_reach[zone as usize].iter().map(move |&(zone, metres)| {
            let weights = deterrence(used, metres);
            (zone, weights, dot(weights, &self.by_zone[zone as usize][end]))
        })
    }

    /// The door at which the cumulative weight passes `left`. Those at the point `own` have none.
    fn draw_other(
        &self,
        doors: &Doors,
        anchor: (u32, Use),
        own: Option<DVec2>,
        end: usize,
        mut left: f32,
    ) -> Option<usize> {
        for (zone, weights, total) in self.weights(doors, anchor, end) {
            if zone != anchor.0 && left >= total {
                left -= total;
                continue;
            }
            let all = doors.zones.doors[zone as usize].iter().map(|&door| door as usize);
            for door in all.filter(|&door| Some(doors.entrances[door].at) != own) {
                left -= self.rates[door][end] * weights[doors.entrances[door].used as usize];
                if left < 0.0 {
                    return Some(door);
                }
            }
        }
        None
    }
}

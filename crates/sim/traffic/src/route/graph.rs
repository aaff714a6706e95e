//! The lanes as one kind of vehicle can string them together, laid out for searching.

use glam::Vec2;
use rayon::prelude::*;

use super::Planner;
use crate::network::{TrackId, WayId, lazily};

/// The seconds that a change of lane is worth.
const CHANGE: f32 = 1.5;

/// From the end of one lane through a junction, and along the next way to the end of one of its lanes.
#[derive(Clone, Copy)]
pub(crate) struct Hop {
    pub way: WayId,
    pub entered: TrackId,
    pub exit: TrackId,
    /// What the turn and the changes take, and the metres that are driven at the way's speed.
    pub seconds: f32,
    pub metres: f32,
    /// Where it ends.
    pub end: Vec2,
}

/// Every hop that is open at some hour.
pub(crate) struct Graph {
    /// By track, where its hops begin; one more stands for their end.
    firsts: Vec<u32>,
    hops: Vec<Hop>,
}

impl Graph {
    #[inline]
    pub fn hops(&self, lane: TrackId) -> &[Hop] {
        &self.hops[self.firsts[lane.0 as usize] as usize..self.firsts[lane.0 as usize + 1] as usize]
    }
}

impl<'a> Planner<'a> {
    pub(super) fn graph(&self) -> &'a Graph {
        lazily(&self.network.graphs[self.kind as usize], || {
            let planner = Planner { is_heedless: true, ..*self };
            let tracks = (0..self.network.tracks.len() as u32).into_par_iter();
            let lists: Vec<_> = tracks.map(|id| planner.hops_from(TrackId(id))).collect();
            let mut firsts = vec![0];
            lists.iter().for_each(|list| firsts.push(firsts[firsts.len() - 1] + list.len() as u32));
            Graph { firsts, hops: lists.concat() }
        })
    }

    fn hops_from(&self, lane: TrackId) -> Vec<Hop> {
        let (network, mut hops) = (self.network, Vec::new());
        if network[lane].place().is_none() {
            return hops;
        }
        for (turn, entered) in self.turns(lane) {
            let way = network[entered].way;
            hops.extend(self.reachable(entered, 0.0).map(|place| {
                let exit = network[way].lanes[place];
                Hop {
                    way,
                    entered,
                    exit,
                    seconds: self.turn_seconds(turn) + CHANGE * exit.0.abs_diff(entered.0) as f32,
                    metres: self.lane_metres(entered),
                    end: network[exit].line.ends()[1].truncate().as_vec2(),
                }
            }));
        }
        hops
    }

    /// Whether every lane that a hop drives in is open now.
    #[inline]
    pub(super) fn is_open(&self, hop: &Hop) -> bool {
        let [low, high] = [hop.entered.min(hop.exit), hop.entered.max(hop.exit)];
        (low.0..high.0 + 1).all(|lane| self.may_use(TrackId(lane)))
    }
}

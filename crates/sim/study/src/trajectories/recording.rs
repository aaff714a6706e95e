//! People's trajectories, kept in memory.

use std::convert::Infallible;

use flaneur_sim::Simulation;
use glam::DVec3;

use super::{Frames, Subjects};

/// The rows that [`Trajectories`](super::Trajectories) would write, as columns of one length.
#[derive(Clone)]
pub struct Recording {
    sampler: Frames,
    /// The person of each row.
    pub ids: Vec<u64>,
    /// The frame of each row: its time in seconds, times the rate.
    pub frames: Vec<u64>,
    /// The position of the person's feet, in the city's metres.
    pub positions: Vec<DVec3>,
}

impl Recording {
    /// An empty recording at `rate` frames per second. Fails if the rate is out of range.
    pub fn new(rate: f64) -> std::io::Result<Self> {
        let sampler = Frames::new(Subjects::People, rate)?;
        Ok(Self { sampler, ids: Vec::new(), frames: Vec::new(), positions: Vec::new() })
    }

    /// Its frames per second.
    pub fn rate(&self) -> f64 {
        self.sampler.rate
    }

    /// Adds the frames that are due. Call it once at each tick's time.
    pub fn record(&mut self, simulation: &Simulation) {
        let Ok(()) = self.sampler.sample::<Infallible>(simulation, |row| {
            self.ids.push(row.id);
            self.frames.push(row.frame);
            self.positions.push(row.position);
            Ok(())
        });
    }
}

//! Saving a run and resuming it. Only what changes is saved; the rest is made again from the inputs,
//! which must be the same.

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Simulation, TICK};
use crate::{Error, Scenario, demand, roads};

/// Raise this with any change to the state or to a run's measurements, or to what their indices
/// name. Runs that were saved before are then walked again, and not misread.
const LAYOUT: u32 = 2;

type Saved =
    (u64, u64, flaneur_crowd::State, demand::State, Option<(flaneur_traffic::State, roads::State)>);

impl Simulation {
    /// Its state, for [`resume`](Self::resume).
    #[doc(hidden)]
    pub fn checkpoint(&self) -> Vec<u8> {
        let roads = self.roads.as_ref().map(|roads| (roads.traffic.state(), &roads.state));
        let saved = (self.fingerprint(), self.ticks, self.crowd.state(), &self.demand.state, roads);
        let mut bytes = postcard::to_extend(&saved, Vec::new()).expect("the state is plain data");
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// Goes on from a checkpoint, to the same result as the run that it was taken from. This must
    /// be a new simulation of the same city with the same options.
    #[doc(hidden)]
    pub fn resume(mut self, checkpoint: &[u8]) -> Result<Self, Error> {
        let whole = checkpoint
            .split_last_chunk()
            .filter(|(body, sum)| xxh3_64(body).to_le_bytes() == **sum);
        let (body, _) = whole.ok_or(Error::DamagedCheckpoint)?;
        if !self.fits(body) || self.ticks > 0 {
            return Err(Error::OtherCheckpoint);
        }
        let (_, ticks, crowd, demand, roads): Saved =
            postcard::from_bytes(body).map_err(|_| Error::DamagedCheckpoint)?;
        if let Some(last) = ticks.checked_sub(1) {
            // What these do to the walkers is undone below; what they do to the ground stays.
            self.hold_events(last as f64 * TICK);
            self.keep_time(last - last % self.lights_period.0);
        }
        self.crowd.restore(crowd);
        if let Some((roads, (traffic, state))) = self.roads.as_mut().zip(roads) {
            roads.traffic.restore(traffic);
            roads.state = state;
            roads.show(&mut self.crowd, false);
        }
        // Nothing else moves a wanderer, so they are not saved but walk it all again.
        (0..ticks).for_each(|_| self.step_wanderers());
        (self.demand.state, self.ticks) = (demand, ticks);
        Ok(self)
    }

    /// Whether a checkpoint was taken by this version, of this city with these options.
    #[doc(hidden)]
    pub fn fits(&self, checkpoint: &[u8]) -> bool {
        postcard::from_bytes(checkpoint) == Ok(self.fingerprint())
    }

    /// A digest of the plan and the options, which saved runs hold, so it is the same in every
    /// version. A field that is added to plans or scenarios does not change it, since files leave
    /// out what has its default.
    #[doc(hidden)]
    pub fn digest_of_inputs(&self) -> u64 {
        let (options, mut hash) = (&self.options, Xxh3::new());
        let mut scenario =
            Scenario { seconds: None, city: String::new(), ..Scenario::clone(&options.scenario) };
        scenario.sources.append(&mut scenario.rows_for_digest);
        hash.update(scenario.to_ron().as_bytes());
        let wandering = (options.wanderers > 0).then_some((options.wanderers, options.wandering));
        let counts = (options.people, options.vehicles, options.seed, wandering);
        hash.update(format!("{counts:?}").as_bytes());
        hash.update(self.city().plan().text_for_digests().as_bytes());
        hash.digest()
    }

    /// A digest of all that a checkpoint leaves out: the inputs, and what this version makes of them.
    fn fingerprint(&self) -> u64 {
        let mut hash = Xxh3::with_seed(self.digest_of_inputs());
        hash.update(format!("{:?}", (env!("CARGO_PKG_VERSION"), LAYOUT, self.doors())).as_bytes());
        // The digest of the inputs leaves out these details.
        let zones: Vec<_> = self.city().plan().zones().map(|(_, zone)| &zone.role).collect();
        hash.update(format!("{zones:?}{:?}", self.options.scenario.rows).as_bytes());
        for corner in self.city().regions().iter().flat_map(|it| it.polygon.rings().flatten()) {
            hash.update(corner.to_array().map(f64::to_le_bytes).as_flattened());
        }
        hash.digest()
    }
}

//! Saving a run and resuming it. Only what changes is saved; the rest is made again from the inputs,
//! which must be the same.

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Options, Simulation};
use crate::{Error, Scenario, TICK, WanderStrategy, demand, roads};

/// Raise this with any change to the state or to a run's measurements, or to what their indices
/// name. Older saved runs are then simulated again, and not misread.
const LAYOUT: u32 = 10;

/// The fingerprint, the ticks so far, the world, and the progress of the demand.
type Saved<'a> = (u64, u64, &'a [u8], demand::State, Option<roads::State>);

impl Options {
    /// How the wanderers steer, as the digests in stored runs and sweeps spell it. It must not change.
    #[doc(hidden)]
    pub fn wandering_for_digests(&self) -> String {
        let is_next_step = self.wander_strategy == WanderStrategy::NextStep;
        let strategy = if is_next_step { "NextStep" } else { "LookAhead(10)" };
        format!("Wandering {{ strategy: {strategy}, spacing: Some(0.3), seed: 0 }}")
    }

    /// The numbers that digests hold. Stored runs depend on this exact text.
    fn counts_for_digests(&self) -> String {
        let text =
            |value: Option<String>| value.map_or("None".to_owned(), |it| format!("Some({it})"));
        let [people, vehicles] =
            [self.people, self.vehicles].map(|it| text(it.map(|it| it.to_string())));
        let wanderers = format!("({}, {})", self.wanderers, self.wandering_for_digests());
        let wanderers = text((self.wanderers > 0).then_some(wanderers));
        format!("({people}, {vehicles}, {}, {wanderers})", self.seed)
    }
}

impl Simulation {
    /// Its state, for [`resume`](Self::resume).
    #[doc(hidden)]
    pub fn checkpoint(&self) -> Vec<u8> {
        let (world, roads) = (self.world.save(), self.roads.as_ref().map(|roads| &roads.state));
        let saved = (self.fingerprint(), self.world.steps(), world, &self.demand.state, roads);
        let mut bytes = postcard::to_extend(&saved, Vec::new()).expect("the state is plain data");
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// Continues from a checkpoint, to the same result as the run that it was taken from. `self`
    /// must be a new simulation of the same city with the same options. Fails if it is not, or if
    /// the checkpoint is damaged.
    #[doc(hidden)]
    pub fn resume(mut self, checkpoint: &[u8]) -> Result<Self, Error> {
        let whole = checkpoint
            .split_last_chunk()
            .filter(|(body, sum)| xxh3_64(body).to_le_bytes() == **sum);
        let (body, _) = whole.ok_or(Error::DamagedCheckpoint)?;
        if !self.fits(body) || self.world.steps() > 0 {
            return Err(Error::OtherCheckpoint);
        }
        let (_, ticks, world, demand, roads): Saved =
            postcard::from_bytes(body).map_err(|_| Error::DamagedCheckpoint)?;
        if let Some(last) = ticks.checked_sub(1) {
            // Replay the events for their effect on the demand. Restoring the world overwrites the
            // rest.
            self.play_timeline(last as f64 * TICK);
        }
        self.world.restore(world).map_err(|_| Error::OtherCheckpoint)?;
        self.demand.state = demand;
        self.roads.iter_mut().zip(roads).for_each(|(roads, state)| roads.state = state);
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
        let mut hash = self.hash_options();
        hash.update(self.city().plan().text_for_digests().as_bytes());
        hash.digest()
    }

    /// Like [`digest_of_inputs`](Self::digest_of_inputs), with the plan's source in place of the
    /// plan, so that it outlasts a change of the importer. `None` if the plan has no source.
    #[doc(hidden)]
    pub fn digest_of_sources(&self) -> Option<u64> {
        let mut hash = self.hash_options();
        hash.update(&self.city().plan().source()?.digest.to_le_bytes());
        Some(hash.digest())
    }

    fn hash_options(&self) -> Xxh3 {
        let (options, mut hash) = (&self.options, Xxh3::new());
        let mut scenario =
            Scenario { seconds: None, city: String::new(), ..Scenario::clone(&options.scenario) };
        scenario.sources.append(&mut scenario.rows_for_digest);
        hash.update(scenario.text_for_digests().as_bytes());
        hash.update(options.counts_for_digests().as_bytes());
        hash
    }

    /// A digest of all that a checkpoint leaves out: the inputs, and what this version makes of them.
    fn fingerprint(&self) -> u64 {
        let mut hash = Xxh3::with_seed(self.digest_of_inputs());
        hash.update(format!("{:?}", (env!("CARGO_PKG_VERSION"), LAYOUT, self.doors())).as_bytes());
        hash.update(&[u8::from(self.options.vehicle_demand.is_some())]);
        // The digest of the inputs leaves out these details.
        let zones: Vec<_> = self.city().plan().zones().map(|(_, zone)| &zone.role).collect();
        hash.update(format!("{zones:?}{:?}", self.options.scenario.rows).as_bytes());
        for corner in self.city().regions().iter().flat_map(|it| it.polygon.rings().flatten()) {
            hash.update(corner.to_array().map(f64::to_le_bytes).as_flattened());
        }
        hash.digest()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counts_are_spelt_as_in_stored_runs() {
        let mut options = Options { people: Some(5), seed: 7, ..Options::default() };
        assert_eq!(options.counts_for_digests(), "(Some(5), None, 7, None)");
        options.wanderers = 3;
        let wandering = "Wandering { strategy: LookAhead(10), spacing: Some(0.3), seed: 0 }";
        assert_eq!(
            options.counts_for_digests(),
            format!("(Some(5), None, 7, Some((3, {wandering})))")
        );
    }
}

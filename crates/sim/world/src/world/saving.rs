//! Saves, restores and hashes a world's state.

use flaneur_crowd::SavedCrowd;
use xxhash_rust::xxh3::xxh3_64;

use super::{Commands, State, World};
use crate::Error;

fn to_bytes(value: impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(&value).expect("the state is plain data")
}

impl World {
    /// A digest of all state that can affect a later step. Two worlds in one city that agree in it
    /// agree to the bit. It reads everyone, so it is not for every step of a large crowd.
    pub fn state_hash(&self) -> u64 {
        let traffic = self.traffic.get().map(|traffic| traffic.state());
        let Commands { has_newcomers, people_to_remove, vehicles_to_remove, obstacles } =
            &self.commands;
        let placed = self.navigation().surface().obstacles().map(|(id, it)| (id, Some(it)));
        let obstacles = placed.chain(obstacles.iter().map(|(&id, it)| (id, it.as_ref())));
        let obstacles: Vec<_> =
            obstacles.map(|(id, it)| (id, it.map(|it| (&it.outline, it.level)))).collect();
        let commands = (has_newcomers, people_to_remove, vehicles_to_remove);
        xxh3_64(&to_bytes((&self.state, self.crowd.state_hash(), traffic, obstacles, commands)))
    }

    /// Its state, for [`restore`](Self::restore) in the same version of Flaneur. The city, the exits
    /// and the obstacles are not in it.
    #[doc(hidden)]
    pub fn save(&self) -> Vec<u8> {
        let traffic = self.traffic.get().map(|traffic| traffic.state());
        let Commands { has_newcomers, people_to_remove, vehicles_to_remove, .. } = &self.commands;
        let commands = (has_newcomers, people_to_remove, vehicles_to_remove);
        to_bytes((
            self.navigation().surface().revision(),
            &self.state,
            self.crowd.save(),
            traffic,
            commands,
        ))
    }

    /// Takes on the state of a world that was made in the same way. It fails if that world has had
    /// an obstacle or an edit, since its triangles are then numbered differently.
    #[doc(hidden)]
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), Error> {
        type Saved<C> = (u64, State, SavedCrowd, Option<flaneur_traffic::State>, C);
        let (
            revision,
            state,
            crowd,
            traffic,
            (has_newcomers, people_to_remove, vehicles_to_remove),
        ): Saved<_> = postcard::from_bytes(bytes).map_err(|_| Error::OtherState)?;
        if revision > 0 || self.navigation().surface().revision() > 0 || state.obstacles_added > 0 {
            return Err(Error::OtherState);
        }
        // What these two do to the people is undone below; what they do to the ground stays.
        self.close_like(&state.closed);
        state.signal_time.into_iter().for_each(|time| self.set_signals(time));
        self.crowd.restore(crowd);
        if let Some(saved) = traffic {
            let traffic = self.traffic_mut().0;
            traffic.restore(saved);
            let footprints = traffic.footprints(false);
            self.crowd.set_vehicles(footprints);
        }
        self.state = state;
        self.commands =
            Commands { has_newcomers, people_to_remove, vehicles_to_remove, ..Commands::default() };
        Ok(())
    }
}

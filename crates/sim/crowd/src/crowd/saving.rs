//! Saves, restores and hashes all that a crowd carries from one step to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

use flaneur_nav::Congestion;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Crowd, State};
use crate::Walker;
use crate::passages::PassageId;

/// What [`Crowd::save`] has serialised.
#[derive(Deserialize)]
#[doc(hidden)]
pub struct SavedCrowd(State, Vec<Walker>, Congestion, BTreeMap<PassageId, u32>, Vec<bool>);

fn hash_of(value: impl Serialize) -> u64 {
    xxh3_64(&postcard::to_stdvec(&value).expect("the state is plain data"))
}

fn hashes_of(items: &[impl Serialize + Sync]) -> Vec<u64> {
    /// The items that one task hashes.
    const CHUNK: usize = 1024;
    items.par_chunks(CHUNK).map(hash_of).collect()
}

#[doc(hidden)]
impl Crowd {
    /// Its state, which deserialises as a [`SavedCrowd`].
    pub fn save(&self) -> impl Serialize {
        (
            &self.state,
            &self.newcomers,
            self.navigation.congestion(),
            &self.exits.queues,
            &self.exits.closed,
        )
    }

    /// Takes on the state of a crowd that had the same surface, exits and closed ground.
    pub fn restore(
        &mut self,
        SavedCrowd(state, newcomers, congestion, queues, closed): SavedCrowd,
    ) {
        Arc::make_mut(&mut self.navigation).set_congestion(congestion);
        (self.state, self.exits.queues, self.exits.closed) = (state, queues, closed);
        (self.newcomers, self.claimed, self.places) = Default::default();
        self.slots = self.state.walkers.iter().map(|walker| (walker.id, walker.slot)).collect();
        newcomers.into_iter().for_each(|walker| self.add_newcomer(walker));
        if self.state.passages.log.is_some() {
            self.count_passages();
        }
        self.clear_device();
    }

    /// A digest of all state that can affect a later step. Counting the passages does not change it.
    pub fn state_hash(&self) -> u64 {
        // No `..` here, so that a new field cannot be forgotten.
        let State {
            walkers,
            rows: _,
            journeys,
            progress,
            free_slots,
            services,
            passages,
            parties,
            route_queue,
            red,
            has_new_closures,
            congestion_updates,
            added,
            steps,
        } = &self.state;
        // Counting adds passages, so they are named by their position and not by their id.
        let passage = |id: &PassageId| &self.exits.passages[*id];
        let limiters =
            passages.limiters.iter().filter(|(id, _)| passage(id).is_limited(self.capacity));
        let limiters: Vec<_> =
            limiters.map(|(id, limiter)| (passage(id).spot.at, limiter)).collect();
        let queues: Vec<_> =
            self.exits.queues.iter().map(|(id, people)| (passage(id).spot.at, people)).collect();
        hash_of((
            [
                hashes_of(walkers),
                hashes_of(&self.newcomers),
                hashes_of(journeys),
                hashes_of(progress),
            ],
            (
                free_slots,
                services,
                limiters,
                queues,
                parties,
                route_queue,
                red,
                has_new_closures,
                congestion_updates,
                added,
                steps,
            ),
            (self.navigation.congestion(), self.exits.definition()),
        ))
    }
}

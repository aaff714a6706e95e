//! Whether a flow's people can get where they are going.

use flaneur_crowd::{Crowd, End, Trip};
use flaneur_nav::{Spot, Temperament};

use super::flow::{Flow, Ground, TRIES};
use crate::chance::Chance;

impl Flow {
    /// Says where, if anywhere, some of its people cannot get to while all is open. `leads_to` is
    /// the words for its end.
    pub(super) fn check_ways(&self, crowd: &Crowd, leads_to: &str) -> Result<(), String> {
        let surface = crowd.navigation().surface();
        let mut chance = Chance::new(0, 0, 0);
        let mut samples = |ground: &Ground| -> Vec<Spot> {
            (0..TRIES).filter_map(|_| ground.spot(surface, &mut chance)).collect()
        };
        let (origins, stops) = (
            samples(&self.origin),
            self.stops.iter().map(|stop| samples(&stop.0)).collect::<Vec<_>>(),
        );
        let mut kinds: Vec<_> = self.cast.temperaments().collect();
        kinds.sort_by_key(|(_, temperament)| temperament.step_free);
        kinds.dedup_by_key(|(_, temperament)| temperament.step_free);
        for (profile, temperament) in kinds {
            let whom = if temperament.step_free {
                format!(" without steps, as the profile {profile:?} needs")
            } else {
                String::new()
            };
            let mut starts = &origins;
            for (number, spots) in (1..).zip(&stops) {
                if !starts
                    .iter()
                    .zip(spots)
                    .any(|(&from, &to)| has_way(crowd, from, End::Spot(to), temperament))
                {
                    return Err(format!("its stop {number} cannot be reached{whom}"));
                }
                starts = spots;
            }
            if self.end.is_some_and(|end| {
                !starts.iter().any(|&from| has_way(crowd, from, end, temperament))
            }) {
                return Err(match leads_to {
                    "" => format!("no exit can be reached from it{whom}"),
                    names => format!("the exit {names} cannot be reached from it{whom}"),
                });
            }
        }
        Ok(())
    }
}

fn has_way(crowd: &Crowd, from: Spot, end: End, temperament: Temperament) -> bool {
    Trip::plan(crowd, from, Vec::new(), end, temperament).is_some()
}

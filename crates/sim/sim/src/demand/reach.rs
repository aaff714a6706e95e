//! Whether a flow's people can get where they are going.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use flaneur_world::walking::Spot;
use flaneur_world::{Goal, Temperament, World};

use super::flow::{Flow, Ground, TRIES};
use crate::rng::Rng;

impl Flow {
    /// All that its ways depend on, so that flows with equal keys need one check. `goal` names its
    /// goal. Flows share the ground of a place, so that is known by its address.
    pub(super) fn ways_key(&self, goal: &str) -> impl Hash + Eq + use<> {
        let stops = self.stops.iter().map(|stop| &stop.0);
        let grounds: Vec<_> = std::iter::once(&self.origin).chain(stops).map(Arc::as_ptr).collect();
        let needs = self.profile_mix.temperaments().map(|(_, it)| (it.step_free, it.clearance()));
        (grounds, goal.to_owned(), needs.collect::<BTreeSet<_>>())
    }

    /// Checks that every profile can reach the stops and the goal while nothing is closed. The
    /// error says what cannot be reached. `leads_to` names the goal in it.
    pub(super) fn check_ways(&self, world: &World, leads_to: &str) -> Result<(), String> {
        let surface = world.navigation().surface();
        let mut rng = Rng::new(0, 0, 0);
        let mut samples = |ground: &Ground| -> Vec<Spot> {
            (0..TRIES).filter_map(|_| ground.spot(surface, &mut rng)).collect()
        };
        let (origins, stops) = (
            samples(&self.origin),
            self.stops.iter().map(|stop| samples(&stop.0)).collect::<Vec<_>>(),
        );
        let mut kinds: Vec<_> = self.profile_mix.temperaments().collect();
        let needs = |it: Temperament| (it.step_free, it.clearance());
        kinds.sort_by_key(|&(_, temperament)| needs(temperament));
        kinds.dedup_by_key(|&mut (_, temperament)| needs(temperament));
        for (profile, temperament) in kinds {
            let whom = restrictions(profile, temperament);
            let mut starts = &origins;
            for (number, spots) in (1..).zip(&stops) {
                if !starts
                    .iter()
                    .zip(spots)
                    .any(|(&from, &to)| has_way(world, from, Goal::Spot(to), temperament))
                {
                    let goal = spots.first().map_or(Goal::Stay, |&it| Goal::Spot(it));
                    let found = nearest_break(world, starts.first(), goal, temperament);
                    return Err(format!("its stop {number} cannot be reached{whom}{found}"));
                }
                starts = spots;
            }
            if let Some(goal) = self.goal
                && !starts.iter().any(|&from| has_way(world, from, goal, temperament))
            {
                let found = nearest_break(world, starts.first(), goal, temperament);
                return Err(match leads_to {
                    "" => format!("no exit can be reached from it{whom}{found}"),
                    names => format!("the exit {names} cannot be reached from it{whom}{found}"),
                });
            }
        }
        Ok(())
    }
}

/// Describes what a profile needs of a way, for an error message.
fn restrictions(profile: &str, temperament: Temperament) -> String {
    let width = temperament.clearance().metres();
    match (temperament.step_free, width > 0.0) {
        (false, false) => String::new(),
        (true, false) => format!(" without steps, as the profile {profile:?} needs"),
        (false, true) => format!(" by a way {width} m wide, as the profile {profile:?} needs"),
        (true, true) => {
            format!(" without steps, as the profile {profile:?} needs, by a way {width} m wide")
        }
    }
}

/// The end of an error message that says where a way breaks. It is empty if that is not known.
pub(crate) fn nearest_break(
    world: &World,
    from: Option<&Spot>,
    goal: Goal,
    temperament: Temperament,
) -> String {
    let found = from.and_then(|&from| world.nearest_break(from, goal, temperament));
    found.map(|it| format!("; {it}")).unwrap_or_default()
}

fn has_way(world: &World, from: Spot, goal: Goal, temperament: Temperament) -> bool {
    world.plan_trip(from, Vec::new(), goal, temperament).is_some()
}

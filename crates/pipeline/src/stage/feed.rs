//! Turns a simulation's snapshots into the people of any moment between them.

use std::f32::consts::{PI, TAU};

use flaneur_render::Person;
use flaneur_sim::Snapshot;

/// A figure turns to a new heading with this time constant, which hides the jostling of a crowd.
const TURN_TIME_S: f64 = 0.2;

/// Everybody at the last two snapshots.
#[derive(Clone, Debug, Default)]
pub struct Feed {
    times: [f64; 2],
    /// In the order of their ids.
    people: Vec<[Person; 2]>,
}

impl Feed {
    /// The simulated time of the last snapshot.
    pub fn time(&self) -> f64 {
        self.times[1]
    }

    /// Takes the next snapshot.
    pub fn push(&mut self, snapshot: &Snapshot) {
        let elapsed = snapshot.time - self.time();
        let turned = 1.0 - (-elapsed / TURN_TIME_S).exp() as f32;
        let mut known = self.people.iter().map(|[_, last]| last).peekable();
        let follow = |seen: &flaneur_sim::Person| {
            let mut now = Person::standing(seen.id.into(), seen.position);
            (now.heading, now.speed) = (seen.heading.to_angle(), seen.speed);
            while known.next_if(|last| last.id < now.id).is_some() {}
            let Some(&last) = known.next_if(|last| last.id == now.id) else { return [now; 2] };
            now.heading =
                last.heading + ((now.heading - last.heading + PI).rem_euclid(TAU) - PI) * turned;
            now.walked = last.walked + last.position.distance(now.position) as f32;
            [last, now]
        };
        self.people = snapshot.people.iter().map(follow).collect();
        self.times = [self.time(), snapshot.time];
    }

    /// The people at a time between the last two snapshots, in the order of their ids.
    pub fn people_at(&self, time: f64) -> Vec<Person> {
        let [from, to] = self.times;
        let share = if to > from { ((time - from) / (to - from)).clamp(0.0, 1.0) } else { 1.0 };
        let mix = |a: f32, b: f32| a + (b - a) * share as f32;
        let between = |[last, next]: &[Person; 2]| {
            let mut person = *next;
            person.position = last.position.lerp(next.position, share);
            (person.heading, person.speed) =
                (mix(last.heading, next.heading), mix(last.speed, next.speed));
            person.walked = mix(last.walked, next.walked);
            person
        };
        self.people.iter().map(between).collect()
    }
}

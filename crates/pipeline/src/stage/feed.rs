//! Turns a simulation's snapshots into the people of any moment between them.

use std::collections::VecDeque;
use std::f32::consts::{PI, TAU};

use flaneur_character::Kind;
use flaneur_render::{Person, Prop};
use flaneur_sim::{Legend, Light, Snapshot, Vehicle};

use super::traffic;

/// A figure takes up a new heading or pace with this time constant, which hides the jostling of a crowd.
const SMOOTHING_S: f64 = 0.2;
/// The time it takes to sit down or get up.
const SITTING_DOWN_S: f32 = 0.8;
/// A feed that remembers keeps about this many people in all its moments, which is some 250 MB.
const REMEMBERED_PEOPLE: usize = 2_000_000;
/// Old moments are thinned out until they are this far apart, and then dropped.
const WIDEST_GAP_S: f64 = 1.0;
/// No vehicle drives as fast as this.
const FASTEST_M_S: f64 = 70.0;

#[derive(Clone, Debug)]
struct Moment {
    snapshot: Snapshot,
    /// In the order of their ids.
    people: Vec<Person>,
}

/// Everybody at the last two snapshots, or at as many as fit in memory.
#[derive(Clone, Debug, Default)]
pub struct Feed {
    moments: VecDeque<Moment>,
    /// How many people it may hold in all.
    room: usize,
}

impl Feed {
    /// A feed that keeps the past, for rewinding.
    pub fn remembering() -> Self {
        Self { room: REMEMBERED_PEOPLE, ..Self::default() }
    }

    /// The simulated time of the last snapshot.
    pub fn time(&self) -> f64 {
        self.moments.back().map_or(0.0, |it| it.snapshot.time)
    }

    /// The simulated time of the earliest that it still has.
    pub fn start(&self) -> f64 {
        self.moments.front().map_or(0.0, |it| it.snapshot.time)
    }

    /// Takes the next snapshot. One that is no later than the last is ignored.
    pub fn push(&mut self, snapshot: &Snapshot) {
        let elapsed = snapshot.time - self.time();
        if elapsed <= 0.0 && !self.moments.is_empty() {
            return;
        }
        let kind = |name: &&str| {
            Kind::NAMED.iter().find(|it| it.0 == *name).map_or(Kind::Adult, |it| it.1)
        };
        let kinds: Vec<Kind> = Legend::BUILT_IN_PROFILES.iter().map(kind).collect();
        let taken_up = 1.0 - (-elapsed / SMOOTHING_S).exp() as f32;
        let mut earlier = finder(self.moments.back().map_or(&[], |it| &it.people));
        let follow = |seen: &flaneur_sim::Person| {
            let mut now = Person::standing(seen.id.into(), seen.position);
            now.kind = kinds.get(usize::from(seen.profile)).copied().unwrap_or_default();
            let (heading, seated) = (seen.heading.to_angle(), f32::from(u8::from(seen.is_seated)));
            let Some(last) = earlier(now.id) else {
                (now.heading, now.gait.speed, now.gait.seated) = (heading, seen.speed, seated);
                return now;
            };
            now.heading =
                last.heading + ((heading - last.heading + PI).rem_euclid(TAU) - PI) * taken_up;
            now.gait = last.gait;
            now.gait.speed += (seen.speed - last.gait.speed) * taken_up;
            let most = elapsed as f32 / SITTING_DOWN_S;
            now.gait.seated += (seated - last.gait.seated).clamp(-most, most);
            // What an escalator or a lift adds to their own speed takes no steps.
            let own = seen.speed.max(now.gait.speed) * elapsed as f32 * 1.2;
            now.gait.advance((last.position.distance(now.position) as f32).min(own));
            now
        };
        let people = snapshot.people.iter().map(follow).collect();
        drop(earlier);
        self.moments.push_back(Moment { snapshot: snapshot.clone(), people });
        self.forget();
    }

    fn forget(&mut self) {
        /// What a moment costs besides its people, counted as people.
        const OVERHEAD: usize = 100;
        let most = self.moments.back().map_or(0, |it| {
            self.room
                / (it.people.len()
                    + it.snapshot.vehicles.len()
                    + it.snapshot.lights.len()
                    + OVERHEAD)
        });
        while self.moments.len() > most.max(if self.room > 0 { 4 } else { 2 }) {
            let time = |index: usize| self.moments[index].snapshot.time;
            let crowded =
                (1..self.moments.len() / 2).find(|&it| time(it + 1) - time(it - 1) <= WIDEST_GAP_S);
            self.moments.remove(crowded.unwrap_or(0));
        }
    }

    /// The moments before and after a time, and how far it is from one to the other.
    fn around(&self, time: f64) -> Option<([&Moment; 2], f64)> {
        let after = self
            .moments
            .partition_point(|it| it.snapshot.time < time)
            .min(self.moments.len().checked_sub(1)?);
        let moments = [&self.moments[after.saturating_sub(1)], &self.moments[after]];
        let [from, to] = moments.map(|it| it.snapshot.time);
        Some((moments, if to > from { ((time - from) / (to - from)).clamp(0.0, 1.0) } else { 1.0 }))
    }

    /// The snapshots before and after a time, and how far it is from one to the other.
    pub fn snapshots_at(&self, time: f64) -> Option<([&Snapshot; 2], f64)> {
        self.around(time).map(|(moments, share)| (moments.map(|it| &it.snapshot), share))
    }

    /// The vehicles at a time, in the order of their ids.
    pub fn vehicles_at(&self, time: f64) -> Vec<Vehicle> {
        let Some(([before, after], share)) = self.snapshots_at(time) else { return Vec::new() };
        // After an edit of the roads the same ids are placed anew, and must not fly there.
        let reach = FASTEST_M_S * (after.time - before.time);
        let between = |next: &Vehicle| {
            let found = before.vehicles.binary_search_by_key(&next.id, |it| it.id);
            let (last, mut vehicle) = (found.map_or(next, |it| &before.vehicles[it]), next.clone());
            let pairs = vehicle.sections.iter_mut().zip(&last.sections);
            for (section, last) in pairs.filter(|(a, b)| a.position.distance(b.position) < reach) {
                section.position = last.position.lerp(section.position, share);
                section.heading =
                    last.heading.lerp(section.heading, share as f32).normalize_or(section.heading);
                section.grade = last.grade + (section.grade - last.grade) * share as f32;
            }
            vehicle
        };
        after.vehicles.iter().map(between).collect()
    }

    /// The vehicles and signal heads at a time, as a [`Stage`](super::Stage) can draw them.
    pub fn props_at(&self, time: f64) -> Vec<Prop> {
        let vehicles = self.vehicles_at(time);
        let sections = vehicles.iter().flat_map(|it| traffic::sections(it, time));
        sections.chain(self.lights_at(time).iter().map(traffic::head)).collect()
    }

    pub(super) fn lights_at(&self, time: f64) -> &[Light] {
        self.snapshots_at(time).map_or(&[], |([_, after], _)| &after.lights)
    }

    /// The people at a time, in the order of their ids.
    pub fn people_at(&self, time: f64) -> Vec<Person> {
        let Some(([before, after], share)) = self.around(time) else { return Vec::new() };
        let mut earlier = finder(&before.people);
        let between = |next: &Person| {
            let (last, mut person) = (earlier(next.id).unwrap_or(next), *next);
            person.position = last.position.lerp(next.position, share);
            person.heading = last.heading + (next.heading - last.heading) * share as f32;
            person.gait = last.gait.lerp(&next.gait, share as f32);
            person
        };
        after.people.iter().map(between).collect()
    }
}

/// Finds people in a list that is in the order of their ids, when they are asked for in that order.
fn finder<'a>(people: &'a [Person]) -> impl FnMut(u64) -> Option<&'a Person> {
    let mut rest = people.iter().peekable();
    move |id| {
        while rest.next_if(|it| it.id < id).is_some() {}
        rest.next_if(|it| it.id == id)
    }
}

//! Buffers a simulation's snapshots, and interpolates people and vehicles between them.

use std::collections::VecDeque;

use flaneur_character::Kind;
use flaneur_gpu::Gpu;
use flaneur_render::{GpuPeople, Person, Prop, Smoothing};
use flaneur_sim::{DeviceWalkers, Legend, Light, Snapshot, Vehicle};
use glam::DVec3;

use crate::gpu_crowd::GpuCrowd;
use crate::{LocalHeightMap, traffic};

/// How many of the latest keyframes stay on the GPU. The simulation runs ahead of what is shown.
const KEYFRAMES_ON_GPU: usize = 5;
/// The people that a buffer with history holds over all its keyframes: about 250 MB.
const HISTORY_PEOPLE: usize = 2_000_000;
/// Old keyframes are thinned out until they are this many seconds apart, and then dropped.
const MAX_GAP_S: f64 = 1.0;
/// An upper bound on a vehicle's speed, in m/s. A faster jump is not interpolated.
const MAX_VEHICLE_SPEED: f64 = 70.0;

#[derive(Clone, Debug)]
struct Keyframe {
    snapshot: Snapshot,
    /// Sorted by id.
    people: Vec<Person>,
    gpu_crowd: Option<GpuCrowd>,
}

/// The last two snapshots or, with history, as many as fit in a memory budget.
#[derive(Clone, Debug, Default)]
pub struct SnapshotBuffer {
    keyframes: VecDeque<Keyframe>,
    /// The most people to hold over all keyframes. Zero keeps no history.
    capacity: usize,
    /// If this is set, only the people on that level are returned.
    pub level: Option<i8>,
}

impl SnapshotBuffer {
    /// Creates a buffer that keeps past snapshots, for rewinding.
    pub fn with_history() -> Self {
        Self { capacity: HISTORY_PEOPLE, ..Self::default() }
    }

    /// The simulated time of the latest snapshot, in seconds.
    pub fn time(&self) -> f64 {
        self.keyframes.back().map_or(0.0, |it| it.snapshot.time)
    }

    /// The simulated time of the earliest snapshot that is still held, in seconds.
    pub fn start(&self) -> f64 {
        self.keyframes.front().map_or(0.0, |it| it.snapshot.time)
    }

    /// Adds a snapshot. It is ignored unless it is later than the latest one.
    pub fn push(&mut self, snapshot: &Snapshot) {
        self.push_with(snapshot, None);
    }

    /// Like [`push`](Self::push), with the same tick's walkers if they are on a GPU.
    pub fn push_with(&mut self, snapshot: &Snapshot, walkers: Option<DeviceWalkers>) {
        let elapsed = snapshot.time - self.time();
        if elapsed <= 0.0 && !self.keyframes.is_empty() {
            return;
        }
        let kind = |name: &&str| {
            Kind::NAMED.iter().find(|it| it.0 == *name).map_or(Kind::Adult, |it| it.1)
        };
        let kinds: Vec<Kind> = Legend::BUILT_IN_PROFILES.iter().map(kind).collect();
        let smoothing = Smoothing::over(elapsed);
        let mut earlier = sorted_lookup(self.keyframes.back().map_or(&[], |it| &it.people));
        let follow = |seen: &flaneur_sim::Person| {
            let mut now = Person::standing(seen.id.into(), seen.position);
            now.kind = kinds.get(usize::from(seen.profile)).copied().unwrap_or_default();
            (now.heading, now.gait.speed) = (seen.heading.to_angle(), seen.speed);
            now.gait.seated = f32::from(u8::from(seen.is_seated));
            earlier(now.id).map_or(now, |last| smoothing.apply(last, &now))
        };
        let people = snapshot.people.iter().map(follow).collect();
        drop(earlier);
        let last = self.keyframes.back().and_then(|it| it.gpu_crowd.as_ref());
        let gpu_crowd = walkers.and_then(|it| GpuCrowd::following(last, it, smoothing));
        self.keyframes.push_back(Keyframe { snapshot: snapshot.clone(), people, gpu_crowd });
        if let Some(old) = self.keyframes.iter_mut().nth_back(KEYFRAMES_ON_GPU) {
            old.gpu_crowd = None;
        }
        self.trim_history();
    }

    fn trim_history(&mut self) {
        /// The fixed cost of a keyframe, in units of one person's memory.
        const OVERHEAD: usize = 100;
        let most = self.keyframes.back().map_or(0, |it| {
            self.capacity
                / (it.people.len()
                    + it.snapshot.vehicles.len()
                    + it.snapshot.lights.len()
                    + OVERHEAD)
        });
        while self.keyframes.len() > most.max(if self.capacity > 0 { 4 } else { 2 }) {
            let time = |index: usize| self.keyframes[index].snapshot.time;
            let crowded =
                (1..self.keyframes.len() / 2).find(|&it| time(it + 1) - time(it - 1) <= MAX_GAP_S);
            self.keyframes.remove(crowded.unwrap_or(0));
        }
    }

    /// Returns the indices of the keyframes before and after `time`, and the interpolation factor
    /// between them.
    fn around(&self, time: f64) -> Option<([usize; 2], f64)> {
        let after = self
            .keyframes
            .partition_point(|it| it.snapshot.time < time)
            .min(self.keyframes.len().checked_sub(1)?);
        let keyframes = [after.saturating_sub(1), after];
        let [from, to] = keyframes.map(|it| self.keyframes[it].snapshot.time);
        Some((
            keyframes,
            if to > from { ((time - from) / (to - from)).clamp(0.0, 1.0) } else { 1.0 },
        ))
    }

    /// Returns the snapshots before and after `time`, and the interpolation factor from 0 to 1.
    pub fn snapshots_at(&self, time: f64) -> Option<([&Snapshot; 2], f64)> {
        self.around(time)
            .map(|(moments, fraction)| (moments.map(|it| &self.keyframes[it].snapshot), fraction))
    }

    /// The vehicles at `time`, sorted by id.
    pub fn vehicles_at(&self, time: f64) -> Vec<Vehicle> {
        let Some(([before, after], fraction)) = self.snapshots_at(time) else { return Vec::new() };
        // After a road edit the same ids are placed elsewhere, and must not fly there.
        let reach = MAX_VEHICLE_SPEED * (after.time - before.time);
        let between = |next: &Vehicle| {
            let found = before.vehicles.binary_search_by_key(&next.id, |it| it.id);
            let (last, mut vehicle) = (found.map_or(next, |it| &before.vehicles[it]), next.clone());
            let pairs = vehicle.sections.iter_mut().zip(&last.sections);
            for (section, last) in pairs.filter(|(a, b)| a.position.distance(b.position) < reach) {
                section.position = last.position.lerp(section.position, fraction);
                section.heading = last
                    .heading
                    .lerp(section.heading, fraction as f32)
                    .normalize_or(section.heading);
                section.grade = last.grade + (section.grade - last.grade) * fraction as f32;
            }
            vehicle
        };
        after.vehicles.iter().map(between).collect()
    }

    /// The vehicles and signal heads at `time`, as props that a [`Scene`](crate::Scene) has meshes
    /// for.
    pub fn props_at(&self, time: f64) -> Vec<Prop> {
        let vehicles = self.vehicles_at(time);
        let sections = vehicles.iter().flat_map(|it| traffic::sections(it, time));
        sections.chain(self.lights_at(time).iter().map(traffic::signal_head)).collect()
    }

    pub(crate) fn lights_at(&self, time: f64) -> &[Light] {
        self.snapshots_at(time).map_or(&[], |([_, after], _)| &after.lights)
    }

    /// The people at `time`, sorted by id.
    pub fn people_at(&self, time: f64) -> Vec<Person> {
        self.people_from(0, time, |feet| feet.z)
    }

    /// Like [`people_at`](Self::people_at), on the floors of `heights`. As on the GPU, the height is
    /// interpolated between the floors under the two keyframes, so nobody jumps at a kerb.
    pub fn people_on_floors_at(&self, time: f64, heights: &LocalHeightMap) -> Vec<Person> {
        self.people_from(0, time, heights.floors())
    }

    /// The people at `time` for a renderer on `gpu`, snapped to the floors of `heights`.
    ///
    /// Returns the people who are already on that GPU, and a list of the others. Only the latest
    /// few keyframes are on the GPU.
    pub fn crowd_at(
        &mut self,
        time: f64,
        gpu: &Gpu,
        heights: &LocalHeightMap,
    ) -> (Option<GpuPeople>, Vec<Person>) {
        let (gpu_people, count) = self.gpu_people_at(time, gpu, heights).unzip();
        (gpu_people, self.people_from(count.unwrap_or(0), time, heights.floors()))
    }

    /// The people at `time` who are on `gpu`, and their number. They are the first entries of
    /// [`people_at`](Self::people_at).
    pub fn gpu_people_at(
        &mut self,
        time: f64,
        gpu: &Gpu,
        heights: &LocalHeightMap,
    ) -> Option<(GpuPeople, usize)> {
        let (keyframes, fraction) = self.around(time).filter(|_| self.level.is_none())?;
        for number in keyframes {
            let Keyframe { people, gpu_crowd, .. } = &mut self.keyframes[number];
            gpu_crowd.as_mut().filter(|it| it.is_on(gpu))?.snap_to_floors(people, heights);
        }
        let [before, after] = keyframes.map(|it| self.keyframes[it].gpu_crowd.as_ref());
        Some((before?.tracks.interpolate(&after?.tracks, fraction), after?.slots.len()))
    }

    /// The people at `time`, skipping the `first` entries. `floor_under` gives their heights.
    fn people_from(
        &self,
        first: usize,
        time: f64,
        mut floor_under: impl FnMut(DVec3) -> f64,
    ) -> Vec<Person> {
        let Some((keyframes, fraction)) = self.around(time) else { return Vec::new() };
        let [before, after] = keyframes.map(|it| &self.keyframes[it]);
        let mut earlier = sorted_lookup(&before.people);
        let mut between = |next: &Person| {
            let (last, mut person) = (earlier(next.id).unwrap_or(next), *next);
            let [from, to] = [last, next].map(|it| it.position.with_z(floor_under(it.position)));
            person.position = from.lerp(to, fraction);
            person.heading = last.heading + (next.heading - last.heading) * fraction as f32;
            person.gait = last.gait.lerp(&next.gait, fraction as f32);
            person
        };
        let people = after.people.iter().zip(&after.snapshot.people).skip(first);
        let shown = people.filter(|(_, seen)| self.level.is_none_or(|level| level == seen.level));
        shown.map(|(person, _)| between(person)).collect()
    }
}

/// Returns a function that looks up people in a list sorted by id. It must be called with ascending
/// ids.
fn sorted_lookup<'a>(people: &'a [Person]) -> impl FnMut(u64) -> Option<&'a Person> {
    let mut rest = people.iter().peekable();
    move |id| {
        while rest.next_if(|it| it.id < id).is_some() {}
        rest.next_if(|it| it.id == id)
    }
}

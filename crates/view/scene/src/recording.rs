//! Records part of a run as an animation for a glTF scene.

use std::collections::BTreeMap;

use flaneur_asset::{Actor, Material, Placement, Scene, Track};
use flaneur_character::{ActorExporter, CharacterInstance, CharacterSet};
use flaneur_render::Prop;
use glam::{DVec2, DVec3, Quat, Vec3};

use crate::{SnapshotBuffer, traffic};

/// The most people and vehicle sections in a recording. A larger file takes too long to open.
const MAX_ACTORS: usize = 5_000;
/// The most keyframes in a recording, over all actors, for the same reason.
const MAX_KEYS: usize = 1_000_000;

/// A recording has grown past its limits.
#[derive(Debug, thiserror::Error)]
#[error("an animation holds {MAX_ACTORS} people and vehicles and {MAX_KEYS} poses at most")]
#[non_exhaustive]
pub struct RecordingTooLong;

fn placed(prop: &Prop) -> Placement {
    Placement { translation: prop.position, rotation: prop.rotation, scale: prop.scale }
}

fn hidden(placement: Placement) -> Placement {
    Placement { scale: Vec3::ZERO, ..placement }
}

/// The frames in which an actor is present: frame number, placement and appearance.
type Frames<T> = Vec<(usize, Placement, T)>;

/// The placement of every person, vehicle and signal, frame by frame.
pub struct Recording {
    character_set: CharacterSet,
    /// The centre and radius of the recorded area, in metres.
    area: Option<(DVec2, f64)>,
    times: Vec<f32>,
    /// Each person's frames, by id.
    people: BTreeMap<u64, Frames<CharacterInstance>>,
    /// Each vehicle section's frames, by vehicle id and section number.
    parts: BTreeMap<(u32, usize), Frames<Prop>>,
    /// By signal head and lit lamps: the frames at which that aspect turns on and off, alternately.
    heads: BTreeMap<(usize, u8), (Prop, Vec<usize>)>,
    keys: usize,
}

impl Recording {
    /// Starts a recording of the circle `area` (centre, radius), or of the whole city for `None`.
    pub fn new(character_set: CharacterSet, area: Option<(DVec2, f64)>) -> Self {
        Self {
            character_set,
            area,
            times: Vec::new(),
            people: BTreeMap::new(),
            parts: BTreeMap::new(),
            heads: BTreeMap::new(),
            keys: 0,
        }
    }

    /// Records the state at simulated `time` as the frame that plays at `second`. `second` must
    /// start at 0 and increase.
    pub fn add(
        &mut self,
        snapshots: &SnapshotBuffer,
        time: f64,
        second: f32,
    ) -> Result<(), RecordingTooLong> {
        let (frame, area) = (self.times.len(), self.area);
        self.times.push(second);
        let is_inside = |at: DVec3| {
            area.is_none_or(|(middle, radius)| at.truncate().distance(middle) <= radius)
        };
        for person in snapshots.people_at(time).into_iter().filter(|it| is_inside(it.position)) {
            let Some(instance) =
                self.character_set.instance(person.id, person.kind, &person.gait, time)
            else {
                continue;
            };
            let (rotation, scale) =
                (Quat::from_rotation_z(person.heading), Vec3::splat(instance.scale));
            let placement = Placement { translation: person.position, rotation, scale };
            self.people.entry(person.id).or_default().push((frame, placement, instance));
            self.keys += 1;
        }
        for vehicle in snapshots
            .vehicles_at(time)
            .into_iter()
            .filter(|it| it.sections.iter().any(|it| is_inside(it.position)))
        {
            for (part, prop) in traffic::sections(&vehicle, time).enumerate() {
                self.parts.entry((vehicle.id.0, part)).or_default().push((
                    frame,
                    placed(&prop),
                    prop,
                ));
                self.keys += 1;
            }
        }
        let lights = snapshots.lights_at(time);
        for (number, light) in lights.iter().enumerate().filter(|it| is_inside(it.1.position)) {
            let head = traffic::signal_head(light);
            self.heads.entry((number, head.lamps)).or_insert((head, Vec::new()));
            for (key, (_, switches)) in self.heads.range_mut((number, 0)..(number + 1, 0)) {
                if (key.1 == head.lamps) != (switches.len() % 2 == 1) {
                    switches.push(frame);
                }
            }
        }
        if self.people.len() + self.parts.len() > MAX_ACTORS || self.keys > MAX_KEYS {
            Err(RecordingTooLong)
        } else {
            Ok(())
        }
    }

    /// The numbers of recorded people and vehicles.
    pub fn counts(&self) -> [usize; 2] {
        [self.people.len(), self.parts.keys().filter(|key| key.1 == 0).count()]
    }

    /// Adds all actors to an asset scene, with one animation named `run`.
    pub fn add_to(&self, scene: &mut Scene) {
        let (mut exporter, mut tracks) = (ActorExporter::new(scene), Vec::new());
        for (id, frames) in &self.people {
            let character = &self.character_set.characters()[frames[0].2.character];
            let mut track = exporter.add_actor(format!("person {id}"), character, &frames[0].2);
            self.for_each_key(frames, |time, placement, instance| {
                character.add_keyframe(&mut track, time, placement, instance)
            });
            tracks.push(track);
        }
        let mut paint = Material::new("vehicle", [1.0; 3]);
        paint.roughness = 0.4;
        let (paint, models, mut meshes) =
            (scene.add_material(paint), traffic::meshes(), BTreeMap::new());
        let mut add_actor = |name: String, prop: &Prop| {
            let (_, model) = models.iter().find(|it| it.0 == prop.mesh)?;
            let mesh = meshes.entry((prop.mesh, prop.tint, prop.lamps));
            let mesh = *mesh.or_insert_with(|| scene.add_mesh(model.to_mesh(prop, paint)));
            let mut track = Track::default();
            track.actor = scene.animated.actors.len();
            scene.animated.actors.push(Actor::Rigid(name, mesh));
            Some(track)
        };
        for (&(id, part), frames) in &self.parts {
            let Some(mut track) = add_actor(format!("vehicle {id}.{part}"), &frames[0].2) else {
                continue;
            };
            self.for_each_key(frames, |time, placement, _| {
                track.times.push(time);
                track.placements.push(placement);
            });
            tracks.push(track);
        }
        // A signal head has one node per aspect, and only one of them is visible at a time.
        for (&(number, lamps), (head, switches)) in &self.heads {
            let Some(mut track) = add_actor(format!("signal {number}.{lamps}"), head) else {
                continue;
            };
            let states = [placed(head), hidden(placed(head))].into_iter().cycle();
            let start = (switches[0] > 0).then_some((0, hidden(placed(head))));
            let keys = start.into_iter().chain(switches.iter().copied().zip(states));
            (track.times, track.placements) =
                keys.map(|(frame, it)| (self.times[frame], it)).unzip();
            tracks.push(track);
        }
        scene.animated.animations.push(("run".into(), tracks));
    }

    /// Calls `key` for each of an actor's keyframes. Keys with zero scale hide the actor while it
    /// is absent.
    fn for_each_key<T>(
        &self,
        frames: &[(usize, Placement, T)],
        mut key: impl FnMut(f32, Placement, &T),
    ) {
        for (index, (frame, placement, more)) in frames.iter().enumerate() {
            if index == 0 && *frame > 0 {
                key(self.times[0], hidden(*placement), more);
            }
            key(self.times[*frame], *placement, more);
            let stays = frames.get(index + 1).is_some_and(|next| next.0 == frame + 1);
            if let Some(&gone) = self.times.get(frame + 1).filter(|_| !stays) {
                key(gone, hidden(*placement), more);
            }
        }
    }
}

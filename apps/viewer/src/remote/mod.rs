//! The viewer in a shared city, where it shows the server's simulation instead of running its own.

mod peers;

use std::sync::Arc;
use std::thread::JoinHandle;

use flaneur_city::{City, CityBuilder};
use flaneur_physics::LooseObject;
use flaneur_plan::Plan;
use flaneur_scene::SnapshotBuffer;
use flaneur_share::{Client, PeerId, Presence, TickState, View};

use crate::Viewer;
use crate::playback::Playback;
pub use peers::{draw_peer_cursor, peer_color, session_status};

pub(crate) struct RemoteSession {
    pub client: Client,
    /// `None` when an editor owns the plan and passes built cities in.
    rebuilder: Option<Rebuilder>,
    /// The previous and the latest tick.
    ticks: [Arc<TickState>; 2],
    pub followed: Option<PeerId>,
    /// Whether the client has been told to wake the window.
    has_waker: bool,
}

/// Builds the city again whenever the plan has changed.
struct Rebuilder {
    plan: Plan,
    is_behind: bool,
    work: Option<JoinHandle<(CityBuilder, Option<Arc<City>>)>>,
    builder: CityBuilder,
}

impl Rebuilder {
    /// Applies remote edits, and returns a newer city when a build has finished. If a plan does not
    /// build, the last city stays and the server reports why.
    fn follow(&mut self, client: &Client) -> Option<Arc<City>> {
        self.is_behind |= !client.receive(&mut self.plan).is_empty();
        let built = self.work.take_if(|work| work.is_finished()).and_then(|work| work.join().ok());
        let city = built.and_then(|(builder, city)| {
            self.builder = builder;
            city
        });
        if self.work.is_none() && std::mem::take(&mut self.is_behind) {
            let (mut builder, plan) = (std::mem::take(&mut self.builder), self.plan.clone());
            self.work = Some(std::thread::spawn(move || {
                let city = builder
                    .build(&plan)
                    .ok()
                    .and_then(|it| flaneur_floors::with_floors(it.into()).ok());
                (builder, city)
            }));
        }
        city
    }
}

impl Viewer {
    /// Joins a shared city and follows the edits of its plan. The viewer's city must be built from
    /// [`Client::plan`].
    pub fn join(&mut self, client: Client) {
        let (plan, builder) = (self.city.plan().clone(), CityBuilder::default());
        self.set_session(Some(client));
        if let Some(session) = &mut self.session {
            session.rebuilder = Some(Rebuilder { plan, is_behind: false, work: None, builder });
        }
    }

    /// Shows a shared city's crowd, objects and peers, or stops for `None`. The caller follows the
    /// plan, and passes its cities to [`Viewer::preview`] or [`Viewer::set_city`].
    pub fn set_session(&mut self, client: Option<Client>) {
        let (rebuilder, ticks, followed, has_waker) = Default::default();
        self.session =
            client.map(|client| RemoteSession { client, rebuilder, ticks, followed, has_waker });
        (self.playback, self.objects, self.paused) = (Playback::idle(), Default::default(), false);
        self.playback.snapshots = SnapshotBuffer::default();
    }

    /// Shows an edited city without restarting the crowd.
    pub fn set_city(&mut self, city: &Arc<City>) {
        self.city = Arc::clone(city);
    }

    /// The point of the city under the pointer. It is tracked only in a remote session.
    pub fn cursor(&self) -> Option<glam::DVec3> {
        self.pointing.cursor
    }

    /// Takes in what the server has sent, and advances the clock between the last two ticks.
    pub(crate) fn receive_remote(&mut self, context: &egui::Context) {
        let Some(session) = &mut self.session else { return };
        if let Some(rebuilder) = &mut session.rebuilder {
            if !std::mem::replace(&mut session.has_waker, true) {
                let context = context.clone();
                session.client.on_message(move || context.request_repaint());
            }
            rebuilder.follow(&session.client).into_iter().for_each(|city| self.city = city);
        }
        let (snapshots, mut fresh) = (&mut self.playback.snapshots, session.client.ticks());
        let seen = fresh.iter().position(|tick| Arc::ptr_eq(tick, &session.ticks[1]));
        for tick in fresh.drain(seen.map_or(0, |place| place + 1)..) {
            // A restarted server counts from zero again.
            if tick.snapshot.time < snapshots.time() {
                *snapshots = SnapshotBuffer::default();
            }
            snapshots.push(&tick.snapshot);
            session.ticks = [Arc::clone(&session.ticks[1]), tick];
        }
        let elapsed = f64::from(context.input(|input| input.stable_dt));
        self.playback.clock =
            (self.playback.clock + elapsed).clamp(snapshots.start(), snapshots.time());
        let fraction =
            snapshots.snapshots_at(self.playback.clock).map_or(1.0, |(_, fraction)| fraction);
        self.objects.shown = between(session.ticks.each_ref().map(|it| &it.objects[..]), fraction);
        if self.playback.clock < snapshots.time() {
            context.request_repaint();
        }
    }

    /// Sends this viewer's camera, cursor and selection, and shows any refusal from the server.
    pub(crate) fn send_presence(&mut self) {
        let Some(RemoteSession { client, .. }) = &self.session else { return };
        let (mut presence, camera) = (Presence::default(), self.viewport.camera);
        (presence.view, presence.cursor) =
            (Some(View::new(camera.eye, camera.target)), self.pointing.cursor);
        presence.selection.extend(self.pointing.picked.and_then(|hit| hit.element));
        client.set_presence(presence);
        self.notice =
            client.take_refusals().pop().map(|it| format!("Refused: {it}")).or(self.notice.take());
    }

    /// Replaces the clock's controls, because the server owns the clock.
    pub(crate) fn session_bar(&mut self, ui: &mut egui::Ui) {
        let Some(RemoteSession { client, ticks: [_, last], followed, .. }) = &mut self.session
        else {
            return;
        };
        ui.label(format!(
            "{} people · {}",
            last.population,
            crate::controls::format_clock(self.playback.clock)
        ));
        ui.separator();
        session_status(ui, client, followed);
    }
}

fn between([before, after]: [&[LooseObject]; 2], fraction: f64) -> Vec<LooseObject> {
    let moved = |object: &LooseObject| {
        let mut now = object.clone();
        if let Ok(place) = before.binary_search_by_key(&object.id, |it| it.id) {
            now.position = before[place].position.lerp(object.position, fraction);
            now.rotation = before[place].rotation.slerp(object.rotation, fraction as f32);
        }
        now
    };
    after.iter().map(moved).collect()
}

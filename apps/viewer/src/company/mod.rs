//! The viewer in a shared city, where it shows the server's simulation instead of running its own.

mod peers;

use std::sync::Arc;
use std::thread::JoinHandle;

use flaneur_city::{City, CityBuilder};
use flaneur_physics::Thing;
use flaneur_pipeline::Feed;
use flaneur_plan::Plan;
use flaneur_share::{Client, Moment, PeerId, Presence, View};

use crate::Viewer;
use crate::playback::Playback;
pub use peers::{company_row, peer_color, point_out};

pub(crate) struct Company {
    pub client: Client,
    /// `None` when an editor owns the plan and passes built cities in.
    rebuilder: Option<Rebuilder>,
    /// The previous and the latest tick.
    moments: [Arc<Moment>; 2],
    pub followed: Option<PeerId>,
    /// Whether the client has been told to wake the window.
    is_heard: bool,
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
                    .and_then(|it| flaneur_pipeline::with_floors(it.into()).ok());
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
        self.keep_company(Some(client));
        if let Some(company) = &mut self.company {
            company.rebuilder = Some(Rebuilder { plan, is_behind: false, work: None, builder });
        }
    }

    /// Shows a shared city's crowd, objects and peers, or stops for `None`. The caller follows the
    /// plan, and passes its cities to [`Viewer::preview`] or [`Viewer::set_city`].
    pub fn keep_company(&mut self, client: Option<Client>) {
        let (rebuilder, moments, followed, is_heard) = Default::default();
        self.company =
            client.map(|client| Company { client, rebuilder, moments, followed, is_heard });
        (self.playback, self.objects, self.paused) = (Playback::idle(), Default::default(), false);
        self.playback.feed = Feed::default();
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
    pub(crate) fn hear_company(&mut self, context: &egui::Context) {
        let Some(company) = &mut self.company else { return };
        if let Some(rebuilder) = &mut company.rebuilder {
            if !std::mem::replace(&mut company.is_heard, true) {
                let context = context.clone();
                company.client.on_news(move || context.request_repaint());
            }
            rebuilder.follow(&company.client).into_iter().for_each(|city| self.city = city);
        }
        let (feed, mut fresh) = (&mut self.playback.feed, company.client.moments());
        let seen = fresh.iter().position(|moment| Arc::ptr_eq(moment, &company.moments[1]));
        for moment in fresh.drain(seen.map_or(0, |place| place + 1)..) {
            // A restarted server counts from zero again.
            if moment.snapshot.time < feed.time() {
                *feed = Feed::default();
            }
            feed.push(&moment.snapshot);
            company.moments = [Arc::clone(&company.moments[1]), moment];
        }
        let elapsed = f64::from(context.input(|input| input.stable_dt));
        self.playback.clock = (self.playback.clock + elapsed).clamp(feed.start(), feed.time());
        let share = feed.snapshots_at(self.playback.clock).map_or(1.0, |(_, share)| share);
        self.objects.shown = between(company.moments.each_ref().map(|it| &it.things[..]), share);
        if self.playback.clock < feed.time() {
            context.request_repaint();
        }
    }

    /// Sends this viewer's camera, cursor and selection, and shows any refusal from the server.
    pub(crate) fn tell_company(&mut self) {
        let Some(Company { client, .. }) = &self.company else { return };
        let (mut presence, camera) = (Presence::default(), self.picture.camera);
        (presence.view, presence.cursor) =
            (Some(View::new(camera.eye, camera.target)), self.pointing.cursor);
        presence.selection.extend(self.pointing.picked.and_then(|hit| hit.element));
        client.set_presence(presence);
        self.notice =
            client.take_refusals().pop().map(|it| format!("Refused: {it}")).or(self.notice.take());
    }

    /// Replaces the clock's controls, because the server owns the clock.
    pub(crate) fn company_bar(&mut self, ui: &mut egui::Ui) {
        let Some(Company { client, moments: [_, last], followed, .. }) = &mut self.company else {
            return;
        };
        ui.label(format!(
            "{} people · {}",
            last.population,
            crate::controls::clock_face(self.playback.clock)
        ));
        ui.separator();
        company_row(ui, client, followed);
    }
}

fn between([before, after]: [&[Thing]; 2], share: f64) -> Vec<Thing> {
    let moved = |thing: &Thing| {
        let mut now = thing.clone();
        if let Ok(place) = before.binary_search_by_key(&thing.id, |it| it.id) {
            now.position = before[place].position.lerp(thing.position, share);
            now.rotation = before[place].rotation.slerp(thing.rotation, share as f32);
        }
        now
    };
    after.iter().map(moved).collect()
}

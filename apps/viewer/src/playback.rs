//! Runs the simulation on its own thread, a little ahead of what is shown, and keeps its history.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::time::{Duration, Instant};

use flaneur_city::City;
use flaneur_scene::SnapshotBuffer;
use flaneur_sim::{DeviceWalkers, Legend, Options, Simulation, Snapshot, TICK, VehicleId};
use glam::{DVec2, DVec3, Vec2};

use crate::measures::{Measures, Meter};

/// The longest time between replies, so that a simulation that cannot keep up is still seen to
/// move.
const MAX_WORK: Duration = Duration::from_millis(100);

/// The viewer's settings that affect what the simulation does and reports.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ViewSettings {
    /// The people whose routes are shown.
    pub routes_of: Vec<u32>,
    pub vehicle_route_of: Option<u32>,
    /// Whether the density map is wanted.
    pub shows_density: bool,
    /// The steered person's id and velocity, in m/s.
    pub steered: Option<(u32, Vec2)>,
    /// The circle (centre, radius) outside which people use simplified avoidance.
    pub focus: Option<(DVec2, f32)>,
}

#[derive(Default)]
pub(crate) struct Request {
    /// The simulated time to reach.
    pub until: f64,
    pub view_settings: ViewSettings,
}

#[derive(Default)]
pub(crate) struct Reply {
    pub snapshot: Snapshot,
    pub walkers: Option<DeviceWalkers>,
    pub gpu_error: Option<String>,
    /// Each requested person's id and remaining route.
    pub routes: Vec<(u32, Vec<DVec3>)>,
    pub vehicle_route: Vec<DVec3>,
    pub measures: Measures,
    /// The names of the profiles, in the first reply.
    pub profiles: Option<Vec<String>>,
    pub finished: bool,
}

/// The simulation thread's channel for replies: one at the start, and one per request.
pub(crate) type Outbox = Sender<Result<Reply, String>>;

pub(crate) enum State {
    Starting,
    Running,
    /// Everybody has left.
    Finished,
    Failed(String),
}

pub(crate) struct Playback {
    pub state: State,
    /// The simulated time that is shown.
    pub clock: f64,
    pub snapshots: SnapshotBuffer,
    pub routes: Vec<(u32, Vec<DVec3>)>,
    pub vehicle_route: Vec<DVec3>,
    pub measures: Measures,
    pub profiles: Vec<String>,
    /// Why the crowd fell back from the GPU to the CPU.
    pub gpu_error: Option<String>,
    /// A time for the clock to jump to as soon as the simulation has reached it.
    seek_target: Option<f64>,
    awaiting: bool,
    sent_settings: ViewSettings,
    requests: Sender<Request>,
    replies: Receiver<Result<Reply, String>>,
}

impl Playback {
    /// Starts the simulation thread, which ends when this is dropped. It calls `after_tick` after
    /// each tick.
    pub fn start(
        city: Arc<City>,
        options: Options,
        after_tick: impl FnMut(&mut Simulation) + Send + 'static,
    ) -> Self {
        Self::served_by(move |inbox, outbox| {
            let simulation =
                flaneur_pipeline::simulate(city, &options).map_err(|it| it.to_string())?;
            let meter = Meter::new(&simulation).map_err(|it| it.to_string())?;
            serve(simulation, meter, after_tick, inbox, outbox);
            Ok(())
        })
    }

    /// Runs `source` on its own thread, and plays the replies that it sends.
    pub fn served_by(
        source: impl FnOnce(&Receiver<Request>, &Outbox) -> Result<(), String> + Send + 'static,
    ) -> Self {
        let ((requests, inbox), (outbox, replies)) = (channel(), channel());
        std::thread::spawn(move || {
            source(&inbox, &outbox).map_err(|cause| outbox.send(Err(cause)).is_ok())
        });
        Self { state: State::Starting, awaiting: true, requests, replies, ..Self::idle() }
    }

    /// A playback without a simulation.
    pub fn idle() -> Self {
        Self {
            state: State::Finished,
            clock: 0.0,
            snapshots: SnapshotBuffer::with_history(),
            routes: Vec::new(),
            vehicle_route: Vec::new(),
            measures: Measures::default(),
            profiles: Legend::BUILT_IN_PROFILES.iter().map(|&name| name.into()).collect(),
            gpu_error: None,
            seek_target: None,
            awaiting: false,
            sent_settings: ViewSettings::default(),
            requests: channel().0,
            replies: channel().1,
        }
    }

    /// Whether a reply is pending.
    pub fn is_busy(&self) -> bool {
        self.awaiting
    }

    /// The snapshot that the clock is at or about to reach.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshots.snapshots_at(self.clock).map(|([_, next], _)| next)
    }

    /// Whether the clock is so far back that the routes and measures, which are always the latest,
    /// do not apply.
    pub fn is_rewound(&self, speed: f64) -> bool {
        // After two of the longest frames the simulation is this far ahead, plus up to a tick.
        self.snapshots.time() - self.clock > speed.max(1.0) + 2.0 * TICK
    }

    /// Sets the clock, clamped to the history that is kept.
    pub fn seek(&mut self, time: f64) {
        self.seek_target = Some(time);
    }

    /// Advances the clock by up to `step` simulated seconds, but not past the simulation.
    pub fn advance(&mut self, step: f64, view_settings: ViewSettings) {
        self.receive();
        let is_running = matches!(self.state, State::Running);
        let wanted = self.seek_target.unwrap_or(self.clock + step);
        self.clock = wanted.clamp(self.snapshots.start(), self.snapshots.time());
        self.seek_target
            .take_if(|time| *time <= self.snapshots.time() + TICK / 100.0 || !is_running);

        // Ask for two frames ahead, so that the next reply comes before the clock runs out.
        let until = self.seek_target.unwrap_or(self.clock + step * 2.0);
        let needs_more = is_running && until > self.snapshots.time();
        if !self.awaiting && (needs_more || view_settings != self.sent_settings) {
            self.sent_settings = view_settings.clone();
            self.awaiting = self.requests.send(Request { until, view_settings }).is_ok();
        }
    }

    fn receive(&mut self) {
        match self.replies.try_recv() {
            Ok(Ok(reply)) => {
                self.snapshots.push_with(&reply.snapshot, reply.walkers);
                self.gpu_error = reply.gpu_error;
                (self.routes, self.measures) = (reply.routes, reply.measures);
                self.vehicle_route = reply.vehicle_route;
                self.profiles = reply.profiles.unwrap_or(std::mem::take(&mut self.profiles));
                self.state = if reply.finished { State::Finished } else { State::Running };
            }
            Ok(Err(message)) => self.state = State::Failed(message),
            Err(TryRecvError::Disconnected) if self.awaiting => {
                self.state = State::Failed("the simulation stopped".into())
            }
            Err(_) => return,
        }
        self.awaiting = false;
    }
}

fn serve(
    mut simulation: Simulation,
    mut meter: Meter,
    mut after_tick: impl FnMut(&mut Simulation),
    inbox: &Receiver<Request>,
    outbox: &Outbox,
) {
    let mut profiles = Some(simulation.legend().profiles.clone());
    let mut steered = None;
    for Request { until, view_settings: wishes } in std::iter::once(Request::default()).chain(inbox)
    {
        if let Some((id, _)) = std::mem::replace(&mut steered, wishes.steered)
            && wishes.steered.is_none_or(|it| it.0 != id)
        {
            simulation.steer(id, None);
        }
        if let Some((id, velocity)) = steered {
            simulation.steer(id, Some(velocity));
        }
        simulation.world_mut().simplify_beyond(wishes.focus);
        let start = Instant::now();
        while simulation.time() < until - TICK / 100.0
            && !simulation.is_finished()
            && start.elapsed() < MAX_WORK
        {
            simulation.tick();
            meter.count(&simulation);
            after_tick(&mut simulation);
        }
        let routes = wishes.routes_of.iter().filter_map(|&id| Some((id, simulation.route(id)?)));
        let snapshot = simulation.snapshot();
        let reply = Reply {
            measures: meter.read(&simulation, &snapshot, wishes.shows_density),
            routes: routes.collect(),
            vehicle_route: wishes
                .vehicle_route_of
                .and_then(|id| simulation.world().vehicle_route(VehicleId(id)))
                .unwrap_or_default(),
            walkers: simulation.world_mut().walkers_on_device(),
            gpu_error: simulation.options().backend.fault(),
            profiles: profiles.take(),
            finished: simulation.is_finished(),
            snapshot,
        };
        if outbox.send(Ok(reply)).is_err() {
            return;
        }
    }
}

//! Runs the simulation on its own thread, a little ahead of what is shown, and keeps its history.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::time::{Duration, Instant};

use flaneur_city::City;
use flaneur_pipeline::Feed;
use flaneur_sim::{DeviceWalkers, Legend, Options, Simulation, Snapshot, TICK, VehicleId};
use glam::{DVec2, DVec3, Vec2};

use crate::measures::{Measures, Meter};

/// The longest time between replies, so that a simulation that cannot keep up is still seen to
/// move.
const MAX_WORK: Duration = Duration::from_millis(100);

/// The viewer's settings that affect what the simulation does and reports.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Wishes {
    /// The people whose routes are shown.
    pub routes_of: Vec<u32>,
    pub vehicle_route_of: Option<u32>,
    /// Whether the density map is wanted.
    pub mapped: bool,
    /// The steered person's id and velocity, in m/s.
    pub steered: Option<(u32, Vec2)>,
    /// The circle (centre, radius) outside which people use simplified avoidance.
    pub focus: Option<(DVec2, f32)>,
}

#[derive(Default)]
pub(crate) struct Request {
    /// The simulated time to reach.
    pub until: f64,
    pub wishes: Wishes,
}

#[derive(Default)]
pub(crate) struct Reply {
    pub snapshot: Snapshot,
    pub walkers: Option<DeviceWalkers>,
    pub device_fault: Option<String>,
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
    pub feed: Feed,
    pub routes: Vec<(u32, Vec<DVec3>)>,
    pub vehicle_route: Vec<DVec3>,
    pub measures: Measures,
    pub profiles: Vec<String>,
    /// Why the crowd fell back from the GPU to the CPU.
    pub device_fault: Option<String>,
    /// A time for the clock to jump to as soon as the simulation has reached it.
    sought: Option<f64>,
    awaiting: bool,
    wished: Wishes,
    requests: Sender<Request>,
    replies: Receiver<Result<Reply, String>>,
}

impl Playback {
    /// Starts the simulation thread, which ends when this is dropped. It calls `after_tick` after
    /// each tick.
    pub fn start(
        city: Arc<City>,
        options: Options,
        upkeep: impl FnMut(&mut Simulation) + Send + 'static,
    ) -> Self {
        Self::served_by(move |inbox, outbox| {
            let simulation =
                flaneur_pipeline::simulate(city, &options).map_err(|it| it.to_string())?;
            let meter = Meter::new(&simulation).map_err(|it| it.to_string())?;
            serve(simulation, meter, upkeep, inbox, outbox);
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
            feed: Feed::remembering(),
            routes: Vec::new(),
            vehicle_route: Vec::new(),
            measures: Measures::default(),
            profiles: Legend::BUILT_IN_PROFILES.iter().map(|&name| name.into()).collect(),
            device_fault: None,
            sought: None,
            awaiting: false,
            wished: Wishes::default(),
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
        self.feed.snapshots_at(self.clock).map(|([_, next], _)| next)
    }

    /// Whether the clock is so far back that the routes and measures, which are always the latest,
    /// do not apply.
    pub fn is_rewound(&self, speed: f64) -> bool {
        // After two of the longest frames the simulation is this far ahead, plus up to a tick.
        self.feed.time() - self.clock > speed.max(1.0) + 2.0 * TICK
    }

    /// Sets the clock, clamped to the history that is kept.
    pub fn seek(&mut self, time: f64) {
        self.sought = Some(time);
    }

    /// Advances the clock by up to `step` simulated seconds, but not past the simulation.
    pub fn advance(&mut self, step: f64, wishes: Wishes) {
        self.receive();
        let is_running = matches!(self.state, State::Running);
        let wanted = self.sought.unwrap_or(self.clock + step);
        self.clock = wanted.clamp(self.feed.start(), self.feed.time());
        self.sought.take_if(|time| *time <= self.feed.time() + TICK / 100.0 || !is_running);

        // Ask for two frames ahead, so that the next reply comes before the clock runs out.
        let until = self.sought.unwrap_or(self.clock + step * 2.0);
        let needs_more = is_running && until > self.feed.time();
        if !self.awaiting && (needs_more || wishes != self.wished) {
            self.wished = wishes.clone();
            self.awaiting = self.requests.send(Request { until, wishes }).is_ok();
        }
    }

    fn receive(&mut self) {
        match self.replies.try_recv() {
            Ok(Ok(reply)) => {
                self.feed.push_with(&reply.snapshot, reply.walkers);
                self.device_fault = reply.device_fault;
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
    mut upkeep: impl FnMut(&mut Simulation),
    inbox: &Receiver<Request>,
    outbox: &Outbox,
) {
    let mut profiles = Some(simulation.legend().profiles.clone());
    let mut steered = None;
    for Request { until, wishes } in std::iter::once(Request::default()).chain(inbox) {
        if let Some((id, _)) = std::mem::replace(&mut steered, wishes.steered)
            && wishes.steered.is_none_or(|it| it.0 != id)
        {
            simulation.steer(id, None);
        }
        if let Some((id, velocity)) = steered {
            simulation.steer(id, Some(velocity));
        }
        simulation.simplify_beyond(wishes.focus);
        let start = Instant::now();
        while simulation.time() < until - TICK / 100.0
            && !simulation.is_finished()
            && start.elapsed() < MAX_WORK
        {
            simulation.tick();
            meter.count(&simulation);
            upkeep(&mut simulation);
        }
        let routes = wishes.routes_of.iter().filter_map(|&id| Some((id, simulation.route(id)?)));
        let snapshot = simulation.snapshot();
        let reply = Reply {
            measures: meter.read(&simulation, &snapshot, wishes.mapped),
            routes: routes.collect(),
            vehicle_route: wishes
                .vehicle_route_of
                .and_then(|id| simulation.vehicle_route(VehicleId(id)))
                .unwrap_or_default(),
            walkers: simulation.walkers_on_device(),
            device_fault: simulation.options().backend.fault(),
            profiles: profiles.take(),
            finished: simulation.is_finished(),
            snapshot,
        };
        if outbox.send(Ok(reply)).is_err() {
            return;
        }
    }
}

//! Runs the simulation on its own thread, one request ahead of what is shown.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::time::{Duration, Instant};

use flaneur_city::City;
use flaneur_pipeline::Feed;
use flaneur_sim::{Options, Simulation, Snapshot, TICK};
use glam::DVec3;

use crate::measures::{Measures, Meter};

/// A simulation that cannot keep up still answers this often, so that it is seen to move.
const MAX_WORK: Duration = Duration::from_millis(100);

struct Request {
    until: f64,
    route_of: Option<u32>,
    mapped: bool,
}

struct Reply {
    snapshot: Snapshot,
    route: Option<(u32, Vec<DVec3>)>,
    measures: Measures,
    finished: bool,
}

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
    /// The latest that the feed has.
    pub snapshot: Option<Snapshot>,
    /// Somebody's id and the way that they still have to go.
    pub route: Option<(u32, Vec<DVec3>)>,
    pub measures: Measures,
    /// Whether the density map is wanted.
    pub mapped: bool,
    /// The reply that the clock has not reached yet.
    next: Option<Snapshot>,
    awaiting: bool,
    route_asked: Option<u32>,
    requests: Sender<Request>,
    replies: Receiver<Result<Reply, String>>,
}

impl Playback {
    /// The thread ends when this is dropped.
    pub fn start(city: Arc<City>, options: Options) -> Self {
        let ((requests, inbox), (outbox, replies)) = (channel(), channel());
        std::thread::spawn(move || {
            let start = || {
                let simulation =
                    flaneur_pipeline::simulate(city, &options).map_err(|it| it.to_string())?;
                Ok((Meter::new(&simulation).map_err(|it| it.to_string())?, simulation))
            };
            match start() {
                Ok((meter, simulation)) => serve(simulation, meter, &inbox, &outbox),
                Err(message) => drop(outbox.send(Err(message))),
            }
        });
        Self { state: State::Starting, awaiting: true, requests, replies, ..Self::idle() }
    }

    /// With no simulation behind it.
    pub fn idle() -> Self {
        Self {
            state: State::Finished,
            clock: 0.0,
            feed: Feed::default(),
            snapshot: None,
            route: None,
            measures: Measures::default(),
            mapped: false,
            next: None,
            awaiting: false,
            route_asked: None,
            requests: channel().0,
            replies: channel().1,
        }
    }

    /// Whether an answer is on its way.
    pub fn is_busy(&self) -> bool {
        self.awaiting
    }

    /// Moves the clock on by up to `step` simulated seconds, as far as the simulation has got.
    pub fn advance(&mut self, step: f64, route_of: Option<u32>) {
        self.receive();
        self.clock += step;
        if let Some(snapshot) = self.next.take_if(|_| self.clock >= self.feed.time()) {
            self.feed.push(&snapshot);
            self.snapshot = Some(snapshot);
        }
        self.clock = self.clock.min(self.feed.time());

        let needs_more = step > 0.0 && self.next.is_none() && matches!(self.state, State::Running);
        if !self.awaiting && (needs_more || route_of != self.route_asked) {
            let until = if needs_more { self.feed.time() + step.max(TICK) } else { 0.0 };
            self.awaiting =
                self.requests.send(Request { until, route_of, mapped: self.mapped }).is_ok();
            self.route_asked = route_of;
        }
    }

    fn receive(&mut self) {
        match self.replies.try_recv() {
            Ok(Ok(reply)) => {
                if self.snapshot.is_none() || reply.snapshot.time > self.feed.time() {
                    self.next = Some(reply.snapshot);
                }
                (self.route, self.measures) = (reply.route, reply.measures);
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
    inbox: &Receiver<Request>,
    outbox: &Sender<Result<Reply, String>>,
) {
    for request in
        std::iter::once(Request { until: 0.0, route_of: None, mapped: false }).chain(inbox)
    {
        let start = Instant::now();
        while simulation.time() < request.until - TICK / 100.0
            && !simulation.is_finished()
            && start.elapsed() < MAX_WORK
        {
            simulation.tick();
            meter.count(&simulation);
        }
        let route = request.route_of.and_then(|id| Some((id, simulation.route(id)?)));
        let snapshot = simulation.snapshot();
        let measures = meter.read(&simulation, &snapshot, request.mapped);
        if outbox
            .send(Ok(Reply { snapshot, route, measures, finished: simulation.is_finished() }))
            .is_err()
        {
            return;
        }
    }
}

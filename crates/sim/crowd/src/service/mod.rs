//! The queues at gates and lifts.
//!
//! Every few steps, each walker who wants to use one sends a request with its distance. The nearest
//! goes first, so an admitted walker is never stuck behind one who still waits.

mod lift;

use flaneur_nav::{ConnectorId, Surface};
use flaneur_plan::ConnectorKind;
use serde::{Deserialize, Serialize};

use crate::journey::Journey;
use crate::{STEP, WalkerId};
pub(crate) use lift::Lift;

/// The steps between two rounds of requests.
pub(crate) const INTERVAL: u64 = 2;

/// A walker's status at a gate or lift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum QueueStatus {
    None,
    /// The walker waits, with this many others ahead.
    Queued(ConnectorId, u16),
    /// The walker may go in. In a lift, the number is its standing place.
    Admitted(ConnectorId, u16),
}

/// A walker's request to use a gate or lift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ServiceRequest {
    pub connector: ConnectorId,
    /// The end of the connector that the walker is at.
    pub end: usize,
    /// The walker's distance from that end, in metres.
    pub distance: f32,
    pub id: WalkerId,
    pub slot: u32,
}

impl ServiceRequest {
    /// The distance that marks a walker inside a lift.
    pub(crate) const INSIDE: f32 = -1.0;
}

/// The state of every connector. Stairs and escalators have none.
#[derive(Serialize, Deserialize)]
pub(crate) struct Services {
    /// The second from which each gate is free.
    free_at: Vec<f64>,
    lifts: Vec<Lift>,
}

impl Services {
    pub(crate) fn new(surface: &Surface) -> Self {
        let count = surface.connectors().len();
        Self { free_at: vec![0.0; count], lifts: vec![Lift::default(); count] }
    }

    pub(crate) fn lift(&self, id: ConnectorId) -> &Lift {
        &self.lifts[id.0 as usize]
    }

    /// Serves one round of requests.
    pub(crate) fn serve(
        &mut self,
        surface: &Surface,
        now: u64,
        mut requests: Vec<ServiceRequest>,
        journeys: &mut [Journey],
    ) {
        requests.sort_unstable_by(|a, b| {
            (a.connector.cmp(&b.connector))
                .then(a.distance.total_cmp(&b.distance))
                .then(a.id.cmp(&b.id))
        });
        let mut rest = &requests[..];
        for (number, connector) in surface.connectors().iter().enumerate() {
            let count = rest.partition_point(|request| request.connector.0 as usize == number);
            let requests;
            (requests, rest) = rest.split_at(count);
            match connector.kind {
                ConnectorKind::Gate { service } => {
                    open_gate(&mut self.free_at[number], service, now, requests, journeys)
                }
                ConnectorKind::Lift { .. } => {
                    self.lifts[number].run(connector, now, requests, journeys)
                }
                _ => {}
            }
            line_up(requests, journeys);
        }
    }
}

fn is_admitted(request: &ServiceRequest, journeys: &[Journey]) -> bool {
    let status = journeys[request.slot as usize].queue_status;
    matches!(status, QueueStatus::Admitted(id, _) if id == request.connector)
}

fn open_gate(
    free_at: &mut f64,
    service: f64,
    now: u64,
    requests: &[ServiceRequest],
    journeys: &mut [Journey],
) {
    /// A gate admits a walker within this distance, in metres.
    const REACH: f32 = 1.0;
    let (time, round) = (now as f64 * f64::from(STEP), INTERVAL as f64 * f64::from(STEP));
    let next = requests.iter().find(|request| !is_admitted(request, journeys));
    if let Some(request) = next.filter(|request| request.distance < REACH && time >= *free_at) {
        journeys[request.slot as usize].queue_status = QueueStatus::Admitted(request.connector, 0);
        // Count from when the gate became free, so that the rounds do not lengthen the service
        // time.
        *free_at = free_at.max(time - round) + service;
    }
}

/// Gives the walkers who must still wait their places in the queue at each end.
fn line_up(requests: &[ServiceRequest], journeys: &mut [Journey]) {
    let mut ahead = [0_u16; 2];
    for request in requests.iter().filter(|request| request.distance != ServiceRequest::INSIDE) {
        if !is_admitted(request, journeys) {
            journeys[request.slot as usize].queue_status =
                QueueStatus::Queued(request.connector, ahead[request.end]);
        }
        ahead[request.end] = ahead[request.end].saturating_add(1);
    }
}

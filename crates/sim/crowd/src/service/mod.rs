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
pub(crate) struct Call {
    pub conveyance: ConnectorId,
    /// The end of the connector that the walker is at.
    pub end: usize,
    /// The walker's distance from that end, in metres.
    pub distance: f32,
    pub id: WalkerId,
    pub slot: u32,
}

impl Call {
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
        mut calls: Vec<Call>,
        journeys: &mut [Journey],
    ) {
        calls.sort_unstable_by(|a, b| {
            (a.conveyance.cmp(&b.conveyance))
                .then(a.distance.total_cmp(&b.distance))
                .then(a.id.cmp(&b.id))
        });
        let mut rest = &calls[..];
        for (number, conveyance) in surface.connectors().iter().enumerate() {
            let count = rest.partition_point(|call| call.conveyance.0 as usize == number);
            let calls;
            (calls, rest) = rest.split_at(count);
            match conveyance.kind {
                ConnectorKind::Gate { service } => {
                    open_gate(&mut self.free_at[number], service, now, calls, journeys)
                }
                ConnectorKind::Lift { .. } => {
                    self.lifts[number].run(conveyance, now, calls, journeys)
                }
                _ => {}
            }
            line_up(calls, journeys);
        }
    }
}

fn is_admitted(call: &Call, journeys: &[Journey]) -> bool {
    matches!(journeys[call.slot as usize].queue_status, QueueStatus::Admitted(id, _) if id == call.conveyance)
}

fn open_gate(free_at: &mut f64, service: f64, now: u64, calls: &[Call], journeys: &mut [Journey]) {
    /// A gate admits a walker within this distance, in metres.
    const REACH: f32 = 1.0;
    let (time, round) = (now as f64 * f64::from(STEP), INTERVAL as f64 * f64::from(STEP));
    let next = calls.iter().find(|call| !is_admitted(call, journeys));
    if let Some(call) = next.filter(|call| call.distance < REACH && time >= *free_at) {
        journeys[call.slot as usize].queue_status = QueueStatus::Admitted(call.conveyance, 0);
        // Count from when the gate became free, so that the rounds do not lengthen the service
        // time.
        *free_at = free_at.max(time - round) + service;
    }
}

/// Gives the walkers who must still wait their places in the queue at each end.
fn line_up(calls: &[Call], journeys: &mut [Journey]) {
    let mut ahead = [0_u16; 2];
    for call in calls.iter().filter(|call| call.distance != Call::INSIDE) {
        if !is_admitted(call, journeys) {
            journeys[call.slot as usize].queue_status =
                QueueStatus::Queued(call.conveyance, ahead[call.end]);
        }
        ahead[call.end] = ahead[call.end].saturating_add(1);
    }
}

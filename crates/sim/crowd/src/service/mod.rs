//! Gates and lifts: whose turn it is.
//!
//! Everyone who wants one calls, every few steps, with their distance from it. The nearest go
//! first, so nobody's turn can be stuck behind someone who is waiting for theirs.

mod lift;

use flaneur_nav::{ConnectorId, Surface};
use flaneur_plan::ConnectorKind;
use serde::{Deserialize, Serialize};

use crate::journey::Journey;
use crate::{STEP, WalkerId};
pub(crate) use lift::Lift;

/// The steps between two rounds of calls.
pub(crate) const INTERVAL: u64 = 2;

/// How someone stands with a gate or lift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum QueueStatus {
    None,
    /// With so many ahead of them.
    Queued(ConnectorId, u16),
    /// They may go in; in a lift, to the standing place of this number.
    Admitted(ConnectorId, u16),
}

/// Someone's wish to pass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub conveyance: ConnectorId,
    /// Which of its ends they are at.
    pub end: usize,
    /// In metres.
    pub distance: f32,
    pub id: WalkerId,
    pub slot: u32,
}

impl Call {
    /// The distance of someone who is in a lift.
    pub(crate) const INSIDE: f32 = -1.0;
}

/// The state of every conveyance. Stairs and escalators have none.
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

    /// Answers one round of calls.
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
    /// A gate is worked from within this many metres.
    const REACH: f32 = 1.0;
    let (time, round) = (now as f64 * f64::from(STEP), INTERVAL as f64 * f64::from(STEP));
    let next = calls.iter().find(|call| !is_admitted(call, journeys));
    if let Some(call) = next.filter(|call| call.distance < REACH && time >= *free_at) {
        journeys[call.slot as usize].queue_status = QueueStatus::Admitted(call.conveyance, 0);
        // Counted from when it fell free, so that rounds do not lengthen the service.
        *free_at = free_at.max(time - round) + service;
    }
}

/// Gives those who must still wait their places in the line at each end.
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

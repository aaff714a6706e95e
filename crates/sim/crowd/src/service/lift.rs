//! A lift between two levels: it lets people out, takes others in, and rides.

use flaneur_nav::{Fixed, NavConnector};
use flaneur_plan::ConnectorKind;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{QueueStatus, ServiceRequest, is_admitted};
use crate::STEP;
use crate::journey::Journey;

/// The side of the square that a passenger stands on, in metres.
const STANDING_ROOM: f32 = 0.5;

/// The fewest steps for which the doors stay open.
const SHORTEST_STOP: u64 = 30;
/// The most steps for which the doors stay open.
const LONGEST_STOP: u64 = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Idle,
    /// With the number of standing places that were given out.
    Boarding(u16),
    Riding,
    Alighting,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lift {
    /// The end that it is at, or has just left.
    end: usize,
    phase: Phase,
    /// The step at which the phase began.
    since: u64,
}

fn ride_steps(shaft: &NavConnector) -> f32 {
    if let ConnectorKind::Lift { ride, .. } = shaft.kind { ride as f32 / STEP } else { 1.0 }
}

/// How many stand abreast, and how many behind each other.
fn grid(shaft: &NavConnector) -> [u16; 2] {
    [shaft.width, shaft.length()].map(|side| ((side / STANDING_ROOM) as u16).max(1))
}

fn capacity(shaft: &NavConnector) -> u16 {
    let ConnectorKind::Lift { capacity, .. } = shaft.kind else { return 0 };
    let [columns, rows] = grid(shaft);
    columns.saturating_mul(rows).min(capacity as u16)
}

impl Lift {
    pub(crate) fn end(&self) -> usize {
        self.end
    }

    /// The height of its floor at a step.
    pub(crate) fn height(&self, shaft: &NavConnector, now: u64) -> f32 {
        let (from, to) = (shaft.heights[self.end], shaft.heights[1 - self.end]);
        let share = ((now - self.since) as f32 / ride_steps(shaft)).min(1.0);
        if self.phase == Phase::Riding { from + (to - from) * share } else { from }
    }

    /// Where passenger `number` stands, and the direction to face. The first passengers go in
    /// farthest.
    pub(crate) fn standing_place(&self, shaft: &NavConnector, number: u16) -> (Fixed, Vec2) {
        let ([columns, _], inward) = (grid(shaft), shaft.direction * (1.0 - 2.0 * self.end as f32));
        let back = (f32::from(number / columns) + 0.5) * STANDING_ROOM;
        let aside = ((f32::from(number % columns) + 0.5) / f32::from(columns) - 0.5) * shaft.width;
        (shaft.ends[1 - self.end].moved(inward.perp() * aside - inward * back), inward)
    }

    /// Serves one round of requests, which are sorted nearest first.
    pub(super) fn run(
        &mut self,
        shaft: &NavConnector,
        now: u64,
        requests: &[ServiceRequest],
        journeys: &mut [Journey],
    ) {
        let (inside, outside) = requests.split_at(
            requests.partition_point(|request| request.distance == ServiceRequest::INSIDE),
        );
        let is_wanted_at = |end| outside.iter().any(|request| request.end == end);
        let lasted = now - self.since;
        // A walker can miss the round in which the doors close or open, for instance while being
        // pushed about in the doorway. So admissions lapse in every round in which they do not hold.
        match self.phase {
            Phase::Boarding(_) => {}
            Phase::Riding => dismiss(outside, journeys),
            Phase::Alighting | Phase::Idle => dismiss(requests, journeys),
        }
        let next = match self.phase {
            Phase::Idle if is_wanted_at(self.end) => Phase::Boarding(0),
            Phase::Idle if is_wanted_at(1 - self.end) => Phase::Riding,
            Phase::Boarding(given) => {
                self.board(capacity(shaft), given, outside, journeys);
                let is_awaited = outside.iter().any(|request| is_admitted(request, journeys));
                if lasted < if is_awaited { LONGEST_STOP } else { SHORTEST_STOP } {
                    return;
                }
                dismiss(outside, journeys);
                Phase::Riding
            }
            Phase::Riding if lasted as f32 >= ride_steps(shaft) => {
                self.end = 1 - self.end;
                dismiss(inside, journeys);
                Phase::Alighting
            }
            Phase::Alighting if inside.is_empty() => Phase::Idle,
            _ => return,
        };
        (self.phase, self.since) = (next, now);
    }

    fn board(
        &mut self,
        capacity: u16,
        mut given: u16,
        outside: &[ServiceRequest],
        journeys: &mut [Journey],
    ) {
        for request in outside.iter().filter(|request| request.end == self.end) {
            if given < capacity && !is_admitted(request, journeys) {
                journeys[request.slot as usize].queue_status =
                    QueueStatus::Admitted(request.connector, given);
                given += 1;
            }
        }
        self.phase = Phase::Boarding(given);
    }
}

fn dismiss(requests: &[ServiceRequest], journeys: &mut [Journey]) {
    requests
        .iter()
        .for_each(|request| journeys[request.slot as usize].queue_status = QueueStatus::None);
}

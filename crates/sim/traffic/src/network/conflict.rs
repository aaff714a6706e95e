//! Where a body on one track would touch a body on another, and so where one may stand.
//!
//! Conflicts come from geometry alone. Junctions, merges, a tram track in a lane, a bus that swings
//! wide and a lane too narrow to pass in are all the same thing here.

use flaneur_geom::Rectangle;
use rustc_hash::FxHashMap;

use super::marks::STOREY;
use super::{Network, Role, TrackId, lazily};
use crate::kind::{Gauge, Kind};

/// On a small roundabout, two arms are less than this many metres apart.
const SMALL_RING: f64 = 30.0;

/// How two bodies that would touch lie to each other, from the most harmless on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Meeting {
    /// Going the same way. The one ahead can drive on, if the other does not come abreast of it.
    InFile,
    HeadOn,
    /// Across each other's way.
    Across,
}

/// The other track's cells that one cell conflicts with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub first: u32,
    pub last: u32,
    pub meeting: Meeting,
}

/// A run of cells, each of which conflicts with another track.
#[derive(Clone, Debug)]
pub(crate) struct Conflict {
    pub track: TrackId,
    pub gauge: Gauge,
    /// The cell of the first row.
    pub cell: u32,
    pub rows: Vec<Row>,
}

/// Places of the front at which a vehicle must not come to rest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Zone {
    pub from: f64,
    pub to: f64,
    pub reason: Reason,
}

/// Why a zone is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    InTheWay,
    /// One may rest there all the same, once one knows that nobody comes the other way.
    Narrows,
    /// The tail would be on a crossing or in a junction, though in no vehicle's way.
    Manners,
}

/// What a gauge has to mind on a track.
pub(crate) struct Room {
    pub conflicts: Vec<Conflict>,
    /// In order; they may overlap, and reach beyond the track.
    pub zones: Vec<Zone>,
}

/// Whether vehicles of one gauge keep out of the way of another's when they stand. Of two that
/// meet, at least one does. A car does not, for the sake of a bus that may never come. Nor does a bus
/// for another one's turn, unless it sees that one coming.
fn keeps_clear(own: Gauge, other: Gauge, meeting: Meeting, is_turn: bool) -> bool {
    match (own, other, meeting) {
        (_, _, Meeting::InFile) | (Gauge::Bike | Gauge::Car, Gauge::Large, _) => false,
        (Gauge::Large, Gauge::Large, _) => !is_turn,
        (_, Gauge::Tram, Meeting::HeadOn) => own == Gauge::Tram,
        _ => true,
    }
}

fn meeting(own: &Rectangle, other: &Rectangle) -> Meeting {
    /// The cosines between two headings above which they are alike, and below which opposed.
    const ALIKE: f64 = 0.75;
    const OPPOSED: f64 = -0.6;

    match own.axis.dot(other.axis) {
        cosine if cosine < OPPOSED => Meeting::HeadOn,
        cosine if cosine > ALIKE => Meeting::InFile,
        _ => Meeting::Across,
    }
}

impl Network {
    pub(crate) fn room(&self, id: TrackId, gauge: Gauge) -> &Room {
        lazily(&self[id].rooms[gauge as usize], || {
            let conflicts = self.conflicts(id, gauge);
            Room { zones: self.zones(id, gauge, &conflicts), conflicts }
        })
    }

    /// Whether a kind may use a track, and its room there is still to be worked out.
    pub(crate) fn lacks_room(&self, id: TrackId, kind: Kind) -> bool {
        let track = &self[id];
        track.kinds & kind.bit() != 0 && track.rooms[track.gauge(kind) as usize].get().is_none()
    }

    fn conflicts(&self, id: TrackId, gauge: Gauge) -> Vec<Conflict> {
        /// Fronts on one path that are less than a length and this many cells apart are kept so by
        /// following.
        const FOLLOWING: f64 = 2.5;
        let (own, mut conflicts) = (self.sweep(id, gauge), Vec::new());
        let reach =
            if gauge == Gauge::Tram { Gauge::Tram } else { Gauge::Large }.length() + FOLLOWING;
        let related = self.related(id, 2.0 * reach);
        let near = self.index.touching(own.bounds.grown(Gauge::Tram.length()));
        let mut near: Vec<TrackId> = near.copied().filter(|&other| other != id).collect();
        near.sort_unstable();
        let mut rows: Vec<Option<Row>> = vec![None; self.span(id, gauge) as usize + 1];
        for track in near {
            let bounds = self[track].line.bounds();
            let overhang = |other: Gauge| self[track].turn().map_or(0.0, |_| other.length()) + 3.0;
            let starts = related.get(&track).map_or(&[][..], Vec::as_slice);
            for other in
                self[track].gauges().filter(|&it| bounds.grown(overhang(it)).intersects(own.bounds))
            {
                let in_file = -gauge.length() - FOLLOWING..=other.length() + FOLLOWING;
                let (mut first, mut end) = (usize::MAX, 0);
                own.overlaps(self.sweep(track, other), |[(a, ground), (b, theirs)]| {
                    let ahead = f64::from(b.cell) - f64::from(a.cell);
                    if f64::from((a.height - b.height).abs()) > STOREY
                        || starts.iter().any(|start| in_file.contains(&(start + ahead)))
                    {
                        return;
                    }
                    let (cell, meeting) = (a.cell as usize, meeting(ground, theirs));
                    let row =
                        rows[cell].get_or_insert(Row { first: b.cell, last: b.cell, meeting });
                    (row.first, row.last) = (row.first.min(b.cell), row.last.max(b.cell));
                    row.meeting = row.meeting.max(meeting);
                    (first, end) = (first.min(cell), end.max(cell + 1));
                });
                let mut cell = first;
                while cell < end {
                    let run: Vec<Row> =
                        rows[cell..end].iter_mut().map_while(Option::take).collect();
                    let next = cell + run.len() + 1;
                    if !run.is_empty() {
                        conflicts.push(Conflict {
                            track,
                            gauge: other,
                            cell: cell as u32,
                            rows: run,
                        });
                    }
                    cell = next;
                }
            }
        }
        conflicts
    }

    /// The tracks that lead to or from one within `reach` metres, with where each starts, measured
    /// from its own start.
    fn related(&self, id: TrackId, reach: f64) -> FxHashMap<TrackId, Vec<f64>> {
        let mut found: FxHashMap<TrackId, Vec<f64>> = FxHashMap::default();
        let mut open = vec![(id, 0.0, true), (id, 0.0, false)];
        while let Some((at, start, is_onward)) = open.pop() {
            let end = start + self[at].length();
            let (others, gap) = match is_onward {
                true => (&self[at].next, end - self[id].length()),
                false => (&self[at].previous, -start),
            };
            for &other in others.iter().filter(|_| gap <= reach) {
                let start = if is_onward { end } else { start - self[other].length() };
                let known = found.entry(other).or_default();
                if known.iter().all(|it| (it - start).abs() > 0.5) {
                    known.push(start);
                    open.push((other, start, is_onward));
                }
            }
        }
        found
    }

    fn zones(&self, id: TrackId, gauge: Gauge, conflicts: &[Conflict]) -> Vec<Zone> {
        let (track, span) = (&self[id], self.span(id, gauge));
        let mut worst = vec![Meeting::InFile; span as usize + 1];
        for conflict in conflicts {
            for (cell, row) in worst[conflict.cell as usize..].iter_mut().zip(&conflict.rows) {
                if keeps_clear(
                    gauge,
                    conflict.gauge,
                    row.meeting,
                    self[conflict.track].turn().is_some(),
                ) {
                    *cell = row.meeting.max(*cell);
                }
            }
        }
        let (mut zones, mut from) = (Vec::new(), 0.0);
        for run in worst.chunk_by(|a, b| a == b) {
            let to = (from + run.len() as f64).min(span);
            if run[0] != Meeting::InFile {
                let reason =
                    if run[0] == Meeting::HeadOn { Reason::Narrows } else { Reason::InTheWay };
                zones.push(Zone { from, to, reason });
            }
            from = to;
        }
        // Each keeps the front out, and after that the tail for so many metres.
        let mut forbid = |from, to, tail: f64| {
            zones.push(Zone { from, to, reason: Reason::InTheWay });
            zones.extend((tail > 0.0).then_some(Zone {
                from: to,
                to: to + tail,
                reason: Reason::Manners,
            }));
        };
        match track.role {
            Role::Turn(_, true) => forbid(0.0, track.length(), gauge.length()),
            // A long vehicle that stands on a ring may need room from those who wait to enter it.
            Role::Lane(lane, _)
                if gauge == Gauge::Large
                    && self.city[lane.link].roundabout
                    && track.length() < SMALL_RING =>
            {
                forbid(0.0, track.length(), 0.0)
            }
            _ => {}
        }
        track.stop_line.iter().for_each(|&(line, _)| forbid(line, track.length() + 0.1, 0.0));
        track.lights.iter().for_each(|light| forbid(light.along, light.along + 1.5, 0.0));
        track.crosswalks.iter().for_each(|it| forbid(it.from - 0.5, it.to, gauge.length()));
        zones.sort_by(|a, b| a.from.total_cmp(&b.from));
        zones
    }
}

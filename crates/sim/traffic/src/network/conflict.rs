//! Conflicts between tracks, and the zones in which a vehicle must not stop because of them.
//!
//! Two cells conflict if their swept boxes overlap. Geometry alone decides, so junctions, merges,
//! rails in a lane, a bus that swings wide and a lane too narrow to pass in need no separate rules.
//! As in SUMO, the other track or vehicle of a conflict is called the *foe*.

use flaneur_geom::Rectangle;
use rustc_hash::FxHashMap;

use super::controls::LEVEL_SEPARATION;
use super::{Network, Role, TrackId, get_or_compute};
use crate::kind::{Kind, SizeClass};

/// A roundabout is small where two arms are closer than this, in metres.
const SMALL_ROUNDABOUT: f64 = 30.0;

/// The relative heading of two bodies in conflict, from the least to the most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Encounter {
    /// The leader can drive on, as long as the follower does not come abreast of it.
    SameDirection,
    HeadOn,
    /// Neither the same nor the opposite direction.
    Crossing,
}

/// The range of the foe track's cells that one cell conflicts with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FoeCells {
    pub first: u32,
    pub last: u32,
    pub encounter: Encounter,
}

/// A run of consecutive cells that conflict with one size class on one foe track.
#[derive(Clone, Debug)]
pub(crate) struct Conflict {
    pub track: TrackId,
    pub size_class: SizeClass,
    /// The first cell of the run.
    pub cell: u32,
    pub foe_cells: Vec<FoeCells>,
}

/// A range of front positions in which a vehicle must not stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Zone {
    pub from: f64,
    pub to: f64,
    pub kind: ZoneKind,
}

/// Why a vehicle must not stop in a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ZoneKind {
    /// It would block other vehicles or a crossing, or be beyond a stop line.
    KeepClear,
    /// It would block oncoming vehicles. It may stop there once it has booked the stretch.
    Narrow,
    /// Its tail would be on a crossing or in a junction, though in no vehicle's path.
    Courtesy,
}

/// The conflicts and zones of one size class on one track.
pub(crate) struct TrackConflicts {
    pub conflicts: Vec<Conflict>,
    /// Sorted by their starts. They may overlap, and reach beyond the track.
    pub zones: Vec<Zone>,
}

/// Whether standing vehicles of the class `own` keep out of the path of the class `other`. Of two
/// classes in conflict, at least one does. A car does not keep clear for a bus that may never come,
/// and a bus keeps clear of another's turn only on request.
fn keeps_clear(own: SizeClass, other: SizeClass, encounter: Encounter, is_turn: bool) -> bool {
    match (own, other, encounter) {
        (_, _, Encounter::SameDirection)
        | (SizeClass::Bike | SizeClass::Car, SizeClass::Large, _) => false,
        (SizeClass::Large, SizeClass::Large, _) => !is_turn,
        (_, SizeClass::Tram, Encounter::HeadOn) => own == SizeClass::Tram,
        _ => true,
    }
}

fn encounter(own: &Rectangle, other: &Rectangle) -> Encounter {
    /// Two headings are in the same direction if the cosine of their angle is above this.
    const SAME_DIRECTION_COSINE: f64 = 0.75;
    /// Two headings are opposed if the cosine of their angle is below this.
    const OPPOSED_COSINE: f64 = -0.6;

    match own.axis.dot(other.axis) {
        cosine if cosine < OPPOSED_COSINE => Encounter::HeadOn,
        cosine if cosine > SAME_DIRECTION_COSINE => Encounter::SameDirection,
        _ => Encounter::Crossing,
    }
}

impl Network {
    pub(crate) fn conflicts_on(&self, id: TrackId, size_class: SizeClass) -> &TrackConflicts {
        get_or_compute(&self[id].conflicts[size_class as usize], || {
            let conflicts = self.find_conflicts(id, size_class);
            TrackConflicts { zones: self.zones(id, size_class, &conflicts), conflicts }
        })
    }

    /// Whether a kind may use a track, and its conflicts there have not been computed yet.
    pub(crate) fn lacks_conflicts(&self, id: TrackId, kind: Kind) -> bool {
        let track = &self[id];
        track.kinds & kind.bit() != 0
            && track.conflicts[track.size_class(kind) as usize].get().is_none()
    }

    fn find_conflicts(&self, id: TrackId, size_class: SizeClass) -> Vec<Conflict> {
        /// On one path, fronts less than a length plus this many cells apart are no conflict, since
        /// car following keeps the vehicles apart.
        const FOLLOWING_MARGIN: f64 = 2.5;
        let (own, mut conflicts) = (self.swept_path(id, size_class), Vec::new());
        let reach = if size_class == SizeClass::Tram { SizeClass::Tram } else { SizeClass::Large }
            .length()
            + FOLLOWING_MARGIN;
        let related = self.related(id, 2.0 * reach);
        let near = self.index.touching(own.bounds.grown(SizeClass::Tram.length()));
        let mut near: Vec<TrackId> = near.copied().filter(|&other| other != id).collect();
        near.sort_unstable();
        let mut foe_cells: Vec<Option<FoeCells>> =
            vec![None; self.swept_length(id, size_class) as usize + 1];
        for track in near {
            let bounds = self[track].line.bounds();
            let overhang =
                |other: SizeClass| self[track].turn().map_or(0.0, |_| other.length()) + 3.0;
            let starts = related.get(&track).map_or(&[][..], Vec::as_slice);
            for other in self[track]
                .size_classes()
                .filter(|&it| bounds.grown(overhang(it)).intersects(own.bounds))
            {
                let following_range =
                    -size_class.length() - FOLLOWING_MARGIN..=other.length() + FOLLOWING_MARGIN;
                let (mut first, mut end) = (usize::MAX, 0);
                own.overlaps(self.swept_path(track, other), |[(a, ground), (b, foe_box)]| {
                    let ahead = f64::from(b.cell) - f64::from(a.cell);
                    if f64::from((a.height - b.height).abs()) > LEVEL_SEPARATION
                        || starts.iter().any(|start| following_range.contains(&(start + ahead)))
                    {
                        return;
                    }
                    let (cell, encounter) = (a.cell as usize, encounter(ground, foe_box));
                    let foe_range = foe_cells[cell].get_or_insert(FoeCells {
                        first: b.cell,
                        last: b.cell,
                        encounter,
                    });
                    (foe_range.first, foe_range.last) =
                        (foe_range.first.min(b.cell), foe_range.last.max(b.cell));
                    foe_range.encounter = foe_range.encounter.max(encounter);
                    (first, end) = (first.min(cell), end.max(cell + 1));
                });
                let mut cell = first;
                while cell < end {
                    let run: Vec<FoeCells> =
                        foe_cells[cell..end].iter_mut().map_while(Option::take).collect();
                    let next = cell + run.len() + 1;
                    if !run.is_empty() {
                        conflicts.push(Conflict {
                            track,
                            size_class: other,
                            cell: cell as u32,
                            foe_cells: run,
                        });
                    }
                    cell = next;
                }
            }
        }
        conflicts
    }

    /// The tracks up to `reach` metres upstream or downstream of a track, each with the positions
    /// of its start relative to that track's start.
    fn related(&self, id: TrackId, reach: f64) -> FxHashMap<TrackId, Vec<f64>> {
        let mut found: FxHashMap<TrackId, Vec<f64>> = FxHashMap::default();
        let mut open = vec![(id, 0.0, true), (id, 0.0, false)];
        while let Some((at, start, is_downstream)) = open.pop() {
            let end = start + self[at].length();
            let (others, gap) = match is_downstream {
                true => (&self[at].next, end - self[id].length()),
                false => (&self[at].previous, -start),
            };
            for &other in others.iter().filter(|_| gap <= reach) {
                let start = if is_downstream { end } else { start - self[other].length() };
                let known = found.entry(other).or_default();
                if known.iter().all(|it| (it - start).abs() > 0.5) {
                    known.push(start);
                    open.push((other, start, is_downstream));
                }
            }
        }
        found
    }

    fn zones(&self, id: TrackId, size_class: SizeClass, conflicts: &[Conflict]) -> Vec<Zone> {
        let (track, span) = (&self[id], self.swept_length(id, size_class));
        let mut worst = vec![Encounter::SameDirection; span as usize + 1];
        for conflict in conflicts {
            for (cell, foe_range) in
                worst[conflict.cell as usize..].iter_mut().zip(&conflict.foe_cells)
            {
                if keeps_clear(
                    size_class,
                    conflict.size_class,
                    foe_range.encounter,
                    self[conflict.track].turn().is_some(),
                ) {
                    *cell = foe_range.encounter.max(*cell);
                }
            }
        }
        let (mut zones, mut from) = (Vec::new(), 0.0);
        for run in worst.chunk_by(|a, b| a == b) {
            let to = (from + run.len() as f64).min(span);
            if run[0] != Encounter::SameDirection {
                let kind = if run[0] == Encounter::HeadOn {
                    ZoneKind::Narrow
                } else {
                    ZoneKind::KeepClear
                };
                zones.push(Zone { from, to, kind });
            }
            from = to;
        }
        // Adds a zone for the front, followed by one of `tail` metres in which the tail is still
        // inside.
        let mut forbid = |from, to, tail: f64| {
            zones.push(Zone { from, to, kind: ZoneKind::KeepClear });
            zones.extend((tail > 0.0).then_some(Zone {
                from: to,
                to: to + tail,
                kind: ZoneKind::Courtesy,
            }));
        };
        match track.role {
            Role::Turn(_, true) => forbid(0.0, track.length(), size_class.length()),
            // A long vehicle that stops on a roundabout may need space that entering vehicles
            // occupy.
            Role::Lane(lane, _)
                if size_class == SizeClass::Large
                    && self.city[lane.link].roundabout
                    && track.length() < SMALL_ROUNDABOUT =>
            {
                forbid(0.0, track.length(), 0.0)
            }
            _ => {}
        }
        track.stop_line.iter().for_each(|&(line, _)| forbid(line, track.length() + 0.1, 0.0));
        track.signals.iter().for_each(|signal| forbid(signal.along, signal.along + 1.5, 0.0));
        track.crosswalks.iter().for_each(|it| forbid(it.from - 0.5, it.to, size_class.length()));
        zones.sort_by(|a, b| a.from.total_cmp(&b.from));
        zones
    }
}

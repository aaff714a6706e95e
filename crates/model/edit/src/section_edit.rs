//! Makes one change to the cross-sections of several roads, which may differ in all else.
//!
//! The change names lanes of the first road. In another road it goes to the lane that has the same
//! role: the same kind, direction and side, and the same rank among such lanes. A road without such a
//! lane stays as it is.

use flaneur_geom::DVec2;
use flaneur_plan::{Attribute, Direction, Lane, LaneKind, Marking, Road, RoadClass, Turn};

use crate::{Room, Section, is_travelled};

/// A change to a cross-section. Most name a lane by its index.
#[derive(Clone, Debug, PartialEq)]
pub enum SectionEdit {
    /// Sets a lane's width, in metres.
    Width(usize, f64),
    /// Sets the width of the narrower sidewalk. Any other is widened to that too, but not narrowed.
    Sidewalks(f64),
    /// Sets a lane's kind, with the direction that suits it.
    Kind(usize, LaneKind, Direction),
    /// Sets its direction.
    Direction(usize, Direction),
    /// Sets the line along its right edge.
    Marking(usize, Marking),
    /// Sets its arrows.
    Turns(usize, Vec<Turn>),
    /// Moves it to another lane's place.
    Move(usize, usize),
    /// Adds a copy of it.
    Copy(usize),
    /// Removes it.
    Remove(usize),
    /// Replaces the class and all lanes.
    Replace(RoadClass, Vec<Lane>),
}

/// Applies a change to roads, each with its section. Returns the changed roads, and for each the
/// metres by which a sidewalk falls short of what was asked.
pub fn edit_sections(
    roads: &[(&Road, &Section)],
    edit: &SectionEdit,
    room: Room,
) -> Vec<(Road, f64)> {
    let reversed = reversed(&roads.iter().map(|it| it.0).collect::<Vec<_>>());
    let edited = roads.iter().zip(reversed).map(|(&(road, section), is_reversed)| {
        let target = Target { shown: &roads[0].1.lanes, is_reversed };
        target
            .apply(road.clone(), section.clone(), edit, room)
            .unwrap_or_else(|| (road.clone(), 0.0))
    });
    edited.collect()
}

/// How the lanes of one road relate to those that are shown.
struct Target<'a> {
    shown: &'a [Lane],
    is_reversed: bool,
}

impl Target<'_> {
    fn direction(&self, direction: Direction) -> Direction {
        if self.is_reversed { direction.reversed() } else { direction }
    }

    /// The index among `lanes` of the lane with the role of a shown one.
    fn counterpart(&self, index: usize, lanes: &[Lane]) -> Option<usize> {
        let role = |lanes: &[Lane], index: usize| {
            let has_traffic = |lanes: &[Lane]| lanes.iter().any(|it| is_travelled(it.kind));
            let Lane { kind, direction, .. } = lanes[index];
            let side =
                i8::from(has_traffic(&lanes[..index])) - i8::from(has_traffic(&lanes[index..]));
            if is_travelled(kind) { (kind, direction, 0) } else { (kind, Direction::Both, side) }
        };
        let with_role = |lanes: &[Lane], wanted, from_right: bool| {
            let order =
                (0..lanes.len()).map(|it| if from_right { lanes.len() - 1 - it } else { it });
            order.filter(|&it| role(lanes, it) == wanted).collect::<Vec<_>>()
        };
        let (own @ (kind, direction, side), from_right) =
            (role(self.shown, index), 2 * index >= self.shown.len());
        let rank = with_role(self.shown, own, from_right).iter().position(|&it| it == index)?;
        let wanted = (kind, self.direction(direction), if self.is_reversed { -side } else { side });
        with_role(lanes, wanted, from_right != self.is_reversed).get(rank).copied()
    }

    /// `None` if the road lacks the lane.
    fn apply(
        &self,
        mut road: Road,
        section: Section,
        edit: &SectionEdit,
        room: Room,
    ) -> Option<(Road, f64)> {
        let own = |index: &usize| self.counterpart(*index, &road.lanes);
        match edit {
            SectionEdit::Kind(index, kind, direction) => {
                let index = own(index)?;
                let lane = &mut road.lanes[index];
                (lane.kind, lane.direction, lane.inferred) =
                    (*kind, self.direction(*direction), false);
                Lane::mark(&mut road.lanes);
            }
            SectionEdit::Direction(index, direction) => {
                own(index).map(|it| road.lanes[it].direction = self.direction(*direction))?
            }
            SectionEdit::Marking(index, marking) => own(index)?
                .checked_sub(self.is_reversed.into())
                .map(|it| road.lanes[it].marking = *marking)?,
            SectionEdit::Turns(index, turns) => {
                own(index).map(|it| road.lanes[it].turns.clone_from(turns))?
            }
            SectionEdit::Replace(class, lanes) => {
                (road.class, road.lanes, road.offset) = (*class, lanes.clone(), 0.0);
                road.provenance.guessed.remove(&Attribute::Width);
            }
            _ => return self.reshape(road, section, edit, room),
        }
        Some((road, 0.0))
    }

    /// Makes a change that moves edges. The road then states the widths that it was built with, so that
    /// its other edges stay where they are.
    fn reshape(
        &self,
        mut road: Road,
        mut section: Section,
        edit: &SectionEdit,
        room: Room,
    ) -> Option<(Road, f64)> {
        let before = section.clone();
        let (own, mut short) = (|index| self.counterpart(index, &before.lanes), 0.0);
        match *edit {
            SectionEdit::Sidewalks(width) => {
                let shown = [self.shown.first(), self.shown.last()].into_iter().flatten();
                let least = shown
                    .filter(|it| it.kind == LaneKind::Sidewalk)
                    .map(|it| it.width)
                    .fold(f64::INFINITY, f64::min);
                let wanted = [0, 1].map(|side| {
                    let own = section.lanes[section.sidewalk(side)?].width;
                    (own < width || width < least && own <= least).then_some(width)
                });
                short = section.set_sidewalks(wanted, room);
            }
            SectionEdit::Width(index, width) => {
                let index = own(index)?;
                match [0, 1].map(|side| (section.sidewalk(side) == Some(index)).then_some(width)) {
                    [None, None] => section.lanes[index].width = width,
                    wanted => short = section.set_sidewalks(wanted, room),
                }
            }
            SectionEdit::Move(from, to) => {
                let lane = section.lanes.remove(own(from)?);
                section.lanes.insert(own(to)?, lane);
            }
            SectionEdit::Copy(index) => {
                section.lanes.insert(own(index)?, before.lanes[own(index)?].clone())
            }
            SectionEdit::Remove(index) if before.lanes.len() > 1 => {
                _ = section.lanes.remove(own(index)?)
            }
            _ => {}
        }
        if section == before {
            return Some((road, short));
        }
        if section.lanes.len() != before.lanes.len() || matches!(edit, SectionEdit::Move(..)) {
            Lane::mark(&mut section.lanes);
        }
        section.lanes.iter_mut().for_each(|lane| lane.inferred = false);
        (road.lanes, road.offset) = (section.lanes, section.offset);
        road.provenance.guessed.remove(&Attribute::Width);
        Some((road, short))
    }
}

/// Whether each road is drawn against the direction of the first. Each is compared with the one
/// whose end is nearest to its own, so a street may bend.
fn reversed(roads: &[&Road]) -> Vec<bool> {
    let ends = |road: &Road| match road.points[..] {
        [first, second, ..] => {
            let [before, last] = [2, 1].map(|back| road.points[road.points.len() - back]);
            [(first, second - first), (last, last - before)]
        }
        _ => [(DVec2::ZERO, DVec2::X); 2],
    };
    let mut reversed = vec![false; roads.len()];
    // Each road that is still undecided, with the distance to the nearest that is decided.
    let mut waiting: Vec<(f64, usize)> =
        (0..roads.len()).rev().map(|it| (f64::INFINITY, it)).collect();
    while let Some((_, decided)) = waiting.pop() {
        for (nearest, other) in &mut waiting {
            for (a, b) in
                ends(roads[decided]).into_iter().flat_map(|a| ends(roads[*other]).map(|b| (a, b)))
            {
                if a.0.distance(b.0) < *nearest {
                    (*nearest, reversed[*other]) =
                        (a.0.distance(b.0), reversed[decided] != (a.1.dot(b.1) < 0.0));
                }
            }
        }
        waiting.sort_by(|a, b| b.0.total_cmp(&a.0));
    }
    reversed
}

//! Passages: the doors, exits, openings and stairs whose flow is limited or counted.
//!
//! Between real walls, the walking model itself sets the flow. An exit or a building's door has no
//! ground behind it, so a limiter holds it to the flow of a real door of its width. Another holds each
//! stair to the highest flow of real ones. With [`Capacity::Design`], limiters hold all of these, and
//! every opening, to the design flow.

mod capacity;
mod limiter;
mod log;
mod sharing;

use std::collections::BTreeMap;

use flaneur_nav::{
    Clearance, Fixed, Flight, GroundChange, GroundType, Mouth, Navigation, Opening, Spot, Surface,
    TriangleId,
};
use flaneur_plan::ElementId;
use glam::{IVec3, Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::kernel::model::STOREY;
use crate::{Exit, ExitId, STEP, Trip, Walker};
pub use capacity::Capacity;
pub(crate) use limiter::FlowLimiter;
pub(crate) use log::PassageLog;

/// The index of a passage in a crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PassageId(u32);

/// What a passage is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PassageKind {
    /// One way into an exit that is an area.
    Exit,
    /// A building's door, or a point that stands for one.
    Door,
    /// The stairs down to a subway.
    SubwayEntrance,
    /// The narrowest way past a corner, if it is no wider than a door.
    Doorway,
    /// Any other line between two walls, where the way is no narrower on either side.
    Opening,
    /// A flight of steps.
    Stairs,
}

/// A door, exit, opening or stair, whose flow is limited or counted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Passage {
    /// What it is.
    pub kind: PassageKind,
    /// Where it is.
    pub spot: Spot,
    /// Its clear width, in metres.
    pub width: f32,
    /// The exit that it leads into, if any.
    pub exit: Option<ExitId>,
    /// The element of the plan that it is, if it is a flight of steps.
    pub element: Option<ElementId>,
    /// False for the way off a flight, whose people were counted as they stepped onto it.
    pub(crate) is_counted: bool,
}

impl Passage {
    /// The width of a door for which none is known, in metres. Buildings have such doors too.
    pub const USUAL_DOOR_WIDTH: f32 = 1.2;

    fn new(kind: PassageKind, spot: Spot, width: f32) -> Self {
        Self { kind, spot, width, exit: None, element: None, is_counted: true }
    }
}

/// What tells a passage from the others, so that it keeps its id when the ground changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    /// A door, by its position and level.
    Door(Fixed, i8),
    /// The way into an exit, by the index of its first mouth among that exit's.
    Mouth(ExitId, usize),
    /// The way onto a flight (`true`) or off it.
    Flight(ElementId, bool),
    /// An opening, by its ends and level.
    Opening([Fixed; 2], i8),
}

/// The passages of a crowd, and which of them a walker uses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Passages {
    all: Vec<Passage>,
    ids: FxHashMap<Key, PassageId>,
    /// The passage of each exit that is a door.
    exit_doors: FxHashMap<ExitId, PassageId>,
    /// The mouths (walkable stretches of outline) of each exit that is an area, in their order
    /// along the outline.
    mouths: BTreeMap<ExitId, Vec<(Mouth, PassageId)>>,
    /// The ways onto and off each flight. With both limited, a bunch that forms behind someone slow
    /// cannot leave it faster either.
    flights: FxHashMap<TriangleId, [PassageId; 2]>,
    /// By grid cell, the openings that a step from there can cross; `None` until they are
    /// [found](Self::find_openings).
    openings: Option<FxHashMap<IVec3, Vec<(Opening, PassageId)>>>,
}

fn cell_of(at: Fixed, height: f32) -> IVec3 {
    /// The side of a grid cell, in metres.
    const SIDE: i32 = 4;
    let [x, y] = [at.x, at.y].map(|units| units / (SIDE * Fixed::PER_METRE));
    IVec3::new(x, y, (height / SIDE as f32).floor() as i32)
}

impl std::ops::Index<PassageId> for Passages {
    type Output = Passage;

    fn index(&self, id: PassageId) -> &Passage {
        &self.all[id.0 as usize]
    }
}

impl Passages {
    /// The flights of steps of a city, and nothing else yet.
    pub(crate) fn new(navigation: &Navigation) -> Self {
        let mut passages = Self::default();
        passages.add_flights(navigation.surface().flights(navigation.city()));
        passages
    }

    /// Adds a passage, in place of any that has its key.
    fn insert(&mut self, key: Key, passage: Passage) -> PassageId {
        let id = *self.ids.entry(key).or_insert(PassageId(self.all.len() as u32));
        match self.all.get_mut(id.0 as usize) {
            Some(old) => *old = passage,
            None => self.all.push(passage),
        }
        id
    }

    fn add_flights(&mut self, flights: Vec<Flight>) {
        for Flight { element, spot, width, triangles, .. } in flights {
            let stairs = Passage::new(PassageKind::Stairs, spot, width);
            let ids = [true, false].map(|is_counted| {
                let passage = Passage { element: Some(element), is_counted, ..stairs };
                self.insert(Key::Flight(element, is_counted), passage)
            });
            self.flights.extend(triangles.into_iter().map(|triangle| (triangle, ids)));
        }
    }

    /// Adds the door at a spot, unless that has one already.
    pub(crate) fn add_door(
        &mut self,
        surface: &Surface,
        spot: Spot,
        kind: PassageKind,
        width: f32,
    ) -> PassageId {
        let key = Key::Door(spot.at, surface.level(spot));
        let known = self.ids.get(&key).copied();
        known.unwrap_or_else(|| self.insert(key, Passage::new(kind, spot, width)))
    }

    /// The doors and subway entrances.
    pub(crate) fn doors(&self) -> impl Iterator<Item = &Passage> {
        self.all
            .iter()
            .filter(|it| matches!(it.kind, PassageKind::Door | PassageKind::SubwayEntrance))
    }

    /// Finds the ways into some exits that are new or have changed.
    pub(crate) fn set_exits<'a>(
        &mut self,
        exits: impl Iterator<Item = (ExitId, &'a Exit)>,
        surface: &Surface,
    ) {
        let mut has_new_mouths = false;
        for (id, exit) in exits {
            match exit {
                &Exit::Door(spot) => {
                    let door =
                        self.add_door(surface, spot, PassageKind::Door, Passage::USUAL_DOOR_WIDTH);
                    self.all[door.0 as usize].exit.get_or_insert(id);
                    self.exit_doors.insert(id, door);
                }
                Exit::Area(area) => {
                    let mouths = area.mouths(surface).into_iter().map(|it| (it, PassageId(0)));
                    self.mouths.insert(id, mouths.collect());
                    has_new_mouths = true;
                }
            }
        }
        if has_new_mouths {
            self.mouths.retain(|_, mouths| !mouths.is_empty());
            self.assign_mouths(surface);
        }
    }

    /// Gives each mouth its passage, which it may share with those of other exits.
    fn assign_mouths(&mut self, surface: &Surface) {
        /// The least width, in metres. An exit that is drawn smaller than a person still passes one
        /// at a time.
        const NARROWEST: f32 = 0.5;
        let mut by_exit = std::mem::take(&mut self.mouths);
        let mut mouths: Vec<_> = by_exit
            .iter_mut()
            .flat_map(|(&exit, own)| {
                own.iter_mut().enumerate().map(move |(place, it)| (exit, place, it))
            })
            .collect();
        for door in sharing::shared_doors(mouths.iter().map(|(.., it)| &it.0), surface) {
            let (exit, place, first) = &mouths[door.mouths.iter().copied().min().unwrap_or(0)];
            let way_in = Passage::new(PassageKind::Exit, first.0.spot, door.width.max(NARROWEST));
            let way_in =
                self.insert(Key::Mouth(*exit, *place), Passage { exit: Some(*exit), ..way_in });
            door.mouths.iter().for_each(|&number| mouths[number].2.1 = way_in);
        }
        self.mouths = by_exit;
    }

    /// Adds the openings of the whole surface, unless it has already.
    pub(crate) fn find_openings(&mut self, surface: &Surface) {
        if self.openings.is_none() {
            self.add_openings(surface.openings(), surface);
        }
    }

    fn add_openings(&mut self, openings: Vec<Opening>, surface: &Surface) {
        /// A wider opening than this is no doorway, in metres.
        const WIDEST_DOORWAY: f32 = 4.05;
        let mut found = self.openings.take().unwrap_or_default();
        for opening in openings {
            let is_doorway = opening.is_narrowest && opening.width() <= WIDEST_DOORWAY;
            let kind = if is_doorway { PassageKind::Doorway } else { PassageKind::Opening };
            let key = Key::Opening(opening.ends, surface.level(opening.spot));
            let id = self.insert(key, Passage::new(kind, opening.spot, opening.width()));
            let [a, b] = opening.ends;
            let reach = a.to(b).abs() / 2.0 + Vec2::splat(2.0 * Trip::MAX_SPEED * STEP);
            let (at, height) = (opening.spot.at, surface.height(opening.spot));
            let [low, high] =
                [-1.0, 1.0].map(|way| cell_of(at.moved(way * reach), height + way * STOREY));
            for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
                for z in low.z..=high.z {
                    found.entry(IVec3::new(x, y, z)).or_default().push((opening, id));
                }
            }
        }
        self.openings = Some(found);
    }

    /// Finds the flights and openings again where the ground has changed.
    pub(crate) fn follow(&mut self, navigation: &Navigation, change: &GroundChange) {
        let surface = navigation.surface();
        self.add_flights(surface.flights_near(navigation.city(), change));
        if let Some(openings) = &mut self.openings {
            openings.values_mut().for_each(|it| it.retain(|(opening, _)| !opening.is_near(change)));
            self.add_openings(surface.openings_near(change), surface);
        }
    }

    /// Whether there are passages in the middle of trips: openings or flights of steps.
    pub(crate) fn has_any_on_the_way(&self) -> bool {
        self.openings.is_some() || !self.flights.is_empty()
    }

    pub(crate) fn door_at(&self, surface: &Surface, spot: Spot) -> Option<PassageId> {
        self.ids.get(&Key::Door(spot.at, surface.level(spot))).copied()
    }

    /// The passage by which a walker at `spot` would leave, if its route ends at `destination`,
    /// perhaps in an `exit`.
    pub(crate) fn way_out(
        &self,
        surface: &Surface,
        (exit, destination): (Option<ExitId>, Spot),
        spot: Spot,
    ) -> Option<PassageId> {
        /// The line to a mouth is tried to this share of its length, since a mouth ends at a wall.
        const SHORT_OF_WALL: f32 = 0.9;
        let remoteness = |(mouth, _): &&(Mouth, PassageId)| {
            let offset = mouth.offset_from(spot.at);
            let is_behind_wall =
                surface.advance(spot, spot.at.moved(offset * SHORT_OF_WALL)).is_none();
            (is_behind_wall, offset.length().to_bits())
        };
        match exit.and_then(|exit| self.mouths.get(&exit)).map(Vec::as_slice) {
            None => exit
                .and_then(|it| self.exit_doors.get(&it).copied())
                .or_else(|| self.door_at(surface, destination)),
            Some([(_, only)]) => Some(*only),
            Some(mouths) => mouths.iter().min_by_key(remoteness).map(|(_, id)| *id),
        }
    }

    /// Whether a walker inside an exit is so far from its mouths that it must have started there.
    pub(crate) fn is_far_from_mouths(&self, exit: ExitId, at: Fixed) -> bool {
        /// In metres: farther than a queue pushes anyone who waits at the outline.
        const FAR: f32 = 2.0;
        let mut mouths = self.mouths.get(&exit).into_iter().flatten();
        mouths.all(|(mouth, _)| mouth.offset_from(at).length() > FAR)
    }

    /// Whether a body that `needs` a clearance fits into an exit.
    pub(crate) fn admits(&self, exit: ExitId, needs: Clearance) -> bool {
        let fits = |(mouth, id): &(Mouth, PassageId)| {
            mouth.jambs.is_none() || Clearance::of_gap(self[*id].width) >= needs
        };
        self.mouths.get(&exit).is_none_or(|all| all.iter().any(fits))
    }

    /// The opening, or end of a flight, that a walker crossed in the step from `old` to `new`.
    #[inline]
    pub(crate) fn entered(
        &self,
        surface: &Surface,
        old: &Walker,
        new: &Walker,
    ) -> Option<PassageId> {
        if old.spot.triangle == new.spot.triangle && self.openings.is_none() {
            return None;
        }
        if [old, new].iter().any(|it| surface.ground_type(it.spot) == GroundType::Steps) {
            let [before, after] = [old, new].map(|it| self.flights.get(&it.spot.triangle));
            let end = after.map(|[onto, _]| onto).or(before.map(|[_, off]| off));
            return end.filter(|_| before != after).copied();
        }
        let is_crossed = |(opening, _): &&(Opening, PassageId)| {
            opening.is_crossed(old.spot.at, new.spot.at)
                && (surface.height(opening.spot) - old.height).abs() < STOREY
        };
        self.openings
            .as_ref()?
            .get(&cell_of(old.spot.at, old.height))?
            .iter()
            .find(is_crossed)
            .map(|(_, id)| *id)
    }
}

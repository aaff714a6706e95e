//! Where trips end, and the choice among several ends.

use flaneur_nav::{Area, Corridor, Fixed, Navigation, Route, Spot, Surface, Temperament};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// An exit's place among those of a crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ExitId(pub u32);

/// A set of exits, any of which will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChoiceId(u32);

/// Somewhere that people leave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Exit {
    /// They leave on touching any part of it.
    Area(Area),
    /// They leave on reaching it.
    Door(Spot),
}

/// Where a trip ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum End {
    /// At one spot.
    Spot(Spot),
    /// At whichever of some exits is open and the least trouble.
    Choice(ChoiceId),
}

/// The exits of a crowd, and the sets of them that people choose from.
#[derive(Clone, Debug, Default)]
pub struct Exits {
    all: Vec<Exit>,
    closed: Vec<bool>,
    choices: Vec<Vec<ExitId>>,
}

/// A way to an end, with its first leg worked out.
pub(crate) struct Way {
    pub route: Route,
    pub corridor: Corridor,
    pub exit: Option<ExitId>,
}

impl Exits {
    /// Adds an open exit.
    pub fn add(&mut self, exit: Exit) -> ExitId {
        self.all.push(exit);
        self.closed.push(false);
        ExitId(self.all.len() as u32 - 1)
    }

    /// The end that any of these exits is.
    pub fn choice(&mut self, exits: Vec<ExitId>) -> End {
        self.choices.push(exits);
        End::Choice(ChoiceId(self.choices.len() as u32 - 1))
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn all(&self) -> &[Exit] {
        &self.all
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.all.len() == other.all.len() && self.choices == other.choices
    }

    pub(crate) fn set_closed(&mut self, exit: ExitId, closed: bool) {
        self.closed[exit.0 as usize] = closed;
    }

    pub(crate) fn is_closed(&self, exit: ExitId) -> bool {
        self.closed[exit.0 as usize]
    }

    /// The offset from `at` to an exit that is an area, zero inside it.
    pub(crate) fn offset_to_area(&self, exit: ExitId, at: Fixed) -> Option<Vec2> {
        match &self.all[exit.0 as usize] {
            Exit::Area(area) => Some(area.offset_from(at)),
            Exit::Door(_) => None,
        }
    }

    /// The best way to an end. Someone who is bound for `chosen` changes only for a clear gain.
    pub(crate) fn way(
        &self,
        navigation: &Navigation,
        from: Spot,
        end: End,
        temperament: Temperament,
        chosen: Option<ExitId>,
    ) -> Option<Way> {
        /// The exit that someone has chosen seems this share of the trouble that it is.
        const LOYALTY: f32 = 0.8;
        /// Nobody weighs more exits than this against each other.
        const MOST_WEIGHED: usize = 8;
        let way_to = |to, exit| {
            let route = navigation.route(from, to, temperament)?;
            let corridor = navigation.corridor(from, route.stages().next()?.spot, temperament)?;
            Some(Way { route, corridor, exit })
        };
        let ends = match end {
            End::Spot(to) => return way_to(to, None),
            End::Choice(choice) => self.nearest_first(navigation.surface(), from, choice),
        };
        let (mut best, mut least, mut weighed) = (None, f32::INFINITY, 0);
        for &(to, exit) in &ends {
            if LOYALTY * from.at.distance(to.at) >= least || weighed == MOST_WEIGHED {
                break;
            }
            let Some(way) = way_to(to, Some(exit)) else { continue };
            let effort =
                if ends.len() > 1 { navigation.effort(from, &way.route) } else { Some(0.0) };
            let bias = if chosen == Some(exit) { LOYALTY } else { 1.0 };
            let effort = effort.unwrap_or(f32::MAX) * bias;
            weighed += 1;
            if effort < least {
                (best, least) = (Some(way), effort);
            }
        }
        best
    }

    /// The open exits of a choice, each with its nearest spot, by distance as the crow flies.
    fn nearest_first(
        &self,
        surface: &Surface,
        from: Spot,
        choice: ChoiceId,
    ) -> Vec<(Spot, ExitId)> {
        let open = self.choices[choice.0 as usize].iter().filter(|&&exit| !self.is_closed(exit));
        let nearest = |&exit: &ExitId| match &self.all[exit.0 as usize] {
            Exit::Area(area) => Some((area.nearest_spot(surface, from)?, exit)),
            Exit::Door(spot) => Some((*spot, exit)),
        };
        let mut ends: Vec<_> = open.filter_map(nearest).collect();
        ends.sort_by_key(|(to, _)| from.at.distance(to.at).to_bits());
        ends
    }
}

//! What changes under a running crowd: closed ground and jams, and what a search makes of them.
//!
//! Both only ever raise costs, so the landmarks stay valid.

use flaneur_city::{City, Owner, RegionId};
use flaneur_plan::{ConnectorKind, Mode};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::gates::Gates;
use super::{Corridor, Navigation};
use crate::surface::{Portal, next};
use crate::temperament::Costs;
use crate::{Fixed, Footing, Spot, Surface, Temperament, TriangleId};

/// Someone on closed ground counts each metre of it this many times, and so leaves it.
const TRESPASS: f32 = 10.0;

/// A wider opening than this many metres is nobody's bottleneck.
const WIDEST_BOTTLENECK: f32 = 4.0;

/// Ground that can be closed and opened as one.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Closable {
    /// Its regions. That of a connector stands for the connector.
    pub regions: Vec<RegionId>,
}

impl Closable {
    /// Some regions.
    pub fn new(regions: Vec<RegionId>) -> Self {
        Self { regions }
    }
}

/// The narrowest place on someone's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bottleneck(Portal);

#[derive(Clone, Default)]
pub(super) struct Conditions {
    /// For each closable, whether it is closed. Those that the hour closes come last.
    shut: Vec<bool>,
    /// For each of those, a region of the link whose rules decide.
    timed: Vec<RegionId>,
    /// For each sheet, whether it is closed; empty while none is.
    sheets: Vec<bool>,
    /// The people who are held up before each portal.
    queues: FxHashMap<Portal, u32>,
}

impl Conditions {
    /// Adds to `closables` the ways that are open to people for only a part of the day.
    pub(super) fn new(city: &City, closables: &mut Vec<Closable>) -> Self {
        let mut by_link = std::collections::BTreeMap::<_, Vec<_>>::new();
        for id in (0..city.regions().len()).map(RegionId::new) {
            if let Owner::Lane(lane) = city[id].owner
                && access_rules(&city[lane.link])
                    .flat_map(|access| access.rules())
                    .any(|rule| rule.hours.is_some() && rule.modes.contains(&Mode::Foot))
            {
                by_link.entry(lane.link).or_default().push(id);
            }
        }
        let timed = by_link.values().map(|regions| regions[0]).collect();
        closables.extend(by_link.into_values().map(Closable::new));
        Self { shut: vec![false; closables.len()], timed, ..Self::default() }
    }

    pub(super) fn has_closures(&self) -> bool {
        !self.sheets.is_empty()
    }
}

fn access_rules(link: &flaneur_city::Link) -> impl Iterator<Item = &flaneur_plan::Access> {
    link.bollards.iter().map(|bollard| &bollard.access).chain([&link.access])
}

impl Navigation {
    /// Closes or opens one of the closables that it was made with. Nobody plans to enter closed
    /// ground, and whoever is on it takes a short way off.
    pub fn set_closed(&mut self, closable: usize, closed: bool) {
        self.conditions.shut[closable] = closed;
        self.note_closures();
    }

    /// Closes the ways that ban walking at this hour of the day, and opens the rest. Says whether
    /// that changed anything.
    pub fn set_hour(&mut self, hour: f64) -> bool {
        let Conditions { shut, timed, .. } = &mut self.conditions;
        let (first, mut changed) = (shut.len() - timed.len(), false);
        for (shut, &region) in shut[first..].iter_mut().zip(&*timed) {
            let Owner::Lane(lane) = self.city[region].owner else { continue };
            let bans = |access: &flaneur_plan::Access| access.at(Mode::Foot, hour) == Some(false);
            let banned = access_rules(&self.city[lane.link]).any(bans);
            changed |= std::mem::replace(shut, banned) != banned;
        }
        if changed {
            self.note_closures();
        }
        changed
    }

    fn note_closures(&mut self) {
        let Conditions { shut, sheets, .. } = &mut self.conditions;
        *sheets = self.surface.sheets_closed_by(shut);
        if !sheets.contains(&true) {
            sheets.clear();
        }
    }

    /// Whether a spot is on closed ground.
    pub fn is_closed(&self, spot: Spot) -> bool {
        self.is_triangle_closed(spot.triangle)
    }

    #[inline]
    fn is_triangle_closed(&self, id: TriangleId) -> bool {
        let sheets = &self.conditions.sheets;
        !sheets.is_empty() && sheets[self.surface.triangle(id).sheet as usize]
    }

    /// Whether a corridor leads over closed ground after its `passed` portals.
    pub fn is_barred(&self, corridor: &Corridor, passed: u16) -> bool {
        let triangles = corridor.ahead(passed).iter().map(|portal| portal.triangle());
        self.conditions.has_closures()
            && triangles.chain([corridor.end.triangle]).any(|id| self.is_triangle_closed(id))
    }

    /// Says how many people are held up before each bottleneck. Routes then weigh the wait there.
    pub fn set_queues(&mut self, queues: impl IntoIterator<Item = (Bottleneck, u32)>) {
        self.conditions.queues = queues.into_iter().map(|(it, people)| (it.0, people)).collect();
    }

    /// What someone who is held up at `at` is most likely waiting for, in the rest of a corridor.
    pub fn bottleneck(&self, corridor: &Corridor, passed: u16, at: Fixed) -> Option<Bottleneck> {
        /// A queue reaches back at most this many metres.
        const LONGEST_QUEUE: f32 = 30.0;
        /// A later opening takes the blame if it passes less than this share of an earlier one.
        const CLEARLY_LESS: f32 = 0.8;
        let surface = &*self.surface;
        let mut narrowest: Option<(f32, Portal)> = None;
        for &portal in corridor.ahead(passed) {
            let [a, b] = surface.ends(portal);
            if at.to_segment(a, b).length() > LONGEST_QUEUE {
                break;
            }
            let is_between_walls = || {
                let corners = [portal.edge(), next(portal.edge())];
                corners.into_iter().all(|corner| surface.is_on_wall(portal.triangle(), corner))
            };
            if a.distance(b) < WIDEST_BOTTLENECK
                && let flow = flow_through(surface, portal)
                && narrowest.is_none_or(|(least, _)| flow < CLEARLY_LESS * least)
                && is_between_walls()
            {
                narrowest = Some((flow, portal));
            }
        }
        narrowest.map(|(_, portal)| Bottleneck(portal))
    }

    pub(super) fn outlook(&self, temperament: Temperament, from: Spot) -> Outlook<'_> {
        let is_plain = self.surface.conveyances().is_empty() && !self.conditions.has_closures();
        Outlook {
            navigation: self,
            costs: temperament.costs(),
            step_free: temperament.step_free,
            is_plain,
            from: from.at,
        }
    }
}

/// The people that a portal passes in a second.
fn flow_through(surface: &Surface, portal: Portal) -> f32 {
    /// In people a metre a second, on the level and on steps.
    const LEVEL: f32 = 2.0;
    const STEPS: f32 = 1.1;
    let [a, b] = surface.ends(portal);
    let beyond = surface.twin(portal).unwrap_or(portal).triangle();
    let set = surface.sheet(beyond).conveyance().and_then(|id| surface[id].flow());
    let is_steps = matches!(surface.triangle(beyond).footing, Footing::Steps | Footing::Escalator);
    set.unwrap_or(a.distance(b) * if is_steps { STEPS } else { LEVEL })
}

/// How the ground looks to one person, from where they stand.
#[derive(Clone, Copy)]
pub(super) struct Outlook<'a> {
    navigation: &'a Navigation,
    pub costs: Costs,
    step_free: bool,
    /// Nothing is closed or one-way anywhere.
    is_plain: bool,
    from: Fixed,
}

impl Outlook<'_> {
    /// What a metre in a triangle is worth.
    #[inline]
    pub(super) fn rate(&self, id: TriangleId, footing: Footing) -> f32 {
        let rate = self.costs.of(footing);
        if self.navigation.is_triangle_closed(id) { rate * TRESPASS } else { rate }
    }

    /// The metres that crossing a portal is worth besides its distance; `None` if it is barred.
    #[inline]
    pub(super) fn toll(&self, portal: Portal, beyond: TriangleId) -> Option<f32> {
        if self.is_plain && !self.step_free {
            Some(0.0)
        } else {
            self.toll_by_rules(portal, beyond)
        }
    }

    /// The same for leaving `patch` by a gate.
    #[inline]
    pub(super) fn toll_at(&self, gates: &Gates, gate: u32, patch: u32) -> Option<f32> {
        if self.is_plain {
            let sides = &gates.gates[gate as usize].sides;
            let is_steps = |patch: u32| gates.patches[patch as usize].footing == Footing::Steps;
            let is_barred =
                self.step_free && sides.iter().any(|side| is_steps(side.0)) && !is_steps(patch);
            return (!is_barred).then_some(0.0);
        }
        let portal = gates.portal_from(&self.navigation.surface, gate, patch);
        self.toll_by_rules(portal, self.navigation.surface.twin(portal)?.triangle())
    }

    fn toll_by_rules(&self, portal: Portal, beyond: TriangleId) -> Option<f32> {
        /// The narrowest gate or lift that a wheelchair enters, in metres.
        const WHEELCHAIR_WIDTH: f32 = 0.8;
        /// Metres that calling a lift and waiting for it are worth, and that a second in it is.
        const CALLING: f32 = 30.0;
        const RIDING: f32 = 1.3;
        let (navigation, here) = (self.navigation, portal.triangle());
        let surface = &*navigation.surface;
        let (near, far) = (surface.triangle(here), surface.triangle(beyond));
        if near.sheet == far.sheet {
            return Some(0.0);
        }
        let is_stepped = |footing| matches!(footing, Footing::Steps | Footing::Escalator);
        if (self.step_free && is_stepped(far.footing) && !is_stepped(near.footing))
            || (navigation.is_triangle_closed(beyond) && !navigation.is_triangle_closed(here))
        {
            return None;
        }
        let [right, left] = surface.ends(portal);
        let [leaving, entering] =
            [here, beyond].map(|id| surface.sheet(id).conveyance().map(|id| &surface[id]));
        let is_backward = |it: &&crate::Conveyance| {
            it.kind.is_one_way() && it.direction.perp_dot(right.to(left)) < 0.0
        };
        if [leaving, entering].iter().flatten().any(is_backward) {
            return None;
        }
        match entering {
            Some(it) if self.step_free && it.width < WHEELCHAIR_WIDTH => None,
            Some(crate::Conveyance { kind: ConnectorKind::Lift { ride, .. }, .. }) => {
                Some(CALLING + RIDING * *ride as f32)
            }
            _ => Some(0.0),
        }
    }

    /// The metres that the wait before a portal is worth.
    #[inline]
    pub(super) fn wait(&self, portal: Portal) -> f32 {
        /// A second in a queue is worth this many metres. It is less than a second's walk, because
        /// people stay with the way that they know.
        const WORTH_OF_A_SECOND: f32 = 0.6;
        /// Half a disc of this radius squared, at four people a square metre, holds so many times
        /// that: those who are ahead of someone at that distance.
        const AHEAD: f32 = 6.0;
        /// In a town no queue is worth more metres than this, which keeps the search near.
        const MOST_IN_A_TOWN: f32 = 120.0;
        let Navigation { conditions, surface, .. } = self.navigation;
        let Some(&people) = conditions.queues.get(&portal) else { return 0.0 };
        let [a, b] = surface.ends(portal);
        let ahead = (people as f32).min(AHEAD * self.from.to_segment(a, b).length_squared());
        let wait = WORTH_OF_A_SECOND * ahead / flow_through(surface, portal);
        if surface.is_small() { wait } else { wait.min(MOST_IN_A_TOWN) }
    }
}

//! The plan's access rules, as route searches apply them.
//!
//! Regions that have the same rules and lie in the same [estate](super::estates) form a zone. Each
//! zone is a closure area, so it has tiles of its own.

use std::sync::Arc;

use flaneur_city::{City, LinkId, Owner, RegionId, WalkingAccess};
use flaneur_geom::{Bounds, BoundsIndex};
use flaneur_plan::{Direction, Mode, Permission, Traveller, WeekTime};
use rustc_hash::FxHashMap;

use super::conditions::QueryFilter;
use super::estates::{self, Estates};
use super::{ClosureArea, Navigation};
use crate::surface::Portal;
use crate::{Spot, TriangleId};

/// A trip that ends on unpaved ground within this distance of an estate ends there, in metres. The
/// door of a house is seldom right on its drive.
const ESTATE_REACH: f64 = 10.0;

const DIRECTIONS: [Direction; 2] = [Direction::Forward, Direction::Backward];

/// Whether on foot or in a wheelchair, and then by direction.
type Permissions = [[Permission; 2]; 2];

#[derive(Clone)]
struct Zone {
    access: Option<Arc<WalkingAccess>>,
    estates: Estates,
    /// Whether it is private itself, rather than the way to a barrier.
    is_private: bool,
    /// The link along which directions count, if they matter.
    link: Option<LinkId>,
    /// What holds now.
    permissions: Permissions,
}

fn permissions(of: impl Fn(Mode, Direction) -> Permission) -> Permissions {
    [Mode::Foot, Mode::Wheelchair].map(|mode| DIRECTIONS.map(|direction| of(mode, direction)))
}

#[derive(Clone, Default)]
pub(super) struct Zones {
    /// The number of the closure area of the first.
    first_area: usize,
    all: Vec<Zone>,
    /// The indices of those whose permissions change with the time.
    timed: Vec<usize>,
    /// The regions that have rules and lie in an estate, each with their estates.
    estates: Arc<BoundsIndex<(RegionId, Estates)>>,
}

impl Zones {
    /// Adds a closure area for each zone of a city. Each is as open as it ever is.
    pub(super) fn new(city: &City, closure_areas: &mut Vec<ClosureArea>) -> Self {
        let mut zones = Self { first_area: closure_areas.len(), ..Self::default() };
        let (mut known, mut bounds) = (FxHashMap::<_, Vec<usize>>::default(), Vec::new());
        for (id, estates) in (0..).map(RegionId::new).zip(estates::find(city)) {
            let region = &city[id];
            if estates == Estates::default() && region.access.is_none() {
                continue;
            }
            let link = match (region.owner, &region.access) {
                (Owner::Lane(lane), Some(access)) if is_one_way(access) => Some(lane.link),
                _ => None,
            };
            let alike = known.entry((estates, link)).or_default();
            let found = alike.iter().copied().find(|&it| zones.all[it].access == region.access);
            let zone = found.unwrap_or_else(|| {
                alike.push(zones.all.len());
                closure_areas.push(ClosureArea::default());
                zones.add(region.access.clone(), estates, link)
            });
            closure_areas[zones.first_area + zone].regions.push(id);
            if region.access.is_some() && estates != Estates::default() {
                bounds.push((region.polygon.bounds(), (id, estates)));
            }
        }
        Self { estates: Arc::new(bounds.into_iter().collect()), ..zones }
    }

    fn add(
        &mut self,
        access: Option<Arc<WalkingAccess>>,
        estates: Estates,
        link: Option<LinkId>,
    ) -> usize {
        let all = |mode, direction| {
            let cases =
                access.iter().flat_map(move |it| it.cases(mode).map(move |case| (it, case)));
            cases.map(move |(access, case)| access.permission(case.heading(direction)))
        };
        let loosest = permissions(|mode, way| all(mode, way).min().unwrap_or(Permission::Open));
        let strictest = permissions(|mode, way| all(mode, way).max().unwrap_or(Permission::Open));
        self.timed.extend((loosest != strictest).then_some(self.all.len()));
        let is_private = access.as_ref().is_some_and(|it| it.is_private());
        self.all.push(Zone { access, estates, is_private, link, permissions: loosest });
        self.all.len() - 1
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Applies the rules of a time. Returns whether any permission has changed.
    pub(super) fn set_time(&mut self, time: WeekTime) -> bool {
        let mut has_changed = false;
        for &number in &self.timed {
            let zone = &mut self.all[number];
            let Some(access) = &zone.access else { continue };
            let now =
                permissions(|mode, way| access.permission(Traveller::new(mode, time).heading(way)));
            has_changed |= std::mem::replace(&mut zone.permissions, now) != now;
        }
        has_changed
    }

    /// Marks in `shut` the closure areas that nobody may enter at this time. Returns whether that
    /// changed `shut`.
    pub(super) fn mark_shut(&self, shut: &mut [bool]) -> bool {
        let mut has_changed = false;
        for &number in &self.timed {
            let is_shut = self.all[number].permissions == [[Permission::Closed; 2]; 2];
            has_changed |=
                std::mem::replace(&mut shut[self.first_area + number], is_shut) != is_shut;
        }
        has_changed
    }
}

fn is_one_way(access: &WalkingAccess) -> bool {
    let mut cases = Mode::PEDESTRIANS.iter().flat_map(|&mode| access.cases(mode));
    cases.any(|it| access.permission(it) != access.permission(it.heading(it.direction.reversed())))
}

impl Navigation {
    #[inline]
    fn zone(&self, triangle: TriangleId) -> Option<&Zone> {
        let zones = &self.conditions.zones;
        let area = self.surface.tile(triangle).closure_areas.last()?;
        zones.all.get(area.checked_sub(zones.first_area)?)
    }

    /// The estates that a trip from or to a spot may use.
    pub(super) fn estates_at(&self, spot: Spot) -> Estates {
        if self.conditions.zones.is_empty() {
            return Estates::default();
        }
        let own = self.zone(spot.triangle).map(|zone| zone.estates);
        own.filter(|&it| it != Estates::default())
            .or_else(|| self.estates_beside(spot))
            .unwrap_or_default()
    }

    /// The nearest estates within reach of a spot, if that is on unpaved ground.
    pub(super) fn estates_beside(&self, spot: Spot) -> Option<Estates> {
        let ground_type = self.surface.ground_type(spot);
        if ground_type.is_paved() || ground_type.is_road() {
            return None;
        }
        let (at, level) = (self.surface.point(spot.at), self.surface.level(spot));
        let near = self.conditions.zones.estates.touching(Bounds::around(at, ESTATE_REACH));
        let distances =
            near.filter(|it| self.city[it.0].level == level).filter_map(|&(id, estates)| {
                let distance = self.city[id].polygon.nearest_on_outline(at)?.distance(at);
                (distance < ESTATE_REACH).then_some((distance.to_bits(), estates))
            });
        distances.min().map(|(_, estates)| estates)
    }

    /// The direction along a link in which a portal leads; `None` if it leads across the link.
    fn direction_along(&self, link: LinkId, portal: Portal) -> Option<Direction> {
        /// The cosine of the widest angle to the link that still counts as along it.
        const ALONG: f64 = 0.5;
        let [right, left] = self.surface.ends(portal).map(|end| self.surface.point(end));
        let skeleton = &self.city[link].skeleton;
        let tangent = skeleton.tangent(skeleton.nearest(right.midpoint(left)));
        let cosine = (right - left).normalize_or_zero().perp().dot(tangent);
        (cosine.abs() > ALONG).then_some(DIRECTIONS[usize::from(cosine < 0.0)])
    }

    /// Whether the access rules keep someone who is at `from`, and has no destination, off a spot.
    pub fn is_off_limits(&self, spot: Spot, from: Spot, step_free: bool) -> bool {
        let is_limited = |spot: Spot| {
            let zone = self.zone(spot.triangle);
            zone.is_some_and(|it| {
                !it.permissions[usize::from(step_free)].contains(&Permission::Open)
            })
        };
        is_limited(spot) && !is_limited(from)
    }
}

impl QueryFilter<'_> {
    /// Whether the access rules let the walker go through a portal between two tiles.
    pub(super) fn may_pass(&self, portal: Portal, beyond: TriangleId) -> bool {
        let navigation = self.navigation;
        let [near, far] = [portal.triangle(), beyond].map(|id| navigation.zone(id));
        let is_open = |zone: &Zone| {
            zone.permissions[usize::from(self.step_free)].map(|permission| match permission {
                Permission::Open => true,
                Permission::DestinationOnly => {
                    self.estates.iter().any(|own| match zone.is_private {
                        true => own.private == zone.estates.private,
                        false => own.approached == zone.estates.approached,
                    })
                }
                _ => false,
            })
        };
        let is_barred = |zone: Option<&Zone>| zone.is_some_and(|it| is_open(it) == [false; 2]);
        // Whoever is on barred ground may walk over it to get off.
        if is_barred(near) || is_barred(far) {
            return is_barred(near);
        }
        // A one-way path is entered only at its start, since a search cannot tell which way it is
        // walked from a side.
        let may_cross = |zone: Option<&Zone>, is_entered: bool| {
            let Some((link, open)) = zone.and_then(|it| Some((it.link?, is_open(it)))) else {
                return true;
            };
            match navigation.direction_along(link, portal) {
                Some(direction) => open[usize::from(direction == Direction::Backward)],
                None => !is_entered || open == [true; 2],
            }
        };
        may_cross(near, false) && may_cross(far, near.map(|it| it.link) != far.map(|it| it.link))
    }
}

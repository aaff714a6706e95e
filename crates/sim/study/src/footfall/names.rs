//! The name of the street that a sidewalk or a crossing belongs to, if it is mapped as a path of its own.

use flaneur_city::Link;
use flaneur_geom::{Bounds, polyline};

use super::{LinkSet, Segment};

/// A path belongs to a street whose edge is within this distance, in metres.
const SIDEWALK_REACH: f64 = 10.0;
/// A path runs along a street if the cosine between them is greater than this.
const PARALLEL: f64 = 0.8;
/// The shares of its length at which a path is compared with the streets.
const SHARES: [f64; 3] = [0.2, 0.5, 0.8];

impl<'a> LinkSet<'a> {
    /// A link's own name, or that of the street that most of it runs along.
    pub(super) fn name(&self, link: &'a Link) -> Option<&'a str> {
        if link.name.is_some() || link.class.is_street() {
            return link.name.as_deref();
        }
        let beside = SHARES.map(|share| self.street_beside(link, share * link.skeleton.length()));
        let is_usual =
            |name: &&str| 2 * beside.iter().filter(|&&it| it == Some(name)).count() > SHARES.len();
        beside.into_iter().flatten().find(is_usual)
    }

    fn street_beside(&self, path: &Link, along: f64) -> Option<&'a str> {
        let (at, heading) = (path.skeleton.point_at(along), path.skeleton.tangent(along));
        let named = |&Segment { link, ends, half_width, .. }: &Segment| {
            let street = self.links[link].1;
            let gap = (polyline::distance_to_segment(ends, at) - half_width).max(0.0);
            let is_along = street.level == path.level
                && (ends[1] - ends[0]).normalize().dot(heading).abs() > PARALLEL
                && gap < SIDEWALK_REACH;
            is_along.then_some((gap.to_bits(), street.name.as_deref()?))
        };
        self.segments
            .touching(Bounds::around(at, SIDEWALK_REACH))
            .filter_map(named)
            .min()
            .map(|it| it.1)
    }
}

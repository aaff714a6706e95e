//! Passing through a lane: its four oriented borders, and the routing matrix between them.

use flaneur_geom::{DVec2, Skeleton};

use super::{BorderId, City, End, Link, Owner, RegionId};

/// One of the four borders of a lane or of a junction's cell, oriented by its skeleton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneBorder {
    /// Across its beginning.
    In,
    /// Along its right side.
    Right,
    /// Across its end.
    Out,
    /// Along its left side.
    Left,
}

/// What one does in a lane, as seen on entering it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Turn right.
    Right,
    /// Keep straight on.
    Straight,
    /// Turn left.
    Left,
}

impl LaneBorder {
    /// All four, anticlockwise.
    pub const ALL: [Self; 4] = [Self::In, Self::Right, Self::Out, Self::Left];

    /// The routing matrix: the border that one leaves by, having entered by this one.
    pub fn exit(self, action: Action) -> Self {
        Self::ALL[(self as usize + action as usize + 1) % Self::ALL.len()]
    }
}

impl Link {
    /// A border of a lane. Those along it run with the skeleton, and those across it from right
    /// to left.
    pub fn lane_border(&self, lane: usize, border: LaneBorder) -> Vec<DVec2> {
        let frames = self.frames(self.span());
        let [left, right] = [lane, lane + 1].map(|edge| self.edge_line(edge, &frames));
        match border {
            LaneBorder::Left => left,
            LaneBorder::Right => right,
            LaneBorder::In => vec![right[0], left[0]],
            LaneBorder::Out => vec![right[right.len() - 1], left[left.len() - 1]],
        }
    }
}

impl City {
    /// Which of its four borders a part of a region's outline belongs to. A junction is oriented
    /// by its first arm; a free region and a building have no such borders.
    pub fn lane_border(&self, region: RegionId, border: BorderId) -> Option<LaneBorder> {
        let line = Skeleton::straight(&self[border].points)?;
        let middle = line.frame(line.length() / 2.0);
        let heading = |axis: &Skeleton| axis.tangent(axis.nearest(middle.origin));
        let forward = match self[region].owner {
            Owner::Lane(lane) => heading(&self[lane.link].skeleton),
            Owner::Crossing(crossing) => heading(&Skeleton::straight(&self[crossing].line)?),
            Owner::Junction(junction) => {
                let arm = self[junction].arms.first()?;
                heading(&self[arm.link].skeleton) * if arm.end == End::Start { 1.0 } else { -1.0 }
            }
            _ => return None,
        };
        let outward = if self[border].left == region { -middle.left } else { middle.left };
        Some(match (forward.dot(outward), forward.perp_dot(outward)) {
            (ahead, left) if ahead >= left.abs() => LaneBorder::Out,
            (ahead, left) if -ahead >= left.abs() => LaneBorder::In,
            (_, left) if left > 0.0 => LaneBorder::Left,
            _ => LaneBorder::Right,
        })
    }

    /// The borders that one may leave a region by, having entered by `entry`, to do an action.
    pub fn exits(
        &self,
        region: RegionId,
        entry: BorderId,
        action: Action,
    ) -> impl Iterator<Item = BorderId> + '_ {
        let exit = self.lane_border(region, entry).map(|entry| entry.exit(action));
        let borders = self.borders_of(region).iter().copied();
        borders.filter(move |&border| exit.is_some() && self.lane_border(region, border) == exit)
    }
}

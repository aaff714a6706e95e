//! Passing through a lane: its four oriented borders, and the way along it round obstacles.

use flaneur_geom::{DVec2, Position, Skeleton};
use flaneur_plan::Direction;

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

    /// The position reached by going `metres` at a constant offset, against the skeleton if that
    /// is negative. The outside of a bend is longer than the skeleton, and the inside shorter.
    pub fn follow(&self, from: Position, metres: f64) -> Position {
        /// A line that lies beyond a bend's centre is taken to be this share of the bend's length.
        const LEAST_STRETCH: f64 = 0.05;
        let (mut along, mut left, mut start) = (from.along, metres.abs(), 0.0);
        let mut pieces = Vec::new();
        for primitive in self.skeleton.primitives() {
            let stretch = (1.0 - primitive.curvature * from.offset).max(LEAST_STRETCH);
            pieces.push((if metres < 0.0 { start } else { start + primitive.length }, stretch));
            start += primitive.length;
        }
        if metres < 0.0 {
            pieces.reverse();
        }
        for (end, stretch) in pieces {
            let step = ((end - along) * metres.signum()).clamp(0.0, left / stretch);
            along += step * metres.signum();
            left = (left - step * stretch).max(0.0);
        }
        Position { along: along + left * metres.signum(), ..from }
    }

    /// Where to aim, to pass the first obstacle within `sight` metres that is in the way of a body
    /// of some radius: beside that obstacle, on the nearer side that leaves room in the lane.
    pub fn bypass(
        &self,
        from: Position,
        direction: Direction,
        radius: f64,
        sight: f64,
    ) -> Option<Position> {
        let lane = self.lane_at(from)?;
        let sign = if direction == Direction::Backward { -1.0 } else { 1.0 };
        let in_the_way = self.obstacles.iter().filter_map(|obstacle| {
            let along = obstacle.along.start.midpoint(obstacle.along.end);
            let taken = obstacle.offset.start - radius..obstacle.offset.end + radius;
            let ahead = (along - from.along) * sign;
            ((0.0..=sight).contains(&ahead) && taken.contains(&from.offset))
                .then_some((ahead, along, taken))
        });
        let (_, along, taken) = in_the_way.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let room = self.edge(lane + 1, along) + radius..=self.edge(lane, along) - radius;
        let cost = |offset: &f64| (!room.contains(offset), (offset - from.offset).abs());
        let offset = if cost(&taken.start) <= cost(&taken.end) { taken.start } else { taken.end };
        Some(Position { along, offset })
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

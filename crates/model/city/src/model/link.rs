//! Stretches of road between junctions, and positions on their lanes.

use std::ops::Range;

use flaneur_geom::{DVec2, Frame, Position, Skeleton};
use flaneur_plan::{Access, Direction, ElementId, Lane, RoadClass, Structure};
use serde::Serialize;

use super::{JunctionId, LinkId, ObjectId, PointBarrier, Profile};

/// How far a lane's drawn edge may lie from its true one, in metres.
const EDGE_TOLERANCE: f64 = 0.04;

/// A grade is measured over at least this length, in metres.
const SHORTEST_SLOPE: f64 = 0.5;

/// One of a link's two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum End {
    /// Where its skeleton begins.
    Start,
    /// Where its skeleton ends.
    Finish,
}

impl End {
    /// Both, in order.
    pub const BOTH: [Self; 2] = [Self::Start, Self::Finish];

    /// The other end.
    pub fn opposite(self) -> Self {
        if self == Self::Start { Self::Finish } else { Self::Start }
    }

    /// The direction of the traffic that reaches this end.
    pub fn arriving(self) -> Direction {
        if self == Self::Start { Direction::Backward } else { Direction::Forward }
    }
}

/// Identifies a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct LaneId {
    /// Its link.
    pub link: LinkId,
    /// The lane's index in that link's lanes.
    pub index: u8,
}

/// Where a link meets its junction.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LinkEnd {
    /// The junction.
    pub junction: JunctionId,
    /// The distance along the skeleton at which the lanes end and the junction begins.
    pub along: f64,
    /// The distance along the skeleton at which arriving traffic waits, if it must give way or has
    /// lights.
    pub stop_line: Option<f64>,
    #[serde(skip)]
    pub(crate) taper: Option<Taper>,
    /// The mitred cut that it shares with the link that it continues into.
    #[serde(skip)]
    pub(crate) mitre: Option<DVec2>,
}

/// A narrowing towards an end.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Taper {
    /// The lanes' edges at the end.
    pub edges: Vec<f64>,
    pub length: f64,
}

/// A part of a link that lies on one level.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stretch {
    /// How far along the skeleton it begins and ends.
    pub along: Range<f64>,
    /// Its level.
    pub level: i8,
}

/// An object on a lane, in that lane's coordinates.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LaneObstacle {
    /// The object.
    pub object: ObjectId,
    /// The lane's index in its link.
    pub lane: u8,
    /// The distances along the skeleton that it takes up.
    pub along: Range<f64>,
    /// The offsets that it takes up.
    pub offset: Range<f64>,
}

/// A place where a path joins or crosses a street, on one level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StreetMeeting {
    /// The distance along the path's skeleton.
    pub along: f64,
    /// How far the street's roadway covers the path to each side of `along`, in metres.
    pub overlap: f64,
    /// The street's link.
    pub street: LinkId,
    /// The distance along the street's skeleton.
    pub street_along: f64,
}

/// A place where a street or a path crosses a railway, on one level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelCrossing {
    /// The distance along the railway's skeleton.
    pub along: f64,
    /// The link of the street or the path.
    pub way: LinkId,
    /// The distance along that link's skeleton.
    pub way_along: f64,
}

/// A road from one junction to the next. Streets, paths and tracks each have their own junctions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Link {
    /// Its id in exports. Edits to roads that do not meet its own road leave it unchanged.
    pub key: String,
    /// The road that it is a part of, and whose direction it has.
    pub road: ElementId,
    /// That road's name.
    pub name: Option<String>,
    /// Its functional class.
    pub class: RoadClass,
    /// Its road's level. An end that joins another level lies on that level: see `stretches`.
    pub level: i8,
    /// What carries or covers it.
    pub structure: Structure,
    /// The direction in which it carries people, if it is an escalator or a moving walkway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conveyor: Option<Direction>,
    /// Whether it is a part of a roundabout.
    pub roundabout: bool,
    /// The speed limit of the traffic from its start to its finish, in metres a second.
    pub speed: f64,
    /// That of the traffic from its finish to its start.
    pub backward_speed: f64,
    /// Exceptions to the modes that its lane kinds allow.
    pub access: Access,
    /// Its centre line, from the node of one junction to the node of the next.
    pub skeleton: Skeleton,
    /// Its cross-section from left to right, with guessed widths fitted to the available space.
    pub lanes: Vec<Lane>,
    /// Its start and its finish.
    pub ends: [LinkEnd; 2],
    /// Whether it lies wholly inside a junction, and so has no lane regions.
    pub internal: bool,
    /// The levels that it lies on, from start to finish.
    pub stretches: Vec<Stretch>,
    /// The bollards across it.
    pub bollards: Vec<PointBarrier>,
    /// The gates, stiles and kerbs across it.
    pub gates: Vec<PointBarrier>,
    /// The objects on its lanes, in order along it.
    pub obstacles: Vec<LaneObstacle>,
    /// For a path, where it meets streets. Neither link is split there.
    #[serde(skip)]
    pub street_meetings: Vec<StreetMeeting>,
    /// For a railway, where it is crossed. Neither link is split there.
    #[serde(skip)]
    pub level_crossings: Vec<LevelCrossing>,
    /// The lanes' edges away from any taper.
    #[serde(skip)]
    pub(crate) edges: Vec<f64>,
    #[serde(skip)]
    pub(crate) profile: Profile,
}

impl Link {
    /// One of its ends.
    pub fn end(&self, end: End) -> &LinkEnd {
        &self.ends[end as usize]
    }

    /// The distances along the skeleton that its lanes cover.
    pub fn span(&self) -> Range<f64> {
        self.ends[0].along..self.ends[1].along
    }

    /// The distance from one end of the lanes to the point at `along`; negative inside the
    /// junction.
    pub fn distance_from_end(&self, end: End, along: f64) -> f64 {
        if end == End::Start { along - self.end(end).along } else { self.end(end).along - along }
    }

    /// The unit direction, at a distance along the skeleton, of the traffic that heads for `end`.
    pub fn heading_for(&self, end: End, along: f64) -> DVec2 {
        self.skeleton.tangent(along) * if end == End::Start { -1.0 } else { 1.0 }
    }

    /// The offset of an edge at a distance along. Lane `i` lies between edges `i` and `i + 1`.
    pub fn edge(&self, edge: usize, along: f64) -> f64 {
        let full = self.edges[edge];
        let narrowing = |end: &LinkEnd, distance_from_end: f64| {
            let share = |taper: &Taper| (1.0 - distance_from_end / taper.length).clamp(0.0, 1.0);
            end.taper.as_ref().map_or(0.0, |taper| (taper.edges[edge] - full) * share(taper))
        };
        let [start, finish] = &self.ends;
        full + narrowing(start, along - start.along) + narrowing(finish, finish.along - along)
    }

    /// The offsets of the left and the right kerb at a distance along.
    pub fn kerbs(&self, along: f64) -> [f64; 2] {
        let roadway = Lane::roadway(&self.lanes);
        [self.edge(roadway.start, along), self.edge(roadway.end, along)]
    }

    /// The offsets of its left and right outer edge at a distance along.
    pub fn sides(&self, along: f64) -> [f64; 2] {
        [self.edge(0, along), self.edge(self.lanes.len(), along)]
    }

    /// The level that it lies on at a distance along.
    pub fn level_at(&self, along: f64) -> i8 {
        let stretch = self.stretches.iter().find(|stretch| along <= stretch.along.end);
        stretch.or(self.stretches.last()).map_or(self.level, |stretch| stretch.level)
    }

    /// The height of its surface at a distance along, in metres. It is level from side to side.
    pub fn height(&self, along: f64) -> f64 {
        self.profile.along(along)
    }

    /// Its steepest grade, up or down.
    pub fn max_grade(&self) -> f64 {
        let grade = |it: &[(Frame, f64)]| {
            (it[1].1 - it[0].1).abs() / (it[1].0.along - it[0].0.along).max(SHORTEST_SLOPE)
        };
        self.profile.sections().windows(2).map(grade).fold(0.0, f64::max)
    }

    /// The height from its surface to the ceiling, where it is a tunnel, in metres.
    pub fn tunnel_height(&self) -> f64 {
        if self.class.is_for_walking() || self.class == RoadClass::Cycleway { 2.6 } else { 4.5 }
    }

    /// The cross-section frames over a range of distances, through which the lane edges are drawn.
    pub fn frames(&self, along: Range<f64>) -> Vec<Frame> {
        let [start, finish] = &self.ends;
        let bends = [
            start.taper.as_ref().map(|taper| start.along + taper.length),
            finish.taper.as_ref().map(|taper| finish.along - taper.length),
        ];
        let mut cuts: Vec<f64> =
            bends.into_iter().flatten().filter(|cut| along.contains(cut)).collect();
        cuts.extend([along.start, along.end]);
        cuts.sort_by(f64::total_cmp);
        let reach = self.edges[0].max(-self.edges[self.lanes.len()]);
        let mut frames: Vec<Frame> = Vec::new();
        for cut in cuts.windows(2) {
            frames.pop();
            let piece = self.skeleton.slice(cut[0], cut[1]).frames(reach, EDGE_TOLERANCE);
            frames.extend(
                piece.into_iter().map(|frame| Frame { along: frame.along + cut[0], ..frame }),
            );
        }
        let last = frames.len() - 1;
        if let Some(mitre) = start.mitre.filter(|_| along.start <= 0.0) {
            frames[0].left = mitre;
        }
        if let Some(mitre) = finish.mitre.filter(|_| along.end >= self.skeleton.length()) {
            frames[last].left = mitre;
        }
        frames
    }

    /// The line of an edge through some of its [`Link::frames`].
    pub(crate) fn edge_line(&self, edge: usize, frames: &[Frame]) -> Vec<DVec2> {
        frames.iter().map(|frame| frame.at(self.edge(edge, frame.along))).collect()
    }

    /// The middle of a lane at a distance along.
    pub fn lane_centre(&self, lane: usize, along: f64) -> Position {
        Position { along, offset: self.edge(lane, along).midpoint(self.edge(lane + 1, along)) }
    }

    /// The index of the lane that contains a position.
    pub fn lane_at(&self, Position { along, offset }: Position) -> Option<usize> {
        let includes =
            |&lane: &usize| (self.edge(lane + 1, along)..=self.edge(lane, along)).contains(&offset);
        let span = self.span();
        (0..self.lanes.len()).find(includes).filter(|_| (span.start..=span.end).contains(&along))
    }

    /// The speed limit of the traffic in a direction, in metres a second.
    pub fn speed_limit(&self, direction: Direction) -> f64 {
        if direction == Direction::Backward { self.backward_speed } else { self.speed }
    }
}

//! The borders between regions.

use flaneur_geom::{DVec2, polyline};
use flaneur_plan::BarrierKind;
use petgraph::graph::UnGraph;
use serde::Serialize;

use super::region::named;
use super::{DoorId, RegionId};

named! {
    /// Whether a border can be crossed, from the most open to the least.
    Passage {
        /// Nothing is in the way.
        Passable = "passable",
        /// A door or gate must be opened.
        Manoeuvrable = "manoeuvrable",
        /// A wall, a fence, water or a drop is in the way.
        Impassable = "impassable",
    }
}

/// What stands on a border.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Closure {
    /// The wall of a building.
    Facade,
    /// A door in such a wall.
    Door(DoorId),
    /// A wall, fence, hedge or rail.
    Barrier(BarrierKind),
    /// A gate in one.
    Gate(BarrierKind),
    /// A retaining wall: the two sides differ in height by more than a kerb.
    Drop,
}

/// A part of the line between two regions along which nothing changes.
///
/// Each segment is an edge of both regions' rings, with two exceptions. A barrier inside a region
/// has that region on both sides, and a facade is split at the jambs of its doors.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Border {
    /// The region on its left.
    pub left: RegionId,
    /// The region on its right, which at the end of a bridge or tunnel is on another level.
    /// `None` at the edge of the city, of a deck or of a tunnel.
    pub right: Option<RegionId>,
    /// Whether it can be crossed.
    pub passage: Passage,
    /// What stands on it.
    pub closure: Option<Closure>,
    /// Its corners. A closed border ends with the point that it begins with.
    pub points: Vec<DVec2>,
}

impl Border {
    /// The region that one reaches by crossing it from `region`.
    pub fn beyond(&self, region: RegionId) -> Option<RegionId> {
        if self.left == region { self.right } else { Some(self.left) }
    }

    /// The region that one can walk into across it from `region`, freely or by a door or gate. This
    /// is the rule of both the accessibility graph and the walkable surface.
    pub fn leads_to(&self, region: RegionId) -> Option<RegionId> {
        self.beyond(region).filter(|_| self.passage != Passage::Impassable)
    }

    /// The length, in metres.
    pub fn length(&self) -> f64 {
        polyline::length(&self.points)
    }
}

/// A graph whose node `i` is region `i`. Each pair of neighbours has one edge, weighted with the
/// most open passage between them.
pub type Topology = UnGraph<RegionId, Passage>;

//! The road graph, which is split, fitted and trimmed before any region is made.
//!
//! Streets, paths, tramways and railways are separate systems, each with its own nodes. Where two
//! systems meet, neither is split. That place is a [`Meet`], from which crossings are derived.

mod cluster;
mod corner;
mod fit;
mod hairpins;
mod index;
mod junctions;
mod levels;
mod meetings;
mod split;

use flaneur_geom::DVec2;
use flaneur_plan::{Marker, Road, RoadClass};

pub(super) use corner::{ArmGeometry, Corner};
pub(super) use index::SkeletonIndex;
pub(super) use levels::Joint;

use super::input::BuildInput;
use crate::{Arm, Junction, Link, LinkId, StreetMeeting};

/// A set of roads that form junctions with each other, from the lowest priority to the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum System {
    Path,
    Rail,
    Tram,
    Street,
}

impl System {
    pub fn of(class: RoadClass) -> Self {
        match class {
            RoadClass::Railway => Self::Rail,
            RoadClass::Tramway => Self::Tram,
            _ if class.is_street() => Self::Street,
            _ => Self::Path,
        }
    }
}

pub(super) struct Node {
    pub at: DVec2,
    pub system: System,
    pub level: i8,
    pub arms: Vec<Arm>,
}

/// A distance along a link.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinkPosition {
    pub link: usize,
    pub along: f64,
}

/// The place where links of two systems meet on one level, with the lower-priority system first.
pub(super) type Meet = [LinkPosition; 2];

/// The data about a link that is needed only while building.
pub(super) struct LinkDraft<'a> {
    pub road: &'a Road,
    pub nodes: [usize; 2],
    /// The road's markers that fall on this link, each with its distance along the link.
    pub markers: Vec<(f64, &'a Marker)>,
    /// How far the paving beside a path reaches, to the left and to the right.
    pub apron: [f64; 2],
    /// A hash of the link's position. It decides which of two links of one class lies on top.
    pub order: u32,
}

/// The data about a junction that is needed only while building.
pub(super) struct JunctionLayout {
    pub system: System,
    pub nodes: Vec<usize>,
    /// The links that lie wholly inside it.
    pub internal: Vec<usize>,
    /// For a street junction, the corner to the left of each arm.
    pub corners: Vec<Corner>,
}

pub(super) struct Network<'a> {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// One for each link.
    pub link_drafts: Vec<LinkDraft<'a>>,
    pub junctions: Vec<Junction>,
    /// One for each junction.
    pub layouts: Vec<JunctionLayout>,
    pub meets: Vec<Meet>,
    /// Where one link passes under another, the lower first.
    pub flyovers: Vec<[LinkPosition; 2]>,
    pub joints: Vec<Joint>,
    pub skeleton_index: SkeletonIndex,
}

impl<'a> Network<'a> {
    pub fn new(input: &mut BuildInput<'a>) -> Self {
        let (lines, meetings) = meetings::find(input);
        let mut network = split::split(&lines, &meetings);
        fit::fit_widths(&mut network, input);
        junctions::form(&mut network, input.plan.settings.kerb_radius);
        levels::join(&mut network);
        network.note_street_meetings();
        network.note_level_crossings();
        network
    }

    /// Tells each path where it meets a street.
    fn note_street_meetings(&mut self) {
        for &meet @ [path, street] in &self.meets {
            let systems = meet.map(|it| System::of(self.links[it.link].class));
            if systems == [System::Path, System::Street] {
                let kerb = half_width_of(self.links[street.link].kerbs(street.along));
                let meeting = StreetMeeting {
                    along: path.along,
                    overlap: self.overlap(meet, kerb),
                    street: LinkId::new(street.link),
                    street_along: street.along,
                };
                self.links[path.link].street_meetings.push(meeting);
            }
        }
    }

    /// Tells each railway where a street or a path crosses it.
    fn note_level_crossings(&mut self) {
        for &meet @ [first, second] in &self.meets {
            let (rail, way) = match meet.map(|it| System::of(self.links[it.link].class)) {
                [System::Rail, System::Street] => (first, second),
                [System::Path, System::Rail] => (second, first),
                _ => continue,
            };
            let crossing = crate::LevelCrossing {
                along: rail.along,
                way: LinkId::new(way.link),
                way_along: way.along,
            };
            self.links[rail.link].level_crossings.push(crossing);
        }
    }

    pub fn node(&self, arm: Arm) -> &Node {
        &self.nodes[self.node_index(arm)]
    }

    pub fn node_index(&self, arm: Arm) -> usize {
        self.link_drafts[arm.link.index()].nodes[arm.end as usize]
    }

    pub fn link(&self, arm: Arm) -> &Link {
        &self.links[arm.link.index()]
    }

    /// How far the overlap with `other` extends each way along `own`, given `other`'s half width.
    pub fn overlap(&self, [own, other]: [LinkPosition; 2], half_width: f64) -> f64 {
        /// The least sine of the angle between the links. It bounds the overlap at very acute
        /// angles.
        const MIN_SINE: f64 = 0.35;
        let tangent = |spot: LinkPosition| self.links[spot.link].skeleton.tangent(spot.along);
        let (sine, cosine) =
            (tangent(own).perp_dot(tangent(other)), tangent(own).dot(tangent(other)));
        let own_half = half_width_of(self.links[own.link].sides(own.along));
        (half_width + own_half * cosine.abs()) / sine.abs().max(MIN_SINE)
    }
}

/// The greater distance from the skeleton of a left and a right offset.
pub(super) fn half_width_of([left, right]: [f64; 2]) -> f64 {
    left.max(-right)
}

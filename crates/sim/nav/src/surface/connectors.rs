//! Joins connectors (stairs, escalators, lifts and gates) to the surface.
//!
//! The city cuts a connector out of both its levels. Here it becomes a tile of its own, and the
//! walls that the cut left along its two ends become the ways in and out.

use flaneur_city::{City, CrossingId, Link};
use flaneur_plan::{Attribute, Connector, ConnectorKind, Direction, ElementId, Origin};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::tiles::{Edge, Layer, Outline, conveyors};
use super::{Portal, Spot, Surface, TileRules, TriangleId};
use crate::{ClosureArea, Error, Fixed, GroundType};

/// A floor within this distance of a connector's end still meets it, in metres.
const PLAY: f32 = 0.05;

/// The index of a [`NavConnector`] in [`Surface::connectors`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ConnectorId(pub u32);

/// A connector of the plan, as it lies on the surface.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NavConnector {
    /// The element that it comes from.
    pub element: ElementId,
    /// What kind of connector it is.
    pub kind: ConnectorKind,
    /// The middle of each end.
    pub ends: [Fixed; 2],
    /// The height of each end, in metres.
    pub heights: [f32; 2],
    /// How wide it is, in metres.
    pub width: f32,
    /// The unit vector from the first end to the second.
    pub direction: Vec2,
}

/// What controls entry to a piece of ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Control {
    /// The lights of a crossing.
    Lights(CrossingId),
    /// Stairs, an escalator, a lift or a gate.
    Connector(ConnectorId),
}

impl NavConnector {
    /// Its length in metres, seen from above.
    pub fn length(&self) -> f32 {
        self.ends[0].distance(self.ends[1])
    }

    /// The height of its slope at a place.
    pub(super) fn height(&self, at: Fixed) -> f32 {
        let share =
            (self.ends[0].to(at).dot(self.direction) / self.length().max(PLAY)).clamp(0.0, 1.0);
        self.heights[0] + (self.heights[1] - self.heights[0]) * share
    }

    /// The horizontal speed of an escalator's belt, in m/s; `None` for other connectors.
    pub fn belt_speed(&self) -> Option<f32> {
        let ConnectorKind::Escalator { speed } = self.kind else { return None };
        Some(speed as f32 * self.length() / self.length().hypot(self.heights[1] - self.heights[0]))
    }

    /// The capacity of a gate or lift, in persons/s; `None` if only the width sets it.
    pub(crate) fn flow(&self) -> Option<f32> {
        /// A lift stands about this many seconds at each of its two stops.
        const STOP: f64 = 10.0;
        match self.kind {
            ConnectorKind::Gate { service } => Some(1.0 / service.max(1.0) as f32),
            ConnectorKind::Lift { capacity, ride } => {
                Some((f64::from(capacity) / (2.0 * (ride + STOP))) as f32)
            }
            _ => None,
        }
    }
}

impl Surface {
    /// The stairs, escalators, lifts and gates.
    pub fn connectors(&self) -> &[NavConnector] {
        &self.connectors
    }

    /// The connector that a spot is on or in.
    #[inline]
    pub fn connector_at(&self, spot: Spot) -> Option<ConnectorId> {
        self.tile(spot.triangle).connector()
    }

    /// Whether crossing a portal into a triangle goes against an escalator or a gate.
    pub(crate) fn is_against_one_way(&self, portal: Portal, beyond: TriangleId) -> bool {
        let [right, left] = self.ends(portal);
        let connectors = [portal.triangle(), beyond].map(|id| self.tile(id).connector());
        connectors[0] != connectors[1]
            && connectors.into_iter().flatten().any(|id| {
                self[id].kind.is_one_way() && self[id].direction.perp_dot(right.to(left)) < 0.0
            })
    }

    /// The connector that an escalator or a moving walkway of the road graph is.
    fn conveyor(&self, link: &Link) -> NavConnector {
        let mut along = [link.span().start, link.span().end];
        if link.conveyor == Some(Direction::Backward) {
            along.reverse();
        }
        let ends = along.map(|it| link.skeleton.point_at(it));
        let [left, right] = link.sides(along[0]);
        NavConnector {
            element: link.road,
            kind: ConnectorKind::ESCALATOR,
            ends: ends.map(|end| self.fixed(end)),
            heights: along.map(|it| link.height(it) as f32),
            width: (left - right) as f32,
            direction: (ends[1] - ends[0]).as_vec2().normalize_or(Vec2::X),
        }
    }

    /// Adds an outline for each connector of the plan, and returns all connectors.
    pub(super) fn connect(
        &self,
        city: &City,
        closure_areas: &[ClosureArea],
        outlines: &mut Vec<Outline>,
    ) -> Result<Vec<NavConnector>, Error> {
        let mut placed: Vec<_> =
            conveyors(city).into_iter().map(|it| self.conveyor(&city[it])).collect();
        let connectors = city.plan().all::<Connector>();
        let is_sound = |id| city.plan().get(id).is_some_and(|element| element.validate().is_ok());
        'connectors: for (element, connector) in connectors.filter(|&(id, _)| is_sound(id)) {
            let corners = connector.corners().map(|corner| self.fixed(corner));
            let layer = Layer { level: connector.levels[0], is_connector: true };
            let mut ring = Vec::new();
            for (end, level) in corners.chunks(2).zip(connector.levels) {
                let openings = open(outlines, level, layer, [end[0], end[1]]);
                if openings.is_empty() {
                    // The place of a map's lift is a guess. `cut_off` lists what it fails to reach.
                    if connector.provenance.origin(Attribute::Shape) == Origin::Guessed {
                        continue 'connectors;
                    }
                    return Err(loose_end(element, connector, level));
                }
                ring.push((openings, [end[0], end[1]]));
            }
            let id = ConnectorId(placed.len() as u32);
            placed.push(NavConnector {
                element,
                kind: connector.kind,
                ends: connector.ends.map(|end| self.fixed(end)),
                heights: city.connector_heights(connector).map(|it| it as f32),
                width: connector.width as f32,
                direction: connector.direction().as_vec2(),
            });
            let ground_type = match connector.kind {
                ConnectorKind::Escalator { .. } => GroundType::Escalator,
                ConnectorKind::Lift { .. } => GroundType::Lift,
                ConnectorKind::Gate { .. } => GroundType::Gate,
                _ => GroundType::Steps,
            };
            let is_part_of = |&number: &usize| {
                closure_areas[number]
                    .regions
                    .iter()
                    .any(|&region| city[region].element == Some(element))
            };
            let rules = TileRules {
                closure_areas: (0..closure_areas.len()).filter(is_part_of).collect(),
                level: connector.levels[0],
                control: Some(Control::Connector(id)),
                free: None,
            };
            outlines.push(Outline {
                rules,
                chunk: [0; 2],
                ground_type,
                edges: close_ring(ring),
                lanes: Vec::new(),
            });
        }
        Ok(placed)
    }
}

impl std::ops::Index<ConnectorId> for Surface {
    type Output = NavConnector;

    fn index(&self, id: ConnectorId) -> &NavConnector {
        &self.connectors[id.0 as usize]
    }
}

impl TileRules {
    #[inline]
    pub(crate) fn connector(&self) -> Option<ConnectorId> {
        match self.control {
            Some(Control::Connector(id)) => Some(id),
            _ => None,
        }
    }
}

fn loose_end(id: ElementId, connector: &Connector, level: i8) -> Error {
    let origin = connector.provenance.source.clone().unwrap_or_else(|| format!("element {id}"));
    let name = connector.name.as_ref().map(|name| format!(" {name:?}")).unwrap_or_default();
    Error::LooseEnd { connector: format!("{}{name} ({origin})", connector.kind.name()), level }
}

/// Opens the walls of `level` that lie along one end of a connector, which is on `layer`. Returns
/// the openings as the connector sees them, in order along the end.
fn open(
    outlines: &mut [Outline],
    level: i8,
    layer: Layer,
    [first, second]: [Fixed; 2],
) -> Vec<Edge> {
    let (axis, width) = first.to(second).normalize_and_length();
    let along = |at: Fixed| first.to(at).dot(axis);
    let mut openings = Vec::new();
    for outline in outlines.iter_mut().filter(|it| it.rules.level == level) {
        let floor = outline.rules.layer();
        let mut leftovers = Vec::new();
        for edge in outline.edges.iter_mut().filter(|edge| edge.beyond.is_none()) {
            // The floor is on the edge's left, so the edge runs against the end.
            let [from, to] = edge.ends;
            let (high, low) = (along(from), along(to));
            if high.min(width) - low.max(0.0) < PLAY / 5.0 {
                continue;
            }
            let at = |place: f32| from.toward(to, (high - place) / (high - low));
            let start = if high > width + PLAY { at(width) } else { from };
            let end = if low < -PLAY { at(0.0) } else { to };
            if [start, end].iter().any(|&point| first.to(point).perp_dot(axis).abs() > PLAY) {
                continue;
            }
            let rest = [[from, start], [end, to]].into_iter().filter(|[a, b]| a != b);
            leftovers.extend(rest.map(|ends| Edge { ends, beyond: None }));
            *edge = Edge { ends: [start, end], beyond: Some(layer) };
            openings.push(Edge { ends: [end, start], beyond: Some(floor) });
        }
        outline.edges.append(&mut leftovers);
    }
    openings.sort_by(|a, b| along(a.ends[0]).total_cmp(&along(b.ends[0])));
    openings
}

/// Joins the openings of the two ends, each given with its corners, by walls.
fn close_ring(ends: Vec<(Vec<Edge>, [Fixed; 2])>) -> Vec<Edge> {
    let mut parts = Vec::new();
    for (openings, [first, second]) in ends {
        let corner = |corner: Fixed, nearest: Fixed| {
            (corner.distance(nearest) > 2.0 * PLAY)
                .then_some(Edge { ends: [corner; 2], beyond: None })
        };
        let last = corner(second, openings[openings.len() - 1].ends[1]);
        parts.extend(corner(first, openings[0].ends[0]));
        parts.extend(openings.into_iter().chain(last));
    }
    let joined = parts.iter().zip(parts.iter().cycle().skip(1));
    joined
        .flat_map(|(part, next)| [*part, Edge { ends: [part.ends[1], next.ends[0]], beyond: None }])
        .filter(|edge| edge.ends[0] != edge.ends[1])
        .collect()
}

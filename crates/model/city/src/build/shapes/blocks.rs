//! Draws what lies between the roads: ground, buildings, areas, barriers and objects.

use flaneur_geom::arrangement::Figure;
use flaneur_geom::{DVec2, Polygon, polyline};
use flaneur_plan::{
    Area, AreaKind, Barrier, Connector, ConnectorKind, ElementId, Gate, ObjectKind,
};

use super::{Attributes, Claim, Drawing, Priority, Role, Shape, fingerprint};
use crate::build::input::{BuildInput, Repaired};
use crate::build::network::Network;
use crate::{BuildingId, ObjectId, Owner, PlacedObject, RegionKind, Walk, WalkingAccess};

/// A gate opens barriers within this distance of the drawn line, in metres, because a road may have
/// pushed an area's fence back from its outline.
const GATE_REACH: f64 = 3.0;

/// A priority that puts the smaller of two outlines on top, such as a pond in its park.
fn smaller_first(polygons: &[Polygon]) -> u64 {
    let area: f64 = polygons.iter().map(Polygon::area).sum();
    let place = polygons.first().map(Figure::area);
    let tie = u64::from(fingerprint(&place) as u16);
    (u64::MAX - (((area * 1e4) as u64) << 16)) ^ tie
}

impl Drawing {
    pub(super) fn ground(&mut self, input: &BuildInput) {
        let extent = Polygon::new(input.extent.corners());
        self.fill(&extent, 0, Role::Extent);
        if input.plan.settings.ground {
            let piece = self.piece("ground".into(), Owner::Ground, None);
            self.fill(
                &extent,
                0,
                Role::Claim(Claim::new(Priority::Ground, 0, piece, Attributes::GROUND)),
            );
        }
    }

    pub(super) fn building(&mut self, input: &BuildInput, index: usize) {
        let Repaired { id, element, polygons } = &input.buildings[index];
        if element.takes_ground() {
            let piece =
                self.piece(id.to_string(), Owner::Building(BuildingId::new(index)), Some(*id));
            let claim =
                Claim::new(Priority::Solid, smaller_first(polygons), piece, Attributes::BUILDING);
            polygons.iter().for_each(|polygon| self.fill(polygon, 0, Role::Claim(claim)));
        }
    }

    pub(super) fn area(&mut self, Repaired { id, element: area, polygons }: &Repaired<Area>) {
        let piece = self.piece(id.to_string(), Owner::Area(*id), Some(*id));
        let priority = match area.kind {
            AreaKind::Obstacle => Priority::Solid,
            AreaKind::Land => Priority::Ground,
            _ => Priority::Area,
        };
        let restriction = self.restriction(|| id.to_string(), WalkingAccess::new(&area.access, []));
        let attributes = Attributes::of_area(area.kind);
        let attributes =
            if area.closed { Attributes { walk: Walk::No, ..attributes } } else { attributes };
        let claim = Claim {
            passes_through_buildings: area.kind.passes_through_buildings(),
            ..Claim::new(priority, smaller_first(polygons), piece, attributes)
        };
        for polygon in polygons {
            self.fill(polygon, area.level, Role::Claim(claim));
            if let Some(restriction) = restriction {
                self.fill(polygon, area.level, Role::RestrictedLand(restriction));
            }
            if let Some(kind) = area.fence {
                self.fill(
                    &Polygon::new(polygon.outer.clone()),
                    area.level,
                    Role::Fenced(piece, kind),
                );
            }
        }
        let outline: Vec<[DVec2; 2]> = polyline::ring_segments(&area.outline.outer).collect();
        area.gates.iter().for_each(|gate| self.gate(gate, &outline, area.level));
    }

    pub(super) fn connector(&mut self, (id, connector): (ElementId, &Connector)) {
        let kind = match connector.kind {
            ConnectorKind::Stairs | ConnectorKind::Escalator { .. } => RegionKind::Steps,
            _ => RegionKind::Footway,
        };
        let attributes = Attributes { kind, ..Attributes::of_area(AreaKind::Square) };
        let outline = [connector.outline()];
        let [first, second] = connector.levels;
        for level in std::iter::once(first).chain((second != first).then_some(second)) {
            let piece = self.piece(format!("{id}/{level}"), Owner::Area(id), Some(id));
            let claim = Claim::new(Priority::Solid, smaller_first(&outline), piece, attributes);
            self.fill(&outline[0], level, Role::Claim(claim));
        }
    }

    pub(super) fn barrier(&mut self, barrier: &Barrier) {
        let Barrier { kind, level, yields, .. } = *barrier;
        self.shapes.push(Shape {
            figure: Figure::line(&barrier.points),
            level,
            role: Role::Barrier { kind, yields },
        });
        let segments: Vec<[DVec2; 2]> = polyline::segments(&barrier.points).collect();
        barrier.gates.iter().for_each(|gate| self.gate(gate, &segments, level));
    }

    fn gate(&mut self, gate: &Gate, segments: &[[DVec2; 2]], level: i8) {
        let away = |segment: &&[DVec2; 2]| polyline::distance_to_segment(**segment, gate.at);
        if let Some(&[a, b]) = segments.iter().min_by(|a, b| away(a).total_cmp(&away(b))) {
            let (at, axis) =
                (polyline::nearest_on_segment([a, b], gate.at), (b - a).normalize_or(DVec2::X));
            let size = DVec2::new(gate.width, 2.0 * GATE_REACH);
            self.fill(&Polygon::oriented_rectangle(at, axis, size), level, Role::Gate);
            self.gateway(&gate.access, [at, axis], gate.width, level);
        }
    }

    pub(super) fn object(&mut self, network: &Network, objects: &[PlacedObject], index: usize) {
        let PlacedObject { element, kind, at, facing, level, .. } = objects[index];
        // If a subway entrance's stairs are mapped as a path, an obstacle here would block them.
        let is_path = |link: usize| network.links[link].class.is_for_walking();
        if kind == ObjectKind::SubwayEntrance
            && network.skeleton_index.nearest(at, kind.size().x, is_path).is_some()
        {
            return;
        }
        let piece =
            self.piece(element.to_string(), Owner::Object(ObjectId::new(index)), Some(element));
        let footprint = [kind.footprint(at, facing)];
        self.fill(&footprint[0], level, Role::Obstacle { rank: smaller_first(&footprint), piece });
    }
}

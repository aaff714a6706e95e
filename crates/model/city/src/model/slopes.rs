//! Finds stairs, escalators and roads that are too steep to be real, and heights that cannot hold.

use flaneur_plan::{Connector, ConnectorKind, Element, RoadClass};

use crate::{City, Link, Problem};

/// The steepest stairs, in degrees. Ordinary stairs stay under 45 and a ship's reach 70.
const STEEPEST_STAIRS: f64 = 70.0;
/// The steepest escalator, in degrees. Real ones have 35 or less, and the rest allows for rough
/// drawing.
const STEEPEST_ESCALATOR: f64 = 45.0;
/// The steepest street or path, as a grade. The steepest real streets have 35%.
const STEEPEST_ROAD: f64 = 0.35;

impl City {
    /// A problem for each road whose stated heights give it an impossible grade.
    pub(crate) fn steep_roads(&self) -> Vec<Problem> {
        let has_heights = |link: &&Link| matches!(self.plan.get(link.road), Some(Element::Road(road)) if road.heights().next().is_some());
        let links = self
            .links
            .iter()
            .filter(|it| it.class != RoadClass::Steps && it.max_grade() > STEEPEST_ROAD);
        let problem = |link: &Link| {
            let (percent, at) =
                (100.0 * link.max_grade(), link.skeleton.point_at(link.skeleton.length() / 2.0));
            let message = format!(
                "its heights give it a grade of {percent:.0}%; change them, or make it longer"
            );
            Problem::of(&self.plan, link.road, Some(at), &message)
        };
        links.filter(has_heights).map(problem).collect()
    }

    /// A problem for each height that is set far from its road, or that the road does not have.
    pub(crate) fn unmet_heights(&self) -> Vec<Problem> {
        /// A height this far from its road was not meant for it, in metres.
        const ASIDE: f64 = 15.0;
        /// A road meets a height that it misses by less, in metres.
        const TOLERANCE: f64 = 0.15;
        let mut problems = Vec::new();
        for links in self.links.chunk_by(|a, b| a.road == b.road) {
            let Some(Element::Road(road)) = self.plan.get(links[0].road) else { continue };
            for (at, set) in road.heights() {
                let distances = links.iter().map(|link| (link.skeleton.distance(at), link));
                let Some((aside, link)) = distances.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                    continue;
                };
                let height = link.height(link.skeleton.nearest(at));
                let message = match (height - set).abs() > TOLERANCE {
                    true => format!(
                        "its height here is {height:.1} m and not {set:.1} m, because another set height contradicts it"
                    ),
                    false if aside > ASIDE => format!(
                        "a height is set {aside:.0} m away from the road, and holds at its nearest point"
                    ),
                    false => continue,
                };
                problems.push(Problem::of(&self.plan, link.road, Some(at), &message));
            }
        }
        problems
    }

    /// A problem for each flight of stairs and each escalator with an impossible slope.
    pub fn steep_connectors(&self) -> impl Iterator<Item = Problem> + '_ {
        self.plan.all::<Connector>().filter_map(|(id, connector)| {
            let Connector { kind, ends, .. } = *connector;
            let limit = match kind {
                ConnectorKind::Stairs => STEEPEST_STAIRS,
                ConnectorKind::Escalator { .. } => STEEPEST_ESCALATOR,
                _ => return None,
            };
            self.plan.get(id)?.validate().ok()?;
            let [first, second] = self.connector_heights(connector);
            let (rise, run) = ((second - first).abs(), ends[0].distance(ends[1]));
            let slope = rise.atan2(run).to_degrees();
            (slope > limit).then(|| {
                let name = connector.name.as_ref().map(|it| format!(" {it:?}")).unwrap_or_default();
                let message = format!(
                    "{}{name}: a rise of {rise:.1} m in {run:.1} m is a slope of {slope:.0} degrees, \
                    above the limit of {limit}; lengthen the flight, or correct its levels or `storey_height`",
                    kind.name()
                );
                Problem::of(&self.plan, id, None, &message)
            })
        })
    }
}

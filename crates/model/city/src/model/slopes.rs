//! Finds stairs and escalators that are too steep to be real.

use flaneur_plan::{Connector, ConnectorKind};

use crate::{City, Problem};

/// The steepest stairs, in degrees. Ordinary stairs stay under 45 and a ship's reach 70.
const STEEPEST_STAIRS: f64 = 70.0;
/// The steepest escalator, in degrees. Real ones have 35 or less, and the rest allows for rough
/// drawing.
const STEEPEST_ESCALATOR: f64 = 45.0;

impl City {
    /// A problem for each flight of stairs and each escalator with an impossible slope.
    pub fn steep_connectors(&self) -> impl Iterator<Item = Problem> + '_ {
        self.plan.all::<Connector>().filter_map(|(id, connector)| {
            let Connector { kind, ends, levels, .. } = *connector;
            let limit = match kind {
                ConnectorKind::Stairs => STEEPEST_STAIRS,
                ConnectorKind::Escalator { .. } => STEEPEST_ESCALATOR,
                _ => return None,
            };
            self.plan.get(id)?.validate().ok()?;
            let [first, second] = [0, 1].map(|end| self.height_on(levels[end], ends[end]));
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

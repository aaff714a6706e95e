//! Drawing roads, splitting them, and making roundabouts.

use flaneur_edit::shape;
use flaneur_geom::{DVec2, Polygon, to_millimetre};
use flaneur_plan::{ElementId, Plan, Road, RoadClass, Side};

use super::sketch::{Figure, Step};
use super::snap::SnapTarget;
use super::{Canvas, Outcome, Sketch, Tool};
use crate::command::Command;
use crate::map::{ACCENT, ALARM};
use crate::widgets;

pub(crate) struct DrawRoad {
    sketch: Sketch,
    /// The template for the next road, without its points.
    pub template: Road,
    /// The driving side that the template's lanes were laid out for.
    driving_side: Side,
}

impl Default for DrawRoad {
    fn default() -> Self {
        let template = Road::new(Vec::new(), RoadClass::Residential, Side::Right);
        Self { sketch: Sketch::default(), template, driving_side: Side::Right }
    }
}

impl Tool for DrawRoad {
    fn hint(&self) -> &'static str {
        Sketch::HINT
    }

    fn options(&mut self, ui: &mut egui::Ui, plan: &Plan) -> Option<Command> {
        let (road, side) = (&mut self.template, plan.settings.driving_side);
        ui.selectable_value(&mut road.smooth, false, "Straight");
        ui.selectable_value(&mut road.smooth, true, "Curved")
            .on_hover_text("A spline through the points");
        ui.separator();
        let picked =
            widgets::named(ui, "Class", |ui| widgets::choose(ui, &mut road.class)).changed();
        if picked || side != self.driving_side {
            (road.lanes, self.driving_side) = (road.class.usual_lanes(side), side);
        }
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let mut road = self.template.clone();
        match self.sketch.update(canvas, Figure::Line, SnapTarget::Roads)? {
            Step::Drawing(points) => {
                road.points = points;
                let axis = shape::axis(&road);
                canvas.pen.band(&axis, road.width(), ACCENT);
                canvas.pen.line(&axis, 2.0, ACCENT);
            }
            Step::Finished(points) => {
                road.points = points;
                let first = canvas.plan().next_id().0;
                canvas.document.apply(flaneur_edit::add_drawn_road(canvas.plan(), &road));
                *canvas.selection = (first..canvas.plan().next_id().0).map(ElementId).collect();
            }
        }
        Ok(())
    }

    fn sketch(&mut self) -> Option<&mut Sketch> {
        Some(&mut self.sketch)
    }
}

#[derive(Default)]
pub(crate) struct Split;

impl Tool for Split {
    fn hint(&self) -> &'static str {
        "Click a road to cut it in two there · to join two roads, select them and press J"
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let Some((id, road, foot)) = canvas.pointed_road() else { return Ok(()) };
        let is_close = |point: &DVec2| point.distance(foot) < canvas.pick_radius();
        let at = shape::nearest(road.points.iter().copied(), foot).filter(is_close).unwrap_or(foot);
        canvas.pen.line(&shape::axis(road), 1.5, ACCENT);
        canvas.pen.dot(at, 5.0, ALARM);
        if canvas.response.clicked() {
            *canvas.selection = [id].into();
            canvas.document.apply(flaneur_edit::split_road(canvas.plan(), id, at)?);
        }
        Ok(())
    }
}

pub(crate) struct Roundabout {
    radius: f64,
}

impl Default for Roundabout {
    fn default() -> Self {
        Self { radius: 15.0 }
    }
}

impl Tool for Roundabout {
    fn hint(&self) -> &'static str {
        "Click a junction, or anywhere; the streets that run into the circle are joined to it"
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        widgets::named(ui, "Radius", |ui| widgets::metres(ui, &mut self.radius, 7.0..=100.0))
            .on_hover_text("To the middle of the circling lane");
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let Some(at) = canvas.pointer() else { return Ok(()) };
        let junctions = canvas.city.into_iter().flat_map(|city| city.junctions());
        let intersections =
            junctions.filter(|it| it.arms.len() > 2 && !canvas.modifiers().alt).map(|it| it.at);
        let junction =
            shape::nearest(intersections, at).filter(|it| it.distance(at) < self.radius / 2.0);
        let centre = to_millimetre(
            junction.unwrap_or(canvas.snap(at, SnapTarget::Roads, &[], &|_| false).at),
        );
        let circle = shape::closed(&Polygon::regular(centre, self.radius, 48).outer);
        canvas.pen.line(&circle, 2.0, ACCENT);
        canvas.pen.dot(centre, 3.0, ACCENT);
        if canvas.response.clicked() {
            let is_taken = |(_, road): (_, &Road)| {
                road.roundabout
                    && road.points.iter().any(|it| it.distance(centre) < self.radius * 1.5)
            };
            if canvas.plan().roads().any(is_taken) {
                return Err("There is a roundabout here already.");
            }
            canvas.document.apply(flaneur_edit::add_roundabout(canvas.plan(), centre, self.radius));
        }
        Ok(())
    }
}

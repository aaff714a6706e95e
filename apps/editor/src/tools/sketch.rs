//! Drawing a road or a block, point by point.

use egui::{Align2, Color32, FontId, Stroke};
use flaneur_geom::{DVec2, Polygon, polyline, to_millimetre};
use flaneur_plan::{Area, AreaKind, Building, Edit, Element, Plan, Road, RoadClass, RoofShape};

use super::{ACCENT, GRAB_POINTS, Tool, draw_handle, draw_line};
use crate::joining;
use crate::map::Viewport;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BlockKind {
    Building,
    Area(AreaKind),
}

/// The points so far, and what they will become.
pub(crate) struct Sketch {
    pub points: Vec<DVec2>,
    pub class: RoadClass,
    pub curved: bool,
    pub block: BlockKind,
    pub height: f64,
}

impl Default for Sketch {
    fn default() -> Self {
        Self {
            points: Vec::new(),
            class: RoadClass::Residential,
            curved: true,
            block: BlockKind::Building,
            height: 13.0,
        }
    }
}

impl Sketch {
    /// Follows the pointer and draws the preview. Says whether a click closed the sketch: a second
    /// one on the last point, or for a block one on the first.
    pub fn interact(
        &mut self,
        tool: Tool,
        plan: &Plan,
        response: &egui::Response,
        painter: &egui::Painter,
        viewport: &Viewport,
    ) -> bool {
        let grab = GRAB_POINTS / viewport.scale;
        let snapping = !response.ctx.input(|input| input.modifiers.alt);
        let pointer =
            response.interact_pointer_pos().or(response.hover_pos()).map(|at| viewport.plan(at));
        let next =
            pointer.map(|at| to_millimetre(if snapping { snap(tool, plan, at, grab) } else { at }));
        let is_on = |point: Option<&DVec2>| {
            point.zip(next).is_some_and(|(point, next)| point.distance(next) < grab / 2.0)
        };
        let closes = is_on(self.points.last()) || tool == Tool::Block && is_on(self.points.first());
        if response.clicked() && closes {
            return true;
        }
        if response.clicked() {
            self.points.extend(next);
        }
        let preview: Vec<_> = self
            .points
            .iter()
            .copied()
            .chain(next.filter(|_| !closes && !response.clicked()))
            .collect();
        self.draw(tool, plan, preview, painter, viewport);
        false
    }

    /// The edit that adds what was drawn. With too few points the sketch stays, and the error says so.
    pub fn finish(&mut self, tool: Tool, plan: &Plan) -> Result<Edit, &'static str> {
        let edit = match tool {
            Tool::Road if self.points.len() < 2 => return Err("A road needs at least two points."),
            Tool::Road => joining::add_road(plan, self.road(plan, self.points.clone())),
            _ if self.points.len() < 3 => return Err("A block needs at least three corners."),
            _ => Edit::add(plan, [self.block(Polygon::new(self.points.clone()))]),
        };
        self.points.clear();
        Ok(edit)
    }

    fn road(&self, plan: &Plan, points: Vec<DVec2>) -> Road {
        let mut road = Road::new(points, self.class, plan.settings.driving_side);
        road.smooth = self.curved;
        road
    }

    fn block(&self, outline: Polygon) -> Element {
        match self.block {
            BlockKind::Area(kind) => Area::new(kind, outline).into(),
            BlockKind::Building => {
                let mut building = Building::new(outline, self.height);
                building.roof = RoofShape::Hipped;
                building.into()
            }
        }
    }

    fn draw(
        &self,
        tool: Tool,
        plan: &Plan,
        points: Vec<DVec2>,
        painter: &egui::Painter,
        viewport: &Viewport,
    ) {
        let line = if tool == Tool::Road {
            let road = self.road(plan, points.clone());
            let axis = joining::axis(&road);
            let band =
                Stroke::new((road.width() * viewport.scale) as f32, ACCENT.gamma_multiply(0.18));
            painter.line(axis.iter().map(|&point| viewport.screen(point)).collect(), band);
            axis
        } else {
            points.iter().chain(points.first()).copied().collect()
        };
        draw_line(painter, viewport, &line, Stroke::new(2.0, ACCENT));
        points.iter().for_each(|&point| draw_handle(painter, viewport, point));
        if let [.., before, last] = points[..] {
            let (at, text) = (
                viewport.screen(last) + egui::vec2(12.0, -8.0),
                format!("{:.1} m", before.distance(last)),
            );
            painter.text(
                at,
                Align2::LEFT_BOTTOM,
                text,
                FontId::proportional(13.0),
                Color32::from_gray(20),
            );
        }
    }
}

/// A road snaps to the points of other roads, else to their axes; a block to other blocks' corners.
fn snap(tool: Tool, plan: &Plan, at: DVec2, grab: f64) -> DVec2 {
    let nearest = |points: &mut dyn Iterator<Item = DVec2>| {
        points
            .filter(|point| point.distance(at) < grab)
            .min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)))
    };
    if tool == Tool::Block {
        let blocks = plan
            .elements()
            .map(|(_, element)| element)
            .filter(|element| matches!(element, Element::Building(_) | Element::Area(_)));
        return nearest(&mut blocks.flat_map(Element::points)).unwrap_or(at);
    }
    let close =
        |road: &&Road| joining::reach(road).is_some_and(|bounds| bounds.grown(grab).contains(at));
    let roads: Vec<_> = plan.roads().map(|(_, road)| road).filter(close).collect();
    let on_axis = |road: &&Road| {
        polyline::segments(&joining::axis(road))
            .map(|ends| polyline::nearest_on_segment(ends, at))
            .collect::<Vec<_>>()
    };
    nearest(&mut roads.iter().flat_map(|road| road.points.iter().copied()))
        .or_else(|| nearest(&mut roads.iter().flat_map(on_axis)))
        .unwrap_or(at)
}

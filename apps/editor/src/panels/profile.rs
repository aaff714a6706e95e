//! The view under the map that edits a road's vertical profile.

use std::ops::RangeInclusive;

use egui::{
    Align2, Color32, CursorIcon, FontId, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo,
    pos2, vec2,
};
use flaneur_city::{City, Function, Link};
use flaneur_edit::set_height;
use flaneur_geom::{Bounds, DVec2, Skeleton, to_millimetre};
use flaneur_plan::{ElementId, Road};

use crate::map::{ACCENT, Pen};
use crate::widgets::number;
use crate::workspace::Workspace;

pub(super) const HEIGHTS_M: RangeInclusive<f64> = -500.0..=6000.0;
/// The height of the chart, in points.
const CHART_HEIGHT: f32 = 130.0;
/// The room for the heights left of the chart, and for the grades under it, in points.
const MARGINS: egui::Vec2 = vec2(52.0, 24.0);
/// The number of steps in which the road and the ground are drawn.
const SAMPLES: u32 = 240;
/// The chart reaches this far above and below the road and the ground, in metres.
const HEADROOM_M: f64 = 4.0;
/// Points that are closer than this in the chart, in points, share one handle.
const HANDLE_SPACING: f32 = 14.0;
/// A grade is shown between handles that are this far apart, in points.
const GRADE_WIDTH: f32 = 62.0;
const EARTH: Color32 = Color32::from_rgb(150, 125, 85);

#[derive(Default)]
pub(super) struct ProfileView {
    /// Whether the user has opened or closed it. Until then it opens for a road that is not flat.
    is_open: Option<bool>,
    /// The lowest and the highest height of the chart, which stay as they are during a drag.
    heights: [f64; 2],
    /// The place on the road that the pointer is at.
    pointed: Option<DVec2>,
}

/// A point of the road whose height can be dragged.
struct Handle {
    at: DVec2,
    along: f64,
    height: f64,
    is_stated: bool,
}

/// A road as it is built.
struct Built<'a> {
    city: &'a City,
    skeleton: Skeleton,
    links: Vec<&'a Link>,
}

impl Built<'_> {
    fn height(&self, along: f64) -> f64 {
        let mut start = 0.0;
        let link = self.links.iter().find(|link| {
            start += link.skeleton.length();
            start >= along
        });
        link.or(self.links.last()).map_or(0.0, |it| it.height(along - start + it.skeleton.length()))
    }

    /// The heights of the other roads that lie above or below a place of this one.
    fn others(&self, id: ElementId, along: f64) -> impl Iterator<Item = f64> {
        /// A road that is nearer in height joins this one, in metres.
        const APART_M: f64 = 1.0;
        let (city, at, own) = (self.city, self.skeleton.point_at(along), self.height(along));
        let roads = city.regions_touching(Bounds::around(at, 0.0)).filter(move |&it| {
            let is_road = matches!(city[it].function, Function::Lane | Function::Intersection);
            is_road && city[it].element != Some(id) && city[it].polygon.contains(at)
        });
        roads.map(move |it| city.height(it, at)).filter(move |it| (it - own).abs() > APART_M)
    }

    /// The stated heights and as many of the road's points as lie `spacing` metres apart, in order.
    fn handles(&self, road: &Road, spacing: f64) -> Vec<Handle> {
        let handle = |at: DVec2, stated: Option<f64>| {
            let along = self.skeleton.nearest(at);
            Handle {
                at,
                along,
                height: stated.unwrap_or(self.height(along)),
                is_stated: stated.is_some(),
            }
        };
        let mut handles: Vec<Handle> =
            road.heights().map(|(at, height)| handle(at, Some(height))).collect();
        for new in road.points.last().into_iter().chain(&road.points).map(|&at| handle(at, None)) {
            if handles.iter().all(|it| (it.along - new.along).abs() > spacing) {
                handles.push(new);
            }
        }
        handles.sort_by(|a, b| a.along.total_cmp(&b.along));
        handles
    }
}

/// Converts between the chart and distances and heights.
struct Chart {
    rect: Rect,
    length: f64,
    heights: [f64; 2],
}

impl Chart {
    fn screen(&self, along: f64, height: f64) -> Pos2 {
        let [low, high] = self.heights;
        self.rect.lerp_inside(vec2(
            (along / self.length) as f32,
            ((high - height) / (high - low)) as f32,
        ))
    }

    fn along(&self, point: Pos2) -> f64 {
        self.length * f64::from((point.x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0)
    }

    fn height(&self, point: Pos2) -> f64 {
        let [low, high] = self.heights;
        high - (high - low) * f64::from((point.y - self.rect.top()) / self.rect.height())
    }
}

/// Shows the profile of the selected road, if there is just one.
pub(super) fn show(workspace: &mut Workspace, ui: &mut Ui, view: &mut ProfileView) {
    view.pointed = None;
    let selected = workspace.selected::<Road>().next().filter(|_| workspace.selection.len() == 1);
    let Some(((id, before), city)) = selected.zip(workspace.map.rebuilder.latest()) else { return };
    let Some((skeleton, _)) = before.skeleton(|_| true) else { return };
    let links: Vec<&Link> = city.links().iter().filter(|link| link.road == id).collect();
    let (built, mut road) = (Built { city, skeleton, links }, before.clone());
    let steepest = built.links.iter().map(|link| link.max_grade()).fold(0.0, f64::max);
    egui::Panel::bottom("profile").resizable(false).show(ui, |ui| {
        let mut is_open = view.is_open.unwrap_or(steepest > 0.0 || road.level != 0);
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            if ui.toggle_value(&mut is_open, "Profile").changed() {
                view.is_open = Some(is_open);
            }
            ui.strong(format!("{:.0} m, at most {:.1}%", built.skeleton.length(), 100.0 * steepest));
            if is_open {
                ui.weak("Drag a point or a grade · double-click to add a height · right-click one to clear it");
            }
        });
        if is_open {
            view.chart(ui, &built, id, &mut road);
        }
        ui.add_space(2.0);
    });
    if road != *before {
        view.is_open = Some(true);
        workspace.replace_all(vec![(id, road.into())]);
    }
}

impl ProfileView {
    fn chart(&mut self, ui: &mut Ui, built: &Built, id: ElementId, road: &mut Road) {
        let size = vec2(ui.available_width(), CHART_HEIGHT + MARGINS.y);
        let (room, response) = ui.allocate_exact_size(size, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Profile chart"));
        let rect =
            Rect::from_min_max(room.min + vec2(MARGINS.x, 6.0), room.max - vec2(12.0, MARGINS.y));
        let length = built.skeleton.length();
        let sample = |step: u32| {
            let along = length * f64::from(step) / f64::from(SAMPLES);
            (along, built.height(along), built.city.ground_height(built.skeleton.point_at(along)))
        };
        let samples: Vec<(f64, f64, f64)> = (0..=SAMPLES).map(sample).collect();
        let handles = built.handles(road, length * f64::from(HANDLE_SPACING / rect.width()));
        if ui.ctx().dragged_id().is_none() || self.heights[0] >= self.heights[1] {
            let all = || {
                samples.iter().flat_map(|it| [it.1, it.2]).chain(handles.iter().map(|it| it.height))
            };
            self.heights = [
                all().fold(f64::MAX, f64::min) - HEADROOM_M,
                all().fold(f64::MIN, f64::max) + 2.0 * HEADROOM_M,
            ];
        }
        let chart = Chart { rect, length, heights: self.heights };
        paint_grid(ui, &chart);

        let (painter, ink) = (ui.painter_at(room), ui.visuals().strong_text_color());
        let mut earth = egui::Mesh::default();
        for (index, &(along, _, ground)) in (0..).zip(&samples) {
            for height in [ground, chart.heights[0]] {
                earth.colored_vertex(chart.screen(along, height), EARTH.gamma_multiply(0.35));
            }
            earth.indices.extend(
                (index > 0)
                    .then(|| [0, 1, 2, 1, 3, 2].map(|it| 2 * index - 2 + it))
                    .into_iter()
                    .flatten(),
            );
        }
        painter.add(earth);
        for (along, height) in
            samples.iter().flat_map(|it| built.others(id, it.0).map(|height| (it.0, height)))
        {
            let size = vec2(rect.width() / SAMPLES as f32 + 1.0, 4.0);
            painter.rect_filled(
                Rect::from_center_size(chart.screen(along, height), size),
                0.0,
                Color32::GRAY,
            );
        }
        painter.add(Shape::line(
            samples.iter().map(|it| chart.screen(it.0, it.1)).collect(),
            Stroke::new(2.5, ink),
        ));

        self.pointed = response.hover_pos().map(|it| built.skeleton.point_at(chart.along(it)));
        if let Some((pointer, at)) =
            response.interact_pointer_pos().zip(self.pointed).filter(|_| response.double_clicked())
        {
            set_height(road, to_millimetre(at), Some(chart.height(pointer)));
        }
        handles
            .iter()
            .enumerate()
            .for_each(|(index, handle)| self.handle(ui, &chart, (index, handle), road));
        handles
            .windows(2)
            .enumerate()
            .for_each(|(index, pair)| grade(ui, &chart, index, [&pair[0], &pair[1]], road));
    }

    fn handle(
        &mut self,
        ui: &mut Ui,
        chart: &Chart,
        (index, handle): (usize, &Handle),
        road: &mut Road,
    ) {
        let centre =
            chart.screen(handle.along, handle.height).clamp(chart.rect.min, chart.rect.max);
        let id = egui::Id::unique("profile handle").with(handle.at.to_array().map(f64::to_bits));
        let response = ui.interact(
            Rect::from_center_size(centre, egui::Vec2::splat(HANDLE_SPACING)),
            id,
            Sense::CLICK | Sense::DRAG,
        );
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Slider, true, format!("Height {}", index + 1))
        });
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            set_height(road, handle.at, Some((chart.height(pointer) * 10.0).round() / 10.0));
        } else if response.secondary_clicked() {
            set_height(road, handle.at, None);
        }
        let is_active = response.hovered() || response.dragged();
        if is_active {
            self.pointed = Some(handle.at);
        }
        let fill = if handle.is_stated { ACCENT } else { ui.visuals().panel_fill };
        ui.painter().circle(centre, 4.5, fill, Stroke::new(1.5, ACCENT));
        if handle.is_stated || is_active {
            let (at, text) = (centre - vec2(0.0, 8.0), format!("{:.1} m", handle.height));
            let at = pos2(at.x.min(chart.rect.right() - 12.0), at.y);
            ui.painter().text(
                at,
                Align2::CENTER_BOTTOM,
                text,
                FontId::proportional(11.0),
                ui.visuals().strong_text_color(),
            );
        }
        response.on_hover_cursor(CursorIcon::ResizeVertical);
    }

    /// Marks on the map the place that the pointer is at in the chart.
    pub fn paint(&self, pen: Pen) {
        self.pointed.into_iter().for_each(|at| pen.dot(at, 6.0, ACCENT));
    }
}

/// Shows the grade between two handles. A change keeps the first where it is, and moves the second.
fn grade(ui: &mut Ui, chart: &Chart, index: usize, [from, to]: [&Handle; 2], road: &mut Road) {
    let [left, right] = [from, to].map(|it| chart.screen(it.along, 0.0).x);
    if right - left < GRADE_WIDTH {
        return;
    }
    let run = to.along - from.along;
    let shown = (1e3 * (to.height - from.height) / run).round() / 10.0 + 0.0;
    let centre = pos2(left.midpoint(right), chart.rect.bottom() + MARGINS.y / 2.0 + 2.0);
    let rect = Rect::from_center_size(centre, vec2(GRADE_WIDTH - 6.0, MARGINS.y - 6.0));
    let mut field = ui.new_child(egui::UiBuilder::new().max_rect(rect).id_salt(("grade", index)));
    let mut percent = shown;
    number(&mut field, &mut percent, -30.0..=30.0, "%")
        .on_hover_text("The grade between two points");
    if percent != shown {
        set_height(road, from.at, Some(from.height));
        set_height(road, to.at, Some(from.height + run * percent / 100.0));
    }
}

/// Draws a labelled line at each round height.
fn paint_grid(ui: &Ui, chart: &Chart) {
    /// The greatest number of lines.
    const LINES: f64 = 6.0;
    let [low, high] = chart.heights;
    let steps = (0..5).flat_map(|power| [1.0, 2.0, 5.0].map(|it| it * 10_f64.powi(power)));
    let step = steps.into_iter().find(|step| (high - low) / step <= LINES).unwrap_or(high - low);
    let color = ui.visuals().weak_text_color();
    for height in
        ((low / step).ceil() as i32..=(high / step).floor() as i32).map(|it| f64::from(it) * step)
    {
        let start = chart.screen(0.0, height);
        ui.painter().hline(
            chart.rect.x_range(),
            start.y,
            Stroke::new(1.0, color.gamma_multiply(0.3)),
        );
        ui.painter().text(
            start - vec2(10.0, 0.0),
            Align2::RIGHT_CENTER,
            format!("{height} m"),
            FontId::proportional(11.0),
            color,
        );
    }
}

//! The model drawn over the map: borders, graphs, skeletons and lane links.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{Color32, Stroke};
use flaneur_city::{City, Function, Passage, RegionId, RegionKind, Topology, Walk};
use flaneur_geom::{Bounds, DVec2, polyline};

use super::{ALARM, Pen, Style};
use crate::task::Derived;

/// The most lines in the overlay. More would be unreadable and slow.
const MAX_LINES: usize = 40_000;
/// A free region with more corners has too large a visibility graph to draw.
const MAX_CORNERS: usize = 1500;
/// The margin on each side of the view for which lines are made, as a fraction of its width.
const MARGIN: f64 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layers {
    pub names: bool,
    pub underlay: bool,
    pub borders: bool,
    pub accessibility: bool,
    pub connexity: bool,
    pub voronoi: bool,
    pub visibility: bool,
    pub lane_links: bool,
}

impl Default for Layers {
    fn default() -> Self {
        Self {
            names: true,
            underlay: true,
            borders: false,
            accessibility: false,
            connexity: false,
            voronoi: false,
            visibility: false,
            lane_links: false,
        }
    }
}

impl Layers {
    pub fn passage_color(passage: Passage) -> Color32 {
        match passage {
            Passage::Passable => Color32::from_rgb(20, 160, 70),
            Passage::Manoeuvrable => Color32::from_rgb(245, 150, 0),
            Passage::Impassable => ALARM,
        }
    }

    fn shows_model(self) -> bool {
        Self { names: true, underlay: true, ..self } != Self::default()
    }
}

#[derive(Clone)]
struct OverlayRequest {
    city: Arc<City>,
    layers: Layers,
    style: Style,
    window: Bounds,
}

#[derive(Default)]
struct Lines {
    segments: Vec<([DVec2; 2], Stroke)>,
    nodes: Vec<DVec2>,
}

#[derive(Default)]
pub(super) struct ModelLines(Derived<OverlayRequest, Lines>);

impl ModelLines {
    pub fn is_busy(&self) -> bool {
        self.0.is_busy()
    }

    pub fn warning(&self) -> Option<&'static str> {
        let is_full = self.0.value.as_ref()?.is_full();
        is_full.then_some("Zoom in to see the model's lines; there are too many here.")
    }

    pub fn paint(&mut self, pen: Pen, city: &Arc<City>, layers: Layers, style: &Style) {
        if !layers.shows_model() {
            return *self = Self::default();
        }
        let visible = pen.viewport.visible();
        let window = visible.grown(visible.size().x * MARGIN);
        let serves = |made: &OverlayRequest, wanted: &OverlayRequest| {
            Arc::ptr_eq(&made.city, &wanted.city)
                && (made.layers, &made.style) == (layers, style)
                && made.window.size().x < 1.5 * window.size().x
                && visible.corners().into_iter().all(|corner| made.window.contains(corner))
        };
        let request =
            OverlayRequest { city: Arc::clone(city), layers, style: style.clone(), window };
        self.0.update(pen.painter.ctx(), request, serves, |request| request.lines());
        if let Some(lines) = self.0.value.as_ref().filter(|lines| !lines.is_full()) {
            pen.segments(lines.segments.iter().copied());
            let dot = |&at| egui::Shape::circle_filled(pen.viewport.screen(at), 2.0, style.ink());
            pen.painter.extend(lines.nodes.iter().map(dot));
        }
    }
}

impl Lines {
    fn is_full(&self) -> bool {
        self.segments.len() > MAX_LINES
    }

    fn add(&mut self, points: &[DVec2], width: f32, color: Color32) {
        self.segments
            .extend(polyline::segments(points).map(|ends| (ends, Stroke::new(width, color))));
    }
}

impl OverlayRequest {
    fn lines(&self) -> Lines {
        let Self { city, layers, style, window } = self;
        let regions: BTreeSet<RegionId> =
            city.regions_touching(*window).filter(|&id| style.shows(city[id].level)).collect();
        let mut lines = Lines::default();
        for &region in &regions {
            self.skeletons(region, &mut lines);
        }
        for border in
            city.borders().iter().filter(|it| layers.borders && regions.contains(&it.left))
        {
            if Bounds::of(border.points.iter().copied()).is_some_and(|it| it.intersects(*window)) {
                let width = if border.passage == Passage::Manoeuvrable { 4.0 } else { 1.3 };
                lines.add(&border.points, width, Layers::passage_color(border.passage));
            }
        }
        if layers.connexity {
            self.graph(&city.connexity(), &regions, &mut lines);
        } else if layers.accessibility {
            self.graph(&city.accessibility(), &regions, &mut lines);
        }
        let junctions =
            city.junctions().iter().filter(|it| window.contains(it.at) && style.shows(it.level));
        for link in junctions.filter(|_| layers.lane_links).flat_map(|it| &it.lane_links) {
            lines.add(&link.curve.flatten(0.1), 1.3, Color32::from_rgb(80, 220, 230));
        }
        lines
    }

    fn graph(&self, graph: &Topology, regions: &BTreeSet<RegionId>, lines: &mut Lines) {
        let places: std::collections::BTreeMap<RegionId, DVec2> =
            regions.iter().map(|&id| (id, self.city[id].polygon.interior_point())).collect();
        for edge in graph.raw_edges() {
            if let Some((&a, &b)) =
                places.get(&graph[edge.source()]).zip(places.get(&graph[edge.target()]))
            {
                lines.add(&[a, b], 1.0, Layers::passage_color(edge.weight).gamma_multiply(0.8));
            }
        }
        lines.nodes = places.into_values().collect();
    }

    /// Adds a region's visibility graph and Voronoi skeleton. Only open spaces that people cross
    /// get them, because yards and unmapped land would be clutter.
    fn skeletons(&self, id: RegionId, lines: &mut Lines) {
        let region = &self.city[id];
        let is_open = region.function == Function::Free
            && region.walk != Walk::No
            && region.kind != RegionKind::Ground;
        if !is_open || lines.is_full() || region.polygon.edges().count() > MAX_CORNERS {
            return;
        }
        if let Some(graph) =
            self.layers.visibility.then(|| self.city.visibility_graph(id)).flatten()
        {
            let nodes: Vec<DVec2> = graph.nodes().collect();
            for ends in graph.edges() {
                lines.add(
                    &ends.map(|node| nodes[node]),
                    0.6,
                    Color32::from_rgba_unmultiplied(20, 110, 220, 70),
                );
            }
        }
        if let Some(voronoi) = self.layers.voronoi.then(|| self.city.voronoi(id)).flatten() {
            for edge in voronoi.edges() {
                let line =
                    if edge.parabola().is_some() { edge.flatten(1.5) } else { edge.ends.into() };
                lines.add(&line, 1.2, Color32::from_rgb(200, 50, 180));
            }
        }
    }
}

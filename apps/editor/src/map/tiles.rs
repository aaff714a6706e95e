//! Sorts a city's drawable shapes into square tiles.

use std::collections::BTreeMap;

use egui::{Color32, Stroke};
use flaneur_city::{City, Crossing, Link, Owner, Region, RegionKind};
use flaneur_edit::shape;
use flaneur_geom::{DVec2, Polygon, Skeleton, polyline};
use flaneur_plan::{
    BuildingStructure, CrossingKind, Direction, Element, GroupKind, ObjectKind, Sign, ZoneRole,
};

use super::labels::Label;
use super::{ALARM, Colouring, Style};

/// The side of a tile, in metres. Tiles are culled whole.
const TILE_M: f64 = 128.0;
/// The approximate spacing of lane arrows, in metres.
const ARROW_SPACING_M: f64 = 45.0;
const GROUP: Color32 = Color32::from_rgb(140, 90, 200);
const SHOP_FRONT: Color32 = Color32::from_rgb(225, 110, 40);
const OTHER_VENUE: Color32 = Color32::from_rgb(50, 125, 190);

#[derive(Default)]
pub(super) struct Tile<'a> {
    pub regions: Vec<&'a Region>,
    /// The paint on crossings.
    pub stripes: Vec<[DVec2; 4]>,
    pub segments: Vec<([DVec2; 2], Stroke)>,
    /// Place, radius in metres and colour.
    pub dots: Vec<(DVec2, f64, Color32)>,
    pub labels: Vec<Label>,
}

/// The tiles by level: the ground first, so that both bridges and tunnels show on top of it.
pub(super) struct Tiles<'a> {
    pub levels: BTreeMap<(bool, i8), BTreeMap<[i32; 2], Tile<'a>>>,
}

impl<'a> Tiles<'a> {
    pub fn of(city: &'a City, style: &Style) -> Self {
        let mut tiles = Self { levels: BTreeMap::new() };
        for region in city.regions().iter().filter(|region| region.kind != RegionKind::Ground) {
            tiles.at(region.level, region.polygon.bounds().centre()).regions.push(region);
            if let Owner::Crossing(crossing) = region.owner
                && style.colouring == Colouring::Surface
            {
                tiles
                    .at(region.level, region.polygon.bounds().centre())
                    .stripes
                    .extend(stripes(&city[crossing], &region.polygon));
            }
        }
        for border in city.borders() {
            let (left, Some(stroke)) = (&city[border.left], style.stroke(city, border)) else {
                continue;
            };
            match left.level < 0 && border.right.is_none() && !left.replaces_ground {
                true => tiles.dashed_line(left.level, &border.points, stroke),
                false => tiles.line(left.level, &border.points, stroke),
            }
        }
        for object in city.objects() {
            let (radius, color) = match object.kind {
                ObjectKind::Tree => (2.2, Color32::from_rgba_unmultiplied(70, 135, 62, 140)),
                kind => (kind.size().min_element() / 2.0 + 0.15, style.ink().gamma_multiply(0.7)),
            };
            tiles.at(object.level, object.at).dots.push((object.at, radius, color));
        }
        for sign in city.signs() {
            let color =
                if sign.sign == Sign::Signal { Color32::from_rgb(250, 170, 20) } else { ALARM };
            tiles.at(sign.level, sign.at).dots.push((sign.at, 0.6, color));
        }
        city.links().iter().filter(|link| !link.internal).for_each(|link| tiles.link(link, style));
        city.plan().elements().for_each(|(_, element)| tiles.element(element, style));
        tiles.levels.retain(|&(_, level), _| style.shows(level));
        tiles
    }

    fn at(&mut self, level: i8, at: DVec2) -> &mut Tile<'a> {
        let cell = (at / TILE_M).floor().as_ivec2().to_array();
        self.levels.entry((level != 0, level)).or_default().entry(cell).or_default()
    }

    fn line(&mut self, level: i8, points: &[DVec2], stroke: Stroke) {
        if let Some(&first) = points.first() {
            let segments = polyline::segments(points).map(|ends| (ends, stroke));
            self.at(level, first).segments.extend(segments);
        }
    }

    fn dashed_line(&mut self, level: i8, points: &[DVec2], stroke: Stroke) {
        /// From the start of one dash to the next, in metres.
        const PITCH_M: f64 = 3.0;
        let mut travelled = 0.0;
        for [a, b] in polyline::segments(points) {
            let (start, length) = (travelled, a.distance(b));
            travelled += length;
            for dash in ((start / PITCH_M) as u32..=(travelled / PITCH_M) as u32).map(f64::from) {
                let [from, to] =
                    [dash, dash + 0.55].map(|it| ((it * PITCH_M - start) / length).clamp(0.0, 1.0));
                if from < to {
                    self.line(level, &[a.lerp(b, from), a.lerp(b, to)], stroke);
                }
            }
        }
    }

    fn outline(&mut self, level: i8, polygon: &Polygon, stroke: Stroke) {
        polygon.edges().for_each(|ends| self.line(level, &ends, stroke));
    }

    /// Adds a link's name, its bollards, and arrows on its one-way lanes.
    fn link(&mut self, link: &Link, style: &Style) {
        let span = link.span();
        let (length, middle) = (span.end - span.start, span.start.midpoint(span.end));
        if let Some(name) = &link.name {
            let at = link.skeleton.point_at(middle);
            let label = Label::along(name, at, link.skeleton.tangent(middle), length);
            self.at(link.level, at).labels.push(label);
        }
        for barrier in link.barriers() {
            let frame = link.skeleton.frame(barrier.along);
            let ends = link.kerbs(barrier.along).map(|offset| frame.at(offset));
            self.line(link.level, &ends, Stroke::new(2.5, style.ink()));
        }
        let count = (length / ARROW_SPACING_M).round() as u32;
        let one_way =
            link.lanes.iter().enumerate().filter(|(_, it)| it.direction != Direction::Both);
        for (index, lane) in one_way {
            let size = lane.width * if lane.direction == Direction::Forward { 0.2 } else { -0.2 };
            for step in 0..count {
                let along = span.start + length * (f64::from(step) + 0.3) / f64::from(count);
                let at = link.skeleton.point(link.lane_centre(index, along));
                let ahead = link.skeleton.tangent(along) * size;
                let arrow = [at - ahead + ahead.perp(), at + ahead, at - ahead - ahead.perp()];
                self.line(
                    link.level_at(along),
                    &arrow,
                    Stroke::new(1.0, Color32::from_white_alpha(170)),
                );
            }
        }
    }

    /// Adds the elements that have no region, and the names of those that do.
    fn element(&mut self, element: &Element, style: &Style) {
        let level = shape::level(element);
        match element {
            Element::Group(group) if group.follows_roads => return,
            Element::Group(group) => {
                let width = if group.kind == GroupKind::Quarter { 1.5 } else { 1.0 };
                self.outline(level, &group.outline, Stroke::new(width, GROUP.gamma_multiply(0.5)));
            }
            Element::Zone(zone) => {
                let color = if zone.role == ZoneRole::Exit {
                    ALARM
                } else {
                    Color32::from_rgb(30, 160, 80)
                };
                self.outline(level, &zone.outline, Stroke::new(2.0, color));
            }
            Element::Building(building) if !building.takes_ground() => {
                let faint = if building.structure == BuildingStructure::Part { 0.15 } else { 0.4 };
                self.outline(
                    level,
                    &building.outline,
                    Stroke::new(1.0, style.ink().gamma_multiply(faint)),
                );
            }
            Element::Connector(connector) => {
                let ([from, to], back) =
                    (connector.ends, connector.direction() * -connector.width / 3.0);
                let stroke = Stroke::new(1.2, style.ink());
                self.outline(level, &connector.outline(), stroke);
                self.line(
                    level,
                    &[from, to, to + back + back.perp(), to, to + back - back.perp()],
                    stroke,
                );
            }
            Element::TransitLine(line) => {
                line.stops
                    .iter()
                    .for_each(|&stop| self.at(level, stop).dots.push((stop, 0.9, GROUP)));
            }
            Element::TrainStop(stop) => self.at(level, stop.at).dots.push((stop.at, 1.5, GROUP)),
            Element::Venue(venue) => {
                let colour = if venue.kind.has_shop_front() { SHOP_FRONT } else { OTHER_VENUE };
                self.at(level, venue.at).dots.push((venue.at, 1.2, colour));
            }
            Element::Model(model) => {
                let name = model.mesh.path().rsplit('/').next().unwrap_or_default();
                let tile = self.at(level, model.at);
                tile.dots.push((model.at, 1.2, GROUP));
                tile.labels.push(Label::along(name, model.at - DVec2::Y * 4.0, DVec2::X, 40.0));
            }
            _ => {}
        }
        if let Some((name, outline)) = element.name().zip(shape::outline(element)) {
            let (at, room) = (outline.centroid(), outline.bounds().size().x);
            if at.is_finite() {
                self.at(level, at).labels.push(Label::along(name, at, DVec2::X, room));
            }
        }
    }
}

/// A zebra's bars, or a signalled crossing's two rows of blocks, as far as they lie on `ground`.
fn stripes(crossing: &Crossing, ground: &Polygon) -> Vec<[DVec2; 4]> {
    /// From one bar to the next, in metres.
    const PITCH_M: f64 = 1.0;
    let rows: &[[f64; 2]] = match crossing.kind {
        CrossingKind::Zebra => &[[-0.45, 0.45]],
        CrossingKind::Signalled => &[[-0.48, -0.33], [0.33, 0.48]],
        _ => &[],
    };
    let Some(line) = Skeleton::straight(&crossing.line) else { return Vec::new() };
    let bar = |step: u32, [right, left]: [f64; 2]| {
        let [near, far] = [0.25, 0.75].map(|share| line.frame((f64::from(step) + share) * PITCH_M));
        [(near, right), (far, right), (far, left), (near, left)]
            .map(|(frame, share)| frame.at(share * crossing.width))
    };
    let steps = 0..(line.length() / PITCH_M) as u32;
    let bars = steps.flat_map(|step| rows.iter().map(move |&row| bar(step, row)));
    bars.filter(|bar| ground.contains(bar[0].midpoint(bar[2]))).collect()
}

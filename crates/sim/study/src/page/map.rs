//! Maps: the city in greys with coloured squares on its walkable ground, as a PNG inside an SVG.

use base64::Engine;
use flaneur_city::{City, Function, Link, Region, RegionKind, Walk};
use flaneur_geom::{Bounds, Polygon};
use glam::{DVec2, IVec2};

use super::chart::round_step;
use super::{escaped, hex};
use crate::measure::GridCell;

/// The longer side of a map's image, in pixels.
const PIXELS: f64 = 2400.0;
/// The same side in the SVG units of what is drawn over the image.
const UNITS: f64 = 540.0;
/// The tolerance with which links are flattened, in metres.
const TOLERANCE: f64 = 1.0;

/// The colour outside all regions.
const BACKGROUND: [u8; 3] = [226, 229, 232];

/// A grey raster image of part of the city.
pub(super) struct BaseMap {
    bounds: Bounds,
    /// The level that is shown; `None` for all, one over the other.
    pub level: Option<i8>,
    size: [usize; 2],
    /// Row by row from the north: each pixel's colour, and whether one can walk there.
    pixels: Vec<([u8; 3], bool)>,
}

/// Something drawn over a map.
#[derive(Clone)]
pub(super) enum Mark {
    Number(DVec2, usize),
    Line([DVec2; 2], String),
    /// A polyline, with its colour and width.
    Street(Vec<DVec2>, [u8; 3], f64),
    /// An unseen polyline, with the note that is shown when the pointer is over it.
    Note(Vec<DVec2>, String),
    /// A dot, with its colour and its note.
    Dot(DVec2, [u8; 3], String),
}

impl Mark {
    /// A link, drawn wider for a higher colour class.
    pub(super) fn street(link: &Link, colour: [u8; 3], class: usize) -> Self {
        Self::Street(link.skeleton.flatten(0.0, TOLERANCE), colour, 1.0 + 0.7 * class as f64)
    }

    /// The notes of the links, from their names and their values in words. Where there are too many
    /// for one page, those with the highest `rank` are kept.
    pub(super) fn notes<'a>(
        links: impl Iterator<Item = (&'a Link, Option<&'a str>, f64, String)>,
    ) -> Vec<Self> {
        /// The most notes on one map.
        const MOST: usize = 6000;
        let mut links: Vec<_> = links.collect();
        links.sort_by(|a, b| a.2.total_cmp(&b.2));
        let note = |(link, name, _, values): (&Link, Option<&str>, f64, String)| {
            let name = name.map_or_else(|| format!("{:?} with no name", link.class), str::to_owned);
            Self::Note(link.skeleton.flatten(0.0, TOLERANCE), format!("{name}\n{values}"))
        };
        links.drain(links.len().saturating_sub(MOST)..).map(note).collect()
    }
}

fn colour(region: &Region) -> [u8; 3] {
    match region.kind {
        _ if region.function == Function::Building => [186, 190, 196],
        RegionKind::Water => [205, 220, 232],
        RegionKind::Obstacle => [150, 155, 162],
        RegionKind::Park | RegionKind::Green | RegionKind::Verge => [231, 238, 227],
        RegionKind::Ground => [240, 241, 242],
        _ if region.walk == Walk::Safe => [255, 255, 255],
        _ => [219, 222, 226],
    }
}

impl BaseMap {
    /// One base map for all levels of a town, or one for each floor of a building that `cells`
    /// touch.
    pub(super) fn all(
        city: &City,
        squares: impl Iterator<Item = GridCell> + Clone,
        side: f64,
    ) -> Vec<Self> {
        const MAX_FLOORS: usize = 8;
        if city.plan().settings.ground {
            let used = Bounds::of(squares.map(|(_, place)| place.as_dvec2() * side))
                .unwrap_or(city.extent());
            return vec![Self::new(city, used.grown(10.0 * side), None)];
        }
        let levels: std::collections::BTreeSet<i8> = squares.map(|(level, _)| level).collect();
        let floor = |level: i8| {
            let regions = city.regions().iter().filter(|region| region.level == level);
            let bounds = regions
                .map(|it| it.polygon.bounds())
                .reduce(Bounds::union)
                .unwrap_or(city.extent());
            Self::new(city, bounds.grown(0.04 * bounds.size().max_element()), Some(level))
        };
        levels.into_iter().rev().take(MAX_FLOORS).map(floor).collect()
    }

    /// The whole of a city, with all its levels.
    pub(super) fn of_town(city: &City) -> Self {
        Self::new(city, city.extent(), None)
    }

    fn new(city: &City, bounds: Bounds, level: Option<i8>) -> Self {
        let pixels = (bounds.size() / bounds.size().max_element() * PIXELS).ceil().max(DVec2::ONE);
        let size = [pixels.x as usize, pixels.y as usize];
        let mut base_map =
            Self { bounds, level, size, pixels: vec![(BACKGROUND, false); size[0] * size[1]] };
        let mut regions: Vec<_> = city.regions_touching(bounds).collect();
        regions.retain(|&id| level.is_none_or(|level| level == city[id].level));
        regions.sort_unstable_by_key(|&id| (city[id].level, id));
        regions.into_iter().for_each(|id| {
            base_map.fill(&city[id].polygon, colour(&city[id]), city[id].walk != Walk::No)
        });
        base_map
    }

    /// Converts a point to image coordinates from the north-west corner, where the longer side is
    /// `long`.
    fn scaled(&self, point: DVec2, long: f64) -> DVec2 {
        DVec2::new(point.x - self.bounds.min.x, self.bounds.max.y - point.y) * long
            / self.bounds.size().max_element()
    }

    /// Fills the pixels whose centres are inside the polygon. A pixel that is walkable on any level
    /// stays walkable.
    fn fill(&mut self, polygon: &Polygon, colour: [u8; 3], is_walkable: bool) {
        let [width, height] = self.size;
        let first_from =
            |place: f64, most: usize| ((place - 0.5).ceil().max(0.0) as usize).min(most);
        let mut crossings = Vec::new();
        for [a, b] in polygon.edges().map(|ends| ends.map(|end| self.scaled(end, PIXELS))) {
            for row in first_from(a.y.min(b.y), height)..first_from(a.y.max(b.y), height) {
                let x = a.x + (b.x - a.x) * (row as f64 + 0.5 - a.y) / (b.y - a.y);
                crossings.push(row * width + first_from(x, width));
            }
        }
        crossings.sort_unstable();
        for span in crossings.chunks_exact(2) {
            self.pixels[span[0]..span[1]]
                .iter_mut()
                .for_each(|pixel| *pixel = (colour, pixel.1 || is_walkable));
        }
    }

    /// The map as SVG, with the colour that `paint` gives for each cell of `side` metres.
    pub(super) fn draw(
        &self,
        side: f64,
        paint: impl Fn(IVec2) -> Option<[u8; 3]>,
        marks: &[Mark],
    ) -> String {
        let (metres, width) = (self.bounds.size().max_element() / PIXELS, self.size[0]);
        let pixel = |(index, &(under, is_walkable)): (usize, &([u8; 3], bool))| {
            let offset =
                DVec2::new((index % width) as f64 + 0.5, -((index / width) as f64 + 0.5)) * metres;
            let point = DVec2::new(self.bounds.min.x, self.bounds.max.y) + offset;
            is_walkable.then(|| paint((point / side).floor().as_ivec2())).flatten().unwrap_or(under)
        };
        let png =
            encode(self.size, &self.pixels.iter().enumerate().flat_map(pixel).collect::<Vec<_>>());
        let data = base64::engine::general_purpose::STANDARD.encode(png);
        let [wide, high] = self.size.map(|pixels| pixels as f64 * UNITS / PIXELS);
        let marks: String = marks.iter().map(|mark| self.mark(mark)).collect();
        format!(
            "<svg class=\"map\" viewBox=\"0 0 {wide:.1} {:.1}\" role=\"img\">\
             <svg class=\"view\" style=\"width:{wide:.1}px;height:{high:.1}px\" width=\"{wide:.1}\" height=\"{high:.1}\" viewBox=\"0 0 {wide:.1} {high:.1}\">\
             <image width=\"{wide:.1}\" height=\"{high:.1}\" href=\"data:image/png;base64,{data}\"/>{marks}</svg>{}</svg>",
            high + 22.0,
            self.scale_bar(high + 11.0),
        )
    }

    fn mark(&self, mark: &Mark) -> String {
        match mark {
            Mark::Number(at, number) => {
                let at = self.scaled(*at, UNITS);
                circle(at, 9, "fill=\"none\"") + &label(at, [0.85, -0.5], &number.to_string())
            }
            Mark::Dot(at, colour, note) => {
                let look = format!("fill=\"{}\" data-note=\"{}\"", hex(*colour), escaped(note));
                circle(self.scaled(*at, UNITS), 6, &look)
            }
            Mark::Street(points, colour, width) => format!(
                "<polyline class=\"street\" points=\"{}\" stroke=\"{}\" stroke-width=\"{width:.1}\"/>",
                self.points(points),
                hex(*colour)
            ),
            Mark::Note(points, note) => format!(
                "<polyline class=\"street hover\" points=\"{}\" data-note=\"{}\"/>",
                self.points(points),
                escaped(note)
            ),
            Mark::Line(ends, name) => {
                let [a, b] = ends.map(|end| self.scaled(end, UNITS));
                let line = format!(
                    "<path d=\"M{:.1} {:.1}L{:.1} {:.1}\" stroke=\"#1f2933\" stroke-width=\"2\"/>",
                    a.x, a.y, b.x, b.y
                );
                line + &label(if a.y < b.y { a } else { b }, [0.25, -0.25], name)
            }
        }
    }

    /// The points of a polyline, as SVG lists them.
    fn points(&self, points: &[DVec2]) -> String {
        let scaled = points.iter().map(|&at| self.scaled(at, UNITS));
        scaled.map(|DVec2 { x, y }| format!("{x:.2},{y:.2}")).collect::<Vec<_>>().join(" ")
    }

    fn scale_bar(&self, y: f64) -> String {
        let metres = round_step(self.bounds.size().x / 12.0);
        let length = metres * UNITS / self.bounds.size().max_element();
        let bar =
            format!("<path d=\"M6 {y:.1}h{length:.1}\" stroke=\"#1f2933\" stroke-width=\"3\"/>");
        bar + &format!(
            "<text x=\"{:.1}\" y=\"{:.1}\"><tspan class=\"bar\" data-metres=\"{metres}\">{metres}</tspan> m; north is up</text>",
            length + 12.0,
            y + 4.0
        )
    }
}

/// A circle that keeps its radius when the map is zoomed. `look` holds further attributes.
fn circle(DVec2 { x, y }: DVec2, radius: u8, look: &str) -> String {
    format!(
        "<circle cx=\"{x:.2}\" cy=\"{y:.2}\" r=\"{radius}\" style=\"--radius:{radius}px\" stroke=\"#1f2933\" stroke-width=\"1.5\" {look}/>"
    )
}

/// A text that is offset from a point by some multiples of its own size.
fn label(DVec2 { x, y }: DVec2, [right, down]: [f64; 2], text: &str) -> String {
    let halo = "font-weight=\"700\" stroke=\"#fff\" paint-order=\"stroke\"";
    format!(
        "<text x=\"{x:.1}\" y=\"{y:.1}\" dx=\"{right}em\" dy=\"{down}em\" {halo}>{}</text>",
        escaped(text)
    )
}

fn encode([width, height]: [usize; 2], pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_filter(png::Filter::NoFilter);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.expect("the pixels fill the picture, and it is written to memory");
    bytes
}

//! Facades: storeys of windows, shop fronts and doors. At high detail, sills, balconies and awnings
//! are modelled as geometry.

use std::ops::Range;

use flaneur_asset::MaterialId;
use glam::{DVec3, Vec2};

use super::Frontage;
use super::appearance::Appearance;
use super::outline::Wall;
use crate::Detail;
use crate::builder::MeshBuilder;
use crate::palette::{self, BAY_M, DOOR_SIZE, Finish, SHOP_COLORS, Windows};

/// [`BAY_M`] in double precision. A bay is the part of a storey that holds one window.
const BAY: f64 = BAY_M as f64;
/// The width of a door including its frame, in metres.
const DOORWAY_M: f64 = 2.0;
/// A stretch of wall shorter than this, in metres, gets no windows.
const MIN_BAY_M: f64 = 2.2;

/// A stack of storeys of equal height.
#[derive(Clone, Copy)]
pub(super) struct Storeys {
    pub floor: f64,
    pub height: f64,
    pub count: usize,
}

impl Storeys {
    pub fn top(&self) -> f64 {
        self.level(self.count)
    }

    /// The number of bays that fit a wall of the given length, in metres. At least 1.
    pub fn bays_in(&self, length: f64) -> f64 {
        (length / self.height.clamp(BAY, 5.0)).round().max(1.0)
    }

    fn level(&self, storey: usize) -> f64 {
        self.floor + self.height * storey as f64
    }
}

pub(super) struct Facade<'a> {
    pub builder: &'a mut MeshBuilder,
    pub wall: &'a Wall,
    pub appearance: &'a Appearance,
    pub detail: Detail,
}

impl Facade<'_> {
    pub fn blank(&mut self, material: MaterialId, span: Range<f64>, heights: [f64; 2]) {
        if span.end > span.start {
            self.builder.wall(
                material,
                [span.start, span.end].map(|along| self.wall.at(along, 0.0)),
                heights,
            );
        }
    }

    /// Builds the storeys above the ground floor. Storeys covered by a neighbour get no windows.
    pub fn upper_storeys(&mut self, span: Range<f64>, storeys: Storeys) {
        let covered = (0..storeys.count)
            .take_while(|&storey| !self.wall.is_exposed_at(storeys.level(storey) + 0.5))
            .count();
        self.blank(
            palette::wall(self.appearance.style),
            span.clone(),
            [storeys.floor, storeys.level(covered)],
        );
        let open =
            Storeys { floor: storeys.level(covered), count: storeys.count - covered, ..storeys };
        self.windows(span, open, self.appearance.balconies && covered == 0);
    }

    /// Builds the ground floor. `doors` are distances along the wall, in ascending order.
    pub fn ground_floor(&mut self, span: Range<f64>, storey: Storeys, doors: &[f64]) {
        let heights = [storey.floor, storey.top()];
        let plain = palette::wall(self.appearance.style);
        if !self.wall.is_exposed_at(storey.floor + 0.5) {
            return self.blank(plain, span, heights);
        }
        // A darker ground floor makes the building look grounded.
        let tint = self.builder.tint;
        self.builder.tint = tint.map(|channel| channel - channel / 5);
        let mut from = span.start;
        let door_range = span.start - DOORWAY_M / 2.0..span.end + DOORWAY_M / 2.0;
        for door in doors.iter().filter(|door| door_range.contains(door)).map(Some).chain([None]) {
            let to = door.map_or(span.end, |door| (door - DOORWAY_M / 2.0).max(from));
            if self.appearance.shops && self.wall.frontage == Frontage::Street {
                self.shops(from..to, storey);
            } else {
                self.windows(from..to, storey, false);
                self.plinth(from..to, storey.floor);
            }
            from =
                door.map_or(span.end, |door| (door + DOORWAY_M / 2.0).clamp(to, span.end.max(to)));
            self.blank(plain, to..from, heights);
        }
        self.builder.tint = tint;
    }

    /// Fills a span with a whole number of textured bays. Returns the start of each bay and the bay
    /// width.
    fn bays(
        &mut self,
        material: MaterialId,
        span: &Range<f64>,
        storeys: Storeys,
    ) -> (Vec<f64>, f64) {
        let (length, heights) = (span.end - span.start, [storeys.floor, storeys.top()]);
        if length < MIN_BAY_M || storeys.height < 2.0 || storeys.count == 0 {
            self.blank(palette::wall(self.appearance.style), span.clone(), heights);
            return (Vec::new(), 0.0);
        }
        let count = storeys.bays_in(length);
        // Each wall starts at a different repeat of the texture, so that a shader can tell rooms
        // apart by their texture coordinates.
        let mut rng = self.appearance.rng.at(self.wall.at(span.start, storeys.floor));
        let from = Vec2::new(rng.below(32) as f32, rng.below(32) as f32) * BAY_M;
        let to = from + Vec2::new(count as f32, -(storeys.count as f32)) * BAY_M;
        self.builder.panel(
            material,
            [span.start, span.end].map(|along| self.wall.at(along, 0.0)),
            heights,
            [from, to],
        );
        (
            (0..count as usize).map(|bay| span.start + bay as f64 * length / count).collect(),
            length / count,
        )
    }

    fn windows(&mut self, span: Range<f64>, storeys: Storeys, balconies: bool) {
        let (starts, width) = self.bays(palette::bay(self.appearance.style), &span, storeys);
        let windows = self.appearance.windows();
        if self.detail != Detail::High
            || !windows.is_traditional()
            || self.wall.frontage != Frontage::Street
        {
            return;
        }
        let [left, bottom, right, top] = windows.opening().map(|metres| f64::from(metres) / BAY);
        for (bay, start) in starts.iter().enumerate() {
            let span = start + left * width - 0.16..start + right * width + 0.16;
            for storey in 0..storeys.count {
                let [sill, head] =
                    [bottom, top].map(|share| storeys.level(storey) + share * storeys.height);
                if balconies && bay % 3 == 1 && storey < 3 {
                    self.balcony(span.start - 0.3..span.end + 0.3, sill - 0.15);
                } else {
                    self.ledge(Finish::Trim.into(), &span, sill, 0.14, 0.12);
                }
                if windows == Windows::Casement && storey < 2 {
                    self.ledge(Finish::Trim.into(), &span, head + 0.32, 0.2, 0.14);
                }
            }
        }
    }

    fn shops(&mut self, span: Range<f64>, storey: Storeys) {
        const SHOP_WIDTH_M: f64 = 9.0;
        let count = ((span.end - span.start) / SHOP_WIDTH_M).ceil().max(1.0);
        let width = (span.end - span.start) / count;
        for start in (0..count as usize).map(|shop| span.start + shop as f64 * width) {
            let place = if self.wall.length() < 2.0 * SHOP_WIDTH_M { 0.0 } else { start };
            let mut rng = self.appearance.rng.at(self.wall.at(place, 0.0));
            let shop = rng.below(SHOP_COLORS.len());
            let (starts, bay) = self.bays(palette::shop(shop), &(start..start + width), storey);
            if self.detail == Detail::High && storey.height > 3.0 && rng.bernoulli(0.6) {
                for start in starts {
                    self.awning(
                        shop,
                        start + 0.2..start + bay - 0.2,
                        storey.floor + storey.height * 0.77,
                    );
                }
            }
        }
    }

    fn plinth(&mut self, span: Range<f64>, floor: f64) {
        const HEIGHT_M: f64 = 0.55;
        if self.detail == Detail::High
            && self.wall.frontage == Frontage::Street
            && span.end - span.start > 0.2
        {
            let outline =
                [(span.start, 0.0), (span.start, 0.04), (span.end, 0.04), (span.end, 0.0)];
            self.builder.prism(
                Finish::Masonry,
                &outline.map(|(along, out)| self.wall.at(along, out)),
                [floor - 0.2, floor + HEIGHT_M],
            );
        }
    }

    /// Builds a flat-topped wedge that projects `projection` metres from the wall.
    fn ledge(
        &mut self,
        material: MaterialId,
        span: &Range<f64>,
        top: f64,
        projection: f64,
        depth: f64,
    ) {
        let section = |along| {
            [(0.0, top - depth * 1.6), (projection, top - depth), (projection, top), (0.0, top)]
                .map(|(out, z)| self.wall.at(along, out).extend(z))
        };
        let [a, b] = [span.start, span.end].map(section);
        for side in 0..3 {
            self.builder.face(material, &[a[side], b[side], b[side + 1], a[side + 1]]);
        }
        if projection > 0.3 {
            self.builder.face(material, &a);
            self.builder.face(material, &[b[3], b[2], b[1], b[0]]);
        }
    }

    fn balcony(&mut self, span: Range<f64>, floor: f64) {
        const PROJECTION_M: f64 = 0.7;
        self.ledge(Finish::Trim.into(), &span, floor, PROJECTION_M, 0.14);
        let corners = [
            (span.start, 0.0),
            (span.start, PROJECTION_M),
            (span.end, PROJECTION_M),
            (span.end, 0.0),
        ];
        for side in corners.map(|(along, out)| self.wall.at(along, out).extend(floor)).windows(2) {
            crate::fence::railing(self.builder, [side[0], side[1]], 0.9, 0.22);
        }
    }

    fn awning(&mut self, shop: usize, span: Range<f64>, top: f64) {
        const STRIPES: usize = 7;
        let stripe = (span.end - span.start) / STRIPES as f64;
        for step in 0..STRIPES {
            let material = if step % 2 == 1 && shop.is_multiple_of(2) {
                Finish::Canvas.into()
            } else {
                palette::awning(shop)
            };
            let section = |along| {
                [(1.1, top - 0.55), (1.1, top - 0.4), (0.0, top)]
                    .map(|(out, z)| self.wall.at(along, out).extend(z))
            };
            let [a, b] = [step, step + 1].map(|edge| section(span.start + edge as f64 * stripe));
            for side in 0..2 {
                self.builder
                    .double_sided_face(material, &[a[side], b[side], b[side + 1], a[side + 1]]);
            }
        }
    }

    /// Builds a door and its frame, which project slightly from the wall.
    pub fn door(&mut self, along: f64, threshold: f64, headroom: f64) {
        let scale = ((headroom - 0.25) / f64::from(DOOR_SIZE.y))
            .clamp(0.7, 1.1)
            .min(self.wall.length() / DOORWAY_M);
        let (half, height) = (f64::from(DOOR_SIZE.x) / 2.0 * scale, f64::from(DOOR_SIZE.y) * scale);
        let ends = [-half, half].map(|side| self.wall.at(along + side, 0.05));
        self.builder.panel(
            palette::door(self.appearance.door),
            ends,
            [threshold, threshold + height],
            [Vec2::Y * DOOR_SIZE, Vec2::X * DOOR_SIZE],
        );
        if self.detail == Detail::High {
            for side in [-half - 0.09, half + 0.09] {
                let foot = self.wall.at(along + side, 0.06).extend(threshold - 0.3);
                self.builder.block(
                    Finish::Trim,
                    foot,
                    self.wall.along(),
                    DVec3::new(0.18, 0.14, height + 0.3),
                );
            }
            self.ledge(
                Finish::Trim.into(),
                &(along - half - 0.26..along + half + 0.26),
                threshold + height + 0.22,
                0.32,
                0.14,
            );
        }
    }
}

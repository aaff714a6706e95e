//! The map's colours.

use std::collections::BTreeSet;

use egui::{Color32, Stroke};
use flaneur_city::{Border, City, Closure, Function, Region, RegionKind, Surface};
use flaneur_plan::BarrierKind;

pub(super) const DOOR: Color32 = Color32::from_rgb(30, 110, 200);

/// The property by which regions are coloured.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Colouring {
    #[default]
    Surface,
    Kind,
    Level,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Style {
    pub colouring: Colouring,
    pub hidden_levels: BTreeSet<i8>,
    pub dark: bool,
}

const KINDS: [(RegionKind, [u8; 3]); 18] = [
    (RegionKind::Sidewalk, [250, 196, 120]),
    (RegionKind::Footway, [244, 150, 84]),
    (RegionKind::Steps, [200, 96, 40]),
    (RegionKind::Crossing, [252, 232, 80]),
    (RegionKind::Square, [250, 218, 190]),
    (RegionKind::Carriageway, [110, 116, 132]),
    (RegionKind::Bus, [214, 72, 84]),
    (RegionKind::Cycle, [60, 190, 190]),
    (RegionKind::Tram, [168, 96, 200]),
    (RegionKind::Rail, [96, 70, 130]),
    (RegionKind::Parking, [130, 156, 226]),
    (RegionKind::Median, [190, 190, 130]),
    (RegionKind::Verge, [160, 190, 80]),
    (RegionKind::Park, [90, 190, 110]),
    (RegionKind::Green, [180, 222, 160]),
    (RegionKind::Water, [110, 176, 236]),
    (RegionKind::Building, [190, 170, 176]),
    (RegionKind::Obstacle, [50, 50, 50]),
];

/// From level -2 and below to level 2 and above.
const LEVELS: [(&str, [u8; 3]); 5] = [
    ("-2 and below", [50, 70, 190]),
    ("-1", [90, 160, 240]),
    ("Ground", [205, 205, 200]),
    ("1", [250, 170, 60]),
    ("2 and above", [220, 70, 50]),
];

/// The legend's names and colours. Surface colouring needs none.
pub(crate) fn legend(style: &Style) -> Vec<(String, Color32)> {
    let entry = |name: String, color| (name, style.tone(color));
    match style.colouring {
        Colouring::Surface => Vec::new(),
        Colouring::Kind => {
            KINDS.map(|(kind, color)| entry(crate::widgets::variant_name(kind), color)).into()
        }
        Colouring::Level => LEVELS.map(|(name, color)| entry(name.into(), color)).into(),
    }
}

impl Style {
    /// The background colour, for land that the plan does not cover.
    pub fn paper(&self) -> Color32 {
        if self.dark { Color32::from_rgb(38, 40, 44) } else { Color32::from_rgb(238, 235, 226) }
    }

    pub fn ink(&self) -> Color32 {
        Color32::from_gray(if self.dark { 232 } else { 36 })
    }

    pub fn shows(&self, level: i8) -> bool {
        !self.hidden_levels.contains(&level)
    }

    /// The one level of a city that is shown, if all its others are hidden.
    pub fn only_level(&self, city: &City) -> Option<i8> {
        let shown: Vec<i8> = city.levels().iter().copied().filter(|&it| self.shows(it)).collect();
        (shown.len() == 1 && !self.hidden_levels.is_empty()).then(|| shown[0])
    }

    fn tone(&self, color: [u8; 3]) -> Color32 {
        let [r, g, b] =
            color.map(|it| if self.dark { 10 + (f32::from(it) * 0.55) as u8 } else { it });
        Color32::from_rgb(r, g, b)
    }

    pub(super) fn road_paint(&self) -> Color32 {
        self.tone([244, 244, 238])
    }

    pub(super) fn fill(&self, region: &Region) -> Color32 {
        let color = match self.colouring {
            Colouring::Surface => natural(region),
            Colouring::Kind => KINDS.iter().find(|(kind, _)| *kind == region.kind).map(|it| it.1),
            Colouring::Level => Some(LEVELS[(region.level.clamp(-2, 2) + 2) as usize].1),
        };
        let color = color.map_or(self.paper(), |color| self.tone(color));
        // A tunnel is faint where the ground is drawn over it.
        if region.level < 0 && self.shows(0) && !region.replaces_ground {
            color.gamma_multiply(0.45)
        } else {
            color
        }
    }

    pub(super) fn stroke(&self, city: &City, border: &Border) -> Option<Stroke> {
        let (left, right) = (&city[border.left], border.right.map(|id| &city[id]));
        let edge = Stroke::new(0.8, Color32::from_black_alpha(70));
        let is_lane = |region: &Region| region.sunken && region.function == Function::Lane;
        match (border.closure, right) {
            (Some(Closure::Door(_) | Closure::Gate(_)), _) => Some(Stroke::new(3.5, DOOR)),
            (Some(Closure::Barrier(BarrierKind::Hedge)), _) => {
                Some(Stroke::new(2.5, self.tone([70, 130, 60])))
            }
            (Some(Closure::Barrier(_)), _) => {
                Some(Stroke::new(1.8, self.ink().gamma_multiply(0.8)))
            }
            (Some(Closure::Drop), _) => Some(Stroke::new(1.8, self.tone([150, 110, 60]))),
            (Some(_), _) => Some(Stroke::new(1.0, self.tone([120, 84, 66]))),
            (None, None) if left.level > 0 => Some(Stroke::new(2.6, self.ink())),
            (None, None) if left.level < 0 => Some(Stroke::new(1.6, self.ink())),
            (None, None) => (left.kind != RegionKind::Ground).then_some(edge),
            (None, Some(right)) if self.fill(left) != self.fill(right) => Some(edge),
            (None, Some(right)) => (is_lane(left) && is_lane(right))
                .then_some(Stroke::new(0.8, Color32::from_white_alpha(130))),
        }
    }
}

fn natural(region: &Region) -> Option<[u8; 3]> {
    Some(match (region.kind, region.surface) {
        (RegionKind::Building, _) => [214, 168, 142],
        (RegionKind::Crossing, _) => [158, 160, 164],
        (RegionKind::Obstacle, Surface::Bare) => [150, 146, 140],
        (_, Surface::Asphalt) => [128, 131, 138],
        (_, Surface::CyclePaint | Surface::BusPaint) => [168, 126, 118],
        (_, Surface::Paving) => [212, 208, 200],
        (_, Surface::Setts) if region.sunken => [170, 166, 160],
        (_, Surface::Setts | Surface::Sand) => [226, 212, 182],
        (_, Surface::Grass) => [176, 208, 148],
        (_, Surface::Forest) => [138, 178, 124],
        (_, Surface::Water) => [146, 192, 222],
        (_, Surface::Ballast) => [164, 156, 148],
        _ => return None,
    })
}

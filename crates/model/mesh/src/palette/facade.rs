//! Facade textures: one window bay for each style, shop fronts and doors.

use glam::{Vec2, Vec3};

use super::canvas::{Canvas, grown, jitter, rgb};
use super::pattern::Pattern;

/// The width and height of a bay in its texture, in metres. Walls stretch it to fit a whole number
/// of bays.
pub(crate) const BAY_M: f32 = 3.0;
/// The width and height of a door in its texture, in metres.
pub(super) const DOOR_SIZE: Vec2 = Vec2::new(1.6, 2.6);

/// The colour of window glass, as `0xRRGGBB`.
const GLASS: u32 = 0x34465a;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Windows {
    /// Tall casements in a moulded surround.
    Casement,
    /// Casements between louvred shutters of the given colour.
    Shuttered(u32),
    /// Small panes under a stone lintel.
    Sash,
    /// One wide opening.
    Picture,
    /// A band of glass along the whole storey.
    Ribbon,
    /// Glass from floor to ceiling.
    Curtain,
    /// A strip of windows high in the wall.
    Clerestory,
    /// One tall, narrow, many-paned window.
    Lancet,
}

impl Windows {
    /// The left, bottom, right and top of the opening in its bay, in metres.
    pub fn opening(self) -> [f32; 4] {
        match self {
            Self::Casement | Self::Shuttered(_) => [0.96, 0.75, 2.04, 2.45],
            Self::Sash => [0.92, 0.8, 2.08, 2.4],
            Self::Picture => [0.55, 0.9, 2.45, 2.45],
            Self::Ribbon => [0.0, 0.95, 3.0, 2.5],
            Self::Curtain => [0.0, 0.45, 3.0, 3.0],
            Self::Clerestory => [0.35, 1.8, 2.65, 2.55],
            Self::Lancet => [1.12, 0.8, 1.88, 2.55],
        }
    }

    fn panes(self) -> [u32; 2] {
        match self {
            Self::Casement | Self::Shuttered(_) => [2, 3],
            Self::Sash => [3, 4],
            Self::Picture | Self::Ribbon | Self::Curtain => [2, 1],
            Self::Clerestory => [5, 2],
            Self::Lancet => [3, 9],
        }
    }

    /// Whether the style has sills, cornices and balconies.
    pub fn is_traditional(self) -> bool {
        matches!(self, Self::Casement | Self::Shuttered(_) | Self::Sash)
    }
}

pub(crate) struct Style {
    pub name: &'static str,
    pub pattern: Pattern,
    pub color: u32,
    pub windows: Windows,
    frames: u32,
}

impl Style {
    /// Whether the wall has one of the earth colours of the Mediterranean.
    pub fn is_warm(&self) -> bool {
        let color = rgb(self.color);
        self.pattern != Pattern::Brick && color.x > color.y && color.x - color.z > 0.05
    }
}

const fn style(
    name: &'static str,
    pattern: Pattern,
    color: u32,
    windows: Windows,
    frames: u32,
) -> Style {
    Style { name, pattern, color, windows, frames }
}

/// Every facade style.
pub(crate) const STYLES: [Style; 19] = [
    style("cream", Pattern::Plaster, 0xdccdae, Windows::Shuttered(0x6a8a96), 0xf0ece2),
    style("ochre", Pattern::Plaster, 0xd9ab62, Windows::Shuttered(0x4f6b4e), 0xf0ece2),
    style("salmon", Pattern::Plaster, 0xd4957a, Windows::Casement, 0xf0ece2),
    style("sienna", Pattern::Plaster, 0xc47c52, Windows::Shuttered(0x65503e), 0xe8dfcc),
    style("straw", Pattern::Plaster, 0xdcc585, Windows::Casement, 0xf0ece2),
    style("sage", Pattern::Plaster, 0xa9b99c, Windows::Casement, 0xf0ece2),
    style("sky", Pattern::Plaster, 0x9fb6c4, Windows::Sash, 0xf0ece2),
    style("chalk", Pattern::Plaster, 0xdbd7cc, Windows::Shuttered(0x8c4a3c), 0xf0ece2),
    style("rose", Pattern::Plaster, 0xd8b4a4, Windows::Shuttered(0x8b9088), 0xf0ece2),
    style("red_brick", Pattern::Brick, 0xa06450, Windows::Sash, 0xf0ece2),
    style("buff_brick", Pattern::Brick, 0xb69970, Windows::Sash, 0xf0ece2),
    style("limestone", Pattern::Ashlar, 0xd0c4aa, Windows::Casement, 0x5b4a3c),
    style("brown_brick", Pattern::Brick, 0x8a6654, Windows::Picture, 0xd8d8d4),
    style("white_render", Pattern::Plaster, 0xd8d8d2, Windows::Picture, 0x44484e),
    style("concrete", Pattern::Concrete, 0xb9b7b0, Windows::Ribbon, 0x3c4046),
    style("glass", Pattern::Concrete, 0x61778a, Windows::Curtain, 0xaab2b8),
    style("works", Pattern::Concrete, 0xa9adae, Windows::Clerestory, 0x50565c),
    style("sandstone", Pattern::Ashlar, 0xc9b48e, Windows::Lancet, 0x3a3632),
    style("granite", Pattern::Ashlar, 0xa5a19a, Windows::Casement, 0xe6e2d8),
];

pub(super) fn paint_bay(style: &Style) -> Canvas {
    let wall = rgb(style.color) / Pattern::MEAN;
    let mut canvas = Canvas::patterned(style.pattern, wall);
    let opening @ [left, bottom, right, top] = style.windows.opening();
    let stone = rgb(style.color).lerp(rgb(0xe9e3d4), 0.75);
    if let Windows::Shuttered(color) = style.windows {
        for from in [left - 0.56, right + 0.08] {
            paint_shutter(&mut canvas, [from, bottom, from + 0.48, top], rgb(color));
        }
    }
    if style.windows.is_traditional() || style.windows == Windows::Lancet {
        let surround = if style.windows == Windows::Casement { 0.14 } else { 0.06 };
        canvas.fill(grown(opening, surround), stone);
        canvas.fill([left - 0.16, top + 0.04, right + 0.16, top + 0.24], stone);
        canvas.shadow([left - 0.14, bottom - 0.34, right + 0.14, bottom - 0.1], 0.2);
        canvas.fill([left - 0.16, bottom - 0.12, right + 0.16, bottom], stone);
    }
    let glass = if style.windows == Windows::Curtain { 0x47688a } else { GLASS };
    canvas.glaze(opening, rgb(glass));
    if style.windows.is_traditional() || style.windows == Windows::Picture {
        for from in [left, right - 0.24] {
            canvas.stain([from, bottom, from + 0.24, top], rgb(0xc9c4b6), 0.3);
        }
    }
    paint_frame(&mut canvas, opening, style.windows.panes(), rgb(style.frames));
    canvas.shadow([left, top - 0.3, right, top], 0.5);
    canvas.shadow([left, bottom, left + 0.05, top], 0.45);
    canvas
}

fn paint_shutter(canvas: &mut Canvas, area @ [left, bottom, right, top]: [f32; 4], color: Vec3) {
    canvas.shadow([left, bottom - 0.08, right, bottom], 0.25);
    canvas.fill(area, color);
    let slats = ((top - bottom - 0.1) / 0.09) as u32;
    for y in (0..slats).map(|slat| bottom + 0.07 + slat as f32 * 0.09) {
        canvas.shadow([left + 0.06, y, right - 0.06, y + 0.06], 0.4);
    }
}

fn paint_frame(
    canvas: &mut Canvas,
    [left, bottom, right, top]: [f32; 4],
    [columns, rows]: [u32; 2],
    color: Vec3,
) {
    let half_width = |bar: u32, bars: u32| {
        if bar.is_multiple_of(bars) || bar * 2 == bars { 0.032 } else { 0.014 }
    };
    for bar in 0..=columns {
        let (x, half) = (
            left + 0.03 + (right - left - 0.06) * bar as f32 / columns as f32,
            half_width(bar, columns),
        );
        canvas.fill([x - half, bottom, x + half, top], color);
    }
    for bar in 0..=rows {
        let (y, half) = (
            bottom + 0.03 + (top - bottom - 0.06) * bar as f32 / rows as f32,
            half_width(bar, rows),
        );
        canvas.fill([left, y - half, right, y + half], color);
    }
}

/// The name and the colour of each shop front's woodwork and awning.
pub(crate) const SHOP_COLORS: [(&str, u32); 6] = [
    ("green", 0x2f5d4a),
    ("wine", 0x8a2f34),
    ("navy", 0x2c456e),
    ("black", 0x33343a),
    ("teal", 0x3f8a8c),
    ("mustard", 0xc8922e),
];

pub(super) fn paint_shop(number: usize) -> Canvas {
    let paint = rgb(SHOP_COLORS[number].1);
    let stone = rgb(0xc4bba8) / Pattern::MEAN;
    let mut canvas = Canvas::patterned(Pattern::Ashlar, stone);
    let random = |what: i32, index: i32| jitter(number as i32 * 31 + what, index) * 0.5 + 0.5;
    canvas.fill([0.2, 0.0, 2.8, 2.78], paint);
    for left in [0.34, 1.56] {
        canvas.fill([left, 0.1, left + 1.1, 0.36], paint * 0.78);
    }
    let window = [0.32, 0.46, 2.68, 2.22];
    canvas.glaze(window, rgb(0x3e454c));
    for (shelf, y) in (0..).zip([0.55, 1.0, 1.45]) {
        canvas.stain([0.36, y - 0.04, 2.64, y], rgb(0xd8c8a4), 0.45);
        for item in (0..9).filter(|&item| random(shelf, item) > 0.25) {
            let left = 0.44 + item as f32 * 0.24;
            let wares = [0xe0b050, 0xc85a48, 0xe8e0d0, 0x6aa0b8, 0x8ab060];
            let color = rgb(wares[(random(shelf + 3, item) * 4.99) as usize]);
            canvas.stain(
                [left, y, left + 0.17, y + 0.1 + 0.2 * random(shelf + 6, item)],
                color,
                0.55,
            );
        }
    }
    paint_frame(&mut canvas, window, [2, 1], paint * 1.15);
    canvas.shadow([0.32, 1.85, 2.68, 2.22], 0.5);
    paint_word(&mut canvas, SHOP_SIGNS[number], Vec2::new(1.5, 2.5));
    canvas
}

/// The sign of each entry of [`SHOP_COLORS`]. The words are similar in many languages.
const SHOP_SIGNS: [&str; 6] = ["FLORA", "CAFE", "OPTIC", "FOTO", "BAZAR", "DELI"];

fn paint_word(canvas: &mut Canvas, word: &str, middle: Vec2) {
    const DOT: Vec2 = Vec2::new(0.047, 0.047);
    let corner = middle - DOT * Vec2::new(word.len() as f32 * 2.5 - 1.0, 2.5);
    for (place, letter) in (0..).zip(word.bytes()) {
        // A 3 × 5 bitmap font. Each octal digit is one row, from the top.
        let dots: u16 = match letter {
            b'A' => 0o25755,
            b'B' => 0o65656,
            b'C' => 0o34443,
            b'D' => 0o65556,
            b'E' => 0o74647,
            b'F' => 0o74644,
            b'I' => 0o72227,
            b'L' => 0o44447,
            b'O' => 0o75557,
            b'P' => 0o75744,
            b'R' => 0o65655,
            b'T' => 0o72222,
            b'Z' => 0o71247,
            _ => 0,
        };
        for dot in (0..15u8).filter(|dot| dots >> dot & 1 == 1) {
            let low =
                corner + DOT * Vec2::new(f32::from(place * 5 + 2 - dot % 3), f32::from(dot / 3));
            canvas.fill(grown([low.x, low.y, low.x + DOT.x, low.y + DOT.y], 0.006), rgb(0xeee0b8));
        }
    }
}

/// The name and the colour of each door. The last door is glazed, for shops and offices.
pub(crate) const DOOR_COLORS: [(&str, u32); 5] = [
    ("oak", 0x6e4628),
    ("green", 0x2f5545),
    ("red", 0x8c3030),
    ("blue", 0x30496e),
    ("glass", 0x40444a),
];

pub(super) fn paint_door(number: usize) -> Canvas {
    let paint = rgb(DOOR_COLORS[number].1);
    let mut canvas = Canvas::plain(DOOR_SIZE, paint);
    for left in [0.14, 0.9] {
        if number == DOOR_COLORS.len() - 1 {
            canvas.glaze([left - 0.04, 0.2, left + 0.6, 2.02], rgb(GLASS));
            continue;
        }
        for [bottom, top] in [[0.2, 0.85], [1.05, 1.95]] {
            let panel = [left, bottom, left + 0.56, top];
            canvas.fill(panel, paint * 0.68);
            canvas.fill(grown(panel, -0.05), paint * 1.12);
        }
    }
    canvas.fill([0.79, 0.0, 0.81, 2.1], paint * 0.4);
    for left in [0.72, 0.845] {
        canvas.fill([left, 0.92, left + 0.035, 1.14], rgb(0xd8b860));
    }
    let fanlight = [0.08, 2.14, 1.52, 2.54];
    canvas.glaze(fanlight, rgb(GLASS));
    paint_frame(&mut canvas, fanlight, [4, 1], paint);
    canvas.shadow([0.0, 2.25, 1.6, 2.6], 0.45);
    canvas
}

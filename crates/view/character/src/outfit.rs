//! Colour regions, and the colours and patterns that each person gets in them.

use std::f32::consts::TAU;

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};

/// A colour region of a character. Each person has their own colour for each region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Dye {
    /// No dye: the model's own colour, the same for every person.
    Own,
    /// Skin.
    Skin,
    /// Lips, which match the skin.
    Lips,
    /// Bare legs, which match the skin, or tights.
    Legs,
    /// Hair.
    Hair,
    /// The hair of old people.
    GreyHair,
    /// T-shirts, blouses and jumpers.
    Top,
    /// Pale shirts.
    Shirt,
    /// Trousers.
    Bottom,
    /// Shoes.
    Shoes,
    /// Dresses and skirts.
    Dress,
    /// Coats and jackets.
    Coat,
    /// Bags, caps and ties.
    Accent,
    /// Suits.
    Suit,
}

/// A pattern printed on a fabric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Pattern {
    Plain,
    Stripes,
    Bands,
    Checks,
    Dots,
    Flowers,
}

/// One of the colours and patterns that a dye can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Swatch {
    /// The base colour, in sRGB.
    pub color: [u8; 3],
    /// The colour of the pattern, in sRGB.
    pub ink: [u8; 3],
    /// The pattern.
    pub pattern: Pattern,
}

/// Skin colours, as `0xRRGGBB` like all the palettes below.
const SKIN: &[u32] =
    &[0xcda38f, 0xc59982, 0xb98c72, 0xc99e8b, 0xa87e62, 0x90684f, 0x74513e, 0x573d31];
/// Hair colours. Entry `i` suits the entry `i % 8` of [`SKIN`].
const HAIR: &[u32] = &[
    0x9d8358, 0x4b3322, 0x33241c, 0x653c29, 0x3c2b20, 0x241d1a, 0x2a2220, 0x211c1a, 0x5c422e,
    0x241d1a, 0x5c422e, 0x86693f, 0x241d1a, 0x33241c, 0x211c1a, 0x2a2220,
];
/// The palette of [`Dye::GreyHair`].
const GREY_HAIR: &[u32] = &[0xb9b7b3, 0xd6d4cf, 0x8f8d8a, 0xa8a39b];
/// The palette of [`Dye::Top`].
const TOPS: &[u32] = &[
    0xbf4238, 0xdcab42, 0x3568ac, 0xebe8e0, 0x367f62, 0x28344f, 0xd4763d, 0x77508c, 0x86b0d2,
    0xdb95a4, 0x34363b, 0xc4b291, 0x802e39, 0x308d99, 0x8d9196, 0xf0eeea, 0x66744a,
];
/// The palette of [`Dye::Shirt`].
const SHIRTS: &[u32] = &[0xf0eee9, 0xc3d6ea, 0xe9e4d6, 0xe8d3d3, 0xf0eee9];
/// The palette of [`Dye::Bottom`].
const BOTTOMS: &[u32] =
    &[0x2e3f60, 0x48638c, 0x2a2b30, 0x585a61, 0xae9b7a, 0x5a4636, 0x414d3e, 0x6a86a8, 0x33456b];
/// The palette of [`Dye::Shoes`].
const SHOES: &[u32] = &[0x262424, 0x4d3324, 0xe2e0da, 0x2c3447, 0x734b2d, 0x262424, 0x77797d];
/// The palette of [`Dye::Dress`].
const DRESSES: &[u32] = &[
    0xb53438, 0x27365c, 0xe0b44a, 0x2f7768, 0xe2a0a8, 0x2c2c31, 0x5f8fc4, 0xece6d8, 0x713459,
    0xcf6a42, 0x8fae8b,
];
/// The palette of [`Dye::Coat`].
const COATS: &[u32] =
    &[0xb8976a, 0x2b3550, 0x4f5a41, 0x8f3033, 0x6e7076, 0x303034, 0x6a4932, 0xc9bca2, 0x3f6485];
/// The palette of [`Dye::Accent`].
const ACCENTS: &[u32] = &[0x9c2f33, 0x2a4a80, 0x2e3035, 0xc98a2c, 0x35664f, 0x6d4a2f, 0x565b66];
/// The palette of [`Dye::Suit`].
const SUITS: &[u32] = &[0x28314a, 0x35373d, 0x5c6068, 0x26262a, 0x3a4a6a, 0x51463d];

impl Dye {
    /// Every dye with its name, in the order of the discriminants.
    pub const NAMED: &[(&str, Self)] = &[
        ("own", Self::Own),
        ("skin", Self::Skin),
        ("lips", Self::Lips),
        ("legs", Self::Legs),
        ("hair", Self::Hair),
        ("grey-hair", Self::GreyHair),
        ("top", Self::Top),
        ("shirt", Self::Shirt),
        ("bottom", Self::Bottom),
        ("shoes", Self::Shoes),
        ("dress", Self::Dress),
        ("coat", Self::Coat),
        ("accent", Self::Accent),
        ("suit", Self::Suit),
    ];
    /// The number of swatches of each dye.
    pub const SWATCHES: u32 = 64;

    /// Returns the dye's swatch for an outfit seed. The crowd shader uses the same hash.
    pub fn swatch_of(self, outfit: u32) -> Swatch {
        // Skin, lips, legs and hair share one random number, so that they match.
        let draw = (self as u32).max(Self::Hair as u32);
        let mixed = (outfit ^ draw.wrapping_mul(0x9e37_79b9)).wrapping_mul(0x85eb_ca6b);
        self.swatch((mixed ^ (mixed >> 15)).wrapping_mul(0xc2b2_ae35) >> 26)
    }

    /// Returns one of the dye's swatches, by index.
    pub fn swatch(self, number: u32) -> Swatch {
        use Pattern::{Bands, Checks, Dots, Flowers, Plain, Stripes};
        let number = number as usize;
        let pick = |colors: &[u32]| {
            let [_, red, green, blue] = colors[number % colors.len()].to_be_bytes();
            [red, green, blue]
        };
        let times = |color: [u8; 3], by: [f32; 3]| {
            std::array::from_fn(|channel| (f32::from(color[channel]) * by[channel]) as u8)
        };
        let color = match self {
            Self::Own => [u8::MAX; 3],
            Self::Skin => pick(SKIN),
            Self::Lips => times(pick(SKIN), [0.86, 0.66, 0.7]),
            Self::Legs if number.is_multiple_of(5) => [0x37, 0x32, 0x35],
            Self::Legs => pick(SKIN),
            Self::Hair => pick(HAIR),
            Self::GreyHair => pick(GREY_HAIR),
            Self::Top => pick(TOPS),
            Self::Shirt => pick(SHIRTS),
            Self::Bottom => pick(BOTTOMS),
            Self::Shoes => pick(SHOES),
            Self::Dress => pick(DRESSES),
            Self::Coat => pick(COATS),
            Self::Accent => pick(ACCENTS),
            Self::Suit => pick(SUITS),
        };
        let patterns: &[Pattern] = match self {
            Self::Top => &[Plain, Stripes, Plain, Plain, Checks, Plain, Plain, Bands, Plain],
            Self::Dress => &[Plain, Dots, Flowers, Plain, Checks, Flowers, Plain],
            _ => &[Plain],
        };
        let pattern = patterns[number % patterns.len()];
        let is_pale = color.iter().map(|&channel| u32::from(channel)).sum::<u32>() > 500;
        let ink = match pattern {
            Plain => color,
            Checks => times(color, [0.5, 0.52, 0.6]),
            _ if is_pale => times(color, [0.3, 0.38, 0.55]),
            _ => [0xe6, 0xe1, 0xd5],
        };
        Swatch { color, ink, pattern }
    }
}

impl Pattern {
    /// Every pattern, in the order of the discriminants.
    pub const ALL: &[Self] =
        &[Self::Plain, Self::Stripes, Self::Bands, Self::Checks, Self::Dots, Self::Flowers];
    /// The period of every pattern, in metres of fabric.
    pub(crate) const REPEAT: f32 = 0.32;
    /// The side of a [`Pattern::mask`], in texels.
    pub const SIDE: u32 = 128;

    /// Returns one period of the pattern as a mask, row by row, with 255 for full ink. Every
    /// pattern is symmetric, so that a mirrored impostor looks the same.
    pub fn mask(self) -> Vec<u8> {
        let texel = |index: u32| {
            let at = vec2((index % Self::SIDE) as f32, (index / Self::SIDE) as f32) + 0.5;
            (self.ink(at / Self::SIDE as f32).clamp(0.0, 1.0) * 255.0) as u8
        };
        (0..Self::SIDE * Self::SIDE).map(texel).collect()
    }

    fn ink(self, at: Vec2) -> f32 {
        // The coverage of a shape, with an antialiased edge one texel wide.
        let within = |radius: f32, distance: f32| {
            ((radius - distance) * Self::SIDE as f32 + 0.5).clamp(0.0, 1.0)
        };
        let off = |at: f32, count: f32| (at * count - (at * count).round()) / count;
        let from_spot = |count: f32| {
            let [a, b] = [at, at + 0.5 / count].map(|it| vec2(off(it.x, count), off(it.y, count)));
            if a.length() < b.length() { a } else { b }
        };
        match self {
            Self::Plain => 0.0,
            Self::Stripes => within(0.028, off(at.y, 6.0).abs()),
            Self::Bands => within(0.09, off(at.y, 2.0).abs()),
            Self::Checks => {
                at.to_array().map(|it| within(0.055, off(it, 4.0).abs()) / 2.0).iter().sum()
            }
            Self::Dots => within(0.026, from_spot(5.0).length()),
            Self::Flowers => {
                let from = from_spot(3.0);
                let petals = 0.046 + 0.018 * (5.0 * (from.to_angle() - TAU / 4.0)).cos();
                within(petals, from.length()) - within(0.013, from.length())
            }
        }
    }
}

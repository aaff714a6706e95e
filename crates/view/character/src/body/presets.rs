//! The parameters of each built-in character.

use crate::gait::Walk;
use crate::{Dye, Kind};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hair {
    Short,
    Curly,
    Bob,
    Long,
    Ponytail,
    Bun,
    /// Bald on top, with hair only at the back and sides.
    Fringe,
    /// Short, under a cap.
    Cap,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Top {
    TShirt,
    Jumper,
    /// Close-fitting with a low neckline, to go with a skirt or a dress.
    Fitted,
    /// Open at the front, over another top.
    Jacket,
    /// With lapels, a shirt and a tie.
    Suit,
    /// The upper part of a coat, which is too close to the body to need simulating.
    Coat,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Legwear {
    Trousers,
    Slim,
    Shorts,
    /// Bare or in tights, under a simulated garment.
    Bare,
}

#[derive(Clone, Copy)]
pub(crate) struct Preset {
    pub name: &'static str,
    pub kind: Kind,
    pub height: f32,
    /// 0 for a man's figure and 1 for a woman's.
    pub feminine: f32,
    /// A factor on the width of the trunk and limbs.
    pub girth: f32,
    pub walk: Walk,
    pub hair: Hair,
    pub has_beard: bool,
    pub top: (Top, Dye),
    /// The length of the sleeves, in metres.
    pub sleeves: f32,
    pub legs: (Legwear, Dye),
    pub has_rucksack: bool,
    /// The name of the built-in garment that the character wears, if any.
    pub garment: Option<&'static str>,
}

/// The length of a short sleeve, in metres.
const SHORT_SLEEVES: f32 = 0.17;
/// The length of a long sleeve, in metres.
const LONG_SLEEVES: f32 = 0.525;

/// The preset that the others are derived from.
const MAN: Preset = Preset {
    name: "man",
    kind: Kind::Adult,
    height: 1.78,
    feminine: 0.0,
    girth: 1.0,
    walk: Walk::Male,
    hair: Hair::Short,
    has_beard: false,
    top: (Top::TShirt, Dye::Top),
    sleeves: SHORT_SLEEVES,
    legs: (Legwear::Trousers, Dye::Bottom),
    has_rucksack: false,
    garment: None,
};

/// The preset that the other women are derived from.
const WOMAN: Preset = Preset {
    name: "woman",
    height: 1.67,
    feminine: 1.0,
    walk: Walk::Female,
    hair: Hair::Ponytail,
    top: (Top::Jumper, Dye::Top),
    sleeves: LONG_SLEEVES,
    legs: (Legwear::Slim, Dye::Bottom),
    ..MAN
};

/// Every built-in character.
pub(crate) const PRESETS: &[Preset] = &[
    MAN,
    WOMAN,
    Preset {
        name: "man-in-suit",
        height: 1.81,
        top: (Top::Suit, Dye::Suit),
        sleeves: LONG_SLEEVES,
        legs: (Legwear::Trousers, Dye::Suit),
        ..MAN
    },
    Preset {
        name: "woman-in-skirt",
        height: 1.65,
        hair: Hair::Bob,
        top: (Top::Fitted, Dye::Top),
        sleeves: 0.38,
        legs: (Legwear::Bare, Dye::Bottom),
        garment: Some("skirt"),
        ..WOMAN
    },
    Preset {
        name: "man-in-jacket",
        height: 1.76,
        girth: 1.1,
        has_beard: true,
        top: (Top::Jacket, Dye::Coat),
        sleeves: LONG_SLEEVES,
        ..MAN
    },
    Preset {
        name: "woman-in-dress",
        height: 1.69,
        hair: Hair::Long,
        top: (Top::Fitted, Dye::Dress),
        sleeves: 0.1,
        legs: (Legwear::Bare, Dye::Dress),
        garment: Some("dress"),
        ..WOMAN
    },
    Preset {
        name: "student",
        height: 1.75,
        girth: 0.94,
        walk: Walk::Neutral,
        hair: Hair::Curly,
        top: (Top::Jumper, Dye::Top),
        sleeves: LONG_SLEEVES,
        has_rucksack: true,
        ..MAN
    },
    Preset {
        name: "woman-in-coat",
        height: 1.7,
        girth: 1.03,
        hair: Hair::Long,
        top: (Top::Coat, Dye::Coat),
        garment: Some("coat"),
        ..WOMAN
    },
    Preset {
        name: "child",
        kind: Kind::Child,
        height: 1.27,
        feminine: 0.3,
        girth: 1.03,
        walk: Walk::Neutral,
        hair: Hair::Cap,
        legs: (Legwear::Shorts, Dye::Bottom),
        ..MAN
    },
    Preset {
        name: "old-man",
        kind: Kind::Elderly,
        height: 1.72,
        girth: 1.08,
        walk: Walk::Elderly,
        hair: Hair::Fringe,
        top: (Top::Jacket, Dye::Coat),
        sleeves: LONG_SLEEVES,
        legs: (Legwear::Trousers, Dye::Suit),
        ..MAN
    },
    Preset {
        name: "old-woman",
        kind: Kind::Elderly,
        height: 1.59,
        girth: 1.12,
        walk: Walk::Elderly,
        hair: Hair::Bun,
        top: (Top::Fitted, Dye::Top),
        legs: (Legwear::Bare, Dye::Bottom),
        garment: Some("skirt"),
        ..WOMAN
    },
    Preset {
        name: "wheelchair-user",
        kind: Kind::Wheelchair,
        height: 1.75,
        top: (Top::Jumper, Dye::Top),
        sleeves: LONG_SLEEVES,
        ..MAN
    },
];

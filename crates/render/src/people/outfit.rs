//! What a person looks like, as a pure function of their id.

const SKIN: [u32; 6] = [0xf2c9a8, 0xe8b791, 0xd9a074, 0xb57a50, 0x8a5636, 0x5e3a26];
const HAIR: [u32; 8] =
    [0x1d1816, 0x2c1f18, 0x46301f, 0x6b4526, 0xb08a4a, 0x8e4422, 0xa9a7a3, 0x221a17];
const TOPS: [u32; 14] = [
    0xd8483c, 0xe9b23a, 0x2f6fc0, 0xf1eee6, 0x2e8b6a, 0x26324d, 0xe27a38, 0x8a4f9e, 0x7fb5de,
    0xe58fa4, 0x33353a, 0xc9b48c, 0x8c2b38, 0x2a9aa8,
];
const BOTTOMS: [u32; 8] =
    [0x2b3c5e, 0x425f8c, 0x25262b, 0x55575e, 0xb09b76, 0x5c4433, 0x39493b, 0x76303a];

pub(super) struct Outfit {
    pub height: f32,
    /// Where in the stride this person starts, so that a crowd does not march.
    pub first_step: f32,
    /// Skin, hair, top and bottom in sRGB. Their fourth bytes switch on, in that order, short
    /// sleeves, long hair, a rucksack and a skirt.
    pub colors: [[u8; 4]; 4],
}

impl Outfit {
    pub fn of(id: u64) -> Self {
        let mut dice = scramble(id);
        let mut roll = |sides: usize| {
            let face = dice % sides as u64;
            dice /= sides as u64;
            face as usize
        };
        let long_hair = roll(5) < 2;
        let switches = [roll(2) == 0, long_hair, roll(4) == 0, long_hair && roll(2) == 0];
        let palettes: [&[u32]; 4] = [&SKIN, &HAIR, &TOPS, &BOTTOMS];
        let colors = std::array::from_fn(|part| {
            let [_, r, g, b] = palettes[part][roll(palettes[part].len())].to_be_bytes();
            [r, g, b, if switches[part] { 255 } else { 0 }]
        });
        let shortest = if long_hair { 1.56 } else { 1.66 };
        Self {
            height: shortest + roll(22) as f32 / 100.0,
            first_step: roll(64) as f32 / 64.0,
            colors,
        }
    }
}

/// The finaliser of SplitMix64.
fn scramble(id: u64) -> u64 {
    let mut bits = id.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

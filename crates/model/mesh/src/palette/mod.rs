//! The materials of a city, and their procedural textures.

mod atlas;
mod canvas;
mod facade;
mod pattern;
mod shared;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use flaneur_asset::{MapKind, Material, MaterialId, Texture, TextureMap, linear_from_srgb};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use canvas::Canvas;
pub(crate) use facade::{BAY_M, DOOR_COLORS, SHOP_COLORS, STYLES, Windows};
pub(crate) use pattern::Pattern;
pub use shared::SharedMaterials;

/// Declares [`Finish`] and its table together, so that they cannot disagree.
macro_rules! finishes {
    ($($variant:ident: $name:literal, $color:literal, $pattern:expr, $roughness:literal;)*) => {
        /// A material that is not part of a facade style.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Finish { $($variant),* }

        const FINISHES: &[(&str, u32, Option<Pattern>, f32)] = &[$(($name, $color, $pattern, $roughness)),*];
    };
}

finishes! {
    Asphalt: "asphalt", 0x64656a, Some(Pattern::Asphalt), 0.95;
    CycleAsphalt: "asphalt_red", 0x9c6658, Some(Pattern::Asphalt), 0.95;
    Sidewalk: "paving_slabs", 0xaca79d, Some(Pattern::Slabs), 0.9;
    Setts: "paving_setts", 0x8f8a82, Some(Pattern::Setts), 0.85;
    Square: "paving_flags", 0xb8ab94, Some(Pattern::Flags), 0.85;
    Yard: "paving_yard", 0xa6a090, Some(Pattern::Slabs), 0.95;
    Gravel: "gravel", 0xb8a684, Some(Pattern::Gravel), 1.0;
    Ballast: "ballast", 0x837a70, Some(Pattern::Gravel), 1.0;
    BusAsphalt: "asphalt_bus", 0x7a6260, Some(Pattern::Asphalt), 0.95;
    ForestFloor: "forest_floor", 0x5c7640, Some(Pattern::Grass), 1.0;
    Grass: "grass", 0x6f934a, Some(Pattern::Grass), 1.0;
    Garden: "grass_rough", 0x738c50, Some(Pattern::Grass), 1.0;
    Water: "water", 0x3a7890, Some(Pattern::Ripples), 0.12;
    Planks: "planks", 0x9a7450, Some(Pattern::Planks), 0.85;
    Kerb: "kerb", 0xc6c3bb, Some(Pattern::Concrete), 0.9;
    Concrete: "concrete", 0xaeaca6, Some(Pattern::Concrete), 0.9;
    Masonry: "masonry", 0xa39a8a, Some(Pattern::Ashlar), 0.9;
    Rock: "rock", 0x978e7e, Some(Pattern::Gravel), 1.0;
    Trim: "stone_trim", 0xdcd6c6, None, 0.9;
    RoadPaint: "road_paint", 0xe2e0d8, None, 0.8;
    RedTiles: "roof_tiles_red", 0xa4604c, Some(Pattern::Tiles), 0.85;
    OrangeTiles: "roof_tiles_orange", 0xb47c5a, Some(Pattern::Tiles), 0.85;
    BrownTiles: "roof_tiles_brown", 0x866050, Some(Pattern::Tiles), 0.85;
    Slate: "roof_slate", 0x626a78, Some(Pattern::Slates), 0.7;
    Copper: "roof_copper", 0x6a9c8a, Some(Pattern::Slates), 0.7;
    RoofFelt: "roof_felt", 0x757472, Some(Pattern::Asphalt), 0.95;
    RoofTerrace: "roof_terrace", 0xa8846c, Some(Pattern::Slabs), 0.95;
    Iron: "iron", 0x34393c, None, 0.65;
    Steel: "steel", 0x9ea4a8, None, 0.45;
    Bronze: "bronze", 0x4f7466, None, 0.55;
    Lantern: "lantern", 0xf6e8c0, None, 0.3;
    Bark: "bark", 0x66503e, None, 1.0;
    Leaves: "leaves", 0x5f9440, Some(Pattern::Leaves), 1.0;
    LightLeaves: "leaves_light", 0x8aac46, Some(Pattern::Leaves), 1.0;
    DarkLeaves: "leaves_dark", 0x44743f, Some(Pattern::Leaves), 1.0;
    Canvas: "canvas", 0xe6dfcc, None, 1.0;
    Red: "enamel_red", 0xc8322c, None, 0.65;
    Amber: "enamel_amber", 0xe8a828, None, 0.65;
    Green: "enamel_green", 0x2ea060, None, 0.65;
    Blue: "enamel_blue", 0x2660b4, None, 0.65;
}

impl From<Finish> for MaterialId {
    fn from(finish: Finish) -> Self {
        Self(finish as u32)
    }
}

// Materials are listed in this order: finishes, walls, awnings, bays, shop fronts, doors.
/// The index of the first wall material.
const WALLS: usize = FINISHES.len();
/// The index of the first awning material.
const AWNINGS: usize = WALLS + STYLES.len();
/// The index of the first window bay material.
const BAYS: usize = AWNINGS + SHOP_COLORS.len();
/// The index of the first shop front material.
const SHOPS: usize = BAYS + STYLES.len();
/// The index of the first door material.
const DOORS: usize = SHOPS + SHOP_COLORS.len();
/// The number of materials.
const COUNT: usize = DOORS + DOOR_COLORS.len();

/// The material of a style's wall without windows.
pub(crate) fn wall(style: usize) -> MaterialId {
    MaterialId((WALLS + style) as u32)
}

pub(crate) fn awning(shop: usize) -> MaterialId {
    MaterialId((AWNINGS + shop) as u32)
}

pub(crate) fn bay(style: usize) -> MaterialId {
    MaterialId((BAYS + style) as u32)
}

pub(crate) fn shop(shop: usize) -> MaterialId {
    MaterialId((SHOPS + shop) as u32)
}

pub(crate) fn door(door: usize) -> MaterialId {
    MaterialId((DOORS + door) as u32)
}

/// The range of a door's texture coordinates, in metres.
pub(crate) const DOOR_SIZE: Vec2 = facade::DOOR_SIZE;

/// The colour of a finish, as `0xRRGGBB`.
pub(crate) fn color_of(finish: Finish) -> u32 {
    FINISHES[finish as usize].1
}

/// Returns all materials, without normal maps. Their textures are generated on first use.
pub(crate) fn materials() -> &'static [Material] {
    static MATERIALS: LazyLock<Vec<Material>> = LazyLock::new(|| generate(false));
    &MATERIALS
}

/// The same materials with normal maps.
pub(crate) fn materials_with_relief() -> &'static [Material] {
    static MATERIALS: LazyLock<Vec<Material>> = LazyLock::new(|| generate(true));
    &MATERIALS
}

fn generate(has_relief: bool) -> Vec<Material> {
    let facades: Vec<_> =
        (BAYS..COUNT).into_par_iter().map(|index| facade_material(index, has_relief)).collect();
    patterned_materials(has_relief).into_iter().chain(facades).collect()
}

/// The name, colour, pattern and roughness of each material before the facades.
fn definitions() -> impl Iterator<Item = (String, u32, Option<Pattern>, f32)> {
    let finishes = FINISHES
        .iter()
        .map(|&(name, color, pattern, roughness)| (name.to_owned(), color, pattern, roughness));
    let walls = STYLES
        .iter()
        .map(|style| (format!("wall_{}", style.name), style.color, Some(style.pattern), 1.0));
    let awnings =
        SHOP_COLORS.iter().map(|&(name, color)| (format!("awning_{name}"), color, None, 1.0));
    finishes.chain(walls).chain(awnings)
}

/// A white material whose maps show a canvas once in each `repeat` of the texture coordinates.
fn painted(name: &str, canvas: &Canvas, repeat: Vec2, has_relief: bool) -> Material {
    let pictures = [
        (MapKind::Color, Some(canvas.colors())),
        (MapKind::MetallicRoughness, canvas.roughness()),
        (MapKind::Normal, has_relief.then(|| canvas.normals())),
    ];
    let mut material = Material::new(name, [1.0; 3]);
    material.roughness = 1.0;
    for (kind, picture) in pictures {
        *material.map_mut(kind) =
            picture.map(|picture| map(name, kind, picture).repeating_every(repeat));
    }
    material
}

/// One map of the material of the given name.
fn map(name: &str, kind: MapKind, picture: image::RgbImage) -> TextureMap {
    let suffix = match kind {
        MapKind::MetallicRoughness => "_roughness",
        MapKind::Normal => "_normal",
        _ => "",
    };
    TextureMap::new(Texture::new(format!("{name}{suffix}"), picture))
}

fn patterned_materials(has_relief: bool) -> Vec<Material> {
    let patterns: BTreeSet<Pattern> = definitions().filter_map(|it| it.2).collect();
    let paint = |pattern: Pattern| {
        let (canvas, repeat) = (Canvas::patterned(pattern, Vec3::ONE), Vec2::splat(pattern.side()));
        (pattern, painted(&pattern.name(), &canvas, repeat, has_relief && pattern.relief() != 0.0))
    };
    let white: BTreeMap<_, _> = patterns.into_par_iter().map(paint).collect();

    let material = |(name, color, pattern, roughness): (String, u32, Option<Pattern>, f32)| {
        let mut material =
            pattern.map_or_else(|| Material::new("", [1.0; 3]), |it| white[&it].clone());
        let brightening = if pattern.is_some() { 255.0 / Pattern::MEAN } else { 255.0 };
        let color = (canvas::rgb(color) * brightening).to_array();
        material.color = color.map(|part| linear_from_srgb(part.round() as u8));
        (material.name, material.roughness) = (name, roughness);
        material
    };
    definitions().map(material).collect()
}

fn facade_material(index: usize, has_relief: bool) -> Material {
    let bay = Vec2::splat(BAY_M);
    let (name, canvas, repeat) = if index < SHOPS {
        let style = &STYLES[index - BAYS];
        (format!("facade_{}", style.name), facade::paint_bay(style), bay)
    } else if index < DOORS {
        (format!("shop_{}", SHOP_COLORS[index - SHOPS].0), facade::paint_shop(index - SHOPS), bay)
    } else {
        (
            format!("door_{}", DOOR_COLORS[index - DOORS].0),
            facade::paint_door(index - DOORS),
            DOOR_SIZE,
        )
    };
    painted(&name, &canvas, repeat, has_relief)
}

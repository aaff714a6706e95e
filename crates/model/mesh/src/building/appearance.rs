//! Chooses a building's materials: from its tags where it has them, otherwise from its function and
//! a seed.

use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{
    Attribute, Building, BuildingFunction, BuildingStructure, Colour, Origin, RoofShape,
};

use crate::palette::{self, DOOR_COLORS, Finish, Pattern, STYLES, Windows};
use crate::random::HashRng;

/// The coverings that a pitched roof can have.
const PITCHED_ROOFS: [Finish; 5] =
    [Finish::RedTiles, Finish::OrangeTiles, Finish::BrownTiles, Finish::Slate, Finish::Copper];
/// A building higher than this, in metres, gets a modern style.
const MAX_TRADITIONAL_HEIGHT_M: f64 = 32.0;

/// A footprint larger than this, in m², is taken to be a hall and keeps its flat roof.
const MAX_GUESSED_ROOF_M2: f64 = 6000.0;

pub(super) struct Appearance {
    /// An index into [`STYLES`].
    pub style: usize,
    pub door: usize,
    pub pitched_roof: Finish,
    pub flat_roof: Finish,
    /// Whether the ground floor has shop fronts on the walls that face a street.
    pub shops: bool,
    pub balconies: bool,
    /// A vertex colour that distinguishes neighbours of the same style.
    pub tint: [u8; 3],
    pub rng: HashRng,
}

impl Appearance {
    pub fn of(building: &Building, southern: bool, mut rng: HashRng) -> Self {
        use BuildingFunction::{Apartments, Office, Shop, Station, Worship};
        let style = style(building, southern, &mut rng);
        let traditional = STYLES[style].windows.is_traditional();
        let glass_door = matches!(building.function, Shop | Office | Station)
            || !traditional && building.function != Worship;
        let usual_roof = match STYLES[style].pattern {
            _ if southern => rng.choose(&[0, 1, 1, 2]),
            Pattern::Plaster => rng.choose(&[0, 0, 0, 1, 1, 1, 2, 2, 3]),
            Pattern::Ashlar => rng.choose(&[3, 3, 4, 2]),
            _ => rng.choose(&[3, 3, 2, 0]),
        };
        let mapped_roof = building
            .roof_colour
            .and_then(|colour| nearest(PITCHED_ROOFS, colour, palette::color_of));
        Self {
            style,
            door: if glass_door { DOOR_COLORS.len() - 1 } else { rng.below(DOOR_COLORS.len() - 1) },
            pitched_roof: mapped_roof.unwrap_or(PITCHED_ROOFS[usual_roof]),
            flat_roof: rng.choose(&[Finish::RoofFelt, Finish::RoofTerrace, Finish::Concrete]),
            shops: building.function == Shop
                || building.function == Apartments && building.height > 12.0 && rng.bernoulli(0.4),
            balconies: building.function != Worship && traditional && rng.bernoulli(0.45),
            tint: [rng.between(205.0, 255.0) as u8; 3],
            rng,
        }
    }

    /// Returns the plan's roof shape. If the importer only guessed "flat", most buildings of a
    /// traditional style get a hipped roof instead, which looks better.
    pub fn roof(&self, building: &Building, footprint: &Polygon) -> RoofShape {
        let guessed = building.provenance.origin(Attribute::Roof) == Origin::Guessed;
        let suits = self.windows().is_traditional()
            && building.structure == BuildingStructure::Solid
            && footprint.area() < MAX_GUESSED_ROOF_M2;
        if guessed
            && building.roof == RoofShape::Flat
            && suits
            && self.rng.at(DVec2::X).bernoulli(0.7)
        {
            RoofShape::Hipped
        } else {
            building.roof
        }
    }

    pub fn windows(&self) -> Windows {
        STYLES[self.style].windows
    }
}

fn style(building: &Building, southern: bool, rng: &mut HashRng) -> usize {
    use BuildingFunction::{Civic, Industry, Office, Outbuilding, School, Station, Worship};
    let modern = building.height > MAX_TRADITIONAL_HEIGHT_M
        || rng.bernoulli(if building.function == Office { 0.5 } else { 0.06 });
    let suits_function = |style: &usize| {
        let (windows, pattern) = (STYLES[*style].windows, STYLES[*style].pattern);
        match building.function {
            Worship => windows == Windows::Lancet,
            Industry | Outbuilding => windows == Windows::Clerestory,
            _ if modern && building.height < 15.0 => windows == Windows::Picture,
            _ if modern => matches!(windows, Windows::Picture | Windows::Ribbon | Windows::Curtain),
            Civic | School | Station | Office => {
                windows.is_traditional() && pattern != Pattern::Plaster
            }
            _ => windows.is_traditional() && (!southern || STYLES[*style].is_warm()),
        }
    };
    let suits_material = |style: &usize| {
        let (windows, pattern) = (STYLES[*style].windows, STYLES[*style].pattern);
        match building.material.as_deref() {
            Some("brick") => pattern == Pattern::Brick,
            Some("plaster") => pattern == Pattern::Plaster,
            Some("stone" | "sandstone" | "limestone" | "granite" | "marble") => {
                pattern == Pattern::Ashlar
            }
            Some("concrete" | "metal") => {
                pattern == Pattern::Concrete && windows != Windows::Curtain
            }
            Some("glass" | "mirror") => windows == Windows::Curtain,
            _ => true,
        }
    };
    let of_material: Vec<usize> = (0..STYLES.len()).filter(suits_material).collect();
    let of_both: Vec<usize> = of_material.iter().copied().filter(suits_function).collect();
    let choices = if of_both.is_empty() { of_material } else { of_both };
    let mapped = building
        .colour
        .and_then(|colour| nearest(choices.iter().copied(), colour, |style| STYLES[style].color));
    mapped.unwrap_or_else(|| rng.choose(&choices))
}

fn nearest<T: Copy>(
    choices: impl IntoIterator<Item = T>,
    Colour(r, g, b): Colour,
    color_of: impl Fn(T) -> u32,
) -> Option<T> {
    choices.into_iter().min_by_key(|&choice| {
        let channels = color_of(choice).to_be_bytes().into_iter().zip([0, r, g, b]);
        channels.map(|(have, want)| u32::from(have.abs_diff(want)).pow(2)).sum::<u32>()
    })
}

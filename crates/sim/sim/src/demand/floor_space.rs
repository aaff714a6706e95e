//! Estimates how the floor of each building is used, where the plan says only a part of that.
//!
//! A map rarely says what the upper storeys hold, and may lack most shops. The denser a quarter is
//! built, the more of its unknown floor is taken for offices and of its ground floor for shops.
//! Shops that are mapped take the place of those estimated ones.

use flaneur_city::{BuildingSite, City};
use flaneur_plan::{Attribute, Building, BuildingFunction};
use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::uses::Use;

/// The side of the cells that floor is summed in, in metres.
const CELL: f64 = 100.0;
/// The density round a building is taken over this many cells to each side.
const DENSITY_REACH: i32 = 1;
/// Mapped shops are set against estimated ones over this many cells to each side.
const COVERAGE_REACH: i32 = 5;
/// The ratio of floor to land in a business district.
const DOWNTOWN: f64 = 4.0;
/// The share of the unknown floor in such a district that is offices.
const OFFICES_DOWNTOWN: f64 = 0.7;
/// The share of the unknown ground floor in such a district that is shops.
const SHOPS_DOWNTOWN: f64 = 0.2;
/// The share of the ground floor that is shops, in a building that is said to have some.
const SHOPS_IN_SHOP_BUILDING: f64 = 0.5;

/// Square metres of floor, summed on a grid.
#[derive(Default)]
struct FloorGrid(FxHashMap<IVec2, f64>);

impl FloorGrid {
    fn of(floors: impl Iterator<Item = (DVec2, f64)>) -> Self {
        let mut grid = Self::default();
        floors.for_each(|(at, floor)| *grid.0.entry(cell_of(at)).or_default() += floor);
        grid
    }

    /// The mean ratio of floor to land in the cells within `reach` cells of a point.
    fn ratio_around(&self, at: DVec2, reach: i32) -> f64 {
        let steps = (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |y| IVec2::new(x, y)));
        let floor: f64 = steps.filter_map(|step| self.0.get(&(cell_of(at) + step))).sum();
        floor / (f64::from(2 * reach + 1) * CELL).powi(2)
    }
}

fn cell_of(at: DVec2) -> IVec2 {
    (at / CELL).floor().as_ivec2()
}

/// A building that people go into.
struct Floors<'a> {
    site: &'a BuildingSite,
    at: DVec2,
    /// The area of its ground floor, in m².
    ground: f64,
    /// The area of all its floors, in m².
    total: f64,
}

impl<'a> Floors<'a> {
    fn of(site: &'a BuildingSite) -> Self {
        let Building { storeys, height, outline, .. } = &site.building;
        let storeys = storeys.map_or(height / Building::STOREY_HEIGHT, f64::from).max(1.0);
        let is_used =
            !site.doors.is_empty() && site.building.function != BuildingFunction::Outbuilding;
        let ground = site.footprint.iter().filter(|_| is_used).map(|it| it.area()).sum();
        Self { site, at: outline.bounds().centre(), ground, total: ground * storeys }
    }

    /// Its main use, unless that has to be estimated.
    fn known_use(&self) -> Option<Use> {
        let building = &self.site.building;
        let is_guessed = building.provenance.guessed.contains(&Attribute::Kind);
        match building.function {
            BuildingFunction::Office => Some(Use::Office),
            BuildingFunction::School => Some(Use::School),
            BuildingFunction::Civic | BuildingFunction::Worship => Some(Use::Civic),
            BuildingFunction::Industry => Some(Use::Industry),
            BuildingFunction::Station => Some(Use::Station),
            BuildingFunction::Shop => None,
            _ => (!is_guessed).then_some(Use::Home),
        }
    }

    /// The floor that it would have in shops if none were mapped. `urbanity` is from 0 to 1.
    fn likely_shops(&self, urbanity: f64) -> f64 {
        self.ground
            * match self.known_use() {
                _ if self.site.building.function == BuildingFunction::Shop => {
                    SHOPS_IN_SHOP_BUILDING
                }
                None | Some(Use::Office) => SHOPS_DOWNTOWN * urbanity,
                Some(_) => 0.0,
            }
    }
}

/// For each building of a city, its uses and the floor of each in m². The floor of venues is not
/// included.
pub(super) fn floor_by_use(city: &City) -> Vec<Vec<(Use, f64)>> {
    let all: Vec<Floors> = city.buildings().iter().map(Floors::of).collect();
    let density = FloorGrid::of(all.iter().map(|it| (it.at, it.total)));
    let urbanity = |it: &Floors| (density.ratio_around(it.at, DENSITY_REACH) / DOWNTOWN).min(1.0);
    let likely = FloorGrid::of(all.iter().map(|it| (it.at, it.likely_shops(urbanity(it)))));
    let fronts = city.plan().venues().map(|(_, it)| it).filter(|it| it.kind.has_shop_front());
    let imported = fronts.filter(|it| it.provenance.source.is_some());
    let mapped = FloorGrid::of(
        imported.map(|it| (it.at, it.floor_area.unwrap_or(it.kind.usual_floor_area()))),
    );
    let unmapped_share = |&cell: &IVec2| {
        let [mapped, likely] = [&mapped, &likely]
            .map(|it| it.ratio_around((cell.as_dvec2() + 0.5) * CELL, COVERAGE_REACH));
        (cell, (1.0 - mapped / likely).max(0.0))
    };
    let unmapped: FxHashMap<IVec2, f64> = likely.0.keys().map(unmapped_share).collect();
    let uses = |it: &Floors| {
        let urbanity = urbanity(it);
        let is_drawn = it.site.building.provenance.source.is_none();
        let shops =
            it.likely_shops(urbanity) * if is_drawn { 1.0 } else { unmapped[&cell_of(it.at)] };
        let (rest, offices) = (it.total - shops, OFFICES_DOWNTOWN * urbanity);
        let mut uses = match it.known_use() {
            Some(used) => vec![(used, rest)],
            None => vec![(Use::Office, rest * offices), (Use::Home, rest * (1.0 - offices))],
        };
        uses.push((Use::Shop, shops));
        uses.retain(|&(_, floor)| floor > 0.0);
        uses
    };
    all.iter().map(uses).collect()
}

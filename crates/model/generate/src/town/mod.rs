//! A whole town: streets first, and then whatever suits each block that they leave.

mod furniture;
pub(crate) mod park;
mod square;
mod streets;

use flaneur_city::City;
use flaneur_geom::{Bounds, DVec2, Polygon};
use flaneur_plan::{Element, Group, GroupKind, Lots, Plan};

use crate::block::fill_block;
use crate::land::land;
use crate::random::Rng;
use streets::Lattice;

/// The seed of the town that Flaneur opens by default.
pub const BUILT_IN_SEED: u64 = 1;
/// The side of the built-in town, in metres.
pub const BUILT_IN_SIZE: f64 = 640.0;

/// The allowed sizes in metres, from the least that holds a square and a park to a large city.
const SIZES: std::ops::RangeInclusive<f64> = 400.0..=10_000.0;
/// A block smaller than this, in m², becomes a green.
const SMALLEST_BUILT: f64 = 1800.0;

/// Why no town could be generated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TownError {
    /// The size is out of range.
    #[error("a town is {least} to {most} m across, not {0}", least = SIZES.start(), most = SIZES.end())]
    Size(f64),
    /// Its streets could not be built.
    #[error(transparent)]
    Streets(#[from] flaneur_city::BuildError),
}

/// A town on a square of land `size` metres across. The same seed and size give the same town.
pub fn town(seed: u64, size: f64) -> Result<Plan, TownError> {
    if !SIZES.contains(&size) {
        return Err(TownError::Size(size));
    }
    let mut rng = Rng::new(seed);
    let extent = Bounds::around(DVec2::ZERO, size / 2.0);
    let lattice = Lattice::new(size, &mut rng);
    let mut plan = Plan::default();
    plan.settings.name = Some("Promenade".into());
    plan.settings.extent = Some(extent);
    add(&mut plan, lattice.roads(&mut rng).into_iter().map(Element::from));

    let city = City::build(&plan)?;
    for block in land(&city) {
        add(&mut plan, land_use(block, &lattice, &city, &mut rng));
    }
    add(&mut plan, furniture::along_streets(&city));
    add(&mut plan, quarters(extent, lattice.built_radius()));
    Ok(plan)
}

fn add(plan: &mut Plan, elements: impl IntoIterator<Item = Element>) {
    for mut element in elements {
        element.move_points(|point| point);
        plan.add(element);
    }
}

fn land_use(block: &Polygon, lattice: &Lattice, streets: &City, rng: &mut Rng) -> Vec<Element> {
    let is_inland = |point: DVec2| streets.extent().grown(-1.0).contains(point);
    if block.contains(lattice.square()) {
        return square::lay_out(block);
    }
    if lattice.is_park(block) {
        return park::lay_out(block, rng);
    }
    if block.area() < SMALLEST_BUILT {
        return park::green(block, rng);
    }
    let remoteness = (block.centroid() - lattice.square()).length() / lattice.built_radius();
    let mut lots = Lots::DETACHED;
    let is_closed = block.outer.iter().all(|&corner| is_inland(corner));
    if remoteness <= 1.05 && is_closed {
        let tallest = 6.0 - 2.5 * remoteness;
        lots = Lots::TERRACE;
        (lots.storeys, lots.shops) = (tallest - 2.2..tallest, 0.9 - 0.8 * remoteness);
    }
    lots.seed = rng.seed();
    let mut elements = fill_block(block, &lots, is_inland);
    if is_closed {
        let mut group = Group::new(GroupKind::Block, name_of(block, streets), block.clone());
        (group.follows_roads, group.lots) = (true, Some(lots));
        elements.push(group.into());
    }
    elements
}

/// A block's name in the city's hierarchy.
fn name_of(block: &Polygon, streets: &City) -> String {
    let region = streets.region_at(block.interior_point(), 0);
    let space = region.and_then(|region| streets.hierarchy().spaces_of(region).next());
    space.map_or(String::new(), |space| streets.hierarchy()[space].name.clone())
}

/// The old town in the middle, and a quarter on each side of it.
fn quarters(extent: Bounds, built_radius: f64) -> Vec<Element> {
    let (outer, inner) =
        (extent.corners(), Bounds::around(DVec2::ZERO, built_radius * 0.6).corners());
    let side = |(index, name): (usize, &str)| {
        let next = (index + 1) % outer.len();
        Group::new(
            GroupKind::Quarter,
            name,
            Polygon::new([outer[index], outer[next], inner[next], inner[index]]),
        )
    };
    let sides =
        ["Southgate", "Eastfield", "Northside", "West End"].into_iter().enumerate().map(side);
    sides
        .chain([Group::new(GroupKind::Quarter, "Old Town", Polygon::new(inner))])
        .map(Element::from)
        .collect()
}

#[cfg(test)]
mod tests {
    use flaneur_city::{JunctionForm, RegionKind};

    use super::*;

    #[test]
    fn the_built_in_town_has_every_kind_of_junction_a_square_a_pond_and_a_door_in_each_building() {
        let city = City::build(&town(BUILT_IN_SEED, BUILT_IN_SIZE).unwrap()).unwrap();
        assert_eq!(city.problems(), []);
        for form in [JunctionForm::X, JunctionForm::T, JunctionForm::Y, JunctionForm::Roundabout] {
            let of_streets = |it: &flaneur_city::Junction| {
                it.form == form && city[it.arms[0].link].class.is_street()
            };
            assert!(city.junctions().iter().any(of_streets), "{form:?}");
        }
        for kind in [RegionKind::Square, RegionKind::Park, RegionKind::Water, RegionKind::Crossing]
        {
            assert!(city.regions().iter().any(|region| region.kind == kind), "{kind:?}");
        }
        assert!((200..900).contains(&city.buildings().len()), "{}", city.buildings().len());
        assert!(
            city.buildings()
                .iter()
                .all(|site| !site.building.takes_ground() || !site.doors.is_empty())
        );
    }

    #[test]
    fn the_blocks_of_a_town_are_those_that_a_click_in_them_finds() {
        let plan = town(2, 400.0).unwrap();
        let blocks: Vec<_> = plan.all::<Group>().filter(|(_, group)| group.follows_roads).collect();
        assert!(blocks.len() > 2);
        for (_, Group { outline, .. }) in blocks {
            assert_eq!(crate::block_at(&plan, outline.interior_point()).as_ref(), Some(outline));
        }
    }

    #[test]
    fn towns_of_any_seed_and_size_build_without_problems() {
        for (seed, size) in [(2, 400.0), (3, 520.0), (4, 777.0), (5, 1300.0)] {
            let plan = town(seed, size).unwrap();
            assert_eq!(City::build(&plan).unwrap().problems(), [], "seed {seed}");
            assert_eq!(plan, town(seed, size).unwrap());
        }
        assert!(town(1, f64::NAN).is_err());
    }
}

//! Builds a city from a plan. Widths, junctions, turns and heights are settled on the road graph
//! first. Regions then come from a polygon overlay.

mod assemble;
mod chunk;
mod crossings;
mod doors;
mod input;
mod label;
mod manoeuvres;
mod network;
mod objects;
mod profile;
mod seams;
mod shapes;
mod signals;
mod signs;
mod slivers;
mod turn_access;
mod turns;
mod walls;

use std::collections::BTreeSet;
use std::sync::Arc;

use flaneur_plan::Plan;

use crate::{City, Floors};
use chunk::ChunkCache;
use input::BuildInput;
use network::Network;

/// Why a plan cannot be built at all. A fault in one element is a [`crate::Problem`] instead.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A setting is beyond its limit.
    #[error("settings: {0}")]
    Settings(String),
    /// The extent is beyond its limit.
    #[error("the city covers {0:.0} km2, and the limit is {max} km2", max = input::MAX_AREA_KM2)]
    TooLarge(f64),
    /// The terrain cannot be read.
    #[error("{0}")]
    Terrain(flaneur_plan::FileError),
}

impl City {
    /// Builds the city of a plan.
    pub fn build(plan: &Plan) -> Result<Self, BuildError> {
        CityBuilder::default().build(plan)
    }

    /// Rebuilds the city with the floors of its placed meshes, so that those block and carry
    /// walkers.
    pub fn with_floors(self: Arc<Self>, floors: &[Floors]) -> Result<Self, BuildError> {
        let city = CityBuilder::default().build_with(&self.plan, floors, &|_, _| {})?;
        Ok(Self { without_floors: self.without_floors.clone().or(Some(self)), ..city })
    }
}

/// Builds successive versions of a plan, and recomputes only the chunks that changed. The result is
/// always the same as that of [`City::build`].
#[derive(Debug, Default)]
pub struct CityBuilder {
    chunks: ChunkCache,
}

impl CityBuilder {
    /// Builds the city of a plan.
    pub fn build(&mut self, plan: &Plan) -> Result<City, BuildError> {
        self.build_reporting(plan, &|_, _| {})
    }

    /// Builds the city of a plan, and calls `progress` with the numbers of finished and total
    /// chunks.
    pub fn build_reporting(
        &mut self,
        plan: &Plan,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<City, BuildError> {
        self.build_with(plan, &[], progress)
    }

    fn build_with(
        &mut self,
        plan: &Plan,
        floors: &[Floors],
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<City, BuildError> {
        let mut input = BuildInput::new(plan)?;
        let mut network = Network::new(&mut input);
        let mut crossings = crossings::find(&network);
        let stated = signals::mark_signalled(&mut input, &mut network, &mut crossings.all);
        let mut signs = signs::place(&mut network, &mut crossings.all, plan.settings.driving_side);
        let mut manoeuvres = manoeuvres::find(&network, &mut input);
        turns::link_lanes(&mut network, &manoeuvres, plan.settings.driving_side);
        manoeuvres.retain(|it| it.path.len() > 2);
        let controllers =
            signals::build_controllers(&mut input, &network, &crossings.all, stated, &mut signs);
        let (mut heights, unsolved) = profile::solve(&input, &mut network);
        input.problems.extend(unsolved);
        let objects = objects::place(&input, &network);

        let mut drawing = shapes::draw(&input, &network, &crossings, &objects, &heights);
        floors.iter().for_each(|floors| drawing.floors(floors));
        let levels = floors.iter().flat_map(|floors| &floors.floors);
        heights.floors =
            levels.map(|it| (it.heights.bounds(), (it.level, Arc::clone(&it.heights)))).collect();
        let chunks = self.chunks.cut(input.extent, &drawing.shapes, progress);
        let (regions, borders) = assemble::assemble(&seams::stitch(&chunks), &drawing);

        let mut city = City {
            plan: plan.clone(),
            extent: input.extent,
            region_index: assemble::index(&regions),
            levels: regions
                .iter()
                .map(|it| it.level)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
            regions,
            borders,
            buildings: input.buildings_on(&heights),
            doors: Vec::new(),
            crossings: crossings.all,
            objects,
            signs,
            controllers,
            heights,
            borders_of: Vec::new(),
            links: network.links,
            junctions: network.junctions,
            manoeuvres,
            problems: input.problems,
            hierarchy: Default::default(),
            object_index: Default::default(),
            free_graphs: Default::default(),
            without_floors: None,
        };
        city.borders_of = assemble::borders_by_region(&city);
        walls::assign_carriers(&mut city);
        walls::close_drops(&mut city);
        doors::place(&mut city, &network.skeleton_index);
        city.borders_of = assemble::borders_by_region(&city);
        objects::assign_regions(&mut city);
        let of_heights: Vec<_> =
            city.steep_connectors().chain(city.steep_roads()).chain(city.unmet_heights()).collect();
        city.problems.extend(of_heights);
        Ok(city)
    }

    /// The number of chunks that the last build recomputed, and its total number of chunks.
    pub fn chunks_cut(&self) -> (usize, usize) {
        self.chunks.last_counts
    }
}

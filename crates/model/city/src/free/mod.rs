//! The visibility graph and Voronoi diagram of a free region, each computed on first use and
//! cached.

mod enclosure;
#[cfg(test)]
mod tests;
mod visibility;
mod voronoi;

use std::sync::{Arc, OnceLock};

use flaneur_geom::polyline;

use crate::{City, Function, Passage, RegionId};
use enclosure::Enclosure;
pub use visibility::VisibilityGraph;
pub use voronoi::{Site, Voronoi, VoronoiEdge};

/// The graphs computed so far, by region. Clones of a city share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct GraphCache(Arc<OnceLock<Vec<OnceLock<Box<RegionGraphs>>>>>);

#[derive(Debug)]
struct RegionGraphs {
    enclosure: Arc<Enclosure>,
    visibility: OnceLock<VisibilityGraph>,
    voronoi: OnceLock<Option<Voronoi>>,
}

impl City {
    /// The visibility graph of a free region, for shortest paths across it. `None` if the region's
    /// function is not `Free`.
    pub fn visibility_graph(&self, region: RegionId) -> Option<&VisibilityGraph> {
        let pair = self.region_graphs(region)?;
        Some(pair.visibility.get_or_init(|| VisibilityGraph::new(pair.enclosure.clone())))
    }

    /// The Voronoi skeleton of a free region, for strolling and for walking round its objects.
    /// `None` if the region's function is not `Free`, or if the diagram cannot be computed.
    pub fn voronoi(&self, region: RegionId) -> Option<&Voronoi> {
        let pair = self.region_graphs(region)?;
        pair.voronoi.get_or_init(|| Voronoi::new(pair.enclosure.clone()).ok()).as_ref()
    }

    fn region_graphs(&self, region: RegionId) -> Option<&RegionGraphs> {
        if self[region].function != Function::Free {
            return None;
        }
        let pairs = self
            .free_graphs
            .0
            .get_or_init(|| self.regions().iter().map(|_| OnceLock::new()).collect());
        Some(pairs[region.index()].get_or_init(|| {
            let mut borders = self.borders_of(region).to_vec();
            borders.dedup();
            let fences = (borders.into_iter().map(|border| &self[border]))
                .filter(|border| {
                    border.right == Some(border.left) && border.passage == Passage::Impassable
                })
                .flat_map(|border| polyline::segments(&border.points));
            let enclosure = Arc::new(Enclosure::new(&self[region].polygon, fences));
            Box::new(RegionGraphs {
                enclosure,
                visibility: OnceLock::new(),
                voronoi: OnceLock::new(),
            })
        }))
    }
}

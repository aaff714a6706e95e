//! Builds the surface, or rebuilds some of its tiles.
//!
//! Both take the same steps: triangulate the tiles, stitch them in, and derive the walls, room, gaps
//! and islands. A rebuild derives those only near the triangles that changed.

use std::collections::BTreeSet;

use flaneur_city::City;

use super::{ObstacleId, Surface, Tile, TriangleId, bounds, grown, tiles};
use crate::{ClosureArea, Error, Fixed};

/// What a rebuild did to the triangles.
#[derive(Default)]
pub(crate) struct Rebuild {
    /// Those that are gone. A new triangle may have the id of one.
    pub removed: Vec<TriangleId>,
    /// Those that are new, or that have another neighbour or clearance; sorted.
    pub modified: Vec<TriangleId>,
    /// Those that were given another island number.
    pub renumbered: Vec<TriangleId>,
    /// Boxes that together hold the removed and the new triangles.
    pub boxes: Vec<[Fixed; 2]>,
    /// The obstacles that could not be cut out.
    pub left_out: Vec<ObstacleId>,
}

/// Makes room for `more` items. If the vector has to move, it gets some headroom, so that the next
/// small rebuild does not copy a whole city's worth again.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) {
    if items.capacity() - items.len() < more {
        items.reserve_exact(more + (items.len() + more) / 8);
    }
}

/// Lengthens a vector, with the headroom of [`reserve`].
pub(crate) fn grow<T: Clone>(items: &mut Vec<T>, length: usize, value: T) {
    reserve(items, length - items.len());
    items.resize(length, value);
}

impl Surface {
    /// The surface of `city` for bodies of `radius` metres.
    pub(crate) fn new(
        city: &City,
        radius: f32,
        closure_areas: &[ClosureArea],
    ) -> Result<Self, Error> {
        let (mut surface, all) = Self::triangulated(city, radius, closure_areas)?;
        surface.lay_lanes(city, &(0..surface.tiles.len() as u32).collect::<Vec<_>>());
        surface.find_lanes_under(&all);
        surface.list_walls(&all);
        surface.measure_room(&all);
        surface.measure_gaps(&all, |_| true);
        surface.number_islands();
        Ok(surface)
    }

    /// The triangles alone, with their ids. All their gaps count as wide.
    pub(super) fn triangulated(
        city: &City,
        radius: f32,
        closure_areas: &[ClosureArea],
    ) -> Result<(Self, Vec<TriangleId>), Error> {
        let mut surface =
            Self { origin: tiles::origin(city)?, narrowest_gap: 2.0 * radius, ..Self::default() };
        let mut outlines = tiles::outline(city, &surface, closure_areas);
        surface.connectors = surface.connect(city, closure_areas, &mut outlines)?;
        surface.tiles = outlines.into_iter().map(Tile::new).collect();
        surface.index_tiles();

        let (meshes, _) =
            surface.triangulate_tiles(city, (0..surface.tiles.len() as u32).collect());
        let all = surface.stitch(meshes).modified;
        Ok((surface, all))
    }

    /// Triangulates some tiles again, from their outlines and the obstacles as they are now.
    pub(super) fn rebuild(&mut self, city: &City, tiles: BTreeSet<u32>) -> Rebuild {
        self.revision += 1;
        let (meshes, left_out) = self.triangulate_tiles(city, tiles);
        let mut rebuild = Rebuild { left_out, ..self.stitch(meshes) };
        self.find_lanes_under(&rebuild.modified);

        // A gap begins at a corner within one gap's width of the change, and reaches as far again.
        let margin = 2.0 * self.widest_gap();
        let mut near = self.triangles_in_any(&rebuild.boxes, margin);
        near.extend(&rebuild.modified);
        near.sort_unstable();
        near.dedup();
        self.list_walls(&near);
        self.measure_room(&near);

        let span = |&window: &[Fixed; 2]| {
            let corners =
                self.triangles_in(grown(window, margin)).flat_map(|id| self.triangle(id).corners);
            bounds(corners.chain(window))
        };
        let spans: Vec<_> = rebuild.boxes.iter().map(span).collect();
        let sources = self.triangles_in_any(&spans, self.widest_gap());
        let gaps_of = |surface: &Self, id: TriangleId| {
            (surface.gaps[id.0 as usize], surface.triangle(id).too_narrow)
        };
        let before: Vec<_> = near.iter().map(|&id| gaps_of(self, id)).collect();
        self.measure_gaps(&sources, |id| near.binary_search(&id).is_ok());
        let altered = near.iter().zip(before).filter(|&(&id, before)| gaps_of(self, id) != before);
        rebuild.modified.extend(altered.map(|(&id, _)| id));
        rebuild.modified.sort_unstable();
        rebuild.modified.dedup();

        rebuild.renumbered = self.update_islands(&rebuild.modified);
        rebuild
    }
}

//! Brings the surface up to date with an edited city.
//!
//! The outlines of all tiles are found again, which is cheap, and compared with the old ones by a
//! digest. Only the tiles that differ are rebuilt.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use flaneur_city::City;
use rayon::prelude::*;

use super::cutting::LONGEST_EDGE;
use super::lanes::Lanes;
use super::tiles::{self, Edge, Outline};
use super::{NavConnector, Rebuild, Surface, Tile};
use crate::{ClosureArea, Error, Fixed};

impl Surface {
    /// Whether the surface of another city would have the same grid, so that
    /// [`follow_edit`](Self::follow_edit) can lead there.
    pub(crate) fn shares_grid_with(&self, city: &City) -> bool {
        tiles::origin(city) == Ok(self.origin)
    }

    /// Makes this, the surface of `old`, the surface of `new`. It is unchanged after an error.
    pub(crate) fn follow_edit(
        &mut self,
        [old, new]: [&City; 2],
        closure_areas: &[ClosureArea],
    ) -> Result<Rebuild, Error> {
        let mut outlines = tiles::outline(new, self, closure_areas);
        let connectors = self.connect(new, closure_areas, &mut outlines)?;
        let old_digests: Vec<u64> = self
            .tiles
            .par_iter()
            .map(|it| self.digest(old, &self.connectors, &it.outline))
            .collect();
        let digests: Vec<u64> =
            outlines.par_iter().map(|outline| self.digest(new, &connectors, outline)).collect();
        self.connectors = connectors;

        // An outline takes the tile that has its digest, or else any other of the same kind.
        let kind = |it: &Outline| {
            (it.chunk, it.rules.layer(), it.ground_type, it.rules.closure_areas.clone())
        };
        let mut unmatched = BTreeMap::<_, Vec<u32>>::new();
        for (number, tile) in (0..).zip(&self.tiles) {
            unmatched.entry(kind(&tile.outline)).or_default().push(number);
        }
        let mut differing = Vec::new();
        for (outline, digest) in outlines.into_iter().zip(digests) {
            let alike = unmatched.entry(kind(&outline)).or_default();
            match alike.iter().position(|&tile| old_digests[tile as usize] == digest) {
                Some(place) => self.tiles[alike.remove(place) as usize].outline = outline,
                None => differing.push(outline),
            }
        }
        let mut changed = Vec::new();
        for outline in differing {
            let tile = unmatched.get_mut(&kind(&outline)).and_then(Vec::pop);
            changed.push(tile.unwrap_or(self.tiles.len() as u32));
            match tile {
                Some(tile) => self.tiles[tile as usize].outline = outline,
                None => self.tiles.push(Tile::new(outline)),
            }
        }
        for tile in unmatched.into_values().flatten() {
            let outline = &mut self.tiles[tile as usize].outline;
            changed.extend((!outline.edges.is_empty()).then_some(tile));
            outline.vacate();
        }

        self.index_tiles();
        self.lay_lanes(new, &changed);
        let rebuild = self.rebuild(new, changed.iter().copied().collect());
        let triangles = changed.iter().flat_map(|&tile| &self.tiles[tile as usize].triangles);
        self.find_lanes_under(&triangles.copied().collect::<Vec<_>>());
        Ok(rebuild)
    }

    /// A digest of all that decides a tile's triangles and lanes. The order of its edges does not
    /// count, nor do the ids of the city, which an edit renumbers.
    fn digest(&self, city: &City, connectors: &[NavConnector], outline: &Outline) -> u64 {
        fn hash_of(value: impl Hash) -> u64 {
            let mut hasher = DefaultHasher::new();
            value.hash(&mut hasher);
            hasher.finish()
        }
        let height = |Edge { ends: [from, to], .. }| {
            let inside = from.toward(to, 0.5).moved(from.to(to).perp());
            self.height_in(city, connectors, outline, [from, inside]).to_bits()
        };
        let edges = outline.pieces(LONGEST_EDGE).into_iter();
        let digests = edges.map(|edge| hash_of((edge, height(edge))));
        digests.fold(hash_of(Lanes::of_tile(city, self, outline)), u64::wrapping_add)
    }

    /// The height of a tile's ground at a point of its outline, in metres. The ground may drop there,
    /// so a second point says which side is meant.
    pub(super) fn height_in(
        &self,
        city: &City,
        connectors: &[NavConnector],
        outline: &Outline,
        [at, inside]: [Fixed; 2],
    ) -> f32 {
        /// The city is asked this far towards the second point, in metres.
        const INSET: f64 = 0.01;
        let point = self.point(at).move_towards(self.point(inside), INSET);
        match outline.rules.connector() {
            Some(id) => connectors[id.0 as usize].height(at),
            None => city.height_on(outline.rules.level, point) as f32,
        }
    }
}

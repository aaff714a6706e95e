//! Puts the meshes of tiles into the surface, in place of what they had, and joins them along their
//! seams.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::{Rebuild, grow, reserve};
use super::tiles::Layer;
use super::triangulation::TileMesh;
use super::{Portal, Surface, Triangle, TriangleId, bounds};
use crate::{Clearance, Fixed};

/// One side of a seam. The two sides have the same key, and so sort next to each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SeamSide {
    /// Its ends from west to east, and the layers to the left and right of that line.
    key: ([Fixed; 2], [Layer; 2]),
    is_left: bool,
    portal: Portal,
}

/// What makes two triangles of a tile the same one, and the corner that this begins with.
fn shape(triangle: &Triangle) -> ([(Fixed, u32); 3], usize) {
    let mut corners = [0, 1, 2].map(|k| (triangle.corners[k], triangle.heights[k].to_bits()));
    let first = (0..3).min_by_key(|&k| corners[k]).unwrap_or(0);
    corners.rotate_left(first);
    (corners, first)
}

impl Surface {
    /// Gives each tile its mesh. A triangle that the tile already has keeps its id and the order of
    /// its corners, so that the corridors through it stay valid.
    pub(super) fn stitch(&mut self, meshes: Vec<(u32, TileMesh)>) -> Rebuild {
        let rebuilt: FxHashSet<u32> = meshes.iter().map(|&(tile, _)| tile).collect();
        let old_ids = meshes.iter().flat_map(|(tile, _)| &self.tiles[*tile as usize].triangles);
        let (mut before, mut seams) = (Vec::new(), Vec::new());
        for &id in old_ids {
            let triangle = self.triangle(id);
            before.push((id, triangle.across));
            for twin in (0..3).filter_map(|edge| triangle.beyond(edge)) {
                let neighbour = self.triangle(twin.triangle());
                if !rebuilt.contains(&neighbour.tile) {
                    before.push((twin.triangle(), neighbour.across));
                    seams.push(self.seam_side(twin, self.tile(id).layer()));
                }
            }
        }
        seams.iter().for_each(|side| self.set_twin(side.portal, Portal::NONE));

        let mut rebuild = Rebuild::default();
        reserve(&mut self.triangles, meshes.iter().map(|(_, mesh)| mesh.triangles.len()).sum());
        for (tile, mesh) in meshes {
            self.replace_mesh(tile, mesh, &mut seams, &mut rebuild);
        }
        grow(&mut self.gaps, self.triangles.len(), [Clearance::AMPLE; 3]);
        seams.par_sort_unstable();
        for sides in seams.chunk_by(|a, b| a.key == b.key) {
            if let [right, .., left] = sides
                && right.is_left != left.is_left
            {
                self.set_twin(right.portal, left.portal);
                self.set_twin(left.portal, right.portal);
            }
        }

        // A neighbour's id may have passed to a new triangle, so equal ids do not rule out a change.
        let removed: FxHashSet<_> = rebuild.removed.iter().copied().collect();
        for (id, across) in before.into_iter().filter(|(id, _)| !removed.contains(id)) {
            let triangle = self.triangle(id);
            let has_lost_one = across.iter().any(|it| removed.contains(&it.triangle()));
            if has_lost_one || across != triangle.across {
                rebuild.modified.push(id);
            }
            if !has_lost_one && across != triangle.across {
                rebuild.boxes.push(bounds(triangle.corners));
            }
        }
        rebuild.modified.par_sort_unstable();
        rebuild.modified.dedup();
        rebuild
    }

    /// Puts one tile's mesh in, with its seams still open, and notes what that added and removed.
    fn replace_mesh(
        &mut self,
        tile: u32,
        mesh: TileMesh,
        seams: &mut Vec<SeamSide>,
        rebuild: &mut Rebuild,
    ) {
        let old_ids = std::mem::take(&mut self.tiles[tile as usize].triangles);
        let entry = |id: TriangleId| {
            let (corners, first) = shape(self.triangle(id));
            (corners, (id, first))
        };
        let mut old: FxHashMap<_, _> = old_ids.into_iter().map(entry).collect();
        // For each triangle of the mesh: its id, and by how many places its corners turn.
        let kept = |triangle: &Triangle| {
            let (corners, first) = Some(triangle).filter(|_| !old.is_empty()).map(shape)?;
            old.remove(&corners).map(|(id, old_first)| (id, (old_first + 3 - first) % 3))
        };
        let kept: Vec<_> = mesh.triangles.iter().map(kept).collect();

        let mut gone: Vec<_> = old.into_values().map(|(id, _)| id).collect();
        gone.sort_unstable();
        let added = mesh.triangles.iter().zip(&kept).filter(|(_, kept)| kept.is_none());
        let changed = added.map(|(it, _)| it).chain(gone.iter().map(|&id| self.triangle(id)));
        let [low, high] = bounds(changed.flat_map(|it| it.corners));
        rebuild.boxes.extend((low <= high).then_some([low, high]));
        gone.iter().for_each(|id| self.triangles[id.0 as usize].remove());
        self.tiles[tile as usize].spare_ids.extend(&gone);
        rebuild.removed.extend(gone);

        let place = |(triangle, kept): (&Triangle, Option<_>)| {
            kept.unwrap_or_else(|| {
                let id = self.add_triangle(triangle);
                rebuild.modified.push(id);
                (id, 0)
            })
        };
        let places: Vec<(TriangleId, usize)> = mesh.triangles.iter().zip(kept).map(place).collect();
        let placed = |portal: Portal| {
            let (id, turn) = places[portal.triangle().0 as usize];
            Portal::new(id, (portal.edge() + turn) % 3)
        };
        for (number, triangle) in (0..).map(TriangleId).zip(&mesh.triangles) {
            for edge in 0..3 {
                let twin = triangle.beyond(edge).map_or(Portal::NONE, placed);
                self.set_twin(placed(Portal::new(number, edge)), twin);
            }
        }
        seams.extend(
            mesh.seams.iter().map(|&(portal, beyond)| self.seam_side(placed(portal), beyond)),
        );
        self.tiles[tile as usize].triangles = places.iter().map(|&(id, _)| id).collect();
    }

    fn add_triangle(&mut self, triangle: &Triangle) -> TriangleId {
        let Some(id) = self.tiles[triangle.tile as usize].spare_ids.pop() else {
            self.triangles.push(triangle.clone());
            return TriangleId(self.triangles.len() as u32 - 1);
        };
        let slot = &mut self.triangles[id.0 as usize];
        let Triangle { first_wall_pack, wall_packs, .. } = *slot;
        *slot = Triangle { first_wall_pack, wall_packs, ..*triangle };
        id
    }

    fn set_twin(&mut self, portal: Portal, twin: Portal) {
        self.triangles[portal.triangle().0 as usize].across[portal.edge()] = twin;
    }

    fn seam_side(&self, portal: Portal, beyond: Layer) -> SeamSide {
        let ([from, to], own) = (self.ends(portal), self.tile(portal.triangle()).layer());
        let key = if from < to { ([from, to], [own, beyond]) } else { ([to, from], [beyond, own]) };
        SeamSide { key, is_left: from < to, portal }
    }
}

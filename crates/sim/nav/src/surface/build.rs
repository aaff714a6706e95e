//! Triangulates sheets and stitches them into one surface.

use flaneur_city::City;
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use rustc_hash::FxHashMap;
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::lanes::Lanes;
use super::tiles::{self, Outline};
use super::{Obstacle, Portal, Surface, Tile, Triangle, TriangleId, bounds, next};
use crate::{Clearance, ClosureArea, Error, Fixed};

/// Longer edges are cut, in metres, so that the triangles along a straight street stay local.
pub(super) const LONGEST_EDGE: f32 = 24.0;

/// An edge of a sheet that can be crossed: the sheet beyond it, and its ends.
type Seam = (u32, Fixed, Fixed);

/// One sheet's triangles, numbered from zero.
#[derive(Default)]
pub(super) struct Triangulated {
    pub triangles: Vec<Triangle>,
    seams: FxHashMap<Seam, Portal>,
}

impl Surface {
    /// The surface of `city` for bodies of `radius` metres.
    pub(crate) fn new(
        city: &City,
        radius: f32,
        closure_areas: &[ClosureArea],
        obstacles: &[Obstacle],
    ) -> Result<Self, Error> {
        let mut surface = Surface {
            origin: tiles::origin(city)?,
            extent: Fixed::default(),
            triangles: Vec::new(),
            walls: Vec::new(),
            islands: Vec::new(),
            gaps: Vec::new(),
            tiles: Vec::new(),
            lanes: Lanes::default(),
            connectors: Vec::new(),
            tile_bounds: RTree::new(),
        };
        let mut outlines = tiles::outline(city, &surface, closure_areas);
        surface.connect(city, closure_areas, &mut outlines)?;
        surface.obstruct(obstacles, &mut outlines);
        surface.stitch(city, &outlines);
        surface.lanes = Lanes::new(city, &surface, &outlines);
        surface.list_walls();
        surface.measure_room();
        surface.measure_gaps(2.0 * radius);
        surface.number_islands();
        Ok(surface)
    }

    fn stitch(&mut self, city: &City, outlines: &[Outline]) {
        let part = |(sheet, outline): (usize, &Outline)| {
            let height = |at| match outline.tile.connector() {
                Some(id) => self[id].height(at),
                None => city.height_on(outline.tile.level, self.point(at)) as f32,
            };
            // A cut is rounded to the grid, which in a hair-thin sliver can carry it over the next edge.
            let mut tries = [LONGEST_EDGE, f32::INFINITY].into_iter();
            tries
                .find_map(|longest| triangulate(sheet as u32, outline, longest, height))
                .unwrap_or_default()
        };
        let parts: Vec<_> = outlines.par_iter().enumerate().map(part).collect();
        self.triangles.reserve_exact(parts.iter().map(|part| part.triangles.len()).sum());
        let (mut seams, mut boxes) = (Vec::new(), Vec::new());
        for (part, outline) in parts.into_iter().zip(outlines) {
            let first = self.triangles.len() as u32;
            if !part.triangles.is_empty() {
                let [low, high] =
                    bounds(part.triangles.iter().flat_map(|triangle| triangle.corners));
                let rectangle = Rectangle::from_corners(
                    [low.x.into(), low.y.into()],
                    [high.x.into(), high.y.into()],
                );
                boxes.push(GeomWithData::new(rectangle, self.tiles.len() as u32));
                self.extent = bounds([self.extent, high])[1];
            }
            self.triangles.extend(part.triangles.into_iter().map(|mut triangle| {
                triangle.across = triangle.across.map(|portal| renumbered(portal, first));
                triangle
            }));
            self.tiles.push(Tile {
                triangles: first..self.triangles.len() as u32,
                ..outline.tile.clone()
            });
            seams.push(part.seams);
        }
        for (here, own) in seams.iter().enumerate() {
            for (&(there, from, to), &portal) in own {
                if let Some(&twin) = seams[there as usize].get(&(here as u32, to, from)) {
                    let portal = renumbered(portal, self.tiles[here].triangles.start);
                    self.triangles[portal.triangle().0 as usize].across[portal.edge()] =
                        renumbered(twin, self.tiles[there as usize].triangles.start);
                }
            }
        }
        self.tile_bounds = RTree::bulk_load(boxes);
    }

    fn number_islands(&mut self) {
        self.islands = self.flood(Clearance::ANY, |_, _| true).0;
    }

    /// Numbers the groups of triangles that are joined by edges with the `needed` clearance, where
    /// `joins` agrees. Returns each triangle's number and how many groups there are.
    pub(crate) fn flood(
        &self,
        needed: Clearance,
        joins: impl Fn(&Triangle, &Triangle) -> bool,
    ) -> (Vec<u32>, usize) {
        const UNSEEN: u32 = u32::MAX;
        let mut groups = vec![UNSEEN; self.triangles.len()];
        let (mut count, mut pending) = (0, Vec::new());
        for seed in 0..self.triangles.len() {
            if groups[seed] != UNSEEN {
                continue;
            }
            groups[seed] = count;
            pending.push(seed);
            while let Some(index) = pending.pop() {
                let triangle = &self.triangles[index];
                let portals = [0, 1, 2].map(|edge| Portal::new(TriangleId(index as u32), edge));
                for beyond in portals.into_iter().filter_map(|it| self.pass(it, needed)) {
                    let neighbour = beyond.triangle().0 as usize;
                    if groups[neighbour] == UNSEEN && joins(triangle, &self.triangles[neighbour]) {
                        groups[neighbour] = count;
                        pending.push(neighbour);
                    }
                }
            }
            count += 1;
        }
        (groups, count as usize)
    }
}

fn renumbered(portal: Portal, first: u32) -> Portal {
    match portal {
        Portal::NONE => portal,
        _ => Portal::new(TriangleId(portal.triangle().0 + first), portal.edge()),
    }
}

/// `None` if two edges cross, since the inside would then leak out.
pub(super) fn triangulate(
    tile: u32,
    outline: &Outline,
    longest: f32,
    height: impl Fn(Fixed) -> f32,
) -> Option<Triangulated> {
    let (mut points, mut indices) = (Vec::new(), FxHashMap::default());
    let mut index = |at: Fixed| {
        *indices.entry(at).or_insert_with(|| {
            points.push((at, height(at)));
            points.len() - 1
        })
    };
    let pieces = outline.edges.iter().flat_map(|edge| edge.pieces(longest));
    let edges: Vec<_> = pieces.map(|edge| (edge.ends.map(&mut index), edge.beyond)).collect();
    let mut constraints: Vec<_> = edges.iter().map(|&([a, b], _)| [a.min(b), a.max(b)]).collect();
    constraints.sort_unstable();
    constraints.dedup();
    let vertices =
        points.iter().map(|(at, _)| Point2::new(f64::from(at.x), f64::from(at.y))).collect();
    let mut crossed = false;
    let mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(
        vertices,
        constraints,
        |_| crossed = true,
    );
    let mesh = mesh.ok().filter(|_| !crossed)?;

    // The inside is to the left of every edge, and spreads as far as the constraints.
    let mut numbers: Vec<Option<u32>> = vec![None; mesh.num_all_faces()];
    let mut faces = Vec::new();
    let mut beyond = FxHashMap::default();
    let mut pending = Vec::new();
    for (ends, other) in edges {
        let [from, to] = ends.map(FixedVertexHandle::from_index);
        let Some(directed) = mesh.get_edge_from_neighbors(from, to) else { continue };
        beyond.extend(other.map(|other| (directed.fix(), other)));
        pending.extend(directed.face().as_inner());
        while let Some(face) = pending.pop() {
            if numbers[face.index()].is_none() {
                numbers[face.index()] = Some(faces.len() as u32);
                faces.push(face);
                let crossable =
                    face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
                pending.extend(crossable.filter_map(|edge| edge.rev().face().as_inner()));
            }
        }
    }

    let mut result = Triangulated::default();
    for (number, face) in faces.iter().enumerate() {
        let edges = face.adjacent_edges();
        let vertices = edges.map(|edge| points[edge.from().index()]);
        let corners = vertices.map(|(at, _)| at);
        let mut across = [Portal::NONE; 3];
        for (k, edge) in edges.into_iter().enumerate() {
            if let Some(&other) = beyond.get(&edge.fix()) {
                result.seams.insert(
                    (other, corners[k], corners[next(k)]),
                    Portal::new(TriangleId(number as u32), k),
                );
            } else if !edge.is_constraint_edge()
                && let Some(neighbour) = edge.rev().face().as_inner()
                && let Some(id) = numbers[neighbour.index()]
                && let Some(back) = neighbour.adjacent_edges().iter().position(|e| *e == edge.rev())
            {
                across[k] = Portal::new(TriangleId(id), back);
            }
        }
        result.triangles.push(Triangle {
            corners,
            across,
            heights: vertices.map(|(_, height)| height),
            first_wall_pack: 0,
            wall_packs: 0,
            near_joint: false,
            room: [0; 3],
            too_narrow: 0,
            ground_type: outline.ground_type,
            tile,
        });
    }
    Some(result)
}

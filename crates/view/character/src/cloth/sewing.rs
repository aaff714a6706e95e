//! Discretises a garment's panels into particles and springs, wraps them round a body and sews the
//! seams.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2};

use super::collider::BodyCollider;
use super::garment::{Garment, Panel};
use crate::{Error, Mesh, Vertex};

/// The height of the figure that garments are cut for, in metres.
const REFERENCE_HEIGHT_M: f32 = 1.7;
/// The distance between particles on a figure of that height, in metres.
const SPACING_M: f32 = 0.042;
/// The most particles in a garment.
const MAX_PARTICLES: usize = 5000;
/// The gap between the pinned top edge and the skin, in metres.
pub(super) const BAND_OFF_M: f32 = 0.004;

#[derive(Clone, Copy)]
pub(super) struct Spring {
    pub ends: [u32; 2],
    pub length: f32,
    pub stiffness: f32,
}

/// One panel's particles, row by row from the top.
struct Grid {
    columns: usize,
    rows: usize,
    particles: Vec<u32>,
    flat: Vec<Vec2>,
}

/// The particles and springs of a sewn garment, before it is simulated.
pub(super) struct ClothMesh {
    /// Each particle's initial position and skin weights.
    pub particles: Vec<Vertex>,
    /// Whether each particle is pinned to the body. Those of the top edge are.
    pub is_pinned: Vec<bool>,
    pub springs: Vec<Spring>,
    pub triangles: Vec<[u32; 3]>,
    /// The mass of one particle, in kilograms.
    pub mass: f32,
    pub spacing: f32,
    grids: Vec<Grid>,
}

impl ClothMesh {
    pub fn fit(collider: &BodyCollider, garment: &Garment, height: f32) -> Result<Self, Error> {
        let top =
            collider.levels[0] + (collider.levels[1] - collider.levels[0]) * garment.hangs_from;
        let band = |step: u8| collider.trunk.surface(top, f32::from(step) / 48.0 * TAU, BAND_OFF_M);
        let girth: f32 = (0..48).map(|step| band(step).distance(band(step + 1))).sum();
        let scale = height / REFERENCE_HEIGHT_M;
        let fit = Fit { collider, top, scale, widening: girth / garment.girth };

        let mut positions = Vec::new();
        let mut grids: Vec<Grid> =
            garment.panels.iter().map(|it| fit.wrap(it, &mut positions)).collect();
        if positions.len() > MAX_PARTICLES {
            return Err(Error::TooMuchCloth(positions.len(), MAX_PARTICLES));
        }
        sew(garment, &mut grids, &mut positions);

        let [density, stiffness @ ..] = garment.fabric.measures();
        let mut is_pinned = vec![false; positions.len()];
        let band = grids.iter().flat_map(|grid| &grid.particles[..=grid.columns]);
        band.for_each(|&particle| is_pinned[particle as usize] = true);
        let triangles = grids
            .iter()
            .flat_map(|grid| grid.triangles(1).map(|corners| corners.map(|it| grid.particles[it])));
        Ok(Self {
            particles: positions
                .iter()
                .map(|&position| collider.skinned_vertex(position))
                .collect(),
            springs: grids.iter().flat_map(|grid| grid.springs(stiffness)).collect(),
            triangles: triangles.collect(),
            mass: density * (SPACING_M * scale).powi(2),
            spacing: SPACING_M * scale,
            is_pinned,
            grids,
        })
    }

    /// Adds the panels to a mesh, using every `step`th row and column.
    pub fn add_to(&self, mesh: &mut Mesh, step: usize, corner: impl Fn(usize) -> Vertex) {
        for grid in &self.grids {
            let mut added = vec![None; grid.particles.len()];
            for triangle in grid.triangles(step) {
                mesh.triangles.push(triangle.map(|index| {
                    *added[index].get_or_insert_with(|| {
                        let vertex = corner(grid.particles[index] as usize);
                        mesh.vertices.push(Vertex { fabric_uv: grid.flat[index], ..vertex });
                        mesh.vertices.len() as u32 - 1
                    })
                }));
            }
        }
    }
}

/// The alterations that fit a garment to one body.
struct Fit<'a> {
    collider: &'a BodyCollider,
    top: f32,
    scale: f32,
    widening: f32,
}

impl Fit<'_> {
    /// Wraps a panel into part of a cone that clears the body, and appends its particles.
    fn wrap(&self, panel: &Panel, positions: &mut Vec<Vec3>) -> Grid {
        let even = |metres: f32| ((metres / SPACING_M / 2.0).round() as usize).max(1) * 2;
        let (columns, rows) = (even(panel.width_at(panel.length() * 0.6)), even(panel.length()));
        let (from, to) = (panel.around.0.to_radians(), panel.around.1.to_radians());
        let mut grid = Grid { columns, rows, particles: Vec::new(), flat: Vec::new() };
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |it| (row, it))) {
            let (across, down) =
                (column as f32 / columns as f32, row as f32 / rows as f32 * panel.length());
            let width = panel.width_at(down) * self.widening;
            let flare = (width - panel.width_at(0.0) * self.widening) / (to - from);
            let (z, bearing) = (self.top - down * self.scale, from + (to - from) * across);
            let cone = self.collider.trunk.surface(self.top, bearing, BAND_OFF_M + flare.max(0.0));
            let skin = self.collider.trunk.surface(z, bearing, BAND_OFF_M);
            let is_inside = cone.truncate().length() < skin.truncate().length();
            grid.particles.push(positions.len() as u32);
            grid.flat.push(vec2((across - 0.5) * width, -down * self.scale));
            positions.push(if is_inside { skin } else { cone.with_z(z) });
        }
        grid
    }
}

/// Merges each pair of particles that face each other across a seam into one, at their midpoint.
fn sew(garment: &Garment, grids: &mut [Grid], positions: &mut Vec<Vec3>) {
    let mut merged: Vec<u32> = (0..positions.len() as u32).collect();
    for seam in &garment.seams {
        let [Some(from), Some(to)] = [&seam.from, &seam.to].map(|it| garment.panel_named(it))
        else {
            continue;
        };
        let (ending, beginning) = (&grids[from], &grids[to]);
        for row in 0..=ending.rows.min(beginning.rows) {
            let down = garment.panels[from].length() * row as f32 / ending.rows as f32;
            let kept = ending.particles[ending.index(row, ending.columns)] as usize;
            let gone = beginning.particles[beginning.index(row, 0)] as usize;
            if seam.length.is_none_or(|length| down <= length) {
                (merged[gone], positions[kept]) =
                    (kept as u32, positions[kept].midpoint(positions[gone]));
            }
        }
    }
    let (mut numbers, mut kept) = (vec![None; positions.len()], Vec::new());
    for particle in grids.iter_mut().flat_map(|grid| &mut grid.particles) {
        let old = merged[*particle as usize] as usize;
        *particle = *numbers[old].get_or_insert_with(|| {
            kept.push(positions[old]);
            kept.len() as u32 - 1
        });
    }
    *positions = kept;
}

impl Grid {
    fn index(&self, row: usize, column: usize) -> usize {
        row * (self.columns + 1) + column
    }

    fn triangles(&self, step: usize) -> impl Iterator<Item = [usize; 3]> + '_ {
        let cells = (0..self.rows)
            .step_by(step)
            .flat_map(move |row| (0..self.columns).step_by(step).map(move |column| (row, column)));
        cells.flat_map(move |(row, column)| {
            let [a, b, c, d] = [(step, 0), (step, step), (0, step), (0, 0)]
                .map(|(down, across)| self.index(row + down, column + across));
            [[a, b, c], [a, c, d]]
        })
    }

    /// Structural springs join neighbours, shear springs cross each cell, and bend springs skip
    /// one particle. Their lengths are those of the flat panel.
    fn springs(&self, [stretch, shear, bend]: [f32; 3]) -> Vec<Spring> {
        let kinds = [
            (0, 1, stretch),
            (1, 0, stretch),
            (1, 1, shear),
            (1, -1, shear),
            (0, 2, bend),
            (2, 0, bend),
        ];
        let mut springs = Vec::new();
        for (down, across, stiffness) in kinds {
            for (row, column) in
                (0..=self.rows - down).flat_map(|row| (0..=self.columns).map(move |it| (row, it)))
            {
                let Some(other) =
                    column.checked_add_signed(across).filter(|&it| it <= self.columns)
                else {
                    continue;
                };
                let [a, b] = [self.index(row, column), self.index(row + down, other)];
                let ends = [self.particles[a], self.particles[b]];
                springs.push(Spring {
                    ends,
                    length: self.flat[a].distance(self.flat[b]),
                    stiffness,
                });
            }
        }
        springs
    }
}

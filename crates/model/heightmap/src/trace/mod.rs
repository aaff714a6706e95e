//! Traces the walkable surface of a map into polygons, on levels that do not overlap themselves.

mod graph;
mod levels;
mod outline;

use flaneur_geom::{Polygon, overlay};
use glam::{DVec2, IVec2};

use crate::settings::{metres, millimetres};
use crate::{Error, HeightMap};
use graph::{DIRECTIONS, Graph, cells};
use outline::Outline;

/// The most cells that can be traced. The whole map is held in memory, at about 20 bytes per cell.
const MAX_CELLS: usize = 1 << 26;
/// A floor within this many millimetres of the ground counts as the ground.
const GROUND_TOLERANCE: i32 = 30;

/// The walkable surface of a model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Walkable {
    /// The levels, lowest first.
    pub levels: Vec<Level>,
    /// The edges at which an agent can step from one level to another.
    pub joints: Vec<Joint>,
    /// The parts of level 0 that belong to the model rather than the ground. Only
    /// [`HeightMap::trace_on`] fills this.
    pub raised: Vec<Polygon>,
    /// The height range of the largest connected part, in metres.
    pub rise: f64,
}

/// A set of floors that do not overlap in plan view.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Level {
    /// The floors' outlines, inset from walls and drops.
    pub polygons: Vec<Polygon>,
    /// The floors' heights. Cells of the ground have none.
    pub heights: Grid,
}

/// Heights at the centres of square cells, in metres.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grid {
    /// The centre of the south-west cell.
    pub south_west: DVec2,
    /// The number of cells in a row.
    pub columns: usize,
    /// Row by row from the north, with NaN for no data. The data extend one cell beyond the floors.
    pub heights: Vec<f32>,
}

/// An edge that two levels share.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// The levels to the left and to the right, looking from the first end to the second.
    pub levels: [usize; 2],
    /// The edge's end points.
    pub ends: [DVec2; 2],
}

impl HeightMap {
    /// Traces the walkable surface, inset by `radius` metres (at least one cell) from walls and
    /// drops. Islands under 3 m² are omitted. Fails if the map is too large or cannot be baked.
    pub fn trace(&self, radius: f64) -> Result<Walkable, Error> {
        self.trace_with(radius, None)
    }

    /// Like [`HeightMap::trace`], for a model that was baked together with a ground whose heights
    /// `ground` gives. The ground extends beyond the map and is on level 0. Floors that cannot be
    /// reached from it are omitted.
    pub fn trace_on(&self, radius: f64, ground: &dyn Fn(DVec2) -> f64) -> Result<Walkable, Error> {
        self.trace_with(radius, Some(ground))
    }

    fn trace_with(
        &self,
        radius: f64,
        ground: Option<&dyn Fn(DVec2) -> f64>,
    ) -> Result<Walkable, Error> {
        let ([columns, rows], settings, first) = (self.size(), &self.settings, self.cells()[0]);
        if columns * rows > MAX_CELLS {
            let cause = format!(
                "a surface is traced from {MAX_CELLS} cells at most, not {columns} x {rows}"
            );
            return Err(Error::Limit(format!("{cause}; choose larger ones")));
        }
        self.bake_all(&|_, _| {})?;
        let mut graph = Graph::new(self)?;
        // Eroding diagonally in every other round approximates a circle.
        for round in 0..(radius / settings.cell).round().clamp(1.0, columns as f64) as usize {
            graph.erode(ground.is_some(), round % 2 == 1);
        }
        let mut is_ground = vec![false; graph.heights.len()];
        for (ground, (cell, node)) in
            ground.iter().flat_map(|it| graph.nodes().map(move |node| (it, node)))
        {
            let height = millimetres(ground(settings.middle_of(first + cell)));
            is_ground[node] = (graph.heights[node] - height).abs() <= GROUND_TOLERANCE;
        }
        let (level_of, rise) = levels::assign(&mut graph, settings, ground.map(|_| &is_ground[..]));
        let walkable = Tracer { map: self, graph, level_of, is_ground }.walkable(ground.is_some());
        Ok(Walkable { rise: metres(rise), ..walkable })
    }
}

struct Tracer<'a> {
    map: &'a HeightMap,
    graph: Graph,
    level_of: Vec<u32>,
    is_ground: Vec<bool>,
}

impl Tracer<'_> {
    fn walkable(&self, has_ground: bool) -> Walkable {
        let Self { graph, level_of, is_ground, .. } = self;
        let (mut outlines, mut raised) = (Vec::<(Outline, [IVec2; 2])>::new(), Outline::default());
        for (cell, node) in graph.nodes() {
            let level = level_of[node];
            while outlines.len() <= level as usize {
                outlines.push((Outline::default(), [IVec2::MAX, IVec2::MIN]));
            }
            let (outline, [low, high]) = &mut outlines[level as usize];
            (*low, *high) = (cell.min(*low), cell.max(*high));
            for (facing, step) in DIRECTIONS.into_iter().enumerate() {
                let beside = graph.step(node, cell + step);
                let beyond = beside.map(|other| level_of[other]);
                if beyond != Some(level) {
                    outline.add(cell, facing, beyond);
                }
                let is_raised = |it: usize| has_ground && level_of[it] == 0 && !is_ground[it];
                if is_raised(node) && !beside.is_some_and(is_raised) {
                    raised.add(cell, facing, None);
                }
            }
        }

        let mut walkable =
            Walkable { raised: self.polygons(raised.rings().0), ..Walkable::default() };
        for (level, (outline, bounds)) in outlines.into_iter().enumerate() {
            let (rings, openings) = outline.rings();
            let upward = openings.into_iter().filter(|&(other, _)| other as usize > level);
            walkable.joints.extend(upward.map(|(other, ends)| Joint {
                levels: [level, other as usize],
                ends: ends.map(|corner| self.point(corner)),
            }));
            let heights = self.heights(level as u32, bounds);
            walkable.levels.push(Level { polygons: self.polygons(rings), heights });
        }
        walkable
    }

    fn point(&self, corner: DVec2) -> DVec2 {
        (self.map.cells()[0].as_dvec2() + corner) * self.map.settings.cell
    }

    fn polygons(&self, mut rings: Vec<Vec<DVec2>>) -> Vec<Polygon> {
        rings.iter_mut().flatten().for_each(|corner| *corner = self.point(*corner));
        overlay::even_odd(&rings)
    }

    /// Returns the heights of a level whose bounding cells are `low` and `high`.
    fn heights(&self, level: u32, [low, high]: [IVec2; 2]) -> Grid {
        let (first, size) = (low - 1, high - low + 3);
        let on_level = |cell: IVec2| self.graph.at(cell).find(|&node| self.level_of[node] == level);
        let height = |from_north: IVec2| {
            let cell = first + IVec2::new(from_north.x, size.y - 1 - from_north.y);
            let round = || cells(IVec2::splat(3)).find_map(|step| on_level(cell + step - 1));
            let node = on_level(cell).or_else(round).filter(|&node| !self.is_ground[node]);
            node.map_or(f32::NAN, |node| metres(self.graph.heights[node]) as f32)
        };
        Grid {
            south_west: self.point(first.as_dvec2() + 0.5),
            columns: size.x as usize,
            heights: cells(size).map(height).collect(),
        }
    }
}

//! A graph whose nodes are the open floors of a map. Floors of neighbouring cells are joined if an
//! agent can step between them.

use std::ops::Range;

use glam::IVec2;
use rayon::prelude::*;

use crate::{Error, HeightMap};

/// The offsets to the neighbouring cells: east, north, west and south.
pub(super) const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

pub(super) type Node = usize;

/// The floor graph. Cell coordinates are relative to the map's south-west cell.
pub(super) struct Graph {
    pub size: IVec2,
    /// The index of each cell's first node, followed by the total number of nodes.
    starts: Vec<u32>,
    /// The height of each node, in millimetres.
    pub heights: Vec<i32>,
    /// Whether each node is still part of the walkable surface.
    pub is_kept: Vec<bool>,
    max_climb: i32,
}

impl Graph {
    pub fn new(map: &HeightMap) -> Result<Self, Error> {
        let [first, last] = map.cells();
        let (mut starts, mut heights, mut cursor) = (vec![0], Vec::new(), map.cursor());
        for cell in cells(last - first + 1) {
            heights.extend(cursor.open_floors(first + cell));
            starts.push(heights.len() as u32);
        }
        cursor.check()?;
        let (is_kept, max_climb) = (vec![true; heights.len()], map.settings.max_climb());
        Ok(Self { size: last - first + 1, starts, heights, is_kept, max_climb })
    }

    fn range(&self, cell: IVec2) -> Range<Node> {
        if cell.min_element() < 0 || cell.cmpge(self.size).any() {
            return 0..0;
        }
        let index = (cell.y * self.size.x + cell.x) as usize;
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    /// The kept nodes of a cell.
    pub fn at(&self, cell: IVec2) -> impl Iterator<Item = Node> + '_ {
        self.range(cell).filter(|&node| self.is_kept[node])
    }

    /// Every kept node with its cell, row by row.
    pub fn nodes(&self) -> impl Iterator<Item = (IVec2, Node)> + '_ {
        cells(self.size).flat_map(|cell| self.at(cell).map(move |node| (cell, node)))
    }

    /// Returns the node in the neighbouring cell `to` that an agent can step onto from the node
    /// `from`.
    pub fn step(&self, from: Node, to: IVec2) -> Option<Node> {
        self.at(to).find(|&node| (self.heights[node] - self.heights[from]).abs() <= self.max_climb)
    }

    /// Erodes the surface by one cell: removes the nodes next to a wall or a drop, including
    /// diagonally if `diagonally` is set. The map's boundary counts as a drop unless `extends_beyond` is
    /// set.
    pub fn erode(&mut self, extends_beyond: bool, diagonally: bool) {
        let is_beyond = |cell: IVec2| cell.min_element() < 0 || cell.cmpge(self.size).any();
        let is_inner = |cell: IVec2, node: Node| {
            let is_open = |node: Node, to: IVec2| {
                self.step(node, to).is_some() || (extends_beyond && is_beyond(to))
            };
            DIRECTIONS.into_iter().all(|step| {
                let round_corner = |beside: Node| is_open(beside, cell + step + step.perp());
                is_open(node, cell + step)
                    && (!diagonally || self.step(node, cell + step).is_none_or(round_corner))
            })
        };
        let of_row = |y: i32| {
            let row = (0..self.size.x).map(move |x| IVec2::new(x, y));
            row.flat_map(|cell| self.at(cell).filter(move |&node| !is_inner(cell, node)))
        };
        let outer: Vec<Node> = (0..self.size.y).into_par_iter().flat_map_iter(of_row).collect();
        outer.into_iter().for_each(|node| self.is_kept[node] = false);
    }
}

/// The cells of a rectangle at the origin, row by row.
pub(super) fn cells(size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
}

//! The open floors of a map as nodes, joined wherever the step test passes.

use std::ops::Range;

use glam::IVec2;
use rayon::prelude::*;

use crate::{Error, HeightMap};

/// East, north, west and south.
pub(super) const STEPS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

pub(super) type Node = usize;

/// Cells are counted from the map's south-west one.
pub(super) struct Graph {
    pub size: IVec2,
    /// The first node of each cell, and then the number of nodes.
    starts: Vec<u32>,
    /// In millimetres.
    pub heights: Vec<i32>,
    /// Whether each node is still a part of the surface.
    pub is_kept: Vec<bool>,
    stride: i32,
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
        let (is_kept, stride) = (vec![true; heights.len()], map.settings.stride());
        Ok(Self { size: last - first + 1, starts, heights, is_kept, stride })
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

    /// The node of a cell that is a step from a node beside it.
    pub fn step(&self, from: Node, to: IVec2) -> Option<Node> {
        self.at(to).find(|&node| (self.heights[node] - self.heights[from]).abs() <= self.stride)
    }

    /// Drops the nodes beside a wall or a drop, and if asked those at its corners. The map's own edge
    /// is a drop unless it `goes_on`.
    pub fn erode(&mut self, goes_on: bool, at_corners: bool) {
        let is_beyond = |cell: IVec2| cell.min_element() < 0 || cell.cmpge(self.size).any();
        let is_inner = |cell: IVec2, node: Node| {
            let is_open =
                |node: Node, to: IVec2| self.step(node, to).is_some() || (goes_on && is_beyond(to));
            STEPS.into_iter().all(|step| {
                let round_corner = |beside: Node| is_open(beside, cell + step + step.perp());
                is_open(node, cell + step)
                    && (!at_corners || self.step(node, cell + step).is_none_or(round_corner))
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

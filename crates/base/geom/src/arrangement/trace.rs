//! Joins the paths round one label into valid polygons.
//!
//! Taking the sharpest left turn at each vertex keeps one face on the left, so a cycle never joins
//! two areas that only touch. A cycle that visits a vertex twice is split there into simple loops:
//! at most one outer ring, holes, and spurs without area, which are dropped.

use rustc_hash::FxHashMap;

use super::star::Stars;
use crate::{Bounds, BoundsIndex, DVec2, GridPoint, Polygon, polyline};

/// The polygons that some paths bound.
#[derive(Clone, Debug, Default)]
pub struct Traced {
    /// Valid polygons, sorted by their least vertices. Each ring starts at its least vertex.
    pub polygons: Vec<Polygon>,
    /// For each path, the index of the polygon on its left; `None` if the paths do not close.
    pub owners: Vec<Option<usize>>,
}

/// A simple ring with twice its signed area.
struct Loop {
    points: Vec<GridPoint>,
    area: i64,
}

struct Cycle {
    paths: Vec<usize>,
    outer: Option<Loop>,
    holes: Vec<Loop>,
}

/// Traces the polygons on the left of the paths. Paths must have at least two points and meet only
/// at their ends. A line inside the area must be given once in each direction.
pub fn trace(paths: &[Vec<GridPoint>]) -> Traced {
    let (mut outers, mut islands): (Vec<Cycle>, Vec<Cycle>) =
        cycles(paths).into_iter().partition(|cycle| cycle.outer.is_some());
    outers.sort_by_key(|cycle| cycle.outer.as_ref().map(|ring| (ring.points[0], ring.points[1])));
    let rings: Vec<Loop> = outers.iter_mut().filter_map(|cycle| cycle.outer.take()).collect();
    let mut polygons: Vec<Polygon> = rings.iter().map(|ring| Polygon::new(metres(ring))).collect();

    if !islands.is_empty() {
        let index: BoundsIndex<usize> = polygons.iter().map(Polygon::bounds).zip(0..).collect();
        for island in &mut islands {
            let path = &paths[island.paths[0]];
            let probe = path[0].metres().midpoint(path[1].metres());
            let size = -island.holes.iter().map(|hole| hole.area).sum::<i64>();
            let around = index.touching(Bounds::around(probe, 0.0)).copied();
            let mut around: Vec<usize> = around.filter(|&i| rings[i].area > size).collect();
            around.sort_unstable_by_key(|&i| rings[i].area);
            // The largest ring is the slowest to test, and contains the island if no other ring
            // does.
            let largest = around.pop();
            let smaller =
                around.into_iter().find(|&i| polyline::encloses(&polygons[i].outer, probe));
            if let Some(owner) = smaller.or(largest) {
                outers[owner].paths.append(&mut island.paths);
                outers[owner].holes.append(&mut island.holes);
            }
        }
    }

    let mut owners = vec![None; paths.len()];
    for (index, (cycle, polygon)) in outers.iter_mut().zip(&mut polygons).enumerate() {
        cycle.paths.iter().for_each(|&path| owners[path] = Some(index));
        cycle.holes.sort_by_key(|hole| (hole.points[0], hole.points[1]));
        polygon.holes = cycle.holes.iter().map(metres).collect();
    }
    Traced { polygons, owners }
}

fn metres(ring: &Loop) -> Vec<DVec2> {
    ring.points.iter().map(|point| point.metres()).collect()
}

fn cycles(paths: &[Vec<GridPoint>]) -> Vec<Cycle> {
    let stars = Stars::new(paths.iter().map(|path| [path[0], path[1]]));
    let mut used = vec![false; paths.len()];
    let mut cycles = Vec::new();
    for first in 0..paths.len() {
        let mut members = Vec::new();
        let mut ahead = Some(first);
        while let Some(index) = ahead.filter(|&index| !used[index]) {
            used[index] = true;
            members.push(index);
            let path = &paths[index];
            ahead = stars.next(path[path.len() - 2], path[path.len() - 1]);
        }
        if !members.is_empty() && ahead == Some(first) {
            cycles.push(split_into_loops(paths, members));
        }
    }
    cycles
}

fn split_into_loops(paths: &[Vec<GridPoint>], members: Vec<usize>) -> Cycle {
    let (mut outer, mut holes) = (None, Vec::new());
    let mut open: Vec<GridPoint> = Vec::new();
    let mut visited = FxHashMap::default();
    for path in members.iter().map(|&member| &paths[member]) {
        visited.insert(path[0], open.len());
        open.extend(&path[..path.len() - 1]);
        let end = path[path.len() - 1];
        let Some(&since) = visited.get(&end).filter(|&&at| open.get(at) == Some(&end)) else {
            continue;
        };
        let mut points = open.split_off(since);
        let area = points.windows(2).map(|pair| points[0].orient(pair[0], pair[1])).sum::<i64>();
        let least = (0..points.len()).min_by_key(|&i| points[i]).unwrap_or(0);
        points.rotate_left(least);
        match area.signum() {
            1 => outer = Some(Loop { points, area }),
            -1 => holes.push(Loop { points, area }),
            _ => {}
        }
    }
    Cycle { paths: members, outer, holes }
}

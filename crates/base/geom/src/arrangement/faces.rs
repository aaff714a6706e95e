//! Finds the faces between noded fragments, and the areas that cover each face.
//!
//! Edge `e` has the half-edges `2e`, which starts at its lesser end, and `2e + 1`. Following
//! half-edges with the face on the left gives cycles. The outer cycle of an island belongs to the
//! face just north of it. A ray cast gives the winding numbers of one face, and the others follow
//! by stepping across edges.

use smallvec::SmallVec;

use super::snap::{Fragment, Owner};
use super::star::Stars;
use super::{Edge, FigureList, Window};
use crate::GridPoint;

/// Non-zero winding numbers, sorted by the index of their area.
type Windings = SmallVec<[(u32, i32); 4]>;

pub(super) fn find(window: Window, fragments: &[Fragment]) -> (Vec<Edge>, Vec<FigureList>) {
    let (mut edges, steps) = merge(window, fragments);
    let cycles = Cycles::new(&edges);
    let (face_of_cycle, count) = cycles.faces(&edges);
    for (index, edge) in edges.iter_mut().enumerate() {
        edge.faces = [0, 1].map(|side| face_of_cycle[cycles.of_half[2 * index + side]]);
    }
    let covers = covers(&edges, &steps, count, fragments);
    (edges, covers)
}

fn add(windings: &mut Windings, area: u32, step: i32) {
    match windings.binary_search_by_key(&area, |&(area, _)| area) {
        Ok(at) if windings[at].1 + step == 0 => drop(windings.remove(at)),
        Ok(at) => windings[at].1 += step,
        Err(at) => windings.insert(at, (area, step)),
    }
}

/// The distinct edges in the window, each with the change in winding numbers from its right to its
/// left.
fn merge(window: Window, fragments: &[Fragment]) -> (Vec<Edge>, Vec<Windings>) {
    let key = |&Fragment { ends: [a, b], .. }: &Fragment| [a.min(b), a.max(b)];
    let is_inside = |fragment: &&Fragment| fragment.ends.iter().all(|&end| window.contains(end));
    let mut inside: Vec<Fragment> = fragments.iter().filter(is_inside).copied().collect();
    inside.sort_unstable_by_key(key);
    let edge = |same: &[Fragment]| {
        let (ends, mut lines, mut step) = (key(&same[0]), FigureList::new(), Windings::new());
        for fragment in same {
            match fragment.owner {
                Owner::Area(area) => {
                    add(&mut step, area, if fragment.ends == ends { 1 } else { -1 })
                }
                Owner::Line(line) => lines.push(line),
                Owner::Window => {}
            }
        }
        lines.sort_unstable();
        lines.dedup();
        (Edge { ends, faces: [None; 2], lines }, step)
    };
    inside.chunk_by(|a, b| key(a) == key(b)).map(edge).unzip()
}

struct Cycles {
    of_half: Vec<usize>,
    /// For each cycle, its northernmost corner (the easternmost on a tie), and whether the cycle is
    /// the outside of an island instead of the inside of a face.
    tops: Vec<(GridPoint, bool)>,
}

impl Cycles {
    fn new(edges: &[Edge]) -> Self {
        let start = |half: usize| edges[half / 2].ends[half % 2];
        let halves = 2 * edges.len();
        let mut next = vec![0; halves];
        let mut faces_north = vec![false; halves];
        for star in Stars::new((0..halves).map(|half| [start(half), start(half ^ 1)])).iter() {
            for (i, ray) in star.iter().enumerate() {
                next[ray.index ^ 1] = star[(i + star.len() - 1) % star.len()].index;
            }
            let is_peak = star.iter().all(|ray| northing(ray.towards) < northing(ray.from));
            faces_north[star[star.len() - 1].index] = is_peak;
        }
        let mut cycles = Self { of_half: vec![usize::MAX; halves], tops: Vec::new() };
        for first in 0..halves {
            let (mut half, mut top) = (first, first);
            if cycles.of_half[first] != usize::MAX {
                continue;
            }
            while cycles.of_half[half] == usize::MAX {
                cycles.of_half[half] = cycles.tops.len();
                let rank = |half: usize| (northing(start(half)), faces_north[half]);
                top = std::cmp::max_by_key(top, half, |&half| rank(half));
                half = next[half];
            }
            cycles.tops.push((start(top), faces_north[top]));
        }
        cycles
    }

    /// The face of each cycle, and the number of faces.
    fn faces(&self, edges: &[Edge]) -> (Vec<Option<u32>>, usize) {
        let mut faces = vec![None; self.tops.len()];
        let (mut islands, inner): (Vec<usize>, Vec<usize>) =
            (0..self.tops.len()).partition(|&cycle| self.tops[cycle].1);
        for (face, &cycle) in (0..).zip(&inner) {
            faces[cycle] = Some(face);
        }
        // Go from north to south, so that the cycle north of an island already has its face.
        islands.sort_unstable_by_key(|&cycle| std::cmp::Reverse(northing(self.tops[cycle].0)));
        for cycle in islands {
            faces[cycle] = edge_over(edges, self.tops[cycle].0)
                .and_then(|edge| faces[self.of_half[2 * edge + 1]]);
        }
        (faces, inner.len())
    }
}

fn northing(point: GridPoint) -> (i32, i32) {
    (point.y, point.x)
}

/// Whether a northward ray from just east of `point` hits a segment, whose lesser end is first.
fn is_over([a, b]: [GridPoint; 2], point: GridPoint) -> bool {
    a.x <= point.x && point.x < b.x && a.orient(b, point) < 0
}

/// The first edge that a northward ray from just east of `point` hits.
fn edge_over(edges: &[Edge], point: GridPoint) -> Option<usize> {
    let lower = |&first: &usize, &second: &usize| {
        // The edges do not cross, so the later one's start, or else its end, tells their order.
        let ([a, b], [c, d]) = (edges[first].ends, edges[second].ends);
        if a.x <= c.x {
            (0, 0).cmp(&(a.orient(b, c), a.orient(b, d)))
        } else {
            (c.orient(d, a), c.orient(d, b)).cmp(&(0, 0))
        }
    };
    (0..edges.len()).filter(|&edge| is_over(edges[edge].ends, point)).min_by(lower)
}

fn covers(edges: &[Edge], steps: &[Windings], count: usize, all: &[Fragment]) -> Vec<FigureList> {
    let mut beside = vec![SmallVec::<[u32; 8]>::new(); count];
    for (index, edge) in (0..).zip(edges) {
        if let [Some(left), Some(right)] = edge.faces {
            beside[left as usize].push(index);
            beside[right as usize].push(index);
        }
    }
    let mut windings: Vec<Option<Windings>> = vec![None; count];
    let mut reached = Vec::new();
    // The first edge is the lowest of the window's west side, and the face east of it is inside.
    if let Some((Some(face), corner)) = edges.first().map(|edge| (edge.faces[1], edge.ends[0])) {
        windings[face as usize] = Some(windings_beside(corner, all));
        reached.push(face);
    }
    while let Some(face) = reached.pop() {
        for &index in &beside[face as usize] {
            let [left, right] = edges[index as usize].faces;
            let (other, sign) = if right == Some(face) { (left, 1) } else { (right, -1) };
            let Some(other) = other.filter(|&other| windings[other as usize].is_none()) else {
                continue;
            };
            let mut beyond = windings[face as usize].clone().unwrap_or_default();
            steps[index as usize]
                .iter()
                .for_each(|&(area, step)| add(&mut beyond, area, sign * step));
            windings[other as usize] = Some(beyond);
            reached.push(other);
        }
    }
    let covering = |windings: Option<Windings>| {
        let windings = windings.into_iter().flatten();
        windings.filter(|&(_, winding)| winding > 0).map(|(area, _)| area).collect()
    };
    windings.into_iter().map(covering).collect()
}

/// The winding numbers just north-east of a corner.
fn windings_beside(corner: GridPoint, fragments: &[Fragment]) -> Windings {
    let mut windings = Windings::new();
    for &Fragment { ends: [a, b], owner } in fragments {
        if let Owner::Area(area) = owner
            && is_over([a.min(b), a.max(b)], corner)
        {
            add(&mut windings, area, if a > b { 1 } else { -1 });
        }
    }
    windings
}

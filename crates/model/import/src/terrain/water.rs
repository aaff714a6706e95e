//! Flattens the terrain under lakes and the sea, where a coarse survey blends in the shore's
//! height.

use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{AreaKind, Plan};

/// Water is still if half of its cells are within this many metres of their median. A stream's are
/// not.
const MAX_STILL_DEVIATION: f32 = 1.5;
/// The fewest cells from which a water's height is estimated.
const MIN_CELLS: usize = 8;

/// Sets the cells under still water, and those that it is interpolated from, to one height.
/// `point_of` gives the middle of a cell, and cells come in rows of `columns`.
pub(super) fn level(
    plan: &Plan,
    heights: &mut [f32],
    columns: usize,
    point_of: impl Fn(usize) -> DVec2,
) {
    let waters = plan.areas().filter(|(_, area)| area.kind == AreaKind::Water && area.level == 0);
    for (_, water) in waters {
        let cells = under(&water.outline, heights.len() / columns, columns, &point_of);
        let mut found: Vec<f32> = cells.iter().map(|&cell| heights[cell]).collect();
        found.sort_by(f32::total_cmp);
        let Some(&median) = found.get(found.len() / 2).filter(|_| found.len() >= MIN_CELLS) else {
            continue;
        };
        if 2 * found.iter().filter(|height| (*height - median).abs() <= MAX_STILL_DEVIATION).count()
            < found.len()
        {
            continue;
        }
        for cell in cells {
            let (column, last) = (cell % columns, heights.len() - 1);
            for middle in [cell.checked_sub(columns), Some(cell), Some(cell + columns)]
                .into_iter()
                .flatten()
                .filter(|&it| it <= last)
            {
                heights
                    [middle - usize::from(column > 0)..=middle + usize::from(column + 1 < columns)]
                    .fill(median);
            }
        }
    }
}

/// The cells whose centres lie inside a polygon.
fn under(
    polygon: &Polygon,
    rows: usize,
    columns: usize,
    point_of: impl Fn(usize) -> DVec2,
) -> Vec<usize> {
    let (bounds, mut cells) = (polygon.bounds(), Vec::new());
    for first in (0..rows).map(|row| row * columns) {
        let y = point_of(first).y;
        if (bounds.min.y..=bounds.max.y).contains(&y) {
            let crossing = polygon.edges().filter(|[a, b]| (a.y <= y) != (b.y <= y));
            let shores: Vec<f64> =
                crossing.map(|[a, b]| a.lerp(b, (y - a.y) / (b.y - a.y)).x).collect();
            let is_wet =
                |cell: &usize| shores.iter().filter(|&&x| x < point_of(*cell).x).count() % 2 == 1;
            cells.extend((first..first + columns).filter(is_wet));
        }
    }
    cells
}

//! Solves sparse, symmetric, positive definite systems that share one pattern of entries.

/// The upper triangle of such a matrix, stored by columns in a fill-reducing order, and room for its
/// LDL factors.
pub(super) struct SparseSystem {
    /// For each row as the caller numbers it, its place in the order.
    place: Vec<usize>,
    column_starts: Vec<usize>,
    rows: Vec<usize>,
    /// The number of entries in each column of the factor, and its elimination tree.
    factor_counts: Vec<usize>,
    tree: Vec<Option<usize>>,
    factor_rows: Vec<usize>,
    factor_values: Vec<f64>,
}

/// The column starts and the rows of the upper triangle that has some cells.
fn compress(size: usize, cells: impl Iterator<Item = [usize; 2]>) -> (Vec<usize>, Vec<usize>) {
    let mut cells: Vec<[usize; 2]> = cells.map(|[a, b]| [a.max(b), a.min(b)]).collect();
    cells.sort_unstable();
    cells.dedup();
    let starts = (0..=size).map(|column| cells.partition_point(|it| it[0] < column)).collect();
    (starts, cells.into_iter().map(|it| it[1]).collect())
}

impl SparseSystem {
    /// A system whose matrix has entries in some cells. Returns `None` if a row has none.
    pub fn new(size: usize, cells: impl Iterator<Item = [usize; 2]>) -> Option<Self> {
        let (starts, rows) = compress(size, cells);
        let (_, place, _) = amd::order(size, &starts, &rows, &amd::Control::default()).ok()?;
        let column = |column: usize| {
            rows[starts[column]..starts[column + 1]].iter().map(move |&row| [row, column])
        };
        let (column_starts, rows) =
            compress(size, (0..size).flat_map(column).map(|cell| cell.map(|it| place[it])));
        let (mut factor_counts, mut tree) = (vec![0; size], vec![None; size]);
        let count = ldl::etree(
            size,
            &column_starts,
            &rows,
            &mut vec![0; size],
            &mut factor_counts,
            &mut tree,
        )
        .ok()?;
        let (factor_rows, factor_values) = (vec![0; count], vec![0.0; count]);
        Some(Self { place, column_starts, rows, factor_counts, tree, factor_rows, factor_values })
    }

    pub fn entry_count(&self) -> usize {
        self.rows.len()
    }

    /// The index among the entries of one of the cells.
    pub fn entry(&self, cell: [usize; 2]) -> usize {
        let [a, b] = cell.map(|it| self.place[it]);
        let [start, end] = [0, 1].map(|it| self.column_starts[a.max(b) + it]);
        start + self.rows[start..end].partition_point(|&row| row < a.min(b))
    }

    /// Solves the system for the values of the entries and a right side; `None` if it is singular.
    pub fn solve(&mut self, entries: &[f64], right_side: &[f64]) -> Option<Vec<f64>> {
        let size = self.place.len();
        let mut factor_starts = vec![0; size + 1];
        let [mut diagonal, mut inverse, mut solution] = [(); 3].map(|()| vec![0.0; size]);
        ldl::factor(
            size,
            &self.column_starts,
            &self.rows,
            entries,
            &mut factor_starts,
            &mut self.factor_rows,
            &mut self.factor_values,
            &mut diagonal,
            &mut inverse,
            &self.factor_counts,
            &self.tree,
            &mut vec![ldl::Marker::Unused; size],
            &mut vec![0; 3 * size],
            &mut solution,
        )
        .ok()?;
        self.place.iter().zip(right_side).for_each(|(&place, &value)| solution[place] = value);
        ldl::solve(
            size,
            &factor_starts,
            &self.factor_rows,
            &self.factor_values,
            &inverse,
            &mut solution,
        );
        solution
            .iter()
            .all(|it| it.is_finite())
            .then(|| self.place.iter().map(|&it| solution[it]).collect())
    }
}

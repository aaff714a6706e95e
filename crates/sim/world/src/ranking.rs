//! Sorts people by id. The ids of those present are seldom sparse, so a table indexed by id does it
//! in linear time.

use rayon::prelude::*;

/// A table pays while it has at most this many cells for each id.
const MOST_CELLS_PER_ID: usize = 16;

/// The indices of `ids` in the order of their values, which must all differ.
pub(crate) fn argsort_distinct(ids: &[u32]) -> Vec<u32> {
    const VACANT: u32 = u32::MAX;
    let bounds = |(least, most): (u32, u32), &id: &u32| (least.min(id), most.max(id));
    let (least, most) = ids.iter().fold((u32::MAX, 0), bounds);
    let cells = most.saturating_sub(least) as usize + 1;
    if cells > MOST_CELLS_PER_ID * ids.len() {
        let mut indices: Vec<u32> = (0..ids.len() as u32).collect();
        indices.par_sort_unstable_by_key(|&index| ids[index as usize]);
        return indices;
    }
    let mut table = vec![VACANT; cells];
    (0..).zip(ids).for_each(|(index, id)| table[(id - least) as usize] = index);
    table.retain(|&index| index != VACANT);
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_comparison_sort() {
        for (count, step) in [(0, 1), (1, 1), (64, 1), (65, 1), (1000, 3), (200, 977)] {
            // 7,919 is prime, so this is a permutation.
            let ids: Vec<u32> = (0..count).map(|n| 5 + n * 7919 % count * step).collect();
            let mut expected: Vec<u32> = (0..count).collect();
            expected.sort_by_key(|&index| ids[index as usize]);
            assert_eq!(argsort_distinct(&ids), expected);
        }
    }
}

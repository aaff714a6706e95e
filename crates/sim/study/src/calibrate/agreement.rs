//! Statistics of how well a model agrees with counts.

use serde::Serialize;
use statrs::statistics::{Data, Median, Statistics};

/// How well modelled flows agree with counted ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The squared correlation of the logarithms, with its sign; `None` if either does not vary.
    pub r2: Option<f64>,
    /// The median of the modelled flow over the counted one.
    pub median_ratio: f64,
    /// The share of the counts that the model is within 25% of.
    pub within_a_quarter: f64,
    /// The share that it is within a factor of two of.
    pub within_factor_two: f64,
    /// The share whose GEH is under 5.
    pub geh_under_five: f64,
}

/// The GEH statistic of a modelled and a counted hourly flow.
pub(crate) fn geh([modelled, counted]: [f64; 2]) -> f64 {
    (2.0 * (modelled - counted).powi(2) / (modelled + counted).max(f64::MIN_POSITIVE)).sqrt()
}

impl Agreement {
    /// That of pairs of a modelled and a counted hourly flow; `None` if there are none.
    pub(crate) fn of(pairs: &[[f64; 2]]) -> Option<Self> {
        // Adding 1 keeps a flow of zero finite.
        let logs = |side: usize| pairs.iter().map(move |pair| pair[side].ln_1p());
        let ratio = |&[modelled, counted]: &[f64; 2]| (modelled + 1.0) / (counted + 1.0);
        let share = |holds: &dyn Fn(&[f64; 2]) -> bool| {
            pairs.iter().filter(|it| holds(it)).count() as f64 / pairs.len() as f64
        };
        let correlation = logs(0).covariance(logs(1)) / logs(0).std_dev() / logs(1).std_dev();
        (!pairs.is_empty()).then(|| Self {
            r2: Some(correlation * correlation.abs()).filter(|it| it.is_finite()),
            median_ratio: Data::new(pairs.iter().map(ratio).collect::<Vec<_>>()).median(),
            within_a_quarter: share(&|it| (ratio(it) - 1.0).abs() <= 0.25),
            within_factor_two: share(&|it| (0.5..=2.0).contains(&ratio(it))),
            geh_under_five: share(&|&it| geh(it) < 5.0),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn geh_is_as_in_the_textbook() {
        // 2 × 200² / 2,000 is 40.
        assert_eq!(geh([1100.0, 900.0]), 40_f64.sqrt());
        assert_eq!(geh([0.0, 0.0]), 0.0);
    }

    #[test]
    fn a_model_that_is_three_times_too_high_correlates_but_does_not_agree() {
        let found = Agreement::of(&[[299.0, 99.0], [2999.0, 999.0], [1499.0, 499.0]]).unwrap();
        assert!((found.r2.unwrap() - 1.0).abs() < 1e-9 && found.median_ratio == 3.0);
        assert_eq!((found.within_factor_two, found.geh_under_five), (0.0, 0.0));
    }
}

//! Means with their confidence intervals, and percentiles.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A mean over runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The ends of the mean's 95% confidence interval; `None` for a single run.
    pub interval: Option<[f64; 2]>,
    /// The number of runs.
    pub runs: usize,
}

impl Estimate {
    /// Estimates the mean of `values`. Returns `None` if there are none.
    pub fn of(values: &[f64]) -> Option<Self> {
        let (mean, runs) = (mean(values.iter().copied())?, values.len());
        let interval = (runs > 1).then(|| {
            let variance =
                values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (runs - 1) as f64;
            let half = student(runs - 1) * (variance / runs as f64).sqrt();
            [mean - half, mean + half]
        });
        Some(Self { mean, interval, runs })
    }

    /// Whether the interval excludes zero.
    pub fn is_clear(&self) -> bool {
        self.interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0)
    }
}

/// Student's t for a two-sided 95% interval. `freedom`, the degrees of freedom, must be at least 1.
fn student(freedom: usize) -> f64 {
    StudentsT::new(0.0, 1.0, freedom as f64).expect("the freedom is positive").inverse_cdf(0.975)
}

/// Whether a figure is missing only when its value lies beyond the run's end. A mean over the other
/// runs would omit the slowest, so there is no mean unless every run has the figure.
pub(crate) fn is_censored(figure: &str) -> bool {
    figure.starts_with("clearance_s.")
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    (count > 0.0).then_some(sum / count)
}

pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values
}

/// The nearest-rank percentile of a `population`, of which `sorted` holds the smallest values.
/// `None` if it holds too few.
pub(crate) fn percentile(sorted: &[f64], population: usize, percent: usize) -> Option<f64> {
    sorted.get((population * percent).div_ceil(100).max(1) - 1).copied()
}

/// Events per second while the middle 60% of them happened. `times` must be sorted.
pub(crate) fn steady_flow(times: &[f64]) -> Option<f64> {
    let (first, last) = (times.len() / 5, times.len() * 4 / 5);
    let span = times.get(last)? - times[first];
    (span > 0.0).then(|| (last - first) as f64 / span)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_is_students_t_times_the_standard_error() {
        let [low, high] = Estimate::of(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap().interval.unwrap();
        assert!((low - 1.037).abs() < 1e-3 && (high - 4.963).abs() < 1e-3);
        // The usual table of t, and the normal quantile that it tends to.
        for (freedom, t) in [(1, 12.706), (2, 4.303), (11, 2.201), (20, 2.086), (99_999, 1.960)] {
            assert!((student(freedom) - t).abs() < 5e-4, "{freedom}: {}", student(freedom));
        }
        assert_eq!(Estimate::of(&[7.0]).unwrap().interval, None);
    }

    #[test]
    fn a_percentile_that_too_few_have_reached_is_unknown() {
        let times = [1.0, 2.0, 3.0];
        assert_eq!(
            [50, 75, 76].map(|percent| percentile(&times, 4, percent)),
            [Some(2.0), Some(3.0), None]
        );
    }
}

//! When the vehicles of a line set out, or the trains of a stop arrive.

const DAY: f64 = 86_400.0;
/// A time that is due later by less than this counts as due, in seconds. It allows for rounding.
const TOLERANCE: f64 = 1e-6;

/// An endless series of times, in seconds from the start of a run. They are numbered in order, and
/// number 0 is the first that is not before the start.
pub(crate) struct Schedule {
    /// The times of one period, in order, from the start on.
    times: Vec<f64>,
    period: f64,
}

impl Schedule {
    /// `first` must be less than the headway.
    pub fn regular(first: f64, headway: f64) -> Self {
        Self { times: vec![first], period: headway }
    }

    /// The same times each day. They and `start` are in seconds after midnight. Returns `None` if
    /// there are none.
    pub fn daily(times: &[u32], start: f64) -> Option<Self> {
        let mut times: Vec<f64> =
            times.iter().map(|&it| (f64::from(it) - start).rem_euclid(DAY)).collect();
        times.sort_by(f64::total_cmp);
        (!times.is_empty()).then_some(Self { times, period: DAY })
    }

    pub fn time(&self, number: i64) -> f64 {
        let count = self.times.len() as i64;
        self.times[number.rem_euclid(count) as usize]
            + number.div_euclid(count) as f64 * self.period
    }

    /// The number of the first time that is not before `time`.
    pub fn first_from(&self, time: f64) -> i64 {
        let time = time - TOLERANCE;
        let within = self.times.partition_point(|&it| it < time.rem_euclid(self.period));
        time.div_euclid(self.period) as i64 * self.times.len() as i64 + within as i64
    }

    /// The mean seconds between two times, in the hour after the start if they vary.
    pub fn headway(&self) -> f64 {
        const HOUR: f64 = 3600.0;
        if self.period < DAY { self.period } else { HOUR / self.first_from(HOUR) as f64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_daily_schedule_runs_through_midnight_in_both_directions() {
        let schedule = Schedule::daily(&[600, 85_800, 43_200], 85_800.0).unwrap();
        assert_eq!(
            [-1, 0, 1, 2, 3].map(|it| schedule.time(it)),
            [-42_600.0, 0.0, 1200.0, 43_800.0, DAY]
        );
        assert_eq!(
            [-50_000.0, 0.0, 0.1, 1200.0, DAY].map(|it| schedule.first_from(it)),
            [-1, 0, 1, 1, 3]
        );
        assert_eq!(schedule.headway(), 1800.0);
    }
}

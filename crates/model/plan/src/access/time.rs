//! Times of the week, by which access rules apply.

use serde::{Deserialize, Serialize};

/// A day of the week.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Weekday {
    Monday,
    Tuesday,
    /// The default: an ordinary working day.
    #[default]
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

impl Weekday {
    /// Every day, from Monday.
    pub const ALL: [Self; 7] = [
        Self::Monday,
        Self::Tuesday,
        Self::Wednesday,
        Self::Thursday,
        Self::Friday,
        Self::Saturday,
        Self::Sunday,
    ];

    /// The day that comes some days later.
    pub fn after(self, days: i64) -> Self {
        Self::ALL[(self as i64 + days.rem_euclid(7)) as usize % 7]
    }
}

/// A day of the week and a time of that day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WeekTime {
    day: Weekday,
    /// The hours since midnight, below 24.
    hour: f64,
}

impl WeekTime {
    /// Noon on a working day. Whatever has no clock, such as an export, applies the rules of this
    /// time.
    pub const USUAL: Self = Self { day: Weekday::Wednesday, hour: 12.0 };

    /// The time that is some hours after the start of `day`, which may be on a later day.
    pub fn new(day: Weekday, hours: f64) -> Self {
        Self { day: day.after(hours.div_euclid(24.0) as i64), hour: hours.rem_euclid(24.0) }
    }

    /// Like [`new`](Self::new), with the time in seconds.
    pub fn from_seconds(day: Weekday, seconds: f64) -> Self {
        Self::new(day, seconds / 3600.0)
    }

    /// The hours since midnight.
    pub fn hour(self) -> f64 {
        self.hour
    }

    /// Whether it falls within some hours on one of some days. No hours mean the whole day, and no
    /// days mean every day. Hours that span midnight belong to the day on which they begin.
    pub(super) fn is_within(self, days: &[Weekday], hours: Option<Hours>) -> bool {
        let began_yesterday = hours.is_some_and(|Hours(from, _)| self.hour < from);
        hours.is_none_or(|hours| hours.contains(self.hour))
            && (days.is_empty() || days.contains(&self.day.after(-i64::from(began_yesterday))))
    }
}

/// A daily period from one hour to another, each in hours since midnight. It spans midnight if it
/// ends before it begins.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hours(pub f64, pub f64);

impl Hours {
    /// Whether an hour of the day falls within it.
    pub fn contains(self, hour: f64) -> bool {
        let (Self(from, to), hour) = (self, hour.rem_euclid(24.0));
        if from <= to { (from..to).contains(&hour) } else { !(to..from).contains(&hour) }
    }
}

//! The kinds of place that trips run between, and how busy each is through the day.
//!
//! `docs/explanation/demand.md` says where the rates come from. Four factors on them were fitted to counted
//! streets. The shapes of the peaks are estimates.

use flaneur_plan::VenueKind;
use flaneur_plan::{WeekTime, Weekday};

use crate::Scenario;

/// What a door leads into, as far as demand goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Home,
    Shop,
    Restaurant,
    Office,
    School,
    Civic,
    Industry,
    Hotel,
    Sight,
    /// A park or a square. Its visitors stay a while, and then walk back.
    Park,
    Station,
    Subway,
    /// A bus or tram stop.
    Stop,
    /// A way off the map.
    Edge,
}

/// A value for each use.
pub(super) type ByUse = [f32; Use::ALL.len()];

/// A peak: its hour, its standard deviation in hours, and its share of the day's trips.
type Peak = (f64, f64, f64);

/// The peaks of the people who come into town, and of those who go back.
const COMMUTERS: [&[Peak]; 2] = [
    &[(8.4, 1.0, 0.42), (13.0, 4.0, 0.42), (17.5, 1.3, 0.16)],
    &[(8.0, 1.0, 0.16), (14.0, 4.0, 0.42), (17.5, 1.2, 0.42)],
];

impl Use {
    /// Every use, in the order of the variants.
    pub(crate) const ALL: [Self; 14] = [
        Self::Home,
        Self::Shop,
        Self::Restaurant,
        Self::Office,
        Self::School,
        Self::Civic,
        Self::Industry,
        Self::Hotel,
        Self::Sight,
        Self::Park,
        Self::Station,
        Self::Subway,
        Self::Stop,
        Self::Edge,
    ];

    pub(super) fn of_venue(kind: VenueKind) -> Self {
        match kind {
            VenueKind::Restaurant => Self::Restaurant,
            VenueKind::Office => Self::Office,
            VenueKind::School => Self::School,
            VenueKind::Hotel => Self::Hotel,
            VenueKind::Sight => Self::Sight,
            VenueKind::Civic => Self::Civic,
            VenueKind::Station => Self::Station,
            _ => Self::Shop,
        }
    }

    /// Its name in a scenario.
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(super) fn is_rail(self) -> bool {
        matches!(self, Self::Station | Self::Subway)
    }

    /// Whether people pass through it on their way to somewhere else.
    pub(super) fn is_gateway(self) -> bool {
        self.is_rail() || matches!(self, Self::Stop | Self::Edge)
    }

    /// The people who leave in a day for each unit of size, where nearly everybody walks. A gateway
    /// has these and its share of the trips round it.
    pub(super) fn trips_a_day(self) -> f32 {
        let fitted = match self {
            _ if self.is_gateway() => 1.0,
            Self::Shop => 2.3,
            Self::Restaurant => 1.7,
            Self::Office => 0.65,
            _ => 1.3,
        };
        let unfitted = match self {
            Self::Home => 4.0,
            Self::Shop => 110.0,
            Self::Restaurant => 90.0,
            Self::Office => 10.0,
            Self::School => 14.0,
            Self::Civic => 10.0,
            Self::Industry => 2.0,
            Self::Hotel => 8.0,
            Self::Sight => 15.0,
            Self::Park => 0.5,
            Self::Station => 20.0,
            Self::Subway => 300.0,
            Self::Stop => 20.0,
            Self::Edge => 50.0,
        };
        fitted * unfitted
    }

    /// The peaks of leaving and of arriving.
    fn peaks(self) -> [&'static [Peak]; 2] {
        match self {
            Self::Home => {
                [&[(7.9, 0.9, 0.42), (14.0, 4.0, 0.58)], &[(17.8, 1.4, 0.45), (16.0, 4.0, 0.55)]]
            }
            Self::Shop => [
                &[(8.7, 1.0, 0.06), (13.0, 1.9, 0.52), (17.4, 1.7, 0.42)],
                &[(8.5, 1.0, 0.08), (12.7, 1.9, 0.52), (17.1, 1.7, 0.4)],
            ],
            Self::Restaurant => [
                &[(8.8, 1.2, 0.12), (13.2, 1.2, 0.42), (19.7, 2.2, 0.46)],
                &[(8.5, 1.2, 0.12), (12.5, 1.2, 0.42), (18.4, 2.0, 0.46)],
            ],
            Self::Office => [
                &[(12.5, 0.8, 0.27), (13.5, 3.0, 0.25), (17.4, 0.9, 0.48)],
                &[(8.6, 0.8, 0.48), (12.5, 3.0, 0.25), (13.2, 0.8, 0.27)],
            ],
            Self::School => {
                [&[(12.5, 1.5, 0.3), (15.2, 0.8, 0.7)], &[(8.0, 0.4, 0.75), (12.0, 2.0, 0.25)]]
            }
            Self::Civic | Self::Sight => [&[(14.5, 3.0, 1.0)], &[(13.0, 3.0, 1.0)]],
            Self::Industry => {
                [&[(12.0, 2.0, 0.2), (16.0, 1.2, 0.8)], &[(7.0, 0.8, 0.8), (13.0, 2.0, 0.2)]]
            }
            Self::Hotel => {
                [&[(9.5, 1.5, 0.45), (16.0, 3.5, 0.55)], &[(14.5, 3.5, 0.55), (20.0, 2.0, 0.45)]]
            }
            Self::Park => [&[], &[(12.8, 1.2, 0.35), (15.5, 3.0, 0.65)]],
            Self::Station | Self::Subway | Self::Stop => COMMUTERS,
            Self::Edge => [&[(8.4, 1.0, 0.14), (13.0, 2.2, 0.48), (17.6, 1.9, 0.38)]; 2],
        }
    }
}

/// When the trips of each use are made, and how many if the scenario says so.
pub(super) struct DailyPatterns([Pattern; Use::ALL.len()]);

struct Pattern {
    /// The trips a day for each unit of size, if the scenario states them.
    stated_trips: Option<f32>,
    /// The share of a day's departures, and of its arrivals, in each hour.
    shares: [[f32; 24]; 2],
}

impl DailyPatterns {
    pub(super) fn new(scenario: &Scenario) -> Self {
        Self(Use::ALL.map(|used| {
            let own = scenario.daily.as_ref().and_then(|daily| daily.functions.get(&used.name()));
            let (own, [leaving, arriving]) = (own.cloned().unwrap_or_default(), used.peaks());
            // A park's visitors leave it as a part of the trip that brought them.
            let leaving = (own.leaving.filter(|_| used != Use::Park), leaving);
            let shares = [leaving, (own.arriving, arriving)].map(|(own_hours, peaks)| {
                let hours = own_hours.unwrap_or_else(|| by_hour(peaks));
                let sum = hours.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                std::array::from_fn(|hour| hours.get(hour).map_or(0.0, |it| it / sum) as f32)
            });
            Pattern { stated_trips: own.trips.map(|it| it as f32), shares }
        }))
    }

    /// The persons/h who leave a door, and who arrive at it.
    pub(super) fn rates(&self, door: &super::doors::Entrance, hour: HourOfWeek) -> [f32; 2] {
        /// The share of a weekday's trips to work and school that is made at the weekend.
        const WEEKEND: f32 = 0.15;
        let Pattern { stated_trips, shares } = &self.0[door.used as usize];
        let is_resting =
            hour.is_weekend() && matches!(door.used, Use::Office | Use::School | Use::Industry);
        let usual = door.usual_trips * if is_resting { WEEKEND } else { 1.0 };
        let trips = stated_trips.map_or(usual, |trips| trips * door.size);
        shares.map(|hours| trips * hours[hour.of_day])
    }
}

/// An hour of a weekday or of the weekend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HourOfWeek {
    /// From 0 to 23.
    pub of_day: usize,
    pub day: Weekday,
}

impl HourOfWeek {
    /// The hour that a scenario has reached some seconds after its start.
    pub(crate) fn of(scenario: &Scenario, seconds: f64) -> Self {
        let hours = ((scenario.start_of_day() + seconds) / 3600.0) as usize;
        Self { of_day: hours % 24, day: scenario.day.after(hours as i64 / 24) }
    }

    fn is_weekend(self) -> bool {
        matches!(self.day, Weekday::Saturday | Weekday::Sunday)
    }

    /// Its first and its last minute.
    pub(super) fn ends(self) -> [WeekTime; 2] {
        [0.0, 59.0 / 60.0].map(|past| WeekTime::new(self.day, self.of_day as f64 + past))
    }
}

fn by_hour(peaks: &[Peak]) -> Vec<f64> {
    /// The share of a day's trips that is made in any hour, also at night.
    const ALWAYS: f64 = 0.002;
    let at = |hour: u8| {
        let peak = |&(middle, width, share): &Peak| {
            let deviation = (f64::from(hour) + 0.5 - middle) / width;
            let height = (-0.5 * deviation * deviation).exp() / std::f64::consts::TAU.sqrt();
            share * (ALWAYS + height / width)
        };
        peaks.iter().map(peak).sum::<f64>()
    };
    (0..24).map(at).collect()
}

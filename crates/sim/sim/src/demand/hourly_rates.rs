//! How many people leave and enter each kind of place, hour by hour.
//!
//! The built-in figures are guesses of the right order. They are not calibrated to any town.

use flaneur_plan::BuildingFunction;

use crate::Scenario;

/// What a door leads into, as far as demand goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Home,
    Shop,
    Office,
    School,
    Civic,
    Industry,
    Station,
    Subway,
    /// A way off the map.
    Edge,
}

/// A peak: its hour, its standard deviation in hours, and its share of the day's trips.
type Peak = (f64, f64, f64);

/// The peaks of places that commuters pass in both directions.
const MORNING_AND_EVENING: &[Peak] = &[(8.0, 1.0, 0.28), (13.0, 4.0, 0.42), (17.3, 1.3, 0.3)];

impl Use {
    /// Every use, in the order of the variants.
    pub(crate) const ALL: [Self; 9] = [
        Self::Home,
        Self::Shop,
        Self::Office,
        Self::School,
        Self::Civic,
        Self::Industry,
        Self::Station,
        Self::Subway,
        Self::Edge,
    ];

    /// `None` for a building that nobody goes into.
    pub(crate) fn of(function: BuildingFunction) -> Option<Self> {
        Some(match function {
            BuildingFunction::Outbuilding => return None,
            BuildingFunction::Shop => Self::Shop,
            BuildingFunction::Office => Self::Office,
            BuildingFunction::School => Self::School,
            BuildingFunction::Civic | BuildingFunction::Worship => Self::Civic,
            BuildingFunction::Industry => Self::Industry,
            BuildingFunction::Station => Self::Station,
            _ => Self::Home,
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Home => "home",
            Self::Shop => "shop",
            Self::Office => "office",
            Self::School => "school",
            Self::Civic => "civic",
            Self::Industry => "industry",
            Self::Station => "station",
            Self::Subway => "subway",
            Self::Edge => "edge",
        }
    }

    /// The default trips a day for each unit of size, and the peaks of leaving and of arriving.
    fn usual(self) -> (f64, &'static [Peak], &'static [Peak]) {
        match self {
            Self::Home => (
                3.0,
                &[(7.8, 0.9, 0.42), (14.0, 4.0, 0.58)],
                &[(17.6, 1.4, 0.45), (16.0, 4.0, 0.55)],
            ),
            Self::Shop => {
                (12.0, &[(13.0, 2.2, 0.5), (17.5, 1.8, 0.5)], &[(12.5, 2.2, 0.5), (17.0, 1.8, 0.5)])
            }
            Self::Office => {
                (6.0, &[(12.2, 1.5, 0.4), (17.2, 1.0, 0.6)], &[(8.4, 0.8, 0.6), (13.0, 1.5, 0.4)])
            }
            Self::School => (
                10.0,
                &[(12.5, 1.5, 0.3), (15.2, 0.8, 0.7)],
                &[(8.0, 0.4, 0.75), (12.0, 2.0, 0.25)],
            ),
            Self::Civic => (5.0, &[(14.5, 3.0, 1.0)], &[(13.0, 3.0, 1.0)]),
            Self::Industry => {
                (1.0, &[(12.0, 2.0, 0.2), (16.0, 1.2, 0.8)], &[(7.0, 0.8, 0.8), (13.0, 2.0, 0.2)])
            }
            Self::Station => (40.0, MORNING_AND_EVENING, MORNING_AND_EVENING),
            Self::Subway => (1500.0, MORNING_AND_EVENING, MORNING_AND_EVENING),
            Self::Edge => (100.0, MORNING_AND_EVENING, MORNING_AND_EVENING),
        }
    }
}

/// For each use and hour: the people who leave, and who arrive, for each unit of size.
pub(super) struct HourlyRates([[[f32; 24]; 2]; Use::ALL.len()]);

impl HourlyRates {
    pub(super) fn new(scenario: &Scenario) -> Self {
        Self(Use::ALL.map(|it| {
            let own = scenario.daily.as_ref().and_then(|daily| daily.functions.get(it.name()));
            let own = own.cloned().unwrap_or_default();
            let (trips, leaving, arriving) = it.usual();
            [(own.leaving, leaving), (own.arriving, arriving)].map(|(own_hours, peaks)| {
                let hours = own_hours.unwrap_or_else(|| by_hour(peaks));
                let scale =
                    own.trips.unwrap_or(trips) / hours.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                std::array::from_fn(|hour| {
                    hours.get(hour).map_or(0.0, |weight| weight * scale) as f32
                })
            })
        }))
    }

    /// The rates of leaving and of arriving in an hour of the day, for each unit of size.
    pub(super) fn at(&self, it: Use, hour: usize) -> [f32; 2] {
        self.0[it as usize].map(|hours| hours[hour])
    }
}

fn by_hour(peaks: &[Peak]) -> Vec<f64> {
    /// The share of a day's trips that is made in any hour, also at night.
    const ALWAYS: f64 = 0.002;
    let at = |hour: u8| {
        let peak = |&(middle, width, share): &Peak| {
            let deviation = (f64::from(hour) + 0.5 - middle) / width;
            share * (-0.5 * deviation * deviation).exp() / (width * std::f64::consts::TAU.sqrt())
        };
        ALWAYS + peaks.iter().map(peak).sum::<f64>()
    };
    (0..24).map(at).collect()
}

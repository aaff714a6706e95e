//! Why people walk between two kinds of place, and how far they go for it.

use std::sync::LazyLock;

use super::uses::{ByUse, Use};

#[derive(Clone, Copy)]
enum Purpose {
    /// Between home and a place of work or a school.
    Commute,
    /// To or from a shop.
    Shopping,
    /// To or from a restaurant, as for lunch.
    Meal,
    /// To or from a sight, a park or a public building.
    Leisure,
    /// To or from a station.
    Train,
    /// To or from a bus or tram stop.
    Bus,
    /// To or from somewhere beyond the map.
    Beyond,
    /// Visits, meetings and all other trips.
    Errand,
}

impl Purpose {
    /// The purpose of the trips between two uses, in either direction.
    fn between(pair: [Use; 2]) -> Self {
        let has = |uses: &[Use]| pair.iter().any(|it| uses.contains(it));
        if pair.iter().all(|it| it.is_gateway()) {
            Self::Errand
        } else if has(&[Use::Edge]) {
            Self::Beyond
        } else if has(&[Use::Station, Use::Subway]) {
            Self::Train
        } else if has(&[Use::Stop]) {
            Self::Bus
        } else if has(&[Use::Sight, Use::Park, Use::Civic]) {
            Self::Leisure
        } else if has(&[Use::Restaurant]) {
            Self::Meal
        } else if has(&[Use::Shop]) {
            Self::Shopping
        } else if has(&[Use::Home]) && has(&[Use::Office, Use::Industry, Use::School]) {
            Self::Commute
        } else {
            Self::Errand
        }
    }

    /// Its weight against the other purposes, and the distance in metres over which that falls by
    /// a factor of e. They are estimates.
    fn weight_and_range(self) -> (f32, f32) {
        match self {
            Self::Commute => (0.5, 800.0),
            Self::Shopping => (1.0, 400.0),
            Self::Meal => (1.0, 350.0),
            Self::Leisure => (0.7, 575.0),
            Self::Train => (1.5, 575.0),
            Self::Bus => (1.5, 230.0),
            Self::Beyond => (1.0, 460.0),
            Self::Errand => (0.1, 460.0),
        }
    }
}

/// The deterrence function of the gravity model: the weight of each use as the other end of a trip,
/// at a walking distance in metres.
#[inline]
pub(super) fn deterrence(own: Use, metres: u16) -> &'static ByUse {
    /// The step of the table, in metres.
    const STEP: usize = 32;
    /// The number of steps. Longer distances count as the last.
    const STEPS: usize = 80;
    /// Trips much shorter than this many metres are rare.
    const NEXT_DOOR: f32 = 60.0;
    static TABLE: LazyLock<Vec<[ByUse; STEPS]>> = LazyLock::new(|| {
        let row = |own: Use, step: usize| {
            let metres = (step as f32 + 0.5) * STEP as f32;
            Use::ALL.map(|other| {
                let (weight, range) = Purpose::between([own, other]).weight_and_range();
                weight * (-metres / range).exp() * metres / (metres + NEXT_DOOR)
            })
        };
        Use::ALL.iter().map(|&own| std::array::from_fn(|step| row(own, step))).collect()
    });
    &TABLE[own as usize][(usize::from(metres) / STEP).min(STEPS - 1)]
}

//! The classes by which maps colour a quantity, in reports and in the editor alike.

use crate::LevelOfService;
use crate::page::round_step;

/// From little to much.
const AMOUNT_COLOURS: [[u8; 3]; 6] =
    [[214, 228, 240], [158, 196, 225], [98, 155, 205], [78, 104, 180], [92, 56, 148], [60, 10, 80]];
/// The diverging colours, from a large decrease to a large increase.
pub(crate) const CHANGE_COLOURS: [[u8; 3]; 6] = [
    [33, 102, 172],
    [103, 169, 207],
    [190, 218, 234],
    [253, 210, 180],
    [239, 138, 98],
    [178, 24, 43],
];

/// A range of values that share a colour.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColourClass {
    /// Its value that is nearest to zero.
    pub limit: f64,
    /// In sRGB.
    pub colour: [u8; 3],
    /// Its rank away from zero, from 1.
    pub weight: usize,
    /// Its text in a legend.
    pub label: String,
}

/// Classes from the lowest values to the highest.
#[derive(Clone, Debug, PartialEq)]
pub struct ColourScale(Vec<ColourClass>);

impl ColourScale {
    /// For amounts from 1 to `most`.
    pub fn of_amounts(most: f64) -> Self {
        let mut limits =
            [0.0, 0.01, 0.03, 0.08, 0.2, 0.45].map(|share| (share * most).ceil().max(1.0)).to_vec();
        limits.dedup();
        let classes = (1..).zip(limits).zip(AMOUNT_COLOURS);
        Self(
            classes
                .map(|((weight, limit), colour)| ColourClass {
                    limit,
                    colour,
                    weight,
                    label: format!("from {limit}"),
                })
                .collect(),
        )
    }

    /// For densities in persons/m²: Fruin's levels of service.
    pub fn of_densities() -> Self {
        let levels =
            (1..).zip(LevelOfService::ALL).zip([0.0].into_iter().chain(LevelOfService::LIMITS));
        Self(
            levels
                .map(|((weight, it), limit)| ColourClass {
                    limit,
                    colour: it.colour(),
                    weight,
                    label: format!("{it:?} from {limit}"),
                })
                .collect(),
        )
    }

    /// For some changes, up and down. The smallest have no class.
    pub fn of_changes(changes: impl Iterator<Item = f64>) -> Self {
        let least =
            round_step(changes.fold(0.0_f64, |most, it| most.max(it.abs())) / 20.0).max(1.0);
        let classes = [(-8.0, 3), (-3.0, 2), (-1.0, 1), (1.0, 1), (3.0, 2), (8.0, 3)]
            .into_iter()
            .zip(CHANGE_COLOURS);
        Self(
            classes
                .map(|((factor, weight), colour)| ColourClass {
                    limit: factor * least,
                    colour,
                    weight,
                    label: format!("{:+}", factor * least),
                })
                .collect(),
        )
    }

    /// The class of a value, unless it is too near zero for any.
    pub fn class(&self, value: f64) -> Option<&ColourClass> {
        match value < 0.0 {
            true => self.0.iter().find(|it| it.limit < 0.0 && value <= it.limit),
            false => self.0.iter().rfind(|it| it.limit >= 0.0 && value >= it.limit),
        }
    }

    /// The colour and the label of each class.
    pub fn legend(&self) -> impl Iterator<Item = ([u8; 3], String)> + '_ {
        self.0.iter().map(|it| (it.colour, it.label.clone()))
    }
}

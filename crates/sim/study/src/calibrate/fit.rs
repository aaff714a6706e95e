//! Finds the factors with which the assigned flows match the counts.
//!
//! A trip's factor is that of its hour times those of the cells at its two ends. Their logarithms
//! have a Gaussian prior, which is a sum of fields at three scales. So a count that is too low
//! raises its whole quarter a little, its street more, and the other hours in part. One more term
//! sets the contrast between busy and quiet places, which all counts inform. The factors that are most
//! probable, given the counts, are found by L-BFGS.

use argmin::core::{
    CostFunction, Error, Executor, Gradient, OptimizationResult, State, TerminationReason,
};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use flaneur_sim::scenario::Factors;
use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

/// The parts of a day.
const PARTS: usize = 4;
/// The prior standard deviation of the logarithm of the whole city's factor.
const LEVEL_SD: f64 = 1.5;
/// That of each part of the day, on top of it.
const PART_SD: f64 = 0.3;
/// That of each hour, on top of both.
const HOUR_SD: f64 = 0.2;
/// The spacing of the nodes of each field in metres, and its prior standard deviation.
const FIELDS: [(f64, f64); 3] = [(600.0, 0.3), (200.0, 0.4), (Factors::CELL, 0.75)];
/// The share of a field's deviation by which it differs between the parts of the day.
const PART_SHARE: f64 = 0.6;
/// The bound that the logarithm of a cell's factor approaches. Without it, a site that few trips
/// pass would flood the streets round it.
const LOG_LIMIT: f64 = 3.5;
/// The relative error of a large count and of its assigned flow.
const COUNT_ERROR: f64 = 0.06;
/// A count that is off by more than about this many standard errors pulls no harder for that.
const OUTLIER: f64 = 2.5;
/// The prior standard deviation of the contrast: the power of a cell's traffic that its factor has.
const CONTRAST_SD: f64 = 0.15;
/// The index of the contrast among the parameters. The city's, the parts' and the hours' come first.
const CONTRAST: usize = 1 + PARTS + 24;
/// The index of the fields' first node. A node has a parameter for the day, and one for each part.
const FIRST_NODE: usize = CONTRAST + 1 + PARTS;

/// The trips between two cells that add to a count in one hour.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    pub cells: [u32; 2],
    pub hour: u8,
    pub trips: f32,
}

/// A count, and the demand that is assigned to it.
pub(super) struct Observation {
    pub count: f64,
    /// The trips that no factor changes.
    pub fixed: f64,
    pub flows: Vec<Flow>,
}

/// The prior of the factors: how each cell's factor depends on the parameters.
pub(super) struct Prior {
    /// For each cell: the nodes of the fields round it, each with its weight.
    nodes_of_cell: Vec<Vec<(usize, f64)>>,
    parameter_count: usize,
}

/// A factor for each hour, and for each cell in each part of the day.
pub(super) struct Solution {
    pub hours: [f64; 24],
    pub cells: Vec<[f64; PARTS]>,
}

impl Solution {
    fn trips(&self, &Flow { cells: [from, to], hour, trips }: &Flow) -> f64 {
        let (hour, part) = (usize::from(hour), Factors::part_of_day(hour.into()));
        let of_cells = self.cells[from as usize][part] * self.cells[to as usize][part];
        f64::from(trips) * self.hours[hour] * of_cells
    }

    /// What the model gives for a count with these factors.
    pub(super) fn predict(&self, observation: &Observation) -> f64 {
        observation.fixed + observation.flows.iter().map(|flow| self.trips(flow)).sum::<f64>()
    }
}

impl Prior {
    /// `through` holds the number of sampled trips that pass through each of the cells.
    pub(super) fn new(cells: &[IVec2], through: &[u32]) -> Self {
        /// A cell counts as having at least this share of the mean number of trips.
        const QUIETEST: f64 = 0.05;
        let mean_trips = through.iter().copied().map(f64::from).sum::<f64>() / cells.len() as f64;
        let busyness = |trips: u32| (QUIETEST + f64::from(trips) / mean_trips.max(1.0)).ln();
        let mut numbers: FxHashMap<(usize, IVec2), usize> = FxHashMap::default();
        let mut nodes_round = |(&cell, &trips): (&IVec2, &u32)| {
            let mut nodes = vec![(CONTRAST, CONTRAST_SD * busyness(trips))];
            for (field, (spacing, sd)) in FIELDS.into_iter().enumerate() {
                let at = cell.as_dvec2() * Factors::CELL / spacing;
                for corner in
                    [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|it| at.floor() + it)
                {
                    let weight = (1.0 - (at - corner).abs()).element_product();
                    if weight > 0.0 {
                        let next = numbers.len();
                        let node = *numbers.entry((field, corner.as_ivec2())).or_insert(next);
                        nodes.push((FIRST_NODE + node * (1 + PARTS), sd * weight));
                    }
                }
            }
            nodes
        };
        let nodes_of_cell = cells.iter().zip(through).map(&mut nodes_round).collect();
        Self { nodes_of_cell, parameter_count: FIRST_NODE + numbers.len() * (1 + PARTS) }
    }

    /// The factors that are all 1.
    pub(super) fn mean(&self) -> Solution {
        self.solution(&vec![0.0; self.parameter_count])
    }

    /// The factors for parameters that are standard normal under the prior.
    fn solution(&self, parameters: &[f64]) -> Solution {
        let of_hour = |hour: usize| {
            let part = parameters[1 + Factors::part_of_day(hour)];
            (LEVEL_SD * parameters[0] + PART_SD * part + HOUR_SD * parameters[1 + PARTS + hour])
                .min(30.0)
                .exp()
        };
        let of_cell = |nodes: &Vec<(usize, f64)>| {
            std::array::from_fn(|part| {
                let term = |&(node, weight): &(usize, f64)| {
                    weight * (parameters[node] + PART_SHARE * parameters[node + 1 + part])
                };
                (LOG_LIMIT * (nodes.iter().map(term).sum::<f64>() / LOG_LIMIT).tanh()).exp()
            })
        };
        Solution {
            hours: std::array::from_fn(of_hour),
            cells: self.nodes_of_cell.iter().map(of_cell).collect(),
        }
    }

    /// The most probable factors, given some counts.
    pub(super) fn fit(&self, observations: &[&Observation]) -> Solution {
        /// The number of earlier steps from which L-BFGS estimates the curvature.
        const HISTORY: usize = 10;
        /// The most steps.
        const STEPS: u64 = 300;
        /// The search ends when a step gains less than this.
        const TOLERANCE: f64 = 1e-4;
        /// The most searches. One that ends in a failed line search is begun again from its best.
        const SEARCHES: usize = 5;
        let search = |start: Vec<f64>| {
            let solver =
                LBFGS::new(MoreThuenteLineSearch::new(), HISTORY).with_tolerance_cost(TOLERANCE)?;
            let executor = Executor::new(Posterior { prior: self, observations }, solver);
            executor.configure(|state| state.param(start).max_iters(STEPS)).run()
        };
        let mut best = vec![0.0; self.parameter_count];
        for _ in 0..SEARCHES {
            let Ok(OptimizationResult { state, .. }) = search(best.clone()) else { break };
            let has_failed =
                matches!(state.get_termination_reason(), Some(TerminationReason::SolverExit(_)));
            best = state.best_param.unwrap_or(best);
            if !has_failed {
                break;
            }
        }
        self.solution(&best)
    }
}

/// The negative logarithm of the posterior probability of the parameters.
struct Posterior<'a> {
    prior: &'a Prior,
    observations: &'a [&'a Observation],
}

/// The pseudo-Huber loss of a prediction, and its derivative.
fn loss(predicted: f64, count: f64) -> (f64, f64) {
    // Counts scatter as Poisson variables do. Adding 1 keeps a count of zero finite.
    let error = (COUNT_ERROR.powi(2) + 1.0 / (count + 1.0)).sqrt();
    let score = ((predicted + 1.0) / (count + 1.0)).ln() / error;
    let root = (1.0 + (score / OUTLIER).powi(2)).sqrt();
    (OUTLIER.powi(2) * (root - 1.0), score / root / error / (predicted + 1.0))
}

impl CostFunction for Posterior<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, parameters: &Vec<f64>) -> Result<f64, Error> {
        let solution = self.prior.solution(parameters);
        let misfit = self.observations.iter().map(|it| loss(solution.predict(it), it.count).0);
        Ok(misfit.sum::<f64>() + parameters.iter().map(|it| it * it / 2.0).sum::<f64>())
    }
}

impl Gradient for Posterior<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, parameters: &Vec<f64>) -> Result<Vec<f64>, Error> {
        let solution = self.prior.solution(parameters);
        // The derivatives by the logarithm of each factor.
        let (mut by_hour, mut by_cell) = ([0.0; 24], vec![[0.0; PARTS]; solution.cells.len()]);
        for observation in self.observations {
            let (_, slope) = loss(solution.predict(observation), observation.count);
            for flow in &observation.flows {
                let (change, part) =
                    (slope * solution.trips(flow), Factors::part_of_day(flow.hour.into()));
                by_hour[usize::from(flow.hour)] += change;
                flow.cells.iter().for_each(|&cell| by_cell[cell as usize][part] += change);
            }
        }
        for (change, factor) in
            by_cell.as_flattened_mut().iter_mut().zip(solution.cells.as_flattened())
        {
            *change *= 1.0 - (factor.ln() / LOG_LIMIT).powi(2);
        }
        let mut gradient = parameters.clone();
        for (hour, change) in by_hour.into_iter().enumerate() {
            gradient[0] += LEVEL_SD * change;
            gradient[1 + Factors::part_of_day(hour)] += PART_SD * change;
            gradient[1 + PARTS + hour] += HOUR_SD * change;
        }
        for (nodes, changes) in self.prior.nodes_of_cell.iter().zip(by_cell) {
            for (&(node, weight), (part, change)) in nodes
                .iter()
                .flat_map(|node| changes.into_iter().enumerate().map(move |it| (node, it)))
            {
                gradient[node] += weight * change;
                gradient[node + 1 + part] += weight * PART_SHARE * change;
            }
        }
        Ok(gradient)
    }
}

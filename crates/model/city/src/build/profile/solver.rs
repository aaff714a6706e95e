//! Minimises a sum of squares and of hinges, each of a linear form in a few variables.
//!
//! A hinge costs `weight × max(0, form)`. It is a soft constraint that holds exactly unless it would
//! take more than its weight to hold it, so conflicting constraints give way in the order of their
//! weights and every problem has a solution.
//!
//! The method is primal-dual interior point. Each hinge's slack and dual variables are eliminated by
//! hand, so that a step needs one sparse factorisation with a row for each variable only.

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::cholesky::SparseSystem;
use crate::components::least_members;

/// The barrier parameter at the start. It is of the order of the greatest usual weight.
const FIRST_BARRIER: f64 = 1e4;
/// The barrier parameter at the end. A hinge of unit weight is then within this distance of exact.
const LAST_BARRIER: f64 = 1e-4;
/// The search ends only once a step moves no variable by more than this.
const LAST_STEP: f64 = 0.01;
/// The greatest number of steps. Real maps take about 25.
const MAX_STEPS: usize = 200;
/// A step may take this share of the hinges beyond their bounds, and those are clipped. Stopping at
/// the first bound takes three times as many steps.
const CLIPPED_SHARE: f64 = 0.02;
/// After this many steps no hinge is clipped, which is slower but certain to converge.
const BOLD_STEPS: usize = 50;
/// A slack or dual variable keeps at least this share of its distance from a bound in a step.
const KEPT_SHARE: f64 = 0.05;

/// A constant plus a weighted sum of variables.
#[derive(Clone, Debug, Default)]
pub(super) struct Form {
    terms: SmallVec<[(u32, f64); 3]>,
    constant: f64,
}

impl Form {
    pub fn of(variable: usize) -> Self {
        Self::default().plus(variable, 1.0)
    }

    pub fn plus(mut self, variable: usize, factor: f64) -> Self {
        match self.terms.iter_mut().find(|term| term.0 == variable as u32) {
            Some(term) => term.1 += factor,
            None => self.terms.push((variable as u32, factor)),
        }
        self
    }

    pub fn minus(self, other: &Self) -> Self {
        let sum = other.terms.iter().fold(self, |sum, &(it, by)| sum.plus(it as usize, -by));
        sum.shifted(-other.constant)
    }

    pub fn shifted(self, by: f64) -> Self {
        Self { constant: self.constant + by, ..self }
    }

    /// The weighted sum, without the constant.
    fn dot(&self, values: &[f64]) -> f64 {
        self.terms.iter().map(|&(variable, factor)| factor * values[variable as usize]).sum()
    }

    /// The variables of each product in the form's square, the lesser first, with its factor.
    fn products(&self) -> impl Iterator<Item = ([u32; 2], f64)> + '_ {
        let pairs = self.terms.iter().flat_map(|a| self.terms.iter().map(move |b| (a, b)));
        pairs.filter(|(a, b)| a.0 <= b.0).map(|(a, b)| ([a.0, b.0], a.1 * b.1))
    }
}

/// The cost of one form.
#[derive(Clone, Debug)]
struct Cost {
    form: Form,
    /// The weight of its square.
    square: f64,
    hinges: SmallVec<[Hinge; 2]>,
}

/// Costs `weight × max(0, excess)`, where the excess is `sign × (form − limit)`.
#[derive(Clone, Copy, Debug, Default)]
struct Hinge {
    sign: f64,
    limit: f64,
    weight: f64,
    /// The slack variables, which are positive and whose difference is the excess.
    over: f64,
    under: f64,
    /// The dual variable, between zero and the weight.
    force: f64,
}

impl Hinge {
    /// Puts the slack and dual variables on the central path.
    fn centre(&mut self, value: f64, barrier: f64) {
        let pull = self.sign * (value - self.limit) * self.weight;
        let root = pull.hypot(2.0 * barrier);
        let slack = |pull: f64| {
            // The two branches are equal, but each avoids the cancellation in the other.
            let sum =
                if pull > 0.0 { root + pull } else { 4.0 * barrier * barrier / (root - pull) };
            (2.0 * barrier + sum) / (2.0 * self.weight)
        };
        (self.over, self.under) = (slack(pull), slack(-pull));
        self.force = barrier / self.under;
    }

    /// The change of the force in a Newton step, as its rate per unit of excess and its constant.
    fn linearised(&self, barrier: f64) -> (f64, f64) {
        let [to_spare, to_force] = [self.weight - self.force, self.force].map(f64::recip);
        let stiffness = (self.over * to_spare + self.under * to_force).recip();
        (stiffness, stiffness * (self.over - self.under - barrier * (to_spare - to_force)))
    }

    /// The Newton step of the force and the two slacks, given that of the form.
    fn step(&self, change: f64, barrier: f64) -> [f64; 3] {
        let (stiffness, constant) = self.linearised(barrier);
        let force = stiffness * self.sign * change + constant;
        let over = (barrier + self.over * force) / (self.weight - self.force) - self.over;
        [force, over, (barrier - self.under * force) / self.force - self.under]
    }

    /// The inverse of the longest multiple of a step that keeps all variables within their bounds.
    fn tightness(&self, [force, over, under]: [f64; 3]) -> f64 {
        let of_force = (force / (self.weight - self.force)).max(-force / self.force);
        of_force.max(-over / self.over).max(-under / self.under)
    }

    /// Takes a step, as far as the bounds allow. The slacks keep the difference that it gives them.
    fn advance(&mut self, [force, over, under]: [f64; 3]) {
        let most = 1.0 - KEPT_SHARE;
        self.force += force.clamp(-most * self.force, most * (self.weight - self.force));
        let shift = (-most * self.over - over).max(-most * self.under - under).max(0.0);
        (self.over, self.under) = (self.over + over + shift, self.under + under + shift);
    }

    fn complementarity(&self) -> f64 {
        (self.over * (self.weight - self.force)).midpoint(self.under * self.force)
    }
}

/// A sum of costs.
#[derive(Default)]
pub(super) struct Objective(Vec<Cost>);

impl FromIterator<Self> for Objective {
    fn from_iter<T: IntoIterator<Item = Self>>(parts: T) -> Self {
        let parts: Vec<Self> = parts.into_iter().collect();
        let mut costs = Vec::with_capacity(parts.iter().map(|part| part.0.len()).sum());
        parts.into_iter().for_each(|part| costs.extend(part.0));
        Self(costs)
    }
}

impl Objective {
    /// Adds `weight × form²`.
    pub fn add_square(&mut self, form: Form, weight: f64) {
        self.0.push(Cost { form, square: weight, hinges: SmallVec::new() });
    }

    /// Adds a cost for each unit by which a form is below the first limit or above the second. Each
    /// limit has its own weight, which may be zero.
    pub fn add_limits(&mut self, form: Form, limits: [f64; 2], weights: [f64; 2]) {
        let hinge = |side: usize| Hinge {
            sign: [-1.0, 1.0][side],
            limit: limits[side],
            weight: weights[side],
            ..Hinge::default()
        };
        let hinges = (0..2).filter(|&side| weights[side] > 0.0).map(hinge).collect();
        self.0.push(Cost { form, square: 0.0, hinges });
    }

    /// Adds a cost for each unit by which a form differs from `value`.
    pub fn add_equality(&mut self, form: Form, value: f64, weight: f64) {
        self.add_limits(form, [value; 2], [weight; 2]);
    }

    /// Adds a cost for each unit by which a form is below `least`.
    pub fn add_minimum(&mut self, form: Form, least: f64, weight: f64) {
        self.add_limits(form, [least, 0.0], [weight, 0.0]);
    }

    /// Moves the free ones of `values` to the minimum. Independent groups of variables are solved
    /// apart, so a change in one leaves the others exactly as they were. Returns a variable of each
    /// group whose search ended early.
    pub fn minimise(mut self, values: &mut [f64], is_free: &[bool]) -> Vec<usize> {
        self.0.retain_mut(|Cost { form, .. }| {
            let fixed = form.terms.iter().filter(|it| !is_free[it.0 as usize]);
            form.constant += fixed.map(|it| it.1 * values[it.0 as usize]).sum::<f64>();
            form.terms.retain(|it| is_free[it.0 as usize] && it.1 != 0.0);
            !form.terms.is_empty()
        });
        let mut sets = UnionFind::new(values.len());
        for pair in self.0.iter().flat_map(|cost| cost.form.terms.windows(2)) {
            sets.union(pair[0].0 as usize, pair[1].0 as usize);
        }
        let group_of = least_members(sets);
        let mut groups: Vec<(Vec<usize>, Vec<Cost>)> = vec![Default::default(); values.len()];
        let mut place = Vec::new();
        for (variable, &group) in group_of.iter().enumerate() {
            place.push(groups[group].0.len() as u32);
            groups[group].0.push(variable);
        }
        for mut cost in self.0 {
            let group = group_of[cost.form.terms[0].0 as usize];
            cost.form.terms.iter_mut().for_each(|term| term.0 = place[term.0 as usize]);
            groups[group].1.push(cost);
        }
        groups.retain(|group| !group.1.is_empty());
        let solve = |(variables, mut costs): (Vec<usize>, Vec<Cost>)| {
            let mut own: Vec<f64> = variables.iter().map(|&it| values[it]).collect();
            let has_converged = minimise(&mut costs, &mut own).is_some();
            (variables, own, has_converged)
        };
        let solved: Vec<_> = groups.into_par_iter().with_max_len(1).map(solve).collect();
        let mut unsolved = Vec::new();
        for (variables, own, has_converged) in solved {
            unsolved.extend(variables.first().filter(|_| !has_converged));
            variables.into_iter().zip(own).for_each(|(variable, value)| values[variable] = value);
        }
        unsolved
    }
}

/// The linear system of a Newton step.
struct NewtonSystem {
    matrix: SparseSystem,
    /// The index among the matrix's entries of each product of each cost, in order.
    slots: Vec<u32>,
}

impl NewtonSystem {
    fn new(costs: &[Cost], size: usize) -> Option<Self> {
        let cells = || {
            costs.iter().flat_map(|cost| cost.form.products()).map(|it| it.0.map(|it| it as usize))
        };
        let matrix = SparseSystem::new(size, cells())?;
        Some(Self { slots: cells().map(|cell| matrix.entry(cell) as u32).collect(), matrix })
    }

    /// The Newton step of the variables.
    fn step(&mut self, costs: &[Cost], values: &[f64], barrier: f64) -> Option<Vec<f64>> {
        let (mut matrix, mut step) =
            (vec![0.0; self.matrix.entry_count()], vec![0.0; values.len()]);
        let mut slots = self.slots.iter();
        for Cost { form, square, hinges } in costs {
            let mut curvature = 2.0 * square;
            let mut slope = curvature * (form.dot(values) + form.constant);
            for hinge in hinges {
                let (stiffness, constant) = hinge.linearised(barrier);
                curvature += stiffness;
                slope += hinge.sign * (hinge.force + constant);
            }
            for ((_, product), &slot) in form.products().zip(&mut slots) {
                matrix[slot as usize] += curvature * product;
            }
            form.terms.iter().for_each(|&(it, factor)| step[it as usize] -= slope * factor);
        }
        self.matrix.solve(&matrix, &step)
    }
}

/// Minimises one connected group. Returns `None` if rounding errors end the search early; the
/// values are then the last that were reached.
fn minimise(costs: &mut [Cost], values: &mut [f64]) -> Option<()> {
    let mut system = NewtonSystem::new(costs, values.len())?;
    for Cost { form, hinges, .. } in costs.iter_mut() {
        let value = form.dot(values) + form.constant;
        hinges.iter_mut().for_each(|hinge| hinge.centre(value, FIRST_BARRIER));
    }
    let (mut barrier, mut steps) = (FIRST_BARRIER, Vec::new());
    for number in 0..MAX_STEPS {
        let step = system.step(costs, values, barrier)?;
        let mut tightnesses = Vec::new();
        steps.clear();
        for Cost { form, hinges, .. } in costs.iter() {
            let change = form.dot(&step);
            for hinge in hinges {
                let own = hinge.step(change, barrier);
                tightnesses.extend(Some(hinge.tightness(own)).filter(|&it| it > 1.0));
                steps.push(own);
            }
        }
        let clipped =
            if number < BOLD_STEPS { (steps.len() as f64 * CLIPPED_SHARE) as usize } else { 0 };
        let length = match tightnesses.len() > clipped {
            true => tightnesses.select_nth_unstable_by(clipped, |a, b| b.total_cmp(a)).1.recip(),
            false => 1.0,
        };
        values.iter_mut().zip(&step).for_each(|(value, step)| *value += length * step);
        let mut gap = 0.0;
        for (hinge, step) in costs.iter_mut().flat_map(|cost| &mut cost.hinges).zip(&steps) {
            hinge.advance(step.map(|it| it * length));
            gap += hinge.complementarity() / steps.len() as f64;
        }
        if gap < LAST_BARRIER && step.iter().all(|it| it.abs() < LAST_STEP) {
            return Some(());
        }
        // After a short step the barrier is kept high, to return to the central path.
        barrier =
            (gap * (1.0 - length).powi(2).clamp(0.1, 0.6)).clamp(LAST_BARRIER / 10.0, barrier);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_with_a_slope_limit_forms_a_cone_round_a_raised_point() {
        let (mut objective, mut values) = (Objective::default(), [0.0; 21]);
        (0..21).for_each(|it| objective.add_equality(Form::of(it), 0.0, 1.0));
        for it in 0..20 {
            objective.add_limits(Form::of(it).plus(it + 1, -1.0), [-0.5, 0.5], [1e3; 2]);
        }
        objective.add_minimum(Form::of(10), 3.0, 1e4);
        assert!(objective.minimise(&mut values, &[true; 21]).is_empty());
        for (index, value) in values.into_iter().enumerate() {
            let cone = (3.0 - 0.5 * (index as f64 - 10.0).abs()).max(0.0);
            assert!((value - cone).abs() < 5e-3, "{index}: {value}");
        }
    }

    #[test]
    fn a_hinge_holds_against_a_square_up_to_its_weight() {
        // The square (x − 10)² pulls with 2 (10 − x), so a weight of 4 gives way as far as x = 8.
        for (weight, expected) in [(4.0, 8.0), (30.0, 1.0)] {
            let (mut objective, mut values) = (Objective::default(), [0.0]);
            objective.add_square(Form::of(0).shifted(-10.0), 1.0);
            objective.add_limits(Form::of(0), [0.0, 1.0], [0.0, weight]);
            objective.minimise(&mut values, &[true]);
            assert!((values[0] - expected).abs() < 1e-3, "{weight}: {values:?}");
        }
    }
}

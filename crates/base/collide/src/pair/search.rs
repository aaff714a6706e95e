//! Searches for a good way to start the traversal, with one trial per frame.
//!
//! A chromosome has two bits for each of the moving tree's first 32 nodes. One says that the
//! traversal starts below that node, and the other that its k-DOP is tightened through its
//! children. Neither can change an answer. Fitness is the work saved compared with the all-zero
//! chromosome, which is the plain traversal and is tried in every generation.

use fastrand::Rng;

const POPULATION: usize = 10;
const GENES: u32 = u64::BITS;
/// The crossover rate for a parent that is no fitter than the mean. It falls to zero for the
/// fittest.
const CROSSOVER: f32 = 0.9;
/// The mutation rate per gene, which falls in the same way.
const MUTATION: f32 = 0.04;

#[derive(Clone, Copy, Default)]
pub(super) struct Chromosome(u64);

impl Chromosome {
    pub fn skips(self, node: u32) -> bool {
        (self.0 as u32).unbounded_shr(node) & 1 == 1
    }

    pub fn tightened(self) -> u32 {
        (self.0 >> u32::BITS) as u32
    }
}

pub(super) struct Search {
    rng: Rng,
    is_genetic: bool,
    population: Vec<Chromosome>,
    /// The measured work of each chromosome that has been tried in this generation.
    works: Vec<f32>,
}

impl Search {
    pub fn genetic() -> Self {
        let mut rng = Rng::with_seed(0);
        let mut population: Vec<_> =
            (0..POPULATION).map(|_| Chromosome(rng.u64(..) & rng.u64(..))).collect();
        population[0] = Chromosome::default();
        Self { rng, is_genetic: true, population, works: Vec::new() }
    }

    /// Tries the best so far and one that differs from it in one bit, and keeps the better.
    pub fn hill_climbing() -> Self {
        Self { is_genetic: false, population: vec![Chromosome::default(); 2], ..Self::genetic() }
    }

    pub fn next(&self) -> Chromosome {
        self.population[self.works.len()]
    }

    /// Records the work that the chromosome from [`Search::next`] caused.
    pub fn record_work(&mut self, work: u32) {
        self.works.push(work as f32);
        if self.works.len() < self.population.len() {
            return;
        }
        let fitness: Vec<f32> = self.works.iter().map(|work| self.works[0] - work).collect();
        let fittest = (0..fitness.len())
            .fold(0, |best, it| if fitness[it] > fitness[best] { it } else { best });
        let best = self.population[fittest];
        self.population = if self.is_genetic {
            let children = (2..POPULATION).map(|_| self.breed(&fitness, fitness[fittest]));
            [Chromosome::default(), best].into_iter().chain(children).collect()
        } else {
            vec![best, Chromosome(best.0 ^ 1 << self.rng.u32(..GENES))]
        };
        self.works.clear();
    }

    fn breed(&mut self, fitness: &[f32], best: f32) -> Chromosome {
        let [mother, father] = [0; 2].map(|_| {
            let [a, b] = [0; 2].map(|_| self.rng.usize(..POPULATION));
            if fitness[a] >= fitness[b] { a } else { b }
        });
        let mean = fitness.iter().sum::<f32>() / POPULATION as f32;
        let rate_factor =
            if best > mean { ((best - fitness[mother]) / (best - mean)).min(1.0) } else { 1.0 };
        let crosses = self.rng.f32() < CROSSOVER * rate_factor;
        let fathers = if crosses { u64::MAX << self.rng.u32(1..GENES) } else { 0 };
        let genes = self.population[mother].0 & !fathers | self.population[father].0 & fathers;
        let mutations = (0..GENES).filter(|_| self.rng.f32() < MUTATION * rate_factor);
        Chromosome(mutations.fold(genes, |genes, gene| genes ^ 1 << gene))
    }
}

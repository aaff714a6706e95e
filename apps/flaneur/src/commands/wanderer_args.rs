//! The flags for people with no route.

use flaneur_sim::{Options, WanderStrategy};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum StrategyArg {
    /// Test the next position, and turn until it is free
    NextStep,
    /// Also test ten steps ahead, and turn gradually
    LookAhead,
}

#[derive(clap::Args, Default)]
pub struct WandererArgs {
    /// People with no route, who walk straight on and turn where the way is blocked
    #[arg(long, value_name = "N")]
    wanderers: Option<usize>,
    /// How they avoid walls and drops [default: look-ahead]
    #[arg(long, value_enum, requires = "wanderers")]
    strategy: Option<StrategyArg>,
}

impl WandererArgs {
    /// Applies the flags. With wanderers, there are no routed people unless those are requested
    /// too.
    pub fn apply(&self, options: &mut Options) {
        options.wanderers = self.wanderers.unwrap_or(0);
        if self.wanderers.is_some() && options.scenario.people.is_none() {
            options.people.get_or_insert(0);
        }
        if self.strategy == Some(StrategyArg::NextStep) {
            options.wander_strategy = WanderStrategy::NextStep;
        }
    }
}

//! The examples in the File menu.

use std::path::Path;

use flaneur_pipeline::{DEMO, Opened};
use flaneur_plan::{FileError, Plan};
use flaneur_sim::Scenario;

use super::JobResult;

pub(crate) struct Example {
    pub name: &'static str,
    /// Its plan's text; `None` for the built-in town.
    plan: Option<&'static str>,
    scenario: Option<&'static str>,
}

pub(crate) const EXAMPLES: [Example; 4] = [
    Example { name: "The built-in town", plan: None, scenario: None },
    Example {
        name: "A concert in the town square",
        plan: None,
        scenario: Some(include_str!("examples/concert.scenario.ron")),
    },
    Example {
        name: "A busy crossroads",
        plan: Some(include_str!("examples/crossroads.ron")),
        scenario: Some(include_str!("examples/crossroads.scenario.ron")),
    },
    Example {
        name: "Evacuating a hall",
        plan: Some(include_str!("examples/hall.ron")),
        scenario: Some(include_str!("examples/hall.scenario.ron")),
    },
];

impl Example {
    pub(super) fn open(&self) -> Result<JobResult, FileError> {
        let name = Path::new(self.name);
        let opened = match self.plan {
            Some(text) => Opened::of_plan(Plan::from_ron(text, name)?, name),
            None => flaneur_pipeline::open(DEMO)?,
        };
        let mut scenario = self
            .scenario
            .map(|text| Scenario::from_text(text, name))
            .transpose()?
            .unwrap_or_default();
        // Neither has a file until it is saved.
        (scenario.city, scenario.path) = Default::default();
        Ok(JobResult::Opened(opened.into(), Some(scenario.into())))
    }
}

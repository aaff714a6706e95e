//! The part of an evacuation's report that sets doors and stairs beside the hand calculation.

use flaneur_sim::Capacity;

use super::Report;
use crate::measure::{PassageFlow, passage_flows};
use crate::page::{duration, number};

/// The number of rows that are shown. The rest are collapsed.
const SHOWN: usize = 20;

const HEADINGS: [&str; 8] = [
    "Door or stair",
    "Width, m",
    "People",
    "Flow, persons/s",
    "SFPE flow",
    "Share of SFPE",
    "First to last",
    "SFPE time",
];

impl Report<'_> {
    pub(super) fn passages(&mut self) {
        let flows = passage_flows(self.simulation);
        if flows.is_empty() {
            return;
        }
        let limit = match self.simulation.options().scenario.capacity {
            Capacity::Design => "This run limits every flow to the SFPE value (capacity: design).",
            _ => {
                "This run uses measured capacities, which are higher. To limit every flow to the \
                 SFPE value, set capacity to design."
            }
        };
        self.page.heading("Doors and stairs");
        self.page.paragraph(&format!(
            "The flow is taken while the middle 60% of the people passed. The SFPE hand calculation \
             allows 1.3 persons/(m·s) on the level and 1.0 on stairs, over the clear width less \
             0.3 m. {limit}"
        ));
        let (first, rest) = flows.split_at(flows.len().min(SHOWN));
        self.page.table(&HEADINGS, first.iter().map(row));
        if !rest.is_empty() {
            let summary = format!("{} more, with less load", rest.len());
            self.page.folded(&summary, |page| page.table(&HEADINGS, rest.iter().map(row)));
        }
    }
}

fn row(passage: &PassageFlow) -> Vec<String> {
    let share = |flow: f64| format!("{:.0}%", 100.0 * flow / passage.design_flow);
    vec![
        passage.name.clone(),
        format!("{:.2}", passage.width),
        passage.people.to_string(),
        passage.flow.map_or("–".to_owned(), number),
        number(passage.design_flow),
        passage.flow.map_or("–".to_owned(), share),
        duration(passage.seconds),
        duration(passage.design_seconds()),
    ]
}

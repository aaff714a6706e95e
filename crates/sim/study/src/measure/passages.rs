//! The flow through each door and stair, beside the SFPE hand calculation.

use flaneur_sim::{PassageKind, PassageUse, Simulation};
use rustc_hash::FxHashSet;

use crate::statistics::steady_flow;

/// The flow through one door, exit, opening or stair.
pub(crate) struct PassageFlow {
    /// A name that is unique within the run.
    pub name: String,
    /// The clear width, in metres.
    pub width: f64,
    pub people: usize,
    /// The flow in persons/s, while the middle 60% of the people passed.
    pub flow: Option<f64>,
    /// The seconds from the first person to the last.
    pub seconds: f64,
    /// In persons/s, by the hand calculation.
    pub design_flow: f64,
}

impl PassageFlow {
    /// The seconds that its people take by the hand calculation.
    pub(crate) fn design_seconds(&self) -> f64 {
        self.people as f64 / self.design_flow
    }
}

/// The passages of a run, longest hand-calculated time first.
pub(crate) fn passage_flows(simulation: &Simulation) -> Vec<PassageFlow> {
    /// An opening that is not a doorway is listed only if it carried this fraction of its design
    /// flow.
    const BUSY: f64 = 0.5;
    let (mut flows, mut names) = (Vec::new(), FxHashSet::default());
    let exits: Vec<_> =
        simulation.used_passages().filter(|it| it.kind == PassageKind::Exit).collect();
    let is_listed_as_exit = |passage: &PassageUse| exits.iter().any(|it| is_drawn_on(it, passage));
    for passage in simulation.used_passages().filter(|it| !is_listed_as_exit(it)) {
        let times: Vec<f64> = passage.times.iter().copied().map(f64::from).collect();
        let (flow, design_flow) = (steady_flow(&times), f64::from(passage.design_flow));
        if passage.kind == PassageKind::Opening && flow.is_none_or(|flow| flow < BUSY * design_flow)
        {
            continue;
        }
        let label = label(&passage);
        let mut numbered =
            std::iter::once(label.clone()).chain((2..).map(|n| format!("{label} #{n}")));
        flows.push(PassageFlow {
            name: numbered.find(|name| names.insert(name.clone())).unwrap_or_default(),
            width: passage.width.into(),
            people: times.len(),
            flow,
            seconds: times.last().zip(times.first()).map_or(0.0, |(last, first)| last - first),
            design_flow,
        });
    }
    flows.sort_by(|a, b| b.design_seconds().total_cmp(&a.design_seconds()));
    flows
}

/// Whether an exit is drawn on a doorway, and has counted at least as many people.
fn is_drawn_on(exit: &PassageUse, doorway: &PassageUse) -> bool {
    /// The greatest distance between their centres, in metres.
    const APART: f64 = 0.5;
    /// The greatest difference between their widths, in metres.
    const WIDER: f32 = 0.1;
    doorway.kind == PassageKind::Doorway
        && exit.level == doorway.level
        && exit.at.distance(doorway.at) < APART
        && (exit.width - doorway.width).abs() < WIDER
        && exit.times.len() >= doorway.times.len()
}

/// A passage's kind, its name if it has one, and its position to the metre.
fn label(&PassageUse { kind, name, at, level, .. }: &PassageUse) -> String {
    let kind = match kind {
        PassageKind::Exit => "exit",
        PassageKind::Door => "door",
        PassageKind::SubwayEntrance => "subway entrance",
        PassageKind::Doorway => "doorway",
        PassageKind::Stairs => "stairs",
        _ => "opening",
    };
    let what = match name {
        Some(name) if name.to_lowercase().contains(kind) => name.to_owned(),
        Some(name) => format!("{kind} {name}"),
        None => kind.to_owned(),
    };
    let storey = if level == 0 { String::new() } else { format!(" on level {level}") };
    let at = at.round().as_ivec2();
    format!("{what} at ({}, {}){storey}", at.x, at.y)
}

//! Faults that affect one object and leave the rest of the city intact.

use flaneur_geom::DVec2;
use serde::Serialize;

use crate::{ElementId, Plan};

/// Something in a map or plan that could not be built as it was given.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// What is wrong, and what was done about it.
    pub message: String,
    /// The map's object, such as `way/123`, or else the plan's, such as `element/7`.
    pub source: Option<String>,
    /// Where it is.
    pub at: Option<DVec2>,
    /// The affected element, if the object reached the plan.
    #[serde(skip)]
    pub element: Option<ElementId>,
}

impl Problem {
    /// A problem with an object that did not reach the plan.
    pub fn new(message: impl Into<String>, source: Option<String>, at: Option<DVec2>) -> Self {
        Self { message: message.into(), source, at, element: None }
    }

    /// A problem with an element. It is located at `at`, or else at the element's first point.
    pub fn of(plan: &Plan, id: ElementId, at: Option<DVec2>, message: &str) -> Self {
        let source = plan.get(id).and_then(|element| element.provenance().source.clone());
        let source = source.unwrap_or_else(|| format!("element/{id}"));
        let at = at.or_else(|| plan.get(id)?.points().find(|point| point.is_finite()));
        Self { element: Some(id), ..Self::new(message, Some(source), at) }
    }
}

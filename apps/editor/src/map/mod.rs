//! The city seen from above.

mod drawing;
mod viewport;

use std::sync::Arc;

use flaneur_city::{BuildError, City, CityBuilder};

use crate::document::Document;
use crate::task::Task;
use drawing::Drawing;
pub(crate) use drawing::PAPER;
pub(crate) use viewport::Viewport;

pub(crate) struct Built {
    pub city: Arc<City>,
    pub drawing: Drawing,
}

/// Keeps a city in step with the document. One build runs at a time; edits made meanwhile are all
/// caught up with by the next.
#[derive(Default)]
pub(crate) struct Rebuilder {
    pub built: Option<Built>,
    /// Remembers the ground that it has cut. It travels with the task.
    builder: CityBuilder,
    task: Option<Task<(CityBuilder, Result<Built, BuildError>)>>,
    /// The revision that is built or being built.
    revision: Option<u64>,
    /// Whether the last build gave a city; if not, `built` is an older one.
    sound: bool,
}

impl Rebuilder {
    /// Returns the message of a build that failed.
    pub fn follow(&mut self, context: &egui::Context, document: &Document) -> Result<(), String> {
        if let Some(outcome) = Task::finished(&mut self.task) {
            self.sound = false;
            let (builder, built) = outcome?;
            self.builder = builder;
            self.built = Some(built.map_err(|error| error.to_string())?);
            self.sound = true;
        }
        if self.task.is_none() && self.revision != Some(document.revision()) {
            let (plan, mut builder) = (document.plan().clone(), std::mem::take(&mut self.builder));
            self.revision = Some(document.revision());
            self.task = Some(Task::spawn(context, move || {
                let built = builder
                    .build(&plan)
                    .map(|city| Built { drawing: Drawing::of(&city), city: Arc::new(city) });
                (builder, built)
            }));
        }
        Ok(())
    }

    pub fn is_behind(&self, document: &Document) -> bool {
        self.task.is_some() || self.revision != Some(document.revision())
    }

    /// The city, if it is that of the document as it is now.
    pub fn current(&self, document: &Document) -> Option<&Arc<City>> {
        self.built
            .as_ref()
            .filter(|_| self.sound && !self.is_behind(document))
            .map(|built| &built.city)
    }
}

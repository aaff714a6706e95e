//! Keeps a built city up to date with the document.
//!
//! Rebuilding a district takes longer than a frame, however small the edit. So the area around an
//! edit is first built as a small city of its own and shown as a patch. The whole city follows when
//! the pointer is released. The two agree, because every stage of a build has a bounded reach.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use flaneur_city::{BuildError, City, CityBuilder};
use flaneur_geom::Bounds;

use super::Style;
use super::drawing::Drawing;
use crate::document::Document;
use crate::task::Task;

/// A city that rebuilds within this time needs no patch.
const FAST_BUILD: Duration = Duration::from_millis(20);
/// How far beyond its visible window a patch is built, in metres.
const PATCH_MARGIN_M: f64 = 8.0;
/// How far beyond that the elements are included, in metres, because they shape the roads inside.
const CONTEXT_M: f64 = 20.0;
/// The largest patch, in m². A larger one would not be much faster than the whole city.
const LARGEST_PATCH: f64 = 300_000.0;

/// Patches have their own thread pool, so that they never queue behind a full build.
static PATCH_POOL: LazyLock<Option<rayon::ThreadPool>> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().build().ok());

pub(crate) struct Built {
    pub city: Arc<City>,
    pub(super) drawing: Arc<Drawing>,
    took: Duration,
}

pub(super) struct Patch {
    pub window: Bounds,
    pub drawing: Drawing,
    city: City,
    revision: u64,
}

/// Runs one build at a time. The next build includes all edits made in the meantime.
#[derive(Default)]
pub(crate) struct Rebuilder {
    pub built: Option<Built>,
    pub(super) patch: Option<Patch>,
    /// Caches the chunks that it has built. It is moved into the task during a build.
    builder: CityBuilder,
    task: Option<Task<(CityBuilder, Result<Built, BuildError>)>>,
    /// The revision that is built or being built, and the style that it is drawn in.
    requested: Option<(u64, Style)>,
    /// Whether the last build succeeded. If not, `built` is an older city.
    succeeded: bool,
    /// Where the document differs from `built`.
    stale: Option<Bounds>,
    patching: Option<Task<Option<Patch>>>,
    patch_requested: Option<u64>,
}

impl Rebuilder {
    /// Starts the patch and the build that the document needs. Fails with the message of a failed
    /// build.
    pub fn update(
        &mut self,
        context: &egui::Context,
        document: &mut Document,
        style: &Style,
        visible: Bounds,
    ) -> Result<(), String> {
        self.stale = self.stale.into_iter().chain(document.take_dirty()).reduce(Bounds::union);
        self.receive(document)?;
        let is_slow = self.built.as_ref().is_some_and(|built| built.took > FAST_BUILD);
        let limits = document.plan().settings.extent.unwrap_or(visible);
        let window = (self.stale.and_then(|stale| overlap(overlap(stale, visible)?, limits)))
            .filter(|window| is_slow && window.size().element_product() < LARGEST_PATCH);
        if let Some(window) = window
            && self.patching.is_none()
            && self.patch_requested.replace(document.revision()) != Some(document.revision())
        {
            self.patching = Some(start_patch(context, document, style, window));
        }
        let can_wait =
            window.is_some() && (self.patching.is_some() || context.dragged_id().is_some());
        let request = Some((document.revision(), style.clone()));
        if self.task.is_none() && self.requested != request && !can_wait {
            self.start(context, document, style);
            self.requested = request;
        }
        Ok(())
    }

    /// Takes what has been built since the last call.
    pub fn receive(&mut self, document: &Document) -> Result<(), String> {
        if let Some(Ok(Some(patch))) = Task::finished(&mut self.patching) {
            self.patch = Some(patch);
        }
        let Some(outcome) = Task::finished(&mut self.task) else { return Ok(()) };
        self.succeeded = false;
        let (builder, built) = outcome?;
        self.builder = builder;
        let replaced = self.built.replace(built.map_err(|error| error.to_string())?);
        // Freeing a large city takes longer than a frame.
        rayon::spawn(move || drop(replaced));
        self.succeeded = true;
        if !self.is_behind(document) {
            (self.stale, self.patch, self.patching) = (None, None, None);
        }
        Ok(())
    }

    fn start(&mut self, context: &egui::Context, document: &Document, style: &Style) {
        let (plan, style) = (document.plan().clone(), style.clone());
        let (mut builder, kept) =
            (std::mem::take(&mut self.builder), self.current(document).cloned());
        let took_before = self.built.as_ref().filter(|_| kept.is_some()).map(|built| built.took);
        self.task = Some(Task::spawn(context, move |progress| {
            let start = Instant::now();
            let report = |done, total| progress.report(done, total);
            let city =
                kept.map_or_else(|| builder.build_reporting(&plan, &report).map(Arc::new), Ok);
            let built = city.map(|city| {
                let drawing = Drawing::of(&city, &style).into();
                Built { drawing, city, took: took_before.unwrap_or(start.elapsed()) }
            });
            (builder, built)
        }));
    }

    pub fn is_behind(&self, document: &Document) -> bool {
        self.task.is_some() || self.requested.as_ref().is_none_or(|it| it.0 != document.revision())
    }

    pub fn fraction_done(&self) -> Option<f32> {
        self.task.as_ref()?.fraction_done()
    }

    /// The last city that was built, which may lack the latest edits.
    pub fn latest(&self) -> Option<&Arc<City>> {
        self.built.as_ref().map(|built| &built.city)
    }

    /// The city, if it is that of the document as it is now.
    pub fn current(&self, document: &Document) -> Option<&Arc<City>> {
        self.latest().filter(|_| self.succeeded && !self.is_behind(document))
    }

    /// The city or the patch, if either shows the document as it is now.
    pub fn shown(&self, document: &Document) -> Option<&City> {
        let patch = self.patch.as_ref().filter(|patch| patch.revision == document.revision());
        self.current(document).map(Arc::as_ref).or(patch.map(|patch| &patch.city))
    }
}

fn start_patch(
    context: &egui::Context,
    document: &Document,
    style: &Style,
    window: Bounds,
) -> Task<Option<Patch>> {
    let extent = window.grown(PATCH_MARGIN_M);
    let mut plan =
        document.plan().excerpt(document.near(extent.grown(CONTEXT_M)).map(|(id, _)| id));
    (plan.settings.extent, plan.settings.terrain) = (Some(extent), None);
    let (style, revision) = (style.clone(), document.revision());
    let build = move || {
        let city = City::build(&plan).ok()?;
        Some(Patch { window, drawing: Drawing::of(&city, &style), city, revision })
    };
    Task::spawn(context, move |_| PATCH_POOL.as_ref()?.install(build))
}

fn overlap(a: Bounds, b: Bounds) -> Option<Bounds> {
    a.intersects(b).then(|| Bounds::new(a.min.max(b.min), a.max.min(b.max)))
}

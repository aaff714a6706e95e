//! Keeps a stage in step with the city, and draws it.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use flaneur_city::City;
use flaneur_pipeline::{Relief, Revision, Stage};
use flaneur_render::{Camera, Person, Quality};

use crate::Screen;

/// How long a frame may spend on building tiles.
const MESHING_BUDGET: Duration = Duration::from_millis(40);
/// On a software adapter a larger picture is drawn smaller and stretched.
const MAX_SOFTWARE_PIXELS: f32 = 1.1e6;

/// All that a picture depends on, but for the city and its people.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shot {
    pub camera: Camera,
    /// In pixels.
    pub size: egui::Vec2,
    pub hour: f32,
}

pub(crate) struct Scenery {
    screen: Option<Screen>,
    /// Made on the first frame.
    stage: Option<Stage>,
    /// The city that is on the stage or on its way there, or the reason why it cannot be.
    staged: Option<(Arc<City>, Result<(), String>)>,
    revising: Option<JoinHandle<Result<Revision, String>>>,
    /// The last picture, if it was complete and had nobody in it, and so need not be drawn again.
    still: Option<Shot>,
    pub tiles_to_build: usize,
}

impl Scenery {
    pub fn new(screen: Option<Screen>) -> Self {
        Self { screen, stage: None, staged: None, revising: None, still: None, tiles_to_build: 0 }
    }

    /// Whether the next picture will be more complete.
    pub fn is_busy(&self) -> bool {
        self.tiles_to_build > 0 || self.revising.is_some()
    }

    pub fn show_heights(&mut self, relief: Option<&Relief>) {
        if self.stage.as_mut().is_some_and(|stage| stage.show_heights(relief)) {
            self.still = None;
        }
    }

    pub fn draw(
        &mut self,
        city: &Arc<City>,
        shot: Shot,
        people: &[Person],
    ) -> Result<egui::TextureId, String> {
        self.follow(city)?;
        let (screen, stage) = (self.screen.as_mut().zip(self.stage.as_mut()))
            .ok_or("There is no graphics device to draw with.")?;
        screen.gpu.check().map_err(|error| error.to_string())?;
        if self.still != Some(shot) || !people.is_empty() {
            // Tiles of a city that is about to be replaced would be built in vain.
            if self.revising.is_none() {
                self.tiles_to_build = stage.refine(&shot.camera, MESHING_BUDGET);
            }
            let mut size = shot.size;
            if screen.gpu.is_software() {
                size *= (MAX_SOFTWARE_PIXELS / (size.x * size.y)).sqrt().min(1.0);
            }
            let mut frame = stage.frame(shot.camera, [size.x, size.y].map(|it| it.round() as u32));
            (frame.hour, frame.people) = (shot.hour, people);
            stage.renderer().draw(&frame);
            self.still = (people.is_empty() && self.tiles_to_build == 0).then_some(shot);
        }
        Ok(screen.texture(stage.renderer().picture()))
    }

    fn follow(&mut self, city: &Arc<City>) -> Result<(), String> {
        let Some(Screen { gpu, .. }) = &self.screen else { return Ok(()) };
        if let Some(work) = self.revising.take_if(|work| work.is_finished())
            && let Some((stage, (_, outcome))) = self.stage.as_mut().zip(self.staged.as_mut())
        {
            let revision = work.join().unwrap_or(Err("The city could not be meshed.".into()));
            (*outcome, self.still) = (revision.map(|revision| stage.adopt(revision)), None);
        }
        if let Some((staged, outcome)) = &self.staged
            && (self.revising.is_some() || Arc::ptr_eq(staged, city))
        {
            return outcome.clone();
        }
        let outcome = match &self.stage {
            Some(stage) => {
                let work = stage.revise(Arc::clone(city));
                let revise = move || work().map_err(|error| error.to_string());
                self.revising = Some(std::thread::spawn(revise));
                Ok(())
            }
            None => Stage::new(gpu, Quality::suiting(gpu), Arc::clone(city))
                .map(|stage| self.stage = Some(stage))
                .map_err(|error| error.to_string()),
        };
        self.staged = Some((Arc::clone(city), outcome.clone()));
        outcome
    }
}

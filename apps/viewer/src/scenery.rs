//! Keeps a [`Scene`] up to date with the city, and draws it into a texture for egui.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use flaneur_character::Cast;
use flaneur_city::City;
use flaneur_file::AtomicFile;
use flaneur_physics::Thing;
use flaneur_pipeline::{Casting, Relief, Revision, Stage, Stand};
use flaneur_render::{Camera, Forms, Person, Prop, Quality, Tracked};

use crate::Screen;
use crate::objects::ThingMeshes;

/// How long a frame may spend on building tiles.
const MESHING_BUDGET: Duration = Duration::from_millis(40);
/// On a software adapter a larger picture is drawn smaller and stretched.
const MAX_SOFTWARE_PIXELS: f32 = 1.1e6;

/// Everything that a picture depends on, except the city and its people.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shot {
    pub camera: Camera,
    /// In pixels.
    pub size: egui::Vec2,
    pub hour: f32,
    /// The simulated time.
    pub time: f64,
    pub forms: Forms,
    pub marks_forms: bool,
}

pub(crate) struct Scenery {
    screen: Option<Screen>,
    /// Created on the first frame.
    stage: Option<Stage>,
    /// The city that the scene shows or is updating to, and whether that succeeded.
    staged: Option<(Arc<City>, Result<(), String>)>,
    revising: Option<JoinHandle<Result<Revision, String>>>,
    /// The last picture's parameters, if it was complete and had nobody in it. Such a picture need
    /// not be drawn again.
    still: Option<Shot>,
    pub tiles_to_build: usize,
    /// The characters, and whether they have been uploaded to the renderer.
    pub cast: Option<(Cast, bool)>,
    /// Started when the first person is drawn and no characters were given.
    casting: Option<Casting>,
    pub casting_fault: Option<String>,
    pub stand: Option<Stand>,
    things: Vec<Thing>,
    thing_meshes: ThingMeshes,
}

impl Scenery {
    pub fn new(screen: Option<Screen>) -> Self {
        Self {
            screen,
            stage: None,
            staged: None,
            revising: None,
            still: None,
            tiles_to_build: 0,
            cast: None,
            casting: None,
            casting_fault: None,
            stand: None,
            things: Vec::new(),
            thing_meshes: ThingMeshes::default(),
        }
    }

    /// Starts again on another device, with the same characters.
    pub fn move_to(&mut self, screen: Screen) {
        let cast = self.cast.take().map(|(cast, _)| (cast, false));
        *self = Self { cast, stand: self.stand, ..Self::new(Some(screen)) };
    }

    pub fn gpu(&self) -> Option<&flaneur_gpu::Gpu> {
        self.screen.as_ref().map(Screen::gpu)
    }

    /// The fraction of the built-in characters that is baked, during their bake.
    pub fn casting_progress(&self) -> Option<f32> {
        self.casting.as_ref().and_then(Casting::progress)
    }

    /// Saves the last picture in the working folder, under an unused name.
    pub fn save_picture(&mut self) -> Result<PathBuf, String> {
        let stage = self.stage.as_mut().ok_or("There is no picture yet.")?;
        let picture = stage.renderer().read_image().map_err(|error| error.to_string())?;
        let mut bytes = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut bytes, image::ImageFormat::Png).map_err(|error| error.to_string())?;
        let mut names = (1..).map(|number| PathBuf::from(format!("flaneur-{number:03}.png")));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
        AtomicFile::write_whole(&path, bytes.get_ref()).map_err(|error| error.to_string())?;
        Ok(std::path::absolute(&path).unwrap_or(path))
    }

    /// Whether the next picture will be more complete.
    pub fn is_busy(&self) -> bool {
        self.tiles_to_build > 0
            || self.revising.is_some()
            || self.casting.as_ref().is_some_and(Casting::is_busy)
    }

    pub fn show_heights(&mut self, relief: Option<&Relief>) {
        if self.stage.as_mut().is_some_and(|stage| stage.show_heights(relief)) {
            self.still = None;
        }
    }

    pub fn show_things(&mut self, things: &[Thing]) {
        if self.things != things {
            (self.things, self.still) = (things.to_vec(), None);
        }
    }

    pub fn draw(
        &mut self,
        city: &Arc<City>,
        shot: Shot,
        (people, tracked): (&[Person], Option<&Tracked>),
        props: &[Prop],
    ) -> Result<egui::TextureId, String> {
        self.follow(city)?;
        let has_people = !people.is_empty() || tracked.is_some();
        let is_deserted = !has_people && props.is_empty();
        let (screen, stage) = (self.screen.as_mut().zip(self.stage.as_mut()))
            .ok_or("There is no graphics device to draw with.")?;
        screen.gpu.check().map_err(|error| error.to_string())?;
        if self.cast.is_none() && has_people {
            self.casting.get_or_insert_with(|| Casting::start(&screen.gpu));
        }
        match self.casting.as_mut().and_then(Casting::take) {
            Some(Ok(cast)) => self.cast = Some((cast, false)),
            Some(Err(cause)) => self.casting_fault = Some(cause),
            None => {}
        }
        if let Some((cast, is_staged @ false)) = &mut self.cast {
            stage.renderer().set_cast(cast);
            *is_staged = true;
        }
        if self.still != Some(shot) || !is_deserted {
            // Do not build tiles of a city that is about to be replaced.
            if self.revising.is_none() {
                self.tiles_to_build = stage.refine(&shot.camera, MESHING_BUDGET);
            }
            let mut size = shot.size;
            if screen.gpu.is_software() {
                size *= (MAX_SOFTWARE_PIXELS / (size.x * size.y)).sqrt().min(1.0);
            }
            let props = [props, &self.thing_meshes.props(&self.things, stage.renderer())].concat();
            let mut frame = stage.frame(shot.camera, [size.x, size.y].map(|it| it.round() as u32));
            (frame.hour, frame.people, frame.time) = (shot.hour, people, shot.time);
            (frame.forms, frame.marks_forms, frame.props) = (shot.forms, shot.marks_forms, &props);
            frame.tracked = tracked;
            stage.renderer().draw(&frame);
            self.still = (is_deserted && self.tiles_to_build == 0).then_some(shot);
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
                .map(|mut stage| {
                    self.stand.inspect(|stand| stage.show_stand(stand));
                    self.stage = Some(stage);
                })
                .map_err(|error| error.to_string()),
        };
        self.staged = Some((Arc::clone(city), outcome.clone()));
        outcome
    }
}

//! Keeps a [`Scene`] up to date with the city, and draws it into a texture for egui.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use flaneur_character::CharacterSet;
use flaneur_city::City;
use flaneur_file::AtomicFile;
use flaneur_physics::LooseObject;
use flaneur_render::{Camera, GpuPeople, LodMode, Person, Prop, Quality};
use flaneur_scene::{CharacterLoader, Grandstand, LocalHeightMap, Scene, SceneUpdate};

use crate::Screen;
use crate::objects::ObjectMeshes;

/// How long a frame may spend on building tiles.
const MESHING_BUDGET: Duration = Duration::from_millis(40);
/// On a software adapter a larger picture is drawn smaller and stretched.
const MAX_SOFTWARE_PIXELS: f32 = 1.1e6;

/// Everything that a picture depends on, except the city and its people.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ViewParameters {
    pub camera: Camera,
    /// In pixels.
    pub size: egui::Vec2,
    pub hour: f32,
    /// The simulated time.
    pub time: f64,
    pub lod_mode: LodMode,
    pub show_lod: bool,
}

pub(crate) struct SceneRenderer {
    screen: Option<Screen>,
    /// Created on the first frame.
    scene: Option<Scene>,
    /// The city that the scene shows or is updating to, and whether that succeeded.
    current_city: Option<(Arc<City>, Result<(), String>)>,
    pending_update: Option<JoinHandle<Result<SceneUpdate, String>>>,
    /// The last picture's parameters, if it was complete and had nobody in it. Such a picture need
    /// not be drawn again.
    cached_view: Option<ViewParameters>,
    pub tiles_to_build: usize,
    /// The characters, and whether they have been uploaded to the renderer.
    pub character_set: Option<(CharacterSet, bool)>,
    /// Started when the first person is drawn and no characters were given.
    character_loader: Option<CharacterLoader>,
    pub character_error: Option<String>,
    pub grandstand: Option<Grandstand>,
    objects: Vec<LooseObject>,
    object_meshes: ObjectMeshes,
    level: Option<i8>,
}

impl SceneRenderer {
    pub fn new(screen: Option<Screen>) -> Self {
        Self {
            screen,
            scene: None,
            current_city: None,
            pending_update: None,
            cached_view: None,
            tiles_to_build: 0,
            character_set: None,
            character_loader: None,
            character_error: None,
            grandstand: None,
            objects: Vec::new(),
            object_meshes: ObjectMeshes::default(),
            level: None,
        }
    }

    /// Starts again on another device, with the same characters.
    pub fn move_to(&mut self, screen: Screen) {
        let character_set =
            self.character_set.take().map(|(character_set, _)| (character_set, false));
        *self = Self { character_set, grandstand: self.grandstand, ..Self::new(Some(screen)) };
    }

    /// Shows one level by itself, or all levels. The scene is built again.
    pub fn set_level(&mut self, level: Option<i8>) {
        if std::mem::replace(&mut self.level, level) != level {
            (self.scene, self.current_city, self.pending_update, self.cached_view) =
                (None, None, None, None);
            self.character_set.iter_mut().for_each(|(_, is_staged)| *is_staged = false);
            self.object_meshes = ObjectMeshes::default();
        }
    }

    pub fn gpu(&self) -> Option<&flaneur_gpu::Gpu> {
        self.screen.as_ref().map(Screen::gpu)
    }

    /// The fraction of the built-in characters that is baked, during their bake.
    pub fn character_progress(&self) -> Option<f32> {
        self.character_loader.as_ref().and_then(CharacterLoader::progress)
    }

    /// Saves the last picture in the working folder, under an unused name.
    pub fn save_picture(&mut self) -> Result<PathBuf, String> {
        let scene = self.scene.as_mut().ok_or("There is no picture yet.")?;
        let picture = scene.renderer().read_image().map_err(|error| error.to_string())?;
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
            || self.pending_update.is_some()
            || self.character_loader.as_ref().is_some_and(CharacterLoader::is_busy)
    }

    pub fn show_heights(&mut self, heights: Option<&LocalHeightMap>) {
        if self.scene.as_mut().is_some_and(|scene| scene.show_heights(heights)) {
            self.cached_view = None;
        }
    }

    pub fn show_objects(&mut self, objects: &[LooseObject]) {
        if self.objects != objects {
            (self.objects, self.cached_view) = (objects.to_vec(), None);
        }
    }

    pub fn draw(
        &mut self,
        city: &Arc<City>,
        view: ViewParameters,
        (people, gpu_people): (&[Person], Option<&GpuPeople>),
        props: &[Prop],
    ) -> Result<egui::TextureId, String> {
        self.sync_city(city)?;
        let has_people = !people.is_empty() || gpu_people.is_some();
        let is_deserted = !has_people && props.is_empty();
        let (screen, scene) = (self.screen.as_mut().zip(self.scene.as_mut()))
            .ok_or("There is no graphics device to draw with.")?;
        screen.gpu.check().map_err(|error| error.to_string())?;
        if self.character_set.is_none() && has_people {
            self.character_loader.get_or_insert_with(|| CharacterLoader::start(&screen.gpu));
        }
        match self.character_loader.as_mut().and_then(CharacterLoader::take) {
            Some(Ok(character_set)) => self.character_set = Some((character_set, false)),
            Some(Err(cause)) => self.character_error = Some(cause),
            None => {}
        }
        if let Some((character_set, is_staged @ false)) = &mut self.character_set {
            scene.renderer().set_characters(character_set);
            *is_staged = true;
        }
        if self.cached_view != Some(view) || !is_deserted {
            // Do not build tiles of a city that is about to be replaced.
            if self.pending_update.is_none() {
                self.tiles_to_build = scene.refine(&view.camera, MESHING_BUDGET);
            }
            let mut size = view.size;
            if screen.gpu.is_software() {
                size *= (MAX_SOFTWARE_PIXELS / (size.x * size.y)).sqrt().min(1.0);
            }
            let mut props =
                [props, &self.object_meshes.props(&self.objects, scene.renderer())].concat();
            props.retain(|prop| scene.shows(prop.position));
            let mut frame = scene.frame(view.camera, [size.x, size.y].map(|it| it.round() as u32));
            (frame.hour, frame.people, frame.time) = (view.hour, people, view.time);
            (frame.lod_mode, frame.show_lod, frame.props) = (view.lod_mode, view.show_lod, &props);
            frame.gpu_people = gpu_people;
            scene.renderer().draw(&frame);
            self.cached_view = (is_deserted && self.tiles_to_build == 0).then_some(view);
        }
        Ok(screen.texture(scene.renderer().output()))
    }

    fn sync_city(&mut self, city: &Arc<City>) -> Result<(), String> {
        let Some(Screen { gpu, .. }) = &self.screen else { return Ok(()) };
        if let Some(work) = self.pending_update.take_if(|work| work.is_finished())
            && let Some((scene, (_, outcome))) = self.scene.as_mut().zip(self.current_city.as_mut())
        {
            let revision = work.join().unwrap_or(Err("The city could not be meshed.".into()));
            (*outcome, self.cached_view) =
                (revision.map(|revision| scene.apply_update(revision)), None);
        }
        if let Some((current_city, outcome)) = &self.current_city
            && (self.pending_update.is_some() || Arc::ptr_eq(current_city, city))
        {
            return outcome.clone();
        }
        let outcome = match &self.scene {
            Some(scene) => {
                let work = scene.prepare_update(Arc::clone(city));
                let revise = move || work().map_err(|error| error.to_string());
                self.pending_update = Some(std::thread::spawn(revise));
                Ok(())
            }
            None => Scene::showing(gpu, Quality::for_gpu(gpu), Arc::clone(city), self.level)
                .map(|mut scene| {
                    self.grandstand.inspect(|grandstand| scene.show_grandstand(grandstand));
                    self.scene = Some(scene);
                })
                .map_err(|error| error.to_string()),
        };
        self.current_city = Some((Arc::clone(city), outcome.clone()));
        outcome
    }
}

//! What a frame is asked to show, and how well.

use flaneur_gpu::Gpu;
use glam::DVec2;

use crate::{Camera, Forms, Person, Prop, Tracked};

/// How much work a frame may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// For software adapters: edges smoothed after drawing, and people's shadows laid flat on the ground.
    Low,
    /// Four samples a pixel, soft shadows that people cast too, and anisotropic textures.
    High,
}

impl Quality {
    /// Low on a software adapter, otherwise high.
    pub fn suiting(gpu: &Gpu) -> Self {
        if gpu.is_software() { Self::Low } else { Self::High }
    }

    pub(crate) fn samples(self) -> u32 {
        if self == Self::High { 4 } else { 1 }
    }

    pub(crate) fn shadow_side(self) -> u32 {
        if self == Self::High { 4096 } else { 2048 }
    }
}

/// The part of the backdrop that is sea rather than fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct Sea {
    /// The point that bearings are taken from.
    pub centre: DVec2,
    /// A bit for each 128th of a turn, anticlockwise from east, that is set where the sea lies.
    pub bearings: u128,
}

/// What to draw besides the tiles.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The point of view.
    pub camera: Camera,
    /// Width and height in pixels; brought within 1 and the device's limit.
    pub size: [u32; 2],
    /// Solar time, 0 to 24.
    pub hour: f32,
    /// Degrees north, which sets the sun's path.
    pub latitude: f32,
    /// The height of the open country drawn around the tiles.
    pub country_height: f64,
    /// Where that country gives way to the sea.
    #[doc(hidden)]
    pub sea: Sea,
    /// Everybody, in view or not.
    pub people: &'a [Person],
    /// More people, whom the renderer's own device already has.
    pub tracked: Option<&'a Tracked>,
    /// Seconds on any clock, by which those who stand or sit breathe and look about.
    pub time: f64,
    /// The forms that people may take.
    pub forms: Forms,
    /// Whether meshes are painted red, impostors green and specks blue.
    pub marks_forms: bool,
    /// Every vehicle, signal head and loose object, in view or not.
    pub props: &'a [Prop],
}

impl Frame<'_> {
    /// Mid-afternoon, when the light models facades well.
    pub const DEFAULT_HOUR: f32 = 15.5;

    /// An afternoon at a middle latitude, with nobody about.
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        Self {
            camera,
            size,
            hour: Self::DEFAULT_HOUR,
            latitude: 45.0,
            country_height: 0.0,
            sea: Sea::default(),
            people: &[],
            tracked: None,
            time: 0.0,
            forms: Forms::default(),
            marks_forms: false,
            props: &[],
        }
    }
}

/// What was left to draw after culling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drawn {
    /// Instances of [`Frame::props`] in view.
    pub props: usize,
    /// Triangles of the tiles in view and their props.
    pub triangles: usize,
}

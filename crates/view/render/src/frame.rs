//! The description of a frame, and the quality levels.

use flaneur_gpu::Gpu;
use glam::DVec2;

use crate::{Camera, GpuPeople, LodMode, Person, Prop};

/// The rendering quality.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// For software adapters: deferred shading, post-process antialiasing, and planar shadows for
    /// people.
    Low,
    /// 4× multisampling, soft shadow maps that include people, and anisotropic filtering.
    High,
}

impl Quality {
    /// Returns `Low` for a software adapter, and otherwise `High`.
    pub fn for_gpu(gpu: &Gpu) -> Self {
        if gpu.is_software() { Self::Low } else { Self::High }
    }

    pub(crate) fn samples(self) -> u32 {
        if self == Self::High { 4 } else { 1 }
    }

    pub(crate) fn shadow_side(self) -> u32 {
        if self == Self::High { 4096 } else { 2048 }
    }
}

/// The land that is drawn around and below the tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backdrop {
    /// Fields with hedges.
    Fields = 0,
    /// Blocks with streets.
    Town = 1,
    /// A dark ground with no pattern and no sea, for when only a part of the city is shown.
    Plain = 2,
}

/// The part of the backdrop that is sea rather than land.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct Sea {
    /// The point from which the bearings are measured.
    pub centre: DVec2,
    /// One bit for each 1/128 of a turn, anticlockwise from east. A bit is set where there is sea.
    pub bearings: u128,
}

/// What to draw besides the tiles.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The camera.
    pub camera: Camera,
    /// The width and height in pixels. Each is clamped between 1 and the device's limit.
    pub size: [u32; 2],
    /// The solar time in hours, from 0 to 24.
    pub hour: f32,
    /// The latitude in degrees north, which determines the sun's path.
    pub latitude: f32,
    /// The height of the backdrop, which is the open country drawn around the tiles, in metres.
    pub backdrop_height: f64,
    /// What the backdrop shows.
    pub backdrop: Backdrop,
    /// The directions in which the backdrop is sea.
    #[doc(hidden)]
    pub sea: Sea,
    /// The people to draw. The renderer culls those that are out of view.
    pub people: &'a [Person],
    /// More people, whose state is already on the renderer's GPU.
    pub gpu_people: Option<&'a GpuPeople>,
    /// The time in seconds, from any origin. It drives the idle and sitting animations.
    pub time: f64,
    /// The levels of detail that people may be drawn at.
    pub lod_mode: LodMode,
    /// Whether to colour people by level of detail: meshes red, impostors green and specks blue.
    pub show_lod: bool,
    /// The vehicles, signal heads and loose objects to draw. The renderer culls those that are out
    /// of view.
    pub props: &'a [Prop],
}

impl Frame<'_> {
    /// The default solar time: mid-afternoon, when the light shows the relief of facades well.
    pub const DEFAULT_HOUR: f32 = 15.5;

    /// Creates a frame in the afternoon at a middle latitude, with no people or props.
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        Self {
            camera,
            size,
            hour: Self::DEFAULT_HOUR,
            latitude: 45.0,
            backdrop_height: 0.0,
            backdrop: Backdrop::Fields,
            sea: Sea::default(),
            people: &[],
            gpu_people: None,
            time: 0.0,
            lod_mode: LodMode::default(),
            show_lod: false,
            props: &[],
        }
    }
}

/// Counts of what a frame drew after culling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The number of [`Frame::props`] in view.
    pub props: usize,
    /// The number of triangles of the tiles in view, including their static props.
    pub triangles: usize,
}

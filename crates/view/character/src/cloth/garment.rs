//! The garment file: flat panels, and the seams that join them.

use std::path::Path;

use flaneur_file::{FileError, Place, StoredFormat, read_text};
use serde::Deserialize;

use crate::Dye;

/// The format's name and current version.
const FORMAT: StoredFormat = StoredFormat::new("garment", 1);
/// The most panels in a garment.
const MAX_PANELS: usize = 16;
/// The greatest length or width of a panel, in metres.
const MAX_PANEL_M: f32 = 2.0;
/// The name and the text of each built-in garment.
const BUILT_IN: [(&str, &str); 3] = [
    ("skirt", include_str!("../../garments/skirt.ron")),
    ("dress", include_str!("../../garments/dress.ron")),
    ("coat", include_str!("../../garments/coat.ron")),
];

/// The sewing pattern of a garment that hangs from the trunk.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Garment {
    version: u32,
    pub(crate) name: String,
    pub(crate) fabric: Fabric,
    pub(crate) dye: Dye,
    /// The height at which the top edge is pinned, from 0 (the hip joints) to 1 (the shoulders).
    pub(crate) hangs_from: f32,
    /// The girth at that height of the 1.7 m figure that the pattern is cut for, in metres.
    pub(crate) girth: f32,
    pub(crate) panels: Vec<Panel>,
    pub(crate) seams: Vec<Seam>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Panel {
    pub name: String,
    /// The part of the body that the panel's top edge covers, in degrees from the front toward the
    /// left.
    pub around: (f32, f32),
    /// Pairs of (distance from the top, width), in metres.
    pub widths: Vec<(f32, f32)>,
}

/// Joins the edge where one panel ends to the edge where another begins.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Seam {
    pub from: String,
    pub to: String,
    /// The length that is sewn, in metres from the top. Below that is a slit.
    #[serde(default)]
    pub length: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Fabric {
    Silk,
    Cotton,
    Wool,
    Leather,
    /// The density in kg/m², and the stiffness of each kind of spring in N/m.
    Custom {
        density: f32,
        stretch: f32,
        shear: f32,
        bend: f32,
    },
}

impl Fabric {
    /// Returns the density and the stiffnesses of the structural, shear and bend springs.
    pub fn measures(self) -> [f32; 4] {
        match self {
            Self::Silk => [0.07, 400.0, 0.8, 0.04],
            Self::Cotton => [0.16, 800.0, 6.0, 0.4],
            Self::Wool => [0.45, 2000.0, 40.0, 5.0],
            Self::Leather => [0.9, 5000.0, 600.0, 120.0],
            Self::Custom { density, stretch, shear, bend } => [density, stretch, shear, bend],
        }
    }
}

impl Panel {
    pub fn length(&self) -> f32 {
        self.widths.last().map_or(0.0, |row| row.0)
    }

    pub fn width_at(&self, down: f32) -> f32 {
        let row = self.widths.partition_point(|it| it.0 < down).clamp(1, self.widths.len() - 1);
        let (above, below) = (self.widths[row - 1], self.widths[row]);
        above.1 + (below.1 - above.1) * (down - above.0) / (below.0 - above.0)
    }

    fn validate(&self) -> Result<(), &'static str> {
        let span = self.around.1 - self.around.0;
        if !(1.0..=360.0).contains(&span) || self.around.0.abs() > 360.0 {
            return Err("`around` must rise by 1 to 360 degrees, from between -360 and 360");
        }
        let rises = self.widths.windows(2).all(|rows| rows[0].0 < rows[1].0);
        if self.widths.len() < 2 || self.widths[0].0 != 0.0 || !rises {
            return Err("`widths` needs two rows or more, whose distances begin at 0 and rise");
        }
        let mut sizes = self.widths.iter().map(|row| row.1).chain([self.length()]);
        if !sizes.all(|size| (0.02..=MAX_PANEL_M).contains(&size)) {
            return Err("its length and widths must be from 0.02 to 2 metres");
        }
        Ok(())
    }
}

impl Garment {
    /// Returns the built-in `skirt`, `dress` or `coat`.
    pub fn built_in(name: &str) -> Option<Self> {
        let (name, text) = BUILT_IN.iter().find(|it| it.0 == name)?;
        Self::from_ron(text, Path::new(name)).ok()
    }

    /// Reads a garment's RON file. Fails if it is unreadable or invalid.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        Self::from_ron(&read_text(path)?, path)
    }

    /// Parses and validates the text of a garment. `path` is used only in the error.
    pub fn from_ron(text: &str, path: &Path) -> Result<Self, FileError> {
        let garment: Self = FORMAT.parse_ron(text, path)?;
        garment
            .validate()
            .map_err(|(part, cause)| FileError::at(path, Place::Part(part), cause))?;
        Ok(garment)
    }

    pub(crate) fn panel_named(&self, name: &str) -> Option<usize> {
        self.panels.iter().position(|panel| panel.name == name)
    }

    fn validate(&self) -> Result<(), (String, String)> {
        let ensure = |holds: bool, part: &str, cause: &str| {
            if holds { Ok(()) } else { Err((part.to_owned(), cause.to_owned())) }
        };
        ensure((0.0..=0.7).contains(&self.hangs_from), "hangs_from", "it must be from 0 to 0.7")?;
        ensure((0.2..=3.0).contains(&self.girth), "girth", "it must be from 0.2 to 3 metres")?;
        ensure(self.dye != Dye::Own, "dye", "a garment has no colour of its own")?;
        let is_valid = self.fabric.measures().iter().all(|it| (0.001..=1e6).contains(it));
        ensure(is_valid, "fabric", "its measures must be from 0.001 to 1000000")?;
        ensure((1..=MAX_PANELS).contains(&self.panels.len()), "panels", "there must be 1 to 16")?;
        for (index, panel) in self.panels.iter().enumerate() {
            let part = format!("panel \"{}\"", panel.name);
            ensure(self.panel_named(&panel.name) == Some(index), &part, "this name is used twice")?;
            panel.validate().map_err(|cause| (part, cause.to_owned()))?;
        }
        for (number, seam) in (1..).zip(&self.seams) {
            let part = format!("seam {number}");
            for name in [&seam.from, &seam.to] {
                ensure(
                    self.panel_named(name).is_some(),
                    &part,
                    &format!("no panel is named \"{name}\""),
                )?;
            }
            ensure(seam.length.is_none_or(|it| it > 0.0), &part, "its length must be more than 0")?;
        }
        Ok(())
    }
}

//! The CITY that most commands take.

use std::path::{Path, PathBuf};

use flaneur_pipeline::{MeshUnits, Opened};
use flaneur_plan::FileError;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Up {
    Y,
    Z,
}

#[derive(Clone, Default, clap::Args)]
pub struct Units {
    /// If CITY is a mesh: the length of one of its units in metres [default: 1]
    #[arg(long, value_name = "M", allow_negative_numbers = true, value_parser = super::within(1e-6..=1e6))]
    scale: Option<f64>,
    /// If CITY is a mesh: its axis that points up [default: y]
    #[arg(long, value_enum, ignore_case = true)]
    up: Option<Up>,
    /// The highest step that is climbed on a mesh or a height map [default: 0.4, or more on a mesh
    /// with oversized stairs]
    #[arg(long, value_name = "M", allow_negative_numbers = true, value_parser = super::within(0.0..=10.0))]
    pub step: Option<f64>,
}

impl Units {
    pub fn of_mesh(&self) -> MeshUnits {
        let mut units = MeshUnits::default();
        (units.scale, units.is_z_up) = (self.scale.unwrap_or(units.scale), self.up == Some(Up::Z));
        units.step = self.step;
        units
    }
}

#[derive(Clone, Default, clap::Args)]
pub struct CityArgument {
    /// A plan, a map, a floor scene, a mesh, a scenario, a server's URL or `demo`
    city: PathBuf,
    #[command(flatten)]
    pub units: Units,
}

impl CityArgument {
    pub fn new(city: PathBuf, units: Units) -> Self {
        Self { city, units }
    }

    /// Its name, without a URL's secret.
    pub fn display(&self) -> std::path::Display<'_> {
        flaneur_file::without_secret(&self.city).display()
    }

    pub fn open(&self) -> Result<Opened, FileError> {
        flaneur_pipeline::open_in(&self.city, self.units.of_mesh())
    }
}

impl From<&str> for CityArgument {
    fn from(city: &str) -> Self {
        Self { city: city.into(), units: Units::default() }
    }
}

impl std::ops::Deref for CityArgument {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.city
    }
}

//! Trajectories, written as the run goes.

mod frames;
mod parquet;
mod recording;
mod resume;
mod row;

use std::io::{self, Write};
use std::ops::RangeInclusive;

use flaneur_sim::Simulation;

use frames::Frames;
pub use recording::Recording;
use row::Row;

/// The tolerance for comparing times, in seconds.
const TIME_TOLERANCE_S: f64 = 1e-6;

/// The key under which a file with vehicles states its [`Subjects`].
const SUBJECTS_KEY: &str = "subjects";

/// A kind of trajectory file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The text that PedPy opens: id, frame and position.
    Text,
    /// The same columns and each person's activity, as Apache Parquet.
    Parquet,
}

/// Whose trajectories a file holds. A file with vehicles also has the columns `kind` and `heading`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subjects {
    /// Pedestrians.
    #[default]
    People,
    /// Vehicles, bicycles included.
    Vehicles,
    /// Pedestrians and vehicles.
    All,
}

impl Subjects {
    /// Every choice.
    pub const CHOICES: &[Self] = &[Self::People, Self::Vehicles, Self::All];

    /// Its name on the command line and in files.
    pub fn name(self) -> &'static str {
        ["people", "vehicles", "all"][self as usize]
    }

    /// The choice that has a name; `None` if none has.
    pub fn named(name: &str) -> Option<Self> {
        Self::CHOICES.iter().copied().find(|it| it.name() == name)
    }

    fn has_vehicles(self) -> bool {
        self != Self::People
    }
}

enum Sink<W: Write> {
    /// The output, and a buffer for one line.
    Text(W, Vec<u8>),
    Parquet(Box<parquet::Table<W>>),
}

/// Writes everyone's position at a fixed rate. A frame between two ticks is interpolated, and holds
/// those who are present at both.
pub struct Trajectories<W: Write> {
    sink: Sink<W>,
    frames: Frames,
}

impl<W: Write> Trajectories<W> {
    /// The rates that can be recorded, in frames per second.
    pub const RATES: RangeInclusive<f64> = frames::RATES;

    /// Writes the header for people's trajectories at `rate` frames per second. Fails if the rate
    /// is outside [`Self::RATES`].
    pub fn new(out: W, format: Format, rate: f64) -> io::Result<Self> {
        Self::of(Subjects::People, out, format, rate)
    }

    /// Like [`new`](Self::new), for people, vehicles or both.
    pub fn of(subjects: Subjects, mut out: W, format: Format, rate: f64) -> io::Result<Self> {
        let frames = Frames::new(subjects, rate)?;
        let sink = match format {
            Format::Text => {
                writeln!(out, "# framerate: {rate}")?;
                if subjects.has_vehicles() {
                    writeln!(out, "# {SUBJECTS_KEY}: {}", subjects.name())?;
                }
                let more = if subjects.has_vehicles() { " kind heading/deg" } else { "" };
                writeln!(out, "# id frame x/m y/m z/m{more}")?;
                Sink::Text(out, Vec::new())
            }
            Format::Parquet => Sink::Parquet(Box::new(parquet::Table::new(out, rate, subjects)?)),
        };
        Ok(Self { sink, frames })
    }

    /// Writes the frames that are due. Call it at the start and after every tick.
    pub fn record(&mut self, simulation: &Simulation) -> io::Result<()> {
        let subjects = self.frames.subjects;
        self.frames.sample(simulation, |row| self.sink.write(row, subjects))
    }

    /// Writes any buffered rows, and returns the output.
    pub fn finish(self) -> io::Result<W> {
        match self.sink {
            Sink::Text(out, _) => Ok(out),
            Sink::Parquet(table) => table.finish(),
        }
    }
}

impl<W: Write> Sink<W> {
    fn format(&self) -> Format {
        match self {
            Self::Text(..) => Format::Text,
            Self::Parquet(_) => Format::Parquet,
        }
    }

    fn write(&mut self, row: Row, subjects: Subjects) -> io::Result<()> {
        let (out, line) = match self {
            Self::Text(out, line) => (out, line),
            Self::Parquet(table) => return table.push(row),
        };
        line.clear();
        row.write_text(line, subjects)?;
        out.write_all(line)
    }
}

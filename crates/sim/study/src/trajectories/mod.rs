//! Trajectories, written as the run goes.

mod parquet;
mod resume;

use std::io::{self, Write};
use std::ops::RangeInclusive;

use flaneur_sim::{Person, Simulation, Snapshot, TICK};
use glam::DVec3;

/// The tolerance for comparing times, in seconds.
const TIME_TOLERANCE_S: f64 = 1e-6;

/// A kind of trajectory file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The text that PedPy opens: id, frame and position.
    Text,
    /// The same columns and each person's activity, as Apache Parquet.
    Parquet,
}

/// One person in one frame.
#[derive(Clone, Copy)]
struct Row {
    id: u32,
    frame: u64,
    position: DVec3,
    /// The activity, which only Parquet stores.
    activity: i32,
}

impl Row {
    fn of(frame: u64, person: &Person) -> Self {
        Self { id: person.id, frame, position: person.position, activity: person.activity as i32 }
    }
}

enum Sink<W: Write> {
    /// The output, and a buffer for one line.
    Text(W, Vec<u8>),
    Parquet(Box<parquet::Table<W>>),
}

/// Writes everyone's position at a fixed rate. A frame between two ticks is interpolated, and holds
/// the people who are present at both.
pub struct Trajectories<W: Write> {
    sink: Sink<W>,
    rate: f64,
    /// The next frame to write, once it is known when the recording starts.
    frame: Option<u64>,
    /// The last tick, if a frame falls between it and the next.
    before: Option<Snapshot>,
}

impl<W: Write> Trajectories<W> {
    /// The rates that can be recorded, in frames per second.
    pub const RATES: RangeInclusive<f64> = 0.001..=100.0;

    /// Writes the header for `rate` frames per second. Fails if the rate is outside
    /// [`Self::RATES`].
    pub fn new(mut out: W, format: Format, rate: f64) -> io::Result<Self> {
        if !Self::RATES.contains(&rate) {
            let cause = format!(
                "the frame rate is {rate}, but must be from {} to {}",
                Self::RATES.start(),
                Self::RATES.end()
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        let sink = match format {
            Format::Text => {
                writeln!(out, "# framerate: {rate}\n# id frame x/m y/m z/m")?;
                Sink::Text(out, Vec::new())
            }
            Format::Parquet => Sink::Parquet(Box::new(parquet::Table::new(out, rate)?)),
        };
        Ok(Self { sink, rate, frame: None, before: None })
    }

    /// Writes the frames that are due. Call it at the start and after every tick.
    pub fn record(&mut self, simulation: &Simulation) -> io::Result<()> {
        let (now, before, rate) = (simulation.time(), self.before.take(), self.rate);
        let first = self.first_frame_from(now);
        let frame = self.frame.get_or_insert(first);
        if *frame as f64 / rate > now + TICK - TIME_TOLERANCE_S {
            return Ok(());
        }
        let snapshot = simulation.snapshot();
        while let due = *frame as f64 / rate
            && due < now + TIME_TOLERANCE_S
        {
            if due > now - TIME_TOLERANCE_S {
                snapshot
                    .people
                    .iter()
                    .try_for_each(|person| self.sink.write(Row::of(*frame, person)))?;
            } else if let Some(before) = &before {
                between(before, &snapshot, due)
                    .try_for_each(|person| self.sink.write(Row::of(*frame, &person)))?;
            }
            *frame += 1;
        }
        self.before = Some(snapshot);
        Ok(())
    }

    /// The first frame at or after a time.
    fn first_frame_from(&self, seconds: f64) -> u64 {
        ((seconds - TIME_TOLERANCE_S) * self.rate).ceil() as u64
    }

    /// Writes any buffered rows, and returns the output.
    pub fn finish(self) -> io::Result<W> {
        match self.sink {
            Sink::Text(out, _) => Ok(out),
            Sink::Parquet(table) => table.finish(),
        }
    }
}

fn between<'a>(
    before: &'a Snapshot,
    after: &'a Snapshot,
    time: f64,
) -> impl Iterator<Item = Person> + 'a {
    let share = (time - before.time) / (after.time - before.time);
    before.people.iter().filter_map(move |old| {
        let mut person =
            after.people[after.people.binary_search_by_key(&old.id, |it| it.id).ok()?];
        person.position = old.position.lerp(person.position, share);
        Some(person)
    })
}

impl<W: Write> Sink<W> {
    fn format(&self) -> Format {
        match self {
            Self::Text(..) => Format::Text,
            Self::Parquet(_) => Format::Parquet,
        }
    }

    fn write(&mut self, row: Row) -> io::Result<()> {
        let (out, line) = match self {
            Self::Text(out, line) => (out, line),
            Self::Parquet(table) => return table.push(row),
        };
        line.clear();
        write!(line, "{} {}", row.id, row.frame)?;
        for metres in row.position.to_array() {
            // As integers, which print several times faster and never as -0.000.
            let millimetres = (metres * 1000.0).round() as i64;
            let (sign, size) = (if millimetres < 0 { "-" } else { "" }, millimetres.unsigned_abs());
            write!(line, " {sign}{}.{:03}", size / 1000, size % 1000)?;
        }
        line.push(b'\n');
        out.write_all(line)
    }
}

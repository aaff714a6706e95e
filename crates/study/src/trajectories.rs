//! Trajectories as the text that PedPy opens, written as the run goes.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use flaneur_sim::{Simulation, Snapshot, TICK};
use glam::DVec3;

/// Two times this close, in seconds, are the same moment.
const SAME_MOMENT: f64 = 1e-6;

/// Writes everyone's position at a steady rate. A frame that falls between two ticks is
/// interpolated, and holds those who were there at both.
#[derive(Debug)]
pub struct Trajectories<W> {
    out: W,
    rate: f64,
    /// The next frame to write.
    frame: u64,
    /// The last tick, if a frame falls between it and the next.
    before: Option<Snapshot>,
    line: Vec<u8>,
}

impl<W: Write> Trajectories<W> {
    /// The rates that can be recorded, in frames a second.
    pub const RATES: RangeInclusive<f64> = 0.001..=100.0;

    /// Writes the header for `rate` frames a second.
    pub fn new(mut out: W, rate: f64) -> io::Result<Self> {
        if !Self::RATES.contains(&rate) {
            let cause = format!(
                "the frame rate is {rate}, but must be from {} to {}",
                Self::RATES.start(),
                Self::RATES.end()
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        writeln!(out, "# framerate: {rate}\n# id frame x/m y/m z/m")?;
        Ok(Self { out, rate, frame: 0, before: None, line: Vec::new() })
    }

    /// Writes the frames that are due. Call it at the start and after every tick.
    pub fn record(&mut self, simulation: &Simulation) -> io::Result<()> {
        let (now, before) = (simulation.time(), self.before.take());
        if self.due() > now + TICK - SAME_MOMENT {
            return Ok(());
        }
        let snapshot = simulation.snapshot();
        while self.due() < now + SAME_MOMENT {
            if self.due() > now - SAME_MOMENT {
                snapshot
                    .people
                    .iter()
                    .try_for_each(|person| self.write(person.id, person.position))?;
            } else if let Some(before) = &before {
                let share = (self.due() - before.time) / (now - before.time);
                for old in &before.people {
                    if let Ok(index) =
                        snapshot.people.binary_search_by_key(&old.id, |person| person.id)
                    {
                        self.write(
                            old.id,
                            old.position.lerp(snapshot.people[index].position, share),
                        )?;
                    }
                }
            }
            self.frame += 1;
        }
        self.before = Some(snapshot);
        Ok(())
    }

    /// Gives back what was written to.
    pub fn into_inner(self) -> W {
        self.out
    }

    fn due(&self) -> f64 {
        self.frame as f64 / self.rate
    }

    fn write(&mut self, id: u32, position: DVec3) -> io::Result<()> {
        self.line.clear();
        write!(self.line, "{id} {}", self.frame)?;
        for metres in position.to_array() {
            // As integers, which print several times faster and never as -0.000.
            let millimetres = (metres * 1000.0).round() as i64;
            let (sign, size) = (if millimetres < 0 { "-" } else { "" }, millimetres.unsigned_abs());
            write!(self.line, " {sign}{}.{:03}", size / 1000, size % 1000)?;
        }
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }
}

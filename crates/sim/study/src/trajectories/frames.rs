//! Samples a simulation at a fixed frame rate.

use std::io;
use std::ops::RangeInclusive;

use flaneur_sim::{Simulation, TICK};

use super::{Row, Subjects, TIME_TOLERANCE_S};

/// The rates that can be recorded, in frames per second.
pub(super) const RATES: RangeInclusive<f64> = 0.001..=100.0;

#[derive(Clone)]
pub(super) struct Frames {
    /// Frames per second.
    pub rate: f64,
    pub subjects: Subjects,
    /// The next frame to write, once it is known when the recording starts.
    next: Option<u64>,
    /// The time and the rows of the last tick, if a frame falls between it and the next.
    before: Option<(f64, Vec<Row>)>,
}

impl Frames {
    /// Fails if the rate is outside [`RATES`].
    pub fn new(subjects: Subjects, rate: f64) -> io::Result<Self> {
        if !RATES.contains(&rate) {
            let (least, most) = RATES.into_inner();
            let cause = format!("the frame rate is {rate}, but must be from {least} to {most}");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        Ok(Self { rate, subjects, next: None, before: None })
    }

    /// Passes on the rows of the frames that are due. Call it at the start and after every tick.
    pub fn sample<E>(
        &mut self,
        simulation: &Simulation,
        mut write: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let (now, before, rate) = (simulation.time(), self.before.take(), self.rate);
        let first = self.first_from(now);
        let frame = self.next.get_or_insert(first);
        if *frame as f64 / rate > now + TICK - TIME_TOLERANCE_S {
            return Ok(());
        }
        let rows = Row::all(&simulation.snapshot(), self.subjects);
        while let due = *frame as f64 / rate
            && due < now + TIME_TOLERANCE_S
        {
            let write = |row: Row| write(Row { frame: *frame, ..row });
            if due > now - TIME_TOLERANCE_S {
                rows.iter().copied().try_for_each(write)?;
            } else if let Some((then, earlier)) = &before {
                between(earlier, &rows, (due - then) / (now - then)).try_for_each(write)?;
            }
            *frame += 1;
        }
        self.before = Some((now, rows));
        Ok(())
    }

    /// The first frame at or after a time.
    pub fn first_from(&self, seconds: f64) -> u64 {
        ((seconds - TIME_TOLERANCE_S) * self.rate).ceil() as u64
    }
}

/// The rows of those who are in both of two ticks, at a share of the time from one to the other.
fn between<'a>(before: &'a [Row], after: &'a [Row], share: f64) -> impl Iterator<Item = Row> + 'a {
    before.iter().filter_map(move |old| {
        let new = after[after.binary_search_by_key(&old.id, |it| it.id).ok()?];
        let heading = old.heading.lerp(new.heading, share as f32);
        Some(Row { position: old.position.lerp(new.position, share), heading, ..new })
    })
}

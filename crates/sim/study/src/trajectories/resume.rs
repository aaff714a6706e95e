//! Copies the frames from before a run was saved into the trajectory file of the resumed run.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use flaneur_sim::Simulation;

use super::{Format, Row, SUBJECTS_KEY, Subjects, TIME_TOLERANCE_S, Trajectories, parquet};

/// The tolerance for comparing positions, in metres. Files hold them to the millimetre.
const POSITION_TOLERANCE_M: f64 = 0.002;

/// What a file holds.
pub(super) struct Recorded {
    /// `None` if it is no trajectory file.
    pub rate: Option<f64>,
    pub subjects: Subjects,
    pub rows: Box<dyn Iterator<Item = io::Result<Row>>>,
}

impl<W: Write> Trajectories<W> {
    /// Copies the frames of `earlier` that precede the present moment of a resumed `simulation`.
    /// Call it before the first [`record`](Self::record), which writes the later ones anew.
    ///
    /// Fails if that file has another format, rate or subjects, is of another run, or stops too
    /// early.
    pub fn continue_from(&mut self, earlier: File, simulation: &Simulation) -> io::Result<()> {
        let Recorded { rate, subjects, rows } = match self.sink.format() {
            Format::Text => read_text(earlier)?,
            Format::Parquet => parquet::read(earlier)?,
        };
        let rate = rate.ok_or_else(|| invalid("it is not a trajectory file"))?;
        if rate != self.frames.rate {
            return Err(invalid(format!("its frame rate is {rate}, not {}", self.frames.rate)));
        } else if subjects != self.frames.subjects {
            let [held, wanted] = [subjects, self.frames.subjects].map(Subjects::name);
            return Err(invalid(format!("its trajectories are of `{held}`, not of `{wanted}`")));
        }
        let now = simulation.time();
        let (next, last) = (self.frames.first_from(now), ((now + TIME_TOLERANCE_S) * rate) as u64);
        // The rows of the latest frame that is not after the present.
        let (mut latest, mut has_copied) = (Vec::<Row>::new(), false);
        for row in rows {
            let row = row?;
            if row.frame < next {
                self.sink.write(row, subjects)?;
                has_copied = true;
            }
            match latest.first().map(|it| it.frame) {
                _ if row.frame > last => {}
                Some(frame) if frame > row.frame => {}
                Some(frame) if frame == row.frame => latest.push(row),
                _ => latest = vec![row],
            }
        }
        let rows = Row::all(&simulation.snapshot(), subjects);
        let present = |row: &Row| {
            rows.binary_search_by_key(&row.id, |it| it.id).ok().map(|at| rows[at].position)
        };
        let is_in_place = |row: &Row| {
            present(row)
                .is_some_and(|it| (it - row.position).truncate().length() < POSITION_TOLERANCE_M)
        };
        match latest.first().filter(|_| has_copied).map(|row| row.frame) {
            Some(frame) if frame < last && latest.iter().any(|it| present(it).is_some()) => {
                let end = frame as f64 / rate;
                Err(invalid(format!("it stops at {end:.1} s, but the run was saved at {now:.1} s")))
            }
            Some(frame) if frame == next && !latest.iter().all(is_in_place) => {
                Err(invalid("it holds the trajectories of another run"))
            }
            _ => Ok(()),
        }
    }
}

fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
}

fn read_text(file: File) -> io::Result<Recorded> {
    let mut lines = (1..).zip(BufReader::new(file).lines()).peekable();
    let header = lines.next().map(|(_, line)| line).transpose()?.unwrap_or_default();
    let rate = header.strip_prefix("# framerate:").and_then(|rate| rate.trim().parse().ok());
    let second = lines.peek().and_then(|(_, line)| line.as_ref().ok());
    let named = second.and_then(|line| line.strip_prefix(&format!("# {SUBJECTS_KEY}:")));
    let subjects = named.and_then(|name| Subjects::named(name.trim())).unwrap_or_default();
    let rows = lines.filter_map(|(number, line)| match line {
        Ok(line) if line.starts_with('#') || line.trim().is_empty() => None,
        Ok(line) => Some(Row::parse(&line).ok_or_else(|| {
            invalid(format!("line {number} is not an id, a frame and three coordinates"))
        })),
        Err(fault) => Some(Err(fault)),
    });
    Ok(Recorded { rate, subjects, rows: Box::new(rows) })
}

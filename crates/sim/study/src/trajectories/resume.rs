//! Copies the frames from before a run was saved into the trajectory file of the resumed run.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use flaneur_sim::Simulation;
use glam::DVec3;

use super::{Format, Row, TIME_TOLERANCE_S, Trajectories, parquet};

/// The tolerance for comparing positions, in metres. Files hold them to the millimetre.
const POSITION_TOLERANCE_M: f64 = 0.002;

/// A file's frame rate, and its rows.
pub(super) type Recorded = (Option<f64>, Box<dyn Iterator<Item = io::Result<Row>>>);

impl<W: Write> Trajectories<W> {
    /// Copies the frames of `earlier` that precede the present moment of a resumed `simulation`.
    /// Call it before the first [`record`](Self::record), which writes the later ones anew.
    ///
    /// Fails if that file has another format or rate, is of another run, or stops too early.
    pub fn continue_from(&mut self, earlier: File, simulation: &Simulation) -> io::Result<()> {
        let (rate, rows) = match self.sink.format() {
            Format::Text => read_text(earlier)?,
            Format::Parquet => parquet::read(earlier)?,
        };
        let rate = rate.ok_or_else(|| invalid("it is not a trajectory file"))?;
        if rate != self.rate {
            return Err(invalid(format!("its frame rate is {rate}, not {}", self.rate)));
        }
        let now = simulation.time();
        let (next, last) = (self.first_frame_from(now), ((now + TIME_TOLERANCE_S) * rate) as u64);
        // The rows of the latest frame that is not after the present.
        let (mut latest, mut has_copied) = (Vec::<Row>::new(), false);
        for row in rows {
            let row = row?;
            if row.frame < next {
                self.sink.write(row)?;
                has_copied = true;
            }
            match latest.first().map(|it| it.frame) {
                _ if row.frame > last => {}
                Some(frame) if frame > row.frame => {}
                Some(frame) if frame == row.frame => latest.push(row),
                _ => latest = vec![row],
            }
        }
        let people = simulation.snapshot().people;
        let present = |row: &Row| {
            people.binary_search_by_key(&row.id, |it| it.id).ok().map(|at| people[at].position)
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
    let mut lines = (1..).zip(BufReader::new(file).lines());
    let header = lines.next().map(|(_, line)| line).transpose()?.unwrap_or_default();
    let rate = header.strip_prefix("# framerate:").and_then(|rate| rate.trim().parse().ok());
    let rows = lines.filter_map(|(number, line)| match line {
        Ok(line) if line.starts_with('#') || line.trim().is_empty() => None,
        Ok(line) => Some(parse(&line).ok_or_else(|| {
            invalid(format!("line {number} is not an id, a frame and three coordinates"))
        })),
        Err(fault) => Some(Err(fault)),
    });
    Ok((rate, Box::new(rows)))
}

fn parse(line: &str) -> Option<Row> {
    let mut cells = line.split_whitespace();
    let (id, frame) = (cells.next()?.parse().ok()?, cells.next()?.parse().ok()?);
    let mut metres = || cells.next()?.parse().ok();
    Some(Row { id, frame, position: DVec3::new(metres()?, metres()?, metres()?), activity: 0 })
}

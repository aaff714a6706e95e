//! One simulation from its start to its end, measured or not.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_file::StoredFormat;
use flaneur_plan::SourceKind;
use flaneur_sim::{Error, LONGEST_RUN, Options, Simulation, TICK};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::footfall::LinkSet;
use crate::measure::Measurements;
use crate::{Figures, page, tables};

/// The default duration of a run whose demand never ends, in seconds.
const TOWN_SECONDS: f64 = 60.0;
/// The most seconds that people may take to leave after the last one is due, by default.
const EMPTYING_SECONDS: f64 = 3600.0;

const FORMAT: StoredFormat = StoredFormat::new("saved run", 1);
/// A saved run begins with these bytes, followed by its version in four more.
const SIGNATURE: &[u8] = b"Flaneur run\n";
/// These bytes and the digest of the run's sources, in eight more, come last before the checksum.
/// The runs of release 0.1 lack them.
const SOURCES_MARK: &[u8] = b"Flaneur sources\n";

/// The part of a saved run that every version can read. The state that follows it is specific to
/// the version that wrote it.
#[derive(Serialize, Deserialize)]
struct Header {
    inputs: u64,
    ticks: u64,
    is_measured: bool,
}

/// A simulation that knows when it is over.
pub struct Run {
    simulation: Simulation,
    pub(crate) measurements: Option<Measurements>,
    /// The latest end time, in seconds.
    longest: f64,
    is_walked_again: bool,
    is_unverified: bool,
}

impl Run {
    /// Creates a run that only counts departures and arrivals, and so costs no more than its ticks.
    pub fn new(simulation: Simulation) -> Self {
        let unasked = if simulation.empties() { EMPTYING_SECONDS } else { TOWN_SECONDS };
        let scenario = &simulation.options().scenario;
        let busy_until = simulation.last_due().max(scenario.warm_up);
        let longest = scenario.seconds.unwrap_or((busy_until + unasked).min(LONGEST_RUN));
        Self {
            simulation,
            measurements: None,
            longest,
            is_walked_again: false,
            is_unverified: false,
        }
    }

    /// Makes a new run also collect everything that the figures, the tables and the report need.
    pub fn measuring(mut self) -> Result<Self, Error> {
        let warm_up = self.simulation.options().scenario.warm_up;
        if warm_up > 0.0 && warm_up >= self.longest {
            let cause = format!(
                "it lasts {warm_up} s, which leaves nothing of the run's {} s",
                self.longest
            );
            return Err(Error::Demand { part: "warm_up".into(), cause });
        }
        if self.simulation.empties() && self.warm_up_ticks() == 0 {
            self.simulation.count_passages();
        }
        self.measurements.insert(Measurements::new(&self.simulation)?).record(&self.simulation);
        Ok(self)
    }

    /// A new simulation, [`measuring`](Self::measuring).
    pub fn measured(city: Arc<City>, options: &Options) -> Result<Self, Error> {
        Self::new(Simulation::new(city, options)?).measuring()
    }

    /// Makes the run last `seconds` after its last scheduled trip and its warm-up, if its demand never
    /// ends and its scenario sets no duration.
    #[must_use]
    pub fn lasting_in_a_town(mut self, seconds: f64) -> Self {
        let scenario = &self.simulation.options().scenario;
        if !self.simulation.empties() && scenario.seconds.is_none() {
            self.longest = self.simulation.last_due().max(scenario.warm_up) + seconds;
        }
        self
    }

    /// The simulation, as it is now.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The latest time at which the run ends, in seconds.
    pub fn longest(&self) -> f64 {
        self.longest
    }

    /// Whether the time is up or, if the scenario sets no duration, everyone has left.
    pub fn is_over(&self) -> bool {
        let is_open_ended = self.simulation.options().scenario.seconds.is_none();
        let is_warm = self.simulation.world().steps() >= self.warm_up_ticks();
        self.simulation.time() > self.longest - TICK / 2.0
            || (is_open_ended && is_warm && self.simulation.has_emptied())
    }

    /// Advances by one tick.
    pub fn tick(&mut self) {
        self.simulation.tick();
        let is_warm = self.simulation.world().steps() == self.warm_up_ticks();
        let Some(measurements) = &mut self.measurements else { return };
        measurements.record(&self.simulation);
        if is_warm {
            measurements.restart(&self.simulation);
            if self.simulation.empties() {
                self.simulation.count_passages();
            }
        }
    }

    fn warm_up_ticks(&self) -> u64 {
        (self.simulation.options().scenario.warm_up / TICK).round() as u64
    }

    /// Advances until it is over.
    pub fn finish(&mut self) {
        while !self.is_over() {
            self.tick();
        }
    }

    /// The figures so far. An unmeasured run has only the counts.
    pub fn figures(&self) -> Figures {
        match &self.measurements {
            Some(it) => {
                Figures::new(&self.simulation, it, &it.grid.readings(self.simulation.city()))
            }
            None => Figures::of_counts(&self.simulation),
        }
    }

    /// CSV with a row for each completed trip; `None` if it is not measured.
    pub fn trips_csv(&self) -> Option<Vec<u8>> {
        let (completed, projection) =
            (&self.measurements.as_ref()?.completed, self.simulation.city().projection());
        Some(tables::trips(completed, self.simulation.legend(), projection.as_ref()))
    }

    /// A GeoJSON layer of the people and vehicles on each street and path; `None` if the run is not
    /// measured.
    pub fn footfall(&self) -> Option<serde_json::Value> {
        let (city, measured) = (self.simulation.city(), self.measurements.as_ref()?);
        let (links, cells) = (LinkSet::of(city), measured.grid.readings(city));
        Some(links.layer(&links.readings(&self.simulation, measured, &cells)))
    }

    /// The report as a self-contained HTML page; `None` if the run is not measured.
    pub fn report(&self) -> Option<String> {
        Some(page::report(&self.simulation, self.measurements.as_ref()?))
    }

    /// Serializes the state and the measurements, for [`resume`](Self::resume).
    pub fn save(&self) -> Vec<u8> {
        let heading = Header {
            inputs: self.simulation.digest_of_inputs(),
            ticks: (self.simulation.time() / TICK).round() as u64,
            is_measured: self.is_measured(),
        };
        let saved = (heading, self.simulation.checkpoint(), &self.measurements);
        let front = [SIGNATURE, &FORMAT.version().to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(&saved, front).expect("the state is plain data");
        bytes.extend(SOURCES_MARK);
        bytes.extend(self.simulation.digest_of_sources().unwrap_or(0).to_le_bytes());
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// Makes a new run continue from a saved run of the same city and options. It is measured if
    /// the saved run was. A run that another version saved is [simulated
    /// again](Self::is_walked_again).
    pub fn resume(self, saved: &[u8]) -> Result<Self, Error> {
        self.resume_watching(saved, |_| {})
    }

    /// Like [`resume`](Self::resume). If the run is simulated again, `watch` is called at its start
    /// and after each tick.
    pub fn resume_watching(self, saved: &[u8], watch: impl FnMut(&Self)) -> Result<Self, Error> {
        let foreign = || Error::ForeignCheckpoint("this is not a saved run".into());
        let after = saved.strip_prefix(SIGNATURE).ok_or_else(foreign)?;
        let version = after.first_chunk().ok_or(Error::DamagedCheckpoint)?;
        FORMAT
            .check_version(u32::from_le_bytes(*version).into())
            .map_err(Error::ForeignCheckpoint)?;
        let whole =
            saved.split_last_chunk().filter(|(body, sum)| xxh3_64(body).to_le_bytes() == **sum);
        let body = whole
            .and_then(|(body, _)| body.get(SIGNATURE.len() + version.len()..))
            .ok_or(Error::DamagedCheckpoint)?;
        let ((heading, checkpoint), rest): ((Header, &[u8]), _) =
            postcard::take_from_bytes(body).map_err(|_| Error::DamagedCheckpoint)?;
        if self.simulation.time() > 0.0 {
            return Err(Error::OtherCheckpoint);
        } else if heading.inputs != self.simulation.digest_of_inputs() {
            return self.accept_other_plan(rest)?.simulate_again(&heading, watch);
        }
        if !self.simulation.fits(checkpoint) {
            return self.simulate_again(&heading, watch);
        }
        let simulation = self.simulation.resume(checkpoint)?;
        let measurements = postcard::from_bytes(rest).map_err(|_| Error::DamagedCheckpoint)?;
        Ok(Self { simulation, measurements, ..self })
    }

    /// Checks that a saved run with other inputs differs only in what this version makes of the
    /// city's source. `rest` is the end of the saved run, without its checksum.
    fn accept_other_plan(self, rest: &[u8]) -> Result<Self, Error> {
        let marked = rest.split_last_chunk().filter(|(before, _)| before.ends_with(SOURCES_MARK));
        let sources = marked.map(|(_, &digest)| u64::from_le_bytes(digest));
        // A floor scene is edited by hand, and as a rule gives the plan that it gave in release 0.1.
        let source = self.simulation.city().plan().source();
        let is_made_anew = source.is_some_and(|it| it.kind != SourceKind::FloorScene);
        match sources {
            Some(_) if sources == self.simulation.digest_of_sources() => Ok(self),
            None if is_made_anew => Ok(Self { is_unverified: true, ..self }),
            _ => Err(Error::OtherCheckpoint),
        }
    }

    fn simulate_again(self, saved: &Header, mut watch: impl FnMut(&Self)) -> Result<Self, Error> {
        if saved.ticks as f64 * TICK > LONGEST_RUN + TICK {
            return Err(Error::DamagedCheckpoint);
        }
        let run = Self { measurements: None, is_walked_again: true, ..self };
        let mut run = if saved.is_measured { run.measuring()? } else { run };
        watch(&run);
        for _ in 0..saved.ticks {
            run.tick();
            watch(&run);
        }
        Ok(run)
    }

    /// Whether the run was resumed by simulating it again up to the saved time, because another
    /// version saved it. Its results then equal those of an unbroken run of this version.
    pub fn is_walked_again(&self) -> bool {
        self.is_walked_again
    }

    /// Whether the run was resumed with inputs that could not be checked. Release 0.1 saved only one
    /// digest of the options and the plan, and its plan of a map is no longer made.
    pub fn is_unverified(&self) -> bool {
        self.is_unverified
    }

    /// Whether the run collects more than the counts.
    pub fn is_measured(&self) -> bool {
        self.measurements.is_some()
    }
}

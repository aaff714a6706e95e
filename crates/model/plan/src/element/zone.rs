//! Where people appear and leave.

use flaneur_geom::Polygon;
use serde::{Deserialize, Serialize};

use crate::{Provenance, is_default};

/// The mean free speed of adults and its standard deviation, in m/s (Weidmann, 1993).
const USUAL_SPEED: [f64; 2] = [1.34, 0.26];

/// The people that a zone releases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredSource", into = "StoredSource")]
#[non_exhaustive]
pub struct Source {
    /// The number of people.
    pub count: u32,
    /// The name of their exit; if `None`, each person chooses one.
    pub to: Option<String>,
    /// The release rate in persons/s, slowed while there is no room; if `None`, all start at once.
    pub rate: Option<f64>,
    /// Their mean free speed in m/s. It applies only if [`Self::has_own_speed`].
    pub speed: f64,
    /// The standard deviation of that speed, in m/s.
    pub speed_sd: f64,
    /// Seconds before the first one starts.
    pub delay: f64,
    /// Whether the default speed was stated explicitly.
    pub(crate) keeps_usual_speed: bool,
}

impl Source {
    /// Whether the source sets its people's speed. Otherwise each person's profile sets it.
    pub fn has_own_speed(&self) -> bool {
        self.keeps_usual_speed || [self.speed, self.speed_sd] != USUAL_SPEED
    }

    /// Sets the mean speed and its standard deviation, in m/s. A value that is `None` takes the
    /// adult default. If both are `None`, people walk at the speeds of their profiles.
    pub fn set_speed(&mut self, mean: Option<f64>, sd: Option<f64>) {
        (self.speed, self.speed_sd) =
            (mean.unwrap_or(USUAL_SPEED[0]), sd.unwrap_or(USUAL_SPEED[1]));
        self.keeps_usual_speed =
            mean.or(sd).is_some() && [self.speed, self.speed_sd] == USUAL_SPEED;
    }
}

impl Default for Source {
    /// A source with no people and no speed of its own.
    fn default() -> Self {
        StoredSource::default().into()
    }
}

/// The stored form of a [`Source`]. A source with no speed of its own is written with both default
/// values. One that states the default speed explicitly is written with the mean alone.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Source", default, deny_unknown_fields)]
struct StoredSource {
    count: u32,
    #[serde(skip_serializing_if = "is_default")]
    to: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    rate: Option<f64>,
    speed: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    speed_sd: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    delay: f64,
}

impl From<StoredSource> for Source {
    fn from(StoredSource { count, to, rate, speed, speed_sd, delay }: StoredSource) -> Self {
        let [usual, usual_sd] = USUAL_SPEED;
        let mut source = Self {
            count,
            to,
            rate,
            speed: usual,
            speed_sd: usual_sd,
            delay,
            keeps_usual_speed: false,
        };
        if [speed, speed_sd] != USUAL_SPEED.map(Some) {
            source.set_speed(speed, speed_sd);
        }
        source
    }
}

impl From<Source> for StoredSource {
    fn from(Source { count, to, rate, speed, speed_sd, delay, keeps_usual_speed }: Source) -> Self {
        let is_mean_alone = keeps_usual_speed && [speed, speed_sd] == USUAL_SPEED;
        let (speed, speed_sd) = (Some(speed), (!is_mean_alone).then_some(speed_sd));
        Self { count, to, rate, speed, speed_sd, delay }
    }
}

/// What happens in a zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ZoneRole {
    /// People appear.
    Source(Source),
    /// People leave as they enter it.
    Exit,
}

/// A part of the walkable ground that is a source or an exit. It does not change the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Zone {
    /// Its name, by which a source names an exit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// What happens in it.
    pub role: ZoneRole,
    /// Its shape.
    pub outline: Polygon,
    /// Its level; 0 is the ground.
    #[serde(default, skip_serializing_if = "is_default")]
    pub level: i8,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Zone {
    /// A zone on the ground.
    pub fn new(role: ZoneRole, outline: Polygon) -> Self {
        Self { name: None, role, outline, level: 0, provenance: Provenance::default() }
    }
}

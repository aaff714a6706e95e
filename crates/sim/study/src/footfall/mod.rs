//! Footfall by link: what was measured on the grid, attributed to the streets and paths.
//!
//! The metres that people walked in a cell go to the nearest link that runs their way. A link's flow
//! is then the distance walked along it, divided by its length and by the time (Edie's definition).

mod layer;
mod names;

use flaneur_city::{City, Link, LinkId, Owner, Walk};
use flaneur_geom::{Bounds, BoundsIndex, polyline};
use flaneur_plan::RoadClass;
use flaneur_sim::Simulation;
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::measure::{AXES, CellReading, Measurements};

/// People belong to a link whose edge is within this distance, in metres.
const REACH: f64 = 15.0;
/// A link that runs across someone's way counts as this much farther from them, in metres.
const ACROSS_PENALTY: f64 = 8.0;
/// The cost of each metre to a link's centre line. It decides between links that overlap.
const CENTRE_WEIGHT: f64 = 0.1;
/// Each cell is attributed at these offsets along the walking axis, in cell sides.
const OFFSETS: [f64; 3] = [-1.0 / 3.0, 0.0, 1.0 / 3.0];
const HOUR: f64 = 3600.0;

/// What was measured on one link.
#[derive(Clone, Copy, Default)]
pub(crate) struct LinkReading {
    pub people_per_hour: f64,
    /// The mean over its walkable area and over the run, in persons/m². It is `None` if the city
    /// lacks the link.
    density: Option<f64>,
    /// That of its fullest cell and window, in persons/m².
    pub peak_density: f64,
    pub vehicles_per_hour: f64,
    /// The time that vehicles lost on it, in seconds per hour.
    hourly_delay: f64,
}

/// A straight piece of a link's centre line.
#[derive(Clone, Copy)]
struct Segment {
    /// The index of the link in its set.
    link: usize,
    ends: [DVec2; 2],
    half_width: f64,
    /// Whether each of its ends is an end of the link.
    is_outermost: [bool; 2],
}

impl Segment {
    /// Whether a point lies beyond an end of the link, and not beside it.
    fn is_beyond_end(&self, at: DVec2) -> bool {
        /// A link reaches this far round the outside of a corner with the next, in metres.
        const CORNER: f64 = 0.5;
        let direction = (self.ends[1] - self.ends[0]).normalize();
        let beyond = [(self.ends[0] - at).dot(direction), (at - self.ends[1]).dot(direction)];
        (0..2).any(|end| self.is_outermost[end] && beyond[end] > CORNER)
    }
}

/// The links on which results are shown, each with its city.
pub(crate) struct LinkSet<'a> {
    links: Vec<(&'a City, &'a Link)>,
    segments: BoundsIndex<Segment>,
}

/// Finds the link of a city that stands for a link of an edited copy of it.
pub(crate) struct Counterparts<'a> {
    city: &'a City,
    by_key: FxHashMap<&'a str, LinkId>,
}

impl<'a> Counterparts<'a> {
    pub fn new(city: &'a City) -> Self {
        let keys = city.links().iter().map(|link| link.key.as_str());
        Self { city, by_key: keys.zip((0..).map(LinkId::new)).collect() }
    }

    /// The link with the same key, or else the one that lies under its middle.
    pub fn of(&self, link: &Link) -> Option<LinkId> {
        self.by_key.get(link.key.as_str()).copied().or_else(|| {
            let middle = link.skeleton.point_at(link.skeleton.length() / 2.0);
            let Owner::Lane(lane) = self.city[self.city.region_at(middle, link.level)?].owner
            else {
                return None;
            };
            (self.city[lane.link].class.is_for_walking() == link.class.is_for_walking())
                .then_some(lane.link)
        })
    }
}

fn centre_line(link: &Link) -> Vec<DVec2> {
    link.skeleton.flatten(0.0, 1.0)
}

impl<'a> LinkSet<'a> {
    pub fn of(city: &'a City) -> Self {
        Self::new(city.links().iter().map(|link| (city, link)))
    }

    /// The links of an edited city, and those of the original that it lacks.
    pub fn of_both([before, after]: [&'a City; 2]) -> Self {
        let counterparts = Counterparts::new(after);
        let gone = before.links().iter().filter(|link| counterparts.of(link).is_none());
        Self::new(after.links().iter().map(|it| (after, it)).chain(gone.map(|it| (before, it))))
    }

    fn new(links: impl Iterator<Item = (&'a City, &'a Link)>) -> Self {
        let is_shown = |(city, link): &(&City, &Link)| {
            link.class != RoadClass::Railway
                && centre_line(link).iter().any(|&at| city.extent().contains(at))
        };
        let links: Vec<_> = links.filter(is_shown).collect();
        let mut segments = Vec::new();
        for (index, (_, link)) in links.iter().enumerate() {
            let [left, right] = link.sides(link.skeleton.length() / 2.0);
            let half_width = left.abs().max(right.abs());
            let line = centre_line(link);
            for ends in polyline::segments(&line).filter(|[a, b]| a != b) {
                let is_outermost = [ends[0] == line[0], ends[1] == line[line.len() - 1]];
                let bounds = Bounds::new(ends[0], ends[1]).grown(half_width);
                segments.push((bounds, Segment { link: index, ends, half_width, is_outermost }));
            }
        }
        Self { links, segments: segments.into_iter().collect() }
    }

    /// Each link with its name, in the order of the readings.
    pub fn named(&self) -> impl Iterator<Item = (&'a Link, Option<&'a str>)> + '_ {
        self.links.iter().map(|&(_, link)| (link, self.name(link)))
    }

    /// The part of each link's centre line that lies in its city.
    pub fn lines(&self) -> impl Iterator<Item = Vec<DVec2>> + '_ {
        self.links.iter().map(|&(city, link)| line_inside(city, link))
    }

    /// The reading of each link in a run, from the readings of its grid's `cells`.
    pub fn readings(
        &self,
        simulation: &Simulation,
        measured: &Measurements,
        cells: &[CellReading],
    ) -> Vec<LinkReading> {
        let (city, seconds) = (simulation.city(), measured.seconds(simulation));
        let share = |cell: &CellReading| {
            self.shares(cell, measured.grid.middle(cell.square), measured.grid.side)
        };
        let shares: Vec<_> = cells.par_iter().flat_map_iter(share).collect();
        let mut totals = vec![Share::default(); self.links.len()];
        for (link, Share { metres, presence, peak_density }) in shares {
            let total = &mut totals[link];
            (total.metres, total.presence) = (total.metres + metres, total.presence + presence);
            total.peak_density = total.peak_density.max(peak_density);
        }

        let (counterparts, areas) = (Counterparts::new(city), walkable_areas(city));
        let loads = measured.streets.loads(simulation);
        let reading = |(&(_, link), total): (&(&City, &Link), Share)| {
            let own = counterparts.of(link);
            let load = own.and_then(|id| loads.get(&id)).copied().unwrap_or_default();
            let length = length_inside(city, link);
            LinkReading {
                people_per_hour: total.metres / length * HOUR / seconds,
                density: own.map(|id| {
                    total.presence / seconds / (length * areas[id.index()].width(&city[id]))
                }),
                peak_density: total.peak_density,
                vehicles_per_hour: load.vehicles * HOUR / seconds,
                hourly_delay: load.delay * HOUR / seconds,
            }
        };
        self.links.iter().zip(totals).map(reading).collect()
    }

    /// Divides what was measured in a cell among the links near it.
    fn shares(&self, cell: &CellReading, middle: DVec2, side: f64) -> Vec<(usize, Share)> {
        let is_on_level = |it: &&Segment| {
            self.links[it.link].1.stretches.iter().any(|stretch| stretch.level == cell.square.0)
        };
        let near: Vec<&Segment> =
            self.segments.touching(Bounds::around(middle, REACH)).filter(is_on_level).collect();
        // A little weight on each axis also places the people who only stood in the cell.
        let weights = cell.walked.map(|it| f64::from(it) + f64::EPSILON);
        let (total, mut shares) = (weights.iter().sum::<f64>(), Vec::new());
        for (axis, &weight) in weights.iter().enumerate().filter(|it| *it.1 > 1e-3 * total) {
            let step = std::f64::consts::PI / AXES as f64;
            let heading = DVec2::from_angle(step * axis as f64);
            for at in OFFSETS.map(|it| middle + heading * it * side) {
                let Some(Match { link, alignment, outside }) = nearest(&near, at, heading) else {
                    continue;
                };
                let part = weight / OFFSETS.len() as f64;
                // An axis stands for every heading within half a step of it.
                let metres = part * (alignment / (step / 2.0).cos()).min(1.0);
                // Those who walk beside a link add to its flow, but take none of its room.
                let on_it = f64::from(outside < side);
                let (presence, peak_density) =
                    (on_it * cell.presence * part / total, on_it * cell.peak_density);
                shares.push((link, Share { metres, presence, peak_density }));
            }
        }
        shares
    }
}

/// The part of a cell's measurements that belongs to one link.
#[derive(Clone, Copy, Default)]
struct Share {
    /// The distance walked along the link.
    metres: f64,
    /// In person-seconds.
    presence: f64,
    peak_density: f64,
}

/// The link that someone belongs to.
struct Match {
    link: usize,
    /// The cosine between the link and their heading.
    alignment: f64,
    /// Their distance from the link's edge, in metres; zero on it.
    outside: f64,
}

fn nearest(segments: &[&Segment], at: DVec2, heading: DVec2) -> Option<Match> {
    let beside = segments.iter().filter(|it| !it.is_beyond_end(at));
    let costs = beside.filter_map(|&&Segment { link, ends, half_width, .. }| {
        let distance = polyline::distance_to_segment(ends, at);
        let alignment = (ends[1] - ends[0]).normalize().dot(heading).abs();
        let outside = (distance - half_width).max(0.0);
        let cost = outside + CENTRE_WEIGHT * distance + ACROSS_PENALTY * (1.0 - alignment);
        (outside < REACH).then_some((cost.to_bits(), Match { link, alignment, outside }))
    });
    costs.min_by_key(|(cost, it)| (*cost, it.link)).map(|it| it.1)
}

/// The length of the part of a link that lies in its city, in metres.
fn length_inside(city: &City, link: &Link) -> f64 {
    /// A shorter link counts as this long, in metres, since the grid cannot tell it apart.
    const SHORTEST: f64 = 0.5;
    polyline::length(&line_inside(city, link)).max(SHORTEST)
}

/// A link's centre line, without the ends that lie outside its city.
fn line_inside(city: &City, link: &Link) -> Vec<DVec2> {
    let (line, length) = (centre_line(link), link.skeleton.length());
    if line.iter().all(|&at| city.extent().contains(at)) {
        return line;
    }
    let metres = (0..length as u32).map(f64::from).chain([length]);
    let inside: Vec<f64> =
        metres.filter(|&it| city.extent().contains(link.skeleton.point_at(it))).collect();
    match inside[..] {
        [first, .., last] => polyline::slice(&line, first, last),
        _ => line,
    }
}

/// The ground of a link's lanes that is safe to walk on, in square metres.
#[derive(Clone, Copy, Default)]
struct WalkableArea(f64);

impl WalkableArea {
    /// The mean width on which people walk, in metres. A link with no safe ground gives its whole width.
    fn width(self, link: &Link) -> f64 {
        /// The least mean width of safe ground that counts, in metres.
        const NARROWEST: f64 = 0.5;
        let (span, [left, right]) = (link.span(), link.sides(link.skeleton.length() / 2.0));
        let safe = self.0 / (span.end - span.start).max(f64::EPSILON);
        if safe < NARROWEST { left - right } else { safe }
    }
}

fn walkable_areas(city: &City) -> Vec<WalkableArea> {
    let mut areas = vec![WalkableArea::default(); city.links().len()];
    for region in city.regions().iter().filter(|it| it.walk == Walk::Safe) {
        if let Owner::Lane(lane) = region.owner {
            areas[lane.link.index()].0 += region.polygon.area();
        }
    }
    areas
}

//! Numbers a cross-section's lanes outward from its centre line, and writes them.

use std::io::{self, Write};

use flaneur_city::{LaneId, Link};
use flaneur_plan::{Direction, LaneKind, Marking, Mode};

use super::profile;
use crate::strips::Strip;
use crate::xml::Xml;

/// The strips of a link, with the centre line placed between the two directions of travel.
pub(super) struct Section {
    strips: Vec<Strip>,
    /// The number of strips to the left of the centre line.
    on_the_left: usize,
    on_the_right: Direction,
}

impl Section {
    pub fn new(link: &Link, on_the_right: Direction) -> Self {
        let strips = Strip::of(link, on_the_right);
        // In OpenDRIVE, a lane's side determines its direction. Where directions alternate, choose
        // the centre line that suits the motor lanes.
        let mismatch = |on_the_left: &usize| -> usize {
            let cost = |(index, strip): (usize, &Strip)| match strip.direction {
                Direction::Both => usize::from(index == 0 && *on_the_left == 0),
                direction if (direction == on_the_right) == (index >= *on_the_left) => 0,
                _ if strip.kind == LaneKind::Cycle => 2,
                _ => 100,
            };
            strips.iter().enumerate().map(cost).sum()
        };
        let on_the_left = (0..=strips.len()).min_by_key(mismatch).unwrap_or(0);
        Self { strips, on_the_left, on_the_right }
    }

    fn number(&self, index: usize) -> isize {
        self.on_the_left as isize - index as isize - isize::from(index >= self.on_the_left)
    }

    /// Returns the OpenDRIVE id and the strip of a lane that is driven in `direction`. Returns
    /// `None` if the strip is on the wrong side of the centre line for that direction.
    pub fn find(&self, lane: LaneId, direction: Direction) -> Option<(isize, Strip)> {
        let index = self.strips.iter().position(|strip| strip.is(lane, direction))?;
        let agrees = (direction == self.on_the_right) == (index >= self.on_the_left);
        agrees.then(|| (self.number(index), self.strips[index]))
    }

    /// The OpenDRIVE id and the strip of each lane, from left to right.
    pub fn lanes(&self) -> impl Iterator<Item = (isize, &Strip)> {
        self.strips.iter().enumerate().map(|(index, strip)| (self.number(index), strip))
    }

    /// Writes the lanes. `linked` gives a lane's `predecessor` and `successor` elements.
    pub fn write<W: Write>(
        &self,
        xml: &mut Xml<W>,
        link: &Link,
        linked: impl Fn(isize) -> Vec<(&'static str, isize)>,
    ) -> io::Result<()> {
        let distances: Vec<f64> =
            link.frames(link.span()).iter().map(|frame| frame.along).collect();
        let samples = |value: &dyn Fn(f64) -> f64| {
            distances.iter().map(|&along| (along - distances[0], value(along))).collect::<Vec<_>>()
        };
        let centre = |along| match self.strips.get(self.on_the_left) {
            Some(strip) => strip.edges(link, along)[0],
            None => link.sides(along)[1],
        };
        let lane = |xml: &mut Xml<W>, index: usize| {
            let (strip, number) = (self.strips[index], self.number(index));
            xml.element("lane", &[("id", &number), ("type", &lane_type(link, &strip))], |xml| {
                xml.element("link", &[], |xml| {
                    linked(number).iter().try_for_each(|(end, id)| xml.empty(end, &[("id", id)]))
                })?;
                let widths = samples(&|along| strip.width(link, along).max(0.0));
                profile::write(xml, ["width", "sOffset"], widths.into_iter())?;
                self.write_mark(xml, link, index + usize::from(number < 0))?;
                let speed = link.speed_limit(strip.direction);
                if speed != link.speed {
                    let max = format!("{speed:.2}");
                    xml.empty("speed", &[("sOffset", &0), ("max", &max), ("unit", &"m/s")])?;
                }
                write_access(xml, link, &strip)
            })
        };
        profile::write(xml, ["laneOffset", "s"], samples(&centre).into_iter())?;
        xml.element("laneSection", &[("s", &0)], |xml| {
            let side = |xml: &mut Xml<W>, name, mut strips: std::ops::Range<usize>| {
                if strips.is_empty() {
                    return Ok(());
                }
                xml.element(name, &[], |xml| strips.try_for_each(|index| lane(xml, index)))
            };
            side(xml, "left", 0..self.on_the_left)?;
            xml.element("center", &[], |xml| {
                xml.element("lane", &[("id", &0), ("type", &"none")], |xml| {
                    self.write_mark(xml, link, self.on_the_left)
                })
            })?;
            side(xml, "right", self.on_the_left..self.strips.len())
        })
    }

    /// Writes the road mark on the left edge of a strip.
    fn write_mark(&self, xml: &mut Xml<impl Write>, link: &Link, strip: usize) -> io::Result<()> {
        let pair = strip.checked_sub(1).and_then(|left| self.strips.get(left..=strip));
        let mark = match pair {
            Some([left, right]) if left.kind.is_raised() != right.kind.is_raised() => "curb",
            Some([left, right]) if left.lane != right.lane => match link.lanes[left.lane].marking {
                Marking::Dashed => "broken",
                Marking::Solid => "solid",
                Marking::Double => "solid solid",
                _ => "none",
            },
            _ => "none",
        };
        xml.empty("roadMark", &[("sOffset", &0), ("type", &mark), ("color", &"standard")])
    }
}

/// The mode whose rules stand for a lane, since OpenDRIVE's connections know no modes.
pub(super) fn main_mode(link: &Link, strip: &Strip) -> Option<Mode> {
    [Mode::Car, Mode::Bus, Mode::Bicycle].into_iter().find(|&mode| strip.admits(link, mode))
}

/// Denies the modes that a lane is meant for but does not admit. Denies through traffic too, if the
/// lane's main users may drive it only to or from a destination there.
fn write_access(xml: &mut Xml<impl Write>, link: &Link, strip: &Strip) -> io::Result<()> {
    const USERS: [(Mode, &str); 5] = [
        (Mode::Foot, "pedestrian"),
        (Mode::Bicycle, "bicycle"),
        (Mode::Car, "passengerCar"),
        (Mode::Truck, "truck"),
        (Mode::Bus, "bus"),
    ];
    let is_banned = |&(mode, _): &(Mode, _)| strip.kind.carries(mode) && !strip.admits(link, mode);
    let is_limited = main_mode(link, strip).is_some_and(|it| strip.is_destination_only(link, it));
    let mut denied = USERS
        .into_iter()
        .filter(is_banned)
        .map(|it| it.1)
        .chain(is_limited.then_some("throughTraffic"));
    denied.try_for_each(|user| {
        xml.empty("access", &[("sOffset", &0), ("rule", &"deny"), ("restriction", &user)])
    })
}

pub(super) fn lane_type(link: &Link, strip: &Strip) -> &'static str {
    let admits = |mode| strip.admits(link, mode);
    match strip.kind {
        LaneKind::Car if admits(Mode::Car) => "driving",
        LaneKind::Car | LaneKind::Bus if admits(Mode::Bus) => "bus",
        LaneKind::Cycle => "biking",
        LaneKind::Tram => "tram",
        LaneKind::Rail => "rail",
        LaneKind::Parking => "parking",
        LaneKind::Median => "median",
        LaneKind::Verge => "border",
        LaneKind::Sidewalk => "sidewalk",
        _ => "restricted",
    }
}

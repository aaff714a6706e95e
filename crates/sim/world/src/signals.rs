//! Traffic signals: which crossings are red for people, and the heads that are drawn.

use flaneur_city::{Aspect, City, Controller, CrossingId, End, LightGroup};
use flaneur_geom::Position;
use glam::{DVec2, DVec3, Vec2};
use serde::{Deserialize, Serialize};

/// A head's pole stands this many metres behind the kerb.
const INSET: f64 = 0.4;

/// One signal head at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Light {
    /// The foot of its pole.
    pub position: DVec3,
    /// The unit vector that its lamps look along.
    pub facing: Vec2,
    /// What it shows.
    pub aspect: Aspect,
    /// Whether it is for people, and not for vehicles.
    pub is_for_people: bool,
    /// How many heads for other turns share its pole and come before it.
    pub place: u8,
}

/// Every head, with its controller and group.
pub(crate) struct Signals(Vec<(usize, usize, Light)>);

impl Signals {
    pub(crate) fn new(city: &City) -> Self {
        let mut heads = Vec::new();
        for (number, controller) in city.controllers().iter().enumerate() {
            for (group, it) in controller.groups.iter().enumerate() {
                let all =
                    for_vehicles(city, controller, group).into_iter().chain(for_people(city, it));
                heads.extend(all.map(|head| (number, group, head)));
            }
        }
        Self(heads)
    }

    /// Each signalled crossing, and whether it is red for people at some seconds after midnight.
    pub(crate) fn crossings(city: &City, clock: f64) -> impl Iterator<Item = (CrossingId, bool)> {
        city.controllers().iter().flat_map(move |controller| {
            controller.groups.iter().enumerate().filter_map(move |(group, it)| {
                Some((it.crossing?, controller.aspect(group, clock) != Aspect::Green))
            })
        })
    }

    /// Every head, as it shows at some seconds after midnight.
    pub(crate) fn lights(&self, city: &City, clock: f64) -> Vec<Light> {
        let lit = |&(controller, group, head): &(usize, usize, Light)| Light {
            aspect: city.controllers()[controller].aspect(group, clock),
            ..head
        };
        self.0.iter().map(lit).collect()
    }
}

fn head(city: &City, at: DVec2, level: i8, facing: DVec2) -> Light {
    let position = at.extend(city.height_on(level, at));
    Light {
        position,
        facing: facing.as_vec2(),
        aspect: Aspect::Red,
        is_for_people: false,
        place: 0,
    }
}

fn for_vehicles(city: &City, controller: &Controller, group: usize) -> Option<Light> {
    let approach = controller.groups[group].approach?;
    let (link, along, driving) =
        (&city[approach.arm.link], approach.along, city.plan().settings.driving_side);
    let side = if approach.arm.end == End::Finish { driving } else { driving.opposite() };
    let offset = link.kerbs(along)[side as usize] + side.sign() * INSET;
    let at = link.skeleton.point(Position { along, offset });
    let earlier = controller.groups[..group].iter().filter(|it| it.approach == Some(approach));
    let place = earlier.count() as u8;
    Some(Light { place, ..head(city, at, link.level_at(along), -city.heading_at(approach)) })
}

/// One at each kerb, looking at the other.
fn for_people(city: &City, group: &LightGroup) -> Vec<Light> {
    let Some(crossing) = group.crossing.map(|id| &city[id]) else { return Vec::new() };
    let kerbs = crossing.crosses.iter().flat_map(|(id, along)| {
        let (link, along) = (&city[*id], along.start.midpoint(along.end));
        let [left, right] = link.kerbs(along);
        [left + INSET, right - INSET].map(|offset| link.skeleton.point(Position { along, offset }))
    });
    let Some((first, last)) = crossing.line.first().zip(crossing.line.last()) else {
        return Vec::new();
    };
    let way = (*last - *first).normalize_or(DVec2::X);
    let ends = [way, -way].map(|facing| {
        let kerb = kerbs.clone().min_by(|a, b| a.dot(facing).total_cmp(&b.dot(facing)))?;
        let at = kerb + facing.perp() * crossing.width / 2.0;
        Some(Light { is_for_people: true, ..head(city, at, crossing.level, facing) })
    });
    ends.into_iter().flatten().collect()
}

//! Gates, bollards, stiles and kerbs: barriers that are mapped as points.

use flaneur_plan::{Access, Direction, MarkerKind, Mode, RoadClass};

use super::week::Week;
use super::{Condition, EVERYONE, Subject, add_opening_hours, ban, conditional, limits};
use crate::tags::Tags;
use crate::translate::reader::Reader;

/// What a kind of barrier does unless its tags say otherwise.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It can be opened, or is no obstacle.
    Open,
    /// Posts or blocks, which stop motor vehicles.
    Posts,
    /// It stops everything on wheels.
    Stile,
    /// It stops these modes.
    Stops(&'static [Mode]),
}

fn kind(value: &str) -> Option<Kind> {
    Some(match value {
        "bollard" | "block" | "cycle_barrier" | "motorcycle_barrier" | "chain" | "rope"
        | "planter" | "jersey_barrier" | "rock" | "stone" | "log" | "tank_trap" | "debris"
        | "bar" | "barrier_board" | "yes" => Kind::Posts,
        "bus_trap" => Kind::Stops(&[Mode::Car, Mode::Truck]),
        "sump_buster" => Kind::Stops(&[Mode::Car]),
        "stile" | "horse_stile" | "turnstile" | "full-height_turnstile" | "kissing_gate" => {
            Kind::Stile
        }
        "wicket_gate" => Kind::Stops(Mode::MOTOR),
        "wall" | "fence" | "hedge" | "retaining_wall" | "city_wall" | "ditch" => {
            Kind::Stops(EVERYONE)
        }
        ""
        | "no"
        | "entrance"
        | "door"
        | "kerb"
        | "toll_booth"
        | "cattle_grid"
        | "border_control"
        | "height_restrictor"
        | "collision_protection"
        | "sally_port"
        | "spikes"
        | "coupure" => Kind::Open,
        gate if gate.ends_with("gate") => Kind::Open,
        _ => return None,
    })
}

/// Whether a point is a kerb, or a crossing with one.
pub(crate) fn is_kerb(tags: &Tags) -> bool {
    matches!(tags.value("barrier"), "" | "kerb")
        && (tags.has("barrier") || tags.has("kerb") || tags.value("highway") == "crossing")
}

/// Whether a point, such as an entrance, restricts the way through it without being a barrier. The
/// access tags of a crossing or a stop say nothing of the street.
fn is_restricted_point(tags: &Tags) -> bool {
    let restricts = ["access", "foot", "vehicle", "motor_vehicle", "motorcar", "maxheight"];
    let is_other = ["highway", "railway", "public_transport", "crossing", "shop"]
        .iter()
        .any(|key| tags.has(key));
    !is_other
        && matches!(tags.value("amenity"), "" | "parking_entrance")
        && restricts.iter().any(|key| tags.has_key_under(key))
}

/// A point's barrier: whom it stops.
pub(crate) struct Barrier {
    has_posts: bool,
    /// It includes what the kind of barrier implies.
    pub access: Access,
}

impl Barrier {
    /// `None` if the point is no barrier.
    pub fn read(reader: &mut Reader) -> Option<Self> {
        let (tags, mut access) = (reader.tags, Access::default());
        let value = tags.value("barrier");
        let has_own_rules = tags.has("barrier") || is_restricted_point(tags);
        if !(has_own_rules || is_kerb(tags)) {
            return None;
        }
        let kind = kind(value.split(';').next()?).unwrap_or_else(|| {
            reader.report(format!("barrier={value} is not a known kind, and was read as bollards"));
            Kind::Posts
        });
        let stopped = match kind {
            _ if tags.has("locked")
                && tags.get("locked:conditional").is_none()
                && kind == Kind::Open =>
            {
                EVERYONE
            }
            Kind::Open => &[],
            Kind::Posts => Mode::MOTOR,
            Kind::Stile => Mode::VEHICLES,
            Kind::Stops(modes) => modes,
        };
        if !stopped.is_empty() {
            access.set(stopped, false, None);
        }
        if has_own_rules {
            let is_built_for = |mode| !stopped.contains(&mode);
            Subject { is_built_for, is_barrier: true }.add_rules(reader, &mut access, EVERYONE);
            limits::add(reader, &mut access, |access, mode| !access.always_bans(mode));
            add_opening_hours(reader, &mut access, EVERYONE);
            add_locking_times(reader, &mut access);
        }
        let is_too_high = kind == Kind::Stile || tags.value("kerb") == "raised";
        if tags.get("wheelchair").map_or(is_too_high, |value| value == "no") {
            access.set(&[Mode::Wheelchair], false, None);
        }
        Some(Self { has_posts: kind == Kind::Posts, access })
    }

    /// The marker for it on a road; `None` if it stops nobody who could be there.
    pub fn marker(&self, class: RoadClass) -> Option<MarkerKind> {
        let is_driven = class <= RoadClass::Pedestrian;
        if self.has_posts && is_driven {
            // The first rule is the ban on motor vehicles, which bollards imply.
            return Some(MarkerKind::Bollard(self.access.rules()[1..].to_vec().into()));
        }
        let has_users = !matches!(class, RoadClass::Tramway | RoadClass::Railway);
        let mut rules = self.access.rules().iter().filter(|_| has_users);
        let matters = rules.any(|rule| {
            let binds = |mode: &Mode| is_driven || !Mode::MOTOR.contains(mode);
            rule.permission() > flaneur_plan::Permission::Open && rule.modes.iter().any(binds)
        });
        matters.then(|| MarkerKind::Gate(self.access.clone()))
    }
}

/// Shuts a barrier at the times when `locked:conditional` has it locked.
fn add_locking_times(reader: &mut Reader, access: &mut Access) {
    if reader.tags.get("locked:conditional").is_none() {
        return;
    }
    let whole = Week::whole();
    let mut locked = if reader.tags.has("locked") { whole } else { whole.complement() };
    for (value, condition) in conditional(reader, "locked") {
        match (value, condition.times) {
            ("yes", Some(times)) => locked = locked.union(&times),
            ("no", Some(times)) => locked = locked.intersection(&times.complement()),
            _ => reader.report("locked:conditional cannot be read, and was passed over".into()),
        }
    }
    ban(access, EVERYONE, Direction::Both, &Condition::during(locked));
}

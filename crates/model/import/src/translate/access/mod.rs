//! Access rules from tags.
//!
//! The rules are added from the weakest to the strongest, in the order that the OpenStreetMap wiki
//! gives under "Conditional restrictions". A specific mode overrules a general one. Within one mode, a
//! direction overrules none, and within that a condition overrules none.

pub(super) mod barriers;
pub(super) mod bus_routes;
mod conditions;
pub(super) mod land;
mod limits;
mod one_way;
mod week;

use flaneur_plan::{Access, AccessRule, Direction, Mode, Permission, RoadClass};

use super::reader::Reader;
pub(super) use conditions::{Condition, conditional};
pub(super) use one_way::varies as direction_varies;

/// The keys for modes of transport, from the most general to the most specific.
pub(super) const MODE_KEYS: &[(&str, &[Mode])] = &[
    ("foot", &[Mode::Foot]),
    ("vehicle", Mode::VEHICLES),
    ("bicycle", &[Mode::Bicycle]),
    ("motor_vehicle", Mode::MOTOR),
    ("motorcar", &[Mode::Car, Mode::Truck]),
    ("hgv", &[Mode::Truck]),
    ("psv", &[Mode::Bus]),
    ("bus", &[Mode::Bus]),
];
/// The modes that the key `access` is for.
const EVERYONE: &[Mode] = &[Mode::Foot, Mode::Bicycle, Mode::Car, Mode::Truck, Mode::Bus];
/// The keys that restrict a street in ways that no rule can state.
const UNREAD_KEYS: [&str; 3] = ["maxspeed:conditional", "maxaxleload", "hgv:lanes"];
/// The suffixes of keys for a direction.
const DIRECTIONS: [(&str, Direction); 3] =
    [("", Direction::Both), (":forward", Direction::Forward), (":backward", Direction::Backward)];

/// What a value permits: `Some(None)` if it is known and changes nothing, and `None` if it is not
/// known. Of a list, the most open value holds.
fn permission(value: &str, mode: Mode) -> Option<Option<Permission>> {
    let one = |value: &str| {
        Some(Some(match value.trim() {
            "yes" | "designated" | "permissive" | "official" | "public" => Permission::Open,
            "opposite" | "opposite_lane" if mode == Mode::Bus => Permission::Open,
            "destination" | "delivery" | "customers" | "private" | "residents" => {
                Permission::DestinationOnly
            }
            "use_sidepath" if mode == Mode::Bicycle => Permission::DestinationOnly,
            "permit" if mode == Mode::Foot => Permission::DestinationOnly,
            "no" | "permit" | "agricultural" | "forestry" | "emergency" | "military"
            | "dismount" => Permission::Closed,
            "unknown" | "discouraged" | "use_sidepath" | "optional_sidepath" | "crossing"
            | "limited" | "opposite" => return Some(None),
            _ => return None,
        }))
    };
    let all: Option<Vec<_>> = value.split(';').map(one).collect();
    Some(all?.into_iter().min().flatten())
}

/// What the access tags of a feature are on.
struct Subject<F> {
    /// Whether a mode passes if no tag says otherwise.
    is_built_for: F,
    /// Whether it is a barrier, which stays shut to vehicles if it is private.
    is_barrier: bool,
}

impl<F: Fn(Mode) -> bool> Subject<F> {
    /// Adds the rules that the access tags state for some modes.
    fn add_rules(&self, reader: &mut Reader, access: &mut Access, wanted: &[Mode]) {
        let tags = reader.tags;
        for &(base, modes) in [("access", EVERYONE)].iter().chain(MODE_KEYS) {
            for (suffix, direction) in DIRECTIONS.into_iter().filter(|_| tags.has_key_under(base)) {
                let key = format!("{base}{suffix}");
                let plain = tags.get(&key).map(|value| (value, Condition::default()));
                for (value, condition) in plain.into_iter().chain(conditional(reader, &key)) {
                    if permission(value, modes[0]).is_none() {
                        reader.report(format!(
                            "{key}={value} is not a known value, and was read as destination"
                        ));
                    }
                    let modes = modes.iter().filter(|mode| wanted.contains(mode));
                    let decided: Vec<(Mode, Permission)> = modes
                        .filter_map(|&mode| {
                            Some((mode, self.decide(access, base, value, &condition, mode)?))
                        })
                        .collect();
                    for group in decided.chunk_by(|a, b| a.1 == b.1) {
                        let modes: Vec<Mode> = group.iter().map(|it| it.0).collect();
                        let mut rule = AccessRule::new(&modes, group[0].1);
                        rule.direction = direction;
                        condition.rules(&rule).into_iter().for_each(|rule| access.push(rule));
                    }
                }
            }
        }
    }

    /// The permission that one value gives a mode; `None` if it changes nothing.
    fn decide(
        &self,
        so_far: &Access,
        key: &str,
        value: &str,
        condition: &Condition,
        mode: Mode,
    ) -> Option<Permission> {
        let stated = match permission(value, mode).unwrap_or(Some(Permission::DestinationOnly))? {
            _ if self.is_barrier && value == "private" && mode != Mode::Foot => Permission::Closed,
            Permission::Open if condition.is_for_destinations => Permission::DestinationOnly,
            // A ban on one purpose leaves the other trips as they are.
            Permission::Closed if condition.is_for_destinations => return None,
            stated => stated,
        };
        let is_built_for = (self.is_built_for)(mode);
        // Deliveries are made by vehicle. So on a way for people they admit vehicles, and no more.
        if value == "delivery" && !self.is_barrier && !(self.is_built_for)(Mode::Car) {
            return (mode != Mode::Foot || key == "foot").then_some(stated);
        }
        // Neither a general key nor `private` opens a way to modes that it is not built for.
        let is_general = key == "access" || (key == "vehicle" && condition.times.is_none());
        if !is_built_for && stated != Permission::Closed && (is_general || value == "private") {
            return None;
        }
        let usual = if is_built_for { Permission::Open } else { Permission::Closed };
        (stated != usual || so_far.rules().iter().any(|rule| rule.concerns(mode))).then_some(stated)
    }
}

/// Who may ride a lift.
pub(super) fn of_lift(reader: &mut Reader) -> Access {
    let mut access = Access::default();
    Subject { is_built_for: |_| true, is_barrier: false }.add_rules(
        reader,
        &mut access,
        &[Mode::Foot],
    );
    add_opening_hours(reader, &mut access, &[Mode::Foot]);
    if reader.tags.value("wheelchair") == "no" {
        access.set(&[Mode::Wheelchair], false, None);
    }
    access
}

/// Closes a feature to some modes outside its `opening_hours`.
fn add_opening_hours(reader: &mut Reader, access: &mut Access, modes: &[Mode]) {
    let Some(text) = reader.tags.get("opening_hours") else { return };
    match conditions::times(reader, "opening_hours", text) {
        Some(open) => ban(access, modes, Direction::Both, &Condition::during(open.complement())),
        None => reader.report(format!("opening_hours={text} cannot be read, and was passed over")),
    }
}

fn ban(access: &mut Access, modes: &[Mode], direction: Direction, condition: &Condition) {
    let mut rule = AccessRule::new(modes, Permission::Closed);
    rule.direction = direction;
    condition.rules(&rule).into_iter().for_each(|rule| access.push(rule));
}

pub(super) fn of_road(reader: &mut Reader, class: RoadClass) -> Access {
    let (tags, mut access) = (reader.tags, Access::default());
    // Nobody takes a track's `access=no` to mean that people may not step over the rails.
    if matches!(class, RoadClass::Tramway | RoadClass::Railway) {
        return access;
    }
    // A cycleway that people share is a footway in the plan, so its bicycles need a rule.
    let is_cycleway = tags.value("highway") == "cycleway";
    if is_cycleway && class != RoadClass::Cycleway {
        access.set(&[Mode::Bicycle], true, None);
    }
    let is_busway = tags.value("highway").starts_with("bus");
    if is_busway {
        access.set(&[Mode::Bicycle], false, None);
    }
    let is_built_for = |mode| {
        class.is_street()
            || mode == Mode::Wheelchair
            || mode == Mode::Foot
            || (is_cycleway && mode == Mode::Bicycle)
    };
    Subject { is_built_for, is_barrier: false }.add_rules(reader, &mut access, EVERYONE);
    let may_pass = |access: &Access, mode| {
        let mut permissions = access.cases(mode).map(|traveller| access.permission(traveller));
        permissions.any(|it| it.map_or(is_built_for(mode), |it| it != Permission::Closed))
    };
    limits::add(reader, &mut access, may_pass);
    one_way::add(reader, &mut access, class);
    for key in UNREAD_KEYS.into_iter().filter(|key| tags.has_key_under(key) && class.is_street()) {
        reader.report(format!("{key} is not read"));
    }
    add_opening_hours(reader, &mut access, EVERYONE);
    if tags.value("wheelchair") == "no" && class != RoadClass::Steps {
        access.set(&[Mode::Wheelchair], false, None);
    }
    access
}

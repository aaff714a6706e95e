//! Access rules for roads and for the barriers on them.

use flaneur_plan::{Access, Mode, RoadClass};

use crate::tags::Tags;
use crate::units;

/// The access keys, from the most general to the most specific. `access` does not ban walking,
/// because a private way still leads to its own doors.
const KEYS: &[(&str, &[Mode])] = &[
    ("access", &[Mode::Bicycle, Mode::Car, Mode::Truck, Mode::Bus]),
    ("vehicle", &[Mode::Bicycle, Mode::Car, Mode::Truck, Mode::Bus]),
    ("motor_vehicle", Mode::MOTOR),
    ("motorcar", &[Mode::Car, Mode::Truck]),
    ("hgv", &[Mode::Truck]),
    ("psv", &[Mode::Bus]),
    ("bus", &[Mode::Bus]),
    ("bicycle", &[Mode::Bicycle]),
];

fn allows(value: &str) -> Option<bool> {
    match value.trim() {
        "yes" | "designated" | "permissive" | "destination" | "delivery" | "customers" => {
            Some(true)
        }
        "no" | "private" | "permit" | "agricultural" | "forestry" | "emergency" | "dismount" => {
            Some(false)
        }
        _ => None,
    }
}

/// The rules that the tags state. `is_open` says which modes need no rule to pass.
fn rules(tags: &Tags, is_open: impl Fn(Mode) -> bool) -> Access {
    let mut access = Access::default();
    for &(key, modes) in KEYS {
        let is_general = matches!(key, "access" | "vehicle");
        if let Some(allowed) = tags.get(key).and_then(allows) {
            let changes = |mode: &Mode| {
                access.at(*mode, 0.0).unwrap_or(is_open(*mode)) != allowed
                    || !access.rules().is_empty()
            };
            // A general `yes` does not open a way to modes that it is not built for.
            if modes.iter().any(changes) && !(is_general && allowed) {
                access.set(modes, allowed, None);
            }
        }
        let Some((value, condition)) = tags.value(&format!("{key}:conditional")).split_once('@')
        else {
            continue;
        };
        if let (Some(allowed), Some(hours)) = (allows(value), units::hours(condition)) {
            access.set(modes, allowed, Some(hours));
        }
    }
    access
}

pub(super) fn of_road(tags: &Tags, class: RoadClass) -> Access {
    let mut access = rules(tags, |mode| {
        class.is_street() || (class == RoadClass::Cycleway && mode == Mode::Bicycle)
    });
    if tags.value("highway") == "cycleway"
        && class != RoadClass::Cycleway
        && access.at(Mode::Bicycle, 0.0).is_none()
    {
        access.set(&[Mode::Bicycle], true, None);
    }
    if tags.value("foot") == "no" {
        access.set(&[Mode::Foot], false, None);
    }
    access
}

/// The rules of a point that closes a road to motor vehicles; `None` if it does not.
pub(super) fn of_barrier(tags: &Tags) -> Option<Access> {
    let access = rules(tags, |mode| mode == Mode::Bicycle);
    match tags.value("barrier") {
        "bollard" | "block" | "cycle_barrier" | "chain" | "planter" | "jersey_barrier"
        | "bus_trap" => Some(access),
        "gate" | "lift_gate" | "swing_gate" => {
            access.rules().iter().any(|rule| !rule.allowed).then_some(access)
        }
        _ => None,
    }
}

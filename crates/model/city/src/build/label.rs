//! Labels a face of the overlay from the shapes that cover it.

use flaneur_plan::BarrierKind;
use smallvec::SmallVec;

use super::shapes::{Attributes, Claim, PieceId, Priority, Restriction, Role, Shape, Way};
use crate::{Function, RegionKind, Surface, Walk};

/// The attributes that all faces of one region share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Label {
    pub level: i8,
    pub piece: PieceId,
    pub attributes: Attributes,
    /// In a junction, the indices of the two lanes that cross here.
    pub cell: Option<[u8; 2]>,
    /// The building that the face is a passage through.
    pub under: Option<PieceId>,
    /// The rules that limit walking on the face.
    pub restriction: Option<Restriction>,
    /// Whether the face is on a ramp that takes the place of the ground.
    pub replaces_ground: bool,
}

/// An attribute of a face that affects its borders but makes no separate region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Mark {
    Abutment(u64),
    Gate,
    Fenced(PieceId, BarrierKind),
}

/// The labels and marks of a face on every level.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Stack {
    pub labels: SmallVec<[Label; 1]>,
    pub marks: Vec<(i8, Mark)>,
}

impl Stack {
    pub fn of(cover: &[&Shape]) -> Self {
        let mut stack = Self::default();
        if !cover.iter().any(|shape| shape.role == Role::Extent) {
            return stack;
        }
        let mut levels: SmallVec<[i8; 4]> = cover.iter().map(|shape| shape.level).collect();
        levels.sort_unstable();
        levels.dedup();
        // Label the ground last, because it is removed only where another level replaces it.
        levels.sort_by_key(|&level| level == 0);
        for level in levels {
            let roles: SmallVec<[Role; 8]> =
                cover.iter().filter(|it| it.level == level).map(|it| it.role).collect();
            let label = label(level, &roles, level != 0 || !stack.labels.is_empty());
            let label = label.map(|label| restricted(label, &roles));
            stack.marks.extend(
                roles.iter().filter_map(|role| mark(role, label)).map(|mark| (level, mark)),
            );
            if level == 0 && label.is_none() && roles.contains(&Role::Ramp) {
                let nearest = stack.labels.iter_mut().min_by_key(|it| it.level.unsigned_abs());
                nearest.into_iter().for_each(|it| it.replaces_ground = true);
            }
            stack.labels.extend(label);
        }
        stack.labels.sort_unstable();
        stack.marks.sort_unstable();
        stack.marks.dedup();
        stack
    }

    pub fn on(&self, level: i8) -> Option<Label> {
        self.labels.iter().find(|label| label.level == level).copied()
    }

    pub fn marks_on(&self, level: i8) -> impl Iterator<Item = Mark> + '_ {
        self.marks.iter().filter(move |mark| mark.0 == level).map(|mark| mark.1)
    }
}

fn mark(role: &Role, label: Option<Label>) -> Option<Mark> {
    match (*role, label) {
        (Role::Abutment { joint, .. }, None) => Some(Mark::Abutment(joint)),
        (Role::Gate, _) => Some(Mark::Gate),
        // A street is not part of a fenced area, so the fence follows the street's edge.
        (Role::Fenced(area, kind), Some(label)) if label.attributes.way != Way::Street => {
            Some(Mark::Fenced(area, kind))
        }
        _ => None,
    }
}

fn highest_ranked(claims: impl Iterator<Item = Claim>) -> Option<Claim> {
    claims.max_by_key(|claim| (claim.rank, claim.piece))
}

fn label(level: i8, roles: &[Role], may_give_way: bool) -> Option<Label> {
    let claims = || {
        roles
            .iter()
            .filter_map(|role| if let Role::Claim(claim) = role { Some(*claim) } else { None })
    };
    let mut top = highest_ranked(claims())?;
    let mut under = None;
    if top.attributes.function == Function::Building
        && claims().any(|claim| claim.passes_through_buildings)
    {
        under = Some(top.piece);
        top = highest_ranked(claims().filter(|claim| claim.rank.0 < Priority::Solid))?;
    }
    let gives_way = |role: &Role| match *role {
        Role::Abutment { width, .. } => top.width >= width,
        Role::Ramp => top.rank.0 <= Priority::Area && top.attributes.kind != RegionKind::Water,
        _ => false,
    };
    if may_give_way && roles.iter().any(gives_way) {
        return None;
    }

    let Claim { piece, attributes, restriction, .. } = top;
    let label =
        Label { level, piece, attributes, cell: None, under, restriction, replaces_ground: false };
    let is_driven = top.attributes.sunken || top.attributes.kind == RegionKind::Carriageway;
    if is_driven {
        let crossings = roles
            .iter()
            .filter_map(|role| if let Role::Crossing(it) = role { Some(*it) } else { None });
        return Some(match highest_ranked(crossings) {
            Some(Claim { piece, attributes, restriction, .. }) => {
                let attributes = Attributes { sunken: top.attributes.sunken, ..attributes };
                Label { piece, attributes, restriction, ..label }
            }
            None => in_cell(label, roles),
        });
    }
    // Where a crossing meets a verge, pave the verge through to the sidewalk.
    let is_crossed = roles.iter().any(|role| matches!(role, Role::Crossing(_)));
    let label = match top.attributes.kind {
        RegionKind::Verge if is_crossed => {
            let (kind, surface, walk) = (RegionKind::Sidewalk, Surface::Paving, Walk::Safe);
            Label { attributes: Attributes { kind, surface, walk, ..top.attributes }, ..label }
        }
        _ => label,
    };
    let obstacles = roles.iter().filter_map(|role| match *role {
        Role::Obstacle { rank, piece } => Some((rank, piece)),
        _ => None,
    });
    Some(match obstacles.max().filter(|_| top.rank.0 < Priority::Solid) {
        Some((_, piece)) => {
            Label { piece, attributes: Attributes::obstacle_on(label.attributes.surface), ..label }
        }
        None => label,
    })
}

/// Applies the access rules of the face's road, land and gate.
fn restricted(mut label: Label, roles: &[Role]) -> Label {
    // People may cross a restricted road wherever an open way or a square crosses it.
    let is_open_way = |role: &Role| match role {
        Role::Claim(it) => {
            it.restriction.is_none()
                && it.attributes.is_for_walking()
                && it.rank.0 > Priority::Apron
                && label.attributes.kind != RegionKind::Crossing
        }
        Role::Crossing(it) => it.restriction.is_none(),
        _ => false,
    };
    let of_road = label.restriction.filter(|_| !roles.iter().any(is_open_way));
    let others = roles.iter().filter_map(|role| match *role {
        Role::Gateway(it) => Some((true, it)),
        Role::RestrictedLand(it) if label.attributes.way == Way::None => Some((false, it)),
        _ => None,
    });
    // A gate's rules come first, unless the ground is closed anyway.
    let all = others.chain(of_road.map(|it| (false, it)));
    let strictest = all.max_by_key(|&(is_gate, it)| (it.is_closed, is_gate, it)).map(|it| it.1);
    if strictest.is_some_and(|it| it.is_closed) {
        label.attributes.walk = Walk::No;
    }
    Label { restriction: strictest.filter(|_| label.attributes.walk != Walk::No), ..label }
}

fn in_cell(label: Label, roles: &[Role]) -> Label {
    let band = |wanted: u8| {
        roles.iter().find_map(|role| match *role {
            Role::Band { junction, street, index, attributes }
                if (junction, street) == (label.piece, wanted) =>
            {
                Some((index, attributes))
            }
            _ => None,
        })
    };
    let (Some(first), Some(second)) = (band(0), band(1)) else { return label };
    let winner = std::cmp::max_by_key(first.1, second.1, |attributes| attributes.precedence());
    let attributes = match winner.kind {
        RegionKind::Cycle | RegionKind::Bus | RegionKind::Tram => winner,
        _ => label.attributes,
    };
    Label { attributes, cell: Some([first.0, second.0]), ..label }
}

//! Fills a block with buildings or with an open area.

use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind, BarrierKind, Edit, Group, GroupKind, Lots, Plan};

use crate::draft::Draft;

/// What a block is filled with.
#[derive(Clone, Debug)]
pub enum Filling {
    /// Buildings on lots.
    Lots(Lots),
    /// One area, with an optional fence around it.
    Open(AreaKind, Option<BarrierKind>),
}

/// Returns the edit that makes `outline` a block that follows its roads, and fills it. A block that
/// is filled again keeps its name, and loses its old filling.
pub fn fill_block(plan: &Plan, outline: Polygon, filling: Filling) -> Edit {
    let old = plan.all::<Group>().find(|(_, group)| group.outline == outline);
    let name =
        old.map_or_else(|| next_group_name(plan, GroupKind::Block), |(_, it)| it.name.clone());
    let mut block = Group::new(GroupKind::Block, name, outline.clone());
    block.follows_roads = true;
    let mut draft = Draft::of(plan);
    let covering = plan.areas().filter(|(_, area)| area.outline == outline);
    draft.apply(Edit::remove(covering.map(|(id, _)| id)));
    match filling {
        Filling::Lots(lots) => {
            block.lots = Some(lots);
            draft.apply(flaneur_generate::add_block(&draft.plan, block));
        }
        Filling::Open(kind, fence) => {
            draft.apply(flaneur_generate::add_block(&draft.plan, block));
            let mut area = Area::new(kind, outline);
            area.fence = fence;
            draft.add(area);
        }
    }
    draft.edit
}

/// The first unused default name, such as "Block 3".
pub fn next_group_name(plan: &Plan, kind: GroupKind) -> String {
    let is_taken = |name: &String| plan.all::<Group>().any(|(_, group)| group.name == *name);
    let mut names = (1..).map(|number| format!("{kind:?} {number}"));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

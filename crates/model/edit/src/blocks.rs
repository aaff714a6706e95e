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
    /// A park with paths, benches and trees, and an optional fence.
    FurnishedPark(Option<BarrierKind>),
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
    let (kind, fence) = match &filling {
        Filling::Lots(lots) => {
            block.lots = Some(lots.clone());
            (None, None)
        }
        &Filling::Open(kind, fence) => (Some(kind), fence),
        &Filling::FurnishedPark(fence) => (Some(AreaKind::Park), fence),
    };
    draft.apply(flaneur_generate::add_block(&draft.plan, block));
    if let Some(kind) = kind {
        let mut area = Area::new(kind, outline.clone());
        area.fence = fence;
        draft.add(area);
    }
    if matches!(filling, Filling::FurnishedPark(_)) {
        draft.apply(flaneur_generate::furnish_park(&draft.plan, &outline));
    }
    draft.edit
}

/// Returns the edit that fills every empty block, each with other buildings.
pub fn fill_empty_blocks(plan: &Plan, mut filling: Filling) -> Edit {
    let mut draft = Draft::of(plan);
    for outline in flaneur_generate::empty_blocks(plan) {
        draft.apply(fill_block(&draft.plan, outline, filling.clone()));
        if let Filling::Lots(lots) = &mut filling {
            lots.seed = lots.seed.wrapping_add(1);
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

//! Makes a block of the land inside a loop of roads, and fills it.

use egui::Ui;
use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind, BarrierKind, Edit, Group, GroupKind, Lots, Plan};

use super::block::next_name;
use super::{Canvas, Outcome, Tool};
use crate::commands::Command;
use crate::task::Task;
use crate::widgets::{self, Choices};

#[derive(Default)]
pub(crate) struct Fill {
    /// The kind of open area to fill the block with, or `None` for buildings.
    open: Option<AreaKind>,
    lots: Lots,
    fence: Option<BarrierKind>,
    /// The search for the loop round the last click.
    search: Option<Task<Option<Polygon>>>,
}

impl Tool for Fill {
    fn hint(&self) -> &'static str {
        match self.search {
            None => {
                "Click inside a loop of roads · the block follows them when they move · its settings stay in the inspector"
            }
            Some(_) => "Looking for the loop of roads… · Esc cancels",
        }
    }

    fn options(&mut self, ui: &mut Ui, _: &Plan) -> Option<Command> {
        for (name, lots) in [("Terraces", Lots::TERRACE), ("Houses", Lots::DETACHED)] {
            let is_chosen = self.open.is_none() && (self.lots.gap > 0.0) == (lots.gap > 0.0);
            if ui.selectable_label(is_chosen, name).clicked() {
                (self.open, self.lots) = (None, lots);
            }
        }
        for &kind in &AreaKind::ALL[..5] {
            ui.selectable_value(&mut self.open, Some(kind), widgets::words(kind));
        }
        ui.separator();
        if self.open.is_some() {
            widgets::named(ui, "Enclosed by", |ui| {
                widgets::choose_or(ui, "Nothing", &mut self.fence)
            });
        } else {
            let config = egui::containers::menu::MenuConfig::new()
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            egui::containers::menu::MenuButton::new("Lots…")
                .config(config)
                .ui(ui, |ui| lots_fields(ui, &mut self.lots));
        }
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        if let Some(at) = canvas.click().filter(|_| self.search.is_none()) {
            let plan = canvas.plan().clone();
            self.search = Some(Task::spawn(&canvas.response.ctx, move |_| {
                flaneur_generate::block_at(&plan, at)
            }));
        }
        if let Some(found) = Task::finished(&mut self.search) {
            let outline =
                found.ok().flatten().ok_or("No closed loop of streets runs round that place.")?;
            canvas.document.apply(self.edit(canvas.plan(), outline));
            self.lots.seed = self.lots.seed.wrapping_add(1);
        }
        Ok(())
    }

    fn cancel(&mut self) -> bool {
        self.search.take().is_some()
    }
}

impl Fill {
    /// A block that is filled again keeps its name, and loses its old filling.
    fn edit(&self, plan: &Plan, outline: Polygon) -> Edit {
        let old = plan.all::<Group>().find(|(_, group)| group.outline == outline);
        let name = old.map_or_else(|| next_name(plan, GroupKind::Block), |(_, it)| it.name.clone());
        let mut block = Group::new(GroupKind::Block, name, outline.clone());
        (block.follows_roads, block.lots) = (true, self.open.is_none().then(|| self.lots.clone()));

        let covering = plan.areas().filter(|(_, area)| area.outline == outline);
        let (clearing, mut plan) = (Edit::remove(covering.map(|(id, _)| id)), plan.clone());
        plan.apply(clearing.clone());
        let filling = flaneur_generate::add_block(&plan, block);
        plan.apply(filling.clone());
        let area = self.open.map(|kind| {
            let mut area = Area::new(kind, outline);
            area.fence = self.fence;
            area.into()
        });
        clearing.then(filling).then(Edit::add(&plan, area))
    }
}

/// The fields for a block's lots.
pub(crate) fn lots_fields(ui: &mut Ui, lots: &mut Lots) -> egui::Response {
    let grid = egui::Grid::new("lots").num_columns(2).min_col_width(78.0).show(ui, |ui| {
        let mut row = |name: &str, field: &mut dyn FnMut(&mut Ui) -> egui::Response| {
            widgets::named(ui, name, field);
            ui.end_row();
        };
        let range =
            |ui: &mut Ui, range: &mut std::ops::Range<f64>, (least, most): (f64, f64), unit| {
                let fields = ui.horizontal(|ui| {
                    let first = widgets::number(ui, &mut range.start, least..=most, unit);
                    range.end = range.end.max(range.start);
                    widgets::named(ui, "to", |ui| {
                        widgets::number(ui, &mut range.end, range.start..=most, unit)
                    });
                    first
                });
                fields.inner
            };
        row("Frontage", &mut |ui| range(ui, &mut lots.frontage, (7.0, 100.0), " m"));
        row("Storeys", &mut |ui| range(ui, &mut lots.storeys, (1.0, 60.0), ""));
        row("Depth", &mut |ui| widgets::metres(ui, &mut lots.depth, 5.0..=40.0));
        row("Setback", &mut |ui| widgets::metres(ui, &mut lots.setback, 0.0..=30.0));
        row("Gap", &mut |ui| widgets::metres(ui, &mut lots.gap, 0.0..=30.0));
        row("Shops", &mut |ui| widgets::number(ui, &mut lots.shops, 0.0..=1.0, ""));
        row("Seed", &mut |ui| widgets::number(ui, &mut lots.seed, 0..=u32::MAX.into(), ""));
    });
    grid.response
}

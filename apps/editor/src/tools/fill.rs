//! Makes a block of the land inside a loop of roads, and fills it.

use egui::Ui;
use flaneur_edit::{Filling, fill_block};
use flaneur_geom::Polygon;
use flaneur_plan::{AreaKind, BarrierKind, Lots, Plan};

use super::{Canvas, Outcome, Tool};
use crate::command::Command;
use crate::fields::lots_fields;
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
            ui.selectable_value(&mut self.open, Some(kind), widgets::variant_name(kind));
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
            let filling = match self.open {
                Some(kind) => Filling::Open(kind, self.fence),
                None => Filling::Lots(self.lots.clone()),
            };
            canvas.document.apply(fill_block(canvas.plan(), outline, filling));
            self.lots.seed = self.lots.seed.wrapping_add(1);
        }
        Ok(())
    }

    fn cancel(&mut self) -> bool {
        self.search.take().is_some()
    }
}

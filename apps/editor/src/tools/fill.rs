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
    /// Whether a park is left without paths and benches.
    is_bare: bool,
    /// The search for the loop round the last click.
    search: Option<Task<Option<Polygon>>>,
}

impl Fill {
    pub fn filling(&self) -> Filling {
        match self.open {
            Some(AreaKind::Park) if !self.is_bare => Filling::FurnishedPark(self.fence),
            Some(kind) => Filling::Open(kind, self.fence),
            None => Filling::Lots(self.lots.clone()),
        }
    }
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
        let presets = [
            ("Terraces", Lots::TERRACE),
            ("Houses", Lots::DETACHED),
            ("Offices", Lots::OFFICES),
            ("Towers", Lots::TOWERS),
            ("Sheds", Lots::SHEDS),
        ];
        for (name, lots) in presets {
            let is_chosen = self.open.is_none()
                && (self.lots.gap > 0.0, self.lots.function) == (lots.gap > 0.0, lots.function);
            if ui.selectable_label(is_chosen, name).clicked() {
                (self.open, self.lots) = (None, lots);
            }
        }
        ui.selectable_value(&mut self.open, Some(AreaKind::Park), "Park");
        let other = self
            .open
            .filter(|&it| it != AreaKind::Park)
            .map_or("Other".into(), widgets::variant_name);
        widgets::pick(
            ui,
            &other,
            &mut self.open,
            AreaKind::ALL[1..5].iter().map(|&it| (widgets::variant_name(it), Some(it))),
        );
        ui.separator();
        if self.open.is_some() {
            widgets::named(ui, "Enclosed by", |ui| {
                widgets::choose_or(ui, "Nothing", &mut self.fence)
            });
        } else {
            egui::containers::menu::MenuButton::new("Lots…")
                .config(widgets::staying_open())
                .ui(ui, |ui| lots_fields(ui, &mut self.lots));
        }
        if self.open == Some(AreaKind::Park) {
            self.is_bare ^= ui
                .checkbox(&mut !self.is_bare, "Paths")
                .on_hover_text("With benches, lamps and trees")
                .changed();
        }
        ui.separator();
        ui.button(Command::FillEmptyBlocks.name()).clicked().then_some(Command::FillEmptyBlocks)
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
                found.ok().flatten().ok_or("No closed loop of streets runs around that place.")?;
            canvas.document.apply(fill_block(canvas.plan(), outline, self.filling()));
            self.lots.seed = self.lots.seed.wrapping_add(1);
        }
        Ok(())
    }

    fn cancel(&mut self) -> bool {
        self.search.take().is_some()
    }
}

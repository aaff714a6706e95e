//! The commands that change only the workspace.

use flaneur_edit::{join_roads, reverse_roads, set_road_level, shape};
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{Edit, Element, ElementId, Mode, Plan, Road, Settings};

use super::Workspace;
use crate::command::Command;
use crate::tools::{Outcome, whole_streets};

/// The angle of one rotation command, in degrees.
const ROTATION_STEP_DEG: f64 = 15.0;

/// Where a paste lands relative to the original, in metres, when the pointer is off the map.
const COPY_OFFSET: DVec2 = DVec2::new(10.0, -10.0);

impl Workspace {
    /// Whether a command is enabled.
    pub fn can(&self, command: Command) -> bool {
        use Command::*;
        let (plan, mut roads) =
            (self.document.plan(), self.selected::<Road>().map(|(_, road)| road));
        match command {
            Undo => self.document.can_undo(),
            Redo => self.document.can_redo(),
            Cut | Copy | Delete | RotateLeft | RotateRight | FitSelection => {
                !self.selection.is_empty()
            }
            Paste => self.clipboard.is_some(),
            Export | Play | Run | SelectAll | FillEmptyBlocks => !plan.is_empty(),
            RemoveUnderlay => plan.settings.underlay.is_some(),
            RemoveTerrain => plan.settings.terrain.is_some(),
            Join => self.selection.len() == 2 && roads.count() == 2,
            Reverse => roads.next().is_some(),
            Bridge => roads.any(|road| road.level <= 0),
            Tunnel => roads.any(|road| road.level >= 0),
            OnGround => roads.any(|road| road.level != 0),
            Pedestrianise => roads.any(|road| road.class.is_street()),
            SelectStreet => roads.any(|road| road.name.is_some()),
            CloseToCars => {
                roads.any(|road| road.class.is_street() && !road.access.always_bans(Mode::Car))
            }
            OpenToCars => {
                roads.any(|road| road.class.is_street() && road.access.always_bans(Mode::Car))
            }
            _ => true,
        }
    }

    /// Executes a command. Those that open a file, a panel or the 3D view are left to the caller.
    pub fn execute(&mut self, context: &egui::Context, command: Command) -> Outcome {
        use Command::*;
        let (plan, selection) = (self.document.plan(), &self.selection);
        match command {
            RemoveUnderlay => self.change_settings(|settings| settings.underlay = None),
            RemoveTerrain => self.change_settings(|settings| settings.terrain = None),
            Undo => self.document.undo(),
            Redo => self.document.redo(),
            Copy => self.copy(context),
            Cut => {
                self.copy(context);
                self.execute(context, Delete)?;
            }
            Paste => self.paste(context)?,
            Delete => self.document.apply(flaneur_edit::remove(plan, selection)),
            SelectAll => {
                let shown =
                    plan.elements().filter(|(_, it)| self.map.style.shows(shape::level(it)));
                self.select(shown.map(|(id, _)| id).collect::<Vec<_>>());
            }
            RotateLeft => self.rotate_selection(ROTATION_STEP_DEG),
            RotateRight => self.rotate_selection(-ROTATION_STEP_DEG),
            Join => {
                let ids = selection.first().zip(selection.last()).ok_or("Select two roads.")?;
                self.document.apply(join_roads(plan, [*ids.0, *ids.1])?);
            }
            Reverse => self.document.apply(reverse_roads(plan, selection)),
            Bridge => self.document.apply(set_road_level(plan, selection, 1)),
            Tunnel => self.document.apply(set_road_level(plan, selection, -1)),
            OnGround => self.document.apply(set_road_level(plan, selection, 0)),
            Fit => self.needs_fitting = true,
            FitSelection => {
                self.selection_bounds().into_iter().for_each(|it| self.map.viewport.fly_to(it))
            }
            SelectStreet => self.selection = whole_streets(plan, selection),
            CloseToCars | OpenToCars => self.admit_cars(command == OpenToCars),
            _ => {}
        }
        Ok(())
    }

    /// Opens the selected streets to cars and trucks, or closes them.
    fn admit_cars(&mut self, is_open: bool) {
        self.change_selection(|element| {
            if let Element::Road(road) = element
                && road.class.is_street()
                && road.access.always_bans(Mode::Car) == is_open
            {
                road.access.set(&[Mode::Car, Mode::Truck], is_open, None);
            }
        });
        self.notice.say(if is_open {
            "Opened to cars and trucks"
        } else {
            "Closed to cars and trucks. Bicycles and buses may still pass"
        });
    }

    fn rotate_selection(&mut self, degrees: f64) {
        let Some(centre) = self.selection_bounds().map(Bounds::centre) else { return };
        self.change_selection(|element| flaneur_edit::rotate(element, centre, degrees));
    }

    fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.document.plan().settings.clone();
        change(&mut settings);
        self.document.apply(Edit::settings(settings));
    }

    /// Copies the selection to the system clipboard as plan text, which another window can paste.
    fn copy(&mut self, context: &egui::Context) {
        let mut excerpt = self.document.plan().excerpt(self.selection.iter().copied());
        excerpt.settings = Settings::default();
        let text = excerpt.to_ron().unwrap_or_default();
        context.copy_text(text.clone());
        self.clipboard = Some((text, excerpt));
    }

    /// Pastes text from the system clipboard. Meshes can be pasted only from this window's own
    /// copy, which holds their files.
    pub fn paste_text(&mut self, context: &egui::Context, text: String) {
        if self.clipboard.as_ref().is_none_or(|(own, _)| *own != text) {
            match Plan::from_ron(&text, "the clipboard".as_ref()) {
                Ok(plan) if plan.all::<flaneur_plan::Model>().next().is_none() => {
                    self.clipboard = Some((text, plan))
                }
                Ok(_) => return self.notice.warn("A mesh cannot be pasted from another window."),
                Err(_) => return self.notice.warn("The clipboard holds no part of a plan."),
            }
        }
        self.notice.clear();
        if let Err(reason) = self.paste(context) {
            self.notice.warn(reason);
        }
    }

    fn paste(&mut self, context: &egui::Context) -> Outcome {
        let (_, copied) = self.clipboard.as_ref().ok_or("Nothing has been copied.")?;
        let (plan, viewport) = (self.document.plan(), self.map.viewport);
        let pointer = context
            .pointer_hover_pos()
            .filter(|&at| viewport.rect.contains(at) && !egui::Popup::is_any_open(context));
        let shift = pointer
            .zip(copied.bounds())
            .map_or(COPY_OFFSET, |(at, it)| viewport.plan(at) - it.centre());
        let edit = flaneur_edit::paste(plan, copied, |point| point + shift)
            .map_err(|_| "The copy would lie out of reach.")?;
        let first = plan.next_id().0;
        self.document.apply(edit);
        self.select((first..self.document.plan().next_id().0).map(ElementId));
        Ok(())
    }
}

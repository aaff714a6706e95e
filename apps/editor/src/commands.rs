//! The commands that menus, buttons and keyboard shortcuts can issue.

use egui::{Key, KeyboardShortcut, Modifiers};
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{Edit, ElementId, Plan, Road, Settings};

use crate::Editor;
use crate::edits::{self, roads, transplant::transplant};
use crate::files::{Departure, Errand};
use crate::panels::Tab;
use crate::tools::{Outcome, ToolKind};

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
/// The angle of one rotation command, in degrees.
const TURN_STEP: f64 = 15.0;
/// Where a paste lands relative to the original, in metres, when the pointer is off the map.
const COPY_OFFSET: DVec2 = DVec2::new(10.0, -10.0);

macro_rules! commands {
    ($($command:ident $name:literal $(, $modifiers:ident $key:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Command {
            $($command,)*
        }

        impl Command {
            pub const ALL: &[Self] = &[$(Self::$command,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$command => $name,)*
                }
            }

            pub fn shortcut(self) -> Option<KeyboardShortcut> {
                match self {
                    $(Self::$command => None$(.or(Some(KeyboardShortcut::new($modifiers, Key::$key))))?,)*
                }
            }
        }
    };
}

commands! {
    New "New", CTRL N;
    Open "Open…", CTRL O;
    Save "Save", CTRL S;
    SaveAs "Save as…", CTRL_SHIFT S;
    Import "Import a map or GIS layer…", CTRL I;
    ChooseUnderlay "Underlay…";
    RemoveUnderlay "Remove the underlay";
    ChooseTerrain "Terrain…";
    RemoveTerrain "Remove the terrain";
    ChooseMesh "Mesh…";
    Export "Export…", CTRL E;
    Quit "Quit", CTRL Q;
    Undo "Undo", CTRL Z;
    Redo "Redo", CTRL_SHIFT Z;
    Cut "Cut", CTRL X;
    Copy "Copy", CTRL C;
    Paste "Paste", CTRL V;
    Delete "Delete", NONE Delete;
    SelectAll "Select all", CTRL A;
    TurnLeft "Rotate left", NONE OpenBracket;
    TurnRight "Rotate right", NONE CloseBracket;
    Find "Find…", CTRL F;
    Join "Join", NONE J;
    Reverse "Reverse", CTRL R;
    Bridge "Raise to a bridge", NONE PageUp;
    Tunnel "Lower to a tunnel", NONE PageDown;
    OnGround "Put on the ground";
    Pedestrianise "Pedestrianise…", CTRL P;
    Fit "Whole plan", NONE Home;
    FitSelection "Selection", NONE End;
    Pane "3D pane", NONE F3;
    Play "Play", NONE F5;
}

impl Editor {
    pub(crate) fn can(&self, command: Command) -> bool {
        use Command::*;
        let (plan, mut roads) =
            (self.document.plan(), self.selected::<Road>().map(|(_, road)| road));
        match command {
            Undo => self.document.can_undo(),
            Redo => self.document.can_redo(),
            Cut | Copy | Delete | TurnLeft | TurnRight | FitSelection => !self.selection.is_empty(),
            Paste => self.clipboard.is_some(),
            Export | Play | SelectAll => !plan.is_empty(),
            RemoveUnderlay => plan.settings.underlay.is_some(),
            RemoveTerrain => plan.settings.terrain.is_some(),
            Join => self.selection.len() == 2 && roads.count() == 2,
            Reverse => roads.next().is_some(),
            Bridge => roads.any(|road| road.level <= 0),
            Tunnel => roads.any(|road| road.level >= 0),
            OnGround => roads.any(|road| road.level != 0),
            Pedestrianise => roads.any(|road| road.class.is_street()),
            _ => true,
        }
    }

    pub(crate) fn obey(&mut self, context: &egui::Context, command: Command) {
        self.notice.clear();
        if let Err(reason) = self.carry_out(context, command) {
            self.notice.warn(reason);
        }
    }

    fn carry_out(&mut self, context: &egui::Context, command: Command) -> Outcome {
        use Command::*;
        let (plan, selection) = (self.document.plan(), &self.selection);
        match command {
            New => self.depart(context, Departure::New),
            Open => self.depart(context, Departure::Open(None)),
            Quit => self.depart(context, Departure::Quit),
            Save => self.save(context, None),
            SaveAs => self.choose(context, Errand::Save(None)),
            Import => self.choose(context, Errand::Import),
            ChooseUnderlay => self.choose(context, Errand::Underlay),
            ChooseTerrain => self.choose(context, Errand::Terrain),
            ChooseMesh => self.choose(context, Errand::Mesh),
            Export => self.choose(context, Errand::Export),
            RemoveUnderlay => self.change_settings(|settings| settings.underlay = None),
            RemoveTerrain => self.change_settings(|settings| settings.terrain = None),
            Undo => self.document.undo(),
            Redo => self.document.redo(),
            Copy => self.copy(context),
            Cut => {
                self.copy(context);
                self.obey(context, Delete);
            }
            Paste => self.paste(context)?,
            Delete => self.document.apply(edits::remove(plan, selection)),
            SelectAll => {
                let shown =
                    plan.elements().filter(|(_, it)| self.map.style.shows(crate::shape::level(it)));
                self.select(shown.map(|(id, _)| id).collect::<Vec<_>>());
            }
            TurnLeft => self.turn_selection(TURN_STEP),
            TurnRight => self.turn_selection(-TURN_STEP),
            Find => (self.panels.tab, self.panels.tree.wants_focus) = (Tab::Tree, true),
            Join => {
                let ids = selection.first().zip(selection.last()).ok_or("Select two roads.")?;
                self.document.apply(roads::join(plan, [*ids.0, *ids.1])?);
            }
            Reverse => self.document.apply(roads::reverse(plan, selection)),
            Bridge => self.document.apply(roads::set_level(plan, selection, 1)),
            Tunnel => self.document.apply(roads::set_level(plan, selection, -1)),
            OnGround => self.document.apply(roads::set_level(plan, selection, 0)),
            Pedestrianise => self.panels.closing = Some(Default::default()),
            Fit => self.needs_fitting = true,
            FitSelection => {
                self.selection_bounds().into_iter().for_each(|it| self.map.viewport.fly_to(it))
            }
            Pane => self.stage.has_pane = !self.stage.has_pane,
            Play => self.stage.wants_to_play = true,
        }
        Ok(())
    }

    pub(crate) fn take_up(&mut self, tool: ToolKind) {
        if self.tools.kind != tool {
            while self.tools.active().cancel() {}
            self.tools.kind = tool;
            self.selection.clear();
            self.notice.clear();
        }
    }

    pub(crate) fn select(&mut self, ids: impl IntoIterator<Item = ElementId>) {
        self.take_up(ToolKind::Select);
        self.selection = ids.into_iter().collect();
    }

    pub(crate) fn selection_bounds(&self) -> Option<Bounds> {
        let elements = self.selection.iter().filter_map(|&id| self.document.plan().get(id));
        Bounds::of(elements.flat_map(|element| element.points()))
    }

    pub(crate) fn move_selection(&mut self, to: impl Fn(DVec2) -> DVec2) {
        self.change_selection(|element| element.move_points(&to));
    }

    fn change_selection(&mut self, change: impl Fn(&mut flaneur_plan::Element)) {
        let changed = |&id: &ElementId| {
            let mut element = self.document.plan().get(id)?.clone();
            change(&mut element);
            Some((id, element))
        };
        self.replace_all(self.selection.iter().filter_map(changed).collect());
    }

    fn turn_selection(&mut self, degrees: f64) {
        use flaneur_plan::Element::{Model, Object};
        let Some(centre) = self.selection_bounds().map(Bounds::centre) else { return };
        let turned = |heading: f64| (heading + degrees).rem_euclid(360.0);
        self.change_selection(|element| {
            element.move_points(|point| {
                centre + DVec2::from_angle(degrees.to_radians()).rotate(point - centre)
            });
            match element {
                Object(object) => object.heading_deg = object.heading_deg.map(turned),
                Model(model) => model.heading_deg = turned(model.heading_deg),
                _ => {}
            }
        });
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
    pub(crate) fn paste_text(&mut self, context: &egui::Context, text: String) {
        if self.clipboard.as_ref().is_none_or(|(own, _)| *own != text) {
            match Plan::from_ron(&text, "the clipboard".as_ref()) {
                Ok(plan) if plan.all::<flaneur_plan::Model>().next().is_none() => {
                    self.clipboard = Some((text, plan))
                }
                Ok(_) => return self.notice.warn("A mesh cannot be pasted from another window."),
                Err(_) => return self.notice.warn("The clipboard holds no part of a plan."),
            }
        }
        self.obey(context, Command::Paste);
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
        let edit = transplant(plan, copied, |point| point + shift)
            .map_err(|_| "The copy would lie out of reach.")?;
        let first = plan.next_id().0;
        self.document.apply(edit);
        self.select((first..self.document.plan().next_id().0).map(ElementId));
        Ok(())
    }
}

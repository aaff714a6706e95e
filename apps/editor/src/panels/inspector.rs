//! The attributes of what is selected, or of the plan if nothing is.

use egui::Ui;
use flaneur_plan::{Edit, Element, ElementId, Road};

use super::form::Form;
use super::{attributes, road};
use crate::commands::Command;
use crate::{Editor, shape};

const ROAD_COMMANDS: [Command; 6] = [
    Command::Reverse,
    Command::Join,
    Command::Bridge,
    Command::Tunnel,
    Command::OnGround,
    Command::Pedestrianise,
];

impl Editor {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        if self.selection.is_empty() {
            return self.plan_settings(ui);
        }
        let side = self.document.plan().settings.driving_side;
        let plan = self.document.plan();
        let mut named = self.selected::<Road>().flat_map(|(_, it)| {
            it.restrictions
                .iter()
                .map(|rule| rule.to)
                .chain(it.connections.iter().map(|rule| rule.to))
        });
        let names: road::Names =
            (&mut named).filter_map(|id| Some((id, plan.get(id)?.name()?.to_owned()))).collect();
        drop(named);
        if self.form(ui, |form| road::fields(form, side, &names)) {
            ui.horizontal_wrapped(|ui| self.buttons(ui, &ROAD_COMMANDS));
            ui.separator();
        }
        self.form(ui, attributes::building);
        self.form(ui, attributes::area);
        self.form(ui, attributes::barrier);
        self.form(ui, attributes::object);
        self.form(ui, attributes::model);
        self.form(ui, attributes::connector);
        self.form(ui, attributes::zone);
        self.form(ui, attributes::group);
        self.form(ui, attributes::transit_line);
        self.light_groups(ui);
        self.place(ui);
    }

    pub(crate) fn selected<'a, T: 'a>(&'a self) -> impl Iterator<Item = (ElementId, &'a T)>
    where
        &'a T: TryFrom<&'a Element>,
    {
        let plan = self.document.plan();
        self.selection.iter().filter_map(move |&id| Some((id, plan.get(id)?.try_into().ok()?)))
    }

    fn buttons(&mut self, ui: &mut Ui, commands: &[Command]) {
        for &command in commands {
            if self.can(command) && ui.button(command.name()).clicked() {
                self.obey(ui.ctx(), command);
            }
        }
    }

    /// Shows the form for the selected elements of type `T`, and returns whether there are any.
    fn form<T: Clone + Into<Element>>(
        &mut self,
        ui: &mut Ui,
        fields: impl FnOnce(&mut Form<T>),
    ) -> bool
    where
        for<'a> &'a T: TryFrom<&'a Element>,
    {
        let (ids, items): (Vec<ElementId>, Vec<&T>) = self.selected::<T>().unzip();
        let plan = self.document.plan();
        let elements: Vec<&Element> = ids.iter().filter_map(|&id| plan.get(id)).collect();
        let Some(&first) = elements.first() else { return false };
        ui.horizontal(|ui| {
            ui.strong(shape::noun(first));
            match &first.provenance().source {
                _ if ids.len() > 1 => ui.label(format!("{} selected", ids.len())),
                Some(source) => ui.weak(source),
                None => ui.weak(format!("element/{}", ids[0])),
            };
        });
        let provenances = elements.iter().map(|element| element.provenance()).collect();
        let show = |ui: &mut Ui| {
            let mut form = Form { ui, items, provenances, changed: None };
            fields(&mut form);
            form.changed
        };
        let changed = ui.push_id(ids[0], show).inner.into_iter().flatten().map(T::into);
        let changed: Vec<(ElementId, Element)> = ids.into_iter().zip(changed).collect();
        ui.separator();
        self.replace_all(changed);
        true
    }

    /// Replaces elements as one undo step. If any is invalid, it changes nothing and shows why.
    pub(crate) fn replace_all(&mut self, mut elements: Vec<(ElementId, Element)>) {
        let plan = self.document.plan();
        elements.retain(|(id, element)| plan.get(*id) != Some(element));
        if let Err(cause) = elements.iter().try_for_each(|(_, element)| element.validate()) {
            return self.notice.warn(format!("Not changed: {cause}."));
        }
        let edit =
            elements.into_iter().map(|(id, element)| Edit::replace(plan, id, element)).collect();
        self.document.apply(edit);
    }

    /// Shows the selection's centre as coordinates that can be edited to move it.
    fn place(&mut self, ui: &mut Ui) {
        let Some(centre) = self.selection_bounds().map(|bounds| bounds.centre()) else { return };
        let mut wanted = centre;
        ui.horizontal(|ui| attributes::point(ui, ["East", "North"], &mut wanted));
        if wanted != centre {
            self.move_selection(|point| point + wanted - centre);
        }
    }

    fn plan_settings(&mut self, ui: &mut Ui) {
        let plan = self.document.plan();
        ui.strong("Plan");
        if plan.is_empty() {
            ui.label("Press R and click on the map to draw a road. Close a loop of roads, press F and click inside it to fill it with houses. Or drop a map on this window.");
        } else {
            ui.label("Select something to see its attributes.");
        }
        ui.separator();
        let usual_extent =
            self.map.rebuilder.latest().map_or(self.map.viewport.visible(), |it| it.extent());
        let mut form =
            Form { ui, items: vec![&plan.settings], provenances: Vec::new(), changed: None };
        attributes::settings(&mut form, usual_extent);
        if let Some(settings) =
            form.changed.and_then(|mut it| it.pop()).filter(|it| *it != plan.settings)
        {
            match settings.validate() {
                Ok(()) => self.document.apply(Edit::settings(settings)),
                Err(cause) => self.notice.warn(format!("Not changed: {cause}.")),
            }
        }
        ui.separator();
        let commands = [
            Command::ChooseTerrain,
            Command::RemoveTerrain,
            Command::ChooseUnderlay,
            Command::RemoveUnderlay,
        ];
        ui.horizontal_wrapped(|ui| self.buttons(ui, &commands));
    }
}

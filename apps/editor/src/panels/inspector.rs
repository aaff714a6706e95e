//! The attributes of what is selected, or of the plan if nothing is.

use egui::Ui;
use flaneur_edit::shape;
use flaneur_plan::{Edit, Element, ElementId, Road};

use super::form::Form;
use super::{attributes, road, signal_groups};
use crate::command::Command;
use crate::workspace::Workspace;

const ROAD_COMMANDS: [Command; 9] = [
    Command::SelectStreet,
    Command::CloseToCars,
    Command::OpenToCars,
    Command::Reverse,
    Command::Join,
    Command::Bridge,
    Command::Tunnel,
    Command::OnGround,
    Command::Pedestrianise,
];

/// Shows the inspector, and returns the command whose button was clicked.
pub(super) fn show(workspace: &mut Workspace, ui: &mut Ui) -> Option<Command> {
    if workspace.selection.is_empty() {
        return plan_settings(workspace, ui);
    }
    let side = workspace.document.plan().settings.driving_side;
    let plan = workspace.document.plan();
    let mut named = workspace.selected::<Road>().flat_map(|(_, it)| {
        it.restrictions.iter().map(|rule| rule.to).chain(it.connections.iter().map(|rule| rule.to))
    });
    let names: road::Names =
        (&mut named).filter_map(|id| Some((id, plan.get(id)?.name()?.to_owned()))).collect();
    drop(named);
    let command = ui.horizontal_wrapped(|ui| buttons(workspace, ui, &ROAD_COMMANDS)).inner;
    if workspace.selected::<Road>().next().is_some() {
        ui.separator();
    }
    form(workspace, ui, |form| road::fields(form, side, &names));
    form(workspace, ui, attributes::building);
    form(workspace, ui, attributes::area);
    form(workspace, ui, attributes::barrier);
    form(workspace, ui, attributes::object);
    form(workspace, ui, attributes::model);
    form(workspace, ui, attributes::connector);
    form(workspace, ui, attributes::zone);
    form(workspace, ui, attributes::group);
    form(workspace, ui, attributes::transit_line);
    form(workspace, ui, attributes::train_stop);
    form(workspace, ui, attributes::venue);
    signal_groups::show(workspace, ui);
    position(workspace, ui);
    command
}

fn buttons(workspace: &Workspace, ui: &mut Ui, commands: &[Command]) -> Option<Command> {
    let mut clicked = None;
    for &command in commands {
        if workspace.can(command) && ui.button(command.name()).clicked() {
            clicked = Some(command);
        }
    }
    clicked
}

/// Shows the form for the selected elements of type `T`, and returns whether there are any.
fn form<T: Clone + Into<Element>>(
    workspace: &mut Workspace,
    ui: &mut Ui,
    fields: impl FnOnce(&mut Form<T>),
) -> bool
where
    for<'a> &'a T: TryFrom<&'a Element>,
{
    let (ids, items): (Vec<ElementId>, Vec<&T>) = workspace.selected::<T>().unzip();
    let plan = workspace.document.plan();
    let elements: Vec<&Element> = ids.iter().filter_map(|&id| plan.get(id)).collect();
    let Some(&first) = elements.first() else { return false };
    ui.horizontal(|ui| {
        ui.strong(shape::type_name(first));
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
    workspace.replace_all(changed);
    true
}

/// Shows the selection's centre as coordinates that can be edited to move it.
fn position(workspace: &mut Workspace, ui: &mut Ui) {
    let Some(centre) = workspace.selection_bounds().map(|bounds| bounds.centre()) else { return };
    let mut wanted = centre;
    ui.horizontal(|ui| attributes::point(ui, ["East", "North"], &mut wanted));
    if wanted != centre {
        workspace.move_selection(|point| point + wanted - centre);
    }
}

fn plan_settings(workspace: &mut Workspace, ui: &mut Ui) -> Option<Command> {
    let plan = workspace.document.plan();
    ui.strong("Plan");
    if plan.is_empty() {
        ui.label("Press R and click on the map to draw a road. Close a loop of roads, press F and click inside it to fill it with houses. Or drop a map on this window.");
    } else {
        ui.label("Select something to see its attributes.");
    }
    ui.separator();
    let usual_extent =
        workspace.map.rebuilder.latest().map_or(workspace.map.viewport.visible(), |it| it.extent());
    let mut form = Form { ui, items: vec![&plan.settings], provenances: Vec::new(), changed: None };
    attributes::settings(&mut form, usual_extent);
    if let Some(settings) =
        form.changed.and_then(|mut it| it.pop()).filter(|it| *it != plan.settings)
    {
        match settings.validate() {
            Ok(()) => workspace.document.apply(Edit::settings(settings)),
            Err(cause) => workspace.notice.warn(format!("Not changed: {cause}.")),
        }
    }
    ui.separator();
    let commands = [
        Command::ChooseTerrain,
        Command::RemoveTerrain,
        Command::ChooseUnderlay,
        Command::RemoveUnderlay,
    ];
    ui.horizontal_wrapped(|ui| buttons(workspace, ui, &commands)).inner
}

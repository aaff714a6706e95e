//! The fields that name an origin, a destination or the object of an event: by typing, from a list, or
//! by a click on the map.

use std::collections::BTreeSet;

use egui::{Id, TextEdit, Ui};
use flaneur_plan::{Element, ObjectKind, Plan};
use flaneur_sim::scenario::Names;

use crate::icons::{self, Icon};
use crate::widgets::{folded, search_field, staying_open};

/// The most names in the list. Its search finds the others.
const MAX_LISTED: usize = 200;

#[derive(Default)]
pub(super) struct NamePicker {
    /// The field that waits for a click on the map, and the name that the click gave.
    pub waiting: Option<(Id, Option<String>)>,
    query: String,
    /// The plan's names, each after its folded form, while a list is open.
    listed: Option<(Id, BTreeSet<(String, String)>)>,
}

pub(super) struct NameField<'a> {
    pub picker: &'a mut NamePicker,
    pub plan: &'a Plan,
    /// The names of the scenario's own places.
    pub places: Vec<String>,
}

/// The name by which a scenario can refer to an element.
pub(super) fn name_of(element: &Element) -> Option<&str> {
    match element {
        Element::Object(object) if object.kind == ObjectKind::SubwayEntrance => {
            element.name().or(Some("subway"))
        }
        Element::Road(_)
        | Element::Building(_)
        | Element::Area(_)
        | Element::Object(_)
        | Element::Group(_)
        | Element::Zone(_)
        | Element::Connector(_)
        | Element::Venue(_) => element.name(),
        _ => None,
    }
}

impl NameField<'_> {
    pub fn one(&mut self, ui: &mut Ui, label: &str, name: &mut String) {
        if let Some(chosen) = self.row(ui, label, "a street, building or place", name) {
            *name = chosen;
        }
    }

    /// Edits a list of destinations, separated by semicolons. A name that is chosen is added to it.
    pub fn several(&mut self, ui: &mut Ui, label: &str, names: &mut Names) {
        let mut text = names.0.join(";");
        let chosen = self.row(ui, label, "any exit or door", &mut text);
        if text != names.0.join(";") {
            names.0 = text.split(';').filter(|_| !text.is_empty()).map(str::to_owned).collect();
        }
        names.0.extend(chosen.filter(|it| !text.split(';').any(|own| own == it)));
    }

    /// Returns a name that was chosen from the list or on the map.
    fn row(&mut self, ui: &mut Ui, label: &str, hint: &str, text: &mut String) -> Option<String> {
        const LABEL_WIDTH: f32 = 34.0;
        let id = ui.scope_id().with(label);
        let row = ui.horizontal(|ui| {
            let caption = ui.label(label);
            ui.add_space((LABEL_WIDTH - caption.rect.width()).max(0.0));
            ui.add(
                TextEdit::singleline(text)
                    .hint_text(hint)
                    .desired_width(ui.available_width() - 70.0),
            )
            .labelled_by(caption.id);
            let button = || egui::Button::new("").min_size(egui::vec2(22.0, 20.0));
            let is_waiting = self.picker.waiting.as_ref().is_some_and(|it| it.0 == id);
            let pick = with_icon(
                ui.add(button().selected(is_waiting)),
                ui,
                Icon::Crosshair,
                format!("Pick {label} on the map"),
            );
            if pick.clicked() {
                self.picker.waiting = (!is_waiting).then_some((id, None));
            }
            let (response, list) = egui::containers::menu::MenuButton::from_button(button())
                .config(staying_open())
                .ui(ui, |ui| self.list(ui, id));
            with_icon(response, ui, Icon::List, format!("Choose {label} from a list"));
            self.picker.listed.take_if(|it| it.0 == id && list.is_none());
            list?.inner
        });
        row.inner.or_else(|| self.picker.waiting.take_if(|it| it.0 == id && it.1.is_some())?.1)
    }

    fn list(&mut self, ui: &mut Ui, id: Id) -> Option<String> {
        ui.set_width(240.0);
        let NamePicker { query, listed, .. } = &mut *self.picker;
        let field = search_field(ui, query, "Search the names");
        listed.take_if(|it| it.0 != id);
        let (_, names) = listed.get_or_insert_with(|| {
            query.clear();
            field.request_focus();
            (
                id,
                self.plan
                    .elements()
                    .filter_map(|(_, it)| name_of(it))
                    .map(|name| (folded(name), name.to_owned()))
                    .collect(),
            )
        });
        let wanted = folded(query);
        let own = self.places.iter().filter(|name| folded(name).contains(&wanted));
        let found = own
            .chain(names.iter().filter(|it| it.0.contains(&wanted)).map(|it| &it.1))
            .take(MAX_LISTED);
        let clicked = egui::ScrollArea::vertical()
            .max_height(300.0)
            .show(ui, |ui| found.filter(|&name| ui.button(name).clicked()).last().cloned());
        clicked.inner.inspect(|_| ui.close())
    }
}

/// Paints an icon on a button that has no text, and gives the button a description.
fn with_icon(button: egui::Response, ui: &Ui, icon: Icon, description: String) -> egui::Response {
    icons::paint(ui, button.rect.center(), icon, ui.visuals().text_color());
    button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &description));
    button.on_hover_text(description)
}

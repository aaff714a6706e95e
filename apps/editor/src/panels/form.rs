//! A form that edits several elements of one type at once.

use egui::{Color32, Response, RichText, Ui};
use flaneur_plan::{Attribute, Origin, Provenance};

const LABEL_WIDTH: f32 = 80.0;
const MAPPED: &str = "mapped";

/// Reads and writes one field of a `T`.
pub(super) struct Lens<T, V> {
    pub get: fn(&T) -> &V,
    pub set: fn(&mut T) -> &mut V,
}

macro_rules! lens {
    ($($path:ident).+) => {
        $crate::panels::form::Lens { get: |it| &it.$($path).+, set: |it| &mut it.$($path).+ }
    };
}
pub(super) use lens;

pub(super) struct Form<'a, T> {
    pub ui: &'a mut Ui,
    /// The elements. There is at least one.
    pub items: Vec<&'a T>,
    pub provenances: Vec<&'a Provenance>,
    /// Copies of the items with this frame's changes, if there were any.
    pub changed: Option<Vec<T>>,
}

impl<T: Clone> Form<'_, T> {
    pub fn first(&self) -> &T {
        self.items[0]
    }

    pub fn is_single(&self) -> bool {
        self.items.len() == 1
    }

    pub fn change(&mut self, change: impl FnMut(&mut T)) {
        let copies = || self.items.iter().map(|&item| item.clone()).collect();
        self.changed.get_or_insert_with(copies).iter_mut().for_each(change);
    }

    /// Adds a row that shows the first item's value and sets it on all items. Returns whether it
    /// was set.
    pub fn field<V: Clone + PartialEq>(
        &mut self,
        (name, attribute): (&str, Attribute),
        lens: Lens<T, V>,
        widget: impl FnOnce(&mut Ui, &mut V) -> Response,
    ) -> bool {
        let badge = self.badge(attribute, &lens);
        self.row_with_badge(name, badge, lens, widget)
    }

    /// Like [`Self::field`], for an optional value. An unset value is not labelled "mapped".
    pub fn optional_field<V: Clone + PartialEq>(
        &mut self,
        (name, attribute): (&str, Attribute),
        lens: Lens<T, Option<V>>,
        widget: impl FnOnce(&mut Ui, &mut Option<V>) -> Response,
    ) {
        let is_open = self.items.iter().all(|&item| (lens.get)(item).is_none());
        let badge =
            self.badge(attribute, &lens).filter(|(word, _)| !(is_open && word.text() == MAPPED));
        self.row_with_badge(name, badge, lens, widget);
    }

    fn row_with_badge<V: Clone + PartialEq>(
        &mut self,
        name: &str,
        badge: Option<(RichText, &str)>,
        lens: Lens<T, V>,
        widget: impl FnOnce(&mut Ui, &mut V) -> Response,
    ) -> bool {
        let shown = (lens.get)(self.items[0]);
        let mut value = shown.clone();
        let is_set =
            line(self.ui, name, badge, |ui| widget(ui, &mut value)).changed() || value != *shown;
        if is_set {
            self.change(|item| (lens.set)(item).clone_from(&value));
        }
        is_set
    }

    /// Adds a heading, and below it the widgets of `body`, for a value that needs several rows.
    pub fn section<V: Clone + PartialEq>(
        &mut self,
        (name, attribute): (&str, Attribute),
        lens: Lens<T, V>,
        body: impl FnOnce(&mut Ui, &mut V),
    ) {
        let shown = (lens.get)(self.items[0]);
        let (mut value, badge) = (shown.clone(), self.badge(attribute, &lens));
        self.ui.add_space(4.0);
        line(self.ui, name, badge, |ui| ui.response());
        self.ui.indent(name, |ui| body(ui, &mut value));
        if value != *shown {
            self.change(|item| (lens.set)(item).clone_from(&value));
        }
    }

    /// Adds a list of a single element's attachments, each with a button to remove it.
    pub fn list<V: Clone + PartialEq>(
        &mut self,
        title: (&str, Attribute),
        lens: Lens<T, Vec<V>>,
        entry: impl FnMut(&mut Ui, &mut V),
    ) {
        if self.is_single() && !(lens.get)(self.first()).is_empty() {
            self.section(title, lens, |ui, values| entries(ui, values, entry));
        }
    }

    /// The badge and tooltip for a row: that the items differ, or else where their value came from.
    fn badge<V: PartialEq>(
        &self,
        attribute: Attribute,
        lens: &Lens<T, V>,
    ) -> Option<(RichText, &'static str)> {
        let first = (lens.get)(self.items[0]);
        if self.items.iter().any(|&item| (lens.get)(item) != first) {
            return Some((
                RichText::new("mixed").italics(),
                "The selection differs in this; the first one's is shown",
            ));
        }
        // Every value of a drawn element is "edited", which is not worth showing.
        self.provenances.iter().find(|it| it.source.is_some() || !it.guessed.is_empty())?;
        let origin = self.provenances.first()?.origin(attribute);
        let (word, color, about) = match origin {
            _ if self.provenances.iter().any(|it| it.origin(attribute) != origin) => {
                ("varied", Color32::GRAY, "Mapped, guessed or edited, from one to the next")
            }
            Origin::Mapped => (MAPPED, Color32::from_rgb(50, 160, 90), "The map states it"),
            Origin::Guessed => (
                "guessed",
                Color32::from_rgb(215, 140, 20),
                "The map leaves it open, so Flaneur inferred it",
            ),
            Origin::Edited => {
                ("edited", Color32::from_rgb(70, 140, 240), "It was set in the editor")
            }
        };
        Some((RichText::new(word).color(color), about))
    }
}

fn line(
    ui: &mut Ui,
    name: &str,
    badge: Option<(RichText, &str)>,
    widget: impl FnOnce(&mut Ui) -> Response,
) -> Response {
    let row = |ui: &mut Ui| {
        let label = ui.label(name);
        ui.add_space((LABEL_WIDTH - label.rect.width()).max(0.0));
        let response = widget(ui);
        if let Some((word, about)) = badge {
            let flush_right = egui::Layout::right_to_left(egui::Align::Center);
            ui.with_layout(flush_right, |ui| ui.label(word.size(10.5)).on_hover_text(about));
        }
        if response.id == ui.response().id { response } else { response.labelled_by(label.id) }
    };
    ui.push_id(name, |ui| ui.horizontal(row).inner).inner
}

pub(super) fn entries<V>(ui: &mut Ui, values: &mut Vec<V>, mut entry: impl FnMut(&mut Ui, &mut V)) {
    let mut index = 0;
    values.retain_mut(|value| {
        index += 1;
        let row = |ui: &mut Ui| {
            let removed = ui.small_button("×").on_hover_text("Remove").clicked();
            ui.vertical(|ui| entry(ui, value));
            !removed
        };
        ui.push_id(index, |ui| ui.horizontal_top(row).inner).inner
    });
}

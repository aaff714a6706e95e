//! The fields that the panels and the tool bar are made of.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{DragValue, Response, Ui};

/// The values that each enum of a plan can be set to.
pub(crate) trait Choices: Copy + Debug + PartialEq + 'static {
    const ALL: &[Self];
}

macro_rules! choices {
    ($($name:ident: $($variant:ident)*;)*) => {$(
        impl Choices for flaneur_plan::$name {
            const ALL: &[Self] = &[$(Self::$variant),*];
        }
    )*};
}

choices! {
    AreaKind: Park Square Water Wood Grass Sand Parking Obstacle Land Platform Hall;
    BarrierKind: Fence Rail Hedge Wall;
    BuildingFunction: Apartments House Shop Office Civic School Worship Station Industry Outbuilding;
    BuildingStructure: Solid Canopy Part;
    CrossingKind: Zebra Signalled Unmarked;
    Dimension: Height Width Length Weight;
    Direction: Forward Backward Both;
    GroupKind: Block Quarter;
    LaneKind: Car Bus Cycle Tram Rail Parking Median Verge Sidewalk;
    Marking: Unmarked Dashed Solid Double;
    ObjectKind: Tree Lamp Bench Bin PostBox Bollard Statue Fountain TransitStop SubwayEntrance;
    RoadClass: Motorway Primary Secondary Tertiary Residential Living Service Pedestrian Footway
        Steps Cycleway Tramway Railway;
    RoofShape: Flat Gabled Hipped Pyramidal;
    Side: Left Right;
    Structure: Open Bridge Tunnel Passage;
    Turn: Left Straight Right Back;
    VenueKind: Shop Restaurant Office School Hotel Sight Civic Station;
}

/// A variant's name in sentence case: `PostBox` is "Post box".
pub(crate) fn variant_name(value: impl Debug) -> String {
    let mut text = String::new();
    for letter in format!("{value:?}").chars().take_while(char::is_ascii_alphabetic) {
        if letter.is_uppercase() && !text.is_empty() {
            text.extend([' ', letter.to_ascii_lowercase()]);
        } else {
            text.push(letter);
        }
    }
    text
}

/// A drop-down list of named values. It counts as changed even if the same one is picked again.
pub(crate) fn pick<T>(
    ui: &mut Ui,
    shown: &str,
    value: &mut T,
    choices: impl IntoIterator<Item = (String, T)>,
) -> Response {
    let list = egui::ComboBox::from_id_salt(ui.next_auto_id()).selected_text(shown).height(420.0);
    let mut picked = false;
    let entries = |ui: &mut Ui| {
        for (name, choice) in choices {
            if ui.selectable_label(name == shown, name).clicked() {
                (*value, picked) = (choice, true);
            }
        }
    };
    let mut response = list.show_ui(ui, entries).response;
    if picked {
        response.mark_changed();
    }
    response
}

pub(crate) fn choose<T: Choices>(ui: &mut Ui, value: &mut T) -> Response {
    pick(
        ui,
        &variant_name(*value),
        value,
        T::ALL.iter().map(|&choice| (variant_name(choice), choice)),
    )
}

/// A drop-down list for an optional value. `none` is the label for `None`.
pub(crate) fn choose_or<T: Choices>(ui: &mut Ui, none: &str, value: &mut Option<T>) -> Response {
    let name = |choice: Option<T>| choice.map_or(none.to_owned(), variant_name);
    let choices = [None].into_iter().chain(T::ALL.iter().copied().map(Some));
    pick(ui, &name(*value), value, choices.map(|choice| (name(choice), choice)))
}

/// A number field. An imported value outside the range is shown as it is, not clamped.
pub(crate) fn number<N: Numeric>(
    ui: &mut Ui,
    value: &mut N,
    range: RangeInclusive<N>,
    unit: &str,
) -> Response {
    /// A drag across this many points covers a short range; longer ones take more.
    const SWEEP: f64 = 400.0;
    let speed = ((range.end().to_f64() - range.start().to_f64()) / SWEEP).min(0.2);
    let field = DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed);
    ui.add(
        field
            .max_decimals(if N::INTEGRAL { 0 } else { 2 })
            .update_while_editing(false)
            .suffix(unit),
    )
}

pub(crate) fn metres(ui: &mut Ui, value: &mut f64, range: RangeInclusive<f64>) -> Response {
    number(ui, value, range, " m")
}

/// A field with a label before it.
pub(crate) fn named(ui: &mut Ui, name: &str, field: impl FnOnce(&mut Ui) -> Response) -> Response {
    let label = ui.label(name);
    field(ui).labelled_by(label.id)
}

/// A field for an optional value. While it is `None`, a button labelled `unset` sets it to `usual`.
pub(crate) fn optional<T>(
    ui: &mut Ui,
    value: &mut Option<T>,
    (unset, usual): (&str, T),
    field: impl FnOnce(&mut Ui, &mut T) -> Response,
) -> Response {
    let Some(set) = value else {
        let button = ui.button(unset).on_hover_text("Click to set it");
        *value = button.clicked().then_some(usual);
        return button;
    };
    let response = field(ui, set);
    if ui.small_button("Reset").on_hover_text(unset).clicked() {
        *value = None;
    }
    response
}

/// Text that is `None` when it is empty.
pub(crate) fn text(ui: &mut Ui, value: &mut Option<String>) -> Response {
    let mut typed = value.clone().unwrap_or_default();
    let response = ui.add(egui::TextEdit::singleline(&mut typed).desired_width(130.0));
    if response.changed() {
        *value = Some(typed).filter(|typed| !typed.is_empty());
    }
    response
}

pub(crate) fn switch(ui: &mut Ui, value: &mut bool) -> Response {
    ui.checkbox(value, "")
}

/// A toggle button for each of `all`, which is on if the value is in `chosen`.
pub(crate) fn toggles<T: Copy + Debug + Ord>(ui: &mut Ui, chosen: &mut Vec<T>, all: &[T]) {
    labelled_toggles(ui, chosen, all, variant_name);
}

/// Like [`toggles`], with other labels than the values' names.
pub(crate) fn labelled_toggles<T: Copy + Ord>(
    ui: &mut Ui,
    chosen: &mut Vec<T>,
    all: &[T],
    label: impl Fn(T) -> String,
) {
    for &choice in all {
        let is_on = chosen.contains(&choice);
        if ui.add(egui::Button::new(label(choice)).selected(is_on)).clicked() {
            chosen.retain(|&other| other != choice);
            chosen.extend((!is_on).then_some(choice));
            chosen.sort_unstable();
        }
    }
}

/// A menu that stays open until a click outside it.
pub(crate) fn staying_open() -> egui::containers::menu::MenuConfig {
    egui::containers::menu::MenuConfig::new()
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
}

/// A field for a text to search for.
pub(crate) fn search_field(ui: &mut Ui, query: &mut String, hint: &str) -> Response {
    let field =
        ui.add(egui::TextEdit::singleline(query).hint_text(hint).desired_width(f32::INFINITY));
    field.ctx.accesskit_node_builder(field.id, |node| node.set_label(hint));
    field
}

/// A text as it is compared in a search: in lower case, without accents or punctuation.
pub(crate) fn folded(text: &str) -> String {
    let plain = deunicode::deunicode(text).to_lowercase();
    plain
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A count with its noun, such as "1 piece" or "3 pieces".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

//! The panel under the map that edits a road's cross-section.

mod picture;
mod strip;

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::Ui;
use flaneur_city::Link;
use flaneur_edit::{PRESETS, Room, Section, SectionEdit, edit_sections, is_travelled, min_width};
use flaneur_plan::{Direction, ElementId, Lane, Road, Side, Turn};

use crate::tools::ToolKind;
use crate::widgets::{self, Choices, choose, counted, named};
use crate::workspace::Workspace;
use strip::Strip;

const WIDTHS_M: std::ops::RangeInclusive<f64> = 0.3..=40.0;
const MAX_LANES: usize = 32;
const ROOMS: [(&str, Room); 4] = [
    ("What is left over", Room::LeftOver),
    ("The lanes first", Room::Carriageway),
    ("The parking first", Room::Parking),
    ("Outside the street", Room::Outside),
];

/// A selected road with its section.
type Piece = (ElementId, Road, Section);

#[derive(Default)]
pub(super) struct SectionStrip {
    strip: Strip,
    room: Room,
    /// The section of the first selected road, with the road's id, the plan's revision and the city's
    /// address that it was measured for.
    shown: Option<((ElementId, u64, usize), Section)>,
    /// The pieces as they were when a widget's drag began, so that dragging back restores them.
    originals: Option<(egui::Id, Vec<Piece>)>,
}

/// The first `count` selected roads, each measured where it has the least room.
fn pieces(workspace: &Workspace, count: usize) -> Vec<Piece> {
    let (city, roads) =
        (workspace.map.rebuilder.latest(), || workspace.selected::<Road>().take(count));
    let mut links: BTreeMap<ElementId, Vec<&Link>> = roads().map(|it| (it.0, Vec::new())).collect();
    for link in city.into_iter().flat_map(|city| city.links()) {
        links.get_mut(&link.road).into_iter().for_each(|own| own.push(link));
    }
    let section = |id, road| match city {
        Some(city) => Section::tightest(road, city, &links[&id]),
        None => Section::of(road, None),
    };
    roads().map(|(id, road)| (id, road.clone(), section(id, road))).collect()
}

/// Shows the cross-section of the selected roads or, with the road tool, of the next road.
pub(super) fn show(workspace: &mut Workspace, ui: &mut Ui, panel: &mut SectionStrip) {
    let side = workspace.document.plan().settings.driving_side;
    let bottom = egui::Panel::bottom("cross-section").resizable(false);
    if workspace.tools.kind == ToolKind::Road {
        let road = &mut workspace.tools.road.template;
        let section = Section::of(road, None);
        if let Some((edit, _)) =
            bottom.show(ui, |ui| panel.contents(ui, "Next road", &section, side, None)).inner
        {
            *road = edit_sections(&[(road, &section)], &edit, Room::Outside).remove(0).0;
            road.offset = 0.0;
        }
    } else if let Some(section) = panel.section(workspace) {
        let (title, room) = (title(workspace), Some(panel.room));
        if let Some((edit, room)) =
            bottom.show(ui, |ui| panel.contents(ui, &title, &section, side, room)).inner
        {
            panel.apply(workspace, ui.ctx().dragged_id(), &edit, room);
        }
    }
    panel.originals.take_if(|(id, _)| ui.ctx().dragged_id() != Some(*id));
}

fn title(workspace: &Workspace) -> String {
    let roads: Vec<&Road> = workspace.selected::<Road>().map(|it| it.1).collect();
    let name = roads[0]
        .name
        .as_ref()
        .filter(|&name| roads.iter().all(|it| it.name.as_ref() == Some(name)));
    let name = name.map_or("Cross-section", String::as_str);
    match roads.len() {
        1 => name.to_owned(),
        count if roads.iter().all(|it| it.lanes == roads[0].lanes) => {
            format!("{name}, {count} pieces")
        }
        count => format!("{name}, the first of {count} pieces"),
    }
}

impl SectionStrip {
    fn section(&mut self, workspace: &Workspace) -> Option<Section> {
        let city = workspace.map.rebuilder.latest().map_or(0, |it| Arc::as_ptr(it).addr());
        let key = (workspace.selected::<Road>().next()?.0, workspace.document.revision(), city);
        if self.shown.as_ref().is_none_or(|it| it.0 != key) {
            self.shown = pieces(workspace, 1).pop().map(|it| (key, it.2));
        }
        self.shown.as_ref().map(|it| it.1.clone()).filter(|it| !it.lanes.is_empty())
    }

    /// Changes every selected road.
    fn apply(
        &mut self,
        workspace: &mut Workspace,
        dragged: Option<egui::Id>,
        edit: &SectionEdit,
        room: Room,
    ) {
        let pieces = self.originals.take().map_or_else(|| pieces(workspace, usize::MAX), |it| it.1);
        // A drag may have taken a lane away since it began.
        let edit = match (edit, self.shown.as_ref().and_then(|it| it.1.sidewalk(1))) {
            (&SectionEdit::Width(lane, width), Some(last)) if lane == last => {
                SectionEdit::Width(pieces[0].2.lanes.len() - 1, width)
            }
            _ => edit.clone(),
        };
        let edited =
            edit_sections(&pieces.iter().map(|it| (&it.1, &it.2)).collect::<Vec<_>>(), &edit, room);
        let short: Vec<f64> = edited.iter().map(|it| it.1).filter(|&it| it > 0.04).collect();
        workspace.notice.clear();
        if let Some(most) = short.iter().copied().reduce(f64::max) {
            workspace.notice.warn(format!(
                "There is no room for that on {}: a sidewalk stays up to {most:.1} m narrower.",
                counted(short.len(), "piece")
            ));
        }
        workspace.replace_all(
            pieces.iter().zip(edited).map(|(piece, (road, _))| (piece.0, road.into())).collect(),
        );
        self.originals = dragged.map(|id| (id, pieces));
    }

    /// Returns the change that was made, and where its room comes from. The next road has no `room`.
    fn contents(
        &mut self,
        ui: &mut Ui,
        title: &str,
        section: &Section,
        driving_side: Side,
        room: Option<Room>,
    ) -> Option<(SectionEdit, Room)> {
        ui.add_space(4.0);
        let scrolling =
            |name: &str| egui::ScrollArea::horizontal().id_salt(name).auto_shrink([false, true]);
        let whole = scrolling("street")
            .show(ui, |ui| {
                ui.horizontal(|ui| {
                    self.street_fields(ui, title, section, driving_side, room.is_some())
                })
                .inner
            })
            .inner;
        let room = room.unwrap_or(Room::Outside);
        let dragged = self.strip.show(ui, section, room);
        let typed = scrolling("lane")
            .show(ui, |ui| {
                ui.horizontal(|ui| self.lane_fields(ui, &section.lanes, driving_side)).inner
            })
            .inner;
        ui.add_space(2.0);
        whole.or(typed).map(|edit| (edit, room)).or(dragged)
    }

    fn street_fields(
        &mut self,
        ui: &mut Ui,
        title: &str,
        section: &Section,
        driving_side: Side,
        is_placed: bool,
    ) -> Option<SectionEdit> {
        ui.strong(title);
        let mut edit = None;
        let presets = PRESETS.iter().map(|it| {
            (it.name.into(), Some(SectionEdit::Replace(it.class, it.lanes(driving_side))))
        });
        widgets::pick(ui, "Presets", &mut edit, presets);
        let sidewalks = [0, 1]
            .into_iter()
            .filter_map(|side| Some(section.lanes[section.sidewalk(side)?].width));
        if let Some(mut width) = sidewalks.reduce(f64::min) {
            if named(ui, "Sidewalks", |ui| widgets::metres(ui, &mut width, WIDTHS_M))
                .on_hover_text("The narrower sidewalk. A wider one keeps its width")
                .changed()
            {
                edit = Some(SectionEdit::Sidewalks(width));
            }
            if is_placed {
                let shown = ROOMS.iter().find(|it| it.1 == self.room).map_or("", |it| it.0);
                named(ui, "Room from", |ui| {
                    widgets::pick(
                        ui,
                        shown,
                        &mut self.room,
                        ROOMS.map(|(name, it)| (name.into(), it)),
                    )
                })
                .on_hover_text("Where a wider sidewalk takes its room from first");
            }
        }
        edit
    }

    fn lane_fields(
        &mut self,
        ui: &mut Ui,
        lanes: &[Lane],
        driving_side: Side,
    ) -> Option<SectionEdit> {
        let index = self.strip.chosen;
        let (old, mut lane) = (&lanes[index], lanes[index].clone());
        let mut edit = None;
        if named(ui, "Lane", |ui| choose(ui, &mut lane.kind)).changed() {
            let is_near_side = (2 * index >= lanes.len()) == (driving_side == Side::Right);
            let direction = match lane.direction {
                _ if !is_travelled(lane.kind) => Direction::Both,
                Direction::Both if is_near_side => Direction::Forward,
                Direction::Both => Direction::Backward,
                own => own,
            };
            edit = Some(SectionEdit::Kind(index, lane.kind, direction));
        }
        if named(ui, "Width", |ui| widgets::metres(ui, &mut lane.width, WIDTHS_M)).changed() {
            edit = Some(SectionEdit::Width(index, lane.width));
        }
        if is_travelled(old.kind) {
            if named(ui, "Runs", |ui| choose(ui, &mut lane.direction)).changed() {
                edit = Some(SectionEdit::Direction(index, lane.direction));
            }
            let arrows =
                ui.menu_button("Arrows", |ui| widgets::toggles(ui, &mut lane.turns, Turn::ALL));
            arrows.response.on_hover_text("The turns that this lane allows at the end of the road");
            edit =
                (lane.turns != old.turns).then_some(SectionEdit::Turns(index, lane.turns)).or(edit);
        }
        if named(ui, "Line", |ui| choose(ui, &mut lane.marking))
            .on_hover_text("Along its right edge")
            .changed()
        {
            edit = Some(SectionEdit::Marking(index, lane.marking));
        }
        if ui
            .add_enabled(lanes.len() < MAX_LANES, egui::Button::new("Add lane"))
            .on_hover_text("A copy, to its right")
            .clicked()
        {
            (edit, self.strip.chosen) = (Some(SectionEdit::Copy(index)), index + 1);
        }
        if ui.add_enabled(lanes.len() > 1, egui::Button::new("Remove lane")).clicked() {
            edit = Some(SectionEdit::Remove(index));
        }
        edit
    }
}

fn warning(lane: &Lane) -> Option<String> {
    let (least, need) = min_width(lane).filter(|&(least, _)| lane.width < least)?;
    Some(format!(
        "{} m is too narrow {need}: it takes {least} m",
        (lane.width * 100.0).round() / 100.0
    ))
}

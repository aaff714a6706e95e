//! Selecting elements, and moving them or their points.

use std::collections::BTreeSet;

use flaneur_edit::{shape, vertices};
use flaneur_geom::{Bounds, DVec2, GridPoint};
use flaneur_plan::{AreaKind, Edit, Element, ElementId, Plan, Road};

use super::snap::SnapTarget;
use super::{Canvas, Outcome, Tool};
use crate::map::ACCENT;

/// A selection with more points than this shows no handles.
const MAX_HANDLES: usize = 600;
/// A span shorter than this multiple of the pick radius has no midpoint handle.
const SHORTEST_SPAN: f64 = 6.0;
const ATTACHMENT: egui::Color32 = egui::Color32::from_rgb(240, 130, 20);

#[derive(Default)]
pub(crate) struct Select {
    drag: Option<Drag>,
    /// Whether the last click was on a handle. Only then does a double click remove that handle, since
    /// the first click on a street makes its handles appear.
    was_on_handle: bool,
}

enum Drag {
    Box(DVec2),
    Move(Move),
}

/// Elements being moved, as they were when the drag began.
struct Move {
    from: DVec2,
    /// The handle that is dragged, and what it snaps to.
    handle: Option<(DVec2, SnapTarget)>,
    /// The elements that move whole.
    whole: BTreeSet<ElementId>,
    /// The points that move in the other elements, so that roads stay joined.
    joints: BTreeSet<GridPoint>,
    originals: Vec<(ElementId, Element)>,
    shift: Option<DVec2>,
}

impl Tool for Select {
    fn hint(&self) -> &'static str {
        "Click to select, double-click for a whole street, Shift adds, Shift+drag draws a box · drag a handle to reshape, double-click it to remove it · drag elsewhere to pan"
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        if let Some(from) = canvas.drag_start() {
            self.drag = if canvas.modifiers().shift {
                Some(Drag::Box(from))
            } else {
                Move::of(canvas, from).map(Drag::Move)
            };
        }
        match (&mut self.drag, canvas.pointer()) {
            (Some(Drag::Move(drag)), Some(at)) => drag.follow(canvas, at),
            (Some(Drag::Box(from)), Some(at)) => box_select(canvas, Bounds::new(*from, at)),
            (None, Some(at)) => point_at(canvas, at, &mut self.was_on_handle)?,
            _ => {}
        }
        self.drag.take_if(|_| !canvas.response.dragged());
        for (_, element) in with_handles(canvas) {
            midpoints(canvas, element).into_iter().for_each(|at| canvas.pen.dot(at, 2.5, ACCENT));
            element.points().for_each(|at| canvas.pen.handle(at));
            vertices::attachments(element)
                .into_iter()
                .for_each(|at| canvas.pen.dot(at, 4.0, ATTACHMENT));
        }
        Ok(())
    }

    fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }
}

fn with_handles<'a>(canvas: &'a Canvas) -> Vec<(ElementId, &'a Element)> {
    let ids = canvas.selection.iter().take(MAX_HANDLES + 1);
    let selected: Vec<_> = ids.filter_map(|&id| Some((id, canvas.plan().get(id)?))).collect();
    let points: usize = selected.iter().map(|(_, element)| element.points().count()).sum();
    if points <= MAX_HANDLES { selected } else { Vec::new() }
}

fn midpoints(canvas: &Canvas, element: &Element) -> Vec<DVec2> {
    if canvas.selection.len() == 1 {
        vertices::midpoints(element, SHORTEST_SPAN * canvas.pick_radius())
    } else {
        Vec::new()
    }
}

/// The selection's handle under the pointer, and its element.
fn handle_at(canvas: &Canvas, at: DVec2) -> Option<(ElementId, DVec2)> {
    let all = with_handles(canvas).into_iter().flat_map(|(id, element)| {
        element.points().chain(vertices::attachments(element)).map(move |handle| (id, handle))
    });
    let near = all.filter(|(_, handle)| handle.distance(at) < canvas.pick_radius());
    near.min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at)))
}

/// The given elements, and every road that has the name of a road among them.
pub(crate) fn whole_streets(plan: &Plan, ids: &BTreeSet<ElementId>) -> BTreeSet<ElementId> {
    let names: BTreeSet<&String> =
        ids.iter().filter_map(|&id| <&Road>::try_from(plan.get(id)?).ok()?.name.as_ref()).collect();
    let namesakes =
        plan.roads().filter(|(_, road)| road.name.as_ref().is_some_and(|it| names.contains(it)));
    namesakes.map(|(id, _)| id).chain(ids.iter().copied()).collect()
}

/// The element that a click selects. A yard stands for its block, until that is selected.
fn clicked_at<'a>(canvas: &'a Canvas, at: DVec2) -> Option<(ElementId, &'a Element)> {
    let smallest = canvas.element_at(at, |_| true)?;
    let is_yard = matches!(smallest.1, Element::Area(area) if area.kind == AreaKind::Grass);
    let block = canvas.element_at(at, |it| {
        is_yard && matches!(it, Element::Group(group) if group.lots.is_some())
    });
    block.filter(|it| !canvas.selection.contains(&it.0)).or(Some(smallest))
}

fn point_at(canvas: &mut Canvas, at: DVec2, was_on_handle: &mut bool) -> Outcome {
    let has_shape = |&(id, _): &(ElementId, DVec2)| {
        canvas.plan().get(id).is_some_and(|it| it.points().count() > 1)
    };
    let adding = canvas.modifiers().shift;
    let handle = handle_at(canvas, at)
        .filter(has_shape)
        .filter(|_| !adding && (*was_on_handle || !canvas.response.double_clicked()));
    if canvas.response.clicked() {
        *was_on_handle = handle.is_some();
    }
    if let Some((id, handle)) = handle {
        let mut outcome = Ok(());
        canvas.response.ctx.set_cursor_icon(egui::CursorIcon::Grab);
        if canvas.response.double_clicked() {
            canvas.document.change(id, |element| outcome = vertices::remove(element, handle));
        }
        return outcome;
    }
    let pointed = clicked_at(canvas, at);
    for line in
        pointed.filter(|_| !canvas.response.dragged()).iter().flat_map(|it| shape::lines(it.1))
    {
        canvas.pen.line(&line, 1.5, ACCENT.gamma_multiply(0.6));
    }
    let pointed = pointed.map(|(id, _)| id);
    if canvas.response.clicked() {
        if !adding {
            canvas.selection.clear();
        }
        if let Some(id) = pointed.filter(|id| !canvas.selection.remove(id)) {
            canvas.selection.insert(id);
        }
        if canvas.response.double_clicked() {
            canvas.selection.extend(whole_streets(canvas.plan(), &pointed.into_iter().collect()));
        }
    }
    Ok(())
}

/// Draws the selection box, and on release adds the elements that lie wholly inside it.
fn box_select(canvas: &mut Canvas, bounds: Bounds) {
    let rect = canvas.pen.viewport.screen_rect(bounds);
    canvas.pen.painter.rect(
        rect,
        0.0,
        ACCENT.gamma_multiply(0.12),
        (1.0, ACCENT),
        egui::StrokeKind::Middle,
    );
    if canvas.response.drag_stopped() {
        let inside = canvas
            .shown_in(bounds)
            .filter(|(_, it)| it.points().all(|point| bounds.contains(point)));
        let ids: Vec<ElementId> = inside.map(|(id, _)| id).collect();
        canvas.selection.extend(ids);
    }
}

impl Move {
    /// Starts a move. Returns `None` unless the drag begins on the selection, so that any other
    /// drag pans.
    fn of(canvas: &mut Canvas, from: DVec2) -> Option<Self> {
        let held = handle_at(canvas, from).or_else(|| add_point(canvas, from));
        let held = held.and_then(|(id, at)| Some((id, canvas.plan().get(id)?, at)));
        // Dragging a single-point element, such as a bench, moves the whole selection.
        let held = held.filter(|(_, element, _)| element.points().count() > 1);
        let selected = || canvas.selection.iter().filter_map(|&id| canvas.plan().get(id));
        let is_road = |element: &&Element| matches!(element, Element::Road(_));
        let (whole, joints): (_, BTreeSet<GridPoint>) = match held {
            Some((.., at)) => (BTreeSet::new(), [GridPoint::nearest(at)].into()),
            None if canvas.near(from).any(|(id, it)| {
                canvas.selection.contains(&id)
                    && shape::hit_area(it, from, canvas.pick_radius()).is_some()
            }) =>
            {
                (
                    canvas.selection.clone(),
                    selected()
                        .filter(is_road)
                        .flat_map(Element::points)
                        .map(GridPoint::nearest)
                        .collect(),
                )
            }
            None => return None,
        };
        let pulls_roads = held.is_none_or(|(_, element, _)| is_road(&element));
        let is_joined = |element: &Element| {
            pulls_roads
                && is_road(&element)
                && element.points().any(|it| joints.contains(&GridPoint::nearest(it)))
        };
        let around = Bounds::of(joints.iter().map(|joint| joint.metres()));
        let neighbours = around
            .into_iter()
            .flat_map(|it| canvas.document.near(it))
            .filter(|(_, it)| is_joined(it));
        let ids: BTreeSet<ElementId> =
            neighbours.map(|(id, _)| id).chain(canvas.selection.iter().copied()).collect();
        let originals =
            ids.into_iter().filter_map(|id| Some((id, canvas.plan().get(id)?.clone()))).collect();
        let handle = held.map(|(.., at)| {
            (at, if pulls_roads { SnapTarget::Roads } else { SnapTarget::Outlines })
        });
        Some(Self { from, handle, whole, joints, originals, shift: None })
    }

    fn follow(&mut self, canvas: &mut Canvas, pointer: DVec2) {
        let mut shift = pointer - self.from;
        if let Some((handle, target)) = self.handle {
            let is_moving = |id| self.originals.iter().any(|(own, _)| *own == id);
            let snapped = canvas.snap(handle + shift, target, &[], &is_moving);
            snapped.to.into_iter().for_each(|to| canvas.pen.tag(snapped.at, to));
            shift = snapped.at - handle;
        } else if canvas.snapping.grid && !canvas.modifiers().alt {
            shift = (shift / canvas.snapping.step).round() * canvas.snapping.step;
        }
        if self.shift.replace(shift) != Some(shift) {
            canvas.document.apply(self.edit(canvas.plan(), shift));
        }
    }

    fn edit(&self, plan: &Plan, shift: DVec2) -> Edit {
        let moved = |(id, original): &(ElementId, Element)| {
            let (mut element, is_whole) = (original.clone(), self.whole.contains(id));
            let moves = |point| is_whole || self.joints.contains(&GridPoint::nearest(point));
            element.move_points(|point| if moves(point) { point + shift } else { point });
            (plan.get(*id) != Some(&element)).then(|| Edit::replace(plan, *id, element))
        };
        self.originals.iter().filter_map(moved).collect()
    }
}

/// Inserts the midpoint handle under the pointer as a new point, if there is one.
fn add_point(canvas: &mut Canvas, at: DVec2) -> Option<(ElementId, DVec2)> {
    let &(id, element) = with_handles(canvas).first()?;
    let middle = shape::nearest(midpoints(canvas, element), at)
        .filter(|it| it.distance(at) < canvas.pick_radius() * 0.7)?;
    canvas.document.change(id, |element| vertices::insert(element, middle));
    Some((id, middle))
}

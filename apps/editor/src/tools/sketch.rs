//! A line or an outline that is drawn point by point, with the pointer or by typing.

use egui::{Event, Key};
use flaneur_edit::shape;
use flaneur_geom::{DVec2, MAX_COORDINATE, to_millimetre};

use super::Canvas;
use super::snap::SnapTarget;
use crate::map::ACCENT;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Figure {
    Line,
    /// It closes by itself, and a click on its first point finishes it.
    Ring,
}

#[derive(Default)]
pub(crate) struct Sketch {
    points: Vec<DVec2>,
    /// A length, and after `<` an angle, for the next point.
    typed: String,
}

pub(crate) enum Step {
    /// The points so far, and the one that would come next.
    Drawing(Vec<DVec2>),
    Finished(Vec<DVec2>),
}

impl Sketch {
    pub const HINT: &str = "Click to add a point, or type its length and angle, as 80<45, and Enter · Enter finishes · Backspace takes one back · Esc cancels · Alt: no snapping";

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Clears the sketch, and returns whether it had any points.
    pub fn clear(&mut self) -> bool {
        !std::mem::take(self).is_empty()
    }

    /// Removes the last typed character or else the last point, and returns whether there was one.
    pub fn step_back(&mut self) -> bool {
        self.typed.pop().is_some() || self.points.pop().is_some()
    }

    /// Handles one frame's input. Finishing with too few points is an error, and keeps the sketch.
    pub(super) fn update(
        &mut self,
        canvas: &Canvas,
        figure: Figure,
        target: SnapTarget,
    ) -> Result<Step, &'static str> {
        self.read_digits(canvas);
        let snapped = canvas.pointer().map(|at| canvas.snap(at, target, &self.points, &|_| false));
        let typed = self.typed_point(snapped.map(|it| it.at));
        let next = typed.or(snapped.map(|it| it.at));
        let is_on = |point: Option<&DVec2>| {
            let is_near = |at: DVec2| {
                point.is_some_and(|point| point.distance(at) < canvas.pick_radius() / 2.0)
            };
            typed.is_none() && canvas.pointer().into_iter().chain(next).any(is_near)
        };
        let loops = self.points.len() > 2 && is_on(self.points.first());
        let closes = loops || is_on(self.points.last());
        let (clicked, entered) =
            (canvas.response.clicked(), !self.is_empty() && canvas.pressed(Key::Enter));

        if entered && typed.is_none() && !std::mem::take(&mut self.typed).is_empty() {
            return Err("Type a length in metres, and after < an angle from east: 80<45.");
        }
        if clicked && closes || entered && typed.is_none() {
            if clicked && loops && figure == Figure::Line {
                self.points.push(self.points[0]);
            }
            return self.finish(figure).map(Step::Finished);
        }
        if clicked || entered {
            self.points.extend(next);
            self.typed.clear();
            return Ok(Step::Drawing(self.points.clone()));
        }
        self.points.iter().for_each(|&point| canvas.pen.handle(point));
        if let Some(next) = next {
            self.annotate(canvas, next, snapped.and_then(|it| it.to).filter(|_| typed.is_none()));
        }
        Ok(Step::Drawing(self.points.iter().copied().chain(next.filter(|_| !closes)).collect()))
    }

    fn finish(&mut self, figure: Figure) -> Result<Vec<DVec2>, &'static str> {
        match (figure, self.points.len()) {
            (Figure::Line, ..2) => Err("A line needs at least two points."),
            (Figure::Ring, ..3) => Err("An outline needs at least three corners."),
            _ => Ok(std::mem::take(self).points),
        }
    }

    fn read_digits(&mut self, canvas: &Canvas) {
        if !canvas.has_keys || self.is_empty() {
            return;
        }
        canvas.response.ctx.input(|input| {
            for event in &input.events {
                let Event::Text(text) = event else { continue };
                self.typed.extend(text.chars().filter_map(|letter| match letter {
                    '0'..='9' | '.' | '-' | '<' => Some(letter),
                    ',' => Some('.'),
                    ' ' => Some('<'),
                    _ => None,
                }));
            }
        });
    }

    /// The point given by the typed length and angle. A missing part is taken from the pointer.
    fn typed_point(&self, pointer: Option<DVec2>) -> Option<DVec2> {
        let last = *self.points.last().filter(|_| !self.typed.is_empty())?;
        let pointed = pointer.map_or(DVec2::X, |pointer| pointer - last);
        let (length, angle) = self.typed.split_once('<').unwrap_or((&self.typed, ""));
        let number = |text: &str, otherwise: f64| {
            if text.is_empty() { Some(otherwise) } else { text.parse().ok() }
        };
        let length = number(length, pointed.length())?;
        let angle = number(angle, pointed.to_angle().to_degrees())?;
        let point = to_millimetre(last + DVec2::from_angle(angle.to_radians()) * length);
        (point != last && point.abs().max_element() < MAX_COORDINATE / 2.0).then_some(point)
    }

    fn annotate(&self, canvas: &Canvas, next: DVec2, snapped_to: Option<&str>) {
        canvas.pen.dot(next, if snapped_to.is_some() { 5.0 } else { 3.0 }, ACCENT);
        let leg = self.points.last().map(|&last| next - last).map(|leg| {
            format!(
                "{:.1} m  {:.0}°",
                leg.length(),
                leg.to_angle().to_degrees().round().rem_euclid(360.0)
            )
        });
        let typed = (!self.typed.is_empty()).then(|| format!("{}_", self.typed));
        let parts: Vec<String> =
            [typed, leg, snapped_to.map(str::to_owned)].into_iter().flatten().collect();
        if !parts.is_empty() {
            canvas.pen.tag(next, parts.join("  ·  "));
        }
    }

    /// Sketches an outline, and returns it when it is finished.
    pub(super) fn outline(
        &mut self,
        canvas: &Canvas,
    ) -> Result<Option<flaneur_geom::Polygon>, &'static str> {
        Ok(match self.update(canvas, Figure::Ring, SnapTarget::Outlines)? {
            Step::Finished(corners) => Some(flaneur_geom::Polygon::new(corners)),
            Step::Drawing(corners) => {
                canvas.pen.line(&shape::closed(&corners), 2.0, ACCENT);
                None
            }
        })
    }
}

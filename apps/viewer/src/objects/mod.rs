//! The tools that drop, throw and remove physics objects, locally or in a shared city.

mod physics_thread;
mod props;

use std::path::Path;

use egui::{Key, Modifiers};
use flaneur_physics::{Form, LooseObject, LooseObjectId, Shape};
use glam::{DVec3, Quat};

use crate::Viewer;
use crate::pointing::Ray;
pub(crate) use physics_thread::PhysicsThread;
pub(crate) use props::ObjectMeshes;

/// How far above the clicked point an object is released, in metres.
const DROP_M: f64 = 1.5;
/// How far in front of the eye a thrown object starts, in metres.
const REACH_M: f64 = 2.0;
/// The speed of a throw, in m/s.
const THROW_M_S: f64 = 25.0;

#[derive(Clone, PartialEq)]
enum Tool {
    Drop(Shape),
    Remove,
}

/// A command for one object.
#[derive(Clone)]
pub(crate) enum ObjectCommand {
    Put(LooseObject),
    Remove(LooseObjectId),
}

pub(crate) struct Objects {
    /// The objects as they are drawn in this frame.
    pub shown: Vec<LooseObject>,
    tool: Option<Tool>,
    scale: f32,
    /// The rotation about the vertical, in degrees. At zero the object lies across the line of
    /// sight.
    turn_deg: f32,
    /// The path of a mesh, while it is being typed.
    typed: Option<String>,
    /// The commands that undo this user's own commands, latest last.
    undo_stack: Vec<ObjectCommand>,
    created_count: u64,
}

impl Default for Objects {
    fn default() -> Self {
        let (shown, tool, turn_deg, typed, undo_stack, created_count) = Default::default();
        Self { shown, tool, scale: 1.0, turn_deg, typed, undo_stack, created_count }
    }
}

impl Objects {
    pub fn has_tool(&self) -> bool {
        self.tool.is_some()
    }

    pub fn deselect_tool(&mut self) {
        self.tool = None;
    }

    pub fn hint(&self) -> Option<&'static str> {
        Some(match self.tool.as_ref()? {
            Tool::Drop(_) => {
                "Click to drop one · Shift and click to throw it · Ctrl+Z to undo · Esc to leave the tool"
            }
            Tool::Remove => {
                "Click an object to take it away · Ctrl+Z to undo · Esc to leave the tool"
            }
        })
    }
}

impl Viewer {
    /// The physics objects of the last frame.
    pub fn objects(&self) -> &[LooseObject] {
        &self.objects.shown
    }

    /// Releases an object, as a click with a tool does. It replaces any object with the same id.
    pub fn drop_object(&mut self, object: LooseObject) {
        match object.validate(self.city.extent()) {
            Ok(()) => {
                self.objects.undo_stack.push(ObjectCommand::Remove(object.id));
                self.send_command(ObjectCommand::Put(object));
            }
            Err(fault) => self.notice = Some(format!("Not dropped: {fault}")),
        }
    }

    /// Advances the local physics by `seconds`.
    pub(crate) fn advance_objects(&mut self, context: &egui::Context, seconds: f64) {
        let refusal = self.physics.advance(seconds, &mut self.objects.shown);
        self.notice = refusal.or(self.notice.take());
        if self.physics.is_in_use() {
            context.request_repaint_after_secs(
                if self.objects.shown.iter().all(|it| it.is_resting) { 0.1 } else { 0.0 },
            );
        }
    }

    fn send_command(&mut self, send_command: ObjectCommand) {
        match (&self.session, send_command) {
            (Some(session), ObjectCommand::Put(object)) => session.client.put(object),
            (Some(session), ObjectCommand::Remove(id)) => session.client.remove(id),
            (None, command) => self.physics.send_command(command),
        }
    }

    pub(crate) fn may_edit_objects(&self) -> bool {
        self.session.as_ref().is_none_or(|session| session.client.may_edit())
    }

    pub(crate) fn object_menu(&mut self, ui: &mut egui::Ui) {
        ui.weak("Choose one, then click to drop it");
        let objects = &mut self.objects;
        let own = objects.tool.clone().filter(|tool| matches!(tool, Tool::Drop(Shape::Mesh(_))));
        let shapes = [Shape::Box, Shape::Ball, Shape::Barrier, Shape::Stall];
        for tool in shapes.map(Tool::Drop).into_iter().chain(own).chain([Tool::Remove]) {
            let name = if let Tool::Drop(shape) = &tool { shape.name() } else { "Remove" };
            let is_held = objects.tool.as_ref() == Some(&tool);
            if ui.selectable_label(is_held, name).clicked() {
                (objects.tool, objects.scale, self.notice) =
                    ((!is_held).then_some(tool), 1.0, None);
                ui.close();
            }
        }
        self.mesh_chooser(ui);
        if let Some(Tool::Drop(shape)) = &self.objects.tool {
            let mut metres = 2.0 * shape.half_size().max_element() * self.objects.scale;
            let size = egui::DragValue::new(&mut metres)
                .range(LooseObject::SIZES)
                .speed(0.02)
                .max_decimals(2);
            if ui.add(size.prefix("Size ").suffix(" m")).on_hover_text("Its longest side").changed()
            {
                self.objects.scale = metres / (2.0 * shape.half_size().max_element());
            }
            let turn = egui::DragValue::new(&mut self.objects.turn_deg).range(-180.0..=180.0);
            ui.add(turn.prefix("Turn ").suffix("°"))
                .on_hover_text("How far it is turned from lying across your view");
        }
        if ui.add_enabled(!self.objects.undo_stack.is_empty(), egui::Button::new("Undo")).clicked()
        {
            self.undo_object();
        }
    }

    /// Handles the keys of the tools, and a mesh that is dropped on the window.
    pub(crate) fn handle_object_input(&mut self, context: &egui::Context) {
        let is_free = !context.egui_wants_keyboard_input();
        let typed =
            |modifiers, key| is_free && context.input_mut(|it| it.consume_key(modifiers, key));
        self.objects.tool.take_if(|_| typed(Modifiers::NONE, Key::Escape));
        if typed(Modifiers::COMMAND, Key::Z) {
            self.undo_object();
        }
        let is_mesh = |path: &Path| flaneur_file::has_extension(path, &["glb", "gltf", "obj"]);
        if let Some(file) =
            context.input_mut(|it| it.raw.dropped_files.pop_if(|file| is_mesh(file.path())))
        {
            self.take_mesh(file.path());
        }
    }

    fn undo_object(&mut self) {
        self.objects.undo_stack.pop().into_iter().for_each(|command| self.send_command(command));
    }

    fn mesh_chooser(&mut self, ui: &mut egui::Ui) {
        if ui.selectable_label(self.objects.typed.is_some(), "Your own mesh…").clicked() {
            self.objects.typed = self.objects.typed.is_none().then(String::new);
        }
        let Some(typed) = &mut self.objects.typed else { return };
        let field =
            ui.add(egui::TextEdit::singleline(typed).hint_text("path of a .glb, .gltf or .obj"));
        if field.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter)) {
            let path = Path::new(typed.trim()).to_owned();
            self.take_mesh(&path);
            ui.close();
        } else if typed.is_empty() && !field.lost_focus() {
            field.request_focus();
        }
    }

    /// Makes a mesh the object that is dropped next.
    fn take_mesh(&mut self, path: &Path) {
        match Form::read(path) {
            Ok(form) => {
                let shape = Shape::Mesh(form.into());
                let size = 2.0 * shape.half_size().max_element();
                // A mesh that is not in metres is scaled to a usable size.
                self.objects.scale =
                    if LooseObject::SIZES.contains(&size) { 1.0 } else { 2.0 / size };
                (self.objects.tool, self.objects.typed, self.notice) =
                    (Some(Tool::Drop(shape)), None, None);
            }
            Err(fault) => self.notice = Some(fault.to_string()),
        }
    }

    /// Applies the active tool along a ray. `ground` is where the ray hits the city.
    pub(crate) fn use_tool(
        &mut self,
        Ray { from, direction }: Ray,
        ground: Option<DVec3>,
        throws: bool,
    ) {
        let limit = ground.map_or(f64::INFINITY, |point| point.distance(from));
        let hits = self.objects.shown.iter().filter_map(|it| Some((it.cast(from, direction)?, it)));
        let first = hits.filter(|hit| hit.0 < limit).min_by(|a, b| a.0.total_cmp(&b.0));
        let shape = match (&self.objects.tool, first) {
            (Some(Tool::Drop(shape)), _) => shape.clone(),
            (Some(Tool::Remove), Some((_, object))) => {
                let id = object.id;
                self.objects.undo_stack.push(ObjectCommand::Put(object.clone()));
                return self.send_command(ObjectCommand::Remove(id));
            }
            _ => return,
        };
        // An object dropped on another is centred over it, so that the stack stands.
        let under = first.map(|(distance, it)| {
            it.position.with_z(
                (from + direction * distance).z.max(it.position.z + f64::from(it.half_size().z)),
            )
        });
        self.objects.created_count += 1;
        let id = self
            .session
            .as_ref()
            .map_or(LooseObjectId(self.objects.created_count), |it| it.client.new_id());
        let mut object = LooseObject::new(id, shape, from);
        object.scale = self.objects.scale;
        let across = direction.truncate().perp().to_angle() as f32;
        object.rotation = Quat::from_rotation_z(across + self.objects.turn_deg.to_radians());
        match under.or(ground) {
            _ if throws => {
                object.position += direction * (REACH_M + f64::from(object.half_size().length()));
                object.velocity = (direction * THROW_M_S).as_vec3();
            }
            Some(point) => {
                object.position = point + DVec3::Z * (DROP_M + f64::from(object.half_size().z))
            }
            None => return,
        }
        self.drop_object(object);
    }
}

//! The state that every panel works on: the document, the selection, the map and the tools.

mod commands;

use std::sync::Arc;

use flaneur_city::City;
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{Edit, Element, ElementId, Plan, Problem};

use crate::document::Document;
use crate::map::Map;
use crate::notice::Notice;
use crate::task::Derived;
use crate::tools::{Selection, Snapping, ToolKind, Tools};

pub(crate) struct Workspace {
    pub document: Document,
    pub selection: Selection,
    pub map: Map,
    /// Whether the next frame zooms the map to the whole plan.
    pub needs_fitting: bool,
    pub tools: Tools,
    pub snapping: Snapping,
    /// What importers could not carry over into the plan.
    pub import_problems: Vec<Problem>,
    pub notice: Notice,
    clashes: Derived<Arc<City>, Vec<Problem>>,
    /// The last copy, as text and as a plan.
    clipboard: Option<(String, Plan)>,
}

impl Workspace {
    pub fn new(document: Document) -> Self {
        Self {
            document,
            selection: Selection::default(),
            map: Map::default(),
            needs_fitting: true,
            tools: Tools::default(),
            snapping: Snapping::default(),
            import_problems: Vec::new(),
            notice: Notice::default(),
            clashes: Derived::default(),
            clipboard: None,
        }
    }

    /// Opens another document. The tools' settings and the clipboard are kept.
    pub fn replace_document(&mut self, document: Document) {
        self.select([]);
        self.map.clear();
        self.clashes = Derived::default();
        (self.document, self.import_problems, self.needs_fitting) = (document, Vec::new(), true);
    }

    /// The selected elements of type `T`.
    pub fn selected<'a, T: 'a>(&'a self) -> impl Iterator<Item = (ElementId, &'a T)>
    where
        &'a T: TryFrom<&'a Element>,
    {
        let plan = self.document.plan();
        self.selection.iter().filter_map(move |&id| Some((id, plan.get(id)?.try_into().ok()?)))
    }

    pub fn select_tool(&mut self, tool: ToolKind) {
        if self.tools.kind != tool {
            while self.tools.active().cancel() {}
            self.tools.kind = tool;
            self.selection.clear();
            self.notice.clear();
        }
    }

    pub fn select(&mut self, ids: impl IntoIterator<Item = ElementId>) {
        self.select_tool(ToolKind::Select);
        self.selection = ids.into_iter().collect();
    }

    pub fn selection_bounds(&self) -> Option<Bounds> {
        let elements = self.selection.iter().filter_map(|&id| self.document.plan().get(id));
        Bounds::of(elements.flat_map(|element| element.points()))
    }

    pub fn move_selection(&mut self, to: impl Fn(DVec2) -> DVec2) {
        self.change_selection(|element| element.move_points(&to));
    }

    fn change_selection(&mut self, change: impl Fn(&mut Element)) {
        let changed = |&id: &ElementId| {
            let mut element = self.document.plan().get(id)?.clone();
            change(&mut element);
            Some((id, element))
        };
        self.replace_all(self.selection.iter().filter_map(changed).collect());
    }

    /// Replaces elements as one undo step. If any is invalid, it changes nothing and shows why.
    pub fn replace_all(&mut self, mut elements: Vec<(ElementId, Element)>) {
        let plan = self.document.plan();
        elements.retain(|(id, element)| plan.get(*id) != Some(element));
        if let Err(cause) = elements.iter().try_for_each(|(_, element)| element.validate()) {
            return self.notice.warn(format!("Not changed: {cause}."));
        }
        let edit =
            elements.into_iter().map(|(id, element)| Edit::replace(plan, id, element)).collect();
        self.document.apply(edit);
    }

    /// The problems of each step from the map to the city, with that step's title.
    pub fn problems_by_step(&self) -> [(&'static str, &[Problem]); 3] {
        let built = self.map.rebuilder.latest().map(|city| city.problems());
        [
            ("Clashes", self.clashes.value.as_deref().unwrap_or_default()),
            ("Building the city", built.unwrap_or_default()),
            ("Reading the map", &self.import_problems),
        ]
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.problems_by_step().into_iter().flat_map(|it| it.1)
    }

    /// Looks for clashes in the background, once the city is up to date.
    pub fn find_clashes(&mut self, context: &egui::Context) {
        match self.map.rebuilder.current(&self.document) {
            // An unreadable mesh is reported by the 3D pane and by export, not here.
            Some(city) => self.clashes.update(context, Arc::clone(city), Arc::ptr_eq, |city| {
                flaneur_mesh::collision::clashes(&city).unwrap_or_default()
            }),
            None => self.clashes.receive(),
        }
    }
}

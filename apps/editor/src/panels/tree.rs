//! The town's hierarchy, and the search by name.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::Ui;
use flaneur_city::{City, Hierarchy, SpaceId};
use flaneur_edit::shape;
use flaneur_geom::Bounds;
use flaneur_plan::ElementId;

use crate::task::Derived;
use crate::widgets::{folded, search_field, variant_name};
use crate::workspace::Workspace;

const INDENT: f32 = 12.0;

#[derive(Default)]
pub(crate) struct Tree {
    /// The next frame puts the cursor in the search field.
    pub wants_focus: bool,
    query: String,
    /// The query and revision that `found` answers.
    searched: Option<(String, u64)>,
    found: Vec<Row>,
    /// The latest city whose hierarchy has been computed.
    city: Derived<Arc<City>, Arc<City>>,
    /// The paths of the spaces that the user has folded or unfolded. Paths outlast a rebuild, and
    /// ids do not.
    open: BTreeSet<String>,
}

#[derive(Clone)]
struct Row {
    depth: usize,
    name: String,
    kind: String,
    /// The row's space, and its path.
    space: Option<(SpaceId, String)>,
    elements: Vec<ElementId>,
}

pub(super) fn show(workspace: &mut Workspace, ui: &mut Ui, tree: &mut Tree) {
    let field = search_field(ui, &mut tree.query, "Search by name");
    if std::mem::take(&mut tree.wants_focus) {
        field.request_focus();
    }
    if let Some(city) = workspace.map.rebuilder.latest() {
        tree.city.update(ui.ctx(), Arc::clone(city), Arc::ptr_eq, |city| {
            city.hierarchy();
            city
        });
    }
    let city = tree.city.value.clone();
    let mut rows = Vec::new();
    if !tree.query.trim().is_empty() {
        tree.search(&workspace.document);
        rows.clone_from(&tree.found);
        ui.weak(format!("{} found", rows.len()));
    } else if let Some(city) = &city {
        tree.unfold(city, Hierarchy::TOWN, "", 0, &mut rows);
    }
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    let mut chosen = rows.first().filter(|_| entered);
    let height = ui.spacing().interact_size.y;
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        height,
        rows.len(),
        |ui, range| {
            for row in &rows[range] {
                if ui.horizontal(|ui| tree.row(ui, row)).inner {
                    chosen = Some(row);
                }
            }
        },
    );
    if let Some(row) = chosen {
        workspace.select(row.elements.iter().copied());
        let of_space =
            row.space.as_ref().zip(city).and_then(|((id, _), city)| bounds_of(&city, *id));
        of_space
            .or(workspace.selection_bounds())
            .into_iter()
            .for_each(|it| workspace.map.viewport.fly_to(it));
    }
}

impl Tree {
    /// Updates the search results. Elements with the same name and type, such as the pieces of a
    /// street, share a row.
    fn search(&mut self, document: &crate::document::Document) {
        let query = self.query.trim().to_lowercase();
        let key = Some((query.clone(), document.revision()));
        if std::mem::replace(&mut self.searched, key.clone()) == key {
            return;
        }
        let words = folded(&query);
        let mut groups = std::collections::BTreeMap::<_, Vec<ElementId>>::new();
        for (id, element) in document.plan().elements() {
            let by_name =
                element.name().filter(|name| !words.is_empty() && folded(name).contains(&words));
            let by_source =
                element.provenance().source.as_deref().filter(|&source| source == query);
            if let Some(name) = by_name.or(by_source) {
                let is_later = !folded(name).starts_with(&words);
                groups.entry((is_later, name, shape::type_name(element))).or_default().push(id);
            }
        }
        let row = |((_, name, kind), elements): ((bool, &str, &str), _)| Row {
            depth: 0,
            name: name.into(),
            kind: kind.into(),
            space: None,
            elements,
        };
        self.found = groups.into_iter().map(row).collect();
    }

    fn unfold(&self, city: &City, id: SpaceId, above: &str, depth: usize, rows: &mut Vec<Row>) {
        let space = &city.hierarchy()[id];
        let key = format!("{above}/{:?} {}", space.kind, space.name);
        let is_open = self.open.contains(&key) != (depth == 0);
        let (name, kind, elements) =
            (space.name.clone(), variant_name(space.kind), space.drawn.into_iter().collect());
        rows.push(Row { depth, name, kind, space: Some((id, key.clone())), elements });
        if !is_open {
            return;
        }
        space.children.iter().for_each(|&child| self.unfold(city, child, &key, depth + 1, rows));
        let members: BTreeSet<ElementId> =
            space.regions.iter().filter_map(|&it| city[it].element).collect();
        for (id, element) in members.into_iter().filter_map(|id| Some((id, city.plan().get(id)?))) {
            let name = element
                .name()
                .map_or_else(|| format!("{} {id}", shape::type_name(element)), str::to_owned);
            rows.push(Row {
                depth: depth + 1,
                name,
                kind: String::new(),
                space: None,
                elements: vec![id],
            });
        }
    }

    /// Shows a row, and returns whether its name was clicked.
    fn row(&mut self, ui: &mut Ui, row: &Row) -> bool {
        ui.add_space(row.depth as f32 * INDENT);
        if let Some((_, key)) = &row.space {
            let is_open = self.open.contains(key) != (row.depth == 0);
            let (_, fold) = ui.allocate_exact_size(egui::Vec2::splat(INDENT), egui::Sense::click());
            fold.widget_info(|| {
                egui::WidgetInfo::labeled(
                    egui::Role::Button,
                    true,
                    if is_open { "Fold" } else { "Unfold" },
                )
            });
            egui::collapsing_header::paint_default_icon(ui, f32::from(is_open), &fold);
            if fold.clicked() && !self.open.remove(key) {
                self.open.insert(key.clone());
            }
        }
        let sides = egui::Sides::new().shrink_left().truncate();
        let name =
            |ui: &mut Ui| ui.add(egui::Button::new(&row.name).frame(false).truncate()).clicked();
        sides.show(ui, name, |ui| ui.weak(&row.kind)).0
    }
}

fn bounds_of(city: &City, id: SpaceId) -> Option<Bounds> {
    let space = &city.hierarchy()[id];
    let own = space.regions.iter().map(|&region| city[region].polygon.bounds());
    own.chain(space.children.iter().filter_map(|&child| bounds_of(city, child)))
        .reduce(Bounds::union)
}

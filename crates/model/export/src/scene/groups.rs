//! Decides which node each piece of the city goes into, and gives that node its name and its pivot.

use std::collections::BTreeMap;

use flaneur_asset::{Node, Placement};
use flaneur_city::{BuildingId, City, JunctionId, Link, Owner, RegionId};
use flaneur_mesh::{Layer, Piece, Subject};
use flaneur_plan::ElementId;
use glam::{DVec2, DVec3};
use serde_json::{Value, json};

use super::names::{PositionNames, position_name};
use super::{Grouping, SceneOptions};
use crate::geojson::snake_case_name;

/// Pivots are rounded to multiples of this, in metres, so that a vertex that two nodes share stays
/// at exactly one place.
const PIVOT_STEP: f64 = 1.0 / 1024.0;

/// The things that are fused into one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    /// All of a class.
    Whole(&'static str),
    /// All of a class in the tile of the given column and row.
    Tile(&'static str, [i64; 2]),
    Building(BuildingId),
    Road(ElementId),
    Junction(JunctionId),
}

impl Group {
    /// The name of the node that holds all of its kind, if there is one.
    pub fn parent(self) -> Option<&'static str> {
        match self {
            Self::Whole(_) => None,
            Self::Tile(class, _) => Some(class),
            Self::Building(_) => Some("buildings"),
            Self::Road(_) => Some("roads"),
            Self::Junction(_) => Some("junctions"),
        }
    }
}

pub(super) struct Groups<'a> {
    city: &'a City,
    options: &'a SceneOptions,
    /// The longest link of each road.
    roads: BTreeMap<ElementId, &'a Link>,
}

/// The region round the foot of a tree or a bench. Any other region is its own host.
pub(super) fn host(city: &City, region: RegionId) -> RegionId {
    let is_foot = |id: RegionId| matches!(city[id].owner, Owner::Object(_));
    if !is_foot(region) {
        return region;
    }
    let borders = city.borders_of(region).iter().map(|&it| &city[it]);
    let round =
        borders.filter_map(|it| Some((it.beyond(region).filter(|&it| !is_foot(it))?, it.length())));
    round.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(region, |it| it.0)
}

impl<'a> Groups<'a> {
    pub fn new(city: &'a City, options: &'a SceneOptions) -> Self {
        let mut links: Vec<&Link> = city.links().iter().collect();
        links.sort_by(|a, b| a.skeleton.length().total_cmp(&b.skeleton.length()));
        Self { city, options, roads: links.into_iter().map(|link| (link.road, link)).collect() }
    }

    /// The group of a class in the tile that a point lies in.
    pub fn tile(&self, class: &'static str, point: DVec2) -> Group {
        Group::Tile(class, (point / self.options.tile_size).floor().as_i64vec2().to_array())
    }

    /// The group of a class at a point, where things are not grouped by object.
    pub fn of_class(&self, class: &'static str, point: DVec2) -> Group {
        match self.options.grouping {
            Grouping::Merged => Group::Whole("city"),
            Grouping::Class => Group::Whole(class),
            Grouping::Tile | Grouping::Object => self.tile(class, point),
        }
    }

    pub fn of_piece(&self, piece: &Piece) -> Group {
        let city = self.city;
        let region = match piece.subject {
            _ if self.options.grouping != Grouping::Object => None,
            Subject::Building(id) => return Group::Building(id),
            Subject::Surface(id) | Subject::Fittings(id) => Some(host(city, id)),
            Subject::Fixture => None,
        };
        let object = match region.map(|it| city[it].owner) {
            Some(Owner::Lane(lane)) => Some(Group::Road(city[lane.link].road)),
            Some(Owner::Junction(junction)) => Some(Group::Junction(junction)),
            Some(Owner::Crossing(id)) => {
                city[id].crosses.first().map(|it| Group::Road(city[it.0].road))
            }
            _ => None,
        };
        let is_terrain = region.is_some() && piece.layer != Layer::Structures;
        object.unwrap_or_else(|| {
            self.of_class(if is_terrain { "terrain" } else { piece.layer.name() }, piece.anchor)
        })
    }

    /// The origin of a group's mesh. That of a building, a road or a junction is at its base.
    pub fn pivot(&self, group: Group) -> DVec3 {
        let city = self.city;
        let exact = match group {
            Group::Whole(_) => DVec3::ZERO,
            Group::Tile(_, cell) => {
                ((DVec2::from(cell.map(|it| it as f64)) + 0.5) * self.options.tile_size).extend(0.0)
            }
            Group::Building(id) => city[id].building.outline.centroid().extend(city[id].base),
            Group::Road(road) => {
                let link = self.roads[&road];
                let middle = link.skeleton.length() / 2.0;
                link.skeleton.point_at(middle).extend(city.link_height(link, middle))
            }
            Group::Junction(id) => city[id].at.extend(city.height_on(city[id].level, city[id].at)),
        };
        (exact / PIVOT_STEP).round() * PIVOT_STEP
    }

    /// A group's node, without its mesh.
    pub fn node(&self, group: Group, names: &mut PositionNames) -> Node {
        let (city, pivot) = (self.city, self.pivot(group));
        let of_element = |kind: &str, id: ElementId, purpose: String| {
            let (name, source) =
                city.plan().get(id).map(|it| (it.name(), &it.provenance().source)).unzip();
            (
                format!("{kind}_{id}"),
                json!({ "id": id.to_string(), "name": name, "use": purpose, "source": source }),
            )
        };
        let (name, mut extras) = match group {
            Group::Whole(class) => (class.to_owned(), Value::Null),
            Group::Tile(class, cell) => (position_name(class, cell), Value::Null),
            Group::Building(id) => of_element(
                "building",
                city[id].element,
                snake_case_name(city[id].building.function),
            ),
            Group::Road(road) => of_element("road", road, snake_case_name(self.roads[&road].class)),
            Group::Junction(id) => (names.name("junction", pivot), self.junction_extras(id)),
        };
        extras.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
        let mut node = Node::group(name, Vec::new()).placed(Placement::at(pivot));
        node.extras = extras;
        node
    }

    /// A junction has the names and the sources of the roads that meet there.
    fn junction_extras(&self, id: JunctionId) -> Value {
        let (city, junction) = (self.city, &self.city[id]);
        let listed = |text: fn(&flaneur_plan::Element) -> Option<&str>| {
            let roads = junction.arms.iter().filter_map(|arm| city.plan().get(city[arm.link].road));
            let distinct =
                Vec::from_iter(roads.filter_map(text).collect::<std::collections::BTreeSet<_>>());
            (!distinct.is_empty()).then(|| distinct.join(" / "))
        };
        json!({
            "id": junction.key,
            "name": listed(|road| road.name()),
            "use": if junction.signalled { "signalled_junction" } else { "junction" },
            "source": listed(|road| road.provenance().source.as_deref()),
        })
    }
}

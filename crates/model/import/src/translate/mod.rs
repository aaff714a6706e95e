//! Turns tagged features into the elements of a plan.

mod access;
mod areas;
mod buildings;
mod bus_lanes;
pub(crate) mod clip;
mod cycle_lanes;
mod levels;
pub(crate) mod lines;
mod points;
mod reader;
mod restrictions;
mod roads;
mod sea;
mod section;
mod venues;

use flaneur_geom::{Bounds, DVec2, GridPoint, Polygon, overlay, polyline};
use flaneur_plan::{AreaKind, Element, Plan, Problem, Side};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::layer::{Feature, Geometry, Layer};
use crate::tags::Tags;
use access::barriers::Barrier;
pub(crate) use access::bus_routes::lift_weight_limits;
use reader::Reader;
pub(crate) use roads::highway_class;
pub(crate) use venues::states_a_use;

/// How far beyond the extent things are kept, in metres, so that a junction at the edge is whole.
const OVERHANG: f64 = 30.0;

/// Whether a line or an area with these tags can become an element.
pub(crate) fn is_wanted(tags: &Tags) -> bool {
    is_area(tags) || is_line(tags) || levels::is_lift(tags)
}

/// Whether a closed line with these tags is an area.
pub(crate) fn is_area(tags: &Tags) -> bool {
    let is_surface = roads::is_platform_or_pier(tags) && tags.value("area") != "no";
    let is_paved = areas::is_paved(tags) && (tags.has("area") || tags.has("type") || is_surface);
    let is_paved = is_paved || areas::is_hall(tags);
    buildings::is_building(tags)
        || is_paved
        || (!is_line(tags) || areas::is_fenced(tags)) && areas::is_area(tags)
}

fn is_line(tags: &Tags) -> bool {
    roads::is_way(tags)
        || areas::barrier_kind(tags).is_some()
        || areas::stream_width(tags).is_some()
        || matches!(tags.value("natural"), "coastline" | "tree_row")
}

/// The context that is shared while translating all features.
struct Context<'a> {
    /// The clipping rectangle.
    kept: Bounds,
    driving_side: Side,
    /// The tags of the points that lines may run through.
    nodes: FxHashMap<GridPoint, &'a Tags>,
    /// Those of the points that are barriers.
    barriers: FxHashMap<GridPoint, Barrier>,
    /// The points of the paths that are crossings.
    crossings: FxHashSet<GridPoint>,
}

impl Context<'_> {
    fn tags_at(&self, point: DVec2) -> Option<&Tags> {
        self.nodes.get(&GridPoint::nearest(point)).copied()
    }

    fn barrier_at(&self, point: DVec2) -> Option<&Barrier> {
        self.barriers.get(&GridPoint::nearest(point))
    }

    fn is_on_crossing(&self, point: DVec2) -> bool {
        self.crossings.contains(&GridPoint::nearest(point))
    }

    fn elements(&self, feature: &Feature) -> (Vec<Element>, Vec<Problem>) {
        let mut reader = Reader::new(feature);
        let is_near = Bounds::of(feature.geometry.points())
            .is_some_and(|bounds| bounds.intersects(self.kept));
        let mut elements = Vec::new();
        match &feature.geometry {
            _ if !is_near => {}
            Geometry::Point(at) => elements.extend(points::object(&mut reader, *at)),
            Geometry::Rings(rings) => {
                elements = self.outlined(&mut reader, overlay::even_odd(rings))
            }
            Geometry::Line(points) => {
                let is_ring = points.len() > 3 && points.first() == points.last();
                if is_ring && is_area(&feature.tags) {
                    elements =
                        self.outlined(&mut reader, vec![Polygon::new(&points[1..]).oriented()]);
                }
                if !(is_ring
                    && is_area(&feature.tags)
                    && (areas::is_paved(&feature.tags) || areas::is_hall(&feature.tags)))
                {
                    elements.extend(self.linear(&mut reader, points));
                }
            }
        }
        reader.finish(elements)
    }

    fn outlined(&self, reader: &mut Reader, polygons: Vec<Polygon>) -> Vec<Element> {
        let polygons =
            polygons.into_iter().filter(|polygon| polygon.bounds().intersects(self.kept));
        if buildings::is_building(reader.tags) {
            return polygons.filter_map(|outline| buildings::building(reader, outline)).collect();
        }
        let outlines = polygons.flat_map(|it| clip::polygon(it, self.kept));
        let mut elements: Vec<_> = outlines.filter_map(|it| areas::area(reader, it)).collect();
        let halls = elements.iter().filter_map(|it| match it {
            Element::Area(area) if area.kind == AreaKind::Hall => Some(area),
            _ => None,
        });
        let copies: Vec<_> = halls.flat_map(|hall| levels::repeat(reader, hall)).collect();
        elements.extend(copies.into_iter().map(Element::from));
        elements
    }

    fn linear(&self, reader: &mut Reader, points: &[DVec2]) -> Vec<Element> {
        let mut elements = Vec::new();
        for part in clip::line(points, self.kept) {
            elements.extend(roads::road(reader, &part, polyline::length(points), self));
            elements.extend(areas::barrier(reader, &part, self));
            elements.extend(areas::stream(reader, &part));
            elements.extend(points::tree_row(reader.tags, &part));
        }
        elements
    }
}

/// Adds what a projected layer holds to a plan, and returns the problems that lie in its extent.
pub(crate) fn translate(layer: Layer, plan: &mut Plan, extent: Bounds) -> Vec<Problem> {
    let Layer { features, restrictions, routes, mut problems, .. } = layer;
    let at_points = features.iter().filter_map(|feature| match feature.geometry {
        Geometry::Point(at) => Some((at, feature)),
        _ => None,
    });
    let at_points: Vec<(DVec2, &Feature)> = at_points.collect();
    let mut barriers = FxHashMap::default();
    for (at, feature) in &at_points {
        let mut reader = Reader::new(feature);
        barriers.extend(Barrier::read(&mut reader).map(|it| (GridPoint::nearest(*at), it)));
        problems.extend(reader.finish(Vec::new()).1);
    }
    let crossings = features
        .iter()
        .filter(|it| matches!(it.geometry, Geometry::Line(_)) && roads::is_crossing(&it.tags));
    let context = Context {
        barriers,
        crossings: crossings.flat_map(|it| it.geometry.points()).map(GridPoint::nearest).collect(),
        kept: extent.grown(OVERHANG),
        driving_side: plan.settings.driving_side,
        nodes: at_points
            .iter()
            .map(|(at, feature)| (GridPoint::nearest(*at), &feature.tags))
            .collect(),
    };
    let read: Vec<_> = features.par_iter().map(|feature| context.elements(feature)).collect();
    for (elements, faults) in read {
        elements.into_iter().for_each(|element| _ = plan.add(element));
        problems.extend(faults);
    }
    sea::add(plan, &features, context.kept);
    levels::settle(plan, &features, extent);
    access::land::restrict_inner_ways(plan, &features);
    points::add_doors(plan, &at_points);
    points::add_places(plan, &at_points, extent);
    lines::add(plan, &routes, context.kept);
    problems.extend(restrictions::add(plan, restrictions, context.kept));
    venues::add(plan, &features, extent);
    problems.retain(|problem| problem.at.is_none_or(|at| context.kept.contains(at)));
    problems
}

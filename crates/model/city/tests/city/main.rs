//! The city model, held against geometry and against the figures of Thomas and Donikian's paper.

mod heights;
mod junctions;
mod lanes;
mod levels;
mod random;
mod signals;
mod topology;

use flaneur_city::{City, RegionId, Topology};
use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{Plan, Road, RoadClass, Side};
use petgraph::graph::NodeIndex;

fn at(x: f64, y: f64) -> DVec2 {
    DVec2::new(x, y)
}

fn road(class: RoadClass, points: &[(f64, f64)]) -> Road {
    Road::new(points.iter().map(|&point| point.into()).collect(), class, Side::Right)
}

fn street(points: &[(f64, f64)]) -> Road {
    road(RoadClass::Residential, points)
}

fn rectangle(from: (f64, f64), to: (f64, f64)) -> Polygon {
    Polygon::rectangle(from.into(), to.into())
}

fn plan_of(roads: impl IntoIterator<Item = Road>) -> Plan {
    let mut plan = Plan::default();
    roads.into_iter().for_each(|road| _ = plan.add(road));
    plan
}

fn build(plan: &Plan) -> City {
    City::build(plan).expect("the plan is within every limit")
}

fn region(city: &City, x: f64, y: f64, level: i8) -> RegionId {
    city.region_at(at(x, y), level).expect("a region lies there")
}

fn are_neighbours(graph: &Topology, a: RegionId, b: RegionId) -> bool {
    graph.contains_edge(NodeIndex::new(a.index()), NodeIndex::new(b.index()))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

//! A park with a pond and paths, and the small greens that streets leave.

use std::f64::consts::TAU;

use flaneur_geom::{DVec2, Polygon, Position, Skeleton, overlay, polyline};
use flaneur_plan::{
    Area, AreaKind, BarrierKind, Element, Object, ObjectKind, Road, RoadClass, Side,
};

use super::furniture::facing;
use crate::random::Rng;

/// The path round the pond has this many points, and every other one leads to a gate.
const LOOP_POINTS: u32 = 8;
/// The distance between trees, and between benches, in metres.
const SPACING: (f64, f64) = (11.0, 22.0);
/// The room between a tree and a path, the water or the fence, in metres.
const TREE_CLEARANCE: f64 = 3.5;
const PATH_WIDTH: f64 = 3.0;

fn path(points: Vec<DVec2>) -> Road {
    let mut path = Road::new(points, RoadClass::Footway, Side::Right);
    (path.smooth, path.lanes[0].width) = (true, PATH_WIDTH);
    path
}

/// The paths, benches, lamps and trees of a park that has an outline. They are the same each time.
pub(crate) fn contents(block: &Polygon) -> Vec<Element> {
    /// A loop needs at least this distance from the park's centre to its edge, in metres.
    const LEAST_REACH: f64 = 9.0;
    let centre = Some(block.centroid())
        .filter(|&it| block.contains(it))
        .unwrap_or_else(|| block.interior_point());
    let has_room =
        block.nearest_on_outline(centre).is_some_and(|it| it.distance(centre) > LEAST_REACH);
    let mut elements =
        if has_room { furnish(block, centre, &mut Rng::new(0)) } else { Default::default() };
    elements.furniture.extend(elements.paths);
    elements.furniture.iter_mut().for_each(|element| element.move_points(|point| point));
    elements.furniture
}

/// A park with a pond and a hedge.
pub(super) fn lay_out(block: &Polygon, rng: &mut Rng) -> Vec<Element> {
    let Layout { furniture, pond, paths } = furnish(block, block.centroid(), rng);
    let mut park = Area::new(AreaKind::Park, block.clone());
    (park.name, park.fence) = (Some("Pond Park".into()), Some(BarrierKind::Hedge));
    let areas = [park, Area::new(AreaKind::Water, pond)].map(Element::from);
    furniture.into_iter().chain(areas).chain(paths).collect()
}

#[derive(Default)]
struct Layout {
    furniture: Vec<Element>,
    /// The open ground inside the loop.
    pond: Polygon,
    paths: Vec<Element>,
}

/// A loop round `centre`, with four paths to the park's edge.
fn furnish(block: &Polygon, centre: DVec2, rng: &mut Rng) -> Layout {
    let reach = block.nearest_on_outline(centre).map_or(0.0, |near| near.distance(centre));
    let outward = |step: u32| DVec2::from_angle(TAU * f64::from(step) / f64::from(LOOP_POINTS));
    let mut round: Vec<DVec2> =
        (0..LOOP_POINTS).map(|step| outward(step) * reach * rng.range(0.5..0.68)).collect();
    round.push(round[0]);
    let shore: Vec<DVec2> =
        round[1..].iter().map(|&point| centre + point * rng.range(0.45..0.8)).collect();
    let shore = Skeleton::spline(&[&shore[..], &shore[..1]].concat(), 0.05)
        .map(|(shore, _)| shore.flatten(0.0, 0.1));
    let pond = Polygon::new(shore.map(|shore| shore[1..].to_vec()).unwrap_or_default());

    let mut paths = vec![path(round.iter().map(|&point| centre + point).collect())];
    for step in (0..LOOP_POINTS).step_by(2) {
        let from = centre + round[step as usize];
        let aim =
            from + (outward(step) + outward(step).perp() * rng.range(-0.5..0.5)) * reach * 0.3;
        let gate = block.nearest_on_outline(aim).unwrap_or(aim);
        paths.push(path(vec![
            from,
            aim.lerp(from, 0.3),
            gate + (gate - aim.lerp(from, 0.3)).normalize_or_zero(),
        ]));
    }
    let axes: Vec<Skeleton> =
        paths.iter().filter_map(|path| Some(path.skeleton(|_| true)?.0)).collect();

    let mut elements = Vec::new();
    let count = axes.first().map_or(0.0, |round| round.length() / SPACING.1) as u32;
    for step in 0..count {
        let along = SPACING.1 * (f64::from(step) + 0.5);
        let at = axes[0].point(Position { along, offset: -PATH_WIDTH / 2.0 - 0.6 });
        let kind = if step % 3 == 2 { ObjectKind::Lamp } else { ObjectKind::Bench };
        if axes[1..].iter().all(|other| other.distance(at) > PATH_WIDTH) {
            elements.push(facing(kind, at, axes[0].tangent(along).perp()));
        }
    }
    let is_clear = |at: DVec2| {
        pond.distance(at) > TREE_CLEARANCE
            && axes.iter().all(|axis| axis.distance(at) > TREE_CLEARANCE + 1.0)
    };
    elements.extend(trees(block, rng).into_iter().filter(|tree| tree.points().all(is_clear)));
    Layout { furniture: elements, pond, paths: paths.into_iter().map(Element::from).collect() }
}

/// A lawn with trees, or with a statue if it is as round as a roundabout's island.
pub(super) fn green(block: &Polygon, rng: &mut Rng) -> Vec<Element> {
    let outline: f64 = polyline::ring_segments(&block.outer).map(|[a, b]| a.distance(b)).sum();
    let is_round = 2.0 * TAU * block.area() / outline.powi(2) > 0.95;
    let mut elements = if is_round {
        vec![Object::new(ObjectKind::Statue, block.centroid()).into()]
    } else {
        trees(block, rng)
    };
    elements.push(Area::new(AreaKind::Grass, block.clone()).into());
    elements
}

fn trees(block: &Polygon, rng: &mut Rng) -> Vec<Element> {
    let mut places: Vec<DVec2> = overlay::offset(block, -TREE_CLEARANCE)
        .iter()
        .flat_map(|it| rng.scatter(it, SPACING.0))
        .collect();
    places.retain(|_| rng.bernoulli(0.6));
    places.into_iter().map(|at| Object::new(ObjectKind::Tree, at).into()).collect()
}

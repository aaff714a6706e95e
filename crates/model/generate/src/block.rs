//! Fills a block with buildings along its streets.
//!
//! The outline is split at its corners into fronts, and each front into lots. A lot is the
//! quadrilateral behind its share of the front, less whatever an earlier lot has taken.

use flaneur_geom::{DVec2, Polygon, Skeleton, overlay, polyline};
use flaneur_plan::{
    Area, AreaKind, Building, BuildingFunction, Element, Lots, Object, ObjectKind, RoofShape,
};

use crate::random::Rng;

/// A turn sharper than this, in radians, is a corner of the block.
const CORNER_ANGLE: f64 = 0.45;
/// The least frontage of a building, in metres.
const MIN_FRONTAGE: f64 = 6.0;
/// A lot that keeps less than this fraction of its area is left empty.
const MIN_LOT_FRACTION: f64 = 0.4;
/// The least depth of a building, as a fraction of the usual depth.
const MIN_DEPTH_FRACTION: f64 = 0.9;
/// The smallest gap in a terrace that is built on, in m².
const SMALLEST_INFILL: f64 = 8.0;
/// The distance between the trees of a yard, in metres.
const TREE_SPACING: f64 = 13.0;
/// The clearance between a tree and any wall or street, in metres.
const TREE_CLEARANCE: f64 = 3.0;

/// The buildings, lawn and trees of a block. Only the fronts for which `is_street` holds at their
/// middle are built on.
pub(crate) fn fill_block(
    block: &Polygon,
    style: &Lots,
    is_street: impl Fn(DVec2) -> bool,
) -> Vec<Element> {
    let mut rng = Rng::new(style.seed);
    let land = overlay::offset(block, -style.setback / 2.0);
    let mut footprints: Vec<Polygon> = Vec::new();
    for (lot, middle) in lots(&block.clone().oriented(), style, &mut rng) {
        let reach = lot.bounds().grown(style.gap);
        let near = footprints.iter().filter(|other| other.bounds().intersects(reach));
        let taken: Vec<Polygon> = match style.gap {
            0.0 => near.cloned().collect(),
            gap => near.flat_map(|other| overlay::offset(other, gap / 2.0)).collect(),
        };
        let left =
            overlay::difference(&overlay::intersection(std::slice::from_ref(&lot), &land), &taken);
        // A detached house is built whole or not at all.
        let least = lot.area() * if style.gap > 0.0 { 0.995 } else { MIN_LOT_FRACTION };
        footprints.extend(
            left.into_iter()
                .filter(|part| part.area() > least && is_street(middle))
                .filter_map(tidy),
        );
    }

    if style.gap == 0.0 {
        let faces_street =
            |gap: &Polygon| block.nearest_on_outline(gap.centroid()).is_some_and(&is_street);
        let infill = gaps(block, style, &footprints);
        infill.into_iter().filter(faces_street).for_each(|gap| fill_gap(gap, &mut footprints));
    }

    let lawn = if style.gap > 0.0 {
        vec![block.clone()]
    } else {
        overlay::offset(block, -style.depth - TREE_CLEARANCE)
    };
    let mut trees = Vec::new();
    for yard in lawn.iter().flat_map(|lawn| overlay::offset(lawn, -TREE_CLEARANCE)) {
        trees.extend(rng.scatter(&yard, TREE_SPACING));
    }
    // A front garden stays open, so that its door can be reached.
    let is_clear = |tree: DVec2, house: &Polygon| {
        !house.bounds().grown(TREE_CLEARANCE).contains(tree)
            || house.distance(tree) > TREE_CLEARANCE
    };
    trees.retain(|&tree| {
        rng.bernoulli(0.45) && footprints.iter().all(|house| is_clear(tree, house))
    });

    let mut elements: Vec<Element> =
        footprints.into_iter().map(|it| building(it, style, &mut rng).into()).collect();
    elements.extend(lawn.into_iter().map(|lawn| Area::new(AreaKind::Grass, lawn).into()));
    elements.extend(trees.into_iter().map(|at| Object::new(ObjectKind::Tree, at).into()));
    elements.iter_mut().for_each(|element| element.move_points(|point| point));
    elements
}

/// The gaps that a terrace leaves along its streets, at short fronts and concave corners.
fn gaps(block: &Polygon, style: &Lots, footprints: &[Polygon]) -> Vec<Polygon> {
    let [front, back] = [0.0, style.depth * MIN_DEPTH_FRACTION]
        .map(|it| overlay::offset(block, -style.setback - it));
    let open = overlay::difference(&overlay::difference(&front, &back), footprints);
    let sizes = SMALLEST_INFILL..2.0 * style.frontage.end * style.depth;
    open.into_iter().filter_map(without_spikes).filter(|gap| sizes.contains(&gap.area())).collect()
}

/// Builds on a gap: a separate house if there is room, and otherwise a wing of its neighbour.
fn fill_gap(gap: Polygon, footprints: &mut Vec<Polygon>) {
    /// Rounding leaves a hairline between the two. Growing both by this many metres closes it.
    const SEAM: f64 = 0.02;
    let away = |house: &&mut Polygon| house.distance(gap.centroid());
    let neighbour = footprints.iter_mut().min_by(|a, b| away(a).total_cmp(&away(b)));
    if let Some(house) = neighbour.filter(|_| gap.area() < MIN_FRONTAGE * 2.0 * MIN_FRONTAGE) {
        let grown = [overlay::offset(house, SEAM), overlay::offset(&gap, SEAM)].concat();
        let joined: Vec<Polygon> =
            overlay::union(&grown).iter().flat_map(|it| overlay::offset(it, -SEAM)).collect();
        if let Ok([whole]) = <[Polygon; 1]>::try_from(joined) {
            return *house = whole;
        }
    }
    footprints.push(gap);
}

fn tidy(footprint: Polygon) -> Option<Polygon> {
    if footprint.outer.len() == 4 { Some(footprint) } else { without_spikes(footprint) }
}

/// Removes the spikes that subtracting a neighbour leaves.
fn without_spikes(footprint: Polygon) -> Option<Polygon> {
    /// Half the width of the thinnest wing that is kept, in metres.
    const THINNEST: f64 = 0.8;
    let body: Vec<Polygon> = overlay::offset(&footprint, -THINNEST)
        .iter()
        .flat_map(|it| overlay::offset(it, THINNEST))
        .collect();
    let mut body = body.into_iter().max_by(|a, b| a.area().total_cmp(&b.area()))?;
    body.outer.dedup_by(|a, b| a.distance(*b) < 0.05);
    Some(body)
}

/// Splits a ring into fronts, which run from corner to corner.
fn fronts(ring: &[DVec2]) -> Vec<Skeleton> {
    let count = ring.len();
    let at = |index: usize| ring[index % count];
    let is_corner =
        |&i: &usize| (at(i) - at(i + count - 1)).angle_to(at(i + 1) - at(i)).abs() > CORNER_ANGLE;
    let mut corners: Vec<usize> = (0..count).filter(is_corner).collect();
    if corners.is_empty() {
        corners.push(0);
    }
    corners.push(corners[0] + count);
    corners
        .windows(2)
        .filter_map(|pair| Skeleton::straight(&(pair[0]..=pair[1]).map(at).collect::<Vec<_>>()))
        .collect()
}

/// The outline of each building with the middle of its front, those on corners first.
fn lots(block: &Polygon, style: &Lots, rng: &mut Rng) -> Vec<(Polygon, DVec2)> {
    let mut lots = Vec::new();
    for front in
        block.rings().flat_map(fronts).filter(|front| front.length() > style.frontage.start)
    {
        // The first lot of a terrace loses a corner to the last lot of the previous front.
        let mut cuts = vec![0.0];
        let corner = if style.gap > 0.0 { 0.0 } else { style.depth.min(front.length() / 3.0) };
        let bend = front.tangent(0.0).angle_to(front.tangent(front.length())).abs();
        let usual = style.frontage.start.midpoint(style.frontage.end);
        let count =
            ((front.length() - corner) / usual).round().max((bend / CORNER_ANGLE).ceil()).max(1.0);
        let widths: Vec<f64> =
            (0..count as u32).map(|_| rng.range(style.frontage.clone())).collect();
        let scale = (front.length() - corner) / widths.iter().sum::<f64>();
        cuts.extend(
            (1..widths.len()).map(|lot| corner + scale * widths[..lot].iter().sum::<f64>()),
        );
        cuts.push(front.length());
        for pair in cuts.windows(2) {
            let ends = [pair[0] + style.gap / 2.0, pair[1] - style.gap / 2.0];
            let middle = pair[0].midpoint(pair[1]);
            let inward =
                |along: f64| front.tangent(if style.gap > 0.0 { middle } else { along }).perp();
            let corner = |along: f64, depth: f64| {
                front.point_at(along) + inward(along) * (style.setback + depth)
            };
            let depth = style.depth * rng.range(MIN_DEPTH_FRACTION..1.15);
            let ring = [
                corner(ends[0], 0.0),
                corner(ends[1], 0.0),
                corner(ends[1], depth),
                corner(ends[0], depth),
            ];
            if ends[1] - ends[0] > MIN_FRONTAGE && polyline::signed_area(&ring) > 0.0 {
                lots.push((pair[1] < front.length(), Polygon::new(ring), front.point_at(middle)));
            }
        }
    }
    lots.sort_by_key(|lot| lot.0);
    lots.into_iter().map(|(_, outline, middle)| (outline, middle)).collect()
}

fn building(footprint: Polygon, style: &Lots, rng: &mut Rng) -> Building {
    use {BuildingFunction::*, RoofShape::*};
    let storeys = rng.range(style.storeys.clone()).round().max(1.0);
    let (function, roof) = match style.function {
        Some(function) => (function, if function == House { Gabled } else { Flat }),
        None if style.gap > 0.0 => (House, rng.choose([Gabled, Gabled, Hipped])),
        None if rng.bernoulli(style.shops) => (Shop, rng.choose([Gabled, Gabled, Hipped, Flat])),
        None => rng.choose([
            (Apartments, Gabled),
            (Apartments, Gabled),
            (Apartments, Gabled),
            (Apartments, Hipped),
            (Office, Flat),
        ]),
    };
    let roof_height = (roof != Flat).then(|| (rng.range(2.8..4.2) * 10.0).round() / 10.0);
    let height =
        storeys * Building::STOREY_HEIGHT + roof_height.unwrap_or(0.0) + rng.range(0.2..0.9);
    let mut building = Building::new(footprint, (height * 10.0).round() / 10.0);
    (building.function, building.storeys) = (function, Some(storeys as u16));
    (building.roof, building.roof_height) = (roof, roof_height);
    building
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terrace_has_no_gap_at_a_front_too_short_for_a_lot() {
        let corners =
            [(14.0, 0.0), (90.0, 0.0), (90.0, 70.0), (0.0, 70.0), (0.0, 14.0), (9.0, 9.0)];
        let block = Polygon::new(corners.map(DVec2::from));
        let elements = fill_block(&block, &Lots::TERRACE, |_| true);
        let behind_fronts = overlay::offset(&block, -2.0).remove(0);
        for [a, b] in behind_fronts.edges() {
            let is_on = |it: &Element| matches!(it, Element::Building(it) if it.outline.distance(a.midpoint(b)) < 0.1);
            assert!(elements.iter().any(is_on), "{}", a.midpoint(b));
        }
    }

    #[test]
    fn buildings_stay_in_their_block_and_out_of_each_other() {
        let block =
            Polygon::new([(0.0, 0.0), (90.0, 5.0), (110.0, 70.0), (-10.0, 60.0)].map(DVec2::from));
        for (seed, style) in (0..10).zip([Lots::TERRACE, Lots::DETACHED].iter().cycle()) {
            let mut style = style.clone();
            style.seed = seed;
            let elements = fill_block(&block, &style, |_| true);
            let outlines: Vec<Polygon> = elements
                .iter()
                .filter_map(|it| <&Building>::try_from(it).ok())
                .map(|it| it.outline.clone())
                .collect();
            let area = |polygons: &[Polygon]| polygons.iter().map(Polygon::area).sum::<f64>();
            assert!(outlines.len() >= 6, "{} buildings", outlines.len());
            let inside = overlay::intersection(&outlines, std::slice::from_ref(&block));
            assert!((area(&outlines) - area(&inside)).abs() < 1.0);
        }
    }
}

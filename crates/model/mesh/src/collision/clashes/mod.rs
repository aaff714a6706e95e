//! Clash detection: finds elements of the plan that obstruct each other in three dimensions.
//!
//! A broad phase pairs bounding boxes, and a narrow phase tests the triangles of the remaining
//! pairs. Guessed attributes never cause a clash. If a road's width was guessed, only its middle is
//! tested, and if an object's heading was guessed, only its centre.

mod bridges;
mod bus;
mod decks;
mod fixtures;
mod roadway;
mod sidewalks;
mod walls;

use crate::Mesher;
use flaneur_asset::FileError;
use flaneur_city::City;
use flaneur_collide::{Aabb, BroadPhase};
use flaneur_geom::Bounds;
use flaneur_plan::{Attribute, ElementId, Origin, Problem};

use fixtures::Fixture;

/// Lists street furniture that is in a wall, in the roadway or in the swept path of a bus, sidewalks
/// that run under buildings, and bridges that are too low or run into a building or a tree.
/// Fails only if a mesh that the plan places cannot be read.
pub fn clashes(city: &City) -> Result<Vec<Problem>, FileError> {
    let mesher = Mesher::new(city)?;
    let (city, fixtures) = (mesher.city(), Fixture::all(&mesher));
    let mut problems = walls::clashes(city, &fixtures);
    problems.extend(roadway::clashes(city, &fixtures));
    problems.extend(bus::clashes(city, &fixtures));
    problems.extend(decks::clashes(city));
    problems.extend(sidewalks::clashes(city));
    // Report each element once.
    problems.sort_by_key(|problem| problem.element);
    problems.dedup_by_key(|problem| problem.element);
    problems.extend(bridges::clashes(city));
    Ok(problems)
}

/// Returns the sorted index pairs `[i, j]` for which box `i` of `first` overlaps box `j` of
/// `second` in plan view.
fn touching(
    first: impl Iterator<Item = Bounds>,
    second: impl Iterator<Item = Bounds>,
) -> Vec<[usize; 2]> {
    /// A margin larger than the error of rounding to `f32`, in metres.
    const MARGIN_M: f64 = 0.05;
    let flat = |bounds: Bounds| {
        let Bounds { min, max } = bounds.grown(MARGIN_M);
        Aabb { min: min.extend(0.0).as_vec3(), max: max.extend(0.0).as_vec3() }
    };
    let mut boxes: Vec<Aabb> = first.map(flat).collect();
    let count = boxes.len();
    boxes.extend(second.map(flat));
    let pairs = BroadPhase::default().pairs(&boxes).unwrap_or_default().into_iter();
    let mixed =
        pairs.map(|pair| pair.map(|it| it as usize)).filter(|&[a, b]| a < count && b >= count);
    let mut mixed: Vec<_> = mixed.map(|[a, b]| [a, b - count]).collect();
    mixed.sort_unstable();
    mixed
}

fn is_guessed(city: &City, element: ElementId, attribute: Attribute) -> bool {
    city.plan().get(element).is_some_and(|it| it.provenance().origin(attribute) == Origin::Guessed)
}

/// Returns the element's name, or else its source, or else its id.
fn name(city: &City, id: ElementId) -> String {
    let element = city.plan().get(id);
    let known = element.and_then(|it| it.name().or(it.provenance().source.as_deref()));
    known.map_or_else(|| format!("element/{id}"), str::to_owned)
}

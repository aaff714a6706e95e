//! Things that the plan puts in one another's way, in three dimensions.
//!
//! The broad phase pairs boxes, and trees decide the few pairs that are left. A map's guesses make
//! no clash: a guessed width counts only for the road's middle, and a guessed heading only for the
//! middle of the object.

mod bridges;
mod bus;
mod roadway;
mod standing;
mod walls;

use crate::Mesher;
use flaneur_asset::FileError;
use flaneur_city::City;
use flaneur_collide::{Aabb, BroadPhase};
use flaneur_geom::Bounds;
use flaneur_plan::{Attribute, ElementId, Origin, Problem};

use standing::Standing;

/// Lists furniture in walls, in the road or in the way of a turning bus, and bridges that are too
/// low. Fails only if a mesh that the plan places cannot be read.
pub fn clashes(city: &City) -> Result<Vec<Problem>, FileError> {
    let mesher = Mesher::new(city)?;
    let (city, standing) = (mesher.city(), Standing::all(&mesher));
    let mut problems = walls::clashes(city, &standing);
    problems.extend(roadway::clashes(city, &standing));
    problems.extend(bus::clashes(city, &standing));
    // One line for each thing is enough to find it by.
    problems.sort_by_key(|problem| problem.element);
    problems.dedup_by_key(|problem| problem.element);
    problems.extend(bridges::clashes(city));
    Ok(problems)
}

/// The places of each box of one list and each of the other that it touches, seen from above.
fn touching(
    first: impl Iterator<Item = Bounds>,
    second: impl Iterator<Item = Bounds>,
) -> Vec<[usize; 2]> {
    /// More than rounding to 32 bits takes off, in metres.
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

/// Its name, else its source, else its number.
fn name(city: &City, id: ElementId) -> String {
    let element = city.plan().get(id);
    let known = element.and_then(|it| it.name().or(it.provenance().source.as_deref()));
    known.map_or_else(|| format!("element/{id}"), str::to_owned)
}

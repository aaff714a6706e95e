//! Exits that overlap, or stand side by side, are one door.

use flaneur_nav::{Fixed, Mouth, Surface};

/// Jambs that are less than this many metres apart touch.
const TOUCHING: f32 = 0.1;
/// A door that lies within another, and has less than this share of its width, is a door of its own.
const NESTED: f32 = 0.6;

/// A door that some mouths make together.
pub(super) struct SharedDoor {
    /// The indices of its mouths among all mouths.
    pub mouths: Vec<usize>,
    /// In metres.
    pub width: f32,
    jambs: Option<[Fixed; 2]>,
    level: i8,
}

impl SharedDoor {
    /// The metres between its jambs.
    fn span(&self) -> f32 {
        self.jambs.map_or(0.0, |[a, b]| a.distance(b))
    }

    /// The jambs of the two together, if they stand in one line and leave no wall between them.
    fn jambs_with(&self, other: &Self) -> Option<[Fixed; 2]> {
        let ([a, b], theirs) = self.jambs.zip(other.jambs).filter(|_| self.level == other.level)?;
        let (axis, length) = a.to(b).normalize_and_length();
        let [first, second] = theirs.map(|jamb| a.to(jamb).dot(axis));
        let (low, high) = (first.min(second), first.max(second));
        let (start, end) = (low.min(0.0), high.max(length));
        let is_in_line = theirs.iter().all(|&jamb| a.to(jamb).perp_dot(axis).abs() < TOUCHING);
        let is_nested = end - start < length.max(high - low) + TOUCHING
            && length.min(high - low) < NESTED * (end - start);
        (is_in_line && low < length + TOUCHING && high > -TOUCHING && !is_nested)
            .then(|| [start, end].map(|place| a.moved(axis * place)))
    }
}

/// The doors that the mouths of all exits make.
pub(super) fn shared_doors<'a>(
    mouths: impl Iterator<Item = &'a Mouth>,
    surface: &Surface,
) -> Vec<SharedDoor> {
    let door = |(number, mouth): (usize, &Mouth)| SharedDoor {
        mouths: vec![number],
        width: mouth.width,
        jambs: mouth.jambs,
        level: surface.level(mouth.spot),
    };
    // Sweep from west to east, so that each door is compared only with those that reach as far as
    // it.
    let reach = |door: &SharedDoor| door.jambs.map(|[a, b]| [a.x.min(b.x), a.x.max(b.x)]);
    let mut all: Vec<_> = mouths.enumerate().map(door).collect();
    all.sort_by_key(reach);
    let (mut done, mut open) = (Vec::new(), Vec::<SharedDoor>::new());
    for mut door in all {
        let west = reach(&door).map(|[west, _]| west - Fixed::PER_METRE);
        done.extend(open.extract_if(.., |it| reach(it).is_none_or(|[_, east]| Some(east) < west)));
        while let Some((place, jambs)) =
            open.iter().enumerate().find_map(|(n, other)| Some((n, other.jambs_with(&door)?)))
        {
            let other = open.remove(place);
            let added = jambs[0].distance(jambs[1]) - door.span().max(other.span());
            door.width = door.width.max(other.width) + added;
            door.jambs = Some(jambs);
            door.mouths.extend(other.mouths);
        }
        open.push(door);
    }
    done.extend(open);
    done
}

//! The constants of the walking model, and how a body turns sideways.
//!
//! Units are metres and seconds. The values were fitted together to laboratory crowds;
//! `docs/explanation/walking.md` has the formulas and says what each term is for.

use flaneur_nav::{LARGEST_ON_FOOT, Wall, wall_clearance};

use crate::Walker;

/// People farther apart than this do not notice each other.
pub(crate) const SENSING_RANGE: f32 = 2.0;
/// Nor do people who are this far apart in height.
pub(crate) const STOREY: f32 = 1.5;

/// Spread: the turn away from someone close by, which fills the width of a passage.
pub(crate) const SPREAD: f32 = 2.3;
/// The distance at which the spread falls to zero.
pub(crate) const SPREAD_RANGE: f32 = 1.25;

/// Fan: in a crowd, the turn towards the side where fewer people go the same way. It widens a stream
/// before a corner or a door.
pub(crate) const FAN: f32 = 0.72;
/// The local density at which the fan begins, in persons/m². It is at full strength 1 person/m²
/// higher.
pub(crate) const FAN_DENSITY: f32 = 0.15;
/// A neighbour beside the walker counts for this share less in the fan than one straight ahead.
pub(crate) const FAN_AHEAD: f32 = 0.3;

/// Dodge: the turn away from someone oncoming who would pass too closely.
pub(crate) const DODGE: f32 = 3.6;
/// The distance of closest approach below which a walker dodges.
pub(crate) const DODGE_MISS: f32 = 0.45;
/// The lateral offset of the closest approach at which the dodge is at full strength.
pub(crate) const DODGE_SIDE: f32 = 0.2;
/// How far ahead in time the closest approach is looked for.
pub(crate) const FORESIGHT: f32 = 2.0;
/// Added to a squared relative speed, so that equal velocities cause no division by zero.
pub(crate) const IN_STEP: f32 = 0.01;

/// Side: the customary turn from anyone oncoming, which breaks the tie and forms lanes.
pub(crate) const SIDE: f32 = 0.32;

/// Counterflow, from 0 to 1, is this many times the attention that a walker pays to oncoming people.
/// One of them straight ahead at 1 m makes it 1.
pub(crate) const COUNTERFLOW_GAIN: f32 = 2.0;
/// In full counterflow, a walker who cannot go on steps to the customary side at this speed. It sorts
/// two jammed streams into lanes, which turning on the spot cannot.
pub(crate) const SIDESTEP: f32 = 0.25;

/// Overtake: the turn round someone slower ahead.
pub(crate) const OVERTAKE: f32 = 1.2;
/// The lateral offset within which a neighbour is in the way.
pub(crate) const OVERTAKE_WIDTH: f32 = 0.65;
/// The difference in speed at which the turn is at full strength.
pub(crate) const OVERTAKE_GAIN: f32 = 0.3;
/// A walker overtakes on the side that is not customary, unless the neighbour is more than this far
/// to that side.
pub(crate) const OVERTAKE_BIAS: f32 = 0.25;
/// Among this many neighbours there is no room to overtake.
pub(crate) const OVERTAKE_MAX_NEIGHBOURS: f32 = 5.0;

/// The tangent of the widest angle that avoiding people turns a walker off its course.
pub(crate) const WIDEST_SWERVE: f32 = 1.1;
/// The share of the wanted turn that is made in one step.
pub(crate) const AGILITY: f32 = 0.2;
/// Below this cosine between the heading and the wanted direction, the walker first turns at a
/// right angle. Interpolating between opposite vectors would not turn it.
pub(crate) const ABOUT_FACE: f32 = -0.95;
/// Within this distance beyond the clearance, one no longer heads straight at a wall.
pub(crate) const WALL_APPROACH: f32 = 0.25;

/// The distance between centres that a walker keeps when standing.
pub(crate) const STANDING_GAP: f32 = 0.39;
/// The time gap that a walker keeps beyond that distance.
pub(crate) const TIME_GAP: f32 = 0.53;
/// In single file the time gap is longer, since one cannot step past the heels ahead.
pub(crate) const TIME_GAP_IN_FILE: f32 = 0.76;
/// The resulting factor on the speed that a gap allows.
pub(crate) const IN_FILE: f32 = TIME_GAP / TIME_GAP_IN_FILE;
/// The factor on steps for the speed that a gap allows, and for the jam density. People keep a
/// tread free.
pub(crate) const ON_STEPS: f32 = 0.7;
/// Beside a wall the time gap is longer by up to this share. This boundary layer keeps the specific
/// flow of a narrow door from exceeding that of a wide one.
pub(crate) const WALL_FRICTION: f32 = 0.68;
/// Oncoming people slow a walker to this speed, but never stop it.
pub(crate) const SHUFFLE: f32 = 0.43;
/// The lateral offset beyond which a neighbour ahead hinders less.
pub(crate) const SHOULDERS: f32 = 0.4;
/// The speed that each metre of offset beyond that adds to the limit, in 1/s.
pub(crate) const ASIDE_RELIEF: f32 = 5.5;
/// The speed that is added for each metre by which a neighbour is more aside than ahead, in 1/s.
pub(crate) const ABREAST_RELIEF: f32 = 21.0;
/// A walker whom one person blocks keeps creeping at this speed, unless the crowd ahead is jammed.
pub(crate) const CREEP: f32 = 0.12;
/// The speed limit while heading at a right angle to the course. Without slowing for a sharp turn,
/// a walker would circle round any aim inside its turning radius.
pub(crate) const TURNING_SPEED: f32 = 0.4;
/// What the cosine of a lesser angle adds to that limit.
pub(crate) const TURNING_RELIEF: f32 = 4.0;
/// The greatest acceleration, in m/s².
pub(crate) const ACCELERATION: f32 = 1.0;

/// Local density is a sum over the neighbours, whose weight falls to zero at this distance.
pub(crate) const DENSITY_RANGE: f32 = 1.6;
/// Turns that sum into persons/m²: one over the volume of a cone of unit height.
pub(crate) const PER_AREA: f32 = 3.0 / (std::f32::consts::PI * DENSITY_RANGE * DENSITY_RANGE);
/// For the density ahead, a neighbour's weight rises by this much with the cosine of its bearing.
pub(crate) const DENSITY_AHEAD: f32 = 2.0;
/// Nobody walks on into this density ahead, in persons/m². Since the sum leaves out the walker's own
/// body, the true density is then about one person/m² higher.
pub(crate) const JAM_DENSITY: f32 = 4.6;
/// The speed that half of that density allows.
pub(crate) const JAM_SPEED: f32 = 2.2;

/// Pressure: above this local density in persons/m², a walker moves towards where there is more room.
pub(crate) const PRESSURE_DENSITY: f32 = 2.95;
/// The speed of that move for each person/m² of excess, and for each unit of lopsidedness.
pub(crate) const PRESSURE: f32 = 0.7;

/// Contact: the speed at which bodies part for each metre of overlap, in 1/s.
pub(crate) const CONTACT: f32 = 3.5;
/// The distance between centres at which two usual bodies touch.
pub(crate) const CONTACT_RANGE: f32 = 0.34;
/// The share of the contact that does not depend on the bearing. The rest makes the walker behind
/// give way more.
pub(crate) const CONTACT_EVEN: f32 = 0.6;
/// The greatest speed from contact and pressure together.
pub(crate) const HARDEST_PUSH: f32 = 0.8;

/// A walker turns sideways after being held for this many steps, by walls alone or where two cannot
/// pass.
pub(crate) const WEDGED_STEPS: u8 = 20;
/// The steps for which it then stays sideways.
pub(crate) const SIDEWAYS_STEPS: u8 = 30;
/// The wall clearance of a walker on foot who is sideways.
pub(crate) const SIDEWAYS_CLEARANCE: f32 = 0.06;
/// The radius of a walker who is sideways, less the usual radius.
pub(crate) const SIDEWAYS_EXTRA_RADIUS: f32 = -0.06;

/// The most that a wall moves a walker back to its clearance in one step. In effect there is no
/// limit.
pub(crate) const REBOUND: f32 = 1.0;

/// A walker who moves at less than this speed is held.
pub(crate) const HELD_SPEED: f32 = 0.1;

/// Two facing walls leave no room to pass if they are closer together than this.
pub(crate) const TWO_ABREAST: f32 = 0.7;
/// Two walls face each other if the cosine between their normals is less than this.
pub(crate) const FACING: f32 = -0.7;

/// A speed or a density is raised to this before anything is divided by it.
pub(crate) const TINY: f32 = 1e-3;

/// A walker who is held below this share of its speed counts as waiting.
pub(crate) const HALTED: f32 = 0.3;
/// A walker who is held below this share of its speed counts as hindered.
pub(crate) const HINDERED: f32 = 0.9;
/// The tangent of a turn too slight to count as an activity.
pub(crate) const SLIGHT: f32 = 0.02;

impl Walker {
    /// The walker's radius less the usual radius, in metres.
    #[inline]
    pub(super) fn extra_radius(&self) -> f32 {
        let upright = f32::from(self.extra_radius_cm) * 0.01;
        std::hint::select_unpredictable(self.wedged >= WEDGED_STEPS, SIDEWAYS_EXTRA_RADIUS, upright)
    }

    /// How close the walker's centre comes to a wall, in metres.
    #[inline]
    pub(super) fn clearance(&self) -> f32 {
        let radius = self.radius();
        let is_sideways = (self.wedged >= WEDGED_STEPS) & (radius <= LARGEST_ON_FOOT);
        std::hint::select_unpredictable(is_sideways, SIDEWAYS_CLEARANCE, wall_clearance(radius))
    }

    /// The most that a wall moves the walker back to its clearance in one step, in metres. A wedged
    /// walker is only kept from coming nearer, since the ground behind it may be forbidden.
    #[inline]
    pub(super) fn rebound(&self) -> f32 {
        if self.wedged >= WEDGED_STEPS { 0.0 } else { REBOUND }
    }

    /// Updates the counter that turns a held walker sideways, after a step.
    #[inline(always)]
    pub(super) fn note_wedging(
        &mut self,
        top_speed: f32,
        walls: impl Iterator<Item = Wall> + Clone,
    ) {
        let held = self.velocity.length_squared() < HELD_SPEED.powi(2)
            && (self.pace > SHUFFLE || (top_speed > 0.0 && is_single_file(walls)));
        self.wedged = match (held, self.wedged + 1 >= WEDGED_STEPS) {
            (true, true) => WEDGED_STEPS + SIDEWAYS_STEPS,
            (true, false) => self.wedged + 1,
            (false, _) => self.wedged.saturating_sub(1),
        };
    }
}

/// Whether the walls on both sides leave no room for two to pass face to face.
#[inline]
fn is_single_file(walls: impl Iterator<Item = Wall> + Clone) -> bool {
    let faces =
        |a: Wall, b: Wall| a.normal.dot(b.normal) < FACING && a.distance + b.distance < TWO_ABREAST;
    walls.clone().any(|a| walls.clone().any(|b| faces(a, b)))
}

//! The constants of the walking model, and how a body turns sideways.
//!
//! Units are metres and seconds. The values were fitted together to laboratory crowds;
//! `docs/walking.md` has the formulas and says what each term is for.

use flaneur_nav::{LARGEST_ON_FOOT, Wall, wall_clearance};

use crate::Walker;

/// People farther apart than this, or this far apart in height, do not notice each other.
pub(crate) const SENSING_RANGE: f32 = 2.0;
pub(crate) const STOREY: f32 = 1.5;

/// Spread: the turn away from someone close by, which fills the width of a passage.
pub(crate) const SPREAD: f32 = 2.3;
pub(crate) const SPREAD_RANGE: f32 = 1.25;

/// Fan: in a crowd, the turn towards the side where fewer people go the same way. It widens a stream
/// before a corner or a door.
pub(crate) const FAN: f32 = 0.72;
/// It begins at this local density in persons/m², and is at full strength one person/m² later.
pub(crate) const FAN_DENSITY: f32 = 0.15;
/// Someone straight ahead counts in full for it, and someone beside the walker less by this share.
pub(crate) const FAN_AHEAD: f32 = 0.3;

/// Dodge: the turn away from someone oncoming who would pass closer than `DODGE_MISS` within
/// `FORESIGHT` seconds. It is at full strength once they are `DODGE_SIDE` to one side.
pub(crate) const DODGE: f32 = 3.6;
pub(crate) const DODGE_MISS: f32 = 0.45;
pub(crate) const DODGE_SIDE: f32 = 0.2;
pub(crate) const FORESIGHT: f32 = 2.0;
/// Added to a squared relative speed, so that walking in step divides by no zero.
pub(crate) const IN_STEP: f32 = 0.01;

/// Side: the customary turn from anyone oncoming, which breaks the tie and forms lanes.
pub(crate) const SIDE: f32 = 0.32;

/// Counterflow, from 0 to 1, is this many times the attention that a walker pays to oncoming people.
/// One of them straight ahead at 1 m makes it 1.
pub(crate) const COUNTERFLOW_GAIN: f32 = 2.0;
/// In full counterflow, a walker who cannot go on steps to the customary side at this speed. It sorts
/// two jammed streams into lanes, which turning on the spot cannot.
pub(crate) const SIDESTEP: f32 = 0.25;

/// Overtake: the turn round someone slower ahead who is within `OVERTAKE_WIDTH` of one's line. It
/// is at full strength when they are `OVERTAKE_GAIN` slower, and goes to the side that is not the
/// customary one unless they are more than `OVERTAKE_BIAS` to that side.
pub(crate) const OVERTAKE: f32 = 1.2;
pub(crate) const OVERTAKE_WIDTH: f32 = 0.65;
pub(crate) const OVERTAKE_GAIN: f32 = 0.3;
pub(crate) const OVERTAKE_BIAS: f32 = 0.25;
/// Among this many neighbours there is no room to overtake.
pub(crate) const THRONG: f32 = 5.0;

/// The tangent of the widest angle that avoiding people takes anyone off their course.
pub(crate) const WIDEST_SWERVE: f32 = 1.1;
/// The share of the wanted turn that is made in one step.
pub(crate) const AGILITY: f32 = 0.2;
/// A heading whose cosine with the wanted one is less than this could not tell which way to turn.
pub(crate) const ABOUT_FACE: f32 = -0.95;
/// Within this distance beyond the clearance, one no longer heads straight at a wall.
pub(crate) const WALL_APPROACH: f32 = 0.25;

/// Pace: the distance kept when standing, and the time gap kept beyond it.
pub(crate) const STANDING_GAP: f32 = 0.39;
pub(crate) const TIME_GAP: f32 = 0.53;
/// In single file the gap is longer, since one cannot step past the heels ahead.
pub(crate) const TIME_GAP_IN_FILE: f32 = 0.76;
pub(crate) const IN_FILE: f32 = TIME_GAP / TIME_GAP_IN_FILE;
/// On steps it is longer too, since one keeps a tread free. The speed that a gap allows, and the
/// density of a jam, are multiplied by this.
pub(crate) const ON_STEPS: f32 = 0.7;
/// Beside a wall it is longer by up to this share. That is the boundary layer which makes a narrow
/// door pass no more for each metre than a wide one.
pub(crate) const WALL_FRICTION: f32 = 0.68;
/// Oncoming people slow one to this speed, but never stop one.
pub(crate) const SHUFFLE: f32 = 0.43;
/// Someone more than `SHOULDERS` aside, or more aside than ahead, hinders this much less a metre.
pub(crate) const SHOULDERS: f32 = 0.4;
pub(crate) const ASIDE_RELIEF: f32 = 5.5;
pub(crate) const ABREAST_RELIEF: f32 = 21.0;
/// A walker whom one person blocks keeps creeping at this speed, unless the crowd ahead is jammed.
pub(crate) const CREEP: f32 = 0.12;
/// The speed at a right angle to one's course, and what the cosine of a lesser angle adds to it.
/// Without slowing for a sharp turn, one circles round whatever lies inside the turning radius.
pub(crate) const TURNING_SPEED: f32 = 0.4;
pub(crate) const TURNING_RELIEF: f32 = 4.0;
pub(crate) const ACCELERATION: f32 = 1.0;

/// Local density is a sum over the neighbours, whose weight falls to zero at this distance.
pub(crate) const DENSITY_RANGE: f32 = 1.6;
/// Turns that sum into persons/m²: one over the volume of a cone of unit height.
pub(crate) const PER_AREA: f32 = 3.0 / (std::f32::consts::PI * DENSITY_RANGE * DENSITY_RANGE);
/// For the density ahead, a neighbour's weight rises by this much with the cosine of their bearing.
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

/// Contact: bodies closer than `CONTACT_RANGE` part, and the one behind gives way more.
pub(crate) const CONTACT: f32 = 3.5;
pub(crate) const CONTACT_RANGE: f32 = 0.34;
pub(crate) const CONTACT_EVEN: f32 = 0.6;
pub(crate) const HARDEST_PUSH: f32 = 0.8;

/// Someone who has been held for this many steps, by walls alone or where two cannot pass, turns
/// sideways. They are then slimmer by `SIDEWAYS_GIRTH`, need only `SIDEWAYS_CLEARANCE` from walls if
/// they are on foot, and stay so for `SIDEWAYS_STEPS`.
pub(crate) const WEDGED_STEPS: u8 = 20;
pub(crate) const SIDEWAYS_STEPS: u8 = 30;
pub(crate) const SIDEWAYS_CLEARANCE: f32 = 0.06;
pub(crate) const SIDEWAYS_GIRTH: f32 = -0.06;

/// A wall moves someone back to their clearance by at most this much in a step, which is any amount.
pub(crate) const REBOUND: f32 = 1.0;

/// A walker who moves at less than this speed is held.
pub(crate) const HELD_SPEED: f32 = 0.1;

/// Two walls leave no room to pass if they are nearer together than this, and their normals have a
/// lesser cosine than that.
pub(crate) const TWO_ABREAST: f32 = 0.7;
pub(crate) const FACING: f32 = -0.7;

/// A speed or a density is raised to this before anything is divided by it.
pub(crate) const TINY: f32 = 1e-3;

/// Below this share of their speed someone waits, and below the second they are hindered.
pub(crate) const HALTED: f32 = 0.3;
pub(crate) const HINDERED: f32 = 0.9;
/// The tangent of a turn too slight to count as an activity.
pub(crate) const SLIGHT: f32 = 0.02;

impl Walker {
    /// The metres by which their radius exceeds the usual one.
    #[inline]
    pub(super) fn girth(&self) -> f32 {
        let upright = f32::from(self.girth_cm) * 0.01;
        std::hint::select_unpredictable(self.wedged >= WEDGED_STEPS, SIDEWAYS_GIRTH, upright)
    }

    /// How close their middle comes to a wall.
    #[inline]
    pub(super) fn clearance(&self) -> f32 {
        let radius = self.radius();
        let is_sideways = self.wedged >= WEDGED_STEPS && radius <= LARGEST_ON_FOOT;
        if is_sideways { SIDEWAYS_CLEARANCE } else { wall_clearance(radius) }
    }

    /// The most metres by which a wall moves them back to their clearance in one step. Someone who is
    /// wedged is only kept from coming nearer, since ground that they may not enter can be behind them.
    #[inline]
    pub(super) fn rebound(&self) -> f32 {
        if self.wedged >= WEDGED_STEPS { 0.0 } else { REBOUND }
    }

    /// Counts the step that they have just taken towards turning sideways, or back.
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

//! Waiting: at a red light, in the queue for a gate or lift, inside a lift, and at a goal.

use flaneur_city::CrossingId;
use flaneur_geom::polyline;
use flaneur_nav::{ConnectorId, Control, Fixed, GroundType, Threshold};
use flaneur_plan::ConnectorKind;
use glam::Vec2;

use super::SteeringUpdate;
use super::timing::{LIGHTS_RANGE, QUEUE_RANGE};
use crate::service::{self, QueueStatus, ServiceRequest};
use crate::walker::{Flag, Ticket};
use crate::{Activity, STEP};

/// The distance between two people in a queue, in metres.
const QUEUE_SPACING: f32 = 0.6;

impl SteeringUpdate<'_> {
    /// Stops the walker short of the next threshold, unless it may pass.
    pub(super) fn react_to_threshold(&mut self) {
        let Some(threshold) = self.journey.corridor.threshold(self.walker.passed) else { return };
        let distance = threshold.offset_from(self.walker.spot.at).length();
        // The next steering update must come before the walker can get there.
        let steps = (distance - LIGHTS_RANGE / 2.0) / (self.walker.free_speed * STEP);
        self.walker.steering_timer = self.walker.steering_timer.min(steps.max(3.0) as u8);
        match threshold.control {
            Control::Lights(crossing) if distance < LIGHTS_RANGE => {
                self.react_to_lights(crossing, threshold)
            }
            Control::Connector(id) if distance < QUEUE_RANGE => {
                self.approach_connector(id, threshold)
            }
            _ => {}
        }
    }

    fn react_to_lights(&mut self, crossing: CrossingId, threshold: Threshold) {
        /// How long a walker with no laziness would wait, in seconds. Laziness shortens it in
        /// proportion.
        const LONGEST_WAIT: f32 = 30.0;
        let (now, temperament) = (self.context.now as u32, self.journey.route.temperament());
        let is_red = self.context.red.get(crossing.index()) == Some(&true);
        let since = self.journey.at_red.filter(|it| it.0 == crossing).map_or(now, |it| it.1);
        let at_red = is_red.then_some((crossing, since));
        if at_red != self.journey.at_red {
            self.journey.to_mut().at_red = at_red;
        }
        let waited = now.wrapping_sub(since) as f32 * STEP;
        let goes_anyway = temperament.laziness > temperament.caution
            && waited > LONGEST_WAIT * (1.0 - temperament.laziness);
        if is_red && !goes_anyway {
            self.wait_at(self.place_at_kerb(crossing, threshold), threshold.inward());
        }
    }

    /// A point a step back from the kerb, on the half of the crossing that oncoming people leave
    /// free.
    fn place_at_kerb(&self, crossing: CrossingId, threshold: Threshold) -> Fixed {
        /// The distance back from the kerb, in metres.
        const BACK: f32 = 0.45;
        /// The least distance from the crossing's centre line, in metres.
        const ASIDE: f32 = 0.3;
        let (navigation, here) = (self.context.navigation, self.walker.spot);
        let (surface, crossing) = (navigation.surface(), &navigation.city()[crossing]);
        let kerb = here.at.moved(threshold.offset_from(here.at));
        let point = surface.point(kerb);
        let nearest =
            polyline::segments(&crossing.line).map(|it| polyline::nearest_on_segment(it, point));
        let middle = nearest.min_by_key(|it| it.distance(point).to_bits()).unwrap_or(point);

        let (inward, side) = (threshold.inward(), self.context.side);
        let customary = -inward.perp() * side;
        let outer = if side > 0.0 { self.journey.lane } else { 1.0 - self.journey.lane };
        let wanted = ASIDE + outer * (crossing.width as f32 / 2.0 - ASIDE).max(0.0);
        let shift = wanted - (point - middle).as_vec2().dot(customary);
        let places = [shift, 0.0].map(|shift| kerb.moved(customary * shift - inward * BACK));
        let is_safe = |&place: &Fixed| {
            let ground_type = surface.advance(here, place).map(|spot| surface.ground_type(spot));
            ground_type.is_some_and(|ground_type| !ground_type.is_road())
        };
        places.into_iter().find(is_safe).unwrap_or(here.at)
    }

    fn approach_connector(&mut self, id: ConnectorId, threshold: Threshold) {
        /// The distance of the head of a queue from a gate, in metres.
        const OFF_GATE: f32 = 0.35;
        /// The distance of the head of a queue from a lift, in metres.
        const OFF_LIFT: f32 = 1.2;
        let (surface, here) = (self.context.navigation.surface(), self.walker.spot);
        let connector = &surface[id];
        let is_lift = matches!(connector.kind, ConnectorKind::Lift { .. });
        let takes_turns = is_lift || matches!(connector.kind, ConnectorKind::Gate { .. });
        let end = usize::from(threshold.inward().dot(connector.direction) < 0.0);
        let is_on_its_level = (self.walker.height - connector.heights[end]).abs() < 1.0;
        if surface.connector_at(here).is_some() || !is_on_its_level {
            self.walker.steering_timer = self.walker.steering_timer.min(service::INTERVAL as u8);
            return;
        }
        if !takes_turns {
            self.walker.ticket = Ticket::to(id);
            return;
        }
        let distance = threshold.offset_from(here.at).length();
        self.request_service(id, end, distance);
        let rank = match self.journey.queue_status {
            QueueStatus::Admitted(it, _) if it == id => return self.walker.ticket = Ticket::to(id),
            QueueStatus::Queued(it, rank) if it == id => rank,
            _ => (distance / QUEUE_SPACING) as u16,
        };
        self.walker.ticket = Ticket::NONE;

        // The queue for a lift leaves its door free for the people who come out.
        let inward = connector.direction * if end == 0 { 1.0 } else { -1.0 };
        let aside = -inward.perp() * self.context.side * connector.width / 2.0;
        let head = if is_lift { aside - inward * OFF_LIFT } else { -inward * OFF_GATE };
        let back = f32::from(rank) * QUEUE_SPACING;
        let place = connector.ends[end].moved(head - inward * back);
        if back < QUEUE_RANGE - 1.0 && surface.advance(here, place).is_some() {
            self.wait_at(place, inward);
        } else if rank > 0 && surface.advance(here, connector.ends[end].moved(head)).is_some() {
            // The walker's place in the queue is blocked, so it waits where it is.
            self.wait_at(here.at, inward);
        }
    }

    /// Keeps a walker who is in a lift there until the far door opens. Returns whether it has to
    /// stay.
    pub(super) fn ride_lift(&mut self) -> bool {
        let (surface, here) = (self.context.navigation.surface(), self.walker.spot);
        if surface.ground_type(here) != GroundType::Lift {
            return false;
        }
        let Some(id) = surface.connector_at(here) else { return false };
        let lift = self.context.services.lift(id);
        self.walker.height = lift.height(&surface[id], self.context.now);
        self.request_service(id, lift.end(), ServiceRequest::INSIDE);
        let QueueStatus::Admitted(_, number) = self.journey.queue_status else {
            self.walker.ticket = Ticket::to(id);
            return false;
        };
        self.walker.ticket = Ticket::NONE;
        let (place, facing) = lift.standing_place(&surface[id], number);
        self.wait_at(place, facing);
        true
    }

    /// Leads a walker who has been stopped or taken over in a lift or a gate out of it by its old
    /// route, since others wait for it. Returns whether it is in one.
    pub(super) fn clear_lift_or_gate(&mut self) -> bool {
        let ground_type = self.context.navigation.surface().ground_type(self.walker.spot);
        let is_inside = matches!(ground_type, GroundType::Lift | GroundType::Gate);
        is_inside && (self.ride_lift() || self.follow_route(None, true))
    }

    /// Makes a walker who is near its goal step up to it and stand there. Returns whether it is
    /// near. `remaining` is the offset to the route's destination.
    pub(super) fn stand_at_goal(&mut self, remaining: Option<Vec2>) -> bool {
        /// The walker leaves its corridor within this distance of the goal, in metres.
        const NEAR: f32 = 1.5;
        let (surface, place) =
            (self.context.navigation.surface(), self.journey.route.destination());
        let is_way_clear = || {
            self.journey.corridor.threshold(self.walker.passed).is_none()
                && surface.advance(self.walker.spot, place.at).is_some()
        };
        let is_near = self.journey.stops.is_empty()
            && remaining
                .is_some_and(|it| it == Vec2::ZERO || (it.length() < NEAR && is_way_clear()));
        if is_near {
            self.wait_at(place.at, self.walker.heading);
        }
        is_near
    }

    fn request_service(&mut self, connector: ConnectorId, end: usize, distance: f32) {
        let SteeringUpdate { walker, .. } = self;
        self.service_request =
            Some(ServiceRequest { connector, end, distance, id: walker.id, slot: walker.slot });
    }

    /// Makes the walker go to a nearby point and stand there, or as near as others allow.
    fn wait_at(&mut self, place: Fixed, facing: Vec2) {
        /// The walker stops within this distance of the point, in metres.
        const THERE: f32 = 0.15;
        /// A walker who has stopped stays so within this distance, in metres.
        const STILL_THERE: f32 = 0.45;
        /// A walker who is held up within this distance of the point stops there, in metres.
        const NEAR: f32 = 1.2;
        /// The approach speed for each metre that is left, in 1/s.
        const SLOWING: f32 = 1.5;
        /// The least approach speed, in m/s.
        const SLOWEST: f32 = 0.45;
        /// The steps between two steering updates while waiting.
        const STEERING_INTERVAL: u8 = 3;
        let walker = &mut *self.walker;
        let (distance, has_stopped) = (walker.spot.at.distance(place), walker.pace == 0.0);
        let is_held_up = walker.activity == Activity::Wait && !has_stopped && walker.pace < 0.1;
        walker.set(Flag::Waiting, true);
        walker.steering_timer = STEERING_INTERVAL;
        let reach = if has_stopped { STILL_THERE } else { THERE };
        if distance < reach || (is_held_up && distance < NEAR) {
            (walker.free_speed, walker.heading) = (0.0, facing);
        } else {
            walker.aim = place;
            walker.free_speed = self.journey.speed.min((SLOWING * distance).max(SLOWEST));
        }
    }
}

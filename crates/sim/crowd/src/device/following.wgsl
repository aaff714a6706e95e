// The steering update of `journey/following.rs`, for a walker who only has to walk on. A walker who
// needs more, such as a new leg, lights or its goal, is left to the host with `steering_timer`
// zero.

// The host steers a walker within this many metres of its goal.
const NEAR_GOAL = 2.5;
// The host steers a walker within this many metres of a threshold.
const NEAR_THRESHOLD = QUEUE_RANGE + 0.5;

struct Journey {
    waypoint: vec2i,
    // The waypoint is passed within this many metres; zero if it is the destination.
    passing_radius: f32,
    speed: f32,
    lane: f32,
    is_routine: bool,
    // The edges of the walker's exit in `ground`, if that is an area.
    first_edge: u32,
    edges: u32,
}

fn read_journey() -> Journey {
    let a = journeys(own_slot * JOURNEY_QUADS);
    let b = journeys(own_slot * JOURNEY_QUADS + 1u);
    return Journey(bitcast<vec2i>(a.xy), bitcast<f32>(a.z), bitcast<f32>(a.w), bitcast<f32>(b.x), b.y == 1u, b.z, b.w);
}

fn update_steering(before: Walker) -> Walker {
    var for_the_host = before;
    for_the_host.steering_timer = 0u;
    let journey = read_journey();
    let corridor = read_corridor();
    let here = before.spot;
    let to_waypoint = offset_to(here.at, journey.waypoint);
    let is_last_leg = journey.passing_radius == 0.0;
    var to_goal = select(vec2f(1e9), to_waypoint, is_last_leg);
    let is_on_its_level = tile_of(here.triangle).level == tile_of(corridor.end.triangle).level;
    if journey.edges > 0u {
        to_goal = offset_to_outline(here.at, journey.first_edge, journey.edges);
    }
    let passed = place_of(corridor, here.triangle, corridor.first);
    let to_threshold = select(length(offset_to_threshold(here.at)), 1e9, corridor.threshold == NONE);
    if !journey.is_routine || has(before, REPLAN_REQUESTED) || tile_of(here.triangle).connector != 0u
        || length(to_waypoint) < journey.passing_radius || length(to_goal) < NEAR_GOAL || (is_last_leg && !is_on_its_level)
        || passed == NONE || passed > corridor.threshold || to_threshold < NEAR_THRESHOLD
    {
        return for_the_host;
    }

    var it = before;
    it.flags &= ~(RESTING | SEATED | WAITING | IS_IN_FILE);
    it.passed = passed;
    it.free_speed = journey.speed;
    let stride = max(max(length(it.velocity), 0.5 * journey.speed) * STEP, 1e-6);
    var steps: f32;
    let aim = aim_in_lane(corridor, here, passed, course_of(before), journey.lane);
    if aim.is_found {
        it.aim = aim.at;
        steps = min(UPDATE_SHARE_IN_LANE * length(offset_to(here.at, aim.at)) / stride,
                    MAX_STEERING_INTERVAL_IN_THE_OPEN);
    } else {
        var goal = select(corridor.end.at, moved(here.at, to_goal), is_last_leg && journey.edges > 0u);
        if passed == corridor.count && advance(here, goal, false).triangle == NONE {
            goal = corridor.end.at;
        }
        let is_free = it.activity == FREE_WALK || before.free_speed == 0.0;
        let hindrance = select(max(1.0 - it.pace / journey.speed, 0.0), 0.0, is_free);
        let bearing = funnel(corridor, here.at, passed, SteeringParams(journey.lane, hindrance, radius_of(it)), goal);
        if !bearing.is_known {
            return for_the_host;
        }
        it.aim = moved(here.at, bearing.direction * max(bearing.holds_for, NEAREST_AIM));
        if !bearing.in_the_open && is_single_file(corridor, here.at, passed) {
            it.flags |= IS_IN_FILE;
        }
        let longest = select(
            MAX_STEERING_INTERVAL, MAX_STEERING_INTERVAL_IN_THE_OPEN, bearing.in_the_open,
        );
        steps = min(UPDATE_SHARE * bearing.holds_for / stride, longest);
        if it.activity != NEAR_ADJUSTMENT && it.activity != WAIT {
            steps = max(UNDISTURBED_FACTOR * steps, MIN_STEERING_INTERVAL);
        }
        steps = min(steps, UPDATE_SHARE * length(to_goal) / stride);
    }
    steps = min(steps, (to_threshold - LIGHTS_RANGE / 2.0) / max(journey.speed * STEP, 1e-6));
    it.steering_timer = u32(max(steps, 1.0));
    return it;
}

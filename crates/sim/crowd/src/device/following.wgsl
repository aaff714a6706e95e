// The steering update of `journey/following.rs`, for a walker who only has to walk on. A walker who
// needs more, such as a new leg, lights or its goal, is left to the host with `steering_timer`
// zero.

// The host steers a walker within this many metres of its goal.
const NEAR_END = 2.5;
// The host steers a walker within this many metres of a threshold.
const NEAR_THRESHOLD = NOTICE_LINE + 0.5;

struct Journey {
    stage: vec2i,
    // The waypoint is passed within this many metres; zero if it is the destination.
    slack: f32,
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

fn after_a_look(before: Walker) -> Walker {
    var for_the_host = before;
    for_the_host.next_look = 0u;
    let journey = read_journey();
    let corridor = read_corridor();
    let here = before.spot;
    let to_stage = offset_to(here.at, journey.stage);
    let is_last_leg = journey.slack == 0.0;
    var to_end = select(vec2f(1e9), to_stage, is_last_leg);
    let is_on_its_level = sheet_of(here.triangle).level == sheet_of(corridor.end.triangle).level;
    if journey.edges > 0u {
        to_end = offset_to_outline(here.at, journey.first_edge, journey.edges);
    }
    let passed = place_of(corridor, here.triangle, corridor.first);
    let to_threshold = select(length(offset_to_threshold(here.at)), 1e9, corridor.threshold == NONE);
    if !journey.is_routine || has(before, DOUBTING) || sheet_of(here.triangle).conveyance != 0u
        || length(to_stage) < journey.slack || length(to_end) < NEAR_END || (is_last_leg && !is_on_its_level)
        || passed == NONE || passed > corridor.threshold || to_threshold < NEAR_THRESHOLD
    {
        return for_the_host;
    }

    var it = before;
    it.flags &= ~(RESTING | SEATED | PATIENT | IS_IN_FILE);
    it.passed = passed;
    it.free_speed = journey.speed;
    let stride = max(max(length(it.velocity), 0.5 * journey.speed) * STEP, 1e-6);
    var steps: f32;
    let aim = aim_in_lane(corridor, here, passed, course_of(before), journey.lane);
    if aim.is_found {
        it.aim = aim.at;
        steps = min(TRUST_IN_LANE * length(offset_to(here.at, aim.at)) / stride, LONGEST_GLANCE_IN_THE_OPEN);
    } else {
        var goal = select(corridor.end.at, moved(here.at, to_end), is_last_leg && journey.edges > 0u);
        if passed == corridor.count && advance(here, goal, false).triangle == NONE {
            goal = corridor.end.at;
        }
        let is_free = it.activity == FREE_WALK || before.free_speed == 0.0;
        let hindrance = select(max(1.0 - it.pace / journey.speed, 0.0), 0.0, is_free);
        let bearing = funnel(corridor, here.at, passed, Manner(journey.lane, hindrance, radius_of(it)), goal);
        if !bearing.is_known {
            return for_the_host;
        }
        it.aim = moved(here.at, bearing.direction * max(bearing.holds_for, NEAREST_AIM));
        if !bearing.in_the_open && is_single_file(corridor, here.at, passed) {
            it.flags |= IS_IN_FILE;
        }
        let longest = select(LONGEST_GLANCE, LONGEST_GLANCE_IN_THE_OPEN, bearing.in_the_open);
        steps = min(TRUST * bearing.holds_for / stride, longest);
        if it.activity == FREE_WALK {
            steps = max(UNDISTURBED * steps, SHORTEST_GLANCE);
        }
        steps = min(steps, TRUST * length(to_end) / stride);
    }
    steps = min(steps, (to_threshold - NOTICE_LIGHTS / 2.0) / max(journey.speed * STEP, 1e-6));
    it.next_look = u32(max(steps, 1.0));
    return it;
}

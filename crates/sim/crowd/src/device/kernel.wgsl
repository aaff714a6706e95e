// One step of one walker: `kernel/reference.rs` and `kernel/ground.rs`, term for term.

// The fixed-point scale of the sums over neighbours. Integer sums do not depend on the order in
// which a bucket was chained.
const GRAIN = 1048576.0;

struct Neighbour {
    offset: vec2f,
    velocity: vec2f,
    course: vec2f,
    extra_radius: f32,
}

// The state of a search for neighbours: the next of the nine cells, and a link in the current one.
struct Search {
    cells: i32,
    link: u32,
    found: Neighbour,
}

struct Influence {
    swerve: f32,
    overtake: f32,
    push: vec2f,
    counterflow: f32,
    density_ahead: f32,
}

fn find_next(search: ptr<function, Search>, it: Walker) -> bool {
    while (*search).link != 0u || (*search).cells < 9 {
        let number = (*search).cells - i32((*search).link != 0u);
        let cell = cell_of(it.spot.at) + vec2i(number % 3, number / 3) - 1;
        if (*search).link == 0u {
            (*search).link = heads(bucket_of(cell));
            (*search).cells++;
            continue;
        }
        let first = 3u * ((*search).link - 1u);
        let seen = neighbour_states(first);
        (*search).link = seen.w;
        let offset = offset_to(it.spot.at, bitcast<vec2i>(seen.xy));
        let squared = dot(offset, offset);
        let is_near = squared > 0.0 && squared < SENSING_RANGE * SENSING_RANGE;
        if is_near && abs(bitcast<f32>(seen.z) - it.height) < STOREY && all(cell_of(bitcast<vec2i>(seen.xy)) == cell) {
            let motion = bitcast<vec4f>(neighbour_states(first + 1u));
            let extra_radius = extra_radius_of(it) + bitcast<f32>(neighbour_states(first + 2u).x);
            (*search).found = Neighbour(offset, motion.xy, motion.zw, extra_radius);
            return true;
        }
    }
    return false;
}

// What a neighbour adds to each sum. Column 0 holds the turn, the overtaking turn and the contact.
// Column 1 holds the fan, the opposition and the two densities. Column 2 holds the lopsidedness.
fn terms(it: Walker, course: vec2f, other: Neighbour) -> mat3x4f {
    let apart = length(other.offset);
    let cosine = dot(other.offset, course) / apart;
    let left = perp_dot(course, other.offset);
    let oncoming = (1.0 - dot(course, other.course)) / 2.0;
    let closing = course * it.free_speed - other.velocity;
    let time = clamp(dot(other.offset, closing) / (dot(closing, closing) + IN_STEP), 0.0, FORESIGHT);
    let miss = other.offset - closing * time;
    let attention = max(cosine, 0.0) * (1.0 - apart / SENSING_RANGE);

    let crowding = max(1.0 - apart / SPREAD_RANGE, 0.0);
    let spread = SPREAD * crowding * crowding * left / apart * (1.0 + cosine) / 2.0;
    let threat = max(1.0 - (length(miss) - other.extra_radius) / DODGE_MISS, 0.0);
    let dodge = DODGE * oncoming * clamp(perp_dot(course, miss) / DODGE_SIDE, -1.0, 1.0) * threat;
    let turn = spread + attention * (dodge + SIDE * settings.side * oncoming * oncoming);

    let in_the_way = max(1.0 - abs(left) / OVERTAKE_WIDTH, 0.0) * max(1.0 - 1.5 * oncoming, 0.0);
    let slower = saturate((it.free_speed - dot(other.velocity, course)) / OVERTAKE_GAIN);
    let away = clamp((left - OVERTAKE_BIAS * settings.side) / DODGE_SIDE, -1.0, 1.0);
    let overtake = OVERTAKE * attention * in_the_way * slower * away;

    let overlap = max(CONTACT_RANGE + other.extra_radius - apart, 0.0);
    let contact = CONTACT * overlap * (CONTACT_EVEN + (1.0 - CONTACT_EVEN) * cosine);

    let same_way = 1.0 - oncoming;
    let fan = same_way * (1.0 - apart / SENSING_RANGE) * (1.0 - FAN_AHEAD + FAN_AHEAD * cosine) * left / apart;
    let opposition = attention * max(2.0 * oncoming - 1.0, 0.0);
    let closeness = max(1.0 - (apart - max(other.extra_radius, 0.0)) / DENSITY_RANGE, 0.0);
    return mat3x4f(
        vec4f(turn, overtake, other.offset / apart * contact),
        vec4f(fan, opposition, closeness, closeness * same_way * (1.0 + DENSITY_AHEAD * cosine)),
        vec4f(other.offset / apart * closeness * closeness, 0.0, 0.0),
    );
}

fn influence_on(it: Walker, course: vec2f) -> Influence {
    var search: Search;
    var sums: array<vec4i, 3>;
    var neighbour_count = 0.0;
    while find_next(&search, it) {
        let added = terms(it, course, search.found) * GRAIN;
        sums[0] += vec4i(round(added[0]));
        sums[1] += vec4i(round(added[1]));
        sums[2] += vec4i(round(added[2]));
        neighbour_count += 1.0;
    }
    let avoidance = vec4f(sums[0]) / GRAIN;
    let crowding = vec4f(sums[1]) / GRAIN;
    let lopsidedness = vec2f(sums[2].xy) / GRAIN;
    let density = PER_AREA * crowding.z;
    return Influence(
        -avoidance.x - FAN * saturate(density - FAN_DENSITY) * crowding.x,
        -avoidance.y * saturate((OVERTAKE_MAX_NEIGHBOURS - neighbour_count) / (OVERTAKE_MAX_NEIGHBOURS / 2.0)),
        -avoidance.zw - lopsidedness * PRESSURE * max(density - PRESSURE_DENSITY, 0.0),
        min(COUNTERFLOW_GAIN * crowding.y, 1.0),
        PER_AREA * crowding.w,
    );
}

fn allowed_speed(it: Walker, course: vec2f) -> f32 {
    var search: Search;
    var least = 1e9;
    while find_next(&search, it) {
        let other = search.found;
        let ahead = dot(other.offset, it.heading);
        let aside = abs(perp_dot(other.offset, it.heading));
        let following = max(length(other.offset) - other.extra_radius - STANDING_GAP, 0.0) / TIME_GAP;
        let in_line = max(following, SHUFFLE * (1.0 - dot(course, other.course)) / 2.0);
        let relief = ASIDE_RELIEF * max(aside - other.extra_radius - SHOULDERS, 0.0)
            + ABREAST_RELIEF * max(aside - ahead, 0.0);
        least = select(least, min(least, in_line + relief), ahead > 0.0);
    }
    return least;
}

var<private> walls: Walls;

// Limits the part of `vector` that leads into each wall to `rate` times the room left before it.
// That room is taken to be at least `least`.
fn slid(it: Walker, vector: vec2f, least: f32, rate: f32) -> vec2f {
    let is_sideways = it.wedged >= WEDGED_STEPS && radius_of(it) <= LARGEST_ON_FOOT;
    let clearance = select(wall_clearance(radius_of(it)), SIDEWAYS_CLEARANCE, is_sideways);
    var left = vector;
    for (var number = 0u; number < walls.count; number++) {
        let wall = walls.all[number];
        left -= wall.xy * min(dot(left, wall.xy) + max(wall.z - clearance, least) * rate, 0.0);
    }
    return left;
}

fn along_walls(it: Walker, direction: vec2f) -> vec2f {
    return unit(slid(it, direction, 0.0, 1.0 / WALL_APPROACH));
}

fn nearest_wall() -> f32 {
    var nearest = WALL_REACH;
    for (var number = 0u; number < walls.count; number++) {
        nearest = min(nearest, walls.all[number].z);
    }
    return nearest;
}

fn has_walls_on_both_sides() -> bool {
    for (var pair = 0u; pair < walls.count * walls.count; pair++) {
        let a = walls.all[pair / walls.count];
        let b = walls.all[pair % walls.count];
        if dot(a.xy, b.xy) < FACING && a.z + b.z < TWO_ABREAST {
            return true;
        }
    }
    return false;
}

fn top_speed_of(it: Walker) -> f32 {
    let under = triangle_of(it.spot.triangle);
    let grade = dot(slope(under), it.heading);
    switch under.ground_type {
        case STEPS: {
            let either = select((UP_STEPS + DOWN_STEPS) / 2.0, DOWN_STEPS, grade < -LEAST_PITCH);
            return it.free_speed * select(either, UP_STEPS, grade > LEAST_PITCH);
        }
        case ESCALATOR: { return tile_of(it.spot.triangle).belt_speed; }
        case LIFT: { return it.free_speed; }
        default: { return it.free_speed * (1.0 - min(max(UPHILL * grade, -DOWNHILL * grade), STEEPEST)); }
    }
}

fn has_ticket(it: Walker, triangle: u32) -> bool {
    let connector = tile_of(triangle).connector;
    return connector != 0u && (connector - 1u) % 255u + 1u == it.ticket;
}

fn may_step(it: Walker, triangle: u32) -> bool {
    let here = ground_type_of(it.spot.triangle);
    let there = ground_type_of(triangle);
    if here == there {
        return true;
    } else if here == LIFT {
        return has_ticket(it, it.spot.triangle);
    } else if there == ESCALATOR || there == LIFT || there == GATE {
        return has_ticket(it, triangle);
    }
    return there != STEPS || !has(it, STEP_FREE);
}

fn after_a_step(before: Walker, velocity: vec2f) -> Walker {
    var it = before;
    it.velocity = vec2f();
    // Straight on, then one and two turns to either side.
    for (var attempt = 0; attempt < 5; attempt++) {
        let angle = SLIDING_TURN * f32((attempt + 1) / 2) * select(-1.0, 1.0, attempt % 2 == 1);
        let turned = select(rotated(velocity, vec2f(cos(angle), sin(angle))) * cos(angle), velocity, attempt == 0);
        let spot = advance(before.spot, moved(before.spot.at, turned * STEP), false);
        if spot.triangle != NONE && may_step(before, spot.triangle) {
            it.spot = spot;
            it.velocity = turned;
            break;
        }
    }
    if ground_type_of(it.spot.triangle) != LIFT {
        it.height = height_at(it.spot);
    }
    return it;
}

fn activity_of(allow: f32, top_speed: f32, influence: Influence) -> u32 {
    if top_speed == 0.0 || allow < HALTED * top_speed {
        return WAIT;
    } else if abs(influence.overtake) > max(abs(influence.swerve), SLIGHT) {
        return OVERTAKING;
    } else if allow < HINDERED * top_speed || any(influence.push != vec2f()) {
        return NEAR_ADJUSTMENT;
    }
    return select(u32(FREE_WALK), FAR_ADJUSTMENT, abs(influence.swerve) > SLIGHT);
}

fn stepped(before: Walker) -> Walker {
    var it = before;
    walls = walls_near(it.spot);
    let course = along_walls(it, course_of(it));
    let influence = influence_on(it, course);
    let swerve = clamp(influence.swerve + influence.overtake, -WIDEST_SWERVE, WIDEST_SWERVE);
    var wanted = along_walls(it, unit(course + perp(course) * swerve));
    if dot(wanted, it.heading) < ABOUT_FACE {
        wanted = perp(it.heading) * select(1.0, -1.0, perp_dot(it.heading, wanted) < 0.0);
    }
    it.heading = unit(mix(it.heading, wanted, AGILITY));

    let top_speed = top_speed_of(it);
    let on_ground = select(1.0, ON_STEPS, ground_type_of(it.spot.triangle) == STEPS);
    let friction = 1.0 + WALL_FRICTION * (1.0 - nearest_wall() / WALL_REACH);
    let allow = allowed_speed(it, course) * min(on_ground, select(1.0, IN_FILE, has(it, IS_IN_FILE))) / friction;
    let density = max(influence.density_ahead * (1.0 + influence.counterflow), TINY);
    let in_crowd = JAM_SPEED * max(on_ground * JAM_DENSITY / density - 1.0, 0.0);
    let turning = TURNING_SPEED + TURNING_RELIEF * max(dot(it.heading, course), 0.0);
    let fastest = min(min(in_crowd, top_speed), it.pace + ACCELERATION * STEP);
    it.pace = min(max(min(allow, turning), CREEP), fastest);
    let hindrance = (top_speed - it.pace) / max(top_speed, TINY);
    let sidestep = perp(course) * (-settings.side * SIDESTEP * influence.counterflow * hindrance);
    let push = influence.push * HARDEST_PUSH / max(length(influence.push), HARDEST_PUSH);
    let velocity = it.heading * it.pace + push + sidestep;
    let least_room = select(-REBOUND, 0.0, it.wedged >= WEDGED_STEPS);
    it = after_a_step(it, slid(it, slid(it, velocity, least_room, 1.0 / STEP), least_room, 1.0 / STEP));
    it.activity = activity_of(min(allow, in_crowd), top_speed, influence);

    let is_held = length(it.velocity) < HELD_SPEED && (it.pace > SHUFFLE || (top_speed > 0.0 && has_walls_on_both_sides()));
    if is_held {
        it.wedged = select(it.wedged + 1u, WEDGED_STEPS + SIDEWAYS_STEPS, it.wedged + 1u >= WEDGED_STEPS);
    } else {
        it.wedged = max(it.wedged, 1u) - 1u;
    }
    return it;
}

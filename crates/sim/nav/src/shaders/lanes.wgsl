// Walking along a lane by its skeleton, as `surface/lanes.rs` and `route/along.rs` do.

struct Segment {
    start: vec2i,
    direction: vec2f,
    span: f32,
    half_width: f32,
    first_obstacle: u32,
    obstacles: u32,
    goes_back: bool,
    goes_on: bool,
}

struct Aim {
    at: vec2i,
    is_found: bool,
}

fn segment_of(place: u32) -> Segment {
    let a = ground(FIRST_SEGMENT + 2u * place);
    let b = ground(FIRST_SEGMENT + 2u * place + 1u);
    return Segment(
        bitcast<vec2i>(a.xy), bitcast<vec2f>(a.zw), bitcast<f32>(b.x), bitcast<f32>(b.y), b.z,
        b.w & 0xffffu, (b.w >> 16u & 1u) == 1u, (b.w >> 17u & 1u) == 1u,
    );
}

// A point's distance along a segment, and its offset to the left.
fn coordinates(segment: Segment, at: vec2i) -> vec2f {
    let offset = offset_to(segment.start, at);
    return vec2f(dot(segment.direction, offset), perp_dot(segment.direction, offset));
}

fn segment_at(spot: Spot) -> u32 {
    var place = ground(FIRST_NEAR + spot.triangle / 4u)[spot.triangle % 4u];
    if place == NONE {
        return NONE;
    }
    var segment = segment_of(place);
    while segment.goes_on && coordinates(segment, spot.at).x > segment.span {
        place++;
        segment = segment_of(place);
    }
    while segment.goes_back && coordinates(segment, spot.at).x < 0.0 {
        place--;
        segment = segment_of(place);
    }
    return place;
}

// The aim at a point of a segment. It is found only if the corridor leads to it and on from it.
fn checked(corridor: Corridor, spot: Spot, passed: u32, segment: Segment, point: vec2f, way: f32) -> Aim {
    let at = moved(segment.start, rotated(segment.direction, point));
    let place = place_of(corridor, advance(spot, at, true).triangle, passed);
    if place >= min(corridor.last, passed + FARTHEST_AIM) {
        return Aim();
    }
    let both = ends(portal_at(corridor, place));
    let onward = segment.direction * way;
    let is_between = perp_dot(onward, offset_to(at, both[0])) <= 0.0 && perp_dot(onward, offset_to(at, both[1])) >= 0.0;
    return Aim(at, is_between);
}

fn aim_in_lane(corridor: Corridor, spot: Spot, passed: u32, course: vec2f, share: f32) -> Aim {
    var place = segment_at(spot);
    if place == NONE {
        return Aim();
    }
    let first = segment_of(place);
    let cosine = dot(course, first.direction);
    let here = coordinates(first, spot.at);
    if abs(cosine) < ALONG || abs(here.y) > first.half_width + MARGIN {
        return Aim();
    }
    let way = sign(cosine);
    var segment = first;
    var along = here.x;
    var behind = 0.0;
    var look_ahead = LOOK_AHEAD;
    // How far along its segment the aim lies, and the offsets to try.
    var abreast = 0.0;
    var offsets = vec2f();
    var room = 0.0;
    loop {
        room = max(segment.half_width - MARGIN, 0.0);
        let own = way * (1.0 - 2.0 * share) * room;
        if dot(segment.direction, first.direction) < BEND {
            look_ahead = min(look_ahead, max(behind, SHORTEST_LOOK_AHEAD));
        }
        abreast = along + way * (look_ahead - behind);
        offsets = vec2f(own, 1e9);
        var nearest = 1e9;
        for (var number = 0u; number < segment.obstacles; number++) {
            // The obstacle's middle, half its length, and the offsets of its two sides.
            let it = bitcast<vec4f>(ground(FIRST_OBSTACLE + segment.first_obstacle + number));
            let ahead = behind + way * (it.x - along);
            let passing = here.y + (own - here.y) * max(ahead / look_ahead, 0.0);
            let sides = it.zw + vec2f(-OBSTACLE_MARGIN, OBSTACLE_MARGIN);
            if ahead >= -it.y && ahead < min(look_ahead + it.y, nearest)
                && passing >= sides.x && passing < sides.y {
                nearest = ahead;
                abreast = it.x + way * max(SHORTEST_LOOK_AHEAD - ahead, -it.y);
                offsets = select(sides, sides.yx, abs(sides.y - here.y) < abs(sides.x - here.y));
            }
        }
        let left = select(along, segment.span - along, way > 0.0);
        if nearest < 1e9 || behind + left >= look_ahead || !select(segment.goes_back, segment.goes_on, way > 0.0) {
            break;
        }
        behind += left;
        place = select(place - 1u, place + 1u, way > 0.0);
        segment = segment_of(place);
        along = select(segment.span, 0.0, way > 0.0);
    }
    var aim = Aim();
    for (var number = 0; number < 2 && !aim.is_found; number++) {
        if abs(offsets[number]) < room + MARGIN / 2.0 {
            aim = checked(corridor, spot, passed, segment, vec2f(abreast, offsets[number]), way);
        }
    }
    return aim;
}

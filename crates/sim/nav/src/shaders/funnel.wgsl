// Corridor following. `corridor_quad` reads the part of the corridor that `route/packed.rs` lays
// out. The host handles what that part cannot answer, such as the way back for a walker who has
// left it.

struct Corridor {
    end: Spot,
    // The index of the first packed portal.
    first: u32,
    // The index after the last packed portal.
    last: u32,
    // The number of portals in the whole corridor.
    count: u32,
    // The index of the next threshold, or NONE.
    threshold: u32,
}

struct Bearing {
    direction: vec2f,
    holds_for: f32,
    in_the_open: bool,
    is_known: bool,
}

struct SteeringParams {
    lane: f32,
    hindrance: f32,
    radius: f32,
}

fn wall_clearance(radius: f32) -> f32 {
    return radius - max(USUAL_RADIUS - WALL_CLEARANCE - max(radius - LARGEST_ON_FOOT, 0.0), 0.0);
}

fn read_corridor() -> Corridor {
    let a = corridor_quad(0u);
    let b = corridor_quad(1u);
    return Corridor(Spot(bitcast<vec2i>(a.xy), a.z), b.x, b.y, b.z, b.w);
}

fn offset_to_threshold(at: vec2i) -> vec2f {
    let threshold = bitcast<vec4i>(corridor_quad(2u));
    return to_segment(at, threshold.xy, threshold.zw);
}

fn portal_at(corridor: Corridor, place: u32) -> u32 {
    let index = place - corridor.first;
    return corridor_quad(3u + index / 4u)[index % 4u];
}

// The number of portals before a triangle, searching from `start`; NONE if it is not in the packed
// part.
fn place_of(corridor: Corridor, triangle: u32, start: u32) -> u32 {
    if triangle == corridor.end.triangle {
        return corridor.count;
    }
    for (var place = start; place < corridor.last; place++) {
        if portal_at(corridor, place) >> 2u == triangle {
            return place;
        }
    }
    return NONE;
}

fn room_at(portal: u32, corner: u32) -> f32 {
    let steps = f32(ground(4u * (portal >> 2u) + 3u).w >> (8u * corner) & 0xffu);
    return min(steps, FINE_STEPS) * FINE_STEP + max(steps - FINE_STEPS, 0.0) * COARSE_STEP;
}

// The width of the narrowest portal round one end of the portal at `place`.
fn narrowest_gap(corridor: Corridor, place: u32, end: u32, corner: vec2i) -> f32 {
    var gap = 1e9;
    for (var later = place; later < corridor.last; later++) {
        var both = ends(portal_at(corridor, later));
        if any(both[end] != corner) {
            break;
        }
        gap = min(gap, length(offset_to(both[0], both[1])));
    }
    return gap;
}

fn funnel(corridor: Corridor, at: vec2i, passed: u32, params: SteeringParams, goal: vec2i) -> Bearing {
    // The right and the left bound: a ray, and the distance to its corner, which is zero while
    // unset.
    var bounds: array<vec3f, 2>;
    var corners = array(vec2i(-1), vec2i(-1));
    var in_the_open = true;
    let clearance = wall_clearance(params.radius);
    for (var place = passed; place < corridor.last; place++) {
        let portal = portal_at(corridor, place);
        var both = ends(portal);
        for (var end = 0u; end < 2u; end++) {
            let corner = both[end];
            if all(corners[end] == corner) {
                continue;
            }
            corners[end] = corner;
            let inward = select(-1.0, 1.0, end == 0u);
            let offset = offset_to(at, corner);
            let apart = max(length(offset), 1e-4);
            let gap = min(narrowest_gap(corridor, place, end, corner), length(offset_to(corner, goal)));
            let room = min(room_at(portal, select(after(portal & 3u), portal & 3u, end == 0u)), gap);
            in_the_open = in_the_open && room >= FREE_SPREAD;
            let spread = min(room, FREE_SPREAD) + max(room - FREE_SPREAD, 0.0) * params.hindrance;
            let spare = max(spread - 2.0 * clearance, 0.0);
            let margin = clearance + select(params.lane, 1.0 - params.lane, end == 0u) * spare;
            let sine = min(margin / apart, SHARPEST_TURN);
            let ray = rotated(offset / apart, vec2f(sqrt(1.0 - sine * sine), sine * inward));
            if perp_dot(bounds[end].xy, ray) * inward < 0.0 {
                continue;
            }
            bounds[end] = vec3f(ray, apart);
            let other = bounds[1u - end];
            if perp_dot(ray, other.xy) * inward < 0.0 {
                let nearer = select(bounds[end], other, other.z < apart);
                return Bearing(nearer.xy, nearer.z, in_the_open, true);
            }
        }
    }
    let offset = offset_to(at, goal);
    var bound = vec3f(unit(offset), length(offset));
    if perp_dot(bounds[0].xy, bound.xy) < 0.0 || perp_dot(bound.xy, bounds[1].xy) < 0.0 {
        bound = select(bounds[1], bounds[0], dot(bounds[0].xy, bound.xy) > dot(bounds[1].xy, bound.xy));
    }
    return Bearing(bound.xy, bound.z, in_the_open, corridor.last == corridor.count);
}

fn is_single_file(corridor: Corridor, at: vec2i, passed: u32) -> bool {
    for (var place = passed; place < corridor.last; place++) {
        let portal = portal_at(corridor, place);
        if max(room_at(portal, portal & 3u), room_at(portal, after(portal & 3u))) >= SINGLE_FILE_WIDTH {
            break;
        }
        let both = ends(portal);
        if max(length(offset_to(at, both[0])), length(offset_to(at, both[1]))) > SINGLE_FILE_LENGTH {
            return true;
        }
    }
    return false;
}

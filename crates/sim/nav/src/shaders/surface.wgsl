// The walkable surface, as `surface/packed.rs` lays it out in `ground`. Each function does what its
// namesake in Rust does.

// Stands for no triangle, portal or index.
const NONE = 0xffffffffu;

struct Spot {
    at: vec2i,
    triangle: u32,
}

struct Triangle {
    corners: array<vec2i, 3>,
    across: vec3u,
    heights: vec3f,
    first_pack: u32,
    packs: u32,
    near_joint: bool,
    too_narrow: u32,
    ground_type: u32,
    tile: u32,
    // A byte for each corner.
    rooms: u32,
}

struct Tile {
    // The index of its connector plus one, or zero.
    connector: u32,
    belt_speed: f32,
    // Whether it has no lights and no connector, and never closes.
    is_plain: bool,
    level: u32,
}

struct Walls {
    // Each wall's normal in xy, and its distance in z.
    all: array<vec3f, MOST_WALLS>,
    count: u32,
}

fn triangle_of(id: u32) -> Triangle {
    let a = bitcast<vec4i>(ground(4u * id));
    let b = ground(4u * id + 1u);
    let c = ground(4u * id + 2u);
    let d = ground(4u * id + 3u);
    return Triangle(
        array(a.xy, a.zw, bitcast<vec2i>(b.xy)), c.xyz, bitcast<vec3f>(d.xyz), b.z, c.w & 0xffffu,
        (c.w >> 16u & 1u) == 1u, c.w >> 17u & 7u, c.w >> 24u, b.w, d.w,
    );
}

fn ground_type_of(id: u32) -> u32 {
    return ground(4u * id + 2u).w >> 24u;
}

fn tile_of(id: u32) -> Tile {
    let words = ground(FIRST_TILE + ground(4u * id + 1u).w);
    return Tile(words.x, bitcast<f32>(words.y), words.z == 1u, words.w);
}

fn after(corner: u32) -> u32 {
    return select(corner + 1u, 0u, corner == 2u);
}

// A portal's ends, right then left.
fn ends(portal: u32) -> array<vec2i, 2> {
    var it = triangle_of(portal >> 2u);
    return array(it.corners[portal & 3u], it.corners[after(portal & 3u)]);
}

fn offset_to(a: vec2i, b: vec2i) -> vec2f {
    return vec2f(b - a) * (1.0 / PER_METRE);
}

fn moved(at: vec2i, offset: vec2f) -> vec2i {
    return at + vec2i(round(offset * PER_METRE));
}

fn perp(v: vec2f) -> vec2f {
    return vec2f(-v.y, v.x);
}

fn perp_dot(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

fn rotated(v: vec2f, by: vec2f) -> vec2f {
    return v * by.x + perp(v) * by.y;
}

fn unit(v: vec2f) -> vec2f {
    return v / max(length(v), 1e-6);
}

fn to_segment(at: vec2i, a: vec2i, b: vec2i) -> vec2f {
    let start = offset_to(at, a);
    let along = offset_to(a, b);
    return start + along * saturate(-dot(start, along) / max(dot(along, along), 1e-20));
}

// Positive exactly if `at` is left of the line from `a` to `b`. Where floats cannot tell, the true
// value is so small that the low 32 bits of the products hold it, for lines of up to 2 km.
fn side(at: vec2i, a: vec2i, b: vec2i) -> i32 {
    let u = b - a;
    let v = at - a;
    let products = vec2f(u) * vec2f(v.yx);
    let rough = products.x - products.y;
    if abs(rough) > 1e-6 * (abs(products.x) + abs(products.y)) {
        return i32(sign(rough));
    }
    return u.x * v.y - u.y * v.x;
}

// The spot reached by going straight to a point. Its triangle is NONE if a wall is in the way or,
// with `on_pavement`, anything but open pavement.
fn advance(start: Spot, to: vec2i, on_pavement: bool) -> Spot {
    // The most triangles that a line is traced through.
    const MOST_CROSSED = 256;
    var id = start.triangle;
    for (var crossed = 0; crossed < MOST_CROSSED; crossed++) {
        var it = triangle_of(id);
        var is_inside = true;
        var beyond = NONE;
        var is_narrow = false;
        for (var edge = 0u; edge < 3u; edge++) {
            let right = it.corners[edge];
            let left = it.corners[after(edge)];
            if side(to, right, left) >= 0 {
                continue;
            }
            is_inside = false;
            if beyond == NONE && side(right, start.at, to) <= 0 && side(left, start.at, to) >= 0 {
                beyond = it.across[edge];
                is_narrow = (it.too_narrow >> edge & 1u) == 1u;
            }
        }
        if is_inside {
            return Spot(to, id);
        } else if beyond == NONE {
            break;
        }
        id = beyond >> 2u;
        if on_pavement {
            let is_alike = ground(4u * id + 1u).w == it.tile;
            if is_narrow || !(is_alike || (ground_type_of(id) == PAVEMENT && tile_of(id).is_plain)) {
                break;
            }
        }
    }
    return Spot(to, NONE);
}

// The rise for each metre east and north.
fn slope(it: Triangle) -> vec2f {
    let first = offset_to(it.corners[0], it.corners[1]);
    let second = offset_to(it.corners[0], it.corners[2]);
    let rises = it.heights.yz - it.heights.x;
    return (perp(first) * rises.y - perp(second) * rises.x) / max(perp_dot(first, second), 1e-20);
}

fn height_at(spot: Spot) -> f32 {
    let it = triangle_of(spot.triangle);
    let z = it.heights;
    let on_plane = z.x + dot(slope(it), offset_to(it.corners[0], spot.at));
    return clamp(on_plane, min(z.x, min(z.y, z.z)), max(z.x, max(z.y, z.z)));
}

fn walls_near(spot: Spot) -> Walls {
    let it = triangle_of(spot.triangle);
    let at = offset_to(it.corners[0], spot.at);
    // These are no struct until the end: DirectX's FXC cannot write to a member array by a variable index.
    var walls: array<vec3f, MOST_WALLS>;
    var count = 0u;
    for (var number = 4u * it.first_pack; number < 4u * (it.first_pack + it.packs); number++) {
        let wall = bitcast<vec4f>(ground(FIRST_WALL + number));
        let offset = at - wall.xy;
        let away = offset - wall.zw * saturate(dot(offset, wall.zw) / dot(wall.zw, wall.zw));
        let apart = length(away);
        if apart >= WALL_REACH || perp_dot(wall.zw, offset) < EDGE_ON {
            continue;
        }
        let normal = select(unit(perp(wall.zw)), unit(away), apart > 1e-3);
        if it.near_joint && advance(spot, moved(spot.at, -normal * (apart + OVERSHOOT)), false).triangle != NONE {
            continue;
        }
        var place = count;
        if place == MOST_WALLS {
            place = 0u;
            for (var other = 1u; other < MOST_WALLS; other++) {
                place = select(place, other, walls[other].z >= walls[place].z);
            }
            if apart >= walls[place].z {
                continue;
            }
        }
        walls[place] = vec3f(normal, apart);
        count = max(count, place + 1u);
    }
    var near: Walls;
    near.all = walls;
    near.count = count;
    return near;
}

// The offset from a point to the polygon whose edges lie in `ground` from `first` on; zero inside it.
fn offset_to_outline(at: vec2i, first: u32, count: u32) -> vec2f {
    var nearest = vec2f(1e9);
    var is_inside = false;
    for (var number = first; number < first + count; number++) {
        let edge = bitcast<vec4i>(ground(number));
        let is_crossed = (edge.y > at.y) != (edge.w > at.y) && (side(at, edge.xy, edge.zw) > 0) == (edge.w > edge.y);
        is_inside = is_inside != is_crossed;
        let offset = to_segment(at, edge.xy, edge.zw);
        nearest = select(nearest, offset, dot(offset, offset) < dot(nearest, nearest));
    }
    return select(nearest, vec2f(), is_inside);
}

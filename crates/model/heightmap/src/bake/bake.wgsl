// Draws facets from above, and appends each fragment to its cell. `cpu.rs` does the same sums.
// The constants in capitals that are not declared here come from `gpu.rs`.

struct Facet {
    corners: array<i32, 9>,
    plane: array<i32, 3>,
    shift: i32,
    lowest: i32,
    highest: i32,
    face: i32,
    is_wall: u32,
}

struct Head {
    count: atomic<u32>,
    keys: array<i32, 2>,
}

struct Extra {
    place: u32,
    low: i32,
    high: i32,
}

struct Extras {
    count: atomic<u32>,
    list: array<Extra>,
}

// The cell of the world at the target's first pixel.
@group(0) @binding(0) var<uniform> origin: vec4<i32>;
@group(0) @binding(1) var<storage, read> facets: array<Facet>;
@group(0) @binding(2) var<storage, read_write> heads: array<Head>;
@group(0) @binding(3) var<storage, read_write> extras: Extras;

const SURFACE = i32(-2147483648);

// In parts of a cell from the target's first pixel, and in millimetres over the facet's lowest.
fn corner(facet: u32, index: u32) -> vec3<f32> {
    let x = facets[facet].corners[3 * index] - origin.x * PARTS;
    let y = facets[facet].corners[3 * index + 1] - origin.y * PARTS;
    let z = facets[facet].corners[3 * index + 2] - facets[facet].lowest;
    return vec3<f32>(vec3(x, y, z));
}

fn clip(parts: vec2<f32>) -> vec4<f32> {
    let share = parts / f32(TARGET * PARTS);
    return vec4(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.5, 1.0);
}

// A tile's cells lie together, so that it can be read back by itself.
fn place_of(pixel: vec2<f32>) -> u32 {
    let cell = vec2<i32>(pixel) - MARGIN;
    let tile = cell / TILE;
    let within = cell % TILE;
    return u32(((tile.y * WINDOW + tile.x) * TILE + within.y) * TILE + within.x);
}

// The count goes on past the list's end, which tells how long a list is needed.
fn add_extra(extra: Extra) {
    let index = atomicAdd(&extras.count, 1u);
    if index < arrayLength(&extras.list) {
        extras.list[index] = extra;
    }
}

struct Surface {
    @builtin(position) pixel: vec4<f32>,
    // The plane for the target's pixels, and the shift.
    @location(0) @interpolate(flat) plane: vec4<i32>,
    // The lowest height, the rise to the highest, and the face.
    @location(1) @interpolate(flat) limits: vec3<i32>,
}

@vertex
fn place_surface(@builtin(vertex_index) vertex: u32) -> Surface {
    let index = vertex / 3;
    let facet = &facets[index];
    let per_cell = vec2(facet.plane[0], facet.plane[1]);
    let at_origin = facet.plane[2] + per_cell.x * origin.x + per_cell.y * origin.y;
    return Surface(
        clip(corner(index, vertex % 3).xy),
        vec4(per_cell, at_origin, facet.shift),
        vec3(facet.lowest, facet.highest - facet.lowest, facet.face),
    );
}

@fragment
fn keep_surface(surface: Surface) {
    let pixel = vec2<i32>(surface.pixel.xy);
    let plane = surface.plane;
    let rise = (plane.x * pixel.x + plane.y * pixel.y + plane.z) >> u32(plane.w);
    let height = surface.limits.x + clamp(rise, 0, surface.limits.y);
    let key = (height << u32(FACE_BITS)) | surface.limits.z;
    let place = place_of(surface.pixel.xy);
    let slot = atomicAdd(&heads[place].count, 1u);
    if slot < 2 {
        heads[place].keys[slot] = key;
    } else {
        add_extra(Extra(place, key, SURFACE));
    }
}

struct Wall {
    @builtin(position) pixel: vec4<f32>,
    @location(0) @interpolate(flat) a: vec3<f32>,
    @location(1) @interpolate(flat) b: vec3<f32>,
    @location(2) @interpolate(flat) c: vec3<f32>,
    @location(3) @interpolate(flat) lowest: i32,
}

// A rectangle along the facet's longest side that covers the middle of every cell that it touches.
@vertex
fn place_wall(@builtin(vertex_index) vertex: u32) -> Wall {
    let index = vertex / 6;
    let a = corner(index, 0u);
    let b = corner(index, 1u);
    let c = corner(index, 2u);
    var side = vec2(0.5, 0.0);
    side = select(side, b.xy - a.xy, distance(a.xy, b.xy) > length(side));
    side = select(side, c.xy - b.xy, distance(b.xy, c.xy) > length(side));
    side = select(side, a.xy - c.xy, distance(c.xy, a.xy) > length(side));
    let along = normalize(side);
    let world_from_wall = mat2x2(along, vec2(-along.y, along.x));
    let p = (b.xy - a.xy) * world_from_wall;
    let q = (c.xy - a.xy) * world_from_wall;
    let margin = f32(PARTS) * (0.5 * (abs(along.x) + abs(along.y)) + 0.02);
    let low = min(vec2(0.0), min(p, q)) - margin;
    let high = max(vec2(0.0), max(p, q)) + margin;
    let bit = 1u << (vertex % 6);
    let is_high = vec2((bit & 0x16u) != 0, (bit & 0x34u) != 0);
    let parts = a.xy + world_from_wall * select(low, high, is_high);
    return Wall(clip(parts), a, b, c, facets[index].lowest);
}

const EMPTY = vec2(3.0e38, -3.0e38);

fn both(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    return vec2(min(a.x, b.x), max(a.y, b.y));
}

// The heights of an edge where it is within the unit square.
fn on_edge(start: vec3<f32>, end: vec3<f32>) -> vec2<f32> {
    let run = select(end.xy - start.xy, vec2(1e-20), end.xy == start.xy);
    let first = -start.xy / run;
    let second = (1.0 - start.xy) / run;
    let near = min(first, second);
    let far = max(first, second);
    let shares = vec2(max(max(near.x, near.y), 0.0), min(min(far.x, far.y), 1.0));
    let heights = start.z + (end.z - start.z) * shares;
    return select(EMPTY, both(heights.xx, heights.yy), shares.x <= shares.y);
}

fn weight(start: vec3<f32>, end: vec3<f32>, point: vec2<f32>) -> f32 {
    return (end.x - start.x) * (point.y - start.y) - (end.y - start.y) * (point.x - start.x);
}

fn over_corner(a: vec3<f32>, b: vec3<f32>, c: vec3<f32>, point: vec2<f32>) -> vec2<f32> {
    let weights = vec3(weight(b, c, point), weight(c, a, point), weight(a, b, point));
    let height = dot(weights, vec3(a.z, b.z, c.z)) / (weights.x + weights.y + weights.z);
    return select(EMPTY, vec2(height), all(weights > vec3(0.0)));
}

@fragment
fn keep_wall(wall: Wall) {
    let first = vec3(floor(wall.pixel.xy) * f32(PARTS) - 0.5, 0.0);
    let scale = vec3(vec2(1.0 / f32(PARTS)), 1.0);
    let a = (wall.a - first) * scale;
    let b = (wall.b - first) * scale;
    let c = (wall.c - first) * scale;
    var span = both(both(on_edge(a, b), on_edge(b, c)), on_edge(c, a));
    span = both(span, both(over_corner(a, b, c, vec2(0.0)), over_corner(a, b, c, vec2(1.0))));
    span = both(span, over_corner(a, b, c, vec2(1.0, 0.0)));
    span = both(span, over_corner(a, b, c, vec2(0.0, 1.0)));
    if span.x <= span.y {
        let heights = wall.lowest + vec2<i32>(span + 0.5);
        add_extra(Extra(place_of(wall.pixel.xy), heights.x, heights.y));
    }
}

// Rasterises facets from above, and appends each fragment to its cell's list (an A-buffer).
// `cpu.rs` does the same arithmetic. `gpu.rs` prepends the constants that are not declared here.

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

struct Overflow {
    cell_index: u32,
    low: i32,
    high: i32,
}

struct OverflowList {
    count: atomic<u32>,
    list: array<Overflow>,
}

// The world cell at the render target's first pixel.
@group(0) @binding(0) var<uniform> origin: vec4<i32>;
@group(0) @binding(1) var<storage, read> facets: array<Facet>;
@group(0) @binding(2) var<storage, read_write> heads: array<Head>;
@group(0) @binding(3) var<storage, read_write> overflow: OverflowList;

// The value of `Overflow.high` that marks a surface rather than a wall.
const SURFACE = i32(-2147483648);

// Returns a facet's corner: x and y in subcells from the target's first pixel, and z in millimetres
// above the facet's lowest corner.
fn corner(facet: u32, index: u32) -> vec3<f32> {
    let x = facets[facet].corners[3 * index] - origin.x * SUBCELLS;
    let y = facets[facet].corners[3 * index + 1] - origin.y * SUBCELLS;
    let z = facets[facet].corners[3 * index + 2] - facets[facet].lowest;
    return vec3<f32>(vec3(x, y, z));
}

fn clip(subcells: vec2<f32>) -> vec4<f32> {
    let fraction = subcells / f32(TARGET * SUBCELLS);
    return vec4(2.0 * fraction.x - 1.0, 1.0 - 2.0 * fraction.y, 0.5, 1.0);
}

// Returns a pixel's index in `heads`. A tile's cells are contiguous, so that one tile can be read
// back alone.
fn index_of(pixel: vec2<f32>) -> u32 {
    let cell = vec2<i32>(pixel) - MARGIN;
    let tile = cell / TILE;
    let within = cell % TILE;
    return u32(((tile.y * WINDOW + tile.x) * TILE + within.y) * TILE + within.x);
}

// Appends to the overflow list. The count keeps growing when the list is full, which tells the host
// how large a list is needed.
fn add_overflow(fragment: Overflow) {
    let index = atomicAdd(&overflow.count, 1u);
    if index < arrayLength(&overflow.list) {
        overflow.list[index] = fragment;
    }
}

struct Surface {
    @builtin(position) pixel: vec4<f32>,
    // The plane's coefficients in the target's pixels, and the fixed-point shift.
    @location(0) @interpolate(flat) plane: vec4<i32>,
    // The lowest height, the height range, and the face flags.
    @location(1) @interpolate(flat) limits: vec3<i32>,
}

@vertex
fn surface_vertex(@builtin(vertex_index) vertex: u32) -> Surface {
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
fn surface_fragment(surface: Surface) {
    let pixel = vec2<i32>(surface.pixel.xy);
    let plane = surface.plane;
    let rise = (plane.x * pixel.x + plane.y * pixel.y + plane.z) >> u32(plane.w);
    let height = surface.limits.x + clamp(rise, 0, surface.limits.y);
    let key = (height << u32(FACE_BITS)) | surface.limits.z;
    let cell_index = index_of(surface.pixel.xy);
    let slot = atomicAdd(&heads[cell_index].count, 1u);
    if slot < 2 {
        heads[cell_index].keys[slot] = key;
    } else {
        add_overflow(Overflow(cell_index, key, SURFACE));
    }
}

struct Wall {
    @builtin(position) pixel: vec4<f32>,
    @location(0) @interpolate(flat) a: vec3<f32>,
    @location(1) @interpolate(flat) b: vec3<f32>,
    @location(2) @interpolate(flat) c: vec3<f32>,
    @location(3) @interpolate(flat) lowest: i32,
}

// Emits a rectangle, aligned with the facet's longest side, that covers the centre of every cell
// that the facet touches (conservative rasterisation).
@vertex
fn wall_vertex(@builtin(vertex_index) vertex: u32) -> Wall {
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
    let margin = f32(SUBCELLS) * (0.5 * (abs(along.x) + abs(along.y)) + 0.02);
    let low = min(vec2(0.0), min(p, q)) - margin;
    let high = max(vec2(0.0), max(p, q)) + margin;
    let bit = 1u << (vertex % 6);
    let is_high = vec2((bit & 0x16u) != 0, (bit & 0x34u) != 0);
    let subcells = a.xy + world_from_wall * select(low, high, is_high);
    return Wall(clip(subcells), a, b, c, facets[index].lowest);
}

// The empty height range.
const EMPTY = vec2(3.0e38, -3.0e38);

fn hull(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    return vec2(min(a.x, b.x), max(a.y, b.y));
}

// Returns the height range of the part of an edge that is inside the unit square.
fn on_edge(start: vec3<f32>, end: vec3<f32>) -> vec2<f32> {
    let run = select(end.xy - start.xy, vec2(1e-20), end.xy == start.xy);
    let first = -start.xy / run;
    let second = (1.0 - start.xy) / run;
    let near = min(first, second);
    let far = max(first, second);
    let fractions = vec2(max(max(near.x, near.y), 0.0), min(min(far.x, far.y), 1.0));
    let heights = start.z + (end.z - start.z) * fractions;
    return select(EMPTY, hull(heights.xx, heights.yy), fractions.x <= fractions.y);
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
fn wall_fragment(wall: Wall) {
    let first = vec3(floor(wall.pixel.xy) * f32(SUBCELLS) - 0.5, 0.0);
    let scale = vec3(vec2(1.0 / f32(SUBCELLS)), 1.0);
    let a = (wall.a - first) * scale;
    let b = (wall.b - first) * scale;
    let c = (wall.c - first) * scale;
    var span = hull(hull(on_edge(a, b), on_edge(b, c)), on_edge(c, a));
    span = hull(span, hull(over_corner(a, b, c, vec2(0.0)), over_corner(a, b, c, vec2(1.0))));
    span = hull(span, over_corner(a, b, c, vec2(1.0, 0.0)));
    span = hull(span, over_corner(a, b, c, vec2(0.0, 1.0)));
    if span.x <= span.y {
        let heights = wall.lowest + vec2<i32>(span + 0.5);
        add_overflow(Overflow(index_of(wall.pixel.xy), heights.x, heights.y));
    }
}

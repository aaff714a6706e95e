// How people are coloured and lit in every form, and the nearest form: a skinned mesh.

struct Particle {
    position: vec3f,
    normal: u32,
}

@group(2) @binding(0) var<uniform> crowd: Crowd;
@group(2) @binding(1) var<storage> characters: array<Character>;
@group(2) @binding(2) var<storage> cards: array<Card>;
@group(2) @binding(3) var<storage> cells: array<vec4u>;
@group(2) @binding(4) var<storage> placed: array<Turn>;
@group(2) @binding(5) var<storage> particles: array<Particle>;
@group(2) @binding(6) var palette: texture_2d<u32>;
@group(2) @binding(7) var atlas: texture_2d<u32>;
@group(2) @binding(8) var patterns: texture_2d_array<f32>;
@group(2) @binding(9) var skins: texture_2d_array<f32>;
@group(2) @binding(10) var wrapping: sampler;

const NO_PARTICLE = 0xffffu;
// Shadows are looked up this far toward the sun. A card cannot shade itself as a mesh does, so where
// people are in the map it looks from beyond all of its own figure.
const MESH_CLEARANCE_M = 0.4;
const CARD_CLEARANCE_M = select(0.4, 1.2, HIGH_QUALITY);
// The share of the sky that a person in a street sees.
const OPEN = 0.95;
// The colours that tell the forms apart.
const MESH_MARK = vec3f(0.9, 0.25, 0.1);
const IMPOSTOR_MARK = vec3f(0.1, 0.75, 0.2);
const SPECK_MARK = vec3f(0.15, 0.35, 1.0);

// `pixel_m` is the width of a pixel on the fabric, which blurs its pattern.
fn fabric_at(dyed: vec2u, weave: vec2f, pixel_m: f32) -> vec3f {
    var color = unpack4x8unorm(dyed.x).rgb;
    if dyed.x >> 24u != 0u {
        let level = log2(pixel_m / PATTERN_REPEAT_M * f32(textureDimensions(patterns).x));
        let ink = textureSampleLevel(patterns, wrapping, weave, dyed.x >> 24u, level).r;
        color = mix(color, unpack4x8unorm(dyed.y).rgb, ink);
    }
    return color;
}

fn albedo_of(paint: Paint, outfit: u32, pixel_m: f32) -> vec3f {
    let color = fabric_at(swatch(paint.dye, outfit), paint.weave, pixel_m) * paint.color;
    return color * color;
}

fn marked(albedo: vec3f, mark: vec3f) -> vec3f {
    return select(albedo, mark * (0.4 + albedo.g), crowd.marks_forms == 1u);
}

// `handed` is 0 for a mesh, and rises to 1 as it hands over to a card.
fn sun_on(position: vec3f, handed: f32) -> f32 {
    return sunlit(position + light.toward_light * mix(MESH_CLEARANCE_M, CARD_CLEARANCE_M, handed), vec3f(0.0, 0.0, 1.0));
}

fn turn_by(heading: f32, vector: vec3f) -> vec3f {
    let c = cos(heading);
    let s = sin(heading);
    return vec3f(vector.x * c - vector.y * s, vector.x * s + vector.y * c, vector.z);
}

struct FigureVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv_weave: vec4f,
    @location(3) color_dye: vec4u,
    // Two bytes of the particle, the texture, and whether it has two sides.
    @location(4) more: vec4u,
    @location(5) weights: vec4f,
    @location(6) joints: vec4u,
}

struct Puppet {
    @location(7) place: vec4f,
    @location(8) about: vec4u,
    @location(9) cloth: vec4u,
    @location(10) shares: vec4f,
}

struct Figure {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv_weave: vec4f,
    @location(3) color: vec3f,
    // Dye, texture, two sides, outfit.
    @location(4) @interpolate(flat) kinds: vec4u,
    @location(5) @interpolate(flat) handed: f32,
}

fn moved(joint: u32, point: mat2x3f) -> mat2x3f {
    let turn = placed[joint];
    return mat2x3f(spin(turn.rotation, point[0]) + turn.shift, spin(turn.rotation, point[1]));
}

fn particle_at(index: u32) -> mat2x3f {
    return mat2x3f(particles[index].position, unpack4x8snorm(particles[index].normal).xyz);
}

fn posed_figure(vertex: FigureVertex, puppet: Puppet) -> Figure {
    var rest = mat2x3f(vertex.position, vertex.normal);
    let particle = vertex.more.x | vertex.more.y << 8u;
    if particle != NO_PARTICLE {
        let at = puppet.cloth + particle;
        rest = particle_at(at.x) * puppet.shares.x + particle_at(at.y) * puppet.shares.y
            + particle_at(at.z) * puppet.shares.z + particle_at(at.w) * puppet.shares.w;
    }
    let joints = vertex.joints + puppet.about.z;
    var posed = moved(joints.x, rest) * vertex.weights.x + moved(joints.y, rest) * vertex.weights.y;
    if vertex.weights.z > 0.0 {
        posed += moved(joints.z, rest) * vertex.weights.z + moved(joints.w, rest) * vertex.weights.w;
    }
    let heading = bitcast<f32>(puppet.about.x);
    let position = puppet.place.xyz + turn_by(heading, posed[0]) * puppet.place.w;
    return Figure(
        view.clip_from_near * vec4f(position, 1.0),
        position,
        turn_by(heading, posed[1]),
        vertex.uv_weave,
        vec3f(vertex.color_dye.rgb) / 255.0,
        vec4u(vertex.color_dye.a, vertex.more.zw, puppet.about.y),
        bitcast<f32>(puppet.about.w),
    );
}

@vertex
fn place_figure(vertex: FigureVertex, puppet: Puppet) -> Figure {
    return posed_figure(vertex, puppet);
}

@fragment
fn shade_figure(figure: Figure) -> @location(0) vec4f {
    var paint = Paint(figure.kinds.x, figure.color, figure.uv_weave.zw / PATTERN_REPEAT_M);
    let uv = figure.uv_weave.xy;
    let footprint = max(length(dpdx(uv)), length(dpdy(uv)));
    if figure.kinds.y != NO_TEXTURE {
        let side = vec2f(textureDimensions(skins));
        let color = textureSampleLevel(skins, wrapping, uv, figure.kinds.y, log2(footprint * side.x) - 1.0).rgb;
        paint = textured(paint, color, textureLoad(skins, vec2u(fract(uv) * side), figure.kinds.y, 0).a);
    }
    let to_eye = light.eye - figure.position;
    let distance = length(to_eye);
    let normal = facing(normalize(figure.normal), to_eye / distance, figure.kinds.z == 1u);
    let albedo = marked(albedo_of(paint, figure.kinds.w, distance / crowd.focal_length), MESH_MARK);
    return develop(hazy(albedo * irradiance(normal, sun_on(figure.position, figure.handed), OPEN), distance));
}

// A software adapter shades sixteen pixels for the smallest triangle, so there a figure without
// textures is lit at its vertices.
struct PlainFigure {
    @builtin(position) clip: vec4f,
    // The light that white fabric would send back, and then the distance.
    @location(0) lit: vec4f,
    @location(1) weave: vec2f,
    @location(2) @interpolate(flat) dyed: vec2u,
}

@vertex
fn place_plain_figure(vertex: FigureVertex, puppet: Puppet) -> PlainFigure {
    let figure = posed_figure(vertex, puppet);
    let to_eye = light.eye - figure.position;
    let distance = length(to_eye);
    let normal = facing(normalize(figure.normal), to_eye / distance, figure.kinds.z == 1u);
    let lit = figure.color * figure.color * irradiance(normal, sun_on(figure.position, figure.handed), OPEN);
    let weave = figure.uv_weave.zw / PATTERN_REPEAT_M;
    return PlainFigure(figure.clip, vec4f(lit, distance), weave, swatch(figure.kinds.x, figure.kinds.w));
}

@fragment
fn shade_plain_figure(figure: PlainFigure) -> @location(0) vec4f {
    let color = fabric_at(figure.dyed, figure.weave, figure.lit.w / crowd.focal_length);
    return develop(hazy(marked(color * color, MESH_MARK) * figure.lit.rgb, figure.lit.w));
}

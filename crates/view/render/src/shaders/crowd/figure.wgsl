// The shading that all levels of detail of people share, and the nearest level: a skinned mesh.

struct Particle {
    position: vec3f,
    normal: u32,
}

@group(2) @binding(0) var<uniform> crowd: Crowd;
@group(2) @binding(1) var<storage> characters: array<Character>;
@group(2) @binding(2) var<storage> cards: array<Card>;
@group(2) @binding(3) var<storage> cells: array<vec4u>;
@group(2) @binding(4) var<storage> placed: array<RigidTransform>;
@group(2) @binding(5) var<storage> particles: array<Particle>;
@group(2) @binding(6) var palette: texture_2d<u32>;
@group(2) @binding(7) var atlas: texture_2d<u32>;
@group(2) @binding(8) var patterns: texture_2d_array<f32>;
@group(2) @binding(9) var skins: texture_2d_array<f32>;
@group(2) @binding(10) var wrapping: sampler;

// `Vertex::NO_PARTICLE`.
const NO_PARTICLE = 0xffffu;
// A mesh samples the shadow map this far toward the sun, in metres.
const MESH_CLEARANCE_M = 0.4;
// The same for a card. A card cannot shadow itself as a mesh does, so if people are in the shadow
// map, it samples from beyond its own figure.
const CARD_CLEARANCE_M = select(0.4, 1.2, HIGH_QUALITY);
// The fraction of the sky that a person in a street sees.
const STREET_SKY_VISIBILITY = 0.95;
// The debug colours of the three levels of detail.
const MESH_MARK = vec3f(0.9, 0.25, 0.1);
const IMPOSTOR_MARK = vec3f(0.1, 0.75, 0.2);
const SPECK_MARK = vec3f(0.15, 0.35, 1.0);

// Returns the colour of a fabric. `pixel_m` is the width of a pixel on it, in metres, which selects
// the pattern's mip level.
fn fabric_at(dyed: vec2u, fabric_uv: vec2f, pixel_m: f32) -> vec3f {
    var color = unpack4x8unorm(dyed.x).rgb;
    if dyed.x >> 24u != 0u {
        let level = log2(pixel_m / PATTERN_REPEAT_M * f32(textureDimensions(patterns).x));
        let ink = textureSampleLevel(patterns, wrapping, fabric_uv, dyed.x >> 24u, level).r;
        color = mix(color, unpack4x8unorm(dyed.y).rgb, ink);
    }
    return color;
}

fn albedo_of(paint: Paint, outfit: u32, pixel_m: f32) -> vec3f {
    let color = fabric_at(swatch(paint.dye, outfit), paint.fabric_uv, pixel_m) * paint.color;
    return color * color;
}

fn marked(albedo: vec3f, mark: vec3f) -> vec3f {
    return select(albedo, mark * (0.4 + albedo.g), crowd.show_lod == 1u);
}

// Returns the sun's visibility at a position. `lod_blend` is 0 for a mesh, and rises to 1 as the mesh
// blends into its card.
fn sun_on(position: vec3f, lod_blend: f32) -> f32 {
    return sunlit(position + light.toward_light * mix(MESH_CLEARANCE_M, CARD_CLEARANCE_M, lod_blend), vec3f(0.0, 0.0, 1.0));
}

fn rotate_z(heading: f32, vector: vec3f) -> vec3f {
    let c = cos(heading);
    let s = sin(heading);
    return vec3f(vector.x * c - vector.y * s, vector.x * s + vector.y * c, vector.z);
}

struct FigureVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color_dye: vec4u,
    // The particle index (two bytes), the texture index, and whether the surface is two-sided.
    @location(4) more: vec4u,
    @location(5) weights: vec4f,
    @location(6) joints: vec4u,
}

struct MeshInstance {
    @location(7) placement: vec4f,
    @location(8) params: vec4u,
    @location(9) cloth: vec4u,
    @location(10) weights: vec4f,
}

struct Figure {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color: vec3f,
    // The dye, the texture index, whether the surface is two-sided, and the outfit.
    @location(4) @interpolate(flat) kinds: vec4u,
    @location(5) @interpolate(flat) lod_blend: f32,
}

fn skinned(joint: u32, point: mat2x3f) -> mat2x3f {
    let transform = placed[joint];
    return mat2x3f(rotate_by_quaternion(transform.rotation, point[0]) + transform.translation, rotate_by_quaternion(transform.rotation, point[1]));
}

fn particle_at(index: u32) -> mat2x3f {
    return mat2x3f(particles[index].position, unpack4x8snorm(particles[index].normal).xyz);
}

fn posed_figure(vertex: FigureVertex, mesh_instance: MeshInstance) -> Figure {
    var rest = mat2x3f(vertex.position, vertex.normal);
    let particle = vertex.more.x | vertex.more.y << 8u;
    if particle != NO_PARTICLE {
        let at = mesh_instance.cloth + particle;
        rest = particle_at(at.x) * mesh_instance.weights.x + particle_at(at.y) * mesh_instance.weights.y
            + particle_at(at.z) * mesh_instance.weights.z + particle_at(at.w) * mesh_instance.weights.w;
    }
    let joints = vertex.joints + mesh_instance.params.z;
    var posed = skinned(joints.x, rest) * vertex.weights.x + skinned(joints.y, rest) * vertex.weights.y;
    if vertex.weights.z > 0.0 {
        posed += skinned(joints.z, rest) * vertex.weights.z + skinned(joints.w, rest) * vertex.weights.w;
    }
    let heading = bitcast<f32>(mesh_instance.params.x);
    let position = mesh_instance.placement.xyz + rotate_z(heading, posed[0]) * mesh_instance.placement.w;
    return Figure(
        view.clip_from_relative * vec4f(position, 1.0),
        position,
        rotate_z(heading, posed[1]),
        vertex.uvs,
        vec3f(vertex.color_dye.rgb) / 255.0,
        vec4u(vertex.color_dye.a, vertex.more.zw, mesh_instance.params.y),
        bitcast<f32>(mesh_instance.params.w),
    );
}

@vertex
fn vertex_figure(vertex: FigureVertex, mesh_instance: MeshInstance) -> Figure {
    return posed_figure(vertex, mesh_instance);
}

@fragment
fn shade_figure(figure: Figure) -> @location(0) vec4f {
    var paint = Paint(figure.kinds.x, figure.color, figure.uvs.zw / PATTERN_REPEAT_M);
    let uv = figure.uvs.xy;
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
    return tone_map(hazy(albedo * irradiance(normal, sun_on(figure.position, figure.lod_blend), STREET_SKY_VISIBILITY), distance));
}

// A software adapter shades 16 pixels even for the smallest triangle. So at low quality, a figure
// without textures is lit per vertex.
struct PlainFigure {
    @builtin(position) clip: vec4f,
    // The light that white fabric would reflect (rgb), and the distance from the eye (w).
    @location(0) lit: vec4f,
    @location(1) fabric_uv: vec2f,
    @location(2) @interpolate(flat) dyed: vec2u,
}

@vertex
fn vertex_plain_figure(vertex: FigureVertex, mesh_instance: MeshInstance) -> PlainFigure {
    let figure = posed_figure(vertex, mesh_instance);
    let to_eye = light.eye - figure.position;
    let distance = length(to_eye);
    let normal = facing(normalize(figure.normal), to_eye / distance, figure.kinds.z == 1u);
    let lit = figure.color * figure.color * irradiance(normal, sun_on(figure.position, figure.lod_blend), STREET_SKY_VISIBILITY);
    let fabric_uv = figure.uvs.zw / PATTERN_REPEAT_M;
    return PlainFigure(figure.clip, vec4f(lit, distance), fabric_uv, swatch(figure.kinds.x, figure.kinds.w));
}

@fragment
fn shade_plain_figure(figure: PlainFigure) -> @location(0) vec4f {
    let color = fabric_at(figure.dyed, figure.fabric_uv, figure.lit.w / crowd.focal_length);
    return tone_map(hazy(marked(color * color, MESH_MARK) * figure.lit.rgb, figure.lit.w));
}

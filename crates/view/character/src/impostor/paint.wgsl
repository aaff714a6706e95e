// The surface attributes of a character, and how they are packed into an impostor's texel.

struct Paint {
    // 0 where the model keeps its own colour.
    dye: u32,
    // Encoded with a gamma of 2. Under a dye, it is a grey.
    color: vec3f,
    // The fabric coordinates, in repeats of the pattern.
    fabric_uv: vec2f,
}

// `Pattern::REPEAT`, in metres.
const PATTERN_REPEAT_M = 0.32;
// `Vertex::NO_TEXTURE`.
const NO_TEXTURE = 255u;

// Applies a texel to a vertex's paint. The texel's alpha holds its dye.
fn textured(paint: Paint, color: vec3f, dye: f32) -> Paint {
    return Paint(max(paint.dye, u32(dye * 255.0 + 0.5)), paint.color * color, paint.fabric_uv);
}

// Flips the normal of a two-sided surface that is seen from behind, such as the inside of a skirt.
fn facing(normal: vec3f, toward_viewer: vec3f, two_sided: bool) -> vec3f {
    return select(normal, -normal, two_sided && dot(normal, toward_viewer) < -0.15);
}

// The normal's components are stored from 1 upward, so that no covered texel is 0.
fn pack_texel(paint: Paint, normal: vec2f) -> u32 {
    let tilt = vec2u(round(normal * 31.0 + 32.0));
    let own = vec3u(round(saturate(paint.color) * vec3f(31.0, 63.0, 31.0)));
    let ends = select(vec2u(fract(paint.fabric_uv) * 32.0) & vec2u(31u), own.rb, paint.dye == 0u);
    return tilt.x | tilt.y << 6u | paint.dye << 12u | ends.x << 16u | own.g << 21u | ends.y << 27u;
}

fn texel_normal(texel: u32) -> vec3f {
    let tilt = (vec2f(vec2u(texel, texel >> 6u) & vec2u(63u)) - 32.0) / 31.0;
    return vec3f(tilt, sqrt(saturate(1.0 - dot(tilt, tilt))));
}

fn texel_paint(texel: u32) -> Paint {
    let dye = (texel >> 12u) & 15u;
    let ends = vec2f(vec2u(texel >> 16u, texel >> 27u) & vec2u(31u));
    let middle = f32((texel >> 21u) & 63u) / 63.0;
    let color = select(vec3f(middle), vec3f(ends.x / 31.0, middle, ends.y / 31.0), dye == 0u);
    return Paint(dye, color, (ends + 0.5) / 32.0);
}

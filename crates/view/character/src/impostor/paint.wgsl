// What a point of a character is made of, and how an impostor's texel holds that.

struct Paint {
    // 0 where the colour is the model's own.
    dye: u32,
    // With a gamma of 2. Under a dye it is a grey.
    color: vec3f,
    // The place in the fabric, in repeats of a pattern.
    weave: vec2f,
}

const PATTERN_REPEAT_M = 0.32;
const NO_TEXTURE = 255u;

// A vertex's paint under a texture, whose alpha holds the dye.
fn textured(paint: Paint, color: vec3f, dye: f32) -> Paint {
    return Paint(max(paint.dye, u32(dye * 255.0 + 0.5)), paint.color * color, paint.weave);
}

// The inside of a skirt faces the other way than its vertices say.
fn facing(normal: vec3f, toward_viewer: vec3f, two_sided: bool) -> vec3f {
    return select(normal, -normal, two_sided && dot(normal, toward_viewer) < -0.15);
}

// The normal's numbers run from 1, so that no texel of the figure is 0.
fn pack_texel(paint: Paint, normal: vec2f) -> u32 {
    let tilt = vec2u(round(normal * 31.0 + 32.0));
    let own = vec3u(round(saturate(paint.color) * vec3f(31.0, 63.0, 31.0)));
    let ends = select(vec2u(fract(paint.weave) * 32.0) & vec2u(31u), own.rb, paint.dye == 0u);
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

// Sunlight, sky light, shadows and haze, shared by everything that is drawn.
//
// Positions are camera-relative: world coordinates minus `view.origin`. Colours are decoded and
// encoded with a gamma of 2, which is close to sRGB and much cheaper on a software adapter.

struct View {
    clip_from_relative: mat4x4f,
    origin: vec4f,
}

struct Light {
    inner_from_relative: mat4x4f,
    outer_from_relative: mat4x4f,
    overhead_from_relative: mat4x4f,
    inner_texel_m: f32,
    outer_texel_m: f32,
    overhead_depth_m: f32,
    shadow_texel_uv: f32,
    eye: vec3f,
    backdrop_height: f32,
    // A pixel's ray is ray_basis * (x, y, 1).
    ray_basis: mat3x3f,
    toward_light: vec3f,
    direct: vec3f,
    ambient: vec3f,
    night: f32,
    zenith: vec3f,
    horizon: vec3f,
    haze_per_m: f32,
    sea_centre: vec2f,
    // The number of a `Backdrop`.
    backdrop: f32,
    // One bit for each 1/128 of a turn round `sea_centre`, set where there is sea.
    sea_bearings: vec4u,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var<uniform> light: Light;
@group(1) @binding(1) var material_layers: texture_2d_array<f32>;
@group(1) @binding(2) var repeating: sampler;
@group(1) @binding(3) var inner_shadow: texture_depth_2d;
@group(1) @binding(4) var outer_shadow: texture_depth_2d;
@group(1) @binding(5) var comparing: sampler_comparison;
@group(1) @binding(6) var occlusion: texture_2d<f32>;
@group(1) @binding(7) var clamping: sampler;

// The fraction of sunlight that the ground and nearby walls reflect.
const BOUNCE = vec3f(0.2, 0.16, 0.11);

fn hash(cell: vec2f) -> f32 {
    let bits = bitcast<vec2u>(vec2i(cell));
    let mixed = (bits.x * 0x9e3779b1u) ^ (bits.y * 0x85ebca77u);
    return f32(((mixed ^ (mixed >> 15u)) * 0xc2b2ae3du) >> 8u) / 16777216.0;
}

fn noise(at: vec2f) -> f32 {
    let cell = floor(at);
    let t = smoothstep(vec2f(0.0), vec2f(1.0), at - cell);
    let low = mix(hash(cell), hash(cell + vec2f(1.0, 0.0)), t.x);
    let high = mix(hash(cell + vec2f(0.0, 1.0)), hash(cell + 1.0), t.x);
    return mix(low, high, t.y);
}

// Returns 1 inside a map, fading to 0 at its edge.
fn inside(clip: vec2f) -> f32 {
    return saturate((1.0 - max(abs(clip.x), abs(clip.y))) * 8.0);
}

fn lit_in(map: texture_depth_2d, clip: vec3f) -> f32 {
    let uv = uv_from_clip(clip.xy);
    if !HIGH_QUALITY {
        return textureSampleCompareLevel(map, comparing, uv, clip.z);
    }
    let a = vec2f(0.9, 0.4) * light.shadow_texel_uv;
    let b = vec2f(-a.y, a.x);
    return (textureSampleCompareLevel(map, comparing, uv + a, clip.z)
        + textureSampleCompareLevel(map, comparing, uv - a, clip.z)
        + textureSampleCompareLevel(map, comparing, uv + b, clip.z)
        + textureSampleCompareLevel(map, comparing, uv - b, clip.z)) / 4.0;
}

// Returns the sun's visibility, from 0 to 1. A normal offset of about a texel avoids shadow acne.
fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    let off = normal * select(1.3, 2.0, HIGH_QUALITY) + light.toward_light;
    let inner = (light.inner_from_relative * vec4f(position + off * light.inner_texel_m, 1.0)).xyz;
    if inside(inner.xy) > 0.05 {
        return lit_in(inner_shadow, inner);
    }
    let outer = (light.outer_from_relative * vec4f(position + off * light.outer_texel_m, 1.0)).xyz;
    return mix(1.0, lit_in(outer_shadow, outer), inside(outer.xy));
}

// Ambient occlusion: estimates the visible fraction of the sky from how far the surroundings rise
// above a point.
fn sky_visibility(position: vec3f, normal: vec3f) -> f32 {
    let clip = (light.overhead_from_relative * vec4f(position + normal * vec3f(1.5, 1.5, 0.3), 1.0)).xyz;
    let heights = textureSampleLevel(occlusion, clamping, uv_from_clip(clip.xy), 0.0).xy;
    let rise = max(heights - (clip.z - 0.5) * light.overhead_depth_m, vec2f(0.0));
    let hidden = dot(rise / (rise + vec2f(4.0, 9.0)), vec2f(0.36, 0.36));
    return 1.0 - hidden * inside(clip.xy);
}

fn irradiance(normal: vec3f, sun: f32, open: f32) -> vec3f {
    return irradiance_at(normal.z, dot(normal, light.toward_light), sun, open);
}

// Like `irradiance`, given only the normal's components upward and toward the sun.
fn irradiance_at(rise: f32, facing: f32, sun: f32, open: f32) -> vec3f {
    let upward = rise * 0.5 + 0.5;
    let sky = light.ambient * (0.55 + 0.45 * upward + 0.1 * facing);
    let bounced = light.direct * BOUNCE * (1.3 - upward);
    return light.direct * max(facing, 0.0) * sun + (sky + bounced) * open;
}

fn clear_sky(ray: vec3f) -> vec3f {
    let low = 1.0 - saturate(ray.z);
    return mix(light.zenith, light.horizon, low * low * low * low);
}

fn hazy(color: vec3f, distance: f32) -> vec3f {
    let depth = distance * light.haze_per_m;
    return mix(light.horizon, color, exp(-depth * (0.1 + depth * 0.6)));
}

// Compresses highlights and encodes a colour for the screen.
fn tone_map(color: vec3f) -> vec4f {
    let over = max(color - 0.6, vec3f(0.0));
    return vec4f(sqrt(min(color, vec3f(0.6)) + 0.4 * over / (over + 0.4)), 1.0);
}

// Placed models with glTF's materials. The structs match those in `models.rs`.

struct ModelMaterial {
    // The gamma-encoded colour, and then the opacity.
    color: vec4f,
    roughness: f32,
    metallic: f32,
    // 0 without a normal map.
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    is_blended: u32,
    is_two_sided: u32,
    // For each map, the two rows of its transform. A row ends in 1 if it takes the second UV set.
    transforms: array<mat2x4f, 4>,
}

@group(2) @binding(0) var<uniform> model_material: ModelMaterial;
@group(2) @binding(1) var color_map: texture_2d<f32>;
@group(2) @binding(2) var metallic_roughness_map: texture_2d<f32>;
@group(2) @binding(3) var normal_map: texture_2d<f32>;
@group(2) @binding(4) var occlusion_map: texture_2d<f32>;
@group(2) @binding(5) var color_sampler: sampler;
@group(2) @binding(6) var metallic_roughness_sampler: sampler;
@group(2) @binding(7) var normal_sampler: sampler;
@group(2) @binding(8) var occlusion_sampler: sampler;

struct ModelVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) uvs: vec4f,
    @location(3) tint: vec4f,
}

struct ModelSurface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) tint: vec3f,
}

@vertex
fn vertex_model(vertex: ModelVertex, placement: Placement) -> ModelSurface {
    let position = place_point(placement, vertex.position);
    let normal = rotate(placement.rotation, vertex.normal.xyz / placement.scale);
    let clip = view.clip_from_relative * vec4f(position, 1.0);
    return ModelSurface(clip, position, normal, vertex.uvs, vertex.tint.rgb);
}

fn map_uv(rows: mat2x4f, uvs: vec4f) -> vec2f {
    let uv = vec3f(mix(uvs.xy, uvs.zw, rows[0].w), 1.0);
    return vec2f(dot(rows[0].xyz, uv), dot(rows[1].xyz, uv));
}

fn model_color(surface: ModelSurface) -> vec4f {
    let uv = map_uv(model_material.transforms[0], surface.uvs);
    return model_material.color * textureSample(color_map, color_sampler, uv);
}

// Blending is drawn as a screen door, which needs no sorting.
fn is_cut_away(opacity: f32, pixel: vec2f) -> bool {
    // Jimenez's interleaved gradient noise.
    let threshold = fract(52.9829189 * fract(dot(floor(pixel), vec2f(0.06711056, 0.00583715))));
    return opacity < model_material.alpha_cutoff || (model_material.is_blended != 0u && opacity <= threshold);
}

// Tilts a normal by the normal map, in a frame that the screen's derivatives give.
fn mapped_normal(surface: ModelSurface, normal: vec3f) -> vec3f {
    let uv = map_uv(model_material.transforms[2], surface.uvs);
    let texel = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let across_x = cross(dpdy(surface.position), normal);
    let across_y = cross(normal, dpdx(surface.position));
    let winding = sign(dot(across_x, dpdx(surface.position)));
    let rightward = (across_x * dpdx(uv.x) + across_y * dpdy(uv.x)) * winding;
    let upward = (across_x * dpdx(uv.y) + across_y * dpdy(uv.y)) * -winding;
    let tilt = rightward * inverseSqrt(dot(rightward, rightward) + 1e-30) * texel.x
        + upward * inverseSqrt(dot(upward, upward) + 1e-30) * texel.y;
    return normalize(tilt * model_material.normal_scale + normal * max(texel.z, 0.01));
}

fn finish_of_model(surface: ModelSurface, is_front: bool) -> Finish {
    let color = model_color(surface);
    let normal = mapped_normal(surface, normalize(surface.normal)) * select(-1.0, 1.0, is_front);
    let metallic_roughness = textureSample(
        metallic_roughness_map, metallic_roughness_sampler, map_uv(model_material.transforms[1], surface.uvs));
    let reached = textureSample(occlusion_map, occlusion_sampler, map_uv(model_material.transforms[3], surface.uvs)).r;
    if is_cut_away(color.a, surface.clip.xy) || !(is_front || model_material.is_two_sided != 0u) {
        discard;
    }
    // The G-buffer has no channel for occlusion, so it darkens the colour.
    let shade = surface.tint * mix(1.0, reached, model_material.occlusion_strength);
    return Finish(
        vec4f(color.rgb * sqrt(shade), model_material.roughness * metallic_roughness.g),
        vec4f(normal * 0.5 + 0.5, mix(FIRST_METALNESS, 1.0, model_material.metallic * metallic_roughness.b)),
    );
}

@fragment
fn shade_model(surface: ModelSurface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return light_surface(finish_of_model(surface, is_front), surface.position);
}

@fragment
fn write_model_gbuffer(surface: ModelSurface, @builtin(front_facing) is_front: bool) -> Finish {
    return finish_of_model(surface, is_front);
}

@fragment
fn cut_model_shadow(surface: ModelSurface) {
    if is_cut_away(model_color(surface).a, surface.clip.xy) {
        discard;
    }
}

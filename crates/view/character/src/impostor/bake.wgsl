// Draws a posed mesh into one cell of the atlas for each instance.

@group(0) @binding(0) var textures: texture_2d_array<f32>;
@group(0) @binding(1) var repeating: sampler;

struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv_weave: vec4f,
    @location(3) color_dye: vec4u,
    // The last two are the texture, and whether it has two sides.
    @location(4) more: vec4u,
}

struct Shot {
    // Each takes a point to one of its clip coordinates, and lies along the view's own axis.
    @location(5) right: vec4f,
    @location(6) up: vec4f,
    @location(7) toward: vec4f,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) uv_weave: vec4f,
    @location(2) color: vec3f,
    @location(3) @interpolate(flat) kinds: vec3u,
}

@vertex
fn place(corner: Corner, shot: Shot) -> Point {
    let clip = vec4f(corner.position, 1.0) * mat3x4f(shot.right, shot.up, shot.toward);
    let normal = corner.normal * mat3x3f(normalize(shot.right.xyz), normalize(shot.up.xyz), normalize(shot.toward.xyz));
    let color = vec3f(corner.color_dye.rgb) / 255.0;
    return Point(vec4f(clip, 1.0), normal, corner.uv_weave, color, vec3u(corner.color_dye.a, corner.more.zw));
}

@fragment
fn shade(point: Point) -> @location(0) u32 {
    var paint = Paint(point.kinds.x, point.color, point.uv_weave.zw / PATTERN_REPEAT_M);
    let uv = point.uv_weave.xy;
    let color = textureSample(textures, repeating, uv, point.kinds.y).rgb;
    if point.kinds.y != NO_TEXTURE {
        let texel = vec2u(fract(uv) * vec2f(textureDimensions(textures)));
        paint = textured(paint, color, textureLoad(textures, texel, point.kinds.y, 0).a);
    }
    return pack_texel(paint, facing(normalize(point.normal), vec3f(0.0, 0.0, 1.0), point.kinds.z == 1u).xy);
}

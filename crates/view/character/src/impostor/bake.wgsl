// Draws a posed mesh into the atlas, with one instance for each cell.

@group(0) @binding(0) var textures: texture_2d_array<f32>;
@group(0) @binding(1) var repeating: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color_dye: vec4u,
    // The last two components are the texture index and whether the surface is two-sided.
    @location(4) more: vec4u,
}

struct Projection {
    // The rows of the projection matrix. Each is parallel to one of the view's axes.
    @location(5) right: vec4f,
    @location(6) up: vec4f,
    @location(7) toward: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) uvs: vec4f,
    @location(2) color: vec3f,
    @location(3) @interpolate(flat) kinds: vec3u,
}

@vertex
fn vertex_main(vertex: Vertex, projection: Projection) -> Varyings {
    let clip = vec4f(vertex.position, 1.0) * mat3x4f(projection.right, projection.up, projection.toward);
    let normal = vertex.normal * mat3x3f(normalize(projection.right.xyz), normalize(projection.up.xyz), normalize(projection.toward.xyz));
    let color = vec3f(vertex.color_dye.rgb) / 255.0;
    return Varyings(vec4f(clip, 1.0), normal, vertex.uvs, color, vec3u(vertex.color_dye.a, vertex.more.zw));
}

@fragment
fn fragment_main(varyings: Varyings) -> @location(0) u32 {
    var paint = Paint(varyings.kinds.x, varyings.color, varyings.uvs.zw / PATTERN_REPEAT_M);
    let uv = varyings.uvs.xy;
    let color = textureSample(textures, repeating, uv, varyings.kinds.y).rgb;
    if varyings.kinds.y != NO_TEXTURE {
        let texel = vec2u(fract(uv) * vec2f(textureDimensions(textures)));
        paint = textured(paint, color, textureLoad(textures, texel, varyings.kinds.y, 0).a);
    }
    return pack_texel(paint, facing(normalize(varyings.normal), vec3f(0.0, 0.0, 1.0), varyings.kinds.z == 1u).xy);
}

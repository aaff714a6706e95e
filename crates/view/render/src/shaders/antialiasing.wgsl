// Post-process antialiasing in the manner of FXAA: where brightness changes sharply, blur along the
// edge but not across it.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var clamping: sampler;

// An edge with less contrast in the green channel is not blurred.
const MIN_CONTRAST = 0.09;

fn color_at(uv: vec2f) -> vec3f {
    return textureSampleLevel(picture, clamping, uv, 0.0).rgb;
}

@fragment
fn smooth_edges(screen: Screen) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(picture));
    let uv = screen.pixel.xy * texel;
    let square = textureGather(1, picture, clamping, uv + texel * 0.5);
    let top_left = square.w;
    let top_right = square.z;
    let bottom_left = square.x;
    let bottom_right = square.y;
    let along = vec2f(top_left + top_right - bottom_left - bottom_right, top_right + bottom_right - top_left - bottom_left);
    let contrast = length(along);
    let offset = along / max(contrast, MIN_CONTRAST) * texel * select(0.6, 0.0, contrast < MIN_CONTRAST);
    return vec4f((color_at(uv + offset) + color_at(uv - offset)) / 2.0, 1.0);
}

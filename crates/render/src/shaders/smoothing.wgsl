// Anti-aliasing after the fact, in the manner of FXAA: where brightness changes sharply, blur
// along the edge and not across it.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var clamping: sampler;

const MIN_CONTRAST = 0.05;

fn color_at(uv: vec2f) -> vec3f {
    return textureSampleLevel(picture, clamping, uv, 0.0).rgb;
}

@fragment
fn smooth_edges(screen: Screen) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(picture));
    let uv = screen.pixel.xy * texel;
    let top_left = color_at(uv - texel * 0.5).g;
    let bottom_right = color_at(uv + texel * 0.5).g;
    let top_right = color_at(uv + texel * vec2f(0.5, -0.5)).g;
    let bottom_left = color_at(uv + texel * vec2f(-0.5, 0.5)).g;
    let along = vec2f(top_left + top_right - bottom_left - bottom_right, top_right + bottom_right - top_left - bottom_left);
    let contrast = length(along);
    if contrast < MIN_CONTRAST {
        return textureLoad(picture, vec2i(screen.pixel.xy), 0);
    }
    let reach = along / contrast * texel * 0.7;
    return vec4f((color_at(uv + reach) + color_at(uv - reach)) / 2.0, 1.0);
}

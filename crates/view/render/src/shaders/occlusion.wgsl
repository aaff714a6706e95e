// Blurs the overhead depth map for ambient occlusion. The result is the mean height within a short
// radius and within a long one.

@group(0) @binding(0) var overhead: texture_depth_2d;
// The map's half-width (x) and its depth range (y), in metres.
@group(0) @binding(1) var<uniform> scale: vec4f;

// The two radii, in metres.
const RADII_M = vec2f(2.0, 9.0);
// The number of samples for each radius.
const TAPS = 12;
// The cosine and sine of the golden angle, which spreads the samples evenly over a disc.
const GOLDEN_ROTATION = vec2f(-0.7373688, 0.6754903);

// Returns the depth at a texel, or `otherwise` where nothing was drawn.
fn depth_at(texel: vec2f, otherwise: f32) -> f32 {
    let last = vec2i(textureDimensions(overhead)) - 1;
    let depth = textureLoad(overhead, clamp(vec2i(texel), vec2i(0), last), 0);
    return select(otherwise, depth, depth > 0.0);
}

@fragment
fn blur_heights(screen: Screen) -> @location(0) vec2f {
    let radii = RADII_M * f32(textureDimensions(overhead).x) / (2.0 * scale.x);
    let own = depth_at(screen.pixel.xy, 0.45);
    var sum = vec2f(0.0);
    var direction = vec2f(1.0, 0.0);
    for (var tap = 0; tap < TAPS; tap++) {
        let offset = direction * sqrt((f32(tap) + 0.5) / f32(TAPS));
        sum += vec2f(depth_at(screen.pixel.xy + offset * radii.x, own), depth_at(screen.pixel.xy + offset * radii.y, own));
        direction = vec2f(direction.x * GOLDEN_ROTATION.x - direction.y * GOLDEN_ROTATION.y, direction.x * GOLDEN_ROTATION.y + direction.y * GOLDEN_ROTATION.x);
    }
    return (sum / f32(TAPS) - 0.5) * scale.y;
}

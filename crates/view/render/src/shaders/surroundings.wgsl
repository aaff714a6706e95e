// Blurs the overhead depth map into the mean height within a short and a long radius.

@group(0) @binding(0) var overhead: texture_depth_2d;
// The map's half-width and its range of depth, in metres.
@group(0) @binding(1) var<uniform> scale: vec4f;

const RADII_M = vec2f(2.0, 9.0);
const TAPS = 12;
// Cosine and sine of the golden angle, which spreads the taps evenly over a disc.
const TURN = vec2f(-0.7373688, 0.6754903);

// Where nothing was drawn, `otherwise` stands in.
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
        direction = vec2f(direction.x * TURN.x - direction.y * TURN.y, direction.x * TURN.y + direction.y * TURN.x);
    }
    return (sum / f32(TAPS) - 0.5) * scale.y;
}

// One triangle that covers the whole target, at the farthest depth.

struct Screen {
    @builtin(position) pixel: vec4f,
    // From -1 to 1, with y up.
    @location(0) place: vec2f,
}

@vertex
fn cover_screen(@builtin(vertex_index) corner: u32) -> Screen {
    let place = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Screen(vec4f(place, 0.0, 1.0), place);
}

fn uv_from_clip(place: vec2f) -> vec2f {
    return place * vec2f(0.5, -0.5) + 0.5;
}

// A full-screen triangle at the farthest depth.

struct Screen {
    @builtin(position) pixel: vec4f,
    // Normalised device coordinates: from -1 to 1, with y up.
    @location(0) ndc: vec2f,
}

@vertex
fn cover_screen(@builtin(vertex_index) corner: u32) -> Screen {
    let ndc = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Screen(vec4f(ndc, 0.0, 1.0), ndc);
}

fn uv_from_clip(ndc: vec2f) -> vec2f {
    return ndc * vec2f(0.5, -0.5) + 0.5;
}

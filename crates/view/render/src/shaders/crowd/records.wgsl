// What the passes that choose people's forms share with those that draw them.

struct Crowd {
    // The four sides of the view, facing inward.
    sides: array<vec4f, 4>,
    eye: vec3f,
    // The size in pixels of one metre seen from one metre away.
    focal_length: f32,
    toward_light: vec3f,
    people: u32,
    characters: u32,
    // How many people one thread counts.
    run: u32,
    forms: u32,
    marks_forms: u32,
    // Room for meshes, and for each one's joints.
    puppets: u32,
    joints: u32,
    // From this height in pixels a mesh is the fine one.
    fine_px: f32,
}

struct Clip {
    first_turn: u32,
    poses: u32,
    first_particle: u32,
    cloths: u32,
    first_cell: u32,
    frames: u32,
}

struct Character {
    height: f32,
    // 0 if it has no impostors.
    texel: f32,
    centre: f32,
    thickness: f32,
    views: u32,
    first_joint: u32,
    joints: u32,
    particles: u32,
    // The colour and dye that cover most of its upper and of its lower half.
    paints: vec2u,
    clips: array<Clip, 4>,
}

// Somebody in view.
struct Card {
    feet: vec3f,
    scale: f32,
    heading: f32,
    outfit: u32,
    // The cells seen from the eye and from the sun. A speck has its two colours here, and its
    // height and thickness in place of its outfit.
    cells: vec2u,
}

struct Turn {
    rotation: vec4f,
    shift: vec3f,
}

// The colour and pattern, and the ink and its share, of one person's dye. As `Dye::swatch_of`.
fn swatch(dye: u32, outfit: u32) -> vec2u {
    let mixed = (outfit ^ (max(dye, 4u) * 0x9e3779b9u)) * 0x85ebca6bu;
    return textureLoad(palette, vec2u(((mixed ^ (mixed >> 15u)) * 0xc2b2ae35u) >> 26u, dye), 0).xy;
}

fn spin(by: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(by.xyz, cross(by.xyz, vector) + by.w * vector);
}

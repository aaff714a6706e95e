// The declarations that the level-of-detail passes and the render passes share.

struct Crowd {
    // The four side planes of the frustum, facing inward.
    sides: array<vec4f, 4>,
    eye: vec3f,
    // The focal length, in pixels.
    focal_length: f32,
    toward_light: vec3f,
    people: u32,
    characters: u32,
    // The number of people that one thread of the sort counts.
    chunk: u32,
    lod_mode: u32,
    show_lod: u32,
    // The capacity for mesh instances. `joints` is the number of joints reserved for each.
    mesh_instances: u32,
    joints: u32,
    // Above this height in pixels, the fine mesh is used.
    fine_px: f32,
}

struct Clip {
    first_transform: u32,
    poses: u32,
    first_particle: u32,
    cloths: u32,
    first_cell: u32,
    frames: u32,
}

struct Character {
    height: f32,
    // The side of an impostor texel in metres, or 0 if the character has no impostors.
    texel: f32,
    centre: f32,
    thickness: f32,
    views: u32,
    first_joint: u32,
    joints: u32,
    particles: u32,
    // The dominant colour and dye of the upper half and of the lower half.
    paints: vec2u,
    clips: array<Clip, 4>,
}

// The billboard of a person in view.
struct Card {
    feet: vec3f,
    scale: f32,
    heading: f32,
    outfit: u32,
    // The cells seen from the eye and from the sun. A speck stores its two colours here, and its
    // height and thickness in `outfit`. Its `heading` is 1 if it is large enough to have a figure's outline.
    cells: vec2u,
}

struct RigidTransform {
    rotation: vec4f,
    translation: vec3f,
}

// Returns a person's swatch for a dye: the base colour with the pattern, and the ink with its
// coverage. It matches `Dye::swatch_of`.
fn swatch(dye: u32, outfit: u32) -> vec2u {
    let mixed = (outfit ^ (max(dye, 4u) * 0x9e3779b9u)) * 0x85ebca6bu;
    return textureLoad(palette, vec2u(((mixed ^ (mixed >> 15u)) * 0xc2b2ae35u) >> 26u, dye), 0).xy;
}

fn rotate_by_quaternion(by: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(by.xyz, cross(by.xyz, vector) + by.w * vector);
}

// The flat forms of people: impostors, their shadows, and specks. A vertex's number names its card.

// A card is drawn this much nearer than it is, in thicknesses, so that the ground spares the feet.
const FORWARD = 0.7;
const SHADOW_LIFT_M = 0.035;
const TURN = 6.2831853;

// One corner of a card, as it is seen from some direction.
struct Corner {
    position: vec3f,
    // In the atlas.
    texel: vec2f,
    // Right, up and toward the viewer, as the cell has them.
    axes: mat3x3f,
    texel_m: f32,
    thickness: f32,
}

fn centre_of(card: Card, cell: vec4u) -> vec3f {
    return card.feet + vec3f(0.0, 0.0, characters[(cell.w >> 8u) & 255u].centre * card.scale);
}

// A cell is its corner, size and offset, and then its view, character, ring and mirroring.
fn corner_of(card: Card, cell: vec4u, toward: vec3f, index: u32) -> Corner {
    let character = (cell.w >> 8u) & 255u;
    let ring = (cell.w >> 1u) & 7u;
    let thickness = characters[character].thickness;
    let height = 2.0 * characters[character].centre;
    let bearing = card.heading + f32(cell.w >> 16u) / f32(max(characters[character].views, 1u)) * TURN;
    let elevation = select(RINGS[min(ring, TOP_RING - 1u)], TURN / 4.0, ring == TOP_RING);
    let level = vec2f(cos(bearing), sin(bearing));
    let baked = vec3f(level * cos(elevation), sin(elevation));
    let up = vec3f(-level * baked.z, cos(elevation));
    let right = vec3f(-level.y, level.x, 0.0) * (1.0 - 2.0 * f32(cell.w & 1u));
    // The cell is thrown onto the plane that best fits an upright figure, and that plane is looked
    // at from here. So between two views the picture stretches and turns as the figure would.
    let extent = vec3f(thickness, thickness, height);
    let along = up * extent * extent / dot(up * extent, up * extent);

    // A mirrored card's corners go round the other way too, so that it still faces the eye.
    let share = vec2f(f32((index ^ cell.w) & 1u), f32((index >> 1u) & 1u));
    let within = vec2f(vec2u(cell.y & 0xffffu, cell.y >> 16u)) * share;
    let offset = vec2f(bitcast<vec2i>(vec2u(cell.z << 16u, cell.z)) >> vec2u(16u));
    let texel_m = characters[character].texel * card.scale;
    let on_plane = right * (offset.x + within.x) + along * (offset.y - within.y);
    let across = on_plane - toward * dot(on_plane, toward);
    // The edges are drawn in by a hair, so that no rounding reads the next cell.
    let texel = vec2f(vec2u(cell.x & 0xffffu, cell.x >> 16u)) + within + (0.5 - share) * 0.04;
    return Corner(centre_of(card, cell) + across * texel_m, texel, mat3x3f(right, up, baked), texel_m, thickness * card.scale);
}

fn texel_at(place: vec2f, level: u32) -> u32 {
    return textureLoad(atlas, vec2u(place) >> vec2u(level), i32(level)).r;
}

fn level_for(texels_a_pixel: f32) -> u32 {
    return u32(clamp(log2(texels_a_pixel) + select(0.2, -0.7, HIGH_QUALITY), 0.0, f32(LEVELS - 1u)));
}

struct Impostor {
    @builtin(position) clip: vec4f,
    // The place in the atlas, the sunlight there, and the distance.
    @location(0) PER_SAMPLE at: vec4f,
    // The way to the sun along the card's axes, and then the height of its up and forward axes.
    @location(1) @interpolate(flat) toward_light: vec3f,
    @location(2) @interpolate(flat) rise: vec2f,
    @location(3) @interpolate(flat) outfit_level: vec2u,
}

@vertex
fn place_impostor(@builtin(vertex_index) index: u32) -> Impostor {
    let card = cards[index / 4u];
    let cell = cells[card.cells.x];
    let to_eye = crowd.eye - centre_of(card, cell);
    let distance = length(to_eye);
    let toward = to_eye / distance;
    let corner = corner_of(card, cell, toward, index);
    let position = mix(corner.position, crowd.eye, min(corner.thickness * FORWARD / distance, 0.5));
    let lit_at = mix(card.feet, corner.position, vec3f(0.3, 0.3, 0.8));
    return Impostor(
        view.clip_from_near * vec4f(position, 1.0),
        vec4f(corner.texel, sun_on(lit_at, 1.0), distance),
        light.toward_light * corner.axes,
        vec2f(corner.axes[1].z, corner.axes[2].z),
        vec2u(card.outfit, level_for(distance / (crowd.focal_length * corner.texel_m))),
    );
}

@fragment
fn shade_impostor(impostor: Impostor) -> @location(0) vec4f {
    let texel = texel_at(impostor.at.xy, impostor.outfit_level.y);
    if texel == 0u {
        discard;
    }
    let normal = texel_normal(texel);
    let albedo = albedo_of(texel_paint(texel), impostor.outfit_level.x, impostor.at.w / crowd.focal_length);
    let lit = irradiance_at(dot(normal.yz, impostor.rise), dot(normal, impostor.toward_light), impostor.at.z, OPEN);
    return develop(hazy(marked(albedo, IMPOSTOR_MARK) * lit, impostor.at.w));
}

struct Shade {
    @builtin(position) clip: vec4f,
    // The place in the atlas or, without sun, across a blot.
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) sun: f32,
}

// What the sun sees of a person, for the shadow map.
@vertex
fn place_sun_card(@builtin(vertex_index) index: u32) -> Shade {
    let card = cards[index / 4u];
    let corner = corner_of(card, cells[card.cells.y], crowd.toward_light, index);
    return Shade(view.clip_from_near * vec4f(corner.position, 1.0), corner.texel, 1.0);
}

@fragment
fn cut_sun_card(shade: Shade) {
    if texel_at(shade.at, 0u) == 0u {
        discard;
    }
}

// Where people are not in the shadow map, what the sun sees of them is laid on the ground. In the
// shade, and under those who are in the map, there is a soft blot.
@vertex
fn place_ground_shadow(@builtin(vertex_index) index: u32) -> Shade {
    let card = cards[index / 4u];
    let cell = cells[card.cells.y];
    let across = vec2f(f32(index & 1u), -f32((index >> 1u) & 1u)) * 2.0 + vec2f(-1.0, 1.0);
    var shade = Shade(vec4f(card.feet + vec3f(across * 0.42 * card.scale, 0.0), 1.0), across, 0.0);
    if !HIGH_QUALITY && cell.y != 0u && light.toward_light.z > 0.12 {
        let sun = sun_on(card.feet + vec3f(0.0, 0.0, 0.4), 1.0);
        if sun > 0.5 {
            let corner = corner_of(card, cell, light.toward_light, index);
            let fall = light.toward_light * (corner.position.z - card.feet.z) / light.toward_light.z;
            // As dark as the ground is without the sun, on a screen with a gamma of 2.
            let up = vec3f(0.0, 0.0, 1.0);
            let kept = irradiance(up, 0.0, OPEN).g / irradiance(up, 1.0, OPEN).g;
            shade = Shade(vec4f(corner.position - fall, 1.0), corner.texel, 1.001 - sqrt(kept));
        }
    }
    shade.clip = view.clip_from_near * (shade.clip + vec4f(0.0, 0.0, SHADOW_LIFT_M, 0.0));
    return shade;
}

@fragment
fn shade_ground_shadow(shade: Shade) -> @location(0) vec4f {
    let cover = saturate((1.0 - dot(shade.at, shade.at)) * 1.3);
    var strength = cover * cover * 0.22;
    if shade.sun > 0.0 {
        strength = shade.sun * f32(texel_at(shade.at, 0u) != 0u);
    }
    return vec4f(0.02, 0.04, 0.1, strength);
}

struct Speck {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

// One triangle that stands on its point, with about the figure's area.
@vertex
fn place_speck(@builtin(vertex_index) index: u32) -> Speck {
    let card = cards[index / 3u];
    let size = unpack2x16float(card.outfit) * card.scale;
    let centre = card.feet + vec3f(0.0, 0.0, size.x / 2.0);
    let distance = distance(crowd.eye, centre);
    let toward = (crowd.eye - centre) / distance;
    let right = normalize(vec3f(-toward.y, toward.x, 0.0) + vec3f(1e-5, 0.0, 0.0));
    let length = size.x * length(toward.xy) + size.y * abs(toward.z);
    let side = f32(index % 3u) - 1.0;
    let corner = right * side * size.y * 0.85 + cross(toward, right) * length * (abs(side) - 0.58);
    let color = unpack4x8unorm(select(card.cells.x, card.cells.y, side == 0.0)).rgb;
    let lit = irradiance(normalize(toward + vec3f(0.0, 0.0, 0.1)) * 0.8, sun_on(centre, 1.0), OPEN);
    let position = centre + corner + toward * size.y * FORWARD;
    return Speck(view.clip_from_near * vec4f(position, 1.0), develop(hazy(marked(color * color, SPECK_MARK) * lit, distance)).rgb);
}

@fragment
fn shade_speck(speck: Speck) -> @location(0) vec4f {
    return vec4f(speck.color, 1.0);
}

// People as billboards: impostors, their shadows, and specks. The vertex index selects the
// card.

// A card is moved toward the eye by this multiple of its thickness, so that the ground does not
// hide the feet.
const DEPTH_BIAS = 0.7;
// The height of a planar shadow above the ground, in metres, which avoids z-fighting.
const SHADOW_LIFT_M = 0.035;
// A full turn, in radians.
const TAU = 6.2831853;

// One corner of a card, as seen from some direction.
struct Corner {
    position: vec3f,
    // The position in the atlas, in texels.
    texel: vec2f,
    // The axes with which the cell was baked: right, up and toward the viewer.
    axes: mat3x3f,
    texel_m: f32,
    thickness: f32,
}

fn centre_of(card: Card, cell: vec4u) -> vec3f {
    return card.feet + vec3f(0.0, 0.0, characters[(cell.w >> 8u) & 255u].centre * card.scale);
}

// Returns corner `index` of a card that is seen from the direction `toward`. The words of `cell`
// hold its position, its size, its offset, and then its view, character, ring and mirror flag.
fn corner_of(card: Card, cell: vec4u, toward: vec3f, index: u32) -> Corner {
    let character = (cell.w >> 8u) & 255u;
    let ring = (cell.w >> 1u) & 7u;
    let thickness = characters[character].thickness;
    let height = 2.0 * characters[character].centre;
    let bearing = card.heading + f32(cell.w >> 16u) / f32(max(characters[character].views, 1u)) * TAU;
    let elevation = select(RINGS[min(ring, TOP_RING - 1u)], TAU / 4.0, ring == TOP_RING);
    let level = vec2f(cos(bearing), sin(bearing));
    let baked = vec3f(level * cos(elevation), sin(elevation));
    let up = vec3f(-level * baked.z, cos(elevation));
    let right = vec3f(-level.y, level.x, 0.0) * (1.0 - 2.0 * f32(cell.w & 1u));
    // Project the cell onto the plane that best fits an upright figure, and view that plane from
    // the actual direction. Between two baked views, the image then stretches and turns as the
    // figure would.
    let extent = vec3f(thickness, thickness, height);
    let along = up * extent * extent / dot(up * extent, up * extent);

    // Reverse the winding of a mirrored card, so that it still faces the eye.
    let fraction = vec2f(f32((index ^ cell.w) & 1u), f32((index >> 1u) & 1u));
    let within = vec2f(vec2u(cell.y & 0xffffu, cell.y >> 16u)) * fraction;
    let offset = vec2f(bitcast<vec2i>(vec2u(cell.z << 16u, cell.z)) >> vec2u(16u));
    let texel_m = characters[character].texel * card.scale;
    let on_plane = right * (offset.x + within.x) + along * (offset.y - within.y);
    let across = on_plane - toward * dot(on_plane, toward);
    // Inset the edges slightly, so that rounding never reads the next cell.
    let texel = vec2f(vec2u(cell.x & 0xffffu, cell.x >> 16u)) + within + (0.5 - fraction) * 0.04;
    return Corner(centre_of(card, cell) + across * texel_m, texel, mat3x3f(right, up, baked), texel_m, thickness * card.scale);
}

fn texel_at(coordinates: vec2f, level: u32) -> u32 {
    return textureLoad(atlas, vec2u(coordinates) >> vec2u(level), i32(level)).r;
}

fn level_for(texels_per_pixel: f32) -> u32 {
    return u32(clamp(log2(texels_per_pixel) + select(0.2, -0.7, HIGH_QUALITY), 0.0, f32(LEVELS - 1u)));
}

struct Impostor {
    @builtin(position) clip: vec4f,
    // The position in the atlas (xy), the sun's visibility (z), and the distance from the eye (w).
    @location(0) PER_SAMPLE at: vec4f,
    // The direction to the sun in the card's axes. `rise` is the world z of its up and forward
    // axes.
    @location(1) @interpolate(flat) toward_light: vec3f,
    @location(2) @interpolate(flat) rise: vec2f,
    @location(3) @interpolate(flat) outfit_level: vec2u,
}

@vertex
fn vertex_impostor(@builtin(vertex_index) index: u32) -> Impostor {
    let card = cards[index / 4u];
    let cell = cells[card.cells.x];
    let to_eye = crowd.eye - centre_of(card, cell);
    let distance = length(to_eye);
    let toward = to_eye / distance;
    let corner = corner_of(card, cell, toward, index);
    let position = mix(corner.position, crowd.eye, min(corner.thickness * DEPTH_BIAS / distance, 0.5));
    let lit_at = mix(card.feet, corner.position, vec3f(0.3, 0.3, 0.8));
    return Impostor(
        view.clip_from_relative * vec4f(position, 1.0),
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
    let lit = irradiance_at(dot(normal.yz, impostor.rise), dot(normal, impostor.toward_light), impostor.at.z, STREET_SKY_VISIBILITY);
    return tone_map(hazy(marked(albedo, IMPOSTOR_MARK) * lit, impostor.at.w));
}

struct Shadow {
    @builtin(position) clip: vec4f,
    // The position in the atlas or, for a blob shadow, within the blob.
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) sun: f32,
}

// Draws a person's silhouette, as seen from the sun, into the shadow map.
@vertex
fn vertex_sun_card(@builtin(vertex_index) index: u32) -> Shadow {
    let card = cards[index / 4u];
    let corner = corner_of(card, cells[card.cells.y], crowd.toward_light, index);
    return Shadow(view.clip_from_relative * vec4f(corner.position, 1.0), corner.texel, 1.0);
}

@fragment
fn alpha_test_sun_card(shadow: Shadow) {
    if texel_at(shadow.at, 0u) == 0u {
        discard;
    }
}

// If people are not in the shadow map, projects a person's silhouette onto the ground as a planar
// shadow. In the shade, or if people are in the shadow map, draws a soft blob shadow instead.
@vertex
fn vertex_ground_shadow(@builtin(vertex_index) index: u32) -> Shadow {
    let card = cards[index / 4u];
    let cell = cells[card.cells.y];
    let across = vec2f(f32(index & 1u), -f32((index >> 1u) & 1u)) * 2.0 + vec2f(-1.0, 1.0);
    var shadow = Shadow(vec4f(card.feet + vec3f(across * 0.42 * card.scale, 0.0), 1.0), across, 0.0);
    if !HIGH_QUALITY && cell.y != 0u && light.toward_light.z > 0.12 {
        let sun = sun_on(card.feet + vec3f(0.0, 0.0, 0.4), 1.0);
        if sun > 0.5 {
            let corner = corner_of(card, cell, light.toward_light, index);
            let fall = light.toward_light * (corner.position.z - card.feet.z) / light.toward_light.z;
            // Darken the ground to its brightness without sun, allowing for a gamma of 2.
            let up = vec3f(0.0, 0.0, 1.0);
            let kept = irradiance(up, 0.0, STREET_SKY_VISIBILITY).g / irradiance(up, 1.0, STREET_SKY_VISIBILITY).g;
            shadow = Shadow(vec4f(corner.position - fall, 1.0), corner.texel, 1.001 - sqrt(kept));
        }
    }
    shadow.clip = view.clip_from_relative * (shadow.clip + vec4f(0.0, 0.0, SHADOW_LIFT_M, 0.0));
    return shadow;
}

@fragment
fn shade_ground_shadow(shadow: Shadow) -> @location(0) vec4f {
    let cover = saturate((1.0 - dot(shadow.at, shadow.at)) * 1.3);
    var strength = cover * cover * 0.22;
    if shadow.sun > 0.0 {
        strength = shadow.sun * f32(texel_at(shadow.at, 0u) != 0u);
    }
    return vec4f(0.02, 0.04, 0.1, strength);
}

struct Speck {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
    // The lit colours of the top, the legs and the skin.
    @location(1) @interpolate(flat) paints: vec3u,
    // The position in the figure, in multiples of its height from between its feet, and then 1 if the
    // speck has that outline.
    @location(2) within: vec3f,
}

// The gamma-encoded skin colour of a speck that has a figure's outline.
const SPECK_SKIN = vec3f(0.72, 0.55, 0.44);

// Draws one downward-pointing triangle. A small one has about the figure's area. A larger one, which
// stands in for an impostor that is not baked yet, encloses a figure that is cut out of it.
@vertex
fn vertex_speck(@builtin(vertex_index) index: u32) -> Speck {
    let card = cards[index / 3u];
    let size = unpack2x16float(card.outfit) * card.scale;
    let centre = card.feet + vec3f(0.0, 0.0, size.x / 2.0);
    let distance = distance(crowd.eye, centre);
    let toward = (crowd.eye - centre) / distance;
    let right = normalize(vec3f(-toward.y, toward.x, 0.0) + vec3f(1e-5, 0.0, 0.0));
    let length = size.x * length(toward.xy) + size.y * abs(toward.z);
    let side = f32(index % 3u) - 1.0;
    let within = vec2f(side * 0.36, abs(side) * 1.6 - 0.6);
    let offset = mix(vec2f(side * size.y * 0.85, abs(side) - 0.58), vec2f(within.x * size.x, within.y - 0.5), card.heading);
    let corner = right * offset.x + cross(toward, right) * length * offset.y;
    let lit = irradiance(normalize(toward + vec3f(0.0, 0.0, 0.1)) * 0.8, sun_on(centre, 1.0), STREET_SKY_VISIBILITY);
    let top = lit_speck(unpack4x8unorm(card.cells.x).rgb, lit, distance);
    let legs = lit_speck(unpack4x8unorm(card.cells.y).rgb, lit, distance);
    let paints = vec3u(pack4x8unorm(top), pack4x8unorm(legs), pack4x8unorm(lit_speck(SPECK_SKIN, lit, distance)));
    let position = centre + corner + toward * size.y * DEPTH_BIAS;
    return Speck(view.clip_from_relative * vec4f(position, 1.0), select(top, legs, side == 0.0).rgb, paints, vec3f(within, card.heading));
}

fn lit_speck(color: vec3f, lit: vec3f, distance: f32) -> vec4f {
    return tone_map(hazy(marked(color * color, SPECK_MARK) * lit, distance));
}

@fragment
fn shade_speck(speck: Speck) -> @location(0) vec4f {
    let at = vec2f(abs(speck.within.x), speck.within.y);
    let is_head = distance(at, vec2f(0.0, 0.91)) < 0.08;
    let is_top = at.y > 0.48 && at.y < 0.84 && at.x < min(0.14, 0.92 - at.y);
    let is_leg = at.y > 0.0 && at.y <= 0.48 && at.x < 0.07 + 0.08 * at.y;
    let is_figure = speck.within.z > 0.5;
    if is_figure && !(is_head || is_top || is_leg) {
        discard;
    }
    let paint = select(select(speck.paints.y, speck.paints.x, is_top), speck.paints.z, is_head);
    return vec4f(select(speck.color, unpack4x8unorm(paint).rgb, is_figure), 1.0);
}

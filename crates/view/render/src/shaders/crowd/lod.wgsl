// Culls people, selects each one's level of detail, and sorts them into buckets for indirect draws.
//
// The sort is a counting sort without atomics, so the order, and with it the image, is
// deterministic. The buckets are each character's fine mesh, each character's coarse mesh, and then
// the four below.

// Out of view, but near enough to cast a shadow into it.
const SHADOW_ONLY = 0u;
// An impostor that is large enough for a shadow on the ground.
const LARGE = 1u;
// An impostor that is too small for one.
const SMALL = 2u;
// A single triangle.
const SPECK = 3u;
// Not a bucket: the person is not drawn at all.
const CULLED = 255u;

// `LodMode::Geometry`.
const GEOMETRY_ONLY = 1u;
// `LodMode::Impostors`.
const IMPOSTORS_ONLY = 2u;
// Below this height in pixels, a person has no shadow on the ground.
const SHADOW_PX = 10.0;
// Below this height in pixels, a person is a speck.
const SPECK_PX = 8.0;
// The same for a character without impostors. It is larger, because a crowd of meshes would stall
// the frame.
const UNBAKED_SPECK_PX = 24.0;
// Distant people are enlarged to this height in pixels, so that a crowd is visible from the air.
const MIN_PX = 5.0;
// The greatest factor of that enlargement.
const MAX_ENLARGEMENT = 2.2;
// People within this distance of the frustum, in metres, still cast shadows into it.
const SHADOW_MARGIN_M = 4.0;
// A mesh starts to blend into its impostor's pose when an impostor texel would cover this many
// pixels.
const LOD_BLEND_START = 1.25;
// The elevation, in radians, above which the view from straight above is used: halfway from the
// highest ring.
const OVERHEAD = 1.505;
const TAU = 6.2831853;

struct Person {
    feet: vec3f,
    // Zero for an empty entry.
    scale: f32,
    heading: f32,
    outfit: u32,
    phases: u32,
    // Four bytes: the character, the two motions, and the second motion's weight.
    instance: u32,
}

// The arguments of an indexed indirect draw.
struct Draw {
    count: u32,
    instances: u32,
    first: u32,
    base: u32,
    first_instance: u32,
}

struct Joint {
    pivot: vec3f,
    parent: i32,
}

// One instance of a skinned mesh.
struct MeshInstance {
    placement: vec4f,
    // The heading (as bits), the outfit, the first joint, and the LOD blend factor (as bits).
    params: vec4u,
    cloth: vec4u,
    weights: vec4f,
}

@group(0) @binding(0) var<uniform> crowd: Crowd;
@group(0) @binding(1) var<storage> people: array<Person>;
@group(0) @binding(2) var<storage> characters: array<Character>;
// For each person: the bucket in the low byte, and above it the rank among the people of the same
// chunk and bucket.
@group(0) @binding(3) var<storage, read_write> marks: array<u32>;
// For each bucket: each chunk's count (later its offset), then the total, then the bucket's start.
@group(0) @binding(4) var<storage, read_write> counts: array<u32>;
@group(0) @binding(5) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(6) var<storage, read_write> cards: array<Card>;
@group(0) @binding(7) var<storage, read_write> order: array<u32>;
@group(0) @binding(8) var palette: texture_2d<u32>;
@group(0) @binding(9) var<storage> joints: array<Joint>;
@group(0) @binding(10) var<storage> transforms: array<RigidTransform>;
@group(0) @binding(11) var<storage, read_write> placed: array<RigidTransform>;
@group(0) @binding(12) var<storage, read_write> mesh_instances: array<MeshInstance>;

fn count_at(bucket: u32, chunk: u32) -> u32 {
    return bucket * (CHUNKS + 2u) + chunk;
}

fn start_of(bucket: u32) -> u32 {
    return counts[count_at(bucket, CHUNKS + 1u)];
}

fn pixels_per_metre(person: Person) -> f32 {
    let middle = person.feet + vec3f(0.0, 0.0, characters[person.instance & 255u].height / 2.0);
    return person.scale * crowd.focal_length / max(distance(middle, crowd.eye), 0.01);
}

fn shown_scale(person: Person) -> f32 {
    let pixels = pixels_per_metre(person) * characters[person.instance & 255u].height;
    return person.scale * clamp(MIN_PX / pixels, 1.0, MAX_ENLARGEMENT);
}

fn bucket_of(person: Person) -> u32 {
    let character = person.instance & 255u;
    let height = characters[character].height;
    let texel = characters[character].texel;
    let middle = vec4f(person.feet + vec3f(0.0, 0.0, height / 2.0), 1.0);
    let inside = middle * mat4x4f(crowd.sides[0], crowd.sides[1], crowd.sides[2], crowd.sides[3]);
    let outside = -min(min(inside.x, inside.y), min(inside.z, inside.w));
    let size = pixels_per_metre(person);
    let pixels = size * height;
    let billboards = 2u * crowd.characters;
    if outside > max(height * 0.6, texel * 48.0) * person.scale {
        return select(CULLED, billboards + SHADOW_ONLY, outside < SHADOW_MARGIN_M && pixels > SHADOW_PX && texel > 0.0);
    }
    if crowd.lod_mode == GEOMETRY_ONLY {
        return character;
    }
    if pixels < select(UNBAKED_SPECK_PX, SPECK_PX, texel > 0.0) {
        return billboards + SPECK;
    }
    if texel == 0.0 || (size * texel > 1.0 && crowd.lod_mode != IMPOSTORS_ONLY) {
        return character + select(crowd.characters, 0u, pixels > crowd.fine_px);
    }
    return billboards + select(SMALL, LARGE, pixels > SHADOW_PX);
}

@compute @workgroup_size(GROUP)
fn classify(@builtin(global_invocation_id) id: vec3u) {
    if id.x < crowd.people {
        marks[id.x] = select(bucket_of(people[id.x]), CULLED, people[id.x].scale == 0.0);
    }
}

@compute @workgroup_size(GROUP)
fn rank(@builtin(global_invocation_id) id: vec3u) {
    for (var person = id.x * crowd.chunk; person < min((id.x + 1u) * crowd.chunk, crowd.people); person++) {
        let bucket = marks[person];
        if bucket != CULLED {
            let at = count_at(bucket, id.x);
            marks[person] = bucket | counts[at] << 8u;
            counts[at] += 1u;
        }
    }
}

@compute @workgroup_size(GROUP)
fn prefix_sum(@builtin(global_invocation_id) id: vec3u) {
    if id.x > 2u * crowd.characters + SPECK {
        return;
    }
    var sum = 0u;
    for (var chunk = 0u; chunk * crowd.chunk < crowd.people; chunk++) {
        let count = counts[count_at(id.x, chunk)];
        counts[count_at(id.x, chunk)] = sum;
        sum += count;
    }
    counts[count_at(id.x, CHUNKS)] = sum;
}

fn quads(first: u32, end: u32) -> Draw {
    return Draw(6u * (end - first), 1u, 6u * first, 0u, 0u);
}

@compute @workgroup_size(1)
fn write_draws() {
    let billboards = 2u * crowd.characters;
    var start = 0u;
    for (var bucket = 0u; bucket <= billboards + SPECK; bucket++) {
        let total = counts[count_at(bucket, CHUNKS)];
        counts[count_at(bucket, CHUNKS + 1u)] = start;
        if bucket < billboards {
            draws[bucket].first_instance = min(start, crowd.mesh_instances);
            draws[bucket].instances = min(start + total, crowd.mesh_instances) - min(start, crowd.mesh_instances);
        }
        start += total;
    }
    let specks = start_of(billboards + SPECK);
    // The draws of impostors, ground shadows, shadow map cards and specks. The last is not indexed.
    draws[billboards] = quads(start_of(billboards + LARGE), specks);
    draws[billboards + 1u] = quads(0u, start_of(billboards + SMALL));
    draws[billboards + 2u] = quads(start_of(billboards + SHADOW_ONLY), specks);
    draws[billboards + 3u] = Draw(3u * (start - specks), 1u, 3u * specks, 0u, 0u);
}

// Whether an impostor shows the second motion. Impostors cannot blend, so they switch a little
// before halfway.
fn is_second(person: Person) -> bool {
    return person.instance >> 24u > 107u;
}

fn clip_of(person: Person, second: bool) -> Clip {
    return characters[person.instance & 255u].clips[(person.instance >> select(8u, 16u, second)) & 255u];
}

fn cell_seen(person: Person, toward: vec3f) -> u32 {
    let views = characters[person.instance & 255u].views;
    let clip = clip_of(person, is_second(person));
    let phase = unpack2x16unorm(person.phases)[u32(is_second(person))];
    let frame = u32(round(phase * f32(clip.frames))) % max(clip.frames, 1u);
    var ring = u32(toward.z > sin(OVERHEAD));
    for (var above = 1u; above < TOP_RING; above++) {
        ring += u32(toward.z > sin((RINGS[above - 1u] + RINGS[above]) / 2.0));
    }
    let turned = fract((atan2(toward.y, toward.x) - person.heading) / TAU);
    let view = select(u32(round(turned * f32(views))) % max(views, 1u), 0u, ring == TOP_RING);
    return clip.first_cell + frame * (TOP_RING * views + 1u) + ring * views + view;
}

fn speck_color(paint: u32, outfit: u32) -> u32 {
    let dyed = swatch(paint >> 24u, outfit);
    let ink = unpack4x8unorm(dyed.y);
    return pack4x8unorm(mix(unpack4x8unorm(dyed.x), ink, ink.a) * unpack4x8unorm(paint));
}

@compute @workgroup_size(GROUP)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= crowd.people || marks[id.x] == CULLED {
        return;
    }
    let bucket = marks[id.x] & 255u;
    let slot = start_of(bucket) + counts[count_at(bucket, id.x / crowd.chunk)] + (marks[id.x] >> 8u);
    let person = people[id.x];
    let character = person.instance & 255u;
    var card = Card(person.feet, shown_scale(person), person.heading, person.outfit, vec2u(0u));
    if bucket == 2u * crowd.characters + SPECK {
        let paints = characters[character].paints;
        card.cells = vec2u(speck_color(paints.x, person.outfit), speck_color(paints.y, person.outfit));
        card.outfit = pack2x16float(vec2f(characters[character].height, characters[character].thickness));
        card.heading = f32(pixels_per_metre(person) * characters[character].height >= SPECK_PX);
    } else {
        let centre = person.feet + vec3f(0.0, 0.0, characters[character].centre * card.scale);
        card.cells = vec2u(cell_seen(person, normalize(crowd.eye - centre)), cell_seen(person, crowd.toward_light));
    }
    cards[slot] = card;
    order[slot] = id.x;
}

// Returns the two frames of a loop that a phase lies between.
fn frames_at(phase: f32, count: u32) -> vec2u {
    return (u32(phase * f32(count)) + vec2u(0u, 1u)) % max(count, 1u);
}

fn blend_transforms(a: RigidTransform, b: RigidTransform, weight: f32) -> RigidTransform {
    let near = b.rotation * select(1.0, -1.0, dot(a.rotation, b.rotation) < 0.0);
    return RigidTransform(normalize(mix(a.rotation, near, weight)), mix(a.translation, b.translation, weight));
}

fn transform_at(clip: Clip, phase: f32, joint: u32, count: u32) -> RigidTransform {
    let at = clip.first_transform + frames_at(phase, clip.poses) * count + joint;
    return blend_transforms(transforms[at.x], transforms[at.y], fract(phase * f32(clip.poses)));
}

@compute @workgroup_size(GROUP)
fn pose(@builtin(global_invocation_id) id: vec3u) {
    let last = draws[2u * crowd.characters - 1u];
    if id.x >= last.first_instance + last.instances {
        return;
    }
    let person = people[order[id.x]];
    let character = person.instance & 255u;
    let a = clip_of(person, false);
    let b = clip_of(person, true);
    var phases = unpack2x16unorm(person.phases);
    var weight = f32(person.instance >> 24u) / 255.0;
    let texel_px = pixels_per_metre(person) * characters[character].texel;
    var lod_blend = 0.0;
    if crowd.lod_mode != GEOMETRY_ONLY && texel_px > 0.0 {
        lod_blend = saturate((LOD_BLEND_START - texel_px) / (LOD_BLEND_START - 1.0));
        let frames = vec2f(vec2u(a.frames, b.frames));
        phases = mix(phases, round(phases * frames) / frames, lod_blend);
        weight = mix(weight, f32(is_second(person)), lod_blend);
    }

    let count = characters[character].joints;
    let first = id.x * crowd.joints;
    for (var index = 0u; index < count; index++) {
        let joint = joints[characters[character].first_joint + index];
        var transform = blend_transforms(transform_at(a, phases.x, index, count), transform_at(b, phases.y, index, count), weight);
        transform.translation += joint.pivot - rotate_by_quaternion(transform.rotation, joint.pivot);
        if joint.parent >= 0 {
            let above = placed[first + u32(joint.parent)];
            let p = above.rotation;
            let q = transform.rotation;
            let product = vec4f(p.w * q.xyz + q.w * p.xyz + cross(p.xyz, q.xyz), p.w * q.w - dot(p.xyz, q.xyz));
            transform = RigidTransform(product, rotate_by_quaternion(p, transform.translation) + above.translation);
        }
        placed[first + index] = transform;
    }

    let particles = characters[character].particles;
    let cloth = vec4u(a.first_particle + frames_at(phases.x, a.cloths) * particles, b.first_particle + frames_at(phases.y, b.cloths) * particles);
    let along = fract(phases * vec2f(vec2u(a.cloths, b.cloths)));
    let weights = vec4f(vec2f(1.0 - along.x, along.x) * (1.0 - weight), vec2f(1.0 - along.y, along.y) * weight);
    let params = vec4u(bitcast<u32>(person.heading), person.outfit, first, bitcast<u32>(lod_blend));
    mesh_instances[id.x] = MeshInstance(vec4f(person.feet, shown_scale(person)), params, cloth, weights);
}

// Culls people, chooses each one's form, and sorts them by it for indirect draws.
//
// The sort counts instead of using atomics, so that the order, and with it the picture, is the same
// every time. The buckets are each character's fine mesh, each one's coarse mesh, and then these:
const UNSEEN = 0u;
const LARGE = 1u;
const SMALL = 2u;
const SPECK = 3u;
const CULLED = 255u;

const GEOMETRY_ONLY = 1u;
const IMPOSTORS_ONLY = 2u;
// Below these heights a person throws no shadow on the ground, and is a speck.
const SHADOW_PX = 10.0;
const SPECK_PX = 8.0;
// A character without impostors is a speck sooner, or a crowd of meshes would stall the frame.
const UNBAKED_SPECK_PX = 24.0;
// Distant people are enlarged to this height, so that a crowd shows from the air, but never to
// more than this many times their size.
const LEAST_PX = 5.0;
const MOST_ENLARGEMENT = 2.2;
// People just outside the picture still throw shadows into it.
const SHADOW_MARGIN_M = 4.0;
// A mesh begins to take up its impostor's pose at this many pixels a texel.
const HANDOVER = 1.25;
// The view from straight above serves from here, halfway from the highest ring.
const OVERHEAD = 1.505;
const TAU = 6.2831853;

struct Person {
    feet: vec3f,
    // Zero for nobody.
    scale: f32,
    heading: f32,
    outfit: u32,
    phases: u32,
    // Bytes: the character, the two motions, and the second one's share.
    role: u32,
}

// As an indexed indirect draw has them.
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

// One mesh's instance.
struct Puppet {
    place: vec4f,
    // The heading's bits, the outfit, the first joint, and the bits of how far it is handed over.
    about: vec4u,
    cloth: vec4u,
    shares: vec4f,
}

@group(0) @binding(0) var<uniform> crowd: Crowd;
@group(0) @binding(1) var<storage> people: array<Person>;
@group(0) @binding(2) var<storage> characters: array<Character>;
// Each person's bucket, and above it their rank among those of their run in that bucket.
@group(0) @binding(3) var<storage, read_write> marks: array<u32>;
// By bucket: each run's count and then its offset, the total, and where the bucket starts.
@group(0) @binding(4) var<storage, read_write> counts: array<u32>;
@group(0) @binding(5) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(6) var<storage, read_write> cards: array<Card>;
@group(0) @binding(7) var<storage, read_write> order: array<u32>;
@group(0) @binding(8) var palette: texture_2d<u32>;
@group(0) @binding(9) var<storage> joints: array<Joint>;
@group(0) @binding(10) var<storage> turns: array<Turn>;
@group(0) @binding(11) var<storage, read_write> placed: array<Turn>;
@group(0) @binding(12) var<storage, read_write> puppets: array<Puppet>;

fn count_at(bucket: u32, run: u32) -> u32 {
    return bucket * (RUNS + 2u) + run;
}

fn start_of(bucket: u32) -> u32 {
    return counts[count_at(bucket, RUNS + 1u)];
}

fn pixels_a_metre(person: Person) -> f32 {
    let middle = person.feet + vec3f(0.0, 0.0, characters[person.role & 255u].height / 2.0);
    return person.scale * crowd.focal_length / max(distance(middle, crowd.eye), 0.01);
}

fn shown_scale(person: Person) -> f32 {
    let pixels = pixels_a_metre(person) * characters[person.role & 255u].height;
    return person.scale * clamp(LEAST_PX / pixels, 1.0, MOST_ENLARGEMENT);
}

fn bucket_of(person: Person) -> u32 {
    let character = person.role & 255u;
    let height = characters[character].height;
    let texel = characters[character].texel;
    let middle = vec4f(person.feet + vec3f(0.0, 0.0, height / 2.0), 1.0);
    let inside = middle * mat4x4f(crowd.sides[0], crowd.sides[1], crowd.sides[2], crowd.sides[3]);
    let outside = -min(min(inside.x, inside.y), min(inside.z, inside.w));
    let size = pixels_a_metre(person);
    let pixels = size * height;
    let flat = 2u * crowd.characters;
    if outside > max(height * 0.6, texel * 48.0) * person.scale {
        return select(CULLED, flat + UNSEEN, outside < SHADOW_MARGIN_M && pixels > SHADOW_PX && texel > 0.0);
    }
    if crowd.forms == GEOMETRY_ONLY {
        return character;
    }
    if pixels < select(UNBAKED_SPECK_PX, SPECK_PX, texel > 0.0) {
        return flat + SPECK;
    }
    if texel == 0.0 || (size * texel > 1.0 && crowd.forms != IMPOSTORS_ONLY) {
        return character + select(crowd.characters, 0u, pixels > crowd.fine_px);
    }
    return flat + select(SMALL, LARGE, pixels > SHADOW_PX);
}

@compute @workgroup_size(GROUP)
fn classify(@builtin(global_invocation_id) id: vec3u) {
    if id.x < crowd.people {
        marks[id.x] = select(bucket_of(people[id.x]), CULLED, people[id.x].scale == 0.0);
    }
}

@compute @workgroup_size(GROUP)
fn rank(@builtin(global_invocation_id) id: vec3u) {
    for (var person = id.x * crowd.run; person < min((id.x + 1u) * crowd.run, crowd.people); person++) {
        let bucket = marks[person];
        if bucket != CULLED {
            let at = count_at(bucket, id.x);
            marks[person] = bucket | counts[at] << 8u;
            counts[at] += 1u;
        }
    }
}

@compute @workgroup_size(GROUP)
fn add_up(@builtin(global_invocation_id) id: vec3u) {
    if id.x > 2u * crowd.characters + SPECK {
        return;
    }
    var sum = 0u;
    for (var run = 0u; run * crowd.run < crowd.people; run++) {
        let count = counts[count_at(id.x, run)];
        counts[count_at(id.x, run)] = sum;
        sum += count;
    }
    counts[count_at(id.x, RUNS)] = sum;
}

fn quads(first: u32, end: u32) -> Draw {
    return Draw(6u * (end - first), 1u, 6u * first, 0u, 0u);
}

@compute @workgroup_size(1)
fn address() {
    let flat = 2u * crowd.characters;
    var start = 0u;
    for (var bucket = 0u; bucket <= flat + SPECK; bucket++) {
        let total = counts[count_at(bucket, RUNS)];
        counts[count_at(bucket, RUNS + 1u)] = start;
        if bucket < flat {
            draws[bucket].first_instance = min(start, crowd.puppets);
            draws[bucket].instances = min(start + total, crowd.puppets) - min(start, crowd.puppets);
        }
        start += total;
    }
    let specks = start_of(flat + SPECK);
    // Impostors, shadows on the ground, cards in the shadow map, and specks, which have no indices.
    draws[flat] = quads(start_of(flat + LARGE), specks);
    draws[flat + 1u] = quads(0u, start_of(flat + SMALL));
    draws[flat + 2u] = quads(start_of(flat + UNSEEN), specks);
    draws[flat + 3u] = Draw(3u * (start - specks), 1u, 3u * specks, 0u, 0u);
}

// Impostors cannot blend, and show the second motion from a little before halfway.
fn is_second(person: Person) -> bool {
    return person.role >> 24u > 107u;
}

fn clip_of(person: Person, second: bool) -> Clip {
    return characters[person.role & 255u].clips[(person.role >> select(8u, 16u, second)) & 255u];
}

fn cell_seen(person: Person, toward: vec3f) -> u32 {
    let views = characters[person.role & 255u].views;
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
fn deal(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= crowd.people || marks[id.x] == CULLED {
        return;
    }
    let bucket = marks[id.x] & 255u;
    let slot = start_of(bucket) + counts[count_at(bucket, id.x / crowd.run)] + (marks[id.x] >> 8u);
    let person = people[id.x];
    let character = person.role & 255u;
    var card = Card(person.feet, shown_scale(person), person.heading, person.outfit, vec2u(0u));
    if bucket == 2u * crowd.characters + SPECK {
        let paints = characters[character].paints;
        card.cells = vec2u(speck_color(paints.x, person.outfit), speck_color(paints.y, person.outfit));
        card.outfit = pack2x16float(vec2f(characters[character].height, characters[character].thickness));
    } else {
        let centre = person.feet + vec3f(0.0, 0.0, characters[character].centre * card.scale);
        card.cells = vec2u(cell_seen(person, normalize(crowd.eye - centre)), cell_seen(person, crowd.toward_light));
    }
    cards[slot] = card;
    order[slot] = id.x;
}

// The two frames of a loop that a phase lies between.
fn frames_at(phase: f32, count: u32) -> vec2u {
    return (u32(phase * f32(count)) + vec2u(0u, 1u)) % max(count, 1u);
}

fn blend_turns(a: Turn, b: Turn, share: f32) -> Turn {
    let near = b.rotation * select(1.0, -1.0, dot(a.rotation, b.rotation) < 0.0);
    return Turn(normalize(mix(a.rotation, near, share)), mix(a.shift, b.shift, share));
}

fn turn_at(clip: Clip, phase: f32, joint: u32, count: u32) -> Turn {
    let at = clip.first_turn + frames_at(phase, clip.poses) * count + joint;
    return blend_turns(turns[at.x], turns[at.y], fract(phase * f32(clip.poses)));
}

@compute @workgroup_size(GROUP)
fn pose(@builtin(global_invocation_id) id: vec3u) {
    let last = draws[2u * crowd.characters - 1u];
    if id.x >= last.first_instance + last.instances {
        return;
    }
    let person = people[order[id.x]];
    let character = person.role & 255u;
    let a = clip_of(person, false);
    let b = clip_of(person, true);
    var phases = unpack2x16unorm(person.phases);
    var share = f32(person.role >> 24u) / 255.0;
    let texel_px = pixels_a_metre(person) * characters[character].texel;
    var handed = 0.0;
    if crowd.forms != GEOMETRY_ONLY && texel_px > 0.0 {
        handed = saturate((HANDOVER - texel_px) / (HANDOVER - 1.0));
        let frames = vec2f(vec2u(a.frames, b.frames));
        phases = mix(phases, round(phases * frames) / frames, handed);
        share = mix(share, f32(is_second(person)), handed);
    }

    let count = characters[character].joints;
    let first = id.x * crowd.joints;
    for (var index = 0u; index < count; index++) {
        let joint = joints[characters[character].first_joint + index];
        var turn = blend_turns(turn_at(a, phases.x, index, count), turn_at(b, phases.y, index, count), share);
        turn.shift += joint.pivot - spin(turn.rotation, joint.pivot);
        if joint.parent >= 0 {
            let above = placed[first + u32(joint.parent)];
            let p = above.rotation;
            let q = turn.rotation;
            let product = vec4f(p.w * q.xyz + q.w * p.xyz + cross(p.xyz, q.xyz), p.w * q.w - dot(p.xyz, q.xyz));
            turn = Turn(product, spin(p, turn.shift) + above.shift);
        }
        placed[first + index] = turn;
    }

    let particles = characters[character].particles;
    let cloth = vec4u(a.first_particle + frames_at(phases.x, a.cloths) * particles, b.first_particle + frames_at(phases.y, b.cloths) * particles);
    let along = fract(phases * vec2f(vec2u(a.cloths, b.cloths)));
    let shares = vec4f(vec2f(1.0 - along.x, along.x) * (1.0 - share), vec2f(1.0 - along.y, along.y) * share);
    let about = vec4u(bitcast<u32>(person.heading), person.outfit, first, bitcast<u32>(handed));
    puppets[id.x] = Puppet(vec4f(person.feet, shown_scale(person)), about, cloth, shares);
}

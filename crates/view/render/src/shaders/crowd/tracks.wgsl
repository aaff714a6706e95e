// People who are never listed by the host: from a simulation's walkers to tracks, and from two
// moments of those to the people that `choose.wgsl` sorts.

const TAU = 6.2831853;
const SEATED = 1u << 20u;

// As `Walkers` describes it.
struct Walker {
    at: vec2i,
    unused: u32,
    height: f32,
    velocity: vec2f,
    heading: vec2f,
    unread: vec4u,
    id: u32,
    skipped_a: u32,
    skipped_b: u32,
    facts: u32,
}

struct Track {
    // In units from the world's origin. It may wrap round, as only differences are used.
    at: vec2i,
    height: f32,
    heading: f32,
    gait: Gait,
    id: u32,
}

struct Following {
    origin: vec2i,
    slots: u32,
    seconds: f32,
    taken_up: f32,
    sitting: f32,
}

struct Entering {
    origin: vec2i,
    slots: u32,
    first: u32,
    altitude: f32,
    share: f32,
    hidden: u32,
}

struct Footing {
    height: f32,
    kind: u32,
}

// `Person` of `choose.wgsl`.
struct Entry {
    feet: vec3f,
    scale: f32,
    heading: f32,
    outfit: u32,
    phases: u32,
    role: u32,
}

@group(0) @binding(0) var<storage> earlier: array<Track>;
@group(0) @binding(1) var<uniform> following: Following;
@group(0) @binding(2) var<storage> walkers: array<Walker>;
@group(0) @binding(3) var<storage, read_write> followed: array<Track>;

@group(0) @binding(1) var<uniform> entering: Entering;
@group(0) @binding(2) var<storage> later: array<Track>;
@group(0) @binding(3) var<storage> earlier_footings: array<Footing>;
@group(0) @binding(4) var<storage> later_footings: array<Footing>;
@group(0) @binding(5) var<storage> cast_table: array<f32>;
@group(0) @binding(6) var<storage, read_write> entries: array<Entry>;

fn was_there(slot: u32, id: u32) -> bool {
    return slot < arrayLength(&earlier) && earlier[slot].id == id;
}

fn metres(offset: vec2i) -> vec2f {
    return vec2f(offset) / UNITS_A_METRE;
}

@compute @workgroup_size(GROUP)
fn follow(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = invocation.x;
    if slot >= following.slots || walkers[slot].id == 0u {
        return;
    }
    let seen = walkers[slot];
    let speed = length(seen.velocity);
    let seated = f32((seen.facts & SEATED) != 0u);
    let heading = select(atan2(seen.heading.y, seen.heading.x), 0.0, all(seen.heading == vec2f()));
    var now = Track(seen.at + following.origin, seen.height, heading, Gait(speed, seated, vec2f()), seen.id);
    if was_there(slot, seen.id) {
        let last = earlier[slot];
        now.heading = last.heading + (fract((heading - last.heading) / TAU + 0.5) - 0.5) * TAU * following.taken_up;
        now.gait = last.gait;
        now.gait.speed += (speed - last.gait.speed) * following.taken_up;
        now.gait.seated += clamp(seated - last.gait.seated, -following.sitting, following.sitting);
        let moved = length(vec3f(metres(now.at - last.at), now.height - last.height));
        now.gait = advanced(now.gait, min(moved, max(speed, now.gait.speed) * following.seconds * LONGEST_STEP));
    }
    followed[slot] = now;
}

@compute @workgroup_size(GROUP)
fn enter(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = invocation.x;
    if slot >= entering.slots {
        return;
    }
    let next = later[slot];
    if next.id == 0u || next.id == entering.hidden {
        entries[entering.first + slot] = Entry();
        return;
    }
    let footing = later_footings[slot];
    var last = next;
    var height = footing.height;
    if was_there(slot, next.id) {
        last = earlier[slot];
        height = mix(earlier_footings[slot].height, height, entering.share);
    }
    let place = metres(last.at - entering.origin) + metres(next.at - last.at) * entering.share;
    let role = role_of(next.id, footing.kind, mix_gaits(last.gait, next.gait, entering.share));
    let phases = vec2u(role.phases * 65535.0);
    entries[entering.first + slot] = Entry(
        vec3f(place, height - entering.altitude),
        role.scale,
        mix(last.heading, next.heading, entering.share),
        role.outfit,
        phases.x | (phases.y << 16u),
        role.character | (role.motions.x << 8u) | (role.motions.y << 16u) | (u32(role.share * 255.0) << 24u),
    );
}

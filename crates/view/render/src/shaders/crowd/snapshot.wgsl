// People that the CPU never lists. `advance` converts a simulation's walkers to a snapshot, and
// `write_entries` interpolates two snapshots into the entries that `lod.wgsl` sorts.

const TAU = 6.2831853;
// The bit of `Walker.flags` that is set while the walker is seated.
const SEATED = 1u << 20u;

// One slot of the simulation's buffer, as `GpuSnapshot::advance` documents it.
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
    flags: u32,
}

struct Track {
    // The fixed-point position relative to the world's origin. It may wrap, because only
    // differences are used.
    at: vec2i,
    height: f32,
    heading: f32,
    gait: Gait,
    id: u32,
}

struct AdvanceUniforms {
    origin: vec2i,
    slots: u32,
    seconds: f32,
    blend_factor: f32,
    sitting: f32,
}

struct EntryUniforms {
    origin: vec2i,
    slots: u32,
    first: u32,
    altitude: f32,
    fraction: f32,
    hidden: u32,
}

struct Ground {
    height: f32,
    kind: u32,
}

// `Person` in `lod.wgsl`.
struct Entry {
    feet: vec3f,
    scale: f32,
    heading: f32,
    outfit: u32,
    phases: u32,
    instance: u32,
}

@group(0) @binding(0) var<storage> earlier: array<Track>;
@group(0) @binding(1) var<uniform> advancing: AdvanceUniforms;
@group(0) @binding(2) var<storage> walkers: array<Walker>;
@group(0) @binding(3) var<storage, read_write> next_tracks: array<Track>;

@group(0) @binding(1) var<uniform> blending: EntryUniforms;
@group(0) @binding(2) var<storage> later: array<Track>;
@group(0) @binding(3) var<storage> earlier_grounds: array<Ground>;
@group(0) @binding(4) var<storage> later_grounds: array<Ground>;
@group(0) @binding(5) var<storage> character_table: array<f32>;
@group(0) @binding(6) var<storage, read_write> entries: array<Entry>;

fn was_there(slot: u32, id: u32) -> bool {
    return slot < arrayLength(&earlier) && earlier[slot].id == id;
}

fn metres(offset: vec2i) -> vec2f {
    return vec2f(offset) / UNITS_PER_METRE;
}

@compute @workgroup_size(GROUP)
fn advance(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = invocation.x;
    if slot >= advancing.slots || walkers[slot].id == 0u {
        return;
    }
    let sampled = walkers[slot];
    let speed = length(sampled.velocity);
    let seated = f32((sampled.flags & SEATED) != 0u);
    let heading = select(atan2(sampled.heading.y, sampled.heading.x), 0.0, all(sampled.heading == vec2f()));
    var now = Track(sampled.at + advancing.origin, sampled.height, heading, Gait(speed, seated, vec2f()), sampled.id);
    if was_there(slot, sampled.id) {
        let last = earlier[slot];
        now.heading = last.heading + (fract((heading - last.heading) / TAU + 0.5) - 0.5) * TAU * advancing.blend_factor;
        now.gait = last.gait;
        now.gait.speed += (speed - last.gait.speed) * advancing.blend_factor;
        now.gait.seated += clamp(seated - last.gait.seated, -advancing.sitting, advancing.sitting);
        let moved = length(vec3f(metres(now.at - last.at), now.height - last.height));
        now.gait = advanced(now.gait, min(moved, max(speed, now.gait.speed) * advancing.seconds * MAX_STEP_FACTOR));
    }
    next_tracks[slot] = now;
}

@compute @workgroup_size(GROUP)
fn write_entries(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = invocation.x;
    if slot >= blending.slots {
        return;
    }
    let next = later[slot];
    if next.id == 0u || next.id == blending.hidden {
        entries[blending.first + slot] = Entry();
        return;
    }
    let ground = later_grounds[slot];
    var last = next;
    var height = ground.height;
    if was_there(slot, next.id) {
        last = earlier[slot];
        height = mix(earlier_grounds[slot].height, height, blending.fraction);
    }
    let position = metres(last.at - blending.origin) + metres(next.at - last.at) * blending.fraction;
    let instance = instance_of(next.id, ground.kind, mix_gaits(last.gait, next.gait, blending.fraction));
    let phases = vec2u(instance.phases * 65535.0);
    entries[blending.first + slot] = Entry(
        vec3f(position, height - blending.altitude),
        instance.scale,
        mix(last.heading, next.heading, blending.fraction),
        instance.outfit,
        phases.x | (phases.y << 16u),
        instance.character | (instance.motions.x << 8u) | (instance.motions.y << 16u) | (u32(instance.weight * 255.0) << 24u),
    );
}

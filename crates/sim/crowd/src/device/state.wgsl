// The walkers on the device, by slot, as `layout.rs` lays them out, and the compute passes over
// them.

struct Settings {
    slots: u32,
    patches: u32,
    // 1 where people keep right, -1 where they keep left.
    side: f32,
}

struct Walker {
    spot: Spot,
    height: f32,
    velocity: vec2f,
    heading: vec2f,
    aim: vec2i,
    pace: f32,
    free_speed: f32,
    // Zero in an empty slot.
    id: u32,
    slot: u32,
    passed: u32,
    steering_timer: u32,
    wedged: u32,
    extra_radius_cm: i32,
    activity: u32,
    flags: u32,
    ticket: u32,
}

// The slot of this invocation.
var<private> own_slot: u32;

fn read_walker() -> Walker {
    let a = walkers(4u * own_slot);
    let b = bitcast<vec4f>(walkers(4u * own_slot + 1u));
    let c = walkers(4u * own_slot + 2u);
    let d = walkers(4u * own_slot + 3u);
    return Walker(
        Spot(bitcast<vec2i>(a.xy), a.z), bitcast<f32>(a.w), b.xy, b.zw, bitcast<vec2i>(c.xy),
        bitcast<f32>(c.z), bitcast<f32>(c.w), d.x, d.y, d.z & 0xffffu, d.z >> 16u & 0xffu, d.z >> 24u,
        bitcast<i32>(d.w << 24u) >> 24u, d.w >> 8u & 0xffu, d.w >> 16u & 0xffu, d.w >> 24u,
    );
}

fn write_walker(it: Walker) {
    let first = 4u * own_slot;
    let counts = it.passed | (it.steering_timer << 16u) | (it.wedged << 24u);
    let facts = (bitcast<u32>(it.extra_radius_cm) & 0xffu) | (it.activity << 8u) | (it.flags << 16u) | (it.ticket << 24u);
    set_walkers(first, vec4u(bitcast<vec2u>(it.spot.at), it.spot.triangle, bitcast<u32>(it.height)));
    set_walkers(first + 1u, bitcast<vec4u>(vec4f(it.velocity, it.heading)));
    set_walkers(first + 2u, vec4u(bitcast<vec2u>(it.aim), bitcast<vec2u>(vec2f(it.pace, it.free_speed))));
    set_walkers(first + 3u, vec4u(it.id, it.slot, counts, facts));
}

fn corridor_quad(number: u32) -> vec4u {
    return journeys(own_slot * JOURNEY_QUADS + 2u + number);
}

fn has(it: Walker, flag: u32) -> bool {
    return (it.flags & flag) != 0u;
}

fn course_of(it: Walker) -> vec2f {
    return select(vec2f(), unit(offset_to(it.spot.at, it.aim)), it.free_speed > 0.0);
}

fn radius_of(it: Walker) -> f32 {
    return USUAL_RADIUS + f32(it.extra_radius_cm) / 100.0;
}

fn extra_radius_of(it: Walker) -> f32 {
    return select(f32(it.extra_radius_cm) * 0.01, SIDEWAYS_EXTRA_RADIUS, it.wedged >= WEDGED_STEPS);
}

fn cell_of(at: vec2i) -> vec2i {
    return at / i32(SENSING_RANGE * PER_METRE);
}

// Cells that lie side by side in a row get buckets side by side.
fn bucket_of(cell: vec2i) -> u32 {
    return (bitcast<u32>(cell.x) + bitcast<u32>(cell.y) * 0x9e3779b1u) % BUCKETS;
}

// Work groups come in rows, since there may be more than one dimension allows.
fn number_of(invocation: vec3u, groups: vec3u) -> u32 {
    return invocation.x + invocation.y * groups.x * GROUP;
}

// Writes the walkers and journeys that the host has changed.
@compute @workgroup_size(GROUP)
fn apply_patches(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let number = number_of(invocation, groups);
    if number >= settings.patches {
        return;
    }
    let first = number * (4u + JOURNEY_QUADS);
    let slot = patches[first + 3u].y;
    for (var quad = 0u; quad < 4u; quad++) {
        set_walkers(4u * slot + quad, patches[first + quad]);
    }
    for (var quad = 0u; quad < JOURNEY_QUADS; quad++) {
        set_journeys(slot * JOURNEY_QUADS + quad, patches[first + 4u + quad]);
    }
}

// Records what others can see of each walker, and chains the walkers of a bucket into a list. A
// link is a slot plus one.
@compute @workgroup_size(GROUP)
fn bin(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    own_slot = number_of(invocation, groups);
    if own_slot >= settings.slots || walkers(4u * own_slot + 3u).x == 0u {
        return;
    }
    let it = read_walker();
    let link = swap_heads(bucket_of(cell_of(it.spot.at)), own_slot + 1u);
    set_neighbour_states(3u * own_slot, vec4u(bitcast<vec2u>(it.spot.at), bitcast<u32>(it.height), link));
    set_neighbour_states(3u * own_slot + 1u, bitcast<vec4u>(vec4f(it.velocity, course_of(it))));
    set_neighbour_states(3u * own_slot + 2u, vec4u(bitcast<u32>(extra_radius_of(it))));
}

@compute @workgroup_size(GROUP)
fn walk(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    own_slot = number_of(invocation, groups);
    if own_slot >= settings.slots || walkers(4u * own_slot + 3u).x == 0u {
        return;
    }
    var it = stepped(read_walker());
    if it.steering_timer == 1u {
        it = update_steering(it);
    } else {
        it.steering_timer = max(it.steering_timer, 1u) - 1u;
    }
    write_walker(it);
}

// `Gait` and `Cast::role` of `cast.rs`, term for term. It reads `Cast::table` as `cast_table`.

struct Gait {
    speed: f32,
    seated: f32,
    covered: vec2f,
}

struct Role {
    character: u32,
    scale: f32,
    outfit: u32,
    motions: vec2u,
    phases: vec2f,
    share: f32,
}

fn reach(gait: Gait) -> f32 {
    return sqrt(saturate(gait.speed / FULL_STRIDE_SPEED));
}

fn running(gait: Gait) -> f32 {
    return smoothstep(RUN_SPEEDS[0], RUN_SPEEDS[1], gait.speed);
}

fn advanced(gait: Gait, metres: f32) -> Gait {
    let shares = vec2f((1.0 - running(gait)) / max(reach(gait), 0.1), running(gait));
    return Gait(gait.speed, gait.seated, gait.covered + metres * shares);
}

fn mix_gaits(a: Gait, b: Gait, share: f32) -> Gait {
    return Gait(mix(a.speed, b.speed, share), mix(a.seated, b.seated, share), mix(a.covered, b.covered, share));
}

// Numbers of 64 bits are pairs, with the low word first.
fn product(a: vec2u, b: vec2u) -> vec2u {
    let low = vec2u(a.x, b.x) & vec2u(0xffffu);
    let high = vec2u(a.x, b.x) >> vec2u(16u);
    let first = high.x * low.y + ((low.x * low.y) >> 16u);
    let second = low.x * high.y + (first & 0xffffu);
    return vec2u(a.x * b.x, high.x * high.y + (first >> 16u) + (second >> 16u) + a.x * b.y + a.y * b.x);
}

fn folded(bits: vec2u, by: u32) -> vec2u {
    return bits ^ vec2u((bits.x >> by) | (bits.y << (32u - by)), bits.y >> by);
}

fn scramble(id: u32) -> vec2u {
    let low = id + 0x7f4a7c15u;
    var bits = vec2u(low, 0x9e3779b9u + u32(low < id));
    bits = product(folded(bits, 30u), vec2u(0x1ce4e5b9u, 0xbf58476du));
    bits = product(folded(bits, 27u), vec2u(0x133111ebu, 0x94d049bbu));
    return folded(bits, 31u);
}

fn role_of(id: u32, kind: u32, gait: Gait) -> Role {
    let dice = scramble(id);
    let rolls = vec4f((vec4u(dice.y) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 256.0;
    let players = kind * (1u + MOST_CHARACTERS);
    let character = u32(cast_table[players + 1u + u32(rolls.x * cast_table[players])]);
    let scale = 1.0 + (rolls.y * 2.0 - 1.0) * HEIGHT_SPREAD;
    let clips = KINDS * (1u + MOST_CHARACTERS) + 4u * character;

    let rates = vec2f(cast_table[clips + WALK], cast_table[clips + RUN]);
    let stride = fract(dot(gait.covered, rates) / scale + rolls.z);
    let rests = fract(vec2f(cast_table[clips + IDLE], cast_table[clips + SIT]) + rolls.w);
    if gait.seated > 0.0 {
        return Role(character, scale, dice.x, vec2u(IDLE, SIT), rests, smoothstep(0.0, 1.0, gait.seated));
    } else if running(gait) > 0.0 {
        return Role(character, scale, dice.x, vec2u(WALK, RUN), vec2f(stride), running(gait));
    }
    return Role(character, scale, dice.x, vec2u(IDLE, WALK), vec2f(rests.x, stride), reach(gait));
}

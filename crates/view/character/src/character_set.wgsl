// A line-by-line port of `Gait` and `CharacterSet::instance` from `character_set.rs`. It reads `CharacterSet::table` as
// `character_table`.

struct Gait {
    speed: f32,
    seated: f32,
    distances: vec2f,
}

struct CharacterInstance {
    character: u32,
    scale: f32,
    outfit: u32,
    motions: vec2u,
    phases: vec2f,
    weight: f32,
}

fn stride_fraction(gait: Gait) -> f32 {
    return sqrt(saturate(gait.speed / FULL_STRIDE_SPEED));
}

fn running(gait: Gait) -> f32 {
    return smoothstep(RUN_SPEEDS[0], RUN_SPEEDS[1], gait.speed);
}

fn advanced(gait: Gait, metres: f32) -> Gait {
    let weights = vec2f((1.0 - running(gait)) / max(stride_fraction(gait), 0.1), running(gait));
    return Gait(gait.speed, gait.seated, gait.distances + metres * weights);
}

fn mix_gaits(a: Gait, b: Gait, fraction: f32) -> Gait {
    return Gait(mix(a.speed, b.speed, fraction), mix(a.seated, b.seated, fraction), mix(a.distances, b.distances, fraction));
}

// Multiplies 64-bit integers, each stored as (low word, high word).
fn product(a: vec2u, b: vec2u) -> vec2u {
    let low = vec2u(a.x, b.x) & vec2u(0xffffu);
    let high = vec2u(a.x, b.x) >> vec2u(16u);
    let first = high.x * low.y + ((low.x * low.y) >> 16u);
    let second = low.x * high.y + (first & 0xffffu);
    return vec2u(a.x * b.x, high.x * high.y + (first >> 16u) + (second >> 16u) + a.x * b.y + a.y * b.x);
}

fn xorshift(bits: vec2u, by: u32) -> vec2u {
    return bits ^ vec2u((bits.x >> by) | (bits.y << (32u - by)), bits.y >> by);
}

fn splitmix64(id: u32) -> vec2u {
    let low = id + 0x7f4a7c15u;
    var bits = vec2u(low, 0x9e3779b9u + u32(low < id));
    bits = product(xorshift(bits, 30u), vec2u(0x1ce4e5b9u, 0xbf58476du));
    bits = product(xorshift(bits, 27u), vec2u(0x133111ebu, 0x94d049bbu));
    return xorshift(bits, 31u);
}

fn instance_of(id: u32, kind: u32, gait: Gait) -> CharacterInstance {
    let hash = splitmix64(id);
    let random = vec4f((vec4u(hash.y) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 256.0;
    let candidates = kind * (1u + MAX_CHARACTERS);
    let character = u32(character_table[candidates + 1u + u32(random.x * character_table[candidates])]);
    let scale = 1.0 + (random.y * 2.0 - 1.0) * HEIGHT_SPREAD;
    let clips = KINDS * (1u + MAX_CHARACTERS) + 4u * character;

    let rates = vec2f(character_table[clips + WALK], character_table[clips + RUN]);
    let stride = fract(dot(gait.distances, rates) / scale + random.z);
    let rests = fract(vec2f(character_table[clips + IDLE], character_table[clips + SIT]) + random.w);
    if gait.seated > 0.0 {
        return CharacterInstance(character, scale, hash.x, vec2u(IDLE, SIT), rests, smoothstep(0.0, 1.0, gait.seated));
    } else if running(gait) > 0.0 {
        return CharacterInstance(character, scale, hash.x, vec2u(WALK, RUN), vec2f(stride), running(gait));
    }
    return CharacterInstance(character, scale, hash.x, vec2u(IDLE, WALK), vec2f(rests.x, stride), stride_fraction(gait));
}

// Walking figures. The joints and paints are those of `people/figure.rs`.

struct FigureVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) role: vec4i,
}

struct Walker {
    // The feet, then the scale.
    @location(3) place: vec4f,
    // Heading, phase of the stride, swing.
    @location(4) gait: vec3f,
    // The alphas switch on short sleeves, long hair, a rucksack and a skirt.
    @location(5) skin: vec4f,
    @location(6) hair: vec4f,
    @location(7) top: vec4f,
    @location(8) bottom: vec4f,
}

struct Figure {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
}

const HIP = 1;
const KNEE = 2;
const SHOULDER = 3;
const ELBOW = 4;

const HIP_Z = 0.92;
const KNEE_Z = 0.49;
const SHOULDER_Z = 1.41;
const ELBOW_Z = 1.13;

// Swings what hangs below a height forward by an angle.
fn swing(point: vec3f, pivot_z: f32, angle: f32) -> vec3f {
    let below = pivot_z - point.z;
    let c = cos(angle);
    let s = sin(angle);
    return vec3f(point.x * c + below * s, point.y, pivot_z - below * c + point.x * s);
}

fn turn(point: vec3f, heading: f32) -> vec3f {
    let c = cos(heading);
    let s = sin(heading);
    return vec3f(point.x * c - point.y * s, point.x * s + point.y * c, point.z);
}

// The colour, and whether this person has the part at all.
fn paint(number: i32, walker: Walker) -> vec4f {
    switch number {
        case 0: { return vec4f(walker.skin.rgb, 1.0); }
        case 1: { return vec4f(walker.hair.rgb, 1.0); }
        case 2: { return vec4f(walker.top.rgb, 1.0); }
        case 3: { return vec4f(walker.bottom.rgb, 1.0); }
        case 4: { return vec4f(0.15, 0.13, 0.12, 1.0); }
        case 5: { return vec4f(mix(walker.bottom.rgb, walker.skin.rgb, walker.bottom.a), 1.0); }
        case 6: { return vec4f(mix(walker.top.rgb, walker.skin.rgb, walker.skin.a), 1.0); }
        case 7: { return walker.hair; }
        case 8: { return vec4f(walker.bottom.bgr * 0.7 + 0.08, walker.top.a); }
        default: { return walker.bottom; }
    }
}

@vertex
fn place_figure(vertex: FigureVertex, walker: Walker) -> Figure {
    let joint = vertex.role.x;
    let amount = walker.gait.z;
    let forward = sin(walker.gait.y) * f32(vertex.role.y);
    let passing = cos(walker.gait.y + 0.5) * f32(vertex.role.y);

    // A knee bends most while its leg passes the other; arms swing against the legs.
    let is_leg = joint == HIP || joint == KNEE;
    var upper = select(0.0, -0.42 * forward * amount, joint >= SHOULDER);
    upper = select(upper, (0.40 * forward + 0.08) * amount, is_leg);
    var lower = select(0.0, 0.15 + (0.22 - 0.2 * forward) * amount, joint == ELBOW);
    lower = select(lower, -(0.1 + 0.95 * max(passing, 0.0)) * amount, joint == KNEE);

    var point = swing(vertex.position, select(ELBOW_Z, KNEE_Z, is_leg), lower);
    point = swing(point, select(SHOULDER_Z, HIP_Z, is_leg), upper);
    // The body sinks as the legs part, which keeps the feet on the ground.
    let parted = sin(walker.gait.y) * amount;
    point.z -= 0.05 * parted * parted;

    let color = paint(vertex.role.z, walker);
    let position = walker.place.xyz + turn(point, walker.gait.x) * walker.place.w * color.a;
    let normal = turn(swing(vertex.normal, 0.0, upper + lower), walker.gait.x);
    return Figure(view.clip_from_near * vec4f(position, 1.0), position, normal, color.rgb * color.rgb);
}

@fragment
fn shade_figure(figure: Figure) -> @location(0) vec4f {
    let normal = normalize(figure.normal);
    let lit = irradiance(normal, sunlit(figure.position + light.toward_light * 0.1, normal), 0.95);
    return develop(hazy(figure.color * lit, distance(figure.position, light.eye)));
}

struct FootShadow {
    @builtin(position) clip: vec4f,
    @location(0) across: vec2f,
    @location(1) strength: f32,
}

// A blot under the feet. Where people are not in the shadow map, it stretches away from the sun.
@vertex
fn place_foot_shadow(@builtin(vertex_index) index: u32, walker: Walker) -> FootShadow {
    let across = vec2f(f32((0x16u >> index) & 1u), f32((0x34u >> index) & 1u)) * 2.0 - 1.0;
    var sun = 0.0;
    if !HIGH_QUALITY {
        sun = sunlit(walker.place.xyz + vec3f(0.0, 0.0, 1.0), vec3f(0.0, 0.0, 1.0));
    }
    let away = -normalize(light.toward_light.xy + 1e-4);
    let stretch = sun * min(0.85 * length(light.toward_light.xy) / light.toward_light.z, 2.0);
    let offset = away * (across.x * (0.4 + stretch) + stretch) + vec2f(-away.y, away.x) * across.y * 0.36;
    let position = walker.place.xyz + vec3f(offset * walker.place.w, 0.035);
    return FootShadow(view.clip_from_near * vec4f(position, 1.0), across, 0.22 + 0.2 * sun);
}

@fragment
fn shade_foot_shadow(shadow: FootShadow) -> @location(0) vec4f {
    let cover = saturate((1.0 - dot(shadow.across, shadow.across)) * 1.5);
    return vec4f(0.02, 0.03, 0.08, cover * cover * shadow.strength);
}

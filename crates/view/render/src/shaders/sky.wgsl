// The backdrop behind the tiles: a sky with sun and clouds, and fields, a town or sea out to the horizon.

// The approximate size of a field, in metres.
const FIELD_M = 170.0;
// The number of town blocks along the side of a field.
const BLOCKS_PER_FIELD = 2.2;
// The numbers of `Backdrop::Town` and `Backdrop::Plain`.
const TOWN_BACKDROP = 1.0;
const PLAIN_BACKDROP = 2.0;
// The linear colours of the plain backdrop and of the sea.
const PLAIN_GROUND = vec3f(0.04, 0.045, 0.055);
const WATER = vec3f(0.036, 0.19, 0.29);

fn cloudy_sky(ray: vec3f) -> vec3f {
    let toward = saturate(dot(ray, light.toward_light));
    let glow = pow(toward, 24.0) * 0.22 + smoothstep(0.9994, 0.9997, toward) * 6.0;
    let at = ray.xy / (ray.z + 0.16) * 1.7;
    // Rotate each octave, which hides the noise's grid.
    let finer = mat2x2f(1.9, 1.3, -1.3, 1.9);
    var density = noise(at) * 0.54 + noise(finer * at) * 0.29 + noise(finer * finer * at * 1.3) * 0.17;
    if HIGH_QUALITY {
        density += noise(at * 14.0) * 0.06 - 0.03;
    }
    let cover = smoothstep(0.55, 0.68, density) * smoothstep(0.0, 0.2, ray.z);
    let cloud = light.ambient * (1.05 - 0.75 * light.night) + light.direct * (0.75 - smoothstep(0.62, 0.9, density) * 0.5);
    return mix(clear_sky(ray) + light.direct * glow, cloud, cover * 0.92);
}

fn is_sea(at: vec2f) -> bool {
    let outward = at * FIELD_M - light.sea_centre;
    // Add noise to the bearing, so that the coast is not a straight line.
    let wander = (noise(at * 0.35) + 0.35 * noise(at * 1.3) - 0.675) * 0.025;
    let bearing = u32(fract(atan2(outward.y, outward.x) / 6.2831853 + wander) * 128.0) % 128u;
    return ((light.sea_bearings[bearing / 32u] >> (bearing % 32u)) & 1u) == 1u;
}

fn country(ray: vec3f, has_sea: bool) -> vec3f {
    let distance = max(light.eye.z - light.backdrop_height, 1.0) / max(-ray.z, 1e-5);
    let at = (light.eye.xy + view.origin.xy + ray.xy * min(distance, 1e5)) / FIELD_M;
    let sunlight = irradiance(vec3f(0.0, 0.0, 1.0), 1.0, 1.0);
    if light.backdrop == PLAIN_BACKDROP {
        return hazy(PLAIN_GROUND * sunlight, distance);
    }
    if has_sea && is_sea(at) {
        let mirrored = 0.035 + 0.35 * pow(1.0 + ray.z, 3.0);
        return hazy(mix(WATER * sunlight, clear_sky(ray * vec3f(1.0, 1.0, -1.0)), mirrored), distance);
    }
    // Slightly bent strips of fields with hedges, or of blocks with streets, which fade out with distance.
    let urban = f32(light.backdrop == TOWN_BACKDROP);
    let bent = (at + sin(at.yx * 0.9) * 0.22) * mix(1.0, BLOCKS_PER_FIELD, urban);
    var plot = vec2f(bent.x * 0.9 + bent.y * 0.4, bent.y * 1.3 - bent.x * 0.6);
    plot.x += hash(vec2f(floor(plot.y), 7.0));
    let crop = hash(floor(plot));
    let from_edge = 0.5 - abs(fract(plot) - 0.5);
    let inset = min(from_edge.x, from_edge.y);
    let clarity = saturate(1.0 - distance / 6000.0);
    let hedge = saturate(1.0 - inset / (0.02 + distance * 1e-5)) * clarity;
    let field = mix(vec3f(0.17, 0.275, 0.088), vec3f(0.3, 0.34, 0.115), crop * crop * crop) * (1.0 - 0.45 * hedge);
    let roofs = mix(vec3f(0.25, 0.24, 0.225), vec3f(0.3, 0.2, 0.155), hash(floor(plot * 4.0)) * clarity);
    let block = select(roofs, vec3f(0.15, 0.23, 0.1), crop > 0.9 || (inset > 0.3 && crop > 0.5));
    let street = saturate((0.075 - inset) / (0.01 + distance * 2e-5) + 0.5) * clarity;
    return hazy(mix(field, mix(block, vec3f(0.15, 0.15, 0.16), street), urban) * sunlight, distance);
}

fn ray_through(screen: Screen) -> vec3f {
    return normalize(light.ray_basis * vec3f(screen.ndc, 1.0));
}

// A software adapter executes both sides of every branch, so each backdrop has its own entry point.
@fragment
fn shade_sky(screen: Screen) -> @location(0) vec4f {
    return tone_map(cloudy_sky(ray_through(screen)));
}

@fragment
fn shade_fields(screen: Screen) -> @location(0) vec4f {
    return tone_map(country(ray_through(screen), false));
}

@fragment
fn shade_coast(screen: Screen) -> @location(0) vec4f {
    return tone_map(country(ray_through(screen), true));
}

// What lies behind the tiles: sky with sun and clouds, and fields out to the horizon.

const FIELD_M = 170.0;

fn cloudy_sky(ray: vec3f) -> vec3f {
    let toward = saturate(dot(ray, light.toward_light));
    let glow = pow(toward, 24.0) * 0.22 + smoothstep(0.9994, 0.9997, toward) * 6.0;
    let at = ray.xy / (ray.z + 0.16) * 1.7;
    var density = noise(at) * 0.56 + noise(at * 2.3) * 0.29 + noise(at * 5.9) * 0.15;
    if HIGH_QUALITY {
        density += noise(at * 14.0) * 0.06 - 0.03;
    }
    let cover = smoothstep(0.55, 0.68, density) * smoothstep(0.0, 0.2, ray.z);
    let cloud = light.ambient * 0.9 + light.direct * (0.75 - smoothstep(0.62, 0.9, density) * 0.5);
    return mix(clear_sky(ray) + light.direct * glow, cloud, cover * 0.92);
}

fn country(ray: vec3f) -> vec3f {
    let distance = max(light.eye.z - light.country_height, 1.0) / max(-ray.z, 1e-5);
    let at = (light.eye.xy + view.origin.xy + ray.xy * min(distance, 1e5)) / FIELD_M;
    let turned = vec2f(at.x * 0.9 + at.y * 0.4, at.y * 1.3 - at.x * 0.6);
    let crop = hash(floor(turned + vec2f(hash(vec2f(floor(turned.y), 7.0)), 0.0)));
    let field = mix(vec3f(0.15, 0.25, 0.075), vec3f(0.26, 0.31, 0.10), crop * crop);
    return hazy(field * irradiance(vec3f(0.0, 0.0, 1.0), 1.0, 1.0), distance);
}

@fragment
fn shade_sky(screen: Screen) -> @location(0) vec4f {
    let ray = normalize(light.ray_basis * vec3f(screen.place, 1.0));
    if ray.z < 0.0 {
        return develop(country(ray));
    }
    return develop(cloudy_sky(ray));
}

// Tiles and props.

struct SurfaceVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) uv: vec2f,
    @location(3) finish: vec4f,
    @location(4) layer: u32,
}

struct Placement {
    @location(5) translation: vec3f,
    @location(6) rotation: vec4f,
    @location(7) scale: vec3f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) finish: vec4f,
    @location(4) @interpolate(flat) layer: u32,
}

const LAMPLIGHT = vec3f(1.0, 0.62, 0.26);

fn rotate(by: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(by.xyz, cross(by.xyz, vector) + by.w * vector);
}

@vertex
fn place_surface(vertex: SurfaceVertex, placement: Placement) -> Surface {
    let position = (placement.translation - view.origin.xyz)
        + rotate(placement.rotation, vertex.position * placement.scale);
    let normal = rotate(placement.rotation, vertex.normal.xyz / placement.scale);
    let clip = view.clip_from_near * vec4f(position, 1.0);
    return Surface(clip, position, normal, vertex.uv, vertex.finish, vertex.layer);
}

@fragment
fn shade_surface(surface: Surface) -> @location(0) vec4f {
    // Without anisotropic filtering a sharper level keeps streets from smearing.
    let bias = select(-0.8, 0.0, HIGH_QUALITY);
    let finish = surface.finish * textureSampleBias(material_layers, repeating, surface.uv, surface.layer, bias);
    let normal = normalize(surface.normal);
    var albedo = finish.rgb * finish.rgb;
    if HIGH_QUALITY {
        // Broad stains hide that the textures repeat.
        albedo *= 0.92 + 0.16 * noise((surface.position.xy + view.origin.xy) / 11.0);
    }
    let sun = sunlit(surface.position, normal);
    let open = openness(surface.position, normal);
    var color = albedo * irradiance(normal, sun, open);

    let from_eye = surface.position - light.eye;
    let distance = length(from_eye);
    let gloss = saturate(1.0 - finish.a * 1.6);
    if gloss > 0.0 {
        let ray = from_eye / distance;
        let mirrored = reflect(ray, normal);
        let grazing = 1.0 - abs(dot(ray, normal));
        // Each copy of a facade's texture is one room: they differ, and some are lit at night.
        let upright = step(abs(normal.z), 0.3);
        let room = mix(0.5, hash(floor(surface.uv)), upright);
        let glint = pow(saturate(dot(mirrored, light.toward_light)), 90.0) * sun;
        let reflected = clear_sky(mirrored) * open + light.direct * glint * 3.0;
        color = mix(color, reflected, gloss * (0.02 + 0.14 * room * room + 0.5 * grazing * grazing * grazing));
        color += LAMPLIGHT * (light.night * gloss * upright * step(room, 0.45) * (0.4 + room));
    }
    return develop(hazy(color, distance));
}
